"""What a call returns."""

import json
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent

from lore.mcp.bounds import ROOM, shortened_document, shortened_text
from lore.text.screen import masked_data, screened
from lore.text.style import Style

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
