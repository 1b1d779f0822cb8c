"""Give the entries of the bank and the shared sets as they are written."""

from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from lore.config import BankConfig, load_bank_config
from lore.errors import LoreError, UnknownEntryError, UnknownScopeError
from lore.files import is_folder
from lore.git.repo import Repo
from lore.index import statements
from lore.index.schema import Database
from lore.memory.scope import Scope, Scopes
from lore.memory.status import Statuses
from lore.sources.bank.entry import Entry, SharedEntry, as_entries, split_citation
from lore.sources.bank.layout import BANK, GLOBAL, bare_scope
from lore.sources.bank.tags import split_tags
from lore.statement import Statement
from lore.text.globs import selects
from lore.text.plain import fold


class RuleSet(NamedTuple):
    folder: str
    # Why some or all of it cannot be read. Readers warn of these, and the gates fail.
    faults: list[str]
    # Lesser faults in its files, which only `doctor` reports.
    slips: list[str]
    # The refs of the entries that would hold if this repository had not opted out.
    opted_out: list[str]
    # Whether it is in a submodule's commit that this clone lacks.
    is_unfetched: bool


class SharedSets:
    """The shared rule sets, which are read here and changed elsewhere."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.sets = [
            RuleSet(name, **notes) for name, notes in statements.notes(db, "shared").items()
        ]

    @property
    def faults(self) -> list[str]:
        return [fault for each in self.sets for fault in each.faults]

    @cached_property
    def entries(self) -> list[SharedEntry]:
        """Return the entries of all sets, inactive ones too."""
        return _as_written(statements.every(self._db, "shared")) if self.sets else []

    @property
    def active(self) -> list[SharedEntry]:
        return [entry for entry in self.entries if not entry.is_marked_inactive]

    def with_checks(self) -> list[SharedEntry]:
        """Return the active entries that have a check, even a damaged one."""
        found = statements.with_checks(self._db) if self.sets else []
        return _as_written([each for each in found if each.source == "shared" and not each.ended])

    def named(self, ref: str) -> list[SharedEntry]:
        """Return whatever an id or the end of one could mean, with or without its set's folder."""
        folder, _, name = split_citation(ref)[1].lower().rpartition(":")
        return [
            entry
            for entry in self.entries
            if folder.removeprefix("./").rstrip("/") in ("", entry.folder.lower())
            and f"-{entry.own_id.lower()}".endswith(f"-{name}")
        ]


