"""Which folders hold knowledge, and which busy ones hold none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from lore.formats.statement import Statement
from lore.git.activity import recent_changes
from lore.memory.lifecycle import Standing
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.memory.targets import Reach, atoms_in
from lore.text.globs import (
    ancestors,
    fixed_folder,
    from_ignore_style,
    inclusions,
    is_within,
    selects,
)

RECENT_COMMITS = 1000
_MOST_AREAS = 40
_MOST_GAPS = 8
# Fewer commits than this do not make a folder busy.
_BUSY = 3

# What the page shows as one card.
Card = Standing | Statement


class Area(NamedTuple):
    """A folder with all below it or, unless `is_whole`, only the files directly in it."""

    folder: str
    is_whole: bool
    commits: int = 0
    # The decisions and entries in force there. Entries for the whole project do not count.
    knowledge: int = 0


class FolderMap(NamedTuple):
    # Busiest first, and no two share a file. `omitted` counts the quieter ones.
    areas: list[Area]
    omitted: int
    gaps: list[Area]
    commits: int
    # The folders that directly hold a file to which each statement applies.
    places: Mapping[Card, list[str]]


def folder_map(memory: Memory, cards: Iterable[Statement]) -> FolderMap:
    files: dict[str, list[str]] = defaultdict(list)
    for path in memory.repo.tracked_files():
        files[_folder_of(path)].append(path)
    places = _places(memory, cards, files)
    changes = recent_changes(memory.repo, RECENT_COMMITS)
    commits = _tally(files.keys() & set(map(_folder_of, paths)) for paths in changes)
    knowledge = _tally(folders for each, folders in places.items() if _holds(memory, each))
    measured = [Area(*key, count, knowledge[key]) for key, count in commits.items()]
    measured.sort(key=lambda area: (-area.commits, area.folder, area.is_whole))
    parts = _parts(measured)
    areas = _divide(parts)
    omitted = len(areas[_MOST_AREAS:])
    return FolderMap(areas[:_MOST_AREAS], omitted, _gaps(parts), len(changes), places)


def _places(
    memory: Memory, cards: Iterable[Statement], files: Mapping[str, Sequence[str]]
) -> dict[Card, list[str]]:
    @cache
    def selected(globs: tuple[str, ...]) -> list[str]:
        starts = [fixed_folder(from_ignore_style(g)) for g in inclusions(globs)]
        return [
            folder
            for folder, paths in files.items()
            if any(is_within(folder, start) or folder == _folder_of(start) for start in starts)
            and any(selects(globs, path) for path in paths)
        ]

    places: dict[Card, list[str]] = defaultdict(list)
    ids = memory.files.below("")
    for folder, paths in files.items():
        tenures = [memory.files.tenure_at(ids[path]) for path in paths if path in ids]
        for atom in atoms_in(memory, Reach(list(paths), memory.files.with_earlier_names(tenures))):
            places[atom].append(folder)
    for card in cards:
        # A rule for every file would hide each gap.
        if (globs := memory.scopes.globs_of(card.paths, card.scope))[:1] != EVERYWHERE:
            places[card] = selected(globs)
    return places


def _holds(memory: Memory, card: Card) -> bool:
    return card.is_active if isinstance(card, Standing) else memory.status.holds(card)


def _tally(groups: Iterable[Iterable[str]]) -> Counter[tuple[str, bool]]:
    """How many of these groups of folders reach each area."""
    counts: Counter[tuple[str, bool]] = Counter()
    for folders in groups:
        counts.update((folder, False) for folder in folders)
        counts.update({(above, True) for folder in folders for above in ancestors(folder)})
    return counts


def _parts(areas: Iterable[Area]) -> dict[str, list[Area]]:
    """For each folder: its subfolders, and its own files."""
    parts: dict[str, list[Area]] = defaultdict(list)
    for area in areas:
        if not area.is_whole:
            parts[area.folder].append(area)
        elif area.folder:
            parts[_folder_of(area.folder)].append(area)
    return parts


def _divide(parts: Mapping[str, list[Area]]) -> list[Area]:
    """Keep splitting the busiest area, for as long as the map stays readable."""
    waiting = list(parts.get("", ()))
    done: list[Area] = []
    # The parts of a smaller area would be too small to label.
    least = sum(area.commits for area in waiting) / 20
    while waiting:
        waiting.sort(key=lambda area: area.commits)
        area = waiting.pop()
        inner = _split(parts, area) if area.commits >= least else []
        if inner and len(done) + len(waiting) + len(inner) <= _MOST_AREAS:
            waiting += inner
        else:
            done.append(area)
    return sorted(done, key=lambda area: (-area.commits, area.folder))


def _split(parts: Mapping[str, list[Area]], area: Area) -> list[Area]:
    """Its first branching, past folders that only lead to another, as in `com/example`."""
    while area.is_whole:
        if len(inner := parts[area.folder]) > 1:
            return inner
        (area,) = inner
    return []


def _gaps(parts: Mapping[str, list[Area]]) -> list[Area]:
    """The widest busy areas in which nothing is in force."""
    waiting, gaps = list(parts.get("", ())), []
    while waiting:
        area = waiting.pop()
        if not area.knowledge and area.commits >= _BUSY:
            gaps.append(area)
        elif area.is_whole:
            waiting += parts[area.folder]
    return sorted(gaps, key=lambda area: (-area.commits, area.folder))[:_MOST_GAPS]


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]
