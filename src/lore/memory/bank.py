"""The bank as it stands: its entries, which of them hold, and where."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lore.errors import LoreError, UnknownEntryError, UnknownScopeError
from lore.formats.bank.config import BankConfig
from lore.formats.bank.entry import Entry, split_citation
from lore.formats.bank.layout import BANK, GLOBAL, bare_scope, layer_of, scope_of
from lore.formats.bank.problem import Problem
from lore.git.repo import Repo
from lore.index import entries
from lore.index.database import Database
from lore.memory.lifecycle import Lifecycle
from lore.memory.promotion import GuidanceLine, is_in_force, source_lines
from lore.store.config import load_bank_config
from lore.store.places import is_folder
from lore.store.scope_folders import folders_named
from lore.text.globs import inclusions, selects
from lore.text.plain import counted, fold

if TYPE_CHECKING:
    from lore.memory.scope_homes import Home


class Scope(NamedTuple):
    """`paths` are gitignore-style globs, and empty if the scope's folder was not found."""

    name: str
    description: str
    paths: tuple[str, ...]


class Bank:
    def __init__(self, repo: Repo, db: Database, lifecycle: Lifecycle) -> None:
        self._repo, self._root, self._db, self._lifecycle = repo, repo.root, db, lifecycle
        self._notes = entries.file_notes(db)
        self._replacements: dict[Entry, Entry | None] = {}

    @property
    def exists(self) -> bool:
        return bool(self._notes) or is_folder(self._root, f"{BANK}/{GLOBAL}")

    @property
    def files(self) -> list[str]:
        return [file for file, *_ in self._notes]

    @cached_property
    def config(self) -> BankConfig:
        return load_bank_config(self._root)

    @property
    def problems(self) -> list[Problem]:
        return [Problem(*problem) for *_, problems in self._notes for problem in problems]

    def require_readable(self) -> list[str]:
        """Raise on a file that cannot be relied on. Returns the lesser faults, as warnings."""
        problems = self.problems
        for problem in problems:
            if problem.severity == "error":
                raise LoreError(str(problem))
        warnings = [str(problem) for problem in problems[:3]]
        if len(problems) > 3:
            warnings.append(f"and {counted(len(problems) - 3, 'more fault')}: see `lore doctor`")
        return [*warnings, *filter(None, [self.config.too_new])]

    def require_writable(self) -> None:
        if too_new := self.config.too_new:
            raise LoreError(too_new, hint="upgrade lore before you change the bank")

    @cached_property
    def entries(self) -> list[Entry]:
        """Inactive ones too, by file and line."""
        return entries.every_entry(self._db)

    @cached_property
    def active(self) -> list[Entry]:
        return list(filter(self.is_active, self.entries))

    def is_active(self, entry: Entry) -> bool:
        return not entry.is_marked_inactive and not self.has_lost_its_source(entry)

    def has_lost_its_source(self, entry: Entry) -> bool:
        lines = self._sources.get(entry) if self._sources else None
        return bool(lines) and not any(map(is_in_force, lines or ()))

    @cached_property
    def promoted(self) -> dict[str, Entry]:
        """The active entry that stands for a guidance line, by the line's ref."""
        return {
            f"{atom.shown.lore_id}.{number}": entry
            for entry, lines in self._sources.items()
            for atom, number in filter(is_in_force, lines)
        }

    @cached_property
    def _sources(self) -> dict[Entry, list[GuidanceLine]]:
        unmarked = entries.promoted(self._db, unmarked=True)
        return dict(zip(unmarked, source_lines(self._db, self._lifecycle, unmarked), strict=True))

    def named(self, ref: str) -> list[Entry]:
        """Whatever a citation, an id or the end of one could mean."""
        file, name = split_citation(ref.encode(errors="replace").decode())
        found = entries.named(self._db, name) or self._ending_in(name) if name else []
        return [entry for entry in found if f"/{entry.file}".endswith(f"/{file}") or not file]

    def _ending_in(self, name: str) -> list[Entry]:
        ending = f"-{name.lower()}"
        alike = self._by_hash.get(ending.rpartition("-")[2], ())
        return [entry for entry in alike if entry.id.lower().endswith(ending)]

    @cached_property
    def _by_hash(self) -> dict[str, list[Entry]]:
        """A search for each of many missing successors would take quadratic time."""
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(entry.id.rpartition("-")[2].lower(), []).append(entry)
        return found

    def find(self, ref: str) -> Entry:
        found = {entry.citation: entry for entry in self.named(ref)}
        if len(found) > 1:
            hint = f"give one of {', '.join(found)}"
            raise UnknownEntryError(f"{ref} names {len(found)} entries", hint=hint, field="id")
        if not found:
            from difflib import get_close_matches

            near = get_close_matches(split_citation(ref)[1], [e.id for e in self.entries], 1, 0.9)
            hint = f"did you mean {near[0]}?" if near else "`lore list` shows the ids"
            raise UnknownEntryError(f"no entry has the id {ref}", hint=hint, field="id")
        return found.popitem()[1]

    def successor(self, entry: Entry) -> Entry | None:
        """The entry that its `#superseded-by` names; one in the same scope if there are several."""
        found = self.named(entry.value("superseded-by") or "")
        return min(found, key=lambda each: each.scope != entry.scope, default=None)

    def chain(self, entry: Entry) -> list[Entry]:
        """The entry and its successors in turn, up to a missing one or a loop."""
        found = {entry: None}
        while (later := self.successor(entry)) and later not in found:
            found[entry := later] = None
        return list(found)

    def replacement(self, entry: Entry) -> Entry | None:
        """The active entry in which its chain ends. No link is walked twice."""
        walked: dict[Entry, None] = {}
        at: Entry | None = entry
        while at and at not in self._replacements and at not in walked and not self.is_active(at):
            walked[at] = None
            at = self.successor(at)
        end = None if not at or at in walked else self._replacements.get(at, at)
        self._replacements.update(dict.fromkeys(walked, end))
        return end

    @cached_property
    def scopes(self) -> dict[str, Scope]:
        """By name, sorted, and without `_global`."""
        found = {name: tuple(map(_anchored, home.folders)) for name, home in self._homes.items()}
        return {
            name: Scope(name, description, paths or found.get(name, ()))
            for name, (description, paths) in sorted(self._scope_notes.items())
        }

    def doubt_about(self, scope: str) -> str | None:
        """A warning, if several folders could be the scope's."""
        return self._homes[scope].doubt(scope) if scope in self._homes else None

    @cached_property
    def _homes(self) -> dict[str, "Home"]:
        if not (names := [name for name, (_, paths) in self._scope_notes.items() if not paths]):
            return {}
        from lore.memory.scope_homes import scope_homes

        return scope_homes(self._repo, names)

    @cached_property
    def _scope_notes(self) -> dict[str, tuple[str, tuple[str, ...]]]:
        """Each scope's description and paths, as its files give them."""
        notes: dict[str, tuple[str, tuple[str, ...]]] = {}
        for file, description, paths, _ in self._notes:
            if layer_of(file) == "ARCH" or scope_of(file) not in notes:
                notes[scope_of(file)] = description, tuple(map(_anchored, paths))
        # A scope's folder that could not be read is listed as a file, and so names no scope.
        return {name: note for name, note in notes.items() if name not in (GLOBAL, "")}

    def find_scope(self, typed: str) -> str:
        """An existing scope's name, in any letter case."""
        names = {fold(name): name for name in (*self.scopes, GLOBAL)}
        wanted = fold(bare_scope(typed))
        if found := names.get(wanted) or names.get(f"_{wanted}"):
            return found
        hint = f"there are {', '.join(names.values())}"
        raise UnknownScopeError(f"there is no scope {typed!r}", hint=hint, field="scope")

    def globs_of(self, entry: Entry) -> tuple[str, ...]:
        """Where it applies. Paths that only exclude narrow its scope."""
        own = entry.paths
        if inclusions(own):
            return own
        return (*(("**",) if entry.scope == GLOBAL else self.scopes[entry.scope].paths), *own)

    def applies(self, entry: Entry, path: str) -> bool:
        return selects(self.globs_of(entry), path)

    def applying_to(self, paths: Sequence[str]) -> list[Entry]:
        """The active entries that hold in any of these files."""
        answers: dict[tuple[str, ...], bool] = {}

        def reaches(globs: tuple[str, ...]) -> bool:
            if globs not in answers:
                answers[globs] = any(selects(globs, path) for path in paths)
            return answers[globs]

        scopes = [GLOBAL, *(name for name, scope in self.scopes.items() if reaches(scope.paths))]
        candidates = entries.unmarked_in(self._db, scopes)
        return [e for e in candidates if reaches(self.globs_of(e)) and self.is_active(e)]

    def superseded_checks(self) -> list[Entry]:
        return [entry for entry in entries.ended_checks(self._db) if entry.value("superseded-by")]

    def with_checks(self) -> Iterable[Entry]:
        return filter(self.is_active, entries.with_checks(self._db))


def find_scope_folders(repo: Repo, names: Sequence[str]) -> dict[str, list[str]]:
    """For new scopes: by a folder's name, or else by that of a workspace or package."""
    found = folders_named(repo.root, names)
    if missing := [name for name in names if name not in found]:
        from lore.scan.package_folders import folders_of_packages

        found |= folders_of_packages(repo, missing)
    return found


def _anchored(glob: str) -> str:
    """A scope's folder is named from the root, even if it has no slash."""
    return glob if glob.startswith(("/", "!", "*")) else "/" + glob.removeprefix("./")
