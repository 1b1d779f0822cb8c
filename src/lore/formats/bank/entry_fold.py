"""Make one entry of the lines that a union merge left with the same id."""

from collections.abc import Iterable

from lore.formats.bank.entry import DAY_TAGS, REPEATING_TAGS, Entry, Tag
from lore.formats.bank.entry_changes import (
    EDITS,
    edit_counts,
    paths_mark,
    tag_mark,
    text_mark,
    with_counts,
)

# Each text gets the tags of all the copies. No merge leaves this many, so more stay as they are.
_MOST_TEXTS = 20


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


def _shared_tags(copies: list[Entry]) -> list[Tag]:
    tags = [tag for copy in copies for tag in copy.tags if tag.name not in REPEATING_TAGS]
    # Sorted by value, so that the latest day is the one left for each name.
    latest = {tag.name: tag for tag in sorted(tags) if tag.name in DAY_TAGS}
    if any(len(set(copy.values("added"))) > 1 for copy in copies):
        del latest["added"]
    return [latest.get(tag.name, tag) for tag in tags]
