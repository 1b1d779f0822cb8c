"""Read files as git stores them, and find where the disk differs from that."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from shlex import quote
from typing import NamedTuple

from lore.git.process import (
    OLD_TEXT,
    as_input,
    ask,
    attempt,
    decode,
    decode_path,
    failure,
    note_loss,
    read,
    read_available,
)
from lore.git.repo import Repo, git_dir_of, locate, may_be_sparse

_REGULAR_FILE = "100"
# An empty file's blob, in SHA-1 and in SHA-256.
_EMPTY = ("e69de29bb2d1d643", "473a0f4c3be8a936")
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)
_LINK, _SUBMODULE = "120000", "160000"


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


def tree_blobs(repo: Repo, commit: str) -> dict[str, str]:
    """Return each path's blob. A link or a submodule has none."""
    return _by_path(repo.paths("ls-tree", "-r", "-z", "--full-tree", commit), hash_field=2)


def tree_links(repo: Repo, commit: str) -> dict[str, str]:
    """Return the target of each symbolic link in a commit, as it is written."""
    listed = (line.split("\t", 1) for line in repo.paths("ls-tree", "-rz", "--full-tree", commit))
    links = {path: facts.split()[2] for facts, path in listed if facts.startswith("120000")}
    blobs = read_blobs(repo, links.values(), 4096) if links else {}
    return {path: os.fsdecode(blobs[blob]) for path, blob in links.items() if blob in blobs}


def staged_blobs(repo: Repo) -> dict[str, str]:
    return _by_path(repo.paths("ls-files", "-z", "--stage"), hash_field=1)


def filled_files(repo: Repo, commit: str, place: str) -> list[str]:
    """Return the files that a commit has at or below a path, less the empty ones."""
    listed = repo.paths("ls-tree", "-r", "-z", commit, "--", *repo.pathspec([place]))
    pairs = (line.split("\t", 1) for line in listed)
    return [path for facts, path in pairs if not facts.split()[2].startswith(_EMPTY)]


def folders_below(repo: Repo, places: Sequence[str]) -> list[str]:
    """Return HEAD's folders at, above and below these paths."""
    shape = ("-r", "-d", "-z", "--name-only")
    return repo.paths("ls-tree", *shape, repo.head, "--", *repo.pathspec(places))


def read_blobs(repo: Repo, blobs: Iterable[str], largest: int) -> dict[str, bytes]:
    """Read the blobs that this clone has and that are no larger than `largest` bytes."""
    wanted = present_blobs(repo, set(blobs)) if repo.is_partial() else set(blobs)
    listed = (line.split() for line in _cat(repo, "--batch-check", wanted).splitlines())
    sizes = {f[0].decode(): int(f[2]) for f in listed if len(f) == 3 and int(f[2]) <= largest}
    output, found, at = _cat(repo, "--batch", sizes), {}, 0
    for blob, size in sizes.items():
        start = output.index(b"\n", at) + 1
        found[blob], at = output[start : start + size], start + size + 1
    return found


def content_at(repo: Repo, commit: str, path: str) -> bytes:
    """Return a file as a commit has it. It is empty if there is none, or this clone lacks it."""
    name = repo.real_name(path)
    code, content, complaint = attempt(repo.root, ["cat-file", "blob", f"{commit}:{name}"])
    if not code:
        return content
    # Git fails in the same way whatever the cause, so the tree must tell.
    if commit and repo.find_commit(commit):
        listed, _ = read_available(repo.root, ["ls-tree", commit, "--", name], OLD_TEXT)
        if listed.split()[1:2] == [b"blob"]:
            if present_blobs(repo, {listed.split()[2].decode()}):
                raise failure("cat-file", complaint)
            note_loss(OLD_TEXT)
    return b""


def present_blobs(repo: Repo, blobs: set[str]) -> set[str]:
    # In a partial clone, `cat-file` would give up at the first blob that it may not fetch.
    if repo.is_partial():
        args = ["rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin"]
    else:
        args = ["cat-file", "--batch-check"]
    lines = repo.read(*args, stdin=as_input(blobs)).decode().splitlines() if blobs else []
    return {line.split()[0] for line in lines if not line.endswith(" missing")}


