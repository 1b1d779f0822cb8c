"""Say in which files a statement holds.

A statement from a file holds inside its globs, and an entry also where their code has moved. A
commit's line holds in the files that its commit changed, through renames, and `targets.records_in`
finds those.
"""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from lore.cache import cached
from lore.files import file_stamps
from lore.git.repo import Repo
from lore.index import statements
from lore.index.connect import history_stamp
from lore.index.schema import Database
from lore.sources.bank.layout import GLOBAL, anchored
from lore.statement import Statement
from lore.text.globs import ancestors, fixed_folder, from_ignore_style, inclusions, selects
from lore.tree import Tree

if TYPE_CHECKING:
    from lore.memory.moves import Moves
    from lore.memory.scope_homes import Home
EVERYWHERE = ("**",)


class Scope(NamedTuple):
    """A scope of the bank. `paths` are gitignore globs, and empty if its folder was not found."""

    name: str
    description: str
    paths: tuple[str, ...]


class Scopes:
    def __init__(self, repo: Repo, db: Database) -> None:
        self._repo, self._db = repo, db
        self._moves: dict[str | None, Moves] = {}

    def globs_of(self, paths: tuple[str, ...], scope: str) -> tuple[str, ...]:
        """Return where a statement with these paths and this scope holds in the work tree."""
        globs = self.as_written(paths, scope)
        return self._moved.get(globs, globs)

    def moves_in(self, tree: Tree) -> "Moves":
        """Return what follows globs to their code in the work tree, or in the index."""
        from lore.memory.moves import Moves

        if tree.revision not in self._moves:
            self._moves[tree.revision] = Moves(self._db, tree, self._written)
        return self._moves[tree.revision]

    def as_written(self, paths: tuple[str, ...], scope: str) -> tuple[str, ...]:
        """Return the globs before any move. Paths that only exclude narrow the scope."""
        if inclusions(paths):
            return paths
        return (*(EVERYWHERE if scope in ("", GLOBAL) else self.by_name[scope].paths), *paths)

    def holds_wherever(self, entry: Statement, original: Statement) -> bool:
        """Say whether an entry holds in every file in which a document's statement does."""
        globs = self.globs_of(entry.paths, entry.scope)
        if globs == EVERYWHERE or set(entry.paths or globs) == set(original.paths):
            return True
        if not original.paths:
            return original.is_adr and selects(globs, original.file)
        samples = (re.sub(r"\*+", "x", from_ignore_style(g)) for g in inclusions(original.paths))
        return all(selects(globs, path) or selects(globs, f"{path}/x") for path in samples)

    def reaching(self, files: Sequence[str], is_added: bool | None = None) -> list[Statement]:
        """Return the statements that have not ended, and that hold in any of these files."""

        @cache
        def reaches(globs: tuple[str, ...]) -> bool:
            return any(selects(globs, file) for file in files)

        # The index knows a statement by the place that it names, which its code may have left.
        former = [old for old, now in self._moved.items() if reaches(now)]
        starts = [fixed_folder(from_ignore_style(glob)) for old in former for glob in old]
        folders = {folder for path in (*files, *starts) for folder in ancestors(path)}
        names = [name for name, each in self.by_name.items() if former or reaches(each.paths)]
        near = statements.near(self._db, folders, ["", GLOBAL, *names], is_added)
        return [each for each in near if reaches(self.globs_of(each.paths, each.scope))]

    @cached_property
    def _written(self) -> list[tuple[str, ...]]:
        """Return the globs of the scopes, and of the entries that have not ended."""
        found = [self.as_written(*each) for each in statements.places_of_entries(self._db)]
        found += [scope.paths for scope in self.by_name.values()]
        return sorted({globs for globs in found if set(inclusions(globs)) - set(EVERYWHERE)})

    @cached_property
    def _moved(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        """Map written globs to where their code has moved, until a watched path changes."""
        repo, db = self._repo, self._db
        if not (repo.head and self._written):
            return {}

        def follow() -> dict[str, Any]:
            moves = self.moves_in(Tree(repo))
            moved = [(old, now) for old in self._written if (now := moves.followed(old).now) != old]
            watched = moves.watched()
            return {"moved": moved, "watched": watched, "seen": file_stamps(repo.root, watched)}

        def update(kept: dict[str, Any]) -> dict[str, Any]:
            return kept if kept["seen"] == file_stamps(repo.root, kept["watched"]) else follow()

        state = (
            repo.head,
            db.state("sources"),
            history_stamp(db),
            file_stamps(repo.git_dir, ["index"]),
        )
        found = cached(repo, "moves", "globs", follow, depends_on=state, update=update)
        return {tuple(old): tuple(now) for old, now in found["moved"]}

    @cached_property
    def by_name(self) -> dict[str, Scope]:
        """Return the bank's scopes, sorted, and without `_global`."""
        found = {name: tuple(map(anchored, home.folders)) for name, home in self._homes.items()}
        return {
            name: Scope(name, description, paths or found.get(name, ()))
            for name, (description, paths) in sorted(self._scope_notes.items())
        }

    def doubt_about(self, scope: str) -> str | None:
        """Return a warning if several folders could be the scope's."""
        return self._homes[scope].doubt(scope) if scope in self._homes else None

    @cached_property
    def _homes(self) -> dict[str, "Home"]:
        if not (names := [name for name, (_, paths) in self._scope_notes.items() if not paths]):
            return {}
        from lore.memory.scope_homes import scope_homes

        return scope_homes(self._repo, names)

    @cached_property
    def _scope_notes(self) -> dict[str, tuple[str, tuple[str, ...]]]:
        """Return each scope's description and paths, as its files give them."""
        notes: dict[str, tuple[str, tuple[str, ...]]] = {}
        for file in statements.notes(self._db, "bank").values():
            if file["layer"] == "ARCH" or file["scope"] not in notes:
                notes[file["scope"]] = file["description"], tuple(file["paths"])
        # A scope's folder that could not be read is listed as a file, and so names no scope.
        return {name: note for name, note in notes.items() if name not in (GLOBAL, "")}
