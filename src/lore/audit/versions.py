"""Find the versions that an entry gives, and say whether a manifest agrees with them."""

import re
from typing import NamedTuple

from lore.audit.mentions import Reading, Stance, clause_around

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
_ANY_TIME = (
    r"(?i)\b(?:since|before|in|on|under|until|below|above|from|for|with|through|and|or|to)\s$"
)
_BUILT_ON = (
    r"(?i)\b(?:built|runs?|depends?|rel(?:y|ies)|written|pinned|based|stays?|upgraded|migrated)"
    r"\s(?:\S+\s){0,8}$"
)
_IN_USE = r"(?i)\b(?:us(?:e|es|ing)|requires?|needs?|targets?|pins?|pinned|stays?|keep|is|are|on)\b"
# What may follow a version that opens its clause. Any other word starts a remark about it.
_STILL_OURS = (
    r"(?:with|and|or|plus|for|on|in|as|at|only|via|everywhere|throughout|across|app|project"
    r"|powers|renders|runs|drives|handles|provides|serves|builds|backs|manages|validates|strict"
    r"|minimum|required|lts|(?:is|are) (?:required|needed|pinned|used|the|our|what|in use))\b"
)
_BEFORE_A_SUBJECT = r"(?i)(?:^|\b(?:that|when|while|and|although|though))\s*$"
_ABOUT_OTHERS = r"(?i)(?:users?|consumers?|callers?|clients?|compat\w*|bugs?|upgrade|migration)\b"
_TROUBLE = r"(?i)\b(?:hold|wait|block|break|broke|defer|postpon|incompatib|regress|crash|fail|skip)"
_ELSEWHERE = r"(?i)\b(?:CI|matrix|upstream|other|another|sibling|elsewhere)\b"
_LISTING = r"[`\s,/+]*(?:(?:and|or|to|through)\s+`?)?"


class Stated(NamedTuple):
    """A version, or a list of them such as "Node 18 or 20", of which one must hold."""

    claims: list[Claim]
    words: str
    clause: str
    # If False, the claim counts only against a version that has changed since it was made.
    is_sure: bool


def whole_name(name: str) -> str:
    return rf"(?i)(?<![\w@/.-]){re.escape(name)}(?![\w/]|-(?!based|backed|powered)\w)"


def version_claims(reading: Reading, name: str, *, is_java: bool) -> list[Stated]:
    stated: list[Stated] = []
    text, end = reading.text, 0
    for named in re.finditer(whole_name(name), text):
        found = re.compile(_AFTER_A_NAME).match(text, named.end())
        if not found or reading.stances[found.start("version")] == Stance.DENIED:
            continue
        before, after = text[: found.start("version")], text[found.end() :]
        is_minimum = bool(
            found["operator"] in (">=", "≥")
            or re.match(_MINIMUM_AFTER, after)
            or re.search(_MINIMUM_BEFORE, before)
        )
        version = parse_version(found["version"])
        if version[0] >= 1000:
            continue
        claims = [Claim(version[1:] if is_java and version[:2] == (1, 8) else version, is_minimum)]
        listed = re.findall(r"[0-9.]*[0-9]", re.split(r"[^\s0-9.,/andorthugx–-]", after)[0])
        claims += [
            Claim(parse_version(other), False)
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
            is_sure = (
                reading.is_affirmed(found.start("version"))
                and not (is_remark and re.search(_BEFORE_A_SUBJECT, lead))
                and not re.match(_ABOUT_OTHERS, following.lstrip())
                and _says_it_is_used(text[: named.start()].rstrip("`"), lead, clause, is_minimum)
            )
            words = (named[0] + found[0]).replace("`", "")
            stated.append(Stated(claims, words, clause, is_sure))
        end = found.end()
    return stated


def _says_it_is_used(before: str, lead: str, clause: str, is_minimum: bool) -> bool:
    """Whether the project uses it, unlike in "a bug in Python 3.8" or "blocked by React 19"."""
    if re.search(_ELSEWHERE, lead):
        return False
    if re.search(_TROUBLE, lead if re.search(_IN_USE, lead) else clause):
        return False
    return is_minimum or not re.search(_ANY_TIME, before) or bool(re.search(_BUILT_ON, before))
