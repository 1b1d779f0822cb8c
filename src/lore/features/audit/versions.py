"""Whether a version in prose agrees with a requirement in a manifest."""

import re
from typing import NamedTuple

Version = tuple[int, ...]
_BEYOND = (10**9,)
_TERM = r"(>=|<=|==|~=|~>|!=|[<>=^~])?\s*v?([0-9]{1,9}(?:\.[0-9]{1,9})*)[\w.*+-]*"


class Span(NamedTuple):
    """A range of versions that includes `low` and excludes `high`."""

    low: Version
    high: Version

    @property
    def is_open(self) -> bool:
        return self.high == _BEYOND


class Claim(NamedTuple):
    version: Version
    # True for a claim such as "3.11 or later".
    is_minimum: bool


def parse_version(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def spans_of(requirement: str, *, bare_is_caret: bool = False) -> list[Span]:
    """Return the ranges that a requirement allows. A path, a URL or a tag gives none."""
    requirement = re.sub(r"^npm:.+@|^workspace:", "", requirement.partition(";")[0].strip())
    if not re.match(r"[\s<>=^~!v\[(]*[0-9]", requirement):
        return []
    if ranged := re.fullmatch(r"[\[(]([0-9.]+),\s*([0-9.]*)[\])]|(\S+) - (\S+)", requirement):
        low, high = ranged[1] or ranged[3], ranged[2] or ranged[4]
        requirement = f">={low}" + (f" <={high}" if high else "")
    return [
        _span(part, bare_is_caret) for part in requirement.split("||") if re.search(_TERM, part)
    ]


def agrees(claim: Claim, spans: list[Span], *, is_exact_floor: bool) -> bool:
    """Whether the claim fits. With `is_exact_floor`, a stated minimum must equal the lowest."""
    lowest = min(span.low for span in spans)
    digits = min(len(claim.version), len(lowest)) or 1
    if claim.is_minimum and is_exact_floor:
        return _padded(lowest)[:digits] == _padded(claim.version)[:digits]
    # Small releases change within one requirement, so the claim's patch level is ignored.
    named = claim.version[:2]
    high = _BEYOND if claim.is_minimum else _next(named)
    return any(
        _padded(span.low) < _padded(high) and _padded(named) < _padded(span.high) for span in spans
    )


def _span(terms: str, bare_is_caret: bool) -> Span:
    low: Version = (0,)
    high: Version = _BEYOND
    for operator, digits in re.findall(_TERM, terms):
        version = parse_version(digits)
        operator = operator or ("^" if bare_is_caret else "=")
        if operator not in ("<", "<=", "!="):
            low = max(low, version)
        if operator == "^":
            leading = next((n for n, part in enumerate(version) if part), len(version) - 1)
            high = min(high, _next(version[: leading + 1]))
        elif operator in ("~=", "~>"):
            high = min(high, _next(version[:-1] or version))
        elif operator in ("~", "=", "==", "<="):
            high = min(high, _next(version[:2] if operator == "~" else version))
        elif operator == "<":
            high = min(high, version)
    return Span(low, high)


def _next(version: Version) -> Version:
    return (*version[:-1], version[-1] + 1)


def _padded(version: Version) -> Version:
    return (*version, 0, 0, 0)[:4]
