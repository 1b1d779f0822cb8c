"""Follow globs to where their code has moved. Only `memory/scope.py` asks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from glob import escape
from itertools import groupby
from posixpath import commonpath, dirname
from typing import NamedTuple

from lore.cache import cached
from lore.git.checkout import filled_files, folders_below
from lore.git.log import first_to_change
from lore.git.process import ask
from lore.index.schema import Database
from lore.memory.departures import Departure, Departures, without_extension
from lore.sources.bank.layout import BANK
from lore.syntax.languages import extension_of, language_of, may_be_unparsed_code
from lore.text.globs import (
    ancestors,
    fixed_folder,
    from_ignore_style,
    inclusions,
    is_within,
    selects,
    split_symbol,
)
from lore.tree import Tree

Globs = tuple[str, ...]
_MOST_FOLDERS_WATCHED = 200


class Followed(NamedTuple):
    # Where the code is now.
    now: Globs
    # Also the places that it has left, so that a gate knows a moved file's old lines.
    trail: Globs


class _Step(NamedTuple):
    """One glob that follows from another, with the exclusions that go with it."""

    glob: str
    exclusions: Sequence[str]
    # The first commit that moved a file there. It is empty if none has.
    since: str


class Moves:
    """`tree` is the work tree or the index. `written` are searched for in one walk of history."""

    def __init__(self, db: Database, tree: Tree, written: Iterable[Globs]) -> None:
        self._tree, self._repo = tree, tree.repo
        self._departures = Departures(db, tree)
        self._places = _places_of(glob for globs in written for glob in inclusions(globs))
        self._followed: dict[Globs, Followed] = {}
        self._files_at = cache(lambda commit, place: filled_files(self._repo, commit, place))

    def followed(self, globs: Globs) -> Followed:
        if globs not in self._followed:
            trail, left, emptied = list(globs), set[str](), set[str]()
            for at, glob in enumerate(globs):
                if self._repo.head and not glob.startswith("!") and _places_of([glob]):
                    exclusions = [later for later in globs[at:] if later.startswith("!")]
                    steps = self._steps(_Step(glob, exclusions, ""), globs, left)
                    steps += self._after_symbol(steps, emptied)
                    trail += [each for step in steps[1:] for each in (step.glob, *step.exclusions)]
            # Of two equal globs the later one decides.
            trail = [each for each in dict.fromkeys(trail[::-1]) if each not in emptied][::-1]
            now = tuple(each for each in trail if each not in left or self._has_files(each))
            is_back = set(now) == set(globs)
            self._followed[globs] = Followed(globs if is_back else now, tuple(trail))
        return self._followed[globs]

    def lost_files(self, globs: Globs) -> list[str]:
        """Return the files that were moved or deleted in the places at which these globs start."""
        places = self._walked_with(inclusions(globs))
        left = self._departures.of(places) if self._repo.head and places else []
        return [each.path for each in left]

    def watched(self) -> list[str]:
        """Return the paths that change on disk when the code that was followed moves again."""
        places = _places_of(g for each in self._followed.values() for g in inclusions(each.trail))
        below = folders_below(self._repo, places) if self._repo.head else []
        below.sort(key=lambda folder: folder.count("/"))
        symbols = (g for each in self._followed.values() for g in each.now if split_symbol(g)[1])
        files = [path for glob in symbols for path in self._tree.files if selects([glob], path)]
        folders = {folder for place in places for folder in ancestors(place)[:-1]}
        return sorted({"", *folders, *below[:_MOST_FOLDERS_WATCHED], *files})

    def _walked_with(self, globs: Sequence[str]) -> list[str]:
        own = _places_of(globs)
        return self._places if set(own) <= set(self._places) else own

    def _steps(self, first: _Step, globs: Globs, left: set[str]) -> list[_Step]:
        """Return a glob and all that follow from it. Those that code left are added to `left`."""
        steps, seen = [first], set(globs)
        queue = [(first, self._departures.of(self._walked_with([first.glob])))]
        while queue:
            step, departures = queue.pop()
            later = self._next_steps(step, departures, globs if step is first else (step.glob,))
            if later:
                left.add(step.glob)
                left.update(set(step.exclusions).difference(*(each.exclusions for each in later)))
            later = [each for each in later if each.glob not in seen]
            seen.update(each.glob for each in later)
            steps += later
            for since, group in groupby(later, lambda each: each.since):
                together = list(group)
                places = _places_of(each.glob for each in together)
                onward = self._departures.of(places, since) if since else []
                queue += [(each, onward) for each in together]
        return steps

    def _next_steps(self, step: _Step, departures: list[Departure], globs: Globs) -> list[_Step]:
        own, included = (step.glob, *step.exclusions), inclusions(globs)
        moved = [
            each
            for each in departures
            if each.new_path and selects(own, each.path) and not selects(included, each.new_path)
        ]
        if not moved:
            return []
        # A glob that holds nothing may have been written on a branch that had not seen the move.
        heeds_age = not step.since and self._has_files(step.glob)

        def destinations() -> list[_Step]:
            recent = self._since_written(step.glob, moved) if heeds_age else moved
            return list(self._destinations(step, self._taking_the_rule(own, recent)))

        rows = cached(
            self._repo,
            "destinations",
            "\0".join(own),
            destinations,
            depends_on=(moved, heeds_age),
            is_whole=lambda: bool(moved[-1].commit),
        )
        return list(map(_Step._make, rows))

    def _since_written(self, glob: str, moved: list[Departure]) -> list[Departure]:
        """Drop the moves that the glob's author already knew of."""
        repo, text = self._repo, glob.removeprefix("/")
        if first := first_to_change(repo, BANK, text):
            later = set(repo.lines("rev-list", repo.head, "--not", f"{first}^@"))
            return [each for each in moved if not each.commit or each.commit in later]
        is_new = ask(repo.root, ["grep", "-lF", "--untracked", "-e", text, "--", BANK])
        return [each for each in moved if not (is_new and each.commit)]

    def _taking_the_rule(self, globs: Globs, moved: list[Departure]) -> list[Departure]:
        """Return the moves that took most of the code away, or changed only an extension."""
        taken, pending, strays = [], list[Departure](), set[str]()
        for commit, group in groupby(moved, lambda each: each.commit):
            for each in group:
                if without_extension(each.path) == without_extension(each.new_path or ""):
                    taken.append(each)
                elif each.path not in strays:
                    pending.append(each)
            stayed = self._selected(globs, commit) if pending else []
            paths = [each.path for each in pending]
            if _count_code(paths) > _count_code(stayed) or len(paths) > 2 * len(stayed):
                taken, pending = taken + pending, []
                strays.update(path for path in stayed if not _is_code(path))
        return taken

    def _destinations(self, step: _Step, moved: list[Departure]) -> Iterator[_Step]:
        """Yield the glob for each new place, or only the files if it held more code of its own."""
        by_glob: dict[str, list[tuple[Departure, _Rewrite]]] = {}
        for each in moved:
            rewrite = _rewrite_for(step.glob, each.path, each.new_path or "")
            by_glob.setdefault(rewrite.of(step.glob), []).append((each, rewrite))
        for glob, arrivals in by_glob.items():
            first, rewrite = arrivals[0]
            if glob != step.glob and self._take_over(step, glob, [each for each, _ in arrivals]):
                yield _Step(glob, list(map(rewrite.of, step.exclusions)), first.commit)
                continue
            for each, _ in arrivals:
                exact = _Rewrite(each.path, each.new_path or "")
                file = _file_glob(exact.new, split_symbol(step.glob)[1])
                yield _Step(file, list(map(exact.of, step.exclusions)), each.commit)

    def _take_over(self, step: _Step, glob: str, arrivals: list[Departure]) -> bool:
        """Say whether the moved files outnumber those that a glob had, and those left behind."""
        first, last = arrivals[0].commit, arrivals[-1].commit
        residents = self._selected((glob,), f"{first}^" if first else self._repo.head)
        if not residents:
            return True
        stayed = self._selected((step.glob, *step.exclusions), last)
        return len(arrivals) >= max(len(residents), _count_code(stayed))

    def _after_symbol(self, steps: list[_Step], emptied: set[str]) -> list[_Step]:
        """Follow a symbol that none of these files has. Their globs are added to `emptied`."""
        if not (name := split_symbol(steps[0].glob)[1]):
            return []
        from lore.memory.anchors import new_home

        globs = [step.glob for step in steps]
        if not (home := new_home(self._tree, globs, name)):
            return []
        emptied.update(globs)
        return [_Step(_file_glob(*home), steps[0].exclusions, "")]

    def _selected(self, globs: Globs, commit: str) -> list[str]:
        """Return the files that hold anything, in a commit or else now."""
        place = _place_of(globs[0])
        files = self._files_at(commit or self._repo.head, place)
        return [path for path in files if (commit or path in self._tree) and selects(globs, path)]

    def _has_files(self, glob: str) -> bool:
        glob = glob.removeprefix("!")
        place = _place_of(glob)
        return any(is_within(path, place) and selects([glob], path) for path in self._tree.files)


