"""The project's ADRs, rule files and guides, as statements.

A call in which nothing changed only looks at the times of the documents and of some folders.
"""

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lore.formats.config import Config
from lore.formats.statement import Reading
from lore.git.repo import Repo
from lore.index.kept import keep, load_kept
from lore.store.watch import has_changed_since, marks, names_mark, settled_mark
from lore.text.globs import ancestors

if TYPE_CHECKING:
    from lore.memory.sources.document_shelf import Shelf

# In a project with more folders, a document in a deep one is found once it is added to git.
_MOST_WATCHED = 200


class DocumentSource:
    def __init__(self, repo: Repo, config: Config, revision: str | None) -> None:
        self._repo, self._config, self._revision = repo, config, revision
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
        from lore.memory.sources.document_shelf import Shelf

        return Shelf(self._repo, self._config, self._revision)

    def _is_unchanged(self, state: dict[str, Any]) -> bool:
        root, folders = self._repo.root, state["folders"]
        if marks(root, state["files"]) != state["file marks"]:
            return False
        if (now := marks(root, folders)) == state["folder marks"]:
            return True
        for at in (at for at, mark in enumerate(now) if mark != state["folder marks"][at]):
            state["folder marks"][at] = settled_mark(root, folders[at])
            if names_mark(root, folders[at]) != state["names"][at]:
                return False
        keep(self._repo, "documents", "state", state)
        return True

    def _watch(self) -> None:
        root, started = self._repo.root, time.time_ns()
        index = os.path.relpath(os.path.join(self._repo.git_dir, "index"), root)
        files = {index: settled_mark(root, index)}
        shelf = self._shelf
        every = sorted(shelf.tree.folders, key=lambda folder: (folder.count("/"), folder))
        files = (files if len(every) > _MOST_WATCHED else {}) | shelf.marks
        holding = {folder for path in shelf.marks for folder in ancestors(path)[:-1]}
        folders = sorted({"", *every[:_MOST_WATCHED], *holding, *shelf.empty_folders()})
        state: dict[str, Any] = {
            "globs": self._globs,
            "versions": shelf.versions,
            "folders": folders,
        }
        state |= {"files": list(files), "file marks": list(files.values())}
        state["folder marks"] = [settled_mark(root, folder) for folder in folders]
        state["names"] = [names_mark(root, folder) for folder in folders]
        # A name that came while git was listing the files may not be in its list.
        if not any(has_changed_since(root, folder, started) for folder in folders):
            keep(self._repo, "documents", "state", state)


def open_source(repo: Repo, config: Config, revision: str | None) -> DocumentSource:
    return DocumentSource(repo, config, revision)
