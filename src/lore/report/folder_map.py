"""Work out and lay out the map of which folders hold knowledge, and which busy ones hold none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from squarify import normalize_sizes, squarify

from lore.report.places import Origin, Origins, Places
from lore.text.globs import ancestors

_MOST_AREAS = 40
_MOST_GAPS = 8
# Fewer commits than this do not make a folder busy.
_BUSY = 3
# Width over height, as in the style sheet. A narrow screen gets a layout of its own.
_WIDE, _NARROW = 12 / 5, 2 / 3

Box = tuple[float, ...]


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


class Tile(NamedTuple):
    area: Area
    # 0 where nothing is known, and else 1 to 3.
    shade: int
    # Left, top, width and height, in percent.
    wide: Box
    narrow: Box


def folder_map(changes: Sequence[Sequence[str]], places: Places, counted: set[Origin]) -> FolderMap:
    """Measure the folders by their recent commits, and by how many of `counted` hold there."""
    folders = {_folder_of(place.path) for place in places.each if place.is_tracked}
    commits = _tally(folders & set(map(_folder_of, paths)) for paths in changes)
    knowledge = _tally(_folders_of_origins(places, counted))
    measured = [Area(*key, count, knowledge[key]) for key, count in commits.items()]
    measured.sort(key=lambda area: (-area.commits, area.folder, area.is_whole))
    parts = _parts(measured)
    areas = _divide(parts)
    omitted = len(areas[_MOST_AREAS:])
    return FolderMap(areas[:_MOST_AREAS], omitted, _gaps(parts), len(changes))


def tiles(areas: Sequence[Area]) -> list[Tile]:
    most = max((area.knowledge for area in areas), default=0)
    shades = [sum(area.knowledge > most * share for share in (0, 0.2, 0.5)) for area in areas]
    return list(map(Tile, areas, shades, _boxes(areas, _WIDE), _boxes(areas, _NARROW)))


def _folders_of_origins(places: Places, counted: set[Origin]) -> Iterable[list[str]]:
    groups: dict[str, set[Origins]] = defaultdict(set)
    for place in places.each:
        own = groups[_folder_of(place.path)]
        own.update([] if place.has_moved else [place.history])
        own.update(place.named if place.is_tracked else [])
    found: dict[Origin, list[str]] = defaultdict(list)
    for folder, own in groups.items():
        for origin in counted & set().union(*own):
            found[origin].append(folder)
    return found.values()


def _tally(groups: Iterable[Iterable[str]]) -> Counter[tuple[str, bool]]:
    """Count how many of these groups of folders reach each area."""
    counts: Counter[tuple[str, bool]] = Counter()
    for folders, count in Counter(map(frozenset, groups)).items():
        whole = {(above, True) for folder in folders for above in ancestors(folder)}
        for key in whole.union((folder, False) for folder in folders):
            counts[key] += count
    return counts


def _parts(areas: Iterable[Area]) -> dict[str, list[Area]]:
    """Return each folder's parts: its subfolders, and its own files."""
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
    """Return its first branching, past folders that only lead on, as in `com/example`."""
    while area.is_whole:
        if len(inner := parts[area.folder]) > 1:
            return inner
        (area,) = inner
    return []


def _gaps(parts: Mapping[str, list[Area]]) -> list[Area]:
    """Return the widest busy areas in which nothing is in force."""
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


def _boxes(areas: Sequence[Area], aspect: float) -> list[Box]:
    sizes = normalize_sizes([area.commits for area in areas], 100 * aspect, 100)
    return [
        tuple(round(n, 2) for n in (box["x"] / aspect, box["y"], box["dx"] / aspect, box["dy"]))
        for box in squarify(sizes, 0, 0, 100 * aspect, 100)
    ]
