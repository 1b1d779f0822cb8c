"""A change: the files that it touches, and what each of them was before."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from lore.check.texts import read_texts
from lore.git.commit import commits_being_merged
from lore.git.line_diff import kept_lines
from lore.git.renames import pair_moved, touched_since
from lore.git.repo import Repo
from lore.text.globs import is_within
from lore.tree import STAGED, Tree


class Earlier(NamedTuple):
    """A version that a file comes from. `kept` maps its unchanged lines from now to then."""

    tree: Tree
    path: str
    text: str
    kept: dict[int, int]


class Change:
    """The difference between the commit `start` and the index or the work tree."""

    def __init__(self, repo: Repo, start: str, *, staged: bool = False) -> None:
        self.tree = Tree(repo, STAGED if staged else None)
        self._touched = touched_since(repo, start, staged=staged)
        self.files, self.deleted = sorted(self._touched.origins), self._touched.deleted
        self._before = Tree(repo, start)
        # What a merge brings in was judged on its own branch.
        merged = commits_being_merged(repo) if start == repo.head else []
        self._merged = [Tree(repo, commit) for commit in merged]

    def earlier_versions(self, texts: dict[str, str]) -> dict[str, list[Earlier]]:
        """Return the earlier versions of each file. `texts` maps each path to its text now."""
        origins = {path: self._touched.origins[path] for path in texts}
        if self.deleted and (new := {p: texts[p] for p, origin in origins.items() if not origin}):
            # These are the texts as they are judged, which a filter may have changed.
            origins.update(pair_moved(_encoded(_texts(self._before, self.deleted)), _encoded(new)))
        found: dict[str, list[Earlier]] = {path: [] for path in texts}
        same: dict[str, str | None] = {path: path for path in texts}
        for tree in (self._before, *self._merged):
            names = origins if tree is self._before else same
            wanted = [name for name in names.values() if name]
            old = _texts(tree, wanted) if wanted else {}
            pairs = [(path, name) for path, name in names.items() if name and name in old]
            kept = kept_lines(tree.repo, [(old[name], texts[path]) for path, name in pairs])
            for (path, name), lines in zip(pairs, kept, strict=True):
                found[path].append(Earlier(tree, name, old[name], lines))
        return found

    def is_new(self, path: str) -> bool:
        return not self._touched.origins[path]

    @cached_property
    def former_names(self) -> list[str]:
        """Return the names of the files that the change deleted or renamed."""
        origins = self._touched.origins
        return [*self.deleted, *(old for new, old in origins.items() if old and old != new)]

    def moved_with(self, folder: str, old: str, new: str) -> bool:
        """Say whether a file got its new name because another folder was renamed to this one."""
        below = new.removeprefix(folder)
        if not (folder and is_within(new, folder) and old.endswith(below)):
            return False
        is_fresh = folder not in self._before.folders and folder not in self._before
        return is_fresh and old.removesuffix(below) not in self.tree.folders


def _encoded(texts: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    return ((path, text.encode()) for path, text in texts.items())


def _texts(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    return {path: text for path, text in read_texts(tree, paths) if isinstance(text, str)}
