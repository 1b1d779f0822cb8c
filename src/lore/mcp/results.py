"""Keep each answer small enough for a model's context, and say how to get the rest."""

import json
from collections.abc import Callable
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent

from lore.errors import LoreError
from lore.text.plain import Document, as_document
from lore.text.screen import masked_data, screened
from lore.text.style import Style

# For the text and for the JSON, each. It is about 6,000 tokens.
LARGEST_ANSWER = 24_000
# Left free for the note about the rest, and for the version.
_ROOM = LARGEST_ANSWER - 1_000
_NOTE = 500
_LONGEST_PAGE = 100
PLAIN = Style(coloured=False)
_WARNINGS_ROOM = 3_000
_IN_A_SHELL = "The command of the same name prints it whole in a shell."

Answer = tuple[Document, str]


def result(document: Document, text: str, rest: str = _IN_A_SHELL) -> CallToolResult:
    """Return a tool's answer. Clients show either the document or the text, so each stands alone.

    `rest` says how to get what is left out, should the answer be too long.
    """
    note = f"This answer was shortened. {rest}"
    warnings = "".join(f"warning: {warning}\n" for warning in document["warnings"])
    # A model reads the document too, so its control characters are spelled out as in the text.
    short = _shortened_document(masked_data(as_document(document), screened), note)
    structured = {"lore_version": "1.0", **short}
    return CallToolResult(content=_blocks(text, warnings, note), structured_content=structured)


def failure(cause: str, details: str = "") -> CallToolResult:
    note = f"This message was shortened. {_IN_A_SHELL}"
    return CallToolResult(content=_blocks(cause, details, note), is_error=True)


def page(total: int, offset: int, render: Callable[[slice], Answer]) -> Answer:
    """Render as many of `total` items as fit, from `offset` on, and at least one."""
    if not 0 <= offset < max(total, 1):
        raise LoreError(f"offset must be from 0 to {max(total - 1, 0)}", field="offset")
    count = min(total - offset, _LONGEST_PAGE)
    document, text = render(slice(offset, offset + count))
    while count > 1 and (size := max(_json_size(document), _size(text))) > _ROOM:
        count = max(1, count // 2, count * _ROOM // size)
        document, text = render(slice(offset, offset + count))
    if count == total:
        return document, text
    end = offset + count
    note = f"This page has items {offset + 1} to {end} of {total}."
    if end < total:
        note += f" For the rest, call again with offset={end}."
        document = document | {"next_offset": end}
    return document | {"rest": note}, f"{text}\n{note}\n"


def _shortened_document(document: Document, note: str) -> Document:
    """Cut the longest lists and strings until the document fits. Every key of its own stays."""
    if _json_size(document) <= _ROOM + _NOTE:
        return document
    document = document | {"rest": f"{document.get('rest', '')} {note}".strip()}
    most = 256
    while True:
        cut = {key: _cut(value, most) for key, value in document.items()}
        if most == 1 or _json_size(cut) <= _ROOM:
            return cut
        most = most * 3 // 4


def _shortened_text(text: str, note: str, room: int) -> str:
    """Cut the middle out, since the last lines hold the totals and the next step."""
    if _size(text) <= room + _NOTE:
        return text
    whole = text.encode(errors="replace")
    start, end = (part.decode(errors="ignore") for part in (whole[: room - 1500], whole[-1000:]))
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
    return f"{start}\n… {note}\n{end}"


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, str):
        longest = 400 + most * 40
        return value if len(value) <= longest else value[:longest] + "…"
    if isinstance(value, list):
        # A pair is a range of lines.
        return [_cut(each, most) for each in value[: max(most, 2)]]
    if isinstance(value, dict):
        # No object with fixed keys has this many, so only maps such as trailers lose any.
        return {key[:200]: _cut(each, most) for key, each in list(value.items())[: max(most, 24)]}
    return value


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _json_size(document: Document) -> int:
    return _size(json.dumps(document, ensure_ascii=False))


def _blocks(text: str, aside: str, note: str) -> list[ContentBlock]:
    aside = _shortened_text(screened(aside), note, _WARNINGS_ROOM)
    text = _shortened_text(screened(text), note, _ROOM - len(aside.encode(errors="replace")))
    return [TextContent(type="text", text=each) for each in (text, aside) if each]
