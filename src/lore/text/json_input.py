"""Read JSON from a caller. Any value of the wrong shape is an error."""

import json
import os
import sys
from collections.abc import Collection, Mapping
from typing import Any

from lore.errors import LoreError

LARGEST_INPUT = 5 << 20


def read_json(folder: str, name: str) -> Any:
    """Parse the named JSON file, or standard input if the name is `-`."""
    if name == "-":
        return parse_json(read_stdin(), "standard input")
    with open(os.path.join(folder, name), "rb") as file:
        return parse_json(file.read(LARGEST_INPUT + 1), name)


def read_stdin() -> bytes:
    return sys.stdin.buffer.read(LARGEST_INPUT + 1) if sys.stdin else b""


def parse_json(raw: bytes, source: str) -> Any:
    if len(raw) > LARGEST_INPUT:
        raise LoreError(f"{source} is over the limit of 5 MiB")
    try:
        return json.loads(raw, object_pairs_hook=lambda pairs: _without_repeats(pairs, source))
    except json.JSONDecodeError as error:
        where = f"{source}, line {error.lineno}, column {error.colno}"
        raise LoreError(f"{where}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise LoreError(f"{source} is not UTF-8", hint="save it as UTF-8") from None
    except (RecursionError, ValueError):
        raise LoreError(f"{source} nests too deeply or holds too long a number") from None


def _without_repeats(pairs: list[tuple[str, Any]], source: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            hint = "give it once, with a list if it has several values"
            raise LoreError(f"{source} gives {key!r} twice", hint=hint, field=key)
        found[key] = value
    return found


def expect_keys(value: Any, field: str, known: Collection[str] | None = None) -> dict[str, Any]:
    """Return the object without its null values, which count as not given."""
    if not isinstance(value, Mapping):
        raise LoreError(f"{field} must be a JSON object", field=field)
    for key in value:
        if known is not None and key not in known:
            hint = f"it takes {', '.join(known)}"
            raise LoreError(f"{field} has the unknown key {key!r}", hint=hint, field=key)
    return {key: each for key, each in value.items() if each is not None}


def expect_text(value: Any, field: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise LoreError(f"{field} must be a string", field=field)
    return value


def expect_texts(value: Any, field: str) -> list[str]:
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list | tuple) or not all(isinstance(each, str) for each in values):
        raise LoreError(f"{field} must be a string or a list of strings", field=field)
    return list(values)
