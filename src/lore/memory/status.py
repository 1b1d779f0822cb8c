"""Say whether a statement is in force, and what a reader should know about it.

Every command asks here. `lifecycle.py` works out what became of each commit record, and
`copies.py` ties an entry to the statement that it was copied from.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lore.cache import cached
from lore.git.process import ask, decode
from lore.git.repo import Repo
from lore.index import commits, record_rows, statements
from lore.index.schema import Database
from lore.memory.copies import (
    CopiedEntry,
    Documents,
    is_document_source,
    trace_to_records,
    withdraw_sources,
    words_of,
)
from lore.memory.lifecycle import Lifecycle, RecordState
from lore.memory.scope import Scopes
from lore.sources.bank.entry import as_entries
from lore.sources.bank.layout import Problem
from lore.sources.dismissals import COMMIT_KEY, key_in
from lore.sources.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.statement import Statement, checksum_of
from lore.text.globs import selects
from lore.text.plain import has_ended


class Status(NamedTuple):
    # `active`, `superseded`, `stale`, `reverted` or `retired`, or the word with which an ADR ends.
    name: str
    successor: str | None = None
    # How its `until` condition appears to be met, if it does.
    expired: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_active(self) -> bool:
        return self.name == "active"


class Statuses:
    """The status of every statement at one moment."""

    def __init__(self, repo: Repo, db: Database, scopes: Scopes, today: str) -> None:
        self._repo, self._db, self._scopes, self._today = repo, db, scopes, today

    def holds(self, statement: Statement) -> bool:
        """Say whether a statement is in force."""
        return self._name_of(statement) == "active"

    def of(self, statement: Statement) -> Status:
        """Return the status with its successor, its notes and whether it may have expired."""
        name = self._name_of(statement)
        if statement.record:
            (record,) = self.lifecycle.settle([statement.record])
            expired = self.expiry(statement.until, record.shown.depth)
            return Status(name, record.superseded_by, expired)
        copy = self._copy(statement)
        depth = (
            min((record.shown.depth for record, _ in copy.lines), default=None) if copy else None
        )
        expired = self.expiry(statement.until, depth)
        if copy and copy.withdrawal:
            cause = f"it {copy.withdrawal}" if copy.checksum else "its source was withdrawn"
            return Status(name, None, expired, (cause,))
        notes = (statement.note,) if statement.note else ()
        return Status(name, statement.successor, expired, notes)

    def may_still_hold(self, ref: str, source: str, text: str) -> bool:
        """Say whether a statement cited earlier holds in these words, or cannot be read for now."""
        if source == "commit":
            name, number = split_line_ref(ref)
            records = self.lifecycle.settle(self.lifecycle.resolve(name))
            return any(record.holds(number or 1) for record in records)
        # A ref may be a unit and a line number, which changes with every edit above it.
        unit = ref.rpartition(":")[0]
        found = statements.named(self._db, ref) + statements.of_unit(self._db, source, unit)
        alike = (each for each in found if words_of(each.text) == words_of(text))
        return any(map(self.holds, alike)) or self._is_unreadable(source, unit)

    def expiry(self, until: str | None, depth: int | None) -> str | None:
        """Say how an `until` condition appears to be met, for a statement made at this depth.

        With no `depth`, no commit is known to be later than the statement.
        """
        if not until:
            return None
        if (has_passed := has_ended(until, self._today)) is not None:
            return "passed" if has_passed else None
        if until in self._tags and commits.depths(self._db, [self._tags[until]]):
            return "tagged"
        # `v2` is not named by `v2.1` or `v2-beta`.
        label = re.compile(rf"(?<![\w-]){re.escape(until)}(?![\w-]|\.\w)", re.IGNORECASE)
        later = () if depth is None else commits.later_subjects(self._db, depth, until)
        return "named by a later commit" if any(map(label.search, later)) else None

    def flags(self, record: RecordState, squashed_ids: Sequence[str]) -> list[str]:
        """Return warnings about a whole record, given the values of its `Squashes` lines."""
        flags = ["it is in a Supersedes cycle, which retires nothing"] if record.in_cycle else []
        for link in record_rows.links_towards(self._db, squashed_ids) if squashed_ids else ():
            if link.kind in WITHDRAWALS and link.target in squashed_ids:
                (source,) = self.lifecycle.load([link.identity])
                if source.live and source is not record:
                    part = link.target if link.line is None else f"{link.target}.{link.line}"
                    by = source.shown.lore_id
                    flags.append(f"{by} withdrew {part}, which was squashed into it")
        return sorted(set(flags))

    def entry_for(self, original: Statement) -> Statement | None:
        """Return the entry in force that stands for a record's line or a document's statement."""
        if original.commit or original.is_added or not self._copies:
            return self.promoted.get(original.ref)
        if original.ended:
            return None
        checksum = checksum_of(original.text)
        citing = [
            c.entry for c in self._copies.values() if c.checksum == checksum and not c.withdrawal
        ]
        # An entry that answers a lead may state only a part of what it cites.
        alike = (each for each in citing if not as_entries([each])[0].value("lead"))
        return next((each for each in alike if self._scopes.holds_wherever(each, original)), None)

    @cached_property
    def promoted(self) -> dict[str, Statement]:
        """Map the ref of a guidance line to the entry in force that stands for it."""
        return {
            f"{record.shown.lore_id}.{number}": copy.entry
            for copy in self._copies.values()
            for record, number in copy.lines
            if record.holds(number)
        }

    @cached_property
    def ended_copies(self) -> dict[tuple[str, int], CopiedEntry]:
        """Return the entries whose original was dropped or withdrawn, by their file and line."""
        return {place: copy for place, copy in self._copies.items() if copy.withdrawal}

    @property
    def ended_checks(self) -> list[str]:
        """Say which checks no longer run because of a document, and what to do about each."""
        return [
            f"{copy.entry.ref} is no longer checked: it {copy.withdrawal}; to keep it, delete its "
            f"#source tag in .lore/{copy.entry.file}, or else retire it"
            for copy in self.ended_copies.values()
            if copy.entry.has_checks and copy.checksum
        ]

    @cached_property
    def lifecycle(self) -> Lifecycle:
        """Return what became of the records. A line also ends when its entry is retired."""
        lifecycle = Lifecycle(self._db)
        if statements.has_ended_promotions(self._db):
            withdraw_sources(self._db, lifecycle)
        return lifecycle

    @cached_property
    def dismissed_commits(self) -> dict[str, str]:
        """Map the hash of each plain commit that the team dismissed to a note that says why."""
        return {
            key_in(name).removeprefix(COMMIT_KEY): note
            for name, note in statements.notes(self._db, "dismissal").items()
            if name.startswith(COMMIT_KEY)
        }

    @cached_property
    def bank_problems(self) -> list[Problem]:
        files = statements.notes(self._db, "bank").values()
        return [Problem(*problem) for file in files for problem in file["problems"]]

    @cached_property
    def unread_documents(self) -> dict[str, tuple[str, Sequence[str]]]:
        """Return, for each document that cannot be read, the reason and where it would hold."""

        def listed() -> dict[str, tuple[str, Sequence[str]]]:
            notes = statements.notes(self._db, "document").items()
            return {
                file: (why[0], scope) for file, (genre, why, scope) in notes if why and not genre
            }

        state = self._db.state("sources")
        return dict(cached(self._repo, "documents", "unread", listed, depends_on=state))

    def unread_warnings(self, files: Sequence[str] | None) -> list[str]:
        """Name the unread documents that would hold in these files, or else in every file."""
        return [
            f"{file} cannot be read, so its rules are left out: {reason}"
            for file, (reason, scope) in self.unread_documents.items()
            if not scope or any(selects(scope, each) for each in files or ())
        ]

    @cached_property
    def documents(self) -> Documents:
        return Documents(self._repo, self._db, self.unread_documents)

    def _is_unreadable(self, source: str, unit: str) -> bool:
        if source == "document":
            return self.documents.is_in_doubt(unit)
        if source == "shared":
            return bool(statements.notes(self._db, source).get(unit, {}).get("faults"))
        return source == "bank" and any(each.severity == "error" for each in self.bank_problems)

    def _name_of(self, statement: Statement) -> str:
        if statement.record:
            return self.lifecycle.settle([statement.record])[0].status_of(statement.number)
        if (copy := self._copy(statement)) and copy.withdrawal:
            return "retired"
        return statement.ended or "active"

    def _copy(self, statement: Statement) -> CopiedEntry | None:
        return (
            self._copies.get((statement.file, statement.line)) if statement.promoted_from else None
        )

    @cached_property
    def _copies(self) -> dict[tuple[str, int], CopiedEntry]:
        """Return the entries with a `#source` that their own tags do not end, by file and line."""
        traced, of_records = [], []
        for entry in (each for each in statements.promoted(self._db) if not each.ended):
            if is_document_source(entry.promoted_from):
                traced.append(self.documents.trace(entry))
            else:
                of_records.append(entry)
        if of_records:
            traced += trace_to_records(self._db, self.lifecycle, of_records)
        return {(copy.entry.file, copy.entry.line): copy for copy in traced}

    @cached_property
    def _tags(self) -> dict[str, str]:
        """Return each tag's commit. Git lists an annotated tag twice, the second time with that."""
        listed = decode(ask(self._repo.root, ["show-ref", "--tags", "--dereference"]) or b"")
        pairs = (line.split(" refs/tags/", 1) for line in listed.splitlines())
        return {name.removesuffix("^{}"): commit for commit, name in pairs}
