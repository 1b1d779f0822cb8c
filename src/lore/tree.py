"""List a project's files at one moment: on disk, staged, or in a commit."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from lore.errors import LoreError
from lore.files import LinkError, contained, decoded
from lore.git.checkout import Tracked, left_out, read_blobs, staged_blobs, tree_blobs
from lore.git.repo import Repo

STAGED = ":staged"
LARGEST_READ = 5 << 20
_BATCH = 2000
_VENDORED = frozenset(
    ["node_modules", "bower_components", "vendor", "vendored", "_vendor", "third_party", ".yarn"]
) | {"third-party", "site-packages", ".venv"}
_CARRIED = r"""(?ix)
    _*(?:[\w.-]+[-_.])?(?:fixtures?|examples?|samples?|demos?|templates|playgrounds?)_*
    | (?:fixtures?|examples?|samples?|demos?|templates?)(?:[-_].+)?
    | _*(?:test[-_]?(?:data|files|cases|projects?|resources|repos?)|snapshots)_*
    | archetype-resources | boilerplates? | .*\{\{.*"""
_TESTS = r"_*(?:tests?|specs?|e2e|testsuite|integration[-_]tests?)_*"
_SUITES = r"e2e|integration|unit|acceptance|functional|smoke|perf\w*|load|requirements"
# Below these, folders spell a package's name, as in `com/example`.
_JVM_SOURCES = r"(?:^|/)src/\w+/(?:java|kotlin|scala|groovy)(?:/.*)?$"


class Tree:
    """`revision` is a commit, `STAGED`, or None for the work tree less what git ignores.

    The work tree includes what a sparse checkout leaves out, as it is staged.
    """

    def __init__(self, repo: Repo, revision: str | None = None) -> None:
        self.repo, self.revision = repo, revision
        self._texts: dict[str, str] = {}
        self._real_folders: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        """Return the paths from the root, sorted."""
        if self.revision is not None:
            return sorted(self._blobs)
        flags = ("-t", "--cached", "--others", "--deleted", "--exclude-standard")
        listed = self.repo.paths("ls-files", "-z", *flags)
        deleted = {line[2:] for line in listed if line[0] == "R"}
        return sorted({line[2:].rstrip("/") for line in listed} - deleted)

    @cached_property
    def folders(self) -> frozenset[str]:
        found: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return frozenset(found)

    def __contains__(self, path: object) -> bool:
        return path in self._names

    def text(self, path: str) -> str:
        """Return the text without a byte order mark, or raise an error that names the file."""
        if path not in self._texts:
            ((_, content),) = self.contents([path])
            if isinstance(content, str):
                raise LoreError(f"{path}: {content}")
            self._texts[path] = decoded(content, path).removeprefix("\ufeff")
        return self._texts[path]

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | str]]:
        """Yield each file's bytes, or the reason why there are none."""
        return self.contents_up_to(LARGEST_READ, paths)

    def contents_up_to(
        self, largest: int, paths: Iterable[str]
    ) -> Iterator[tuple[str, bytes | str]]:
        absent = f"{too_large(largest)}, or missing from this clone"
        if self.revision is None:
            return self._in_work_tree(paths, largest, absent)
        wanted = {path: self._blobs.get(path, "") for path in paths}
        blobs = read_blobs(self.repo, filter(None, wanted.values()), largest)
        return ((path, blobs.get(blob, absent)) for path, blob in wanted.items())

    def readable(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the bytes of each file that can be read."""
        for path, content in self.contents(paths):
            if isinstance(content, bytes):
                yield path, content

    def blob(self, path: str) -> str | None:
        """Return the blob from which a file is read, or None if it is read from the disk."""
        if self.revision is not None:
            return self._blobs.get(path)
        return self._left_out[path].blob if path in self._left_out else None

    def _in_work_tree(
        self, paths: Iterable[str], largest: int, absent: str
    ) -> Iterator[tuple[str, bytes | str]]:
        waiting = iter(paths)
        while batch := list(islice(waiting, _BATCH)):
            hidden = {path: self._left_out[path] for path in batch if path in self._left_out}
            wanted = [each.blob for each in hidden.values() if not each.is_submodule]
            blobs = read_blobs(self.repo, wanted, largest) if wanted else {}
            for path in batch:
                if path not in hidden:
                    yield path, self._on_disk(path, largest)
                elif hidden[path].is_submodule:
                    yield path, b""
                else:
                    yield path, blobs.get(hidden[path].blob, absent)

    @cached_property
    def _left_out(self) -> dict[str, Tracked]:
        return left_out(self.repo.root)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.files)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        assert self.revision is not None
        if self.revision == STAGED:
            return staged_blobs(self.repo)
        return tree_blobs(self.repo, self.revision)

    def _on_disk(self, path: str, largest: int) -> bytes | str:
        path = self.repo.real_name(path)
        try:
            folder, _, name = path.rpartition("/")
            real = f"{self._real_folder(folder)}/{name}"
            status = os.lstat(real)
            if stat.S_ISLNK(status.st_mode):
                status = os.stat(real := contained(self.repo.root, path))
            if not stat.S_ISREG(status.st_mode):
                return "it is no regular file"
            if status.st_size > largest:
                return too_large(largest)
            with open(real, "rb", buffering=0) as file:
                return file.read()
        except LinkError as error:
            return f"it {error.cause}"
        except (FileNotFoundError, NotADirectoryError):
            return "it is no regular file"
        except OSError as error:
            return f"it cannot be read: {error.strerror}"

    def _real_folder(self, folder: str) -> str:
        if folder not in self._real_folders:
            self._real_folders[folder] = contained(self.repo.root, folder)
        return self._real_folders[folder]


def too_large(largest: int) -> str:
    return f"it is over {largest >> 20} MiB"


def is_vendored(path: str) -> bool:
    return not _VENDORED.isdisjoint(path.split("/")[:-1])


@lru_cache(maxsize=1 << 14)
def is_carried(folder: str) -> bool:
    """Say whether a folder holds samples, fixtures or vendored code."""
    if is_vendored(folder + "/") or re.search(r"(?:^|/)src/(?:it|test/resources)(?:/|$)", folder):
        return True
    return any(re.fullmatch(_CARRIED, name) for name in re.sub(_JVM_SOURCES, "", folder).split("/"))


def is_test_case(folder: str) -> bool:
    """Say whether a manifest or a tool's settings there would be a test's input."""
    names = folder.split("/")
    below = next((names[n + 1 :] for n, name in enumerate(names) if re.fullmatch(_TESTS, name)), [])
    return not all(re.fullmatch(_SUITES, name) for name in below)
