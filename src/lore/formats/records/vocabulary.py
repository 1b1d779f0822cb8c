"""The trailer keys that lore understands, and their values."""

import re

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
    """`a1b2c3d4.2` as its atom and its guidance line; a bare id has no line."""
    atom, dot, number = ref.rpartition(".")
    if dot and number.isascii() and number.isdigit() and len(number) < 10:
        return atom, int(number)
    return ref, None


def split_rejection(text: str) -> tuple[str, str]:
    alternative, _, reason = text.partition("|")
    return alternative.strip(), reason.strip()


def as_sentence(key: str, value: str) -> str:
    """A rejection reads `alternative: reason`. Other values are sentences already."""
    if key != "Rejected":
        return value
    alternative, reason = split_rejection(value)
    return f"{alternative.rstrip('.:')}: {reason}" if alternative and reason else value


def split_until(directive: str) -> tuple[str | None, str]:
    """A directive's `[until:X]` condition, and the rest of it."""
    if directive[:7].lower() != "[until:":
        return None, directive
    condition, closed, rest = directive[7:].partition("]")
    if closed and condition.strip():
        return condition.strip(), rest.strip()
    return None, directive


def until_of(key: str, value: str) -> str | None:
    """The condition that ends a guidance line. Only a directive can have one."""
    return split_until(value)[0] if key == "Directive" else None
