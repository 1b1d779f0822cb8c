"""Find the files that left some folders, by a rename or a deletion."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from lore.cache import cached
from lore.git.diff import FileChange, compare
from lore.git.log import first_to_change, read_available_log
from lore.git.renames import changes_of, pair_moved, touched_since
from lore.index.connect import history_stamp
from lore.index.schema import Database
from lore.sources.bank.layout import BANK
from lore.text.globs import ancestors
from lore.tree import STAGED, Tree


class Departure(NamedTuple):
    # Empty for a change that is not committed.
    commit: str
    path: str
    # None if it was deleted.
    new_path: str | None


class Departures:
    def __init__(self, db: Database, tree: Tree) -> None:
        self._db, self._tree, self._repo = db, tree, tree.repo
        self._is_staged = tree.revision == STAGED
        self._found: dict[tuple[str, ...], list[Departure]] = {}

    def of(self, places: Sequence[str], since: str = "") -> list[Departure]:
        """Return them oldest first, from the commit `since` or else from when the bank began."""
        key = (since, *places)
        if key not in self._found:
            self._found[key] = self._committed(places, since)
            if self._has_uncommitted(places):
                self._found[key] += self._uncommitted
        return self._found[key]

    def _committed(self, places: Sequence[str], since: str) -> list[Departure]:
        """Read only the commits that differ from those of the last call."""
        repo = self._repo

        def read() -> list[Any]:
            return [repo.head, self._from_history(places, since)]

        def update(kept: list[Any]) -> list[Any]:
            head, rows = kept
            if head == repo.head:
                return kept
            if not repo.find_commit(head):
                return read()
            dropped = set(repo.lines("rev-list", head, f"^{repo.head}"))
            lasting = [each for each in map(Departure._make, rows) if each.commit not in dropped]
            return [repo.head, lasting + self._in_commits([repo.head, f"^{head}"], places)]

        key, history = "\0".join([since, *places]), history_stamp(self._db)
        _, rows = cached(repo, "departures", key, read, depends_on=history, update=update)
        return list(map(Departure._make, rows))

    def _from_history(self, places: Sequence[str], since: str) -> list[Departure]:
        repo = self._repo
        if start := since or first_to_change(repo, BANK):
            return self._in_commits([repo.head, "--not", f"{start}^@"], places)
        # A bank that is not committed has no known age, so only a missing place is looked for.
        missing = [place for place in places if not os.path.lexists(repo.on_disk(place))]
        return self._in_commits([repo.head], missing) if missing else []

    def _in_commits(self, revisions: Sequence[str], places: Sequence[str]) -> list[Departure]:
        repo, args = self._repo, ["--diff-filter=D", "--topo-order", *revisions]
        commits = [row[0] for row in read_available_log(repo, "%H", args, repo.pathspec(places))]
        wanted, found = set(places), []
        for commit, changes in zip(commits, changes_of(repo, commits), strict=True):
            every = _departures(commit, changes)
            found += [each for each in every if not wanted.isdisjoint(ancestors(each.path))]
        return found[::-1]

    def _has_uncommitted(self, places: Sequence[str]) -> bool:
        repo = self._repo
        sides = ["--cached", repo.head] if self._is_staged else [repo.head]
        args = ["--no-renames", "--diff-filter=D", *sides]
        return bool(compare(repo, "diff-index", args, repo.pathspec(places)))

    @cached_property
    def _uncommitted(self) -> list[Departure]:
        repo = self._repo
        origins, deleted, untracked = touched_since(repo, repo.head, staged=self._is_staged)
        # Git shows a move as a deletion until the new file is added.
        before = Tree(repo, repo.head).readable(deleted)
        moved = pair_moved(before, self._tree.readable(untracked)) if untracked else {}
        changes = [
            FileChange("R" if old else "A", new, old or "")
            for new, old in (origins | moved).items()
            if old != new
        ]
        left = set(moved.values())
        changes += [FileChange("D", path, "") for path in deleted if path not in left]
        return _departures("", changes)


def without_extension(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return folder + slash + (name.rpartition(".")[0] or name)


def _departures(commit: str, changes: Sequence[FileChange]) -> list[Departure]:
    """List the renames and deletions among some changes.

    A file that only has another extension is the same file, however much of it was rewritten.
    """
    by_stem = {without_extension(each.path): each.path for each in changes if each.status == "A"}
    found = [Departure(commit, each.old_path, each.path) for each in changes if each.old_path]
    deleted = [each.path for each in changes if each.status == "D"]
    return found + [Departure(commit, old, by_stem.get(without_extension(old))) for old in deleted]
