"""Write entries into a file, leaving every unrelated byte as it is."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.sources.bank.entry import FLAG_TAGS, VALUED_TAGS, Entry, day_in, new_entry_id
from lore.sources.bank.layout import layer_of, parse_layer
from lore.sources.bank.reader import (
    Bullet,
    by_id,
    fold_copies,
    hidden_lines,
    nameless,
    read_bullets,
    split_lines,
    without_conflicts,
)
from lore.sources.bank.tags import split_tags, tag_faults
from lore.text.globs import split_globs
from lore.text.plain import require_printable

LONGEST_ENTRY = 10_000
COMFORTABLE_ENTRY = 240
Revision = Callable[[Entry], Entry]


class Candidate(NamedTuple):
    """A proposed entry. Empty fields are inferred or taken from the one it replaces or refines."""

    text: str
    layer: str | None = None
    scope: str | None = None
    paths: tuple[str, ...] = ()
    replaces: str | None = None
    refines: str | None = None
    # Name and value of `pin`, `advisory`, `source` and the checks.
    tags: tuple[tuple[str, str], ...] = ()


def tidied_candidate(candidate: Candidate) -> Candidate:
    if candidate.replaces and candidate.refines:
        raise LoreError("an entry either replaces or refines another", field="refines")
    for name, value in candidate.tags:
        require_printable(value, name)
        if "\n" in value or (name not in FLAG_TAGS and not value.strip()):
            raise LoreError(f"{name} takes one line of text", field=name)
    return candidate._replace(
        text=tidy_text(candidate.text, "text"),
        layer=None if candidate.layer is None else parse_layer(candidate.layer),
        paths=tuple(dict.fromkeys(_globs(candidate.paths))),
    )


def tidy_text(text: str, field: str) -> str:
    if len(text) > LONGEST_ENTRY:
        raise LoreError(f"the {field} is over the limit of 10,000 characters", field=field)
    text = " ".join(text.lstrip("\ufeff").split())
    require_printable(text, field)
    if not text:
        raise LoreError(f"the {field} is empty", hint="say it in a sentence", field=field)
    return text


def with_extras(entry: Entry, candidate: Candidate) -> Entry:
    entry = entry.with_paths(candidate.paths) if set(candidate.paths) - set(entry.paths) else entry
    for name, value in candidate.tags:
        entry = entry.with_tag(name, value)
    return entry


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
    """Say whether to respell its tags. Damaged ones stay, as that would hide the damage."""
    if not entry.id or entry.is_marked_inactive or (respelled := entry.respelled()) == entry:
        return False
    return not tag_faults(entry) and _reads_back(respelled)


def faithful(entry: Entry) -> Entry:
    """Return the entry, or raise if it would be read back differently once written."""
    if not _reads_back(entry):
        hint = (
            "give paths and checks as options, such as --paths and --forbid; "
            "put a word such as `#pin` or `#stale:...` in backticks, and close each backtick"
        )
        raise LoreError("part of the text would be read as a tag", hint=hint, field="text")
    return entry


def _globs(typed: Iterable[str]) -> Iterator[str]:
    for value in typed:
        for glob in map(str.strip, split_globs(tidy_text(value, "paths"))):
            if ".." in glob.lstrip("!").split("/"):
                hint = "paths are named from the repository's root"
                raise LoreError(f"the path {glob} holds `..`", hint=hint, field="paths")
            if glob:
                yield glob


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
    _overwrite(lines, bullet, written)
    return True


def _can_fold(copies: list[Entry]) -> bool:
    """Say whether the copies fold safely. A stray backtick or `<!--` could swallow a tag."""
    folded = fold_copies(copies)
    return len(folded) < len(copies) and all(map(_reads_back, folded))


def _reads_back(entry: Entry) -> bool:
    text, tags = split_tags(entry.written)
    return text == entry.text and [tag[:2] for tag in tags] == [tag[:2] for tag in entry.tags]


def _put(lines: list[str], bullet: Bullet, entry: Entry | None) -> None:
    """Replace a bullet with an entry on one line, or with nothing."""
    ending = _ending(lines[bullet.entry.line + bullet.length - 2])
    _overwrite(lines, bullet, [f"{bullet.head} {entry.written}{ending}"] if entry else [])


def _overwrite(lines: list[str], bullet: Bullet, written: list[str]) -> None:
    """Replace a bullet's lines. Spare ones are emptied, not removed, so line numbers stay valid."""
    for offset in range(bullet.length):
        lines[bullet.entry.line - 1 + offset] = written[offset] if offset < len(written) else ""


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
