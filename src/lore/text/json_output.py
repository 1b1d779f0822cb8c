"""Build the JSON that a command prints. The console adds `lore_version` to it."""

from typing import Any, NamedTuple

Document = dict[str, Any]


def given_fields(row: NamedTuple) -> Document:
    return {name: value for name, value in row._asdict().items() if value is not None}
