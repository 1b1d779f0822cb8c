"""Dates and durations as users type them, and as results show them."""

import re
import time

DAY = 86_400
_UNITS = {"d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}
_SPOKEN = {"second": 1, "minute": 60, "hour": 3600, "day": DAY, "week": 7 * DAY}
_SPOKEN |= {"month": _UNITS["m"], "year": _UNITS["y"]}
_END_OF_9999 = 253_402_300_799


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
    from datetime import datetime

    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        return None


def has_ended(period: str, today: str) -> bool | None:
    """Whether a day or a month lies before today. None if `period` is neither."""
    if not re.fullmatch(r"[0-9]{4}-(?:0[1-9]|1[0-2])(?:-[0-3][0-9])?", period):
        return None
    return period < today[: len(period)]


def iso_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(max(0, min(seconds, _END_OF_9999))))


def iso_day(seconds: int) -> str:
    return iso_time(seconds).partition("T")[0]
