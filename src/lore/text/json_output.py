"""Build the JSON that a command prints. The console adds `lore_version` to it."""

import json
from typing import Any, NamedTuple

from lore.text.invisible import defuse

Document = dict[str, Any]


def json_text(document: Document | list[Any], indent: int | None = None) -> str:
    """Write a document as JSON in which no control character is raw."""
    return defuse(json.dumps(document, ensure_ascii=False, indent=indent)) + "\n"


def given_fields(row: NamedTuple) -> Document:
    return {name: value for name, value in row._asdict().items() if value is not None}
