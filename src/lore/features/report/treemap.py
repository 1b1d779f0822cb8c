"""Lay out the folder map: a tile's size shows its commits, and its shade what is known there."""

from collections.abc import Sequence
from typing import NamedTuple

from squarify import normalize_sizes, squarify

from lore.features.report.folder_map import Area

# Width over height, as in the style sheet. A narrow screen gets a layout of its own.
_WIDE, _NARROW = 12 / 5, 2 / 3

Box = tuple[float, ...]


class Tile(NamedTuple):
    area: Area
    # 0 where nothing is known, and else 1 to 3.
    shade: int
    # Left, top, width and height, in percent.
    wide: Box
    narrow: Box


def tiles(areas: Sequence[Area]) -> list[Tile]:
    most = max((area.knowledge for area in areas), default=0)
    shades = [sum(area.knowledge > most * share for share in (0, 0.2, 0.5)) for area in areas]
    return list(map(Tile, areas, shades, _boxes(areas, _WIDE), _boxes(areas, _NARROW)))


def _boxes(areas: Sequence[Area], aspect: float) -> list[Box]:
    sizes = normalize_sizes([area.commits for area in areas], 100 * aspect, 100)
    return [
        tuple(round(n, 2) for n in (box["x"] / aspect, box["y"], box["dx"] / aspect, box["dy"]))
        for box in squarify(sizes, 0, 0, 100 * aspect, 100)
    ]
