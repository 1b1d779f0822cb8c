"""Read a Markdown file of entries, as people and agents really write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lore.formats.bank.entry import ID, Entry
from lore.formats.bank.entry_tags import split_tags
from lore.formats.bank.layout import layer_of
from lore.formats.records.lines import fenced_lines

_BULLET = re.compile(r"(\ufeff?[ \t]*)(?:[-*+]|[0-9]{1,9}[.)])[ \t\xa0\u3000]+(?=\S)")
_ID_MARK = re.compile(rf"(\*\*|`|)\\?\[(?:\*\*|`)?({ID})(?:\*\*|`)?\\?\]\1(?!\():?")
_BREAKS_OFF = re.compile(r"\s*(?:$|#{1,6}(?:\s|$)|(?:[-*_=]\s*){3,}$|[>|]|<{7}|[-*+]\s*$)")
_LOOSE = rf"\s*#[A-Za-z]|\W{{0,8}}\[(?:{ID})\]"
_NOTE = re.compile(r"<!--\s*(description|paths)\s*:(.{0,2000}?)-->", re.IGNORECASE | re.DOTALL)


class Bullet(NamedTuple):
    """An entry as it stands in the file. Its id is empty if it has none."""

    entry: Entry
    # The indentation, the bullet and the id, as spelled.
    head: str
    # How many lines it takes.
    length: int


def split_lines(text: str) -> list[str]:
    """Split into lines, keeping their ends. `str.splitlines` also splits at other separators."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def read_bullets(file: str, lines: list[str]) -> list[Bullet]:
    hidden = hidden_lines(lines)
    bullets = []
    number = 0
    while number < len(lines):
        first, number = number, number + 1
        bullet = None if first in hidden else _BULLET.match(lines[first])
        if not bullet or _BREAKS_OFF.match(lines[first]):
            continue
        marked = _ID_MARK.match(lines[first], bullet.end())
        while number < len(lines) and number not in hidden:
            if not _continues(lines[number], len(bullet[1].lstrip("\ufeff"))):
                break
            number += 1
        head = lines[first][: (marked or bullet).end()]
        parts = [lines[first][len(head) :], *lines[first + 1 : number]]
        text, tags = split_tags(" ".join(part.strip() for part in parts))
        entry = Entry(marked[2] if marked else "", file, first + 1, text, tags)
        bullets.append(Bullet(entry, head, number - first))
    return bullets


def _continues(line: str, indent: int) -> bool:
    if bullet := _BULLET.match(line):
        is_nested = len(bullet[1].expandtabs(4)) > indent + 1
        return is_nested and not _ID_MARK.match(line, bullet.end())
    # An entry whose dash is mistyped must not lend its tags to the one above.
    is_own_entry = "#added:" in line and re.match(rf"\W{{0,8}}\[(?:{ID})\]", line)
    return not (is_own_entry or _BREAKS_OFF.match(line))


def hidden_lines(lines: list[str]) -> set[int]:
    """Return the lines in front matter, code fences and comments. An unclosed one hides nothing."""
    plain = [line.lstrip("\ufeff").strip() for line in lines]
    hidden = fenced_lines(plain)
    if plain[:1] == ["---"] and "---" in plain[1:] and re.match(r"[\w-]+:", plain[1]):
        hidden.update(range(plain.index("---", 1) + 1))
    opened = None
    for number, line in enumerate(plain):
        if opened is None and line.startswith("<!--") and number not in hidden:
            opened = number
        if opened is not None and "-->" in line:
            hidden.update(range(opened, number + 1))
            opened = None
    return hidden


def scope_notes(text: str) -> tuple[str, tuple[str, ...]]:
    """Return the description and the paths at the top of a scope's architecture file."""
    notes = {
        key.lower(): " ".join(value.split()) for key, value in _NOTE.findall(text[:8000])[::-1]
    }
    paths = (path.strip(" `") for path in notes.get("paths", "").split(","))
    return notes.get("description", ""), tuple(filter(None, paths))


def nameless(bullets: list[Bullet]) -> Iterator[Bullet]:
    """Yield the bullets that lack an id. Only layer files count, as others may hold any list."""
    for bullet in bullets:
        entry = bullet.entry
        if not entry.id and (entry.text or entry.checks) and layer_of(entry.file):
            yield bullet


def loose_tags(file: str, lines: list[str], bullets: list[Bullet]) -> Iterator[Entry]:
    """Yield lines outside any bullet that start with a tag or an id, as after a mistyped dash."""
    starts = [n for n, line in enumerate(lines) if re.match(_LOOSE, line)]
    if starts and layer_of(file):
        taken = hidden_lines(lines)
        taken.update(b.entry.line - 1 + n for b in bullets for n in range(b.length))
        for number in starts:
            if number not in taken:
                yield Entry("", file, number + 1, *split_tags(lines[number].strip()))


def without_conflicts(lines: list[str]) -> tuple[list[str], int | None]:
    """Return the lines with both sides of each conflict kept, and the first marker's line."""
    if not any(line.lstrip("\ufeff").startswith(("<<<<<<<", ">>>>>>>")) for line in lines):
        return lines, None
    fenced = fenced_lines(lines)
    kept, first, side = [], None, ""
    for number, line in enumerate(lines):
        marker = re.match(r"(\ufeff?)([<|=>])\2{6,}(?: |\s*$)", line)
        if marker and number not in fenced and (side or marker[2] in "<>"):
            first = first or number + 1
            side = "" if marker[2] == ">" else marker[2]
        elif side != "|":
            kept.append(line)
    return kept, first
