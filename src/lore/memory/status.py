"""Say whether a statement is in force, and what a reader should know about it.

Every command asks here. `lifecycle.py` works out what became of each commit record, and
`promotion.py` ties an entry to the guidance line that it was copied from. `originals.py` does the
same for an entry that was copied from a document.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lore.formats.records.vocabulary import WITHDRAWALS
from lore.formats.statement import Statement
from lore.git.repo import Repo
from lore.index import records, statements
from lore.index.database import Database
from lore.memory.lifecycle import Lifecycle, Standing
from lore.memory.originals import Copy, Documents, is_document_source

if TYPE_CHECKING:
    from lore.formats.bank.entry import Entry
    from lore.memory.promotion import GuidanceLine
    from lore.memory.until import Conditions


class Status(NamedTuple):
    """`name` is `active`, `superseded`, `stale`, `reverted` or `retired`."""

    name: str
    successor: str | None = None
    # How the statement's `until` condition appears to be met, if it does.
    expired: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_active(self) -> bool:
        return self.name == "active"


class Statuses:
    def __init__(self, repo: Repo, db: Database, lifecycle: Lifecycle, today: str) -> None:
        self._repo, self._db, self._lifecycle, self._today = repo, db, lifecycle, today
        if statements.has_ended_promotions(db):
            from lore.memory.promotion import withdraw_sources

            withdraw_sources(db, lifecycle)

    def of(self, statement: Statement) -> Status:
        if statement.source == "commit":
            (atom,) = self._lifecycle.settle([statement.detail])
            expired = self.expiry(statement.until, atom.shown.depth)
            return Status(atom.status_of(statement.line), atom.superseded_by, expired)
        lines = self._sources.get((statement.file, statement.line), ())
        depth = min((atom.shown.depth for atom, _ in lines), default=None)
        expired = self.expiry(statement.until, depth)
        if self._is_orphan(statement):
            copy = self.ended_copies.get((statement.file, statement.line))
            cause = f"it {copy.withdrawal}" if copy else "its source was withdrawn"
            return Status("retired", None, expired, (cause,))
        notes = (statement.note,) if statement.note else ()
        return Status(statement.ended or "active", statement.successor, expired, notes)

    def holds(self, statement: Statement) -> bool:
        """The same as `of(statement).is_active`, without the cost of looking at `until`."""
        if statement.source == "commit":
            return self._lifecycle.settle([statement.detail])[0].holds(statement.line)
        return not (statement.ended or self._is_orphan(statement))

    def of_entry(self, entry: "Entry") -> str:
        """The name of the status, for the commands that work on entries as they are written."""
        is_orphan = self._has_lost_source(entry.file, entry.line)
        return "retired" if is_orphan else entry.ending or "active"

    def expiry(self, until: str | None, depth: int | None) -> str | None:
        """How a condition appears to be met, for a statement that was recorded at this depth."""
        return self._conditions.met(until, depth) if until else None

    def flags(self, atom: Standing, squashed_ids: Sequence[str]) -> list[str]:
        """Warnings about a whole record. `squashed_ids` are the values of its `Squashes` lines."""
        flags = ["it is in a Supersedes cycle, which retires nothing"] if atom.in_cycle else []
        for link in records.links_towards(self._db, squashed_ids) if squashed_ids else ():
            if link.kind in WITHDRAWALS and link.target in squashed_ids:
                (source,) = self._lifecycle.load([link.identity])
                if source.live and source is not atom:
                    part = link.target if link.line is None else f"{link.target}.{link.line}"
                    by = source.shown.lore_id
                    flags.append(f"{by} withdrew {part}, which was squashed into it")
        return sorted(set(flags))

    @cached_property
    def promoted(self) -> dict[str, Statement]:
        """The entry in force that stands for a guidance line, by that line's ref."""
        return {
            f"{atom.shown.lore_id}.{number}": each
            for each in self._promotions
            for atom, number in self._sources[each.file, each.line]
            if atom.holds(number)
        }

    @cached_property
    def documents(self) -> Documents:
        return Documents(self._repo, self._db)

    @cached_property
    def copies(self) -> list[Copy]:
        """The entries that were copied from a document, less those that their own tags end."""
        tagged = (each for each in self._tagged if is_document_source(each.promoted_from))
        return list(map(self.documents.trace, tagged))

    @cached_property
    def ended_copies(self) -> dict[tuple[str, int], Copy]:
        """The entries whose document has dropped or withdrawn the statement, by file and line."""
        return {(c.entry.file, c.entry.line): c for c in self.copies if c.withdrawal}

    @property
    def ended_checks(self) -> list[str]:
        """Say which checks no longer run because of a document, and what to do about each."""
        return [
            f"{copy.entry.ref} is no longer checked: it {copy.withdrawal}; to keep it, delete its "
            f"#source tag in .lore/{copy.entry.file}, or else retire it"
            for copy in self.ended_copies.values()
            if copy.entry.has_checks
        ]

    def _is_orphan(self, statement: Statement) -> bool:
        return statement.source == "bank" and self._has_lost_source(statement.file, statement.line)

    def _has_lost_source(self, file: str, line: int) -> bool:
        """Whether the entry there copies a record's line or a statement that was withdrawn."""
        if (file, line) in self.ended_copies:
            return True
        lines = self._sources.get((file, line))
        return bool(lines) and not any(atom.holds(number) for atom, number in lines or ())

    @cached_property
    def _tagged(self) -> list[Statement]:
        return [each for each in statements.promoted(self._db) if not each.ended]

    @cached_property
    def _promotions(self) -> list[Statement]:
        return [each for each in self._tagged if not is_document_source(each.promoted_from)]

    @cached_property
    def _sources(self) -> "dict[tuple[str, int], list[GuidanceLine]]":
        if not self._promotions:
            return {}
        from lore.memory.promotion import source_lines
        from lore.memory.sources.bank import as_entries

        found = source_lines(self._db, self._lifecycle, as_entries(self._promotions))
        return {(s.file, s.line): lines for s, lines in zip(self._promotions, found, strict=True)}

    @cached_property
    def _conditions(self) -> "Conditions":
        from lore.memory.until import Conditions

        return Conditions(self._repo, self._db, self._today)
