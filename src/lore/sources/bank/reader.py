"""Read a Markdown file of entries, as people, agents and merges really leave it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.sources.bank.entry import (
    CHECK_TAGS,
    DAY_TAGS,
    FLAG_TAGS,
    ID,
    REJECTED,
    REPEATING_TAGS,
    Entry,
    Tag,
    day_in,
    text_hash,
)
from lore.sources.bank.layout import KINDS, Problem, anchored, layer_of, scope_of
from lore.sources.bank.tags import is_meant_to_check, split_tags, tag_faults
from lore.sources.records.lines import fenced_lines
from lore.sources.records.vocabulary import split_until
from lore.statement import Reading, Statement

_BULLET = re.compile(r"(\ufeff?[ \t]*)(?:[-*+]|[0-9]{1,9}[.)])[ \t\xa0\u3000]+(?=\S)")
_ID_MARK = re.compile(rf"(\*\*|`|)\\?\[(?:\*\*|`)?({ID})(?:\*\*|`)?\\?\]\1(?!\():?")
_BREAKS_OFF = re.compile(r"\s*(?:$|#{1,6}(?:\s|$)|(?:[-*_=]\s*){3,}$|[>|]|<{7}|[-*+]\s*$)")
_LOOSE = rf"\s*#[A-Za-z]|\W{{0,8}}\[(?:{ID})\]"
_NOTE = re.compile(r"<!--\s*(description|paths)\s*:(.{0,2000}?)-->", re.IGNORECASE | re.DOTALL)
# The `#edits` tag lists a short hash for each part of the entry, once for each time that the part
# was removed or put back. So the copy that lists it most often is the newest, and an odd count
# means that the part is gone.
EDITS = "edits"
# Each text gets the tags of all the copies. No merge leaves this many, so more stay as they are.
_MOST_TEXTS = 20
_FIX = "`lore doctor --fix`"
_NO_ENTRY = "this line is in no entry; an entry starts with `- [ID]` and has its tags on its line"
_MISSPELLINGS = {"pinned": "pin", "superseded": "superseded-by"}


class Bullet(NamedTuple):
    """An entry as it stands in the file. Its id is empty if it has none."""

    entry: Entry
    # The indentation, the bullet and the id, as spelled.
    head: str
    # How many lines it takes.
    length: int


class EntryFile(NamedTuple):
    entries: list[Entry]
    problems: list[Problem]
    description: str
    paths: tuple[str, ...]


def read_statements(file: str, content: bytes | str) -> Reading:
    """Return a file's entries, with notes of its faults and of what it says about its scope."""
    found = read_entry_bytes(file, content)
    notes = {
        "scope": scope_of(file),
        "layer": layer_of(file),
        "description": found.description,
        "paths": list(map(anchored, found.paths)),
        "problems": found.problems,
    }
    return Reading(list(map(as_statement, found.entries)), notes)


def as_statement(entry: Entry) -> Statement:

    until, text = split_until(entry.text)
    return Statement(
        entry.id,
        "bank",
        "rejected" if text.startswith(REJECTED) else KINDS[entry.layer],
        text.removeprefix(REJECTED),
        file=entry.file,
        line=entry.line,
        day=entry.last_confirmed or "",
        paths=entry.paths,
        scope=entry.scope,
        layer=entry.layer,
        until=until,
        is_added=True,
        is_pinned=entry.is_pinned,
        has_checks=is_meant_to_check(entry),
        ended=entry.ending,
        successor=entry.value("superseded-by"),
        promoted_from=entry.value("source"),
        note=entry.value("reason"),
        as_written=json.dumps([entry.text, entry.tags]),
    )


def read_entry_bytes(file: str, content: bytes | str) -> EntryFile:
    """Parse a file's bytes. If `content` is a string, it says why the file could not be read."""
    if isinstance(content, str):
        return EntryFile([], [Problem("error", file, 0, content)], "", ())
    try:
        return read_entry_file(file, content.decode())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return EntryFile([], [Problem("error", file, line, "not UTF-8; save it as UTF-8")], "", ())


def read_entry_file(file: str, text: str) -> EntryFile:
    lines, marker = without_conflicts(split_lines(text))
    bullets = read_bullets(file, lines)
    problems = [
        _without_id(bullet.entry, f"this bullet has no id; {_FIX} gives it one")
        for bullet in nameless(bullets)
    ]
    problems += [
        _without_id(entry, _NO_ENTRY)
        for entry in loose_tags(file, lines, bullets)
        if entry.paths or entry.values("added") or is_meant_to_check(entry)
    ]
    if marker:
        problems = [Problem("error", file, marker, f"a merge conflict; {_FIX} resolves it")]
    entries = []
    for copies in by_id(bullet.entry for bullet in bullets).values():
        entries += (folded := fold_copies(copies))
        problems += [Problem("warning", file, folded[0].line, each) for each in _doubts(folded)]
    return EntryFile(entries, sorted(problems), *scope_notes(text))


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


def text_mark(entry: Entry) -> str:
    return text_hash(f"text {' '.join(entry.text.split())}")


def paths_mark(entry: Entry) -> str:
    return text_hash("\n".join(["paths", *entry.paths]))


def tag_mark(tag: Tag) -> str | None:
    is_marked = tag.name in (*FLAG_TAGS, *CHECK_TAGS)
    return text_hash(f"{tag.name} {tag.value}") if is_marked else None


