"""Tie an entry to the statement that it was copied from, so that the two end together.

Its `#source` tag names a record's line as `ID.N`, or a document's statement as `FILE@CHECKSUM`.
The checksum is of the words, so the tag still fits when lines move.
"""

import os
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from lore.git.repo import Repo
from lore.index import record_rows, statements
from lore.index.schema import Database
from lore.memory.lifecycle import Lifecycle, RecordState, with_successors
from lore.sources.bank.entry import REJECTED, Entry, as_entries, text_hash
from lore.sources.records.vocabulary import split_line_ref, split_rejection
from lore.statement import Statement, checksum_of
from lore.text.plain import fold

# A record, and the number of one of its guidance lines.
GuidanceLine = tuple[RecordState, int]
# The number of a line that its record no longer holds.
_DROPPED = 0


class CopiedEntry(NamedTuple):
    """An entry, and what has become of its original."""

    entry: Statement
    # Why it has ended, as words that follow the entry's name. It is empty while it holds.
    withdrawal: str
    # The original is either some lines of records, or a document's statement with this checksum.
    lines: Sequence[GuidanceLine] = ()
    checksum: str = ""


class Documents:
    """What the documents state now, and which of them cannot be asked."""

    def __init__(self, repo: Repo, db: Database, unread: Collection[str]) -> None:
        self._repo, self._db, self._unread = repo, db, unread
        self._files = set(statements.notes(db, "document"))
        self._in_file = cache(lambda file: _by_checksum(statements.of_unit(db, "document", file)))

    def is_in_doubt(self, file: str) -> bool:
        """Say whether the file cannot be read, or may be imported by one that cannot."""
        if file in self._files:
            return file in self._unread
        return bool(self._unread) and os.path.lexists(self._repo.on_disk(file))

    def trace(self, entry: Statement) -> CopiedEntry:
        """Work out whether a document still states what a tagged entry copies."""
        file, _, checksum = (entry.promoted_from or "").rpartition("@")
        found = self._in_file(file).get(checksum) or self._moved(entry, file, checksum)
        if self.is_in_doubt(file) or any(not each.ended for each in found):
            withdrawal = ""
        elif found:
            withdrawal = f"is a copy of {found[0].ref}, which is {fate_of(found[0])}"
        else:
            withdrawal = f"is a copy of a rule in {file}, which no longer states it"
        return CopiedEntry(entry, withdrawal, checksum=checksum)

    def _moved(self, entry: Statement, file: str, checksum: str) -> list[Statement]:
        """Find the statement in another file. The same words for other paths are another rule."""
        is_renamed = file not in self._files
        return [
            each
            for each in self._everywhere.get(checksum, [])
            if is_renamed or not each.paths or set(each.paths) == set(entry.paths)
        ]

    @cached_property
    def _everywhere(self) -> dict[str, list[Statement]]:
        return _by_checksum(statements.every(self._db, "document"))


def trace_to_records(
    db: Database, lifecycle: Lifecycle, copies: list[Statement]
) -> list[CopiedEntry]:
    """Work out whether the lines that these entries were promoted from still hold."""
    traced = []
    for entry, lines in zip(copies, source_lines(db, lifecycle, as_entries(copies)), strict=True):
        has_ended = lines and not any(record.holds(number) for record, number in lines)
        withdrawal = f"comes from {entry.promoted_from}, which was withdrawn" if has_ended else ""
        traced.append(CopiedEntry(entry, withdrawal, lines))
    return traced


def promoted_text(key: str, value: str) -> str:
    """Return a guidance line as the text of an entry, where no key says that it is a rejection."""
    if key != "Rejected":
        return value
    alternative, reason = split_rejection(value)
    return f"{REJECTED}{alternative.rstrip('.')}" + (f"; reason: {reason}" if reason else "")


def withdraw_sources(db: Database, lifecycle: Lifecycle) -> None:
    """End each line whose entry was retired, unless another entry still stands for it."""
    promoted = [
        each for each in statements.promoted(db) if not is_document_source(each.promoted_from)
    ]
    holding = {each.promoted_from for each in promoted if not each.ended}
    retired = as_entries([each for each in promoted if each.promoted_from not in holding])
    for lines in source_lines(db, lifecycle, retired):
        for record, number in lines:
            record.withdrawn |= {number} - {_DROPPED}


def source_lines(
    db: Database, lifecycle: Lifecycle, promoted: Sequence[Entry]
) -> list[list[GuidanceLine]]:
    """Return for each promoted entry its original line, and equal lines in superseding commits.

    The list is empty if HEAD's history does not hold the source.
    """
    refs = [split_line_ref(entry.value("source") or "") for entry in promoted]
    identities = [lifecycle.resolve(name) or _squashed_into(db, name) for name, _ in refs]
    family = with_successors(lifecycle.settle(each for group in identities for each in group))
    contents = record_rows.contents(db, (record.shown.id for record in family))

    def lines_of(record: RecordState) -> list[str]:
        return [promoted_text(key, text) for _, key, text in contents[record.shown.id].guidance()]

    found = []
    for entry, (name, line), group in zip(promoted, refs, identities, strict=True):
        origins = lifecycle.settle(group)
        is_squashed = not lifecycle.resolve(name)
        # An amend or a squash numbers the lines anew, so the words count before the number.
        texts = [text for record in origins for text in lines_of(record)]
        own = [text for text in texts if words_of(text) == words_of(entry.text)]
        own = own or [text for text in texts if _was_named_after(entry, text)]
        if not own and line and not is_squashed:
            own = [text for record in origins for text in lines_of(record)[line - 1 : line]]
        words = set(map(words_of, own or [entry.text]))
        lines = [
            (record, number)
            for record in with_successors(origins)
            for number, text in enumerate(lines_of(record), start=1)
            if words_of(text) in words
        ]
        if not lines and (
            not any(record.is_active for record in origins)
            # A squash leaves out what was withdrawn. Only unedited words can be missed there.
            or (is_squashed and _was_named_after(entry, entry.text))
        ):
            lines = [(record, _DROPPED) for record in origins]
        found.append(lines)
    return found


def source_of(original: Statement) -> str:
    """Return the value of the `#source` tag for a copy of this statement."""
    return f"{original.file}@{checksum_of(original.text)}"


def is_document_source(source: str | None) -> bool:
    return "@" in (source or "")


def fate_of(ended: Statement) -> str | None:
    """Say how a statement ended, in words that follow "it is"."""
    return f"superseded by {ended.successor}" if ended.successor else ended.ended


def words_of(text: str) -> str:
    """Return a form of a text that ignores letter case and a closing full stop."""
    return fold(text).rstrip(".。")


def _was_named_after(entry: Entry, text: str) -> bool:
    """Say whether this was the entry's first text, whose hash its id keeps for good."""
    return entry.id.endswith(f"-{text_hash(text)}")


def _squashed_into(db: Database, name: str) -> list[str]:
    links = record_rows.links_towards(db, [name])
    return [link.identity for link in links if (link.kind, link.target) == ("Squashes", name)]


def _by_checksum(found: list[Statement]) -> dict[str, list[Statement]]:
    groups: dict[str, list[Statement]] = {}
    for each in found:
        groups.setdefault(checksum_of(each.text), []).append(each)
    return groups
