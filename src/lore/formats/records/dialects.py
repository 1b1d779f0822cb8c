"""Other conventions for the same knowledge, as tables into our vocabulary."""

import re

from lore.formats.records.record import Trailer
from lore.formats.records.vocabulary import KEY_BY_LOWER, SCALES, split_until

COMMITLORE_MARKS = ("record-id", "ruled-out")
COMMITLORE_KEYS = KEY_BY_LOWER | {
    "record-id": "Lore-id",
    "limit": "Constraint",
    "ruled-out": "Rejected",
    "warn": "Directive",
    "verified": "Tested",
    "unverified": "Not-tested",
    "follows": "Related",
    "certainty": "Confidence",
    "blast": "Scope-risk",
    "undo": "Reversibility",
    "expires": "Expires",
}
CONTEXTUAL_KEYS = {
    "constraint": "Constraint",
    "rejected": "Rejected",
    "decision": "Decision",
    "learned": "Learned",
    "intent": "Intent",
}
_LEVEL_SYNONYMS = {
    "scope-risk": {"broad": "wide"},
    "certainty": {"firm": "high", "tentative": "medium", "guess": "low"},
    "blast": {"local": "narrow", "module": "moderate", "system": "wide"},
    "undo": {"easy": "clean", "costly": "migration-needed", "permanent": "irreversible"},
}
# Characters. A long expiry on many directives would grow a message to the square of its size.
_MOST_COPIED = 100_000


def level_of(key: str, written_key: str, value: str) -> str:
    """The level that `High.` or `high, because ...` means; any other value as it is."""
    found = re.match(r"([a-z-]+)(?:$|[.,;:。]| [^\w\s]| because\b)", value.lower())
    word = found[1] if found else ""
    word = _LEVEL_SYNONYMS.get(written_key.lower(), {}).get(word, word)
    return word if word in SCALES[key] else value


def with_expiry(trailers: list[Trailer]) -> list[Trailer]:
    """CommitLore's `Expires`, moved onto the directives that it limits."""
    expiry = next((value for key, value, _ in trailers if key == "Expires"), "")
    if not expiry or all(found.key != "Directive" for found in trailers):
        return trailers
    if len(expiry) * len(trailers) > _MOST_COPIED:
        return trailers
    limited = []
    for key, value, written in trailers:
        if key == "Directive" and value and split_until(value)[0] is None:
            value = written = f"[until:{expiry}] {value}"
        if key != "Expires":
            limited.append(Trailer(key, value, written))
    return limited
