"""Tell whether two statements say the same, nearly the same, or the opposite.

Hiding a rule by mistake costs more than showing two. So two statements contradict only if they
agree in every word that carries meaning, and differ in exactly one way: a negation, an amount, or
which option wins.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lore.language.sentences import sentences
from lore.language.words import UNSPACED, cues, letter_pairs, stem, words_of
from lore.statement import Statement

NEAR = 0.7
_LONGEST_CLAIM = 500
_NEGATIONS = frozenset(
    """never not no dont doesnt cannot cant mustnt shouldnt wont avoid without forbid forbidden
    disable disabled disallow disallowed ban banned stop""".split()  # noqa: SIM905
)
# These only affirm, or join the other words.
_IDLE_WORDS = frozenset(
    """a an the always must should shall do does may can be is are use using prefer keep any all
    again longer now please we it its to of allow allowed enable enabled""".split()  # noqa: SIM905
)
_CJK_NEGATIONS = r"不要|不得|不能|禁止|切勿|不|勿|ない|ません|않|금지|말 ?것|마세요|마라"
_CJK_IDLE_WORDS = r"必须|必須|总是|總是|始终|一律|必ず|常に|반드시|항상"
# A negation from one of these on says where a rule holds, and does not turn the rule round.
_CONDITIONS = frozenset({"that", "which", "when", "if", "unless", "but", "without"})
# With one of these, the order of the words is part of the meaning.
_DIRECTIONS = frozenset("before after from into to over inside above below than".split())  # noqa: SIM905
_REASON = (
    r"[:;] | [-–—] |,? (?:because|since|so that|as it|or else|otherwise)\b|, (?:so|or|as)\b"
    # Brackets that say where a rule holds are part of it.
    r"| \((?!(?:in|on|for|when|if|unless|except|only|during|with|without)\b)"
)
_LOSER = r"(?i)\b(?:instead of|rather than)\b|, not\b|(?<=`) not(?= `)"
# A number names a thing, as in "429 responses", unless the words around it make it an amount.
_LIMIT = r"\b(?:than|over|under|above|below|beyond|exceeds?|within|most|least|up to) $|[<>]=? $"
_ASSIGNMENT = (
    r"\b(?:is|are|be|uses?|requires?|max|maximum|min|minimum) $"
    r"|\b(?:limit|cap|set|wrap|default|pin)s? (?:\S+ )*(?:to|at|of) $"
    r"|\b(?:uses?|requires?|targets?|built (?:on|with)) (?P<product>\S+) $"
)
_UNIT = (
    r"[\d.]+ ?(?:ms|s|(?:milli)?seconds?|secs?|min|minutes?|h|hours?|days?|weeks?|months?|years?"
    r"|[kmg]i?b|bytes?|px|percent|times|spaces|lines|columns|characters)\b"
)


class Wording(NamedTuple):
    """A text, prepared for comparing its words with another's."""

    text: str
    # Equal for texts that differ only in case and punctuation.
    key: str
    tokens: frozenset[str]
    # The tokens less numbers and the words that only affirm or deny.
    core: frozenset[str]


class Stance(NamedTuple):
    is_negated: bool
    amounts: tuple[str, ...]
    # The words after "instead of".
    loser: frozenset[str]


class Claim(NamedTuple):
    """What a statement is about, less its reason, and what it says of that."""

    topic: frozenset[str]
    stance: Stance


def wording(text: str) -> Wording:
    words = words_of(text)
    key, tokens, plain = " ".join(words) or text, words, words
    if not text.isascii():
        key = re.sub(rf" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) ", "", key)
        tokens, plain = _paired(words), _plain_words(text)
    core = {word for word in plain if not word[0].isdigit()} - _NEGATIONS - _IDLE_WORDS
    return Wording(text, key, frozenset(tokens), frozenset(core))


def similarity(one: Wording, other: Wording) -> float:
    """Return the share of their words that both have."""
    if one.key == other.key:
        return 1.0
    shared = len(one.tokens & other.tokens)
    return shared / (len(one.tokens) + len(other.tokens) - shared) if shared else 0.0


def is_near(one: Wording, other: Wording) -> bool:
    """Say whether two texts are so alike that one may be meant to replace the other."""
    if similarity(one, other) >= NEAR or (one.core and one.core == other.core):
        return True
    # In a short text, one changed word is already a large share.
    size = len(one.tokens)
    return size == len(other.tokens) >= 3 and len(one.tokens & other.tokens) == size - 1


def relation(one: Wording, other: Wording) -> str:
    """Return `duplicate`, `numbers differ`, `opposite` or `similar`."""
    if one.key == other.key:
        return "duplicate"
    differing = one.tokens ^ other.tokens
    if differing and all(word[0].isdigit() for word in differing):
        return "numbers differ"
    return "opposite" if contradict(claim_of(one.text), claim_of(other.text)) else "similar"


def contradict(one: Claim, other: Claim) -> bool:
    """Say whether two claims cannot both hold. This is the one test, for every source."""
    ours, theirs = one.stance, other.stance
    if not one.topic or one.topic != other.topic or len(ours.amounts) != len(theirs.amounts):
        return False
    # Two prohibitions can both hold, unless they set different limits.
    if ours.is_negated and theirs.is_negated and not ours.amounts:
        return False
    return sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1


