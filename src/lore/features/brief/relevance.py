"""How well some texts fit the task at hand."""

from collections.abc import Sequence
from itertools import takewhile
from math import log

from lore.text.plain import fold
from lore.text.terms import keywords

_MOST_WORDS = 40
_SHORTEST_STEM = 3


def overlaps(task: str, texts: Sequence[str]) -> list[float]:
    """For each text, the task's words that it has. A word counts for 1 if no other text has it."""
    folded = list(map(fold, texts))
    scores = [0.0] * len(texts)
    for stem in _stems(task):
        holders = [number for number, text in enumerate(folded) if stem in text]
        for number in holders:
            scores[number] += log(1 + len(texts) / len(holders)) / log(1 + len(texts))
    return scores


def _stems(task: str) -> list[str]:
    """As the start of the typed word, so that a plain search also finds it inside a name."""
    found = []
    for keyword in keywords(task)[:_MOST_WORDS]:
        typed = fold(keyword.typed)
        alike = takewhile(lambda pair: pair[0] == pair[1], zip(typed, keyword.term, strict=False))
        stem = "".join(letter for letter, _ in alike)
        found += [stem if len(stem) >= _SHORTEST_STEM else typed, *keyword.parts]
    return [s for s in dict.fromkeys(found) if len(s) >= _SHORTEST_STEM or not s.isascii()]
