"""Whether two statements say the same, nearly the same, or the opposite."""

import re
from typing import NamedTuple

from lore.text.terms import UNSPACED, words_of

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
