"""The files that left the rules' places, in history and since HEAD."""

import os
from collections.abc import Sequence
from functools import cached_property

from lore.formats.bank.layout import BANK
from lore.git.changes import touched_since
from lore.git.departures import (
    Departure,
    departures_in,
    departures_of,
    first_to_change,
    has_uncommitted_departures,
)
from lore.git.likeness import lines_of, pair_alike
from lore.index.cache import history_stamp
from lore.index.database import Database
from lore.index.kept import keep, load_kept
from lore.scan.tree import STAGED, Tree


class Departures:
    def __init__(self, db: Database, tree: Tree) -> None:
        self._db, self._tree, self._repo = db, tree, tree.repo
        self._found: dict[tuple[str, ...], list[Departure]] = {}

    def of(self, places: Sequence[str], since: str = "") -> list[Departure]:
        """Return them oldest first, from the commit `since` or else from when the bank began."""
        key = (since, *places)
        if key not in self._found:
            self._found[key] = self._committed(places, since)
            if has_uncommitted_departures(self._repo, places, staged=self._is_staged):
                self._found[key] += self._uncommitted
        return self._found[key]

    @property
    def _is_staged(self) -> bool:
        return self._tree.revision == STAGED

    def _committed(self, places: Sequence[str], since: str) -> list[Departure]:
        """Read only the commits that differ from those of the last call."""
        repo, key = self._repo, "\0".join(["departures", since, *places])
        stamp, head, rows = load_kept(repo, "pasts", key) or (None, "", [])
        found = list(map(Departure._make, rows))
        is_usable = stamp == history_stamp(self._db)
        if is_usable and head == repo.head:
            return found
        if is_usable and repo.find_commit(head):
            dropped = set(repo.lines("rev-list", head, f"^{repo.head}"))
            found = [each for each in found if each.commit not in dropped]
            found += departures_in(repo, [repo.head, f"^{head}"], places)
        else:
            found = self._from_history(places, since)
        keep(repo, "pasts", key, [history_stamp(self._db), repo.head, found])
        return found

    def _from_history(self, places: Sequence[str], since: str) -> list[Departure]:
        repo = self._repo
        if start := since or first_to_change(repo, BANK):
            return departures_in(repo, [repo.head, "--not", f"{start}^@"], places)
        # A bank that is not committed has no known age, so only a missing place is looked for.
        missing = [place for place in places if not os.path.lexists(repo.on_disk(place))]
        return departures_in(repo, [repo.head], missing) if missing else []

    @cached_property
    def _uncommitted(self) -> list[Departure]:
        touched = touched_since(self._repo, self._repo.head, staged=self._is_staged)
        renames = {old: new for new, old in touched.origins.items() if old and old != new}
        renames |= self._untracked_renames(touched.deleted, touched.untracked)
        taken = set(renames.values())
        added = [new for new, old in touched.origins.items() if not old and new not in taken]
        deleted = [path for path in touched.deleted if path not in renames]
        return departures_of("", renames, deleted, added)

    def _untracked_renames(self, deleted: list[str], untracked: list[str]) -> dict[str, str]:
        """Return new names by old. Git shows a move as a deletion until the new file is added."""
        if not (deleted and untracked):
            return {}
        before = Tree(self._repo, self._repo.head).contents(deleted)
        old = {path: lines_of(got) for path, got in before if got and isinstance(got, bytes)}
        now = self._tree.contents(untracked)
        new = ((path, lines_of(got)) for path, got in now if got and isinstance(got, bytes))
        return {source: path for path, source in pair_alike(old, new).items()}
