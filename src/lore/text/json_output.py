"""The JSON that a command prints, less its `lore_version`."""

from typing import Any, NamedTuple

Document = dict[str, Any]


def given_fields(row: NamedTuple) -> Document:
    return {name: value for name, value in row._asdict().items() if value is not None}
