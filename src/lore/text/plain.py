"""Make recorded text safe and tidy to show."""

import re
from collections.abc import Iterable
from typing import Literal

from lore.errors import LoreError

# Control characters (tab and line feed aside) and the bidirectional controls.
_UNSAFE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_UNSAFE_ASCII = r"[\x00-\x08\x0b-\x1f\x7f]"
# `re` has no class for marks. None is a letter, but for two of half-width katakana.
_MANY_MARKS = r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64})"


def defuse(text: str) -> str:
    """Spell out what a terminal would obey. The spelling is also a valid JSON escape."""
    # The wide character class is slow to compile, and most text has no need of it.
    unsafe = _UNSAFE_ASCII if text.isascii() else _UNSAFE
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", text)


def require_printable(text: str, field: str) -> None:
    """Direction marks pass: right-to-left text needs them, and they are defused when shown."""
    if found := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        what = "bytes that are not UTF-8" if found[0] > "\xff" else "a control character"
        raise LoreError(f"{field} holds {what} ({defuse(found[0])})", hint="remove it", field=field)


def one_line(text: str) -> str:
    return text if text.isprintable() else defuse(text).replace("\n", "\\n")


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def fold(text: str) -> str:
    """One spelling for text that differs only in case, width or how its accents are composed."""
    if text.isascii():
        return text.lower()
    return normalized("NFKC", text).casefold()


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so a long run goes in pieces."""
    from unicodedata import normalize

    return "".join(normalize(form, piece) for piece in re.split(_MANY_MARKS, text))


def searchable(intent: str, body: str, values: Iterable[str]) -> str:
    """What `search --text` looks in. A phrase is found even where the body wraps inside it."""
    return fold("\n".join([intent, " ".join(body.split()), *values]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def describe_lines(ranges: Iterable[tuple[int, int]]) -> str:
    spelled = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in ranges)
    return f"line {spelled}" if spelled.isdigit() else f"lines {spelled}"


def shell_word(text: str) -> str:
    """An argument of a suggested command, quoted only if it must be."""
    from shlex import quote

    return quote(f"./{text}" if text.startswith("-") else text)