def overturned(oldest_first: Iterable[Statement]) -> dict[Statement, Statement]:
    """Map each statement to the latest one on its topic, if that contradicts it."""
    # A rule's heading is a part of its topic, so the claim must not end at the heading's colon.
    claims = [
        (
            each,
            claim_of(
                each.text.replace(f"{each.title}: ", f"{each.title} ", bool(each.title)), each.kind
            ),
        )
        for each in oldest_first
    ]
    latest = {claim.topic: (statement, claim) for statement, claim in claims}
    found = {}
    for statement, claim in claims:
        later, later_claim = latest[claim.topic]
        is_same_commit = statement.commit and statement.commit == later.commit
        if contradict(claim, later_claim) and not is_same_commit:
            found[statement] = later
    return found


def repeats(statement: Statement, other: Statement) -> bool:
    """Say whether a statement adds nothing to another. A negation or a number is a difference."""
    own, others = _cues(statement.text), _cues(other.text)
    # One word of its own may be its subject, as in "postal address" beside "email address".
    has_no_more = own and (own == others or (len(own) > 3 and own <= others))
    if not (has_no_more or (statement.file != other.file and _name_one_thing(statement, other))):
        return False
    if re.findall("[0-9]+", statement.text) != re.findall("[0-9]+", other.text):
        return False
    ours, theirs = claim_of(statement.text, statement.kind), claim_of(other.text, other.kind)
    has_same_conditions = ours.topic & _NEGATIONS == theirs.topic & _NEGATIONS
    has_same_sign = ours.stance.is_negated == theirs.stance.is_negated
    if statement.source == other.source == "document":
        has_same_sign = forbids(statement.text) == forbids(other.text)
    return has_same_conditions and has_same_sign and not contradict(ours, theirs)


def forbids(text: str) -> bool:
    """Say whether a text is a ban, or has one after a heading, as in "Tests: Never sleep"."""
    return any(claim_of(part).stance.is_negated for part in text[:_LONGEST_CLAIM].split(": "))


def outright_bans(text: str) -> list[str]:
    """Return each claim of a text that is a ban with no condition, less its reason."""
    found = []
    for sentence in sentences(text.replace(": ", " ")):
        claim = re.split(f"{_REASON}|{_LOSER.removeprefix('(?i)')}", sentence, maxsplit=1)[0]
        # A word such as "when" sets no condition inside a quotation or a piece of code.
        own_words = words_of(re.sub(r'"[^"]*"|`[^`]*`|so that', " ", sentence))
        if forbids(claim) and _CONDITIONS.isdisjoint(own_words):
            found.append(claim)
    return found


def _name_one_thing(statement: Statement, other: Statement) -> bool:
    """Say whether one names most of the code that the other does, and in the same order."""
    own, others = (
        [n for n in s.names.split("\n") if n and "/" not in n] for s in (statement, other)
    )
    shared = [name for name in own if name in others]
    is_most = len(shared) > max(min(len(own), len(others)) * 0.7, 1)
    return is_most and shared == [name for name in others if name in own]


@lru_cache(maxsize=1 << 16)
def claim_of(text: str, kind: str = "") -> Claim:
    """Read a statement's text. Its topic is empty if it says too little to be contradicted."""
    claim = re.split(_REASON, text[:_LONGEST_CLAIM], maxsplit=1)[0]
    winner, *loser = re.split(_LOSER, claim, maxsplit=1)
    words, lost = _plain_words(winner), _stems(_plain_words("".join(loser)))
    end = next((at for at, word in enumerate(words) if word in _CONDITIONS), len(words))
    negations = sum(word in _NEGATIONS for word in words[:end]) + (kind == "rejected")
    if not winner.isascii():
        negations += len(re.findall(_CJK_NEGATIONS, winner))
    is_negated = negations % 2 == 1
    amounts = [] if kind == "rejected" else _amounts(words, winner, is_negated)
    main = [word for word in words[:end] if word not in _NEGATIONS]
    rest = [word for word in (*main, *words[end:]) if word not in amounts]
    topic = _stems(rest) | lost
    # A lone word before a colon is a heading, and a rejected one does not say what it was for.
    if len(topic) == 1 and (kind == "rejected" or ": " in text):
        topic = frozenset()
    elif not lost and (turn := next((word for word in rest if word in _DIRECTIONS), None)):
        topic |= {f"{turn} {each}" for each in _stems(rest[rest.index(turn) + 1 :])}
    return Claim(topic, Stance(is_negated, tuple(amounts), lost))


def _amounts(words: Sequence[str], text: str, is_negated: bool) -> list[str]:
    """Return the numbers for which no other can hold as well."""
    found = []
    for at, word in enumerate(words):
        if not word[0].isdigit():
            continue
        before, after = " ".join(words[:at]) + " ", " ".join(words[at : at + 2])
        # A prohibition forbids one value of many, unless it sets a limit.
        is_set = not is_negated and (re.match(_UNIT, after) or _is_assigned(before, text))
        if is_set or re.search(_LIMIT, before):
            found.append(word)
    return found


def _is_assigned(before: str, text: str) -> bool:
    """Say whether the words before a number make it a value, or a version as in "uses Vue 3"."""
    found = re.search(_ASSIGNMENT, before)
    return found is not None and (not found["product"] or found["product"].title() in text)


def _plain_words(text: str) -> list[str]:
    """Return the words. In unspaced scripts, those that affirm or deny are cut out first."""
    if text.isascii():
        return words_of(text)
    return _paired(words_of(re.sub(f"{_CJK_NEGATIONS}|{_CJK_IDLE_WORDS}", "", text)))


def _paired(words: Iterable[str]) -> list[str]:
    return [pair for word in words for pair in letter_pairs(word)]


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(stem(word) for word in words if word not in _IDLE_WORDS)


_cues = cache(cues)
