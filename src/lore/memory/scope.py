"""Say in which files a statement holds.

A statement from a file holds inside its globs. A commit's line holds in the files that its commit
changed, through renames, and `targets.atoms_in` finds those.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from lore.formats.bank.layout import GLOBAL, layer_of, scope_of
from lore.formats.statement import Statement
from lore.git.repo import Repo
from lore.index import statements
from lore.index.database import Database
from lore.text.globs import ancestors, inclusions, selects

if TYPE_CHECKING:
    from lore.memory.scope_homes import Home

EVERYWHERE = ("**",)


class Scope(NamedTuple):
    """`paths` are gitignore-style globs, and empty if the scope's folder was not found."""

    name: str
    description: str
    paths: tuple[str, ...]


class Scopes:
    def __init__(self, repo: Repo, db: Database) -> None:
        self._repo, self._db = repo, db

    def globs_of(self, paths: tuple[str, ...], scope: str) -> tuple[str, ...]:
        """Where a statement with these holds. Paths that only exclude narrow its scope."""
        if inclusions(paths):
            return paths
        return (*(EVERYWHERE if scope in ("", GLOBAL) else self.by_name[scope].paths), *paths)

    def reaching(self, files: Sequence[str], of_documents: bool = False) -> list[Statement]:
        """The statements from files that have not ended, and that hold in any of these files."""

        @cache
        def reaches(globs: tuple[str, ...]) -> bool:
            return any(selects(globs, file) for file in files)

        names = ["", GLOBAL, *(name for name, each in self.by_name.items() if reaches(each.paths))]
        folders = {folder for file in files for folder in ancestors(file)}
        near = statements.near(self._db, folders, names, of_documents)
        return [each for each in near if reaches(self.globs_of(each.paths, each.scope))]

    @cached_property
    def by_name(self) -> dict[str, Scope]:
        """The bank's scopes, sorted, and without `_global`."""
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
        for file, (description, paths, _) in statements.notes(self._db, "bank").items():
            if layer_of(file) == "ARCH" or scope_of(file) not in notes:
                notes[scope_of(file)] = description, tuple(map(_anchored, paths))
        # A scope's folder that could not be read is listed as a file, and so names no scope.
        return {name: note for name, note in notes.items() if name not in (GLOBAL, "")}


def _anchored(glob: str) -> str:
    """A scope's folder is named from the root, even if it has no slash."""
    return glob if glob.startswith(("/", "!", "*")) else "/" + glob.removeprefix("./")
