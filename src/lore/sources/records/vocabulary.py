"""Define the trailer keys that lore understands, in each convention of writing them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

GUIDANCE = ("Constraint", "Rejected", "Directive")
STATEMENTS = (*GUIDANCE, "Tested", "Not-tested")
REFERENCES = ("Supersedes", "Depends-on", "Related")
WITHDRAWALS = ("Supersedes", "Retires")
LINKS = (*REFERENCES, "Retires", "Squashes")

# Each scale runs from the most reassuring level to the least.
SCALES = {
    "Confidence": ("high", "medium", "low"),
    "Scope-risk": ("narrow", "moderate", "wide"),
    "Reversibility": ("clean", "migration-needed", "irreversible"),
}
SINGLE = ("Lore-id", *SCALES)
KEYS = ("Lore-id", *GUIDANCE, *SCALES, "Tested", "Not-tested", *LINKS, "Applies-to")
KEY_BY_LOWER = {key.lower(): key for key in KEYS}

LORE_ID = r"[0-9a-f]{8}"


def json_key(key: str) -> str:
    return key.lower().replace("-", "_")


def is_lore_id(text: str) -> bool:
    return re.fullmatch(LORE_ID, text) is not None


def split_line_ref(ref: str) -> tuple[str, int | None]:
    """Split `a1b2c3d4.2` into its record and its guidance line. A bare id has no line."""
    record, dot, number = ref.rpartition(".")
    if dot and number.isascii() and number.isdigit() and len(number) < 10:
        return record, int(number)
    return ref, None


def split_rejection(text: str) -> tuple[str, str]:
    alternative, _, reason = text.partition("|")
    return alternative.strip(), reason.strip()


def as_sentence(key: str, value: str) -> str:
    """Return a rejection as `alternative: reason`, and any other value as it is."""
    if key != "Rejected":
        return value
    alternative, reason = split_rejection(value)
    return f"{alternative.rstrip('.:')}: {reason}" if alternative and reason else value


def split_until(directive: str) -> tuple[str | None, str]:
    """Return a directive's `[until:X]` condition, and the rest of it."""
    if directive[:7].lower() != "[until:":
        return None, directive
    condition, closed, rest = directive[7:].partition("]")
    if closed and condition.strip():
        return condition.strip(), rest.strip()
    return None, directive


def until_of(key: str, value: str) -> str | None:
    """Return the condition that ends a guidance line. Only a directive can have one."""
    return split_until(value)[0] if key == "Directive" else None


class Dialect(NamedTuple):
    """How one convention maps onto lore's vocabulary. Its own keys are given in lower case."""

    # The keys that prove a message to be a record in this dialect.
    marks: tuple[str, ...]
    # Each of its keys, with lore's key for the same thing.
    keys: Mapping[str, str]
    # For each key that holds a level, its words with lore's word for the same level.
    levels: Mapping[str, Mapping[str, str]] = {}
    # Whether it writes `key(scope): value`. Such lines can stand among those of any dialect.
    is_scoped: bool = False

    def level_of(self, key: str, written_key: str, value: str) -> str:
        """Return the level that `High.` or `high, because ...` means, or else the value itself."""
        found = re.match(r"([a-z-]+)(?:$|[.,;:。]| [^\w\s]| because\b)", value.lower())
        word = found[1] if found else ""
        word = self.levels.get(written_key.lower(), {}).get(word, word)
        return word if word in SCALES[key] else value


LORE = Dialect(
    marks=("lore-id", "scope-risk", "not-tested", "reversibility"),
    keys=KEY_BY_LOWER,
    levels={"scope-risk": {"broad": "wide"}},
)
_COMMITLORE = Dialect(
    marks=("record-id", "ruled-out"),
    keys={
        **LORE.keys,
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
    },
    levels={
        **LORE.levels,
        "certainty": {"firm": "high", "tentative": "medium", "guess": "low"},
        "blast": {"local": "narrow", "module": "moderate", "system": "wide"},
        "undo": {"easy": "clean", "costly": "migration-needed", "permanent": "irreversible"},
    },
)
_CONTEXTUAL_COMMITS = Dialect(
    marks=("constraint", "rejected"),
    keys={key.lower(): key for key in ("Constraint", "Rejected", "Decision", "Learned", "Intent")},
    is_scoped=True,
)
FOREIGN = (_COMMITLORE, _CONTEXTUAL_COMMITS)

# The foreign dialect that a whole message is read in, by the mark that selects it.
BY_MARK = {mark: each for each in FOREIGN if not each.is_scoped for mark in each.marks}
# The dialect of a `key(scope):` line, by its key.
BY_SCOPED_KEY = {key: each for each in FOREIGN if each.is_scoped for key in each.keys}


# Every record holds one of these words, in some letter case.
_WORDS = {key.lower() for key in (*GUIDANCE, *WITHDRAWALS, "Confidence")}.union(
    *(dialect.marks for dialect in (LORE, *FOREIGN))
)


def may_revert(message: str) -> bool:
    return "evert" in message or "Reapply" in message


def may_hold_memory(message: str) -> bool:
    """Say, without parsing it, whether a message could hold a record or a revert."""
    if may_revert(message):
        return True
    # A key that counts stands below the subject, or after a literal line break in it.
    may_have_keys = ":" in message.strip().partition("\n")[2] or "\\n" in message
    return may_have_keys and any(map(message.lower().__contains__, _WORDS))
