"""Make recorded text safe and tidy to show."""

import re
from collections.abc import Iterable
from typing import Literal

from lore.errors import LoreError
from lore.text.invisible import defuse
from lore.text.screen import masked, screened

# This matches a run of combining marks. `re` has no class for them, but only two are letters.
_MANY_MARKS = r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64})"


def require_printable(text: str, field: str) -> None:
    """Raise on control characters. Direction marks are allowed, for right-to-left text."""
    if found := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        what = "bytes that are not UTF-8" if found[0] > "\xff" else "a control character"
        raise LoreError(f"{field} holds {what} ({defuse(found[0])})", hint="remove it", field=field)


def one_line(text: str) -> str:
    """Screen a text, and spell out its line breaks."""
    return screened(text).replace("\n", "\\n")


def shortened(text: str, most: int) -> str:
    """Cut a text to `most` characters. It is masked first, so no part of a credential is left."""
    text = masked(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def fold(text: str) -> str:
    """Normalise text, so that case, width and the composition of accents make no difference."""
    return text.lower() if text.isascii() else normalized("NFKC", text).casefold()


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Normalise Unicode in pieces, as Python sorts a run of combining marks in quadratic time."""
    from unicodedata import normalize

    return "".join(normalize(form, piece) for piece in re.split(_MANY_MARKS, text))


def searchable(intent: str, body: str, values: Iterable[str]) -> str:
    """Return the text that `search --text` looks in, with the body's line breaks removed."""
    return fold("\n".join([intent, " ".join(body.split()), *values]))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def describe_lines(ranges: Iterable[tuple[int, int]]) -> str:
    spelled = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in ranges)
    return f"line {spelled}" if spelled.isdigit() else f"lines {spelled}"


def shell_word(text: str) -> str:
    """Return an argument for a suggested command, quoted only if it must be."""
    from shlex import quote

    return quote(f"./{text}" if text.startswith("-") else text)
