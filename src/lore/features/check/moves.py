"""Follow scopes and `#paths` to the place where their code has moved."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lore.features.check.rules import Rule, glob_list
from lore.formats.bank.layout import BANK, GLOBAL, file_for
from lore.memory.session import Memory
from lore.scan.tree import Tree
from lore.text.globs import ancestors, fixed_folder, inclusions, is_within, selects

if TYPE_CHECKING:
    from lore.scan.past import Past


class Moves:
    """History is read only once a place turns out to be missing."""

    def __init__(self, memory: Memory, tree: Tree) -> None:
        self._memory, self._tree = memory, tree
        self._destinations: dict[str, str | None] = {}

    @cached_property
    def past(self) -> "Past":
        from lore.scan.past import Past

        return Past(self._memory.repo)

    def followed(self, globs: Sequence[str]) -> tuple[str, ...]:
        """Return the globs updated for moves. An exclusion moves only with its parent folder."""
        moved = {_root(glob): new for glob in globs if (new := self._destination(glob))}

        def follow(glob: str) -> str:
            old = max((old for old in moved if is_within(_root(glob), old)), key=len, default="")
            return glob.replace(old, moved[old], 1) if old else glob

        return tuple(map(follow, globs))

    def paths_of(self, scope: str) -> tuple[str, ...]:
        return self.followed(self._written(scope))

    def following(self, rules: Iterable[Rule]) -> list[Rule]:
        """Extend each rule to where its code moved, so that a rename does not turn it off."""
        found = []
        for rule in rules:
            globs = rule.globs
            if not inclusions(globs):
                globs = (*self._written(rule.entry.scope), *globs)
            now = self.followed(globs)
            found.append(rule._replace(followed=(*globs, *now) if now != globs else ()))
        return found

    def warn_of_rules(self, rules: Iterable[Rule]) -> None:
        for entry in dict.fromkeys(rule.entry for rule in rules):
            if (paths := self.followed(entry.paths)) != entry.paths:
                self._memory.warn(
                    f"the #paths of {entry.id} moved to {','.join(paths)}, and its checks "
                    "followed; `lore sync` proposes the update"
                )

    def warn_of_scopes(self, names: Iterable[str]) -> None:
        for name in dict.fromkeys(names):
            if doubt := self._memory.bank.doubt_about(name):
                self._memory.warn(doubt)
            if (now := self.paths_of(name)) != (old := self._written(name)):
                self._memory.warn(
                    f"scope {name} moved from {glob_list(old)} to {glob_list(now)}: write "
                    f"`<!-- paths: {glob_list(now)} -->` in {BANK}/{file_for(name, 'ARCH')}"
                )

    def _written(self, name: str) -> tuple[str, ...]:
        """Return a scope's paths. If it gives none, use a moved folder that had its name."""
        if name == GLOBAL or not (scope := self._memory.bank.scopes.get(name)):
            return ()
        if scope.paths:
            return scope.paths
        folders = (each for c in self.past.changes for each in ancestors(c.path)[1:-1])
        old = next((f"/{each}" for each in folders if each.rpartition("/")[2] == name), None)
        return (old,) if old and self._destination(old) else ()

    def _is_missing(self, glob: str) -> bool:
        root, files = _root(glob), self._tree.files
        return bool(root) and not self._has(root) and not any(selects([glob], f) for f in files)

    def _has(self, place: str) -> bool:
        files = self._tree.files
        after = bisect_left(files, f"{place}/")
        return place in self._tree or (after < len(files) and is_within(files[after], place))

    def _destination(self, glob: str) -> str | None:
        if glob not in self._destinations:
            is_lost = not glob.startswith("!") and self._is_missing(glob)
            places = self._later_places(_root(glob)) if is_lost else ()
            self._destinations[glob] = next(filter(self._has, places), None)
        return self._destinations[glob]

    def _later_places(self, place: str) -> Iterator[str]:
        """Yield each place to which at least half of the files moved together, move by move."""
        seen = set()
        while place not in seen:
            seen.add(place)
            left = [c for c in self.past.changes if is_within(c.path, place)]
            last = [c for c in left if c.commit == left[0].commit]
            votes = Counter(
                change.new_path.removesuffix(below)
                for change in last
                if change.new_path and change.new_path.endswith(below := change.path[len(place) :])
            )
            place, count = votes.most_common(1)[0] if votes else ("", 0)
            if not count or count * 2 < len(last):
                return
            yield place


def _root(glob: str) -> str:
    return fixed_folder(glob.removeprefix("!").strip("/"))
