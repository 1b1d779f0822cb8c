"""Edit a file of entries, leaving every unrelated byte as it is."""

import re
from collections.abc import Callable, Mapping, Sequence

from lore.errors import LoreError
from lore.formats.bank.entry import VALUED_TAGS, Entry, day_in, new_entry_id
from lore.formats.bank.entry_file import (
    Bullet,
    hidden_lines,
    nameless,
    read_bullets,
    split_lines,
    without_conflicts,
)
from lore.formats.bank.entry_fold import by_id, fold_copies
from lore.formats.bank.entry_tags import split_tags
from lore.formats.bank.layout import layer_of
from lore.formats.bank.tag_faults import tag_faults

Revision = Callable[[Entry], Entry]


def revise(
    file: str, text: str, revisions: Mapping[str, Revision], keep_sub_bullets: bool = False
) -> str:
    """Apply the revisions. Each entry goes on one line, as a union merge can split wrapped ones."""
    lines = split_lines(text)
    bullets = {each.entry.line: each for each in read_bullets(file, lines)}
    for entry_id, copies in by_id(bullet.entry for bullet in bullets.values()).items():
        if entry_id not in revisions:
            continue
        revised = {each.text: each for each in map(revisions[entry_id], fold_copies(copies))}
        entries = list(revised.values())
        if entries != copies:
            remaining = iter(entries)
            for copy in copies:
                bullet, entry = bullets[copy.line], next(remaining, None)
                if not (keep_sub_bullets and entry and _put_nested(lines, bullet, entry)):
                    _put(lines, bullet, entry)
    return "".join(lines)


def sub_bullet_text(entry: Entry, text: str) -> str:
    """Return the end of the entry's text that stands in sub-bullets of the file's `text`."""
    lines = split_lines(text)
    for bullet in read_bullets(entry.file, lines):
        if (bullet.entry.id, bullet.entry.text) == (entry.id, entry.text):
            below = " ".join(line.strip() for line in _sub_bullets(lines, bullet))
            return below if entry.text.endswith(below) else ""
    return ""


def _sub_bullets(lines: list[str], bullet: Bullet) -> list[str]:
    """Return the bullet's lines from its first sub-bullet on, without the entry's tags."""
    rest = lines[bullet.entry.line : bullet.entry.line - 1 + bullet.length]
    nested = (n for n, line in enumerate(rest) if re.match(r"\s+(?:[-*+]|[0-9]+[.)])\s", line))
    bare = []
    for line in rest[next(nested, len(rest)) :]:
        words, tags = split_tags(line.strip())
        if not set(tags) & set(bullet.entry.tags):
            bare.append(line)
        elif words:
            bare.append(line[: len(line) - len(line.lstrip())] + words + _ending(line))
    return bare


def _put_nested(lines: list[str], bullet: Bullet, entry: Entry) -> bool:
    """Replace a bullet above its sub-bullets. Return whether that could be done."""
    below = _sub_bullets(lines, bullet)
    if not below:
        return False
    first = bullet.entry.line - 1
    text = entry.text.removesuffix(" ".join(line.strip() for line in below)).strip()
    # A tag such as `#pin` is read only at the very end of an entry.
    upper = entry._replace(text=text, tags=tuple(t for t in entry.tags if t.name in VALUED_TAGS))
    if closing := [tag.written for tag in entry.tags if tag.name not in VALUED_TAGS]:
        below[-1] = " ".join([below[-1].rstrip(), *closing]) + _ending(below[-1])
    written = [f"{bullet.head} {upper.written}{_ending(lines[first])}", *below]
    read = read_bullets(entry.file, written)[0].entry
    if read.text != entry.text or {t[:2] for t in read.tags} != {t[:2] for t in entry.tags}:
        return False
    lines[first : first + bullet.length] = [*written, *[""] * (bullet.length - len(written))]
    return True


def append(text: str, entries: Sequence[Entry]) -> str:
    if not entries:
        return text
    lines = split_lines(text.removeprefix("\ufeff"))
    ending = _ending(lines[0]) if lines and _ending(lines[0]) else "\n"
    bullets = read_bullets(entries[0].file, lines)
    listed = [bullet.head.lstrip("\ufeff")[0] for bullet in bullets if bullet.entry.id]
    mark = listed[-1] if listed and listed[-1] in "-*+" else "-"
    last = lines[-1] if lines else ""
    lead = ending if last and not _ending(last) else ""
    ends_with_list = bullets and bullets[-1].entry.line + bullets[-1].length > len(lines)
    lead += ending if last.strip() and not ends_with_list else ""
    added = "".join(f"{mark} [{e.id}] {faithful(e).written}{ending}" for e in entries)
    if "-->" in added and len(hidden_lines([*lines, added])) > len(hidden_lines(lines)):
        cause = f"{entries[0].file} has a comment that never ends, and this `-->` would end it"
        raise LoreError(cause, hint="close the comment first", field="text")
    return text + lead + added


def repair(file: str, text: str, today: str, taken: set[str]) -> str:
    """Resolve conflict markers, write folds back, give ids and respell tags.

    New ids join `taken`.
    """
    lines = without_conflicts(split_lines(text))[0]
    bullets = read_bullets(file, lines)
    for bullet in nameless(bullets):
        entry = bullet.entry
        entry = entry if entry.added else entry.with_tag("added", today)
        day = day_in(entry.added or "") or today
        entry_id = new_entry_id(layer_of(file) or "ARCH", day, entry.text, taken)
        taken.add(entry_id)
        _put(lines, bullet._replace(head=f"{bullet.head}[{entry_id}]"), entry)
    groups = by_id(bullet.entry for bullet in bullets)
    doubled = [entry_id for entry_id, copies in groups.items() if _can_fold(copies)]
    lines = split_lines(revise(file, "".join(lines), dict.fromkeys(doubled, lambda entry: entry)))
    for bullet in read_bullets(file, lines):
        if needs_respelling(bullet.entry):
            _put(lines, bullet, bullet.entry.respelled())
    return "".join(lines)


def needs_respelling(entry: Entry) -> bool:
    """Whether to respell its tags. Damaged tags are left alone, as that would hide the damage."""
    if not entry.id or entry.is_marked_inactive or (respelled := entry.respelled()) == entry:
        return False
    return not tag_faults(entry) and _reads_back(respelled)


def _can_fold(copies: list[Entry]) -> bool:
    """Whether the copies fold safely. A stray backtick or `<!--` could swallow a copy's tags."""
    folded = fold_copies(copies)
    return len(folded) < len(copies) and all(map(_reads_back, folded))


def _reads_back(entry: Entry) -> bool:
    text, tags = split_tags(entry.written)
    return text == entry.text and [tag[:2] for tag in tags] == [tag[:2] for tag in entry.tags]


def faithful(entry: Entry) -> Entry:
    """Return the entry, or raise if it would be read back differently once written."""
    if not _reads_back(entry):
        hint = (
            "give paths and checks as options, such as --paths and --forbid; "
            "put a word such as `#pin` or `#stale:...` in backticks, and close each backtick"
        )
        raise LoreError("part of the text would be read as a tag", hint=hint, field="text")
    return entry


def _put(lines: list[str], bullet: Bullet, entry: Entry | None) -> None:
    """Replace a bullet. Spare lines are emptied, not removed, so line numbers stay valid."""
    first = bullet.entry.line - 1
    ending = _ending(lines[first + bullet.length - 1])
    written = f"{bullet.head} {entry.written}{ending}" if entry else ""
    lines[first : first + bullet.length] = [written, *[""] * (bullet.length - 1)]


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
