"""Lay out the links between items, as a few groups small enough to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from lore.report.report import Edge

# The limits on boxes in the page, boxes in one group, and links in one group.
_MOST_DRAWN, _MOST_NODES, _MOST_LINKS = 30, 12, 20
# In pixels: a box, and the distance from one box to the next.
_WIDTH, _HEIGHT, _ACROSS, _DOWN = 216, 76, 232, 132
_APART = 40

Point = tuple[float, float]


class Arrow(NamedTuple):
    path: str
    label: str
    middle: Point


class Drawing(NamedTuple):
    width: float
    height: float
    # By item: left, top, width and height.
    boxes: dict[int, tuple[float, float, float, float]]
    arrows: list[Arrow]
    is_partial: bool


def drawings(edges: Sequence[Edge]) -> list[Drawing]:
    """Draw the largest groups. If a group is too large, draw the part around its newest item."""
    neighbours: dict[int, list[Edge]] = defaultdict(list)
    for edge in edges:
        neighbours[edge.source].append(edge)
        neighbours[edge.target].append(edge)
    groups = sorted(_groups(neighbours), key=len, reverse=True)
    totals = accumulate(min(len(group), _MOST_NODES) for group in groups)
    fitting = sum(total <= _MOST_DRAWN for total in totals)
    return [_draw(group, neighbours) for group in groups[:fitting]]


def _groups(neighbours: dict[int, list[Edge]]) -> Iterator[list[int]]:
    """Yield each linked group in breadth-first order, so that it stays connected when cut."""
    seen = set()
    for start in sorted(neighbours):
        if start not in seen:
            seen.add(start)
            group = [start]
            for item in group:
                ends = {end for edge in neighbours[item] for end in (edge.source, edge.target)}
                group += sorted(ends - seen)
                seen |= ends
            yield group


def _draw(group: list[int], neighbours: dict[int, list[Edge]]) -> Drawing:
    kept: dict[Edge, None] = {}
    items: list[int] = []
    for item in group[:_MOST_NODES]:
        items.append(item)
        joining = [e for e in neighbours[item] if e.source in items and e.target in items]
        kept |= dict.fromkeys(joining[: max(1, _MOST_LINKS - len(kept))])
    items.sort()
    kinds: dict[tuple[int, int], list[str]] = defaultdict(list)
    for edge in kept:
        kinds[items.index(edge.source), items.index(edge.target)].append(edge.kind)
    centres, routes = _layout({(min(pair), max(pair)) for pair in kinds}, len(items))
    arrows = []
    for (source, target), verbs in kinds.items():
        route = routes.get((source, target)) or routes[target, source][::-1]
        # Two items that name each other get an arrow each, side by side.
        shift = 0
        if (target, source) in kinds:
            shift = _APART if source < target else -_APART
        arrows.append(_arrow([(x + shift, y) for x, y in route], ", ".join(verbs)))
    boxes = {
        item: (x - _WIDTH / 2, y - _HEIGHT / 2, _WIDTH, _HEIGHT)
        for item, (x, y) in zip(items, centres, strict=True)
    }
    points = [point for route in routes.values() for point in route]
    width = max(x for x, _ in points) + _WIDTH / 2
    height = max(y for _, y in points) + _HEIGHT / 2
    is_partial = any(edge not in kept for item in items for edge in neighbours[item])
    in_reading_order = sorted(boxes.items(), key=lambda pair: (pair[1][1], pair[1][0]))
    return Drawing(width, height, dict(in_reading_order), arrows, is_partial)


def _layout(
    pairs: set[tuple[int, int]], count: int
) -> tuple[list[Point], dict[tuple[int, int], list[Point]]]:
    """Return each box's centre and each link's route. A box lies below its newer neighbours."""
    rows = [0] * count
    for newer, older in sorted(pairs):
        rows[older] = max(rows[older], rows[newer] + 1)
    taken: Counter[int] = Counter()

    def next_place(row: int) -> Point:
        taken[row] += 1
        return (taken[row] - 1) * _ACROSS + _WIDTH / 2, row * _DOWN + _HEIGHT / 2

    centres = [next_place(row) for row in rows]
    # A link takes a place of its own in each row that it passes, so it crosses no box.
    return centres, {
        (a, b): [centres[a], *map(next_place, range(rows[a] + 1, rows[b])), centres[b]]
        for a, b in sorted(pairs)
    }


def _arrow(route: list[Point], label: str) -> Arrow:
    """Draw an arrow along a route, bending only between the rows of boxes."""
    edge = _HEIGHT / 2 if route[0][1] < route[-1][1] else -_HEIGHT / 2
    curves = [
        f"{x},{y + edge} C{x},{(y + v) / 2} {u},{(y + v) / 2} {u},{v - edge * 1.2} V{v - edge}"
        for (x, y), (u, v) in pairwise(route)
    ]
    (x, y), (u, v) = route[:2]
    # A long link is labelled in its own place in a row, where no other label can be.
    middle = (u, v) if len(route) > 2 else ((x + u) / 2, (y + v) / 2 - edge / 10)
    return Arrow("M" + " L".join(curves), label, middle)