class _Rewrite(NamedTuple):
    """What a move changes in a glob: some whole segments, and the extension."""

    old: str
    new: str
    old_extension: str = ""
    new_extension: str = ""

    def of(self, glob: str) -> str:
        pattern, name = split_symbol(glob.removeprefix("!"))
        padded = f"/{pattern.removeprefix('./').strip('/')}/"
        changed = padded.replace(f"/{self.old}/", f"/{self.new}/", 1) if self.old else padded
        if self.old_extension and changed.endswith(ending := f".{self.old_extension}/"):
            changed = f"{changed.removesuffix(ending)}.{self.new_extension}/"
        if changed == padded:
            return glob
        changed = changed.strip("/")
        # Without a slash, a name would hold in every folder.
        loses_its_root = "/" in pattern.rstrip("/") and "/" not in changed
        if pattern.startswith("/") or loses_its_root:
            changed = f"/{changed}"
        sign = "!" if glob.startswith("!") else ""
        return f"{sign}{changed}::{name}" if name else sign + changed


def _rewrite_for(glob: str, old: str, new: str) -> _Rewrite:
    """Return a rewrite after which the glob selects the moved file, or one that changes nothing."""
    place = _place_of(glob)
    if place == old:
        return _Rewrite("", "")
    # The folder at which the glob starts has moved, or else a folder further in was renamed.
    below = dirname(old).removeprefix(place).lstrip("/")
    start = _without_common_end(below, dirname(new))[1]
    old_folder, new_folder = _without_common_end(dirname(old), dirname(new))
    shared = commonpath([old_folder, new_folder])
    middle = (folder.removeprefix(shared).lstrip("/") for folder in (old_folder, new_folder))
    for old_part, new_part in ((place, start), tuple(middle)):
        rewrite = _Rewrite(old_part, escape(new_part), extension_of(old), extension_of(new))
        if selects([rewrite.of(glob)], new):
            return rewrite
    return _Rewrite("", "")


def _without_common_end(one: str, other: str) -> tuple[str, str]:
    while one and one.rpartition("/")[2] == other.rpartition("/")[2]:
        one, other = dirname(one), dirname(other)
    return one, other


def _file_glob(path: str, symbol: str) -> str:
    glob = escape(path) if "/" in path else f"/{escape(path)}"
    return f"{glob}::{symbol}" if symbol else glob


def _place_of(glob: str) -> str:
    return fixed_folder(from_ignore_style(glob))


def _places_of(globs: Iterable[str]) -> list[str]:
    """Return where each glob starts. Git refuses a path that leads out of the repository."""
    places = {_place_of(glob) for glob in globs if glob != "**"}
    return sorted(place for place in places if ".." not in place.split("/") and "\0" not in place)


def _is_code(path: str) -> bool:
    if language := language_of(path):
        return language not in ("json", "yaml")
    return bool(extension_of(path)) and may_be_unparsed_code(path)


def _count_code(paths: Iterable[str]) -> int:
    return sum(map(_is_code, paths))
