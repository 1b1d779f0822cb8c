"""Find the versions that an entry gives, and say whether a manifest agrees with them."""

import re
from typing import NamedTuple

from lore.audit.mentions import Reading, clause_around

Version = tuple[int, ...]
_BEYOND = (10**9,)
_TERM = r"(>=|<=|==|~=|~>|!=|[<>=^~])?\s*v?([0-9]{1,9}(?:\.[0-9]{1,9})*)[\w.*+-]*"
_LINK = (
    r"(?:[`'\"*)]*[\s@:=(,]*(?:(?:is|are|at|to|on|of|pinned|locked|held|stays?|kept|set|currently"
    r"|major|minimum|version|versions|release|must|be|least|support|starts|floor|toolchain|crate"
    r"|baseline|requirement|target|level|directive|source)\s+){0,5}[`'\"(]*)"
)
_NUMBER = r"(?P<operator>>=|≥|[=^~]=?)?\s*v?(?P<version>[0-9]{1,4}(?:\.[0-9]{1,4}){0,2})"
# "Redis 5 times" and "Node 2 of the ring" give no version.
_NO_VERSION = (
    r"\.?[0-9]|(?!\.x)[\w%/]|-(?!only|or|and)[a-z]|\s(?:times|seconds?|minutes?|ms|spaces?|workers?"
    r"|edition|threads?|retries|connections?|char|col|[KMG]i?B|requests|tests|files"
    r"|and (?:below|older))"
)
# This excludes the name, so that it is compiled once and not for each dependency.
_AFTER_A_NAME = rf"(?i)(?!\.[a-z_]){_LINK}{_NUMBER}(?!{_NO_VERSION})"
_MINIMUM_AFTER = r"(?:\.x)?`?(?:\+|,? (?:or|and) (?:later|newer|higher|above|up))"
_MINIMUM_BEFORE = r"(?i)\b(?:minimum|at least|oldest|lowest|msrv|floor|down to|back to)\b[^;]*$"
# What may follow a version in use. Any other word starts a remark about it.
_STILL_OURS = (
    r"(?:with|and|or|plus|for|on|in|as|at|only|via|everywhere|throughout|across|app|project"
    r"|powers|renders|runs|drives|handles|provides|serves|builds|backs|manages|validates|strict"
    r"|minimum|required|lts|(?:is|are) (?:required|needed|pinned|used|the|our|what|in use))\b"
)
_NOT_OURS = r"(?i)\b(?:(?:CI|matrix|upstream|other|another|sibling|elsewhere)\b|block|break|crash)"
_LISTING = r"[`\s,/+]*(?:(?:and|or|to|through)\s+`?)?"
# The words that lead up to a version in use, and what may stand between them and it.
_USES = (
    r"\b(?i:us(?:e|es|ing)|requires?|needs?|targets?|pins?|keep|chose|(?:is|are)(?: on| an?)?"
    r"|(?:built|runs?|depends?|rel(?:y|ies)|written|pinned|based|stays?|upgraded|migrated)"
    r" (?:on|in|with|to|at))\b"
)
_OTHER_NAMES = r"(?:`[^`]*`|\W|[A-Z0-9][\w.]*+|(?:and|or|with|plus|the)\b)*+"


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


class Stated(NamedTuple):
    """A version, or a list of them such as "Node 18 or 20", of which one must hold."""

    claims: list[Claim]
    words: str
    clause: str
    # If False, the claim counts only against a version that has changed since it was made.
    is_sure: bool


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
    """Say whether the claim fits. With `is_exact_floor`, a minimum must equal the lowest."""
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


def whole_name(name: str) -> str:
    return rf"(?i)(?<![\w@/.-]){re.escape(name)}(?![\w/]|-(?!based|backed|powered)\w)"


def version_claims(reading: Reading, name: str, *, is_java: bool) -> list[Stated]:
    stated: list[Stated] = []
    text, end = reading.text, 0
    for named in re.finditer(whole_name(name), text):
        found = re.compile(_AFTER_A_NAME).match(text, named.end())
        if not found or reading.is_denied(found.start("version")):
            continue
        before, after = text[: found.start("version")], text[found.end() :]
        is_minimum = bool(
            found["operator"] in (">=", "≥")
            or re.match(_MINIMUM_AFTER, after)
            or re.search(_MINIMUM_BEFORE, before)
        )
        version = _parse_version(found["version"])
        if version[0] >= 1000:
            continue
        claims = [Claim(version[1:] if is_java and version[:2] == (1, 8) else version, is_minimum)]
        listed = re.findall(r"[0-9.]*[0-9]", re.split(r"[^\s0-9.,/andorthugx–-]", after)[0])
        claims += [
            Claim(_parse_version(other), False)
            for other in listed
            if re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]{1,4})*", other)
        ]
        following = re.sub(rf"^(?:{_MINIMUM_AFTER}|(?:\.x)?`?)", "", after)
        is_remark = bool(re.match(rf" (?=[a-z])(?!{_STILL_OURS})", following))
        if stated and not is_remark and re.fullmatch(_LISTING, text[end : named.start()]):
            stated[-1].claims.extend(claims)
        else:
            clause = text[slice(*clause_around(text, named.start()))]
            lead = reading.lead(named.start()).rstrip("`")
            is_ours = not is_remark and _is_in_use(lead, is_minimum)
            is_sure = is_ours and reading.is_affirmed(found.start("version"))
            words = (named[0] + found[0]).replace("`", "")
            stated.append(Stated(claims, words, clause, is_sure))
        end = found.end()
    return stated


def _parse_version(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def _span(terms: str, bare_is_caret: bool) -> Span:
    low: Version = (0,)
    high: Version = _BEYOND
    for operator, digits in re.findall(_TERM, terms):
        version = _parse_version(digits)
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


def _is_in_use(lead: str, is_minimum: bool) -> bool:
    """Say whether these words present the version after them as the project's own."""
    if re.search(_NOT_OURS, lead):
        return False
    opens_clause = re.fullmatch(rf"\W*(?:The |Our |\S+ v?[0-9]{_OTHER_NAMES})?", lead)
    return is_minimum or bool(opens_clause or re.search(rf"{_USES}{_OTHER_NAMES}$", lead))
