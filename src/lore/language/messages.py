"""Estimate from a commit's message whether it is a fix or tidying, and where it says why."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import log

from lore.language.model import chance, prose_words, tables
from lore.language.words import code_names, cues, stem

# What stands before the colon in `fix(parser): ...` or `libmount: ...`.
_PREFIX = r"(?:\[[^\]]{1,30}\] *|[^\s:]{1,40}(?:, ?[^\s:]+)*: +)*"
_MOST_SENTENCES = 3


@lru_cache(maxsize=1 << 12)
def tidying_chance(subject: str) -> float:
    """Return the chance that a commit changes no behaviour, such as a reformat or a release."""
    return chance("tidies", subject_signals(subject))


def fix_chance(subject: str, sentences: Sequence[str]) -> float:
    return chance("fixes", fix_signals(subject, sentences))


def reason_chances(subject: str, sentences: Sequence[str]) -> list[float]:
    """Return for the subject, and then for each sentence, the chance that it says why."""
    return [chance("reasons", each) for each in reason_signals(subject, sentences)]


def subject_signals(subject: str) -> dict[str, float]:
    """Return the signals of the table `tidies`."""
    start = len(re.findall(_PREFIX, subject)[0])
    kind = {f"kind {word}": 1.0 for word in _stems(subject[:start])[:2]}
    shape = {
        "has a version": bool(re.search(r"\d\.\d", subject)),
        "has a name": bool(code_names(subject[start:])),
        "very short": len(prose_words(subject[start:])) < 3,
    }
    return kind | shape | _signals_of_words(subject[start:])


def fix_signals(subject: str, sentences: Sequence[str]) -> dict[str, float]:
    """Return the signals of the table `fixes`."""
    body = _stems(" ".join(sentences[:_MOST_SENTENCES]))
    return subject_signals(subject) | {f"body {word}": 0.4 for word in body}


def reason_signals(subject: str, sentences: Sequence[str]) -> list[dict[str, float]]:
    """Return the signals of the table `reasons`, for the subject and then for each sentence."""
    fix, tidying = fix_chance(subject, sentences), tidying_chance(subject)
    title = subject[len(re.findall(_PREFIX, subject)[0]) :]
    found = [_signals_of_words(title) | {"subject": 1, "subject of a fix": 2 * fix}]
    for place, sentence in enumerate(sentences):
        setting = {
            "in a fix": 2 * fix,
            "place": log(1 + place),
            "the whole body": len(sentences) == 1,
            "words of the subject": _share_of(sentence, title),
            # Subjects open with a verb, so this is a sign of a statement and not of a deed.
            "opens unlike a subject": _opening(sentence) not in tables()["tidies"],
            "ends a sentence": sentence.endswith((".", "。", ":")),
            "punctuation of code": min(sum(map(sentence.count, "$;{}=<>|&")), 6) / 3,
        }
        found.append(_signals_of_words(sentence) | setting)
    return [each | {"in tidying": 2 * tidying} for each in found]


def _signals_of_words(text: str) -> dict[str, float]:
    words = _stems(text)
    signals = dict.fromkeys(words, 0.7) | dict.fromkeys(map(" ".join, pairwise(words)), 0.5)
    # The first word tells an order, "Add a flag", from a statement, "The flag was missing".
    return signals | {_opening(text): 1, "number of words": log(1 + len(words))}


def _opening(text: str) -> str:
    return "opens " + "".join(prose_words(text)[:1])


def _share_of(sentence: str, subject: str) -> float:
    own = cues(sentence)
    return len(own & cues(subject)) / (len(own) + 1)


def _stems(text: str) -> list[str]:
    return [word if word == "CODE" else stem(word) for word in prose_words(text)]
