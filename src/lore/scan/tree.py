"""A project's files at one moment: on disk, staged, or in a commit."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from lore.errors import LoreError
from lore.git.checkout import Tracked, left_out
from lore.git.objects import read_blobs, staged_blobs, tree_blobs
from lore.git.repo import Repo
from lore.store.files import contained, decoded

STAGED = ":staged"
LARGEST_READ = 5 << 20
_BATCH = 2000
_NOT_AT_HAND = "it is outside the sparse checkout, and is over 5 MiB or missing from this clone"
_VENDORED = frozenset(
    ["node_modules", "bower_components", "vendor", "vendored", "_vendor", "third_party", ".yarn"]
) | {"third-party", "site-packages", ".venv"}


def is_vendored(path: str) -> bool:
    return not _VENDORED.isdisjoint(path.split("/")[:-1])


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
        """Sorted, and named from the root."""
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
        """Each file's bytes, or the reason why there are none."""
        if self.revision is None:
            return self._in_work_tree(paths)
        wanted = {path: self._blobs.get(path, "") for path in paths}
        blobs = read_blobs(self.repo, filter(None, wanted.values()), LARGEST_READ)
        return ((p, blobs.get(blob, "it is missing or over 5 MiB")) for p, blob in wanted.items())

    def _in_work_tree(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | str]]:
        waiting = iter(paths)
        while batch := list(islice(waiting, _BATCH)):
            hidden = {path: self._left_out[path] for path in batch if path in self._left_out}
            wanted = [each.blob for each in hidden.values() if not each.is_submodule]
            blobs = read_blobs(self.repo, wanted, LARGEST_READ) if wanted else {}
            for path in batch:
                if path not in hidden:
                    yield path, self._on_disk(path)
                elif hidden[path].is_submodule:
                    yield path, b""
                else:
                    yield path, blobs.get(hidden[path].blob, _NOT_AT_HAND)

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

    def _on_disk(self, path: str) -> bytes | str:
        path = self.repo.real_name(path)
        try:
            folder, _, name = path.rpartition("/")
            real = f"{self._real_folder(folder)}/{name}"
            status = os.lstat(real)
            if stat.S_ISLNK(status.st_mode):
                status = os.stat(real := contained(self.repo.root, path))
            if not stat.S_ISREG(status.st_mode):
                return "it is no regular file"
            if status.st_size > LARGEST_READ:
                return "it is over 5 MiB"
            with open(real, "rb", buffering=0) as file:
                return file.read()
        except LoreError:
            return "it leads outside the work tree"
        except (FileNotFoundError, NotADirectoryError):
            return "it is no regular file"
        except OSError as error:
            return f"it cannot be read: {error.strerror}"

    def _real_folder(self, folder: str) -> str:
        if folder not in self._real_folders:
            self._real_folders[folder] = contained(self.repo.root, folder)
        return self._real_folders[folder]
