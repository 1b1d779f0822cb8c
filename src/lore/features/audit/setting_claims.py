"""What an entry says about a tool's settings, by their keys or in everyday words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lore.features.audit.code_style import has_no_other_subject, names_code, speaks_of_code
from lore.features.audit.mentions import Reading
from lore.features.audit.stance import Stance

_ON = ("true", "on", "enabled", "yes", "always", "error", "deny", "forbid")
_OFF = ("false", "off", "disabled", "no", "never", "none", "allow", "asneeded")
_WIDTH_KEYS = ("linelength", "maxlinelength", "printwidth", "maxwidth", "linewidth")
_INDENT_KEYS = ("tabwidth", "indentsize", "indentwidth", "tabspaces")
_NOT_CODE = r"(?i)commit|subject|docstring|comment|markdown|yaml|makefile|json|sql|shell|output|csv"
_COUNTED = r"(?i)\b(?:[0-9]+|two|three|four|five|six|several|many|more|browser|open) $"
_PHRASE_END = r"[;,.(]\s|\b(?:and|but|except|while)\b"
_OURS = r"\b(?:package|project|repo|repository|codebase|code) is (?:an? |pure |plain |native )?"
# A pattern, and for each key the value that it stands for; None is the pattern's first group.
_PHRASES: list[tuple[str, dict[str, str | None]]] = [
    (
        r"(?:lines?\b[^.;0-9]{0,40}?|(?:width|wraps?|wrapped|columns?)\b[^.;0-9]{0,20}?)"
        r"\b([6-9][0-9]|[12][0-9][0-9])\b(?!\.[0-9]|\s?(?:lines|%|ms|px))",
        dict.fromkeys(_WIDTH_KEYS),
    ),
    (r"\b([0-9]{2,3})[- ](?:col(?:umn)?s?\b|char\w* (?:lines?|width))", dict.fromkeys(_WIDTH_KEYS)),
    (r"single[- ]quot", {"singlequote": "true", "quotestyle": "single", "quotes": "single"}),
    (r"double[- ]quot", {"singlequote": "false", "quotestyle": "double", "quotes": "double"}),
    (r"\btabs\b|tab[- ]indent", {"usetabs": "true", "hardtabs": "true", "indentstyle": "tab"}),
    (
        r"(?:[0-9]|two|four|with|uses?)[- ]spaces\b|[- ]space indent",
        {"usetabs": "false", "hardtabs": "false", "indentstyle": "space"},
    ),
    (r"\b([248]|two|four)[- ]spaces?\b", dict.fromkeys(_INDENT_KEYS)),
    (rf"{_OURS}(?:ESM|ES modules?)\b", {"type": "module"}),
    (rf"{_OURS}CommonJS", {"type": "commonjs"}),
    (r"\bMSRV\b[^.;0-9]{0,20}(1\.[0-9]+)", {"msrv": None}),
    (r"\b(20[12][0-9]) edition", {"edition": None}),
    (r"\b(LF|CRLF)\b(?: line)? end", {"endofline": None, "lineending": None}),
    (r"coverage\b[^.;0-9]{0,40}([0-9]{2,3}) ?%", {"failunder": None}),
    (r"\b([0-9]{2,3}) ?% (?:\w+ )?coverage", {"failunder": None}),
]
# Each of those, and each switch below, has one of these.
_IN_ANY_PHRASE = r"[0-9]|quot|tab|space|esm|module|commonjs|lf|semicolon|trailing"
# Switches that prose turns off with a negation: "no semicolons".
_SWITCHES = {r"semicolons?": ("semi", "semicolons"), r"trailing commas?": ("trailingcomma",)}
_TURNED_OFF = r"(?i)\b(?:no|not|never|without|omits?|disabled?|disables|non|off|\w+n[’']t)\b"
_LINK = r"[`'\"]*(?:\s*[=:]\s*|\s+(?:(?:is|are|stays?|must|be|set|kept|to|of|at|turned|mode)\s+)*)"


class SettingClaim(NamedTuple):
    value: str
    words: str
    # If False, the claim counts only against a setting that has changed since it was made.
    is_sure: bool


def plain(text: object) -> str:
    """Normalise a key or a value, so that its different spellings compare equal."""
    word = re.sub(r"[\s_'\"`-]", "", str(text).lower())
    return {"two": "2", "four": "4", "tabs": "tab", "spaces": "space"}.get(word, word)


def holds(claimed: str, actual: object) -> bool:
    # A lint rule is a level and then its options: "error, never".
    value = plain(actual).removeprefix("error,").removeprefix("warn,").partition(",")[0]
    if claimed in _ON + _OFF and (claimed in ("true", "false") or isinstance(actual, bool)):
        return (claimed in _OFF) == (value in (*_OFF, "0"))
    return claimed == value or claimed == value.removesuffix(".0")


def phrased_claims(reading: Reading) -> dict[str, list[SettingClaim]]:
    """Return the claims made in everyday words, grouped by the setting's normalised key."""
    found: dict[str, list[SettingClaim]] = {}
    if not re.search(_IN_ANY_PHRASE, reading.text.lower()):
        return found
    is_about_code = not re.search(_NOT_CODE, re.sub(r"\S+\.\w+", "", reading.text))
    for pattern, values in _PHRASES:
        for match in reading.finditer(f"(?i){pattern}"):
            if reading.stances[match.end() - 1] == Stance.DENIED and match[0][-1].isalpha():
                continue
            is_meant = _is_about_setting(reading.text, match, set(values))
            if is_meant is False:
                continue
            is_sure = bool(is_meant) and is_about_code and reading.is_affirmed(match.start())
            words = match[0] + re.split(r"\W", reading.text[match.end() :])[0]
            for key, value in _for_its_subject(values, reading.text, match.start()).items():
                claim = SettingClaim(value or plain(match[1]), words, is_sure)
                found.setdefault(key, []).append(claim)
    for pattern, keys in _SWITCHES.items():
        for match in re.finditer(f"(?i){pattern}", reading.text):
            is_meant = _is_about_setting(reading.text, match, set(keys))
            for key in keys if is_meant is not False else ():
                claim = _switch(reading, match, bool(is_meant) and is_about_code)
                found.setdefault(key, []).append(claim)
    return found


