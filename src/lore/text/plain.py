"""Prepare text, dates, counts and JSON for comparing and showing."""

import json
import re
import time
from collections.abc import Iterable
from datetime import datetime
from shlex import quote
from typing import Any, Literal
from unicodedata import normalize

from lore.errors import LoreError
from lore.text.screen import defuse, masked, screened

Document = dict[str, Any]

DAY = 86_400
_UNITS = {"d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}
_SPOKEN = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
_SPOKEN |= {"month": _UNITS["m"], "year": _UNITS["y"]}
_END_OF_9999 = 253_402_300_799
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
    return quote(f"./{text}" if text.startswith("-") else text)


def json_text(document: Document | list[Any], indent: int | None = None) -> str:
    """Write a document as JSON in which no control character is raw."""
    return defuse(json.dumps(document, ensure_ascii=False, indent=indent)) + "\n"


def as_document(result: tuple[Any, ...] | Document, *, omit_none: bool = False) -> Document:
    """Return a result as a JSON document, in which every named tuple has become an object.

    With `omit_none`, a named tuple's fields that are None are left out, at every depth.
    """

    def plain(value: Any) -> Any:
        if hasattr(value, "_asdict"):
            fields = value._asdict().items()
            value = {name: each for name, each in fields if each is not None or not omit_none}
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        return value

    return dict(plain(result))


def parse_duration(text: str) -> int | None:
    """Return the seconds in a duration such as `30d`, `2w`, `6m` or `1y`, or None."""
    found = re.fullmatch(r"([0-9]{1,6}) ?([dwmy])", text.strip().lower())
    return int(found[1]) * _UNITS[found[2]] if found else None


def parse_moment(text: str, now: float) -> float | None:
    """Parse an ISO time or date (the start of that local day), `yesterday` or `2 weeks ago`."""
    text = "1 day ago" if text == "yesterday" else text.strip()
    if spoken := re.fullmatch(r"([0-9]{1,6})[ .]([a-z]+?)s?(?:[ .]ago)?", text):
        return now - int(spoken[1]) * _SPOKEN[spoken[2]] if spoken[2] in _SPOKEN else None
    # Without the hyphens, eight digits are as likely to be a commit hash.
    if not re.match(r"[0-9]{4}-[0-9]{2}-", text):
        return None
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return None


def has_ended(period: str, today: str) -> bool | None:
    """Say whether a day or a month lies before today. None if `period` is neither."""
    if not re.fullmatch(r"[0-9]{4}-(?:0[1-9]|1[0-2])(?:-[0-3][0-9])?", period):
        return None
    return period < today[: len(period)]


def iso_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(max(0, min(seconds, _END_OF_9999))))


def iso_day(seconds: int) -> str:
    return iso_time(seconds).partition("T")[0]


def nearest(typed: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """Return the known word that was probably meant, if there is one."""
    from difflib import get_close_matches

    return get_close_matches(typed, list(known), n=1, cutoff=cutoff)
