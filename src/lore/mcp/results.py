"""What a call returns."""

import json
from typing import Any

from mcp.types import CallToolResult, ContentBlock, TextContent

from lore.text.plain import defuse
from lore.text.style import Style

PLAIN = Style(coloured=False)


def result(document: dict[str, Any], text: str) -> CallToolResult:
    """Clients show the model either the document or the text, so each must stand alone."""
    warnings = "".join(f"warning: {warning}\n" for warning in document["warnings"])
    whole = json.dumps({"lore_version": "1.0", **document}, ensure_ascii=False)
    # A name that is not UTF-8 could not be sent.
    structured = json.loads(whole.encode(errors="replace"))
    return CallToolResult(content=_blocks(text, warnings), structured_content=structured)


def failure(*texts: str) -> CallToolResult:
    return CallToolResult(content=_blocks(*texts), is_error=True)


def _blocks(*texts: str) -> list[ContentBlock]:
    return [TextContent(type="text", text=defuse(text)) for text in texts if text]
