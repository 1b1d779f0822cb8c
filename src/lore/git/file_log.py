"""Read the commits to some files, through their renames."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lore.git.diff import PATCH_FLAGS, PATCH_SETTINGS, Patch, commit_patches, read_patches
from lore.git.log import RENAME_LIMIT, abridged, diff_commits, read_raw, skipped_renames
from lore.git.process import (
    FILE_LISTS,
    OLD_TEXT,
    RENAMES,
    MissingObjectError,
    as_input,
    attempt,
    decode,
    failure,
    lacks_object,
    note_loss,
    read_available,
)
from lore.git.repo import Repo, cut_points
from lore.text.globs import fixed_folder, from_ignore_style, inclusions, selects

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


EVERYTHING = ("**",)
_LOG = ("log", "--no-notes", "--no-renames", "--root", "--date=short")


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


class Described(NamedTuple):
    hash: str
    author: str
    date: str
    subject: str
    body: str


def commits_to(repo: Repo, selections: Sequence[Selection]) -> list[Dated]:
    """Newest first, and without merges."""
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


def _list_commits(repo: Repo, paths: Sequence[str]) -> list[Dated]:
    order = ("--date-order", "--full-history", "--no-merges")
    command = (*_LOG, *order, "--format=%H,%ad,%P", repo.head, "--")
    try:
        lines = repo.lines(*command, *paths)
    except MissingObjectError:
        # Without paths git reads no tree, and `_trace` sifts the commits.
        lines = repo.lines(*command)
    return [Dated._make(line.split(",")) for line in lines]


def _trace(
    repo: Repo, commits: list[Dated], selections: Sequence[Selection]
) -> tuple[list[Dated], bool]:
    """Those that concern the selections, and whether their files also had names outside."""
    if not commits:
        return [], False
    asked = [f"{commit.hash} {commit.parent}".strip() for commit in commits]
    diffs = diff_commits(repo, asked)
    for gap in diffs.gaps.values():
        note_loss(gap.loss)
    commits, changes = commits[::-1], list(diffs.changes)[::-1]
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
        for status, path, old in changed:
            if old:
                files[path] = files.setdefault(old, [])
                moved.add(old)
                starts = [each.follow_from for each in holders(old) if each not in holders(path)]
                is_followed = any(day is not None and day <= commit.day for day in starts)
                followed += [files[path]] if is_followed else []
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


def first_to_write(repo: Repo, text: str, paths: Sequence[str]) -> str | None:
    """The oldest commit that put this text in these paths. It needs their old contents."""
    if not repo.head:
        return None
    search = ("--date-order", "--full-history", "--no-textconv", "--no-ext-diff", f"-S{text}")
    found = repo.lines(*_LOG, *search, "--format=%H", repo.head, "--", *paths)
    return found[-1] if found else None


def deleted_files(repo: Repo, paths: Sequence[str]) -> list[str]:
    """The names, at or below these paths, that a commit removed or renamed away."""
    if not repo.head or not paths:
        return []
    listing = ("--full-history", "--format=", "-z", "--name-only", "--diff-filter=D")
    try:
        return repo.paths(*_LOG, *listing, repo.head, "--", *paths)
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []


def describe(repo: Repo, hashes: Iterable[str]) -> dict[str, Described]:
    if not (asked := as_input(hashes)):
        return {}
    shape = ("-z", "--no-walk=unsorted", "--format=%H%n%an%n%aI%n%s%n%b", "--stdin")
    records = decode(repo.read(*_LOG, *shape, stdin=asked)).split("\0")[:-1]
    found = (Described._make(map(abridged, record.split("\n", 4))) for record in records)
    return {each.hash: each for each in found}


class Change(NamedTuple):
    """`commit` and `day` are empty for a change that is not committed."""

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


def uncommitted_changes(repo: Repo) -> list[Change]:
    return _changes(repo, ["diff", repo.head], []) if repo.head else []


def committed_changes(repo: Repo, most_commits: int, paths: Sequence[str] = ()) -> list[Change]:
    """The newest first. With paths: all that was changed by the commits which touched those."""
    log = [
        "log",
        f"-{most_commits}",
        "--format=%H %as",
        "--no-notes",
        "--topo-order",
        "--full-diff",
    ]
    return _changes(repo, [*log, repo.head], paths) if repo.head else []


def _changes(repo: Repo, command: list[str], paths: Sequence[str]) -> list[Change]:
    shape = ["--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-relative", "--diff-filter=MDR"]
    args = [f"-l{RENAME_LIMIT}", *shape, *command[1:], "--", *paths]
    code, output, complaint = attempt(repo.root, [command[0], repo.rename_flag(), *args])
    is_whole = not (code or repo.is_partial() or skipped_renames(complaint))
    if code and lacks_object(complaint):
        code, output, complaint = attempt(repo.root, [command[0], "-M100%", *args])
    if code and not lacks_object(complaint):
        raise failure(command[0], complaint)
    if code:
        note_loss(FILE_LISTS)
    changes = []
    for heading, files in read_raw(output):
        commit, day = heading.split() or ("", "")
        for file in files:
            new_path = None if file.status == "D" else file.path
            old_blob = "" if file.old_mode == "160000" else file.old_blob
            changes.append(Change(commit, day, file.old_path, new_path, old_blob))
    return changes if is_whole else _with_renames(repo, changes)


def _with_renames(repo: Repo, changes: list[Change]) -> list[Change]:
    """Some of the deletions are renames that git did not look for."""
    commits = list(dict.fromkeys(change.commit for change in changes if not change.new_path))
    if not any(commits):
        return changes
    diffs = diff_commits(repo, commits)
    for gap in diffs.gaps.values():
        note_loss(gap.loss)
    new_names = {
        (commit, old): path
        for commit, changed in zip(commits, diffs.changes, strict=True)
        for _, path, old in changed
    }
    return [c._replace(new_path=c.new_path or new_names.get((c.commit, c.path))) for c in changes]
