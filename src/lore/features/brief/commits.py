"""The commits' part of a brief, best first.

A statement's weight is its chance of mattering to the next edit, for each byte that it costs:

    surviving code × e^(words shared with the task) / place in the order of age / length
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from math import exp
from operator import itemgetter
from typing import NamedTuple

from lore.features.brief.entries import item_of
from lore.features.brief.layout import CODE_GONE, BriefItem, wording_of
from lore.index import records
from lore.index.commits import RevertCommit
from lore.index.records import Content
from lore.memory.lifecycle import Standing
from lore.memory.rank import overlaps
from lore.memory.session import Memory
from lore.memory.sources.records import guidance_of

# The citation and punctuation of a line.
_FRAME_BYTES = 16
# Small enough to put a statement behind all whose code is there.
_GONE = 1e-12
_MOST_OVERLAP = 12
# A short task's fits are scaled up until the best is this; further where nothing was blamed.
_LEAST_BEST_FIT, _LEAST_BEST_FIT_UNBLAMED = 2, 5
# From this place on, age only breaks ties, so that a task's words can still lift an old rule.
_OLD = 25
# Decisions are read, best first, until they would fill the brief several times over.
_FIRST_READ, _ROOMS_READ = 120, 3


class FromCommits(NamedTuple):
    # By wording.
    ranked: dict[str, BriefItem]
    # How many statements ranked too low to be read.
    unread: int
    untested: Iterator[BriefItem]


class _Source(NamedTuple):
    # In the order of age, from 1.
    place: float
    size: float
    origin: Standing | RevertCommit


def from_commits(
    memory: Memory,
    atoms: Sequence[Standing],
    reverts: Sequence[RevertCommit],
    sizes: dict[Standing, float],
    task: str | None,
    room: int,
) -> FromCommits:
    """`atoms` are active, and the newest first. `room` is in bytes."""
    sources = _sources(memory, atoms, reverts, sizes)
    sources.sort(key=lambda source: source.size / source.place, reverse=True)
    # A task's words can lift any statement. Without them, only the best decisions stand a chance.
    least_best = _LEAST_BEST_FIT if sizes else _LEAST_BEST_FIT_UNBLAMED
    count = len(sources) if task else _FIRST_READ
    while True:
        ranked = _rank(memory, sorted(sources[:count], key=itemgetter(0)), task, least_best)
        if count >= len(sources) or sum(map(len, ranked)) > room * _ROOMS_READ:
            break
        count *= 4
    unread = sum(_statement_count(source.origin) for source in sources[count:])
    return FromCommits(ranked, unread, _untested(memory, atoms))


def _sources(
    memory: Memory,
    atoms: Sequence[Standing],
    reverts: Sequence[RevertCommit],
    sizes: dict[Standing, float],
) -> list[_Source]:
    living = [size for size in sizes.values() if size]
    usual = sum(living) / len(living) if living else 1
    dated: list[tuple[tuple[int, int], float, Standing | RevertCommit]] = [
        (atom.shown[:2], sizes.get(atom, usual) or _GONE, atom)
        for atom in atoms
        if _statement_count(atom)
    ]
    memory.lifecycle.load_reverts(revert.commit_id for revert in reverts)
    dated += [
        (revert[:2], usual, revert)
        for revert in sorted(reverts)
        if not memory.lifecycle.is_reverted(revert.commit_id)
    ]
    dated.sort(key=itemgetter(0), reverse=True)
    return [
        _Source(min(place, _OLD + place / len(dated)), size, origin)
        for place, (_, size, origin) in enumerate(dated, start=1)
    ]


def _statement_count(origin: Standing | RevertCommit) -> int:
    if not isinstance(origin, Standing):
        return 1
    lines = origin.shown.guidance_lines
    return lines - sum(0 < n <= lines for n in origin.withdrawn) if origin.withdrawn else lines


def _rank(
    memory: Memory, sources: Sequence[_Source], task: str | None, least_best: float
) -> dict[str, BriefItem]:
    atoms = (source.origin for source in sources if isinstance(source.origin, Standing))
    contents = records.contents(memory.db, (atom.shown.id for atom in atoms))
    # For each source: its intent, its body and its statements.
    texts = []
    for _, size, origin in sources:
        if isinstance(origin, Standing):
            content = contents[origin.shown.id]
            items = _guidance(memory, origin, content, is_gone=size == _GONE)
            texts.append((content.intent, content.body, items))
        else:
            item = BriefItem(origin.hash[:7], "commit", "reverted", origin.subject)
            texts.append(("", "", [item]))

    boosts = _boosts(task, texts, least_best) if task else repeat(1)
    best: dict[str, BriefItem] = {}
    weights: dict[str, float] = {}
    for (place, size, _), (_, _, items) in zip(sources, texts, strict=True):
        for item in items:
            weight = size / place / (len(item.text) + _FRAME_BYTES) * next(boosts)
            # What several decisions repeat gathers their weights.
            known = weights.get(wording := wording_of(item.text), 0)
            weights[wording] = known + weight
            if not known or (size != _GONE and (best[wording].note or "").endswith(CODE_GONE)):
                best[wording] = item
    order = sorted(weights, key=weights.__getitem__, reverse=True)
    return {wording: best[wording] for wording in order}


def _untested(memory: Memory, atoms: Sequence[Standing]) -> Iterator[BriefItem]:
    contents = records.contents(memory.db, (atom.shown.id for atom in atoms))
    for atom in atoms:
        for value in contents[atom.shown.id].values("Not-tested"):
            yield BriefItem(atom.shown.lore_id, "commit", "not_tested", value)


def _boosts(
    task: str, sources: Sequence[tuple[str, str, list[BriefItem]]], least_best: float
) -> Iterator[float]:
    """One for each statement. A word also counts in its decision's lines, intent and body."""
    guidance = [" ".join(item.text for item in items) for _, _, items in sources]
    fields = (guidance, [each[0] for each in sources], [each[1] for each in sources])
    shared = map(sum, zip(*(overlaps(task, texts) for texts in fields), strict=True))
    own = iter(overlaps(task, [item.text for _, _, items in sources for item in items]))
    fits = [
        (overlap + next(own)) / 2
        for (_, _, items), overlap in zip(sources, shared, strict=True)
        for _ in items
    ]
    scale = max(least_best / (max(fits, default=0) or 1), 1)
    return (exp(min(fit * scale, _MOST_OVERLAP)) for fit in fits)


def _guidance(
    memory: Memory, atom: Standing, content: Content, *, is_gone: bool
) -> list[BriefItem]:
    is_flagged = (squashed := content.values("Squashes")) and memory.status.flags(atom, squashed)
    notes = ["its decision is partly withdrawn"] * bool(is_flagged) + [CODE_GONE] * is_gone
    lines = guidance_of(atom.shown, content)
    return [item_of(memory, line, notes) for line in lines if atom.holds(line.line)]
