"""Keep each answer small enough for a model's context, and say how to get the rest."""

import json
from collections.abc import Callable
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent

from lore.audit.audit import Audit, audit_document, audit_text
from lore.audit.finding import UNVERIFIED
from lore.check.output import by_rule, check_document, check_text
from lore.check.violation import Check
from lore.errors import LoreError
from lore.query.history import History, history_text
from lore.query.why import Why, why_document, why_text
from lore.text.plain import as_document
from lore.text.screen import masked_data, screened
from lore.text.style import Style

# For the text and for the JSON, each. It is about 6,000 tokens.
LARGEST_ANSWER = 24_000
# Left free for the note about the rest, and for the version.
ROOM = LARGEST_ANSWER - 1_000
_NOTE = 500
_LONGEST_PAGE = 100

Answer = tuple[dict[str, Any], str]


def page(total: int, offset: int, render: Callable[[slice], Answer]) -> Answer:
    """Render as many of `total` items as fit, from `offset` on, and at least one."""
    if not 0 <= offset < max(total, 1):
        raise LoreError(f"offset must be from 0 to {max(total - 1, 0)}", field="offset")
    count = min(total - offset, _LONGEST_PAGE)
    document, text = render(slice(offset, offset + count))
    while count > 1 and (size := max(_json_size(document), _size(text))) > ROOM:
        count = max(1, count // 2, count * ROOM // size)
        document, text = render(slice(offset, offset + count))
    if count == total:
        return document, text
    end = offset + count
    note = f"This page has items {offset + 1} to {end} of {total}."
    if end < total:
        note += f" For the rest, call again with offset={end}."
        document = document | {"next_offset": end}
    return document | {"rest": note}, f"{text}\n{note}\n"


def shortened_document(document: dict[str, Any], note: str) -> dict[str, Any]:
    """Cut the longest lists and strings until the document fits. Every key of its own stays."""
    if _json_size(document) <= ROOM + _NOTE:
        return document
    document = document | {"rest": f"{document.get('rest', '')} {note}".strip()}
    most = 256
    while True:
        cut = {key: _cut(value, most) for key, value in document.items()}
        if most == 1 or _json_size(cut) <= ROOM:
            return cut
        most = most * 3 // 4


def shortened_text(text: str, note: str, room: int) -> str:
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
    if isinstance(value, list | tuple):
        # A pair is a range of lines.
        return [_cut(each, most) for each in value[: max(most, 2)]]
    if isinstance(value, dict):
        # No object with fixed keys has this many, so only maps such as trailers lose any.
        return {key[:200]: _cut(each, most) for key, each in list(value.items())[: max(most, 24)]}
    return value


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _json_size(document: dict[str, Any]) -> int:
    return _size(json.dumps(document, ensure_ascii=False))


PLAIN = Style(coloured=False)
_WARNINGS_ROOM = 3_000
_IN_A_SHELL = "The command of the same name prints it whole in a shell."


def result(document: dict[str, Any], text: str, rest: str = _IN_A_SHELL) -> CallToolResult:
    """Clients show the model either the document or the text, so each must stand alone.

    `rest` says how to get what is left out, should the answer be too long.
    """
    note = f"This answer was shortened. {rest}"
    warnings = "".join(f"warning: {warning}\n" for warning in document["warnings"])
    # A model reads the document too, so its control characters are spelled out as in the text.
    short = shortened_document(masked_data(document, screened), note)
    structured = json.loads(json.dumps({"lore_version": "1.0", **short}))
    return CallToolResult(content=_blocks(text, warnings, note), structured_content=structured)


def failure(cause: str, details: str = "") -> CallToolResult:
    note = f"This message was shortened. {_IN_A_SHELL}"
    return CallToolResult(content=_blocks(cause, details, note), is_error=True)


def _blocks(text: str, aside: str, note: str) -> list[ContentBlock]:
    aside = shortened_text(screened(aside), note, _WARNINGS_ROOM)
    text = shortened_text(screened(text), note, ROOM - len(aside.encode(errors="replace")))
    return [TextContent(type="text", text=each) for each in (text, aside) if each]


def why_page(found: Why, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        plain = found.plain_commits[_after(len(found.atoms), part)]
        shown = found._replace(atoms=found.atoms[part], plain_commits=plain)
        document = why_document(shown)
        document["meta"]["total_atoms"] = len(found.atoms)
        return document, why_text(shown, PLAIN)

    return page(len(found.atoms) + len(found.plain_commits), offset, render)


def check_page(found: Check, offset: int) -> Answer:
    totals = {"by_rule": by_rule(found)}

    def render(part: slice) -> Answer:
        allowed = found.allowed[_after(len(found.violations), part)]
        shown = found._replace(violations=found.violations[part], allowed=allowed)
        text = check_text(found if found.passed else shown)
        if shown.passed and not found.passed:
            text = "The violations are on earlier pages. The rest is allowed by comment.\n"
        return check_document(shown) | totals, text

    return page(len(found.violations) + len(found.allowed), offset, render)


def history_page(found: History, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        earlier = found.earlier[_after(len(found.commits), part)]
        shown = found._replace(commits=found.commits[part], earlier=earlier)
        return as_document(shown), history_text(shown, PLAIN)

    return page(len(found.commits) + len(found.earlier), offset, render)


def audit_page(found: Audit, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        shown = found._replace(findings=found.findings[part])
        text = audit_text(shown, PLAIN)
        if f" more {UNVERIFIED}\n" in text:
            text += "`lore audit --json` lists every finding.\n"
        return audit_document(shown), text

    return page(len(found.findings), offset, render)


def _after(count: int, part: slice) -> slice:
    """The share of a page that falls on a second list, when the first has `count` items."""
    return slice(max(0, part.start - count), max(0, part.stop - count))
