"""Say how well statements fit a question or a task, and which matter most without either."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import TYPE_CHECKING

from lore.statement import Statement

if TYPE_CHECKING:
    from lore.index.search import Holders

_MOST_KEYWORDS = 200
# A word that is less rare than this is in too many files to say that a statement is about one.
_TELLING = 0.4

# In tenths: what a keyword counts for in a record's intent, and in its body and file names.
_INTENT_WEIGHT, _BACKGROUND_WEIGHT = 5, 3
# A statement of this many terms has weight 1, and length changes the weight this strongly.
_USUAL_SIZE, _SIZE_EFFECT = 16, 0.25
# A match must reach this share of what the question's rarest words would score, those that no
# statement has included. One everyday word in a question about something else is no answer.
_LEAST_COVERAGE, _RAREST = 0.15, 4


def importance(statement: Statement) -> tuple[bool, bool, str]:
    """A sort key: pinned ones first, then those with a check, then the most recently confirmed."""
    return statement.is_pinned, statement.has_checks, statement.day


def prepared(statement: Statement) -> Statement:
    """Fill in what `affinity` needs, once, so that no brief has to work it out."""
    from lore.language.model import rarity
    from lore.language.subjects import subjects_of
    from lore.language.words import code_names, cues

    words = sorted(cue for cue in cues(statement.text) if rarity(cue) >= _TELLING)
    names = [f"`{name}" for name in code_names(statement.text)]
    return statement._replace(cues=" ".join([*words, *names]), subjects=subjects_of(statement.text))


def affinity(statement: Statement, text: str, text_cues: Collection[str]) -> float:
    """From 0 to 1, how much of a stored statement's telling words a file or a task has.

    A statement that names a piece of code is about that, whatever its other words are.
    """
    words, *names = f" {statement.cues}".split(" `")
    own = words.split()
    share = sum(cue in text_cues for cue in own) / (len(own) + 1)
    if not names:
        return share
    named = sum(name in text for name in names if len(name) > 2) / len(names)
    return max(share, 0.5 + named / 2) if named else share / 2


def overlaps(task: str, texts: Sequence[str]) -> list[float]:
    """For each text, how many of the task's words it has. A word counts less the more texts do."""
    from lore.language.words import holders_of, keywords

    scores = [0.0] * len(texts)
    for holders in holders_of(keywords(task)[:_MOST_KEYWORDS], texts):
        for number in holders:
            scores[number] += log(1 + len(texts) / len(holders)) / log(1 + len(texts))
    return scores


def by_score(holders: "Collection[Holders]", sizes: bytes) -> dict[float, list[int]]:
    """Group the statements that match a question by their score.

    A keyword counts once, by its rarity. BM25 would hold a long commit body against each line.
    """
    total = len(sizes) - sizes.count(0)
    ranked = sorted(holders, key=lambda each: each.total)
    # Whole numbers, whose sum does not depend on their order.
    rarities = [1 + round(1000 * log(1 + total / max(each.total, 1))) for each in ranked]
    least = _LEAST_COVERAGE * sum(rarities[:_RAREST])
    present = [pair for pair in zip(ranked, rarities, strict=True) if pair[0].total]
    own, around = [0] * len(sizes), [0] * len(sizes)
    for each, rarity in present[:_MOST_KEYWORDS]:
        _add(own, each.text, rarity)
        _add(around, each.intent, rarity * _INTENT_WEIGHT)
        _add(around, each.background, rarity * _BACKGROUND_WEIGHT)
    lengths = [1 + _SIZE_EFFECT * (size - _USUAL_SIZE) / _USUAL_SIZE for size in range(256)]
    found: dict[float, list[int]] = defaultdict(list)
    for id_ in {id_ for each, _ in present[:_MOST_KEYWORDS] for ids in each[:2] for id_ in ids}:
        score = own[id_] / lengths[sizes[id_]] + around[id_] / 10
        if score >= least or own[id_] >= least:
            found[score].append(id_)
    return found


def _add(sums: list[int], ids: Iterable[int], amount: int) -> None:
    for id_ in ids:
        sums[id_] += amount
