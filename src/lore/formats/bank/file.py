"""A bank file as queries see it: its entries, each once, and what is wrong with it."""

from collections.abc import Iterator
from typing import NamedTuple

from lore.formats.bank.entry import DAY_TAGS, Entry, day_in
from lore.formats.bank.entry_file import (
    loose_tags,
    nameless,
    read_bullets,
    scope_notes,
    split_lines,
    without_conflicts,
)
from lore.formats.bank.entry_fold import by_id, fold_copies
from lore.formats.bank.problem import Problem
from lore.formats.bank.tag_faults import is_meant_to_check, tag_faults

_FIX = "`lore doctor --fix`"
_NO_ENTRY = "this line is in no entry; an entry starts with `- [ID]` and has its tags on its line"
_MISSPELLINGS = {"pinned": "pin", "superseded": "superseded-by"}


class EntryFile(NamedTuple):
    entries: list[Entry]
    problems: list[Problem]
    description: str
    paths: tuple[str, ...]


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
