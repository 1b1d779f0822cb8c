"""Say whether a statement is in force, and what a reader should know about it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lore.git.process import ask, decode
from lore.git.repo import Repo
from lore.index import commits, record_rows, statements
from lore.index.schema import Database
from lore.memory.lifecycle import Lifecycle, Standing, with_successors
from lore.memory.originals import Copy, Documents, is_document_source
from lore.sources.bank.entry import Entry, text_hash
from lore.sources.bank.source import REJECTED, as_entries
from lore.sources.records.vocabulary import WITHDRAWALS, split_line_ref, split_rejection
from lore.statement import Statement
from lore.text.plain import fold, has_ended

if TYPE_CHECKING:
    from lore.sources.bank.entry import Entry


class Conditions:
    def __init__(self, repo: Repo, db: Database, today: str) -> None:
        self._repo, self._db, self._today = repo, db, today

    def met(self, condition: str, depth: int | None) -> str | None:
        """How it was met. With no `depth`, no commit is known to be later than the statement."""
        ended = has_ended(condition, self._today)
        if ended is not None:
            return "passed" if ended else None
        if condition in self._tags and commits.depths(self._db, [self._tags[condition]]):
            return "tagged"
        # `v2` is not named by `v2.1` or `v2-beta`.
        label = re.compile(rf"(?<![\w-]){re.escape(condition)}(?![\w-]|\.\w)", re.IGNORECASE)
        later = () if depth is None else commits.later_subjects(self._db, depth, condition)
        return "named by a later commit" if any(map(label.search, later)) else None

    @cached_property
    def _tags(self) -> dict[str, str]:
        """Each tag's commit. Git lists an annotated tag twice, the second time with its commit."""
        listed = decode(ask(self._repo.root, ["show-ref", "--tags", "--dereference"]) or b"")
        pairs = (line.split(" refs/tags/", 1) for line in listed.splitlines())
        return {name.removesuffix("^{}"): commit for commit, name in pairs}


GuidanceLine = tuple[Standing, int]
# The number of a line that its record no longer holds.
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
        for record, number in lines:
            record.withdrawn |= {number} - {_DROPPED}


def source_lines(
    db: Database, lifecycle: Lifecycle, promoted: Sequence[Entry]
) -> list[list[GuidanceLine]]:
    """For each promoted entry, its original line and the identical lines in superseding commits.

    The list is empty if HEAD's history does not hold the source.
    """
    refs = [split_line_ref(entry.value("source") or "") for entry in promoted]
    identities = [lifecycle.resolve(name) or _squashed_into(db, name) for name, _ in refs]
    family = with_successors(lifecycle.settle(each for group in identities for each in group))
    contents = record_rows.contents(db, (record.shown.id for record in family))

    def lines_of(record: Standing) -> list[str]:
        return [promoted_text(key, text) for _, key, text in contents[record.shown.id].guidance()]

    found = []
    for entry, (name, line), group in zip(promoted, refs, identities, strict=True):
        origins = lifecycle.settle(group)
        is_squashed = not lifecycle.resolve(name)
        # An amend or a squash numbers the lines anew, so the words count before the number.
        texts = [text for record in origins for text in lines_of(record)]
        own = [text for text in texts if _words(text) == _words(entry.text)]
        own = own or [text for text in texts if _was_named_after(entry, text)]
        if not own and line and not is_squashed:
            own = [text for record in origins for text in lines_of(record)[line - 1 : line]]
        words = set(map(_words, own or [entry.text]))
        lines = [
            (record, number)
            for record in with_successors(origins)
            for number, text in enumerate(lines_of(record), start=1)
            if _words(text) in words
        ]
        if not lines and (
            not any(record.is_active for record in origins)
            # A squash leaves out what was withdrawn. Only unedited words can be missed there.
            or (is_squashed and _was_named_after(entry, entry.text))
        ):
            lines = [(record, _DROPPED) for record in origins]
        found.append(lines)
    return found


def _words(text: str) -> str:
    return fold(text).rstrip(".")


def _was_named_after(entry: Entry, text: str) -> bool:
    """An id keeps the hash of the entry's first text, through any refinement."""
    return entry.id.endswith(f"-{text_hash(text)}")


def _squashed_into(db: Database, name: str) -> list[str]:
    links = record_rows.links_towards(db, [name])
    return [link.identity for link in links if (link.kind, link.target) == ("Squashes", name)]


# Every command asks here. `lifecycle.py` works out what became of each commit record, and
# `promotion.py` ties an entry to the guidance line that it was copied from. `originals.py` does the
# same for an entry that was copied from a document.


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
            withdraw_sources(db, lifecycle)

    def of(self, statement: Statement) -> Status:
        if statement.source == "commit":
            (record,) = self._lifecycle.settle([statement.detail])
            expired = self.expiry(statement.until, record.shown.depth)
            return Status(record.status_of(statement.line), record.superseded_by, expired)
        lines = self._sources.get((statement.file, statement.line), ())
        depth = min((record.shown.depth for record, _ in lines), default=None)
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

    def flags(self, record: Standing, squashed_ids: Sequence[str]) -> list[str]:
        """Warnings about a whole record. `squashed_ids` are the values of its `Squashes` lines."""
        flags = ["it is in a Supersedes cycle, which retires nothing"] if record.in_cycle else []
        for link in record_rows.links_towards(self._db, squashed_ids) if squashed_ids else ():
            if link.kind in WITHDRAWALS and link.target in squashed_ids:
                (source,) = self._lifecycle.load([link.identity])
                if source.live and source is not record:
                    part = link.target if link.line is None else f"{link.target}.{link.line}"
                    by = source.shown.lore_id
                    flags.append(f"{by} withdrew {part}, which was squashed into it")
        return sorted(set(flags))

    @cached_property
    def promoted(self) -> dict[str, Statement]:
        """The entry in force that stands for a guidance line, by that line's ref."""
        return {
            f"{record.shown.lore_id}.{number}": each
            for each in self._promotions
            for record, number in self._sources[each.file, each.line]
            if record.holds(number)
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
        return bool(lines) and not any(record.holds(number) for record, number in lines or ())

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
        from lore.sources.bank.source import as_entries

        found = source_lines(self._db, self._lifecycle, as_entries(self._promotions))
        return {(s.file, s.line): lines for s, lines in zip(self._promotions, found, strict=True)}

    @cached_property
    def _conditions(self) -> "Conditions":

        return Conditions(self._repo, self._db, self._today)
