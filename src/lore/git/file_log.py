"""Read the history of some files, through their renames."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lore.git.diff import (
    PATCH_FLAGS,
    PATCH_SETTINGS,
    FileChange,
    Patch,
    commit_patches,
    read_patches,
)
from lore.git.log import read_available_log, read_log
from lore.git.path_filters import attempt_with_filters
from lore.git.process import (
    FILE_LISTS,
    OLD_TEXT,
    MissingObjectError,
    decode,
    failure,
    lacks_object,
    note_loss,
    read_available,
)
from lore.git.renames import changes_of, working_changes
from lore.git.repo import Repo, cut_points
from lore.text.globs import fixed_folder, from_ignore_style, inclusions, selects

EVERYTHING = ("**",)
_MOST_NAMES = 8


class LoggedCommit(NamedTuple):
    hash: str
    time: int
    message: str
    # None if no line changed, or the file's old text is missing from this clone.
    patch: Patch | None


class Selection(NamedTuple):
    # Gitignore-style, from the root.
    globs: tuple[str, ...]
    # A file that was renamed out of them on or after this day is followed. None: no such file is.
    follow_from: str | None = None


class Dated(NamedTuple):
    hash: str
    # By the author's own calendar.
    day: str
    parent: str


class Change(NamedTuple):
    """An edit, a rename or a deletion. `commit` and `day` are empty if it is not committed."""

    commit: str
    day: str
    path: str
    # None if it was deleted.
    new_path: str | None
    # Empty for a submodule.
    old_blob: str

    @property
    def when(self) -> str:
        return f"in commit {self.commit[:7]}" if self.commit else "in an uncommitted change"


def file_log(
    repo: Repo, path: str, revisions: list[str], deadline: float | None = None
) -> tuple[list[LoggedCommit], bool]:
    """Return a file's commits, newest first and without merges, and whether all was there.

    Raises TimeoutError at the deadline.
    """
    found: list[LoggedCommit] = []
    is_whole, ends = True, [each for each in revisions if each[0] == "^"]
    for _ in range(_MOST_NAMES):
        own, has_all = _log_of_name(repo, path, revisions, deadline)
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


def commits_to(repo: Repo, selections: Sequence[Selection]) -> list[Dated]:
    """Return the commits to the selected files, newest first and without merges."""
    if not repo.head or not selections:
        return []
    if any(selection.globs == EVERYTHING for selection in selections):
        return _list_commits(repo, [])
    selections = list(dict.fromkeys(selections))
    wanted = [glob for each in selections for glob in inclusions(each.globs)]
    folders = sorted({fixed_folder(from_ignore_style(glob)) for glob in wanted})
    # Git refuses a path that leaves the repository, or that no file could have.
    is_plain = all(name and "\0" not in name and ".." not in name.split("/") for name in folders)
    folders = list(map(repo.real_name, folders)) if is_plain else []
    found, has_other_names = _trace(repo, _list_commits(repo, folders), selections)
    # Only a rename across the selection's edge makes it necessary to compare every commit.
    if has_other_names and folders:
        found, _ = _trace(repo, _list_commits(repo, []), selections)
    return found


def uncommitted_changes(repo: Repo) -> list[Change]:
    return _as_changes("", "", working_changes(repo, repo.head)) if repo.head else []


def committed_changes(repo: Repo, most_commits: int, paths: Sequence[str] = ()) -> list[Change]:
    """Return all that was changed by the last commits to these paths, the newest first."""
    if not repo.head:
        return []
    args = [f"-{most_commits}", "--topo-order", repo.head]
    commits = read_available_log(repo, "%H %as", args, paths)
    diffs = changes_of(repo, [commit for commit, _ in commits], with_blobs=True)
    return [
        change
        for (commit, day), files in zip(commits, diffs, strict=True)
        for change in _as_changes(commit, day, files)
    ]


def deleted_files(repo: Repo, paths: Sequence[str]) -> list[str]:
    """Return the names, at or below these paths, that a commit removed or renamed away."""
    if not repo.head or not paths:
        return []
    shape = ("--format=", "-z", "--name-only", "--no-notes", "--no-renames", "--diff-filter=D")
    try:
        return repo.paths("log", "--full-history", *shape, repo.head, "--", *paths)
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []


def _as_changes(commit: str, day: str, files: Iterable[FileChange]) -> list[Change]:
    """Return the edits, renames and deletions among these files."""
    return [
        Change(
            commit,
            day,
            path=file.old_path or file.path,
            new_path=None if file.status == "D" else file.path,
            old_blob="" if file.is_submodule else file.old_blob,
        )
        for file in files
        if file.status in "MDR"
    ]


def _log_of_name(
    repo: Repo, path: str, revisions: list[str], deadline: float | None
) -> tuple[list[LoggedCommit], bool]:
    shape = ["--no-merges", "--no-notes", "--no-renames", "--root", "--ignore-missing"]
    args = [*PATCH_SETTINGS, "log", "--format=%x00%H %at %B%x00", *shape]
    rest = [*revisions, "--", repo.real_name(path)]
    seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
    code, output, complaint = attempt_with_filters(repo, [*args, *PATCH_FLAGS, *rest], seconds)
    if code and not lacks_object(complaint):
        raise failure("log", complaint)
    found = _with_patches(output)
    if code:
        note_loss(OLD_TEXT)
        # The messages are still there, even where the text is not.
        known = {each.hash: each for each in found[:-1]}
        listed, _ = read_available(repo.root, [*args, *rest], FILE_LISTS, seconds=seconds)
        found = [known.get(each.hash, each) for each in _with_patches(listed)]
    return found, not code


def _with_patches(output: bytes) -> list[LoggedCommit]:
    fields = decode(output).split("\0")
    found = []
    for header, patch in zip(fields[1::2], fields[2::2], strict=False):
        commit, when, message = [*header.split(" ", 2), "", ""][:3]
        if when.isdigit():
            found.append(LoggedCommit(commit, int(when), message, next(read_patches(patch), None)))
    return found


def _old_name(repo: Repo, commit: str, path: str) -> str:
    """Return the name from which a commit renamed a file. It is empty if the file was new."""
    (changes,) = changes_of(repo, [commit])
    return next((each.old_path for each in changes if each.path == path), "")


def _list_commits(repo: Repo, paths: Sequence[str]) -> list[Dated]:
    args = ["--date-order", "--full-history", "--no-merges", repo.head]
    try:
        rows = read_log(repo, "%H %as %P", args, paths)
    except MissingObjectError:
        # Without paths git reads no tree, and `_trace` sifts the commits.
        rows = read_log(repo, "%H %as %P", args)
    return list(map(Dated._make, rows))


def _trace(
    repo: Repo, commits: list[Dated], selections: Sequence[Selection]
) -> tuple[list[Dated], bool]:
    """Return the commits that concern the selections, and whether their files had other names."""
    asked = [f"{commit.hash} {commit.parent}".strip() for commit in commits]
    commits, changes = commits[::-1], changes_of(repo, asked)[::-1]
    holders: Callable[[str], list[Selection]] = cache(
        lambda path: [each for each in selections if selects(each.globs, path)]
    )
    # A file is the list of its commits. Its old name stays known, for branches that still use it.
    files: dict[str, list[int]] = {}
    moved: set[str] = set()
    followed: list[list[int]] = []
    found: set[int] = set()
    has_other_names = False
    for number, (commit, changed) in enumerate(zip(commits, changes, strict=True)):
        for status, path, old, *_ in changed:
            if old:
                files[path] = files.setdefault(old, [])
                moved.add(old)
                starts = [each.follow_from for each in holders(old) if each not in holders(path)]
                is_followed = any(day is not None and day <= commit.day for day in starts)
                if is_followed:
                    followed.append(files[path])
                has_other_names |= is_followed or bool(holders(path) and not holders(old))
            elif status == "A" and path in moved:
                files[path] = []
            if status in "AR":
                moved.discard(path)
            files.setdefault(path, []).append(number)
            if holders(path) or (old and holders(old)):
                found.add(number)
    followed += [file for path, file in files.items() if path not in moved and holders(path)]
    found.update(*followed)
    return [commits[number] for number in sorted(found, reverse=True)], has_other_names
