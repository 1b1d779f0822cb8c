"""Put lore's server into an agent's TOML settings, and take it out again."""

import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from lore.errors import LoreError
from lore.platforms import SERVER_NAME, Part, ServerList, is_lores_server
from lore.setup.json_settings import BLANK_FILE
from lore.text.json_spans import line_of
from lore.text.plain import newline_of

_BOM = "\ufeff"
_HINT = "correct it and run the command again"
_EMPTIED = "lore-has-emptied-this-table"


def with_part(text: str, part: ServerList) -> str:
    entry = server_entry(text, part)
    if entry is not None:
        if entry == part.lores_entry or not is_lores_server(entry):
            return text
        text = without_part(text, part, ()) or ""
    document, newline = tomlkit.parse(text.removeprefix(_BOM)), newline_of(text)
    if isinstance(servers := document.get(part.key), InlineTable):
        servers[SERVER_NAME] = part.lores_entry
        return _checked(text, _bom_of(text) + document.as_string(), part, part.lores_entry)
    # At the end of the file, the new table parts no comment from the table that it describes.
    table = tomlkit.dumps({part.key: {SERVER_NAME: part.lores_entry}})
    if text.removeprefix(_BOM):
        table = f"\n{table}" if text.endswith("\n") else f"\n\n{table.rstrip()}"
    return _checked(text, text + table.replace("\n", newline), part, part.lores_entry)


def without_part(text: str, part: ServerList, users_own: Collection[str]) -> str | None:
    """Return the text without lore's server, or None if the file held nothing else."""
    if not is_lores_server(server_entry(text, part)):
        return text
    document: Any = tomlkit.parse(text.removeprefix(_BOM))
    entry = document[part.key][SERVER_NAME]
    if isinstance(entry, Table) and not entry.is_super_table():
        # Deleting the table would take along the user's comments in it and below it.
        entry.clear()
        entry.display_name = _EMPTIED
        rest = _without_header(document.as_string())
    else:
        del document[part.key][SERVER_NAME]
        rest = document.as_string()
    if not text.endswith("\n"):
        rest = re.sub(r"\r?\n\Z", "", rest)
    rest = _checked(text, _bom_of(text) + rest, part, None)
    return rest if rest or BLANK_FILE in users_own else None


def empty_parts(text: str, parts: Sequence[Part]) -> list[str]:
    return [] if text else [BLANK_FILE]


def server_entry(text: str, part: ServerList) -> Any:
    try:
        servers = _parsed(text).get(part.key, {})
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        line = found[0] if (found := re.search(r"\d+", place)) else text.rstrip().count("\n") + 1
        message = f"{part.file}, line {line}: not valid TOML: {problem}"
        raise LoreError(message, hint=_HINT) from None
    except RecursionError:
        raise LoreError(f"{part.file} nests too deeply", hint=_HINT) from None
    if not isinstance(servers, dict):
        raise LoreError(f"{_where(text, part)}: {part.key} must be a table", hint=_HINT)
    return servers.get(SERVER_NAME)


def _without_header(text: str) -> str:
    """Remove the emptied table's header, and the blank line that `with_part` put above it."""
    return re.sub(rf"(?m)^(?:\r?\n)?[ \t]*\[{_EMPTIED}\][ \t]*(?:\r?\n)?", "", text)


def _checked(old: str, new: str, part: ServerList, entry: Any) -> str:
    """Return the new text if it has this entry for lore, and all other settings as they were."""
    _, others = _split(old, part)
    with suppress(tomllib.TOMLDecodeError):
        if _split(new, part) == (entry, others):
            return new
    hint = f"write each server under a header of its own, as in [{part.key}.{SERVER_NAME}]"
    raise LoreError(f"{_where(old, part)}: cannot edit {part.key} safely", hint=hint)


def _split(text: str, part: ServerList) -> tuple[Any, dict[str, Any]]:
    """Return lore's server entry and the remaining settings."""
    settings = _parsed(text)
    return settings.setdefault(part.key, {}).pop(SERVER_NAME, None), settings


def _parsed(text: str) -> dict[str, Any]:
    # Floats are kept as text, because a parsed `nan` would not equal itself.
    return tomllib.loads(text.removeprefix(_BOM), parse_float=str)


def _bom_of(text: str) -> str:
    return _BOM if text.startswith(_BOM) else ""


def _where(text: str, part: ServerList) -> str:
    found = re.search(rf"(?m)^[^#\n]*{part.key}", text)
    return f"{part.file}, line {line_of(text, found.start() if found else 0)}"
