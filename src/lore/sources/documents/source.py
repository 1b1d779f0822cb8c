"""The project's ADRs, rule files and guides, as statements.

A call in which nothing changed only looks at the times of the documents and of some folders.
"""

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lore.cache import keep, load_kept
from lore.config import Config
from lore.files import has_changed_since, mark_of, marks, names_mark, settled_mark
from lore.git.repo import Repo
from lore.statement import Reading
from lore.text.globs import ancestors

if TYPE_CHECKING:
    from lore.sources.documents.finding import Shelf

# In a project with more folders, a document in a deep one is found once it is added to git.
_MOST_WATCHED = 200
# A new file of these kinds is no document, unless the settings include it.
_CODE, _NOTHING = r"\.(?:py|[cm]?[jt]sx?|go|rs|[ch]|cc|[ch]pp|cs|java|kt|rb|php|swift)$", "(?!)"


class DocumentSource:
    def __init__(self, repo: Repo, config: Config, revision: str | None) -> None:
        self._repo, self._config, self._revision = repo, config, revision
        self._ignored = _NOTHING if config.documents_include else _CODE
        self._index = os.path.relpath(os.path.join(repo.git_dir, "index"), repo.root)
        self._globs = [list(config.documents_include), list(config.documents_exclude)]

    def versions(self) -> dict[str, str]:
        if self._revision is not None:
            return self._shelf.versions
        state = load_kept(self._repo, "documents", "state")
        if state and state["globs"] == self._globs and self._is_unchanged(state):
            return dict(state["versions"])
        self._watch()
        return self._shelf.versions

    def read(self, unit: str) -> Reading:
        return self._shelf.reading(unit)

    @cached_property
    def _shelf(self) -> "Shelf":
        from lore.sources.documents.finding import Shelf

        return Shelf(self._repo, self._config, self._revision)

    def _is_unchanged(self, state: dict[str, Any]) -> bool:
        root, folders = self._repo.root, state["folders"]
        if marks(root, state["files"]) != state["file marks"]:
            return False
        is_staged = state["index"] and marks(root, [self._index]) != state["index"][:1]
        if (now := marks(root, folders)) == state["folder marks"] and not is_staged:
            return True
        if is_staged:
            earlier, state["index"] = state["index"], self._index_marks()
            if earlier[1] != state["index"][1]:
                return False
        for at in (at for at, mark in enumerate(now) if mark != state["folder marks"][at]):
            state["folder marks"][at] = settled_mark(root, folders[at])
            if names_mark(root, folders[at], self._ignored) != state["names"][at]:
                return False
        keep(self._repo, "documents", "state", state)
        return True

    def _index_marks(self) -> list[int]:
        """For git's index as a file, and for the names in it."""
        mark = settled_mark(self._repo.root, self._index)
        return [mark, mark_of(self._repo.paths("ls-files", "-z"), self._ignored)]

    def _watch(self) -> None:
        root, started = self._repo.root, time.time_ns()
        index = self._index_marks()
        shelf = self._shelf
        every = sorted(shelf.tree.folders, key=lambda folder: (folder.count("/"), folder))
        holding = {folder for path in shelf.marks for folder in ancestors(path)[:-1]}
        folders = sorted({"", *every[:_MOST_WATCHED], *holding, *shelf.empty_folders()})
        state: dict[str, Any] = {
            "globs": self._globs,
            "versions": shelf.versions,
            "folders": folders,
        }
        state |= {"files": list(shelf.marks), "file marks": list(shelf.marks.values())}
        state["index"] = index if len(every) > _MOST_WATCHED else []
        state["folder marks"] = [settled_mark(root, folder) for folder in folders]
        state["names"] = [names_mark(root, folder, self._ignored) for folder in folders]
        # A name that came while git was listing the files may not be in its list.
        if not any(has_changed_since(root, folder, started) for folder in folders):
            keep(self._repo, "documents", "state", state)


def open_source(repo: Repo, config: Config, revision: str | None) -> DocumentSource:
    return DocumentSource(repo, config, revision)
