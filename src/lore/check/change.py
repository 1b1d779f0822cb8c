"""A change: the files that it touches, and what each of them was before."""

from collections.abc import Collection, Iterator
from functools import cached_property

from lore.check.texts import read_texts
from lore.git.commit import commits_being_merged
from lore.git.renames import pair_moved, touched_since
from lore.git.repo import Repo
from lore.text.globs import is_within
from lore.tree import STAGED, Tree


class Change:
    """The difference between the commit `start` and the index or the work tree."""

    def __init__(self, repo: Repo, start: str, *, staged: bool = False) -> None:
        self.tree = Tree(repo, STAGED if staged else None)
        self._touched = touched_since(repo, start, staged=staged)
        self.files, self.deleted = sorted(self._touched.origins), self._touched.deleted
        self.before = Tree(repo, start)
        # What a merge brings in was judged on its own branch.
        merged = commits_being_merged(repo) if start == repo.head else []
        self.merged = [Tree(repo, commit) for commit in merged]

    def origins(self, texts: dict[str, str]) -> dict[str, str]:
        """Return the earlier name of each file that has one. `texts` has their texts now."""
        origins = {path: self._touched.origins[path] for path in texts}
        if self.deleted and (new := {p: texts[p] for p, origin in origins.items() if not origin}):
            # These are the texts as they are judged, which a filter may have changed.
            origins.update(pair_moved(_encoded(texts_of(self.before, self.deleted)), _encoded(new)))
        return {path: name for path, name in origins.items() if name}

    @property
    def earlier_names(self) -> set[str]:
        """Return the files that the change edited, renamed or deleted, as they were named."""
        return {*self.deleted, *filter(None, self._touched.origins.values())}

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
        is_fresh = folder not in self.before.folders and folder not in self.before
        return is_fresh and old.removesuffix(below) not in self.tree.folders


def _encoded(texts: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    return ((path, text.encode()) for path, text in texts.items())


def texts_of(tree: Tree, paths: Collection[str]) -> dict[str, str]:
    read = read_texts(tree, paths) if paths else ()
    return {path: text for path, text in read if isinstance(text, str)}