def noting_changes(old: Entry, new: Entry) -> Entry:
    """Return `new`, with a note of what it lacks of `old`."""
    counts = edit_counts([old])
    gone = _marks(old) - _marks(new)
    if old.value("refined") != new.value("refined"):
        # The later day already says which text is the newer.
        gone.discard(text_mark(old))
    counts.update(gone)
    counts.update(mark for mark in _marks(new) if counts[mark] % 2)
    return with_counts(new, counts)


def edit_counts(copies: Iterable[Entry]) -> Counter[str]:
    newest: Counter[str] = Counter()
    for copy in copies:
        if counts := Counter(mark for value in copy.values(EDITS) for mark in value.split(".")):
            # A part that is noted as gone, and yet is there, was put back by hand.
            counts.update(mark for mark in _marks(copy) if counts[mark] % 2)
            newest |= counts
    return newest


def with_counts(entry: Entry, counts: Counter[str]) -> Entry:
    return entry.with_tag(EDITS, ".".join(sorted(counts.elements()))) if counts else entry


def by_id(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    grouped: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.id:
            grouped.setdefault(entry.id, []).append(entry)
    return grouped


def fold_copies(copies: list[Entry]) -> list[Entry]:
    """Fold the copies into one entry, or into one per text if no text is the most recent."""
    if len(copies) == 1:
        return copies
    counts = edit_counts(copies)
    gone = {mark for mark, count in counts.items() if count % 2}
    worded = [copy for copy in copies if text_mark(copy) not in gone] or copies
    placed = [copy for copy in copies if paths_mark(copy) not in gone]
    latest = max(copy.value("refined") or "" for copy in worded)
    texts: dict[str, list[Entry]] = {}
    for copy in worded:
        if (copy.value("refined") or "") == latest:
            texts.setdefault(" ".join(copy.text.split()), []).append(copy)
    if len(texts) > _MOST_TEXTS:
        return copies
    shared = _shared_tags(copies)
    checks = [tag for copy in copies for tag in copy.checks]
    folded = []
    for same in texts.values():
        # A refinement may have changed the paths, so those of outdated copies are ignored.
        current = [c for c in placed if c in same or c.value(EDITS)] or placed or same
        own = [
            tag
            for copy in (current if gone else same)
            for tag in copy.tags
            if tag.name in REPEATING_TAGS
        ]
        wanted = {tag[:2]: tag for tag in (*shared, *own, *checks) if tag_mark(tag) not in gone}
        names = dict.fromkeys(tag.name for copy in (*same, *copies) for tag in copy.tags)
        order = {name: place for place, name in enumerate(names)}
        tags = sorted(wanted.values(), key=lambda tag: order[tag.name])
        folded.append(with_counts(same[0]._replace(tags=tuple(tags)), counts))
    return folded


def _continues(line: str, indent: int) -> bool:
    if bullet := _BULLET.match(line):
        is_nested = len(bullet[1].expandtabs(4)) > indent + 1
        return is_nested and not _ID_MARK.match(line, bullet.end())
    # An entry whose dash is mistyped must not lend its tags to the one above.
    is_own_entry = "#added:" in line and re.match(rf"\W{{0,8}}\[(?:{ID})\]", line)
    return not (is_own_entry or _BREAKS_OFF.match(line))


def _marks(entry: Entry) -> set[str]:
    return {text_mark(entry), paths_mark(entry), *filter(None, map(tag_mark, entry.tags))}


def _shared_tags(copies: list[Entry]) -> list[Tag]:
    tags = [tag for copy in copies for tag in copy.tags if tag.name not in REPEATING_TAGS]
    # Sorted by value, so that the latest day is the one left for each name.
    latest = {tag.name: tag for tag in sorted(tags) if tag.name in DAY_TAGS}
    if any(len(set(copy.values("added"))) > 1 for copy in copies):
        del latest["added"]
    return [latest.get(tag.name, tag) for tag in tags]


def _without_id(entry: Entry, message: str) -> Problem:
    is_check = is_meant_to_check(entry) and not entry.is_marked_inactive
    return Problem("warning", entry.file, entry.line, message, entry.written if is_check else "")


def _doubts(folded: list[Entry]) -> Iterator[str]:
    entry = folded[0]
    if len(folded) > 1:
        lines = " and ".join(str(each.line) for each in folded)
        yield f"{entry.id} has different texts on lines {lines}; keep one"
    if len(successors := set(entry.values("superseded-by"))) > 1:
        yield f"{entry.id} has two successors, {' and '.join(sorted(successors))}; keep one"
    yield from (f"{entry.id} has {slip}" for slip in _slips(entry))
    if len(entry.values("added")) > 1:
        yield f"{entry.id} has two #added tags, so a merge may have moved a wrapped line under it"


def _slips(entry: Entry) -> Iterator[str]:
    """Yield mistyped tags. Damaged tags of an entry with a check are reported by the checks."""
    if not entry.is_marked_inactive and not is_meant_to_check(entry):
        yield from (f"a damaged tag: {fault}" for fault in tag_faults(entry))
    for tag in entry.tags:
        if meant := _MISSPELLINGS.get(tag.name):
            yield f"the tag #{tag.name}, which means nothing; did you mean #{meant}?"
        elif tag.name in DAY_TAGS and tag.value and not day_in(tag.value):
            effect = ", and yet it ends the entry" if tag.name == "stale" else ""
            yield f"{tag.written}, which is no day{effect}; write YYYY-MM-DD"