def _is_about_setting(text: str, match: re.Match[str], keys: set[str]) -> bool | None:
    """Whether the phrase is about a setting. None means maybe, which makes the claim unsure."""
    if keys & {"type", "msrv"}:
        return True
    start, end = match.span()
    if match[0].lower() == "tabs" and re.search(_COUNTED, text[max(0, start - 20) : start]):
        return False
    if speaks_of_code(text, start, end):
        return True
    if "usetabs" in keys:
        return None if "indent" in text.lower() else False
    is_seldom_other = keys & {"singlequote", "trailingcomma", "endofline"} or "indent" in text
    return None if is_seldom_other or has_no_other_subject(text, start, end) else False


def keyed_claims(
    reading: Reading, key: str, actual: object, is_tool_named: bool
) -> Iterator[SettingClaim]:
    """Yield claims that name `key`, the last part of a setting's name, even with spaces in it."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*", key)
    for match in re.finditer(rf"(?i)(?<![\w-])-*{'[-_ ]?'.join(words)}(?![\w-])", reading.text):
        starts_code = reading.is_code(match.start()) and reading.text[match.start() - 1] != " "
        is_literal = starts_code or (len(words) > 1 and " " not in match[0])
        if not is_literal and not is_tool_named:
            continue
        # Style sheets and charts have a `max-width` and a `lineWidth` of their own.
        is_shared = plain(key) in ("maxwidth", "linewidth") and match[0] != "max_width"
        if is_shared and not is_tool_named and not names_code(reading.text):
            continue
        after = re.match(rf"{_LINK}([`'\"]*)([\w.+/-]*\w)", reading.text[match.end() :])
        value = plain(after[2]) if after else ""
        is_stated = reading.stances[match.start()] != Stance.DENIED
        words_said = reading.text[match.start() : match.end() + (after.end() if after else 0)]
        is_sure = reading.is_affirmed(match.start()) and (len(words) > 1 or is_tool_named)
        if isinstance(actual, bool):
            if value in ("true", "false", "off", "enabled", "disabled") and is_stated:
                yield SettingClaim(value, words_said, is_sure)
            else:
                yield _switch(reading, match, is_tool_named and (is_literal or key == "strict"))
        elif after and is_stated:
            is_number = not isinstance(actual, str) or actual.isdigit()
            is_value = value[0].isdigit() if is_number else bool(after[1] or "=" in after[0])
            if is_value or not is_number:
                yield SettingClaim(value, words_said, is_sure and is_value)


def stated_values(reading: Reading) -> Iterator[tuple[str, str]]:
    """Yield keys and values such as `timeout: 30` or "`threadCount` is 8", for any tool."""
    key = r"(?<![\w-])(?P<key>[A-Za-z][\w-]{2,})"
    value = r"(?=[`'\"]*(?P<value>[\w.-]*\w))"
    for match in reading.finditer(rf"{key}{_LINK}{value}", "key"):
        is_named = reading.is_code(match.start()) or re.search(r"[a-z][A-Z_-]", match["key"])
        if is_named:
            yield match["key"], match["value"]


def _for_its_subject(values: dict[str, str | None], text: str, at: int) -> dict[str, str | None]:
    """Adapt quote settings to the phrase's subject: JSX has its own, and markup has none."""
    if "singlequote" not in values:
        return values
    phrase = re.split(_PHRASE_END, text[:at])[-1] + re.split(_PHRASE_END, text[at:])[0]
    if re.search(r"(?i)\b[jt]sx\b", phrase):
        return {f"jsx{key}": value for key, value in values.items()}
    return {} if re.search(r"(?i)\b(?:html|xml|attributes?|props)\b", phrase) else values


def _switch(reading: Reading, match: re.Match[str], is_sure: bool) -> SettingClaim:
    before = re.split(r"[;,.:(]\s|\b(?:and|but|with)\b", reading.text[: match.start()])[-1]
    after = re.split(r"[;,.:(]|\b(?:and|but|so|to|because)\b", reading.text[match.end() :])[0]
    is_off = bool(re.search(_TURNED_OFF, before)) != bool(
        re.match(
            r"(?i)`?(?: \w+){0,3} (?:off|disabled|omitted|not (?:enabled|used|on|set))\b", after
        )
    )
    # "Never turn off X" says that it is on.
    is_off ^= len(re.findall(_TURNED_OFF, before)) == 2
    is_plain = reading.is_affirmed(match.start()) or len(before.split()) <= 3
    said = (before + match[0] + after).strip().replace("`", "")
    return SettingClaim("false" if is_off else "true", said, is_sure and is_plain)
