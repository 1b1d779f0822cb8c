"""The commits to some files, under every name they had, in a fixed number of git processes."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lore.git.diffs import diff_commits
from lore.git.history import abridged
from lore.git.missing import FILE_LISTS, note_loss
from lore.git.process import MissingObjectError, as_input, decode
from lore.git.repo import Repo
from lore.text.globs import fixed_folder, from_ignore_style, inclusions, selects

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
