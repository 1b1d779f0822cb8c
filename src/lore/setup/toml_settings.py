"""Put lore's server into an agent's TOML settings, and take it out again.

A TOML writer moves blank lines and comments, so each edit is made in the text. It counts only if
the result parses to the same settings, but for the server.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from lore.errors import LoreError
from lore.platforms import Part, ServerList
from lore.setup.json_settings import BLANK_FILE, Marks
from lore.setup.plugins import SERVER_NAME, is_lores_server, lores_server
from lore.text.json_spans import line_of
from lore.text.plain import newline_of

_BOM = "\ufeff"
_HINT = "correct it and run the command again"
_NAME = rf"""["']?{SERVER_NAME}["']?"""
_PAIR = r"""(?m)^[ \t]*["']?(?:type|command|args)["']?[ \t]*=[ \t]*(?:\[[^\]]*\]|"[^"]*"|'[^']*')"""


def with_part(text: str, part: ServerList) -> str:
    entry = server_entry(text, part)
    if entry is not None and (entry == lores_server(part) or not is_lores_server(entry)):
        return text
    if entry is not None:
        text = without_part(text, part, {}) or ""
    return _checked(text, part, _additions(text, part), lores_server(part))


def without_part(text: str, part: ServerList, marks: Marks) -> str | None:
    """Return the text without lore's server, or None if the file held nothing else."""
    if not is_lores_server(server_entry(text, part)):
        return text
    rest = _checked(text, part, _removals(text, part), None)
    return rest if rest or BLANK_FILE in marks else None


def marks_of(text: str, parts: Sequence[Part]) -> dict[str, str]:
    return {} if text else {BLANK_FILE: ""}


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


def _additions(text: str, part: ServerList) -> Iterator[str]:
    newline = newline_of(text)
    pairs = [f"{name} = {json.dumps(value)}" for name, value in lores_server(part).items()]
    table = newline.join([f"[{part.key}.{SERVER_NAME}]", *pairs])
    if not text.removeprefix(_BOM):
        yield text + table + newline
    elif text.endswith("\n"):
        yield text + newline + table + newline
    else:
        yield text + newline * 2 + table
    # A table that is written inline cannot be continued under a header.
    inline = f"{SERVER_NAME} = {{ {', '.join(pairs)} }}"
    for found in re.finditer(rf"""{part.key}["']?[ \t]*=[ \t]*\{{""", text):
        for item in (inline, inline + ","):
            yield text[: found.end()] + item + text[found.end() :]


def _removals(text: str, part: ServerList) -> Iterator[str]:
    table = rf"""["']?{part.key}["']?[ \t]*\.[ \t]*{_NAME}"""
    for header in re.finditer(rf"[ \t]*\[[ \t]*{table}[ \t]*\]", text):
        following = re.compile(r"(?m)^[ \t]*\[").search(text, header.end())
        end = following.start() if following else len(text)
        # The user's comments among these lines stay.
        body = re.sub(_PAIR + r"[ \t]*(?:\r?\n)?", "", text[header.end() : end])
        after = re.sub(r"\A[ \t]*(?:\r?\n)?", "", body) + text[end:]
        before = text[: header.start()]
        if not after and not text.endswith("\n"):
            yield re.sub(r"(?:\r?\n){1,2}\Z", "", before)
        else:
            yield re.sub(r"(?<=\n)\r?\n\Z", "", before) + after
    inline = rf"{_NAME}[ \t]*=[ \t]*\{{[^{{}}]*\}}"
    for pattern in (rf"(?:{part.key}\.)?{inline},?", rf",[ \t]*{inline}"):
        for found in re.finditer(pattern, text):
            yield text[: found.start()] + text[found.end() :]
    yield re.sub(rf"(?m)^[ \t]*(?:{table}|{_NAME})\.(?:type|command|args)\b.*\n?", "", text)


def _checked(text: str, part: ServerList, edits: Iterator[str], entry: Any) -> str:
    _, others = _split(text, part)
    for edited in edits:
        with suppress(tomllib.TOMLDecodeError):
            if _split(edited, part) == (entry, others):
                return edited
    hint = f"write each server under a header of its own, as in [{part.key}.{SERVER_NAME}]"
    raise LoreError(f"{_where(text, part)}: cannot edit {part.key} safely", hint=hint)


def _split(text: str, part: ServerList) -> tuple[Any, dict[str, Any]]:
    """Return lore's server entry and the remaining settings."""
    settings = _parsed(text)
    return settings.setdefault(part.key, {}).pop(SERVER_NAME, None), settings


def _parsed(text: str) -> dict[str, Any]:
    # Floats are kept as text, because a parsed `nan` would not equal itself.
    return tomllib.loads(text.removeprefix(_BOM), parse_float=str)


def _where(text: str, part: ServerList) -> str:
    found = re.search(rf"(?m)^[^#\n]*{part.key}", text)
    return f"{part.file}, line {line_of(text, found.start() if found else 0)}"