class Bank:
    """The entries of `.lore/`, for the commands that list, check or edit them."""

    def __init__(self, repo: Repo, db: Database, status: Statuses, scopes: Scopes) -> None:
        self._root, self._db, self._status, self._scopes = repo.root, db, status, scopes
        self.files = list(statements.notes(db, "bank"))
        self.problems = status.bank_problems
        self._replacements: dict[Statement, Statement | None] = {}

    @property
    def exists(self) -> bool:
        return bool(self.files) or is_folder(self._root, f"{BANK}/{GLOBAL}")

    @cached_property
    def config(self) -> BankConfig:
        return load_bank_config(self._root)

    @cached_property
    def shared(self) -> SharedSets:
        """Return the shared sets. They stay out of `entries`, so that no writer meets them."""
        return SharedSets(self._db)

    def require_writable(self) -> None:
        if too_new := self.config.too_new:
            raise LoreError(too_new, hint="upgrade lore before you change the bank")

    @cached_property
    def entries(self) -> list[Entry]:
        """Return all entries by file and line, inactive ones too."""
        return as_entries(statements.every(self._db, "bank"))

    @cached_property
    def active(self) -> list[Entry]:
        return list(filter(self.is_active, self.entries))

    def is_active(self, entry: Entry) -> bool:
        is_orphan = (entry.file, entry.line) in self._status.ended_copies
        return not (entry.is_marked_inactive or is_orphan)

    def named(self, ref: str) -> list[Entry]:
        """Return whatever a citation, an id or the end of one could mean."""
        file, name = split_citation(ref.encode(errors="replace").decode())
        exact = [each for each in statements.named(self._db, name) if each.source == "bank"]
        found = as_entries(exact) or self._ending_in(name) if name else []
        return [entry for entry in found if f"/{entry.file}".endswith(f"/{file}") or not file]

    def _ending_in(self, name: str) -> list[Entry]:
        ending = f"-{name.lower()}"
        alike = self._by_hash.get(ending.rpartition("-")[2], ())
        return [entry for entry in alike if entry.id.lower().endswith(ending)]

    @cached_property
    def _by_hash(self) -> dict[str, list[Entry]]:
        """Group the entries by the end of their id, so that many searches stay quick."""
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.id.rpartition("-")[2].lower(), []).append(entry)
        return found

    def find(self, ref: str) -> Entry:
        """Return the one entry that a reference means, or raise."""
        found = {entry.citation: entry for entry in self.named(ref)}
        if len(found) > 1:
            hint = f"give one of {', '.join(found)}"
            raise UnknownEntryError(f"{ref} names {len(found)} entries", hint=hint, field="id")
        if not found and (theirs := self.shared.named(ref)):
            raise LoreError(
                f"{theirs[0].id} belongs to a shared rule set, which is never changed from here",
                hint=f"change it in the set, or opt out with `lore retire {theirs[0].id}`",
                field="id",
            )
        if not found:
            near = get_close_matches(split_citation(ref)[1], [e.id for e in self.entries], 1, 0.9)
            listed = "`lore list` shows the ids" if self.entries else "the bank has no entries"
            hint = f"did you mean {near[0]}?" if near else listed
            raise UnknownEntryError(f"no entry has the id {ref}", hint=hint, field="id")
        return found.popitem()[1]

    def successor(self, entry: Entry) -> Entry | None:
        """Return the entry that its `#superseded-by` names, if possible in the same scope."""
        found = self.named(entry.value("superseded-by") or "")
        return min(found, key=lambda each: each.scope != entry.scope, default=None)

    def chain(self, entry: Entry) -> list[Entry]:
        """Return the entry and its successors in turn, up to a missing one or a loop."""
        found = {entry: None}
        while (later := self.successor(entry)) and later not in found:
            found[entry := later] = None
        return list(found)

    def replacement(self, statement: Statement) -> Statement | None:
        """Return the statement in force in which a chain of successors ends."""
        # The ends are remembered, so that no link of a long chain is walked twice.
        walked: set[Statement] = set()
        at: Statement | None = statement
        while at and at not in walked and not self._status.holds(at):
            walked.add(at)
            at = self._replacements[at] if at in self._replacements else self._next(at)
        end = None if at in walked else at
        self._replacements.update(dict.fromkeys(walked, end))
        return end

    def _next(self, statement: Statement) -> Statement | None:
        """Return the successor. People may name that of an entry by the end of its id."""
        if not statement.successor:
            return None
        if statement.source != "bank":
            return next(iter(statements.named(self._db, statement.successor)), None)
        later = self.successor(as_entries([statement])[0])
        found = statements.named(self._db, later.id) if later else []
        return next((each for each in found if as_entries([each]) == [later]), None)

    @property
    def scopes(self) -> dict[str, Scope]:
        return self._scopes.by_name

    def doubt_about(self, scope: str) -> str | None:
        return self._scopes.doubt_about(scope)

    def find_scope(self, typed: str) -> str:
        """Return the name of an existing scope that was typed in any letter case."""
        names = {fold(name): name for name in (*self.scopes, GLOBAL)}
        wanted = fold(bare_scope(typed))
        if found := names.get(wanted) or names.get(f"_{wanted}"):
            return found
        hint = f"there are {', '.join(names.values())}"
        raise UnknownScopeError(f"there is no scope {typed!r}", hint=hint, field="scope")

    def globs_of(self, entry: Entry) -> tuple[str, ...]:
        return self._scopes.globs_of(entry.paths, entry.scope)

    def written_globs(self, entry: Entry) -> tuple[str, ...]:
        """Return the entry's globs before any move of their code."""
        return self._scopes.as_written(entry.paths, entry.scope)

    def applies(self, entry: Entry, path: str) -> bool:
        return selects(self.globs_of(entry), path)

    def enforced(self) -> list[Entry]:
        """Return the entries whose checks the gates run: this bank's and the shared ones."""
        return [*self.with_checks(), *self.shared.with_checks()]

    def entries_and_shared(self) -> list[Entry]:
        """Return this bank's entries and the shared ones, inactive ones too."""
        return [*self.entries, *self.shared.entries]

    def _checked(self) -> list[Statement]:
        return [each for each in statements.with_checks(self._db) if each.source == "bank"]

    def superseded_checks(self) -> list[Entry]:
        return as_entries([each for each in self._checked() if each.successor])

    def with_checks(self) -> list[Entry]:
        """Return the active entries that have a check, even a damaged one or one with no id."""
        found = as_entries(list(filter(self._status.holds, self._checked())))
        for problem in (each for each in self.problems if each.unnamed_check):
            found.append(Entry("", problem.file, problem.line, *split_tags(problem.unnamed_check)))
        return found


def _as_written(found: list[Statement]) -> list[SharedEntry]:
    return [SharedEntry(*entry) for entry in as_entries(found)]
