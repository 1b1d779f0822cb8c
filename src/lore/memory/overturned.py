"""Find the statements that a later one contradicts, though nobody retired them.

Hiding a rule by mistake costs more than showing two, so the two must agree in every word that
carries meaning, and differ in exactly one way: a negation, a quantity, or which option wins.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lore.formats.statement import Statement
from lore.text.terms import stem, words_of

_NEGATIONS = frozenset(
    "never not no dont doesnt cannot cant mustnt shouldnt avoid stop forbidden disable".split()  # noqa: SIM905
)
_IDLE_WORDS = frozenset(
    """a an the always must should shall do does may can be is are use using prefer keep any all
    again longer now please we it its to of enable allowed""".split()  # noqa: SIM905
)
# After one of these, a number names a thing and measures nothing.
_LABELS = frozenset(
    """number step stage phase rule case item part line column field level tier slot test issue
    error code status port option task table page section shard worker v""".split()  # noqa: SIM905
)
_REASON = (
    r"[:;] | [-–—] |,? (?:because|since|so that|as it|or else|otherwise)\b|, (?:so|or|as)\b"
    # Brackets that say where a rule holds are part of it.
    r"| \((?!(?:in|on|for|when|if|unless|except|only|during|with|without)\b)"
)
# With one of these, the order of the words is part of the meaning.
_DIRECTIONS = frozenset("before after from into to over inside above below than".split())  # noqa: SIM905
# Only with one of these does a prohibition set a limit. Otherwise it forbids one value of many.
_LIMITS = frozenset("than over under above below beyond exceed past".split())  # noqa: SIM905
_VERSION = r"\b[A-Z][A-Za-z]+ v?\d+(?:\.\d+)*\b"
_LOSER = r"(?i)\b(?:instead of|rather than)\b|, not\b"


class _Stance(NamedTuple):
    is_negated: bool
    quantities: tuple[str, ...]
    # The words after "instead of".
    loser: frozenset[str]


def overturned(oldest_first: Iterable[Statement]) -> dict[Statement, Statement]:
    """Map each statement that a later one contradicts to the latest that does."""
    topics: dict[frozenset[str], dict[_Stance, list[Statement]]] = {}
    for statement in oldest_first:
        topic, stance = _read(statement)
        if len(topic) > 1:
            stances = topics.setdefault(topic, {})
            # The stances stay in the order of their latest statements.
            stances[stance] = stances.pop(stance, [])
            stances[stance].append(statement)
    found: dict[Statement, Statement] = {}
    for stances in topics.values():
        latest, (*_, later) = stances.popitem()
        for stance, earlier in stances.items():
            if _contradict(stance, latest):
                found.update(
                    (e, later) for e in earlier if not e.commit or e.commit != later.commit
                )
    return found


def _contradict(one: _Stance, other: _Stance) -> bool:
    differences = [a != b for a, b in zip(one, other, strict=True)]
    # Two prohibitions can both hold, and a line that gives no number disputes none.
    is_open = one.is_negated and other.is_negated and not one.quantities
    has_same_shape = len(one.quantities) == len(other.quantities)
    return sum(differences) == 1 and has_same_shape and not is_open


def _read(statement: Statement) -> tuple[frozenset[str], _Stance]:
    claim = re.split(_REASON, statement.text[:500], maxsplit=1)[0]
    winner, *loser = re.split(_LOSER, claim, maxsplit=1)
    words, lost = words_of(winner), words_of("".join(loser))
    is_negated = sum(word in _NEGATIONS for word in words) % 2 != (statement.kind == "rejected")
    measures = statement.kind != "rejected" and not (is_negated and _LIMITS.isdisjoint(words))
    # Several versions can be supported at once.
    versions = words_of(" ".join(re.findall(_VERSION, winner[1:]))) if "support" in words else []
    quantities = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if measures and word[0].isdigit() and before not in _LABELS and word not in versions
    ]
    meaningful = [word for word in words if word not in quantities]
    topic = _stems([*meaningful, *lost])
    if not lost and (turn := next((w for w in meaningful if w in _DIRECTIONS), None)):
        topic |= {f"{turn} {each}" for each in _stems(meaningful[meaningful.index(turn) + 1 :])}
    return topic, _Stance(is_negated, tuple(quantities), _stems(lost))


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(stem(w) for w in words if w not in _IDLE_WORDS and w not in _NEGATIONS)