def is_ignored(root: str, path: str) -> bool:
    """Return whether a rule ignores the path, and git does not track it all the same."""
    # With its index, git would refuse a path in a submodule. It never takes these literally.
    args = ["--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "--", f"./{path}"]
    code, _, complaint = attempt(root, args)
    if code > 1:
        raise failure("check-ignore", complaint)
    return code == 0 and not is_tracked(root, path)


def is_tracked(root: str, path: str) -> bool:
    return bool(read(root, ["ls-files", "--recurse-submodules", "--", path]))


def attribute_values(
    repo: Repo, paths: Iterable[str], names: Iterable[str], *, staged: bool = False
) -> dict[tuple[str, str], str]:
    """Return the value of each attribute that has one, by path and name."""
    by_real_name = {os.fsencode(repo.real_name(path)): path for path in paths}
    if not by_real_name:
        return {}
    source = ["--cached"] if staged else []
    asked = b"".join(name + b"\0" for name in by_real_name)
    fields = repo.read("check-attr", "-z", "--stdin", *source, *names, stdin=asked).split(b"\0")
    answers = zip(fields[0::3], fields[1::3], fields[2::3], strict=False)
    return {
        (by_real_name[path], decode(name)): decode(value)
        for path, name, value in answers
        if value not in (b"unspecified", b"set", b"unset", b"")
    }


def smudged(repo: Repo, path: str, blob: str) -> bytes | None:
    """Return a blob as git would check it out, or None if the user's filter fails."""
    args = ["cat-file", "--filters", f"--path={repo.real_name(path)}", blob]
    code, output, complaint = attempt(repo.root, args)
    # Unless the filter is marked as required, git reports its failure and gives the blob.
    return None if code or b"error: " in complaint else output


def lfs_object(repo: Repo, content: bytes) -> str | None:
    """Return where Git LFS keeps the file that this pointer stands for, or None for other content.

    Its own filter is never asked, since that would download the file.
    """
    pointer = _LFS_POINTER.fullmatch(content)
    if not pointer:
        return None
    name = pointer[1].decode()
    return os.path.join(repo.common_dir, "lfs", "objects", name[:2], name[2:4], name)


def left_out(root: str, place: str = "") -> dict[str, Tracked]:
    """Return the tracked files at or below a place that a sparse checkout does not have on disk."""
    if not may_be_sparse(root):
        return {}
    return {
        path: tracked
        for path, tracked in _tracked(root, place).items()
        if tracked.is_skipped
        and (not place or path == place or path.startswith(f"{place}/"))
        and not os.path.lexists(os.path.join(root, path))
    }


def tracked_at(root: str, path: str) -> Tracked | None:
    return _tracked(root, path).get(path)


def tracked_contents(root: str, files: Iterable[Tracked], largest: int) -> dict[str, bytes]:
    """Return the contents by blob, except those that are too large or not in this clone."""
    return read_blobs(_repo_at(root), (file.blob for file in files), largest)


def how_to_check_out(root: str, path: str) -> str:
    """Return the advice that brings a file onto the disk, with the rest of its top folder."""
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
    """List all of a place's top folder, so that one process answers for its neighbours too."""
    top = place.partition("/")[0]
    if os.path.isabs(place) or top == os.pardir or "\0" in top:
        return {}
    index = os.environ.get("GIT_INDEX_FILE") or os.path.join(git_dir_of(root), "index")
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
    git_dir = git_dir_of(root)
    is_plain = os.path.isdir(os.path.join(git_dir, "objects"))
    return Repo(root, "", git_dir, git_dir, "") if is_plain else locate(root)


def _cat(repo: Repo, mode: str, blobs: Iterable[str]) -> bytes:
    asked = as_input(blobs)
    return repo.read("cat-file", mode, stdin=asked) if asked else b""


def _by_path(lines: list[str], hash_field: int) -> dict[str, str]:
    pairs = (line.split("\t", 1) for line in lines)
    return {
        path: facts.split()[hash_field] if facts.startswith(_REGULAR_FILE) else ""
        for facts, path in pairs
    }
