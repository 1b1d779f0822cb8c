"""Give the project's ADRs, rule files and guides as statements.

A call in which nothing changed only looks at the times of the documents and of some folders.
"""

import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict

from lore.cache import cached
from lore.config import Config
from lore.files import file_stamps, folder_stamp, has_changed_since, settled_stamp, stamp_of_names
from lore.git.repo import Repo
from lore.statement import Reading
from lore.text.globs import ancestors

if TYPE_CHECKING:
    from lore.sources.documents.finding import ProjectDocuments

# In a project with more folders, a deep one is looked at when a file in it is asked about.
_MOST_WATCHED = 200
# A new file of these kinds is no document, unless the settings include it.
_CODE = r"\.(?:py|[cm]?[jt]sx?|go|rs|[ch]|cc|[ch]pp|cs|java|kt|rb|php|swift)$"
_LIKELY_FOLDER = r"(?:^|/)(?:\.[^/]+|docs?)(?:/[^/]+)?$"
_DOCUMENT_OR_FOLDER = r"(?i)\.?[^.]+|.+\.(?:md[cx]?|markdown|txt|rst|a(?:scii)?doc)"
# A file's time may be this much earlier than the clock was when it was written.
_TICK_NANOSECONDS = 20_000_000
_NOTHING = "(?!)"
_UNKNOWN = [-1, -1]


class _Seen(TypedDict):
    """The documents' versions, and the state of the disk for which they hold."""

    versions: dict[str, str]
    # The stamp of each file that was read.
    files: dict[str, int]
    # For each watched folder, and for git's index, its own stamp and that of the names in it.
    listings: dict[str, list[int]]
    # When the search began, if it left some folders unwatched.
    searched_at: int | None


class DocumentSource:
    def __init__(self, repo: Repo, config: Config, revision: str | None) -> None:
        self._repo, self._config, self._revision = repo, config, revision
        self._index = os.path.relpath(os.path.join(repo.git_dir, "index"), repo.root)
        self._kept: _Seen | None = None

    def versions(self) -> dict[str, str]:
        if self._revision is not None:
            return self._documents.versions
        return self._seen(self._refreshed)["versions"]

    def finds_more_near(self, files: Iterable[str]) -> bool:
        """Look at the unwatched folders above some files, and say whether the documents changed."""
        before = self._kept
        if not (before and (since := before["searched_at"])):
            return False
        folders = {folder for path in files for folder in ancestors(path)} - {*before["listings"]}
        if not any(self._has_news(folder, since - _TICK_NANOSECONDS) for folder in folders):
            return False
        return self._seen(lambda _: self._search())["versions"] != before["versions"]

    def read(self, unit: str) -> Reading:
        return self._documents.reading(unit)

    @cached_property
    def _documents(self) -> "ProjectDocuments":
        from lore.sources.documents.finding import ProjectDocuments

        return ProjectDocuments(self._repo, self._config, self._revision)

    def _seen(self, update: Callable[[_Seen], _Seen]) -> _Seen:
        globs = self._config.documents_include, self._config.documents_exclude
        seen: _Seen = cached(
            self._repo, "documents", "seen", self._search, depends_on=globs, update=update
        )
        self._kept = seen
        return seen

    def _has_news(self, folder: str, since: int) -> bool:
        """Say whether a name that may be a document, or a folder of them, is new in a folder."""
        root = self._repo.root
        wanted = ".+" if self._config.documents_include else _DOCUMENT_OR_FOLDER
        with suppress(OSError):
            if has_changed_since(root, folder, since):
                with os.scandir(self._repo.on_disk(folder)) as entries:
                    likely = (each for each in entries if re.fullmatch(wanted, each.name))
                    return any(e.stat(follow_symlinks=False).st_ctime_ns >= since for e in likely)
        return False

    def _search(self) -> _Seen:
        """Find the documents anew, and note what to watch for a change to them."""
        root, started = self._repo.root, time.time_ns()
        vars(self).pop("_documents", None)
        documents = self._documents
        folders = sorted(documents.tree.folders, key=lambda folder: (folder.count("/"), folder))
        watched = {"", *folders[:_MOST_WATCHED], *documents.empty_folders()}
        watched.update(folder for path in documents.stamps for folder in ancestors(path)[:-1])
        if is_partial := len(folders) > _MOST_WATCHED:
            likely = [folder for folder in folders if re.search(_LIKELY_FOLDER, folder)]
            watched.update([self._index, *likely[:_MOST_WATCHED]])
        listings = {place: self._listing(place) for place in sorted(watched)}
        # A name that came while git was listing the files may not be in its list.
        listings |= {each: _UNKNOWN for each in watched if has_changed_since(root, each, started)}
        return {
            "versions": documents.versions,
            "files": documents.stamps,
            "listings": listings,
            "searched_at": started if is_partial else None,
        }

    def _refreshed(self, seen: _Seen) -> _Seen:
        """Search again if a document or a name has changed.

        An editor that replaces a file changes the time of its folder, but none of the names.
        """
        root, files, listings = self._repo.root, seen["files"], seen["listings"]
        if file_stamps(root, files) != list(files.values()):
            return self._search()
        now = zip(listings, file_stamps(root, listings), strict=True)
        touched = {
            place: self._listing(place) for place, stamp in now if stamp != listings[place][0]
        }
        if any(names != listings[place][1] for place, (_, names) in touched.items()):
            return self._search()
        return {**seen, "listings": listings | touched} if touched else seen

    def _listing(self, place: str) -> list[int]:
        ignored = _NOTHING if self._config.documents_include else _CODE
        stamp = settled_stamp(self._repo.root, place)
        if place == self._index:
            return [stamp, stamp_of_names(self._repo.paths("ls-files", "-z"), ignored)]
        return [stamp, folder_stamp(self._repo.root, place, ignored)]


def open_source(repo: Repo, config: Config, revision: str | None) -> DocumentSource:
    return DocumentSource(repo, config, revision)
