"""Read the commits to one file with their patches, through its renames."""

import time
from typing import NamedTuple

from lore.git.grafts import cut_points
from lore.git.missing import FILE_LISTS, OLD_TEXT, RENAMES
from lore.git.patches import PATCH_FLAGS, PATCH_SETTINGS, Patch, commit_patches, read_patches
from lore.git.process import decode, read_available
from lore.git.repo import Repo

_MOST_NAMES = 8


class LoggedCommit(NamedTuple):
    hash: str
    time: int
    message: str
    # None if no line changed, or the file's old text is missing from this clone.
    patch: Patch | None


def file_log(
    repo: Repo, path: str, revisions: list[str], deadline: float | None = None
) -> tuple[list[LoggedCommit], bool]:
    """The newest first and no merges; and whether all was there. Raises TimeoutError."""
    found: list[LoggedCommit] = []
    is_whole, ends = True, [each for each in revisions if each[0] == "^"]
    for _ in range(_MOST_NAMES):
        own, has_all = _log(repo, path, revisions, deadline)
        found, is_whole = found + own, is_whole and has_all
        made = [n for n, c in enumerate(found) if c in own and c.patch and not c.patch.old_path]
        if not made or not (old := _old_name(repo, found[made[0]].hash, path)):
            break
        # With one name to look at, git took the rename for a new file.
        moved = found[made[0]]
        patches = commit_patches(repo, [moved.hash], [old, path]).get(moved.hash, [])
        found[made[0] :] = [moved._replace(patch=next((p for p in patches if p.old_path), None))]
        path, revisions = old, [f"{moved.hash}^", *ends]
    boundary = cut_points(repo)
    return [each for each in found if each.hash not in boundary], is_whole


def _log(
    repo: Repo, path: str, revisions: list[str], deadline: float | None
) -> tuple[list[LoggedCommit], bool]:
    shape = ["--no-merges", "--no-notes", "--no-renames", "--root", "--ignore-missing"]
    args = [*PATCH_SETTINGS, "log", "--format=%x00%H %at %B%x00", *shape]
    rest = [*revisions, "--", repo.real_name(path)]
    seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
    output, is_whole = read_available(
        repo.root, [*args, *PATCH_FLAGS, *rest], OLD_TEXT, seconds=seconds
    )
    found = _commits(output)
    if not is_whole:
        # The messages are still there, even where the text is not.
        known = {each.hash: each for each in found[:-1]}
        listed, _ = read_available(repo.root, [*args, *rest], FILE_LISTS, seconds=seconds)
        found = [known.get(each.hash, each) for each in _commits(listed)]
    return found, is_whole


def _commits(output: bytes) -> list[LoggedCommit]:
    fields = decode(output).split("\0")
    found = []
    for header, patch in zip(fields[1::2], fields[2::2], strict=False):
        commit, when, message = [*header.split(" ", 2), "", ""][:3]
        if when.isdigit():
            found.append(LoggedCommit(commit, int(when), message, next(read_patches(patch), None)))
    return found


def _old_name(repo: Repo, commit: str, path: str) -> str | None:
    for flag in ("-M100%", repo.rename_flag()):
        args = ["diff-tree", "-r", "-z", "--name-status", "--no-commit-id", "--diff-filter=R", flag]
        output, _ = read_available(repo.root, [*args, "-l3000", commit], RENAMES)
        fields = decode(output).split("\0")
        if old := dict(zip(fields[2::3], fields[1::3], strict=False)).get(path):
            return old
    return None
