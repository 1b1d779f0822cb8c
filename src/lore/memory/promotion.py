"""A promoted entry and the guidance line it came from are one statement."""

from collections.abc import Sequence

from lore.formats.bank.entry import Entry, text_hash
from lore.formats.records.vocabulary import split_line_ref, split_rejection
from lore.index import records, statements
from lore.index.database import Database
from lore.memory.lifecycle import Lifecycle, Standing, with_successors
from lore.memory.sources.bank import REJECTED, as_entries
from lore.text.plain import fold

GuidanceLine = tuple[Standing, int]
# The number of a line that its atom no longer holds.
_DROPPED = 0


def promoted_text(key: str, value: str) -> str:
    """A guidance line as an entry, where no key says that it is a rejection."""
    if key != "Rejected":
        return value
    alternative, reason = split_rejection(value)
    return f"{REJECTED}{alternative.rstrip('.')}" + (f"; reason: {reason}" if reason else "")


def withdraw_sources(db: Database, lifecycle: Lifecycle) -> None:
    """End each line whose entry was retired, unless another entry still stands for it."""
    promoted = statements.promoted(db)
    standing = {each.promoted_from for each in promoted if not each.ended}
    retired = as_entries([each for each in promoted if each.promoted_from not in standing])
    for lines in source_lines(db, lifecycle, retired):
        for atom, number in lines:
            atom.withdrawn |= {number} - {_DROPPED}


def source_lines(
    db: Database, lifecycle: Lifecycle, promoted: Sequence[Entry]
) -> list[list[GuidanceLine]]:
    """For each promoted entry, its original line and the identical lines in superseding commits.

    The list is empty if HEAD's history does not hold the source.
    """
    refs = [split_line_ref(entry.value("source") or "") for entry in promoted]
    identities = [lifecycle.resolve(name) or _squashed_into(db, name) for name, _ in refs]
    family = with_successors(lifecycle.settle(each for group in identities for each in group))
    contents = records.contents(db, (atom.shown.id for atom in family))

    def lines_of(atom: Standing) -> list[str]:
        return [promoted_text(key, text) for _, key, text in contents[atom.shown.id].guidance()]

    found = []
    for entry, (name, line), group in zip(promoted, refs, identities, strict=True):
        origins = lifecycle.settle(group)
        is_squashed = not lifecycle.resolve(name)
        # An amend or a squash numbers the lines anew, so the words count before the number.
        texts = [text for atom in origins for text in lines_of(atom)]
        own = [text for text in texts if _words(text) == _words(entry.text)]
        own = own or [text for text in texts if _was_named_after(entry, text)]
        if not own and line and not is_squashed:
            own = [text for atom in origins for text in lines_of(atom)[line - 1 : line]]
        words = set(map(_words, own or [entry.text]))
        lines = [
            (atom, number)
            for atom in with_successors(origins)
            for number, text in enumerate(lines_of(atom), start=1)
            if _words(text) in words
        ]
        if not lines and (
            not any(atom.is_active for atom in origins)
            # A squash leaves out what was withdrawn. Only unedited words can be missed there.
            or (is_squashed and _was_named_after(entry, entry.text))
        ):
            lines = [(atom, _DROPPED) for atom in origins]
        found.append(lines)
    return found


def _words(text: str) -> str:
    return fold(text).rstrip(".")


def _was_named_after(entry: Entry, text: str) -> bool:
    """An id keeps the hash of the entry's first text, through any refinement."""
    return entry.id.endswith(f"-{text_hash(text)}")


def _squashed_into(db: Database, name: str) -> list[str]:
    links = records.links_towards(db, [name])
    return [link.identity for link in links if (link.kind, link.target) == ("Squashes", name)]
