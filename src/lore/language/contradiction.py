"""Tell whether two statements say the same, nearly the same, or the opposite."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import ceil
from typing import NamedTuple

from lore.language.words import UNSPACED, cues, stem, words_of
from lore.statement import Statement

NEAR = 0.7
_NEGATIONS = frozenset(
    "never not no dont doesnt cannot cant mustnt shouldnt wont avoid without forbid forbidden "  # noqa: SIM905
    "disable disabled disallow ban banned stop".split()
)
_EMPHASES = frozenset(
    "always must should do does can may only prefer use with allow allowed enable enabled".split()  # noqa: SIM905
)
_CJK_NEGATIONS = r"不要|不得|不能|禁止|切勿|不|勿|ない|ません|않|금지|말 ?것|마세요|마라"
_CJK_EMPHASES = r"必须|必須|总是|總是|始终|一律|必ず|常に|반드시|항상"


class Wording(NamedTuple):
    """A statement, prepared for comparison."""

    # Equal for texts that differ only in case and punctuation.
    key: str
    tokens: frozenset[str]
    # The tokens less numbers and the words that only affirm or deny.
    core: frozenset[str]
    is_negated: bool


def wording(text: str) -> Wording:
    words = words_of(text)
    tokens = plain = frozenset(words)
    is_negated = not tokens.isdisjoint(_NEGATIONS)
    if not text.isascii():
        tokens = _with_bigrams(words)
        plain = _with_bigrams(words_of(re.sub(f"{_CJK_NEGATIONS}|{_CJK_EMPHASES}", "", text)))
        is_negated |= re.search(_CJK_NEGATIONS, text) is not None
    core = frozenset(word for word in plain - _NEGATIONS - _EMPHASES if not word[0].isdigit())
    key = " ".join(words) or text
    key = key if key.isascii() else re.sub(rf" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ", "", key)
    return Wording(key, tokens, core, is_negated)


def similarity(one: Wording, other: Wording) -> float:
    """The share of their words that both have."""
    if one.key == other.key:
        return 1.0
    shared = len(one.tokens & other.tokens)
    return shared / (len(one.tokens) + len(other.tokens) - shared) if shared else 0.0


def is_near(one: Wording, other: Wording) -> bool:
    """In a short statement, one changed word is already a large share."""
    if similarity(one, other) >= NEAR or (one.core and one.core == other.core):
        return True
    size = len(one.tokens)
    return size == len(other.tokens) >= 3 and len(one.tokens & other.tokens) == size - 1


def relation(one: Wording, other: Wording) -> str:
    """`duplicate`, `opposite`, `numbers differ` or `similar`."""
    if one.key == other.key:
        return "duplicate"
    differing = one.tokens ^ other.tokens
    # Both may hold another negation: "always retry, but not on 4xx".
    is_swapped = {"always", "never"} <= differing and (
        ("always" in one.tokens) != ("never" in one.tokens)
    )
    if is_swapped or one.is_negated != other.is_negated:
        return "opposite"
    is_numeric = differing and all(word[0].isdigit() for word in differing)
    return "numbers differ" if is_numeric else "similar"


def _with_bigrams(words: list[str]) -> frozenset[str]:
    tokens: set[str] = set()
    for word in words:
        is_run = len(word) > 1 and re.match(f"[{UNSPACED}]", word)
        tokens.update((word[n : n + 2] for n in range(len(word) - 1)) if is_run else [word])
    return frozenset(tokens)


# Order all tokens from rare to common. Two sets that overlap enough can each pass over only a few
# tokens before their first shared one, and no more than that before their second, and so on. So
# sets are grouped by their first shared token, and a group that is still large, as with a small
# vocabulary, is split by the next. No pair is lost.

# A set's number, and how many of its tokens, in order, are used up.
_Member = tuple[int, int]
# Placing a set in a group takes about as long as this many comparisons.
_PLACING_COST = 5
_SKETCH_BITS = 512
_ROUNDING = 1e-9


def near_pairs(sets: Sequence[frozenset[str]], threshold: float) -> set[tuple[int, int]]:
    """Return the index pairs, lower first, whose Jaccard index reaches a threshold above 0."""
    return set(_Join(sets, threshold).pairs())


class _Join:
    def __init__(self, sets: Sequence[frozenset[str]], threshold: float) -> None:
        self._sets, self._threshold = sets, threshold
        counts = Counter(token for tokens in sets for token in tokens)
        ranks = {token: rank for rank, token in enumerate(sorted(counts, key=counts.__getitem__))}
        self._ordered = [sorted(map(ranks.__getitem__, tokens)) for tokens in sets]
        self._sizes = list(map(len, sets))
        # Two sets differ in at least as many tokens as their sketches do in bits.
        self._sketches = [sum({1 << rank % _SKETCH_BITS for rank in r}) for r in self._ordered]
        # How many tokens a set may leave unshared. The smaller of a pair may leave fewer.
        self._spare = [_spare(size, threshold) for size in self._sizes]
        share = 2 * threshold / (1 + threshold)
        self._spare_as_smaller = [_spare(size, share) for size in self._sizes]

    def pairs(self) -> Iterator[tuple[int, int]]:
        everything = [(number, 0) for number, size in enumerate(self._sizes) if size]
        waiting = [(everything, everything, 0)]
        while waiting:
            smaller, group, shared = waiting.pop()
            # Sets that may already share enough tokens are compared now, not split further.
            done: list[_Member] = []
            rest: list[_Member] = []
            for member in smaller:
                needed = self._sizes[member[0]] - self._spare_as_smaller[member[0]]
                (done if shared >= needed else rest).append(member)
            parts = self._split(rest, group, shared)
            if parts is None:
                done = smaller
            else:
                waiting += [(few, many, shared + 1) for few, many in parts]
            yield from self._compare(done, group)

    def _split(
        self, smaller: list[_Member], group: list[_Member], shared: int
    ) -> list[tuple[list[_Member], list[_Member]]] | None:
        """Split a group by the next shared token. Return None if comparing is less work."""
        outright = len(smaller) * len(group)
        placings = sum(self._spare[number] + shared + 1 - used for number, used in group)
        if outright <= _PLACING_COST * placings:
            return None
        few = self._by_next_token(smaller, self._spare_as_smaller, shared)
        many = self._by_next_token(group, self._spare, shared)
        parts = [(members, many[token]) for token, members in few.items() if len(many[token]) > 1]
        # Sets that really are alike would land together in part after part, so the parts must
        # be less work than the whole. The first steps may cost more, since later ones repay it.
        allowance = max(1, 4 - shared)
        is_apart = sum(len(one) * len(other) for one, other in parts) <= allowance * outright
        return parts if is_apart else None

    def _by_next_token(
        self, members: list[_Member], spare: list[int], shared: int
    ) -> dict[int, list[_Member]]:
        found: dict[int, list[_Member]] = defaultdict(list)
        for number, used in members:
            reach = self._ordered[number][used : spare[number] + shared + 1]
            for position, token in enumerate(reach, used + 1):
                found[token].append((number, position))
        return found

    def _compare(self, smaller: list[_Member], group: list[_Member]) -> Iterator[tuple[int, int]]:
        sets, sizes, sketches, threshold = self._sets, self._sizes, self._sketches, self._threshold
        others = [(other, sketches[other]) for other, _ in group] if smaller else []
        for one, _ in smaller:
            size, sketch = sizes[one], sketches[one]
            most_differing = size / threshold - size + _ROUNDING
            for other in [n for n, bits in others if (sketch ^ bits).bit_count() <= most_differing]:
                if (sizes[other], other) > (size, one):
                    common = len(sets[one] & sets[other])
                    if common / (size + sizes[other] - common) >= threshold:
                        yield min(one, other), max(one, other)


def _spare(size: int, share: float) -> int:
    return size - max(1, ceil(size * share - _ROUNDING))


# Hiding a rule by mistake costs more than showing two, so the two must agree in every word that
# carries meaning, and differ in exactly one way: a negation, a quantity, or which option wins.

_DENIALS = frozenset(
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
    is_negated = sum(word in _DENIALS for word in words) % 2 != (statement.kind == "rejected")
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
    return frozenset(stem(w) for w in words if w not in _IDLE_WORDS and w not in _DENIALS)


def repeats(text: str, other: str) -> bool:
    """Say whether a text adds nothing to another. A negation or a number is a difference."""
    own, others = _cues(text), _cues(other)
    is_contained = len(own) > 3 and len(own & others) >= 0.8 * len(own)
    if not (own and (is_contained or own == others)):
        return False
    has_same_numbers = re.findall("[0-9]+", text) == re.findall("[0-9]+", other)
    return has_same_numbers and wording(text).is_negated == wording(other).is_negated


_cues = cache(cues)
