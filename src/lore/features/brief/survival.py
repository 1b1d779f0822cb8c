"""How much of each atom's code is still in the files that a brief is about."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.index.footprints import Footprint, blamed_runs, footprints
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.memory.targets import Reach, Target, blame_target

_MOST_BLAMED = 12
# What the rest of a file counts for, beside the lines that were asked about.
_OUTSIDE_RANGE = 0.001


class Survival(NamedTuple):
    """An atom that is not in `sizes` cannot be judged by its lines. A size of 0 means gone."""

    sizes: dict[Standing, float]
    # Blame ran out of time.
    is_rough: bool


def survival(
    memory: Memory,
    atoms: Sequence[Standing],
    reaches: dict[Target, Reach],
    patience: float | None,
) -> Survival:
    deadline = None if patience is None else time.monotonic() + patience
    by_commit: dict[str, float] = {}
    written: set[int] = set()
    unjudged: set[int] = set()
    passing: set[int] = set()
    blamed, is_rough = 0, False
    for target, reach in reaches.items() if atoms else ():
        touches = memory.files.touches(reach.lineage)
        found = None
        is_file = target.kind in ("file", "line-range") and target.exists
        if touches.oldest and is_file and (blamed := blamed + 1) <= _MOST_BLAMED:
            seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
            try:
                found = _sizes(memory, target, touches.state, touches.oldest, seconds)
            except TimeoutError:
                is_rough = True
        (unjudged if found is None else written).update(touches.edits)
        passing.update(touches.others)
        for commit, size in found or ():
            by_commit[commit] = by_commit.get(commit, 0) + size
    sizes: dict[Standing, float] = {}
    for atom in atoms:
        size, ids = 0.0, set()
        for copy in atom.copies:
            size += by_commit.get(copy.commit, 0)
            ids.add(copy.commit_id)
        # Applies-to and Supersedes reach a file whatever became of the lines.
        if size or (ids & written and not ids & unjudged and not atom.shown.has_claims):
            sizes[atom] = size
        elif ids & passing and not atom.shown.has_claims:
            # Blame never credits a merge or a rename.
            sizes[atom] = 1
    return Survival(sizes, is_rough)


def _sizes(
    memory: Memory, target: Target, state: str, oldest: str, seconds: float | None
) -> Iterable[tuple[str, float]] | None:
    runs = blamed_runs(memory.repo, target.path, state, oldest, seconds)
    if runs is None:
        return None
    sizes = [(commit, _size(each)) for commit, each in footprints(runs).items()]
    if not target.lines or seconds is not None:
        return sizes
    spans = blame_target(memory, target).spans
    asked = [(span.commit, span.last - span.first + 1) for span in spans]
    inside = [(commit, _size(each)) for commit, each in footprints(asked).items()]
    return [*inside, *((commit, size * _OUTSIDE_RANGE) for commit, size in sizes)]


def _size(footprint: Footprint) -> float:
    """An edit is likelier to meet code that is long, and code that is scattered."""
    return float((footprint.lines * footprint.places) ** (1 / 3))
