"""Find the files that left some folders, by a rename or a deletion."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.git.log import diff_commits
from lore.git.process import FILE_LISTS, MissingObjectError, note_loss
from lore.git.repo import Repo
from lore.text.globs import ancestors

# So many paths fit on any command line. With more, the whole tree is searched.
_MOST_NAMED = 200
# An empty file's blob, in SHA-1 and in SHA-256.
_EMPTY = ("e69de29bb2d1d643", "473a0f4c3be8a936")


class Departure(NamedTuple):
    # Empty for a change that is not committed.
    commit: str
    path: str
    # None if it was deleted.
    new_path: str | None


def departures_in(repo: Repo, revisions: Sequence[str], places: Sequence[str]) -> list[Departure]:
    """Return what left these files and folders in some commits, the oldest first."""
    shape = ("--format=%H", "--no-patch", "--no-renames", "--diff-filter=D", "--topo-order")
    try:
        commits = repo.lines("log", *shape, *revisions, "--", *_named(repo, places))
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []
    if not commits:
        return []
    diffs = diff_commits(repo, commits)
    for gap in diffs.gaps.values():
        note_loss(gap.loss)
    wanted, found = set(places), []
    for commit, changes in zip(commits, diffs.changes, strict=True):
        renames = {old: path for _, path, old in changes if old}
        deleted = [path for status, path, _ in changes if status == "D"]
        added = [path for status, path, _ in changes if status == "A"]
        every = departures_of(commit, renames, deleted, added)
        found += [each for each in every if not wanted.isdisjoint(ancestors(each.path))]
    return found[::-1]


def departures_of(
    commit: str, renames: dict[str, str], deleted: Iterable[str], added: Iterable[str]
) -> list[Departure]:
    """List one change's departures. `renames` maps old names to new ones.

    A file that only has another extension is the same file, however much of it was rewritten.
    """
    by_stem = {without_extension(path): path for path in added}
    found = [Departure(commit, old, new) for old, new in renames.items()]
    return found + [Departure(commit, old, by_stem.get(without_extension(old))) for old in deleted]


def without_extension(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return folder + slash + (name.rpartition(".")[0] or name)


def has_uncommitted_departures(repo: Repo, places: Sequence[str], *, staged: bool) -> bool:
    shape = ["-z", "--name-only", "--no-renames", "--diff-filter=D"]
    sides = ["--cached", repo.head] if staged else [repo.head]
    return bool(repo.paths("diff-index", *shape, *sides, "--", *_named(repo, places)))


def filled_files(repo: Repo, commit: str, place: str) -> list[str]:
    """Return the files that a commit has at or below a path, less the empty ones."""
    listed = repo.paths("ls-tree", "-r", "-z", commit, "--", *_named(repo, [place]))
    pairs = (line.split("\t", 1) for line in listed)
    return [path for facts, path in pairs if not facts.split()[2].startswith(_EMPTY)]


def folders_below(repo: Repo, places: Sequence[str]) -> list[str]:
    """Return HEAD's folders at, above and below these paths."""
    shape = ("-r", "-d", "-z", "--name-only")
    return repo.paths("ls-tree", *shape, repo.head, "--", *_named(repo, places))


def first_to_change(repo: Repo, path: str, text: str = "") -> str | None:
    """Return the commit that added a path which HEAD has, or that first wrote a text in it.

    Git stops where the path began, so it does not walk the history before that.
    """
    if not repo.has_file(path):
        return None
    search = ["--no-renames", "--no-textconv", f"-S{text}"] if text else []
    shape = ("--format=%H", "--no-patch", "--topo-order", "--remove-empty")
    try:
        commits = repo.lines("log", *shape, *search, repo.head, "--", path)
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return None
    return commits[-1] if commits else None


def _named(repo: Repo, places: Sequence[str]) -> list[str]:
    is_everything = "" in places or len(places) > _MOST_NAMED
    return [] if is_everything else [repo.real_name(place) for place in places]
