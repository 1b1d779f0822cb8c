"""Note what edits take from an entry, so that a union merge does not bring it back.

The `#edits` tag lists a short hash for each part of the entry, once for each time that the part
was removed or put back. So the copy that lists it most often is the newest, and an odd count means
that the part is gone.
"""

from collections import Counter
from collections.abc import Iterable

from lore.formats.bank.entry import CHECK_TAGS, Entry, Tag, text_hash

EDITS = "edits"


def text_mark(entry: Entry) -> str:
    return text_hash(f"text {' '.join(entry.text.split())}")


def paths_mark(entry: Entry) -> str:
    return text_hash("\n".join(["paths", *entry.paths]))


def tag_mark(tag: Tag) -> str | None:
    return text_hash(f"{tag.name} {tag.value}") if tag.name in ("pin", *CHECK_TAGS) else None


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


def _marks(entry: Entry) -> set[str]:
    return {text_mark(entry), paths_mark(entry), *filter(None, map(tag_mark, entry.tags))}
