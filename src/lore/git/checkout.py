"""Where the disk differs from what git tracks, though nobody changed anything.

A sparse checkout leaves files out, and with core.symlinks=false a link is checked out as a text
file that holds its target. Every query comes here, so an ordinary checkout starts no process.
"""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from lore.git.process import ask, decode_path, read
from lore.git.repo import Repo, bytes_of, locate

_LINK, _SUBMODULE = "120000", "160000"
_SPARSE_SETTING = rb"(?im)^\s*sparsecheckout\s*=\s*(\w+)"


class Tracked(NamedTuple):
    mode: str
    blob: str
    is_skipped: bool

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE


def may_be_sparse(root: str) -> bool:
    git_dir = _git_dir(root)
    if not os.path.exists(os.path.join(git_dir, "info", "sparse-checkout")):
        return False
    # `git sparse-checkout disable` keeps the patterns, and turns the setting off.
    for name in ("config.worktree", "config"):
        if values := re.findall(_SPARSE_SETTING, bytes_of(os.path.join(git_dir, name), OSError)):
            return values[-1].lower() not in (b"false", b"no", b"off", b"0")
    return True


def left_out(root: str, place: str = "") -> dict[str, Tracked]:
    """The tracked files at or below a place that a sparse checkout does not have on disk."""
    if not may_be_sparse(root):
        return {}
    return {
        path: tracked
        for path, tracked in _tracked(root, place).items()
        if tracked.is_skipped
        and (not place or path == place or path.startswith(f"{place}/"))
        and not os.path.lexists(os.path.join(root, path))
    }


def left_out_at(root: str, path: str) -> Tracked | None:
    """Return what git tracks for this file, if a sparse checkout leaves it out."""
    tracked = _tracked(root, path).get(path) if may_be_sparse(root) else None
    is_missing = tracked and tracked.is_skipped and not os.path.lexists(os.path.join(root, path))
    return tracked if is_missing else None


def is_recorded_as_link(root: str, path: str) -> bool:
    tracked = _tracked(root, path).get(path)
    return bool(tracked and tracked.is_link)


def tracked_contents(root: str, files: Iterable[Tracked], largest: int) -> dict[str, bytes]:
    """Return the contents by blob, except those that are too large or not in this clone."""
    from lore.git.objects import read_blobs

    return read_blobs(_repo_at(root), (file.blob for file in files), largest)


def how_to_check_out(root: str, path: str) -> str:
    """The advice that brings a file onto the disk, with the rest of its top folder."""
    from shlex import quote

    top, slash, _ = path.partition("/")
    mode = ask(root, ["config", "--type=bool", "core.sparseCheckoutCone"])
    if mode != b"true\n":
        if not slash:
            top = f"/{top}"
        elif os.path.isdir(os.path.join(root, top)):
            # A folder's name would lose to a pattern that excludes something inside it.
            top = f"/{top}/**"
    return f"run `git sparse-checkout add {quote(top)}` at the repository's root"


def _tracked(root: str, place: str) -> dict[str, Tracked]:
    """All of the place's top folder, so that one process answers for its neighbours too."""
    top = place.partition("/")[0]
    if os.path.isabs(place) or top == os.pardir or "\0" in top:
        return {}
    index = os.environ.get("GIT_INDEX_FILE") or os.path.join(_git_dir(root), "index")
    try:
        status = os.stat(os.path.join(root, index))
    except OSError:
        return {}
    return _listing(root, top, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=32)
def _listing(root: str, top: str, index_stamp: tuple[int, ...]) -> dict[str, Tracked]:
    listed = read(root, ["ls-files", "-z", "-t", "--stage", "--", top or "."])
    found = {}
    for line in decode_path(listed).split("\0")[:-1]:
        facts, path = line.split("\t", 1)
        tag, mode, blob, _ = facts.split()
        found[path] = Tracked(mode, blob, tag == "S")
    return found


def _repo_at(root: str) -> Repo:
    git_dir = _git_dir(root)
    is_plain = os.path.isdir(os.path.join(git_dir, "objects"))
    return Repo(root, "", git_dir, git_dir, "") if is_plain else locate(root)


def _git_dir(root: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that names it."""
    path = os.path.join(root, os.environ.get("GIT_DIR") or ".git")
    if os.path.isdir(path):
        return path
    return os.path.join(root, os.fsdecode(bytes_of(path, OSError).removeprefix(b"gitdir:").strip()))
