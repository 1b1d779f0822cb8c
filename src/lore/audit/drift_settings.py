"""Find tool settings that differ from what entries say about them."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lore.audit.finding import CONFLICT, Finding, Subject, place_of
from lore.audit.mentions import Reading
from lore.audit.past import Past
from lore.language.sentences import sentences
from lore.project.facts import Setting, Spot
from lore.project.survey import Survey
from lore.tree import Tree

# "Width" and "tabs" also describe screens and receipts. These words show that code is meant.
_NAMES_CODE = re.compile(
    r"(?i)\b(?:prettier|eslint|biome|oxlint|editorconfig|ruff|isort|flake8|pylint|rustfmt|clippy"
    r"|gofmt|pytest|cargo|rust|crates?|formatters?|linters?|pep ?8|codebase|string literals?"
    r"|source (?:code|files?|lines?)|cod(?:e|ing) (?:style|format\w*)|lines? of code"
    r"|(?:test|branch|line|code) coverage)\b"
)
_CLAUSE_END = re.compile(
    r"(?i)[;.!?,](?:\s|$)|\s[(—–-]|\b(?:and|but|because|since|so|as|except|unless|reason"
    r"|to (?:keep|match|avoid|stay)|for (?:readability|consistency))\b"
)
# Sentences about code style consist of these words.
_STYLE_WORD = re.compile(
    r"(?:a|an|and|but|the|our|we|i|it|is|are|be|has|have|of|at|to|in|on|by|for|with|without|or"
    r"|than|over|up|all|any|each|every|no|not|never|always|only|both|instead|rather|don|does|do|t"
    r"|must|should|shall|may|can|cannot|please|here|everywhere|throughout|across|this|that|new"
    r"|us(?:e|ed|ing)|prefer(?:red)?|chose|keep|kept|stay|stick|take|get|put|add|omit(?:ted)?"
    r"|avoid|write|written|set|require[d]?|enforce[d]?|allow(?:ed)?|forbidden|mandatory|banned"
    r"|limit(?:ed)?|cap(?:ped)?|max|maximum|min|minimum|most|least|under|below|above|exceed|fit"
    r"|go|run|past|beyond|less|more|fewer|long(?:er)?|short(?:er)?|wide[r]?|hard|soft|default"
    r"|standard|strict|consistent(?:ly)?|convention|rule|style|format(?:ted|ting)?|lint|black"
    r"|line|length|width|wrap(?:ped|ping)?|break|col(?:umn)?|char(?:acter)?|print|level|size"
    r"|tab|space|indent\w*|single|double|quote[d]?|semicolon|trailing|comma|two|four|eight"
    r"|lf|crlf|unix|end(?:ing)?|terminate[d]?|edition|coverage|test|ci|fail|floor|threshold"
    r"|code|source|file|string|literal|statement|import|multi(?:line)?|argument|attribute|prop"
    r"|python|typescript|javascript|[jt]sx?|project|repo(?:sitory)?|package|module|team"
    r"|backend|frontend|target|build|off|enabled|disabled|[0-9]+"
    r"|within|per|msrv|esm|es|commonjs|pure|plain|native)s?"
)
_ON = ("true", "on", "enabled", "yes", "always", "error", "deny", "forbid")
_OFF = ("false", "off", "disabled", "no", "never", "none", "allow", "asneeded")
_WIDTH_KEYS = ("linelength", "maxlinelength", "printwidth", "maxwidth", "linewidth")
_INDENT_KEYS = ("tabwidth", "indentsize", "indentwidth", "tabspaces")
_NOT_CODE = r"(?i)commit|subject|docstring|comment|markdown|yaml|makefile|json|sql|shell|output|csv"
# With one of these, a phrase counts against a setting that changed, whatever its subject.
_SELDOM_OTHER = r"(?i)quot|indent|trailing comma|\b(?:CR)?LF\b|\bMSRV\b"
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
_SETTINGS_FILE = re.compile(
    r"(?<![.-]lock)\.(?:jsonc?|ya?ml|toml|xml|ini|cfg|conf|properties|gradle|kts)$|rc$|[./]config\.\w+$"
)
_ALIASES = {"typescript": "typescript|tsconfig|tsc|ts", "cargo": "cargo|rust|crate"}


class _Claim(NamedTuple):
    value: str
    words: str
    # If False, the claim counts only against a setting that has changed since it was made.
    is_sure: bool


def differing_settings(
    subjects: Sequence[Subject], survey: Survey, past: Past
) -> Iterator[Finding]:
    by_key: dict[str, list[Setting]] = {}
    for setting in survey.settings:
        if not setting.key.startswith("overrides."):
            by_key.setdefault(_plain(_leaf(setting)), []).append(setting)
    earlier = cache(lambda file: past.surveys(lambda path: path == file))

    def agreed_before(subject: Subject, setting: Setting, claims: list[_Claim]) -> bool:
        return any(
            old[:2] == setting[:2] and _agrees(claims, old) and past.follows(change, subject.entry)
            for change, before in earlier(setting.spot.file)
            for old in before.settings
        )

    for subject in subjects if by_key else ():
        judged = list(_judged(subject, by_key))
        for setting, claims in judged:
            if _agrees(claims, setting):
                continue
            # "Single quotes" is true of a project if one of its formatters says so.
            rivals = [other for other, theirs in judged if theirs[0].words == claims[0].words]
            is_lone = not any(_agrees(theirs, o) for o, theirs in judged if o in rivals)
            is_sure = is_lone and any(claim.is_sure for claim in claims)
            if is_sure or agreed_before(subject, setting, claims):
                actual = f"{setting.spot} has {setting.key} = {json.dumps(setting.value)}"
                said = f'{place_of(subject.entry)} says "{claims[0].words}"'
                yield Finding(CONFLICT, subject.entry, f"{actual}, and {said}", setting.spot[:1])
                break


def changed_values(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    """Yield conflicts for tools that the scanner does not know, if history shows a change."""
    stated = cache(lambda: [(s, *pair) for s in subjects for pair in stated_values(s.reading)])
    for change, content in past.contents(lambda path: bool(_SETTINGS_FILE.search(path))):
        if change.path not in tree:
            continue
        old = content.decode(errors="replace")
        for subject, key, value in stated():
            if key not in old or value not in old:
                continue
            assigned = rf"(?<![\w-]){re.escape(key)}['\"]?\s*[=:>]\s*['\"]?([\w.-]*\w)"
            if value not in re.findall(assigned, old) or not subject.sees(change.path):
                continue
            ((_, now),) = tree.contents([change.path])
            text = now.decode(errors="replace") if isinstance(now, bytes) else ""
            found = list(re.finditer(assigned, text))
            is_changed = found and value not in (each[1] for each in found)
            if is_changed and past.follows(change, subject.entry):
                spot = Spot(change.path, text.count("\n", 0, found[0].start()) + 1)
                said = f"{place_of(subject.entry)} says {value}"
                evidence = f"{spot} has {key} = {found[0][1]}, and {said}"
                yield Finding(CONFLICT, subject.entry, evidence, (change.path,))


def phrased_claims(reading: Reading) -> dict[str, list[_Claim]]:
    """Return the claims made in everyday words, grouped by the setting's normalised key."""
    found: dict[str, list[_Claim]] = {}
    if not re.search(_IN_ANY_PHRASE, reading.text.lower()):
        return found
    is_all_code = not re.search(_NOT_CODE, re.sub(r"\S+\.\w+", "", reading.text))
    for pattern, values in _PHRASES:
        for match in reading.finditer(f"(?i){pattern}"):
            if reading.is_denied(match.end() - 1) and match[0][-1].isalpha():
                continue
            is_code = _is_about_code(reading.text, match)
            if not (is_code or re.search(_SELDOM_OTHER, reading.text)):
                continue
            is_sure = is_code and is_all_code and reading.is_affirmed(match.start())
            words = match[0] + re.split(r"\W", reading.text[match.end() :])[0]
            for key, value in _for_its_subject(values, reading.text, match.start()).items():
                claim = _Claim(value or _plain(match[1]), words, is_sure)
                found.setdefault(key, []).append(claim)
    for pattern, keys in _SWITCHES.items():
        for match in re.finditer(f"(?i){pattern}", reading.text):
            is_code = _is_about_code(reading.text, match)
            if is_code or re.search(_SELDOM_OTHER, reading.text):
                claim = _switch(reading, match, is_code and is_all_code)
                for key in keys:
                    found.setdefault(key, []).append(claim)
    return found


def keyed_claims(
    reading: Reading, key: str, actual: object, is_tool_named: bool
) -> Iterator[_Claim]:
    """Yield claims that name `key`, the last part of a setting's name, even with spaces in it."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*", key)
    for match in re.finditer(rf"(?i)(?<![\w-])-*{'[-_ ]?'.join(words)}(?![\w-])", reading.text):
        starts_code = reading.is_code(match.start()) and reading.text[match.start() - 1] != " "
        is_literal = starts_code or (len(words) > 1 and " " not in match[0])
        if not is_literal and not is_tool_named:
            continue
        # Style sheets and charts have a `max-width` and a `lineWidth` of their own.
        is_shared = _plain(key) in ("maxwidth", "linewidth") and match[0] != "max_width"
        if is_shared and not is_tool_named and not _NAMES_CODE.search(reading.text):
            continue
        after = re.match(rf"{_LINK}([`'\"]*)([\w.+/-]*\w)", reading.text[match.end() :])
        value = _plain(after[2]) if after else ""
        is_stated = not reading.is_denied(match.start())
        words_said = reading.text[match.start() : match.end() + (after.end() if after else 0)]
        is_sure = reading.is_affirmed(match.start()) and (len(words) > 1 or is_tool_named)
        if isinstance(actual, bool):
            if value in ("true", "false", "off", "enabled", "disabled") and is_stated:
                yield _Claim(value, words_said, is_sure)
            else:
                yield _switch(reading, match, is_tool_named and (is_literal or key == "strict"))
        elif after and is_stated:
            is_number = not isinstance(actual, str) or actual.isdigit()
            is_value = value[0].isdigit() if is_number else bool(after[1] or "=" in after[0])
            if is_value or not is_number:
                yield _Claim(value, words_said, is_sure and is_value)


def stated_values(reading: Reading) -> Iterator[tuple[str, str]]:
    """Yield keys and values such as `timeout: 30` or "`threadCount` is 8", for any tool."""
    key = r"(?<![\w-])(?P<key>[A-Za-z][\w-]{2,})"
    value = r"(?=[`'\"]*(?P<value>[\w.-]*\w))"
    for match in reading.finditer(rf"{key}{_LINK}{value}", "key"):
        is_named = reading.is_code(match.start()) or re.search(r"[a-z][A-Z_-]", match["key"])
        if is_named:
            yield match["key"], match["value"]


def _is_about_code(text: str, phrase: re.Match[str]) -> bool:
    """Say whether the entry names a formatter or the like, or the sentence has no other subject."""
    said = sentences(text[: phrase.end()])[-1].rpartition("; ")[2]
    said += _CLAUSE_END.split(text[phrase.end() :])[0]
    words = re.findall(r"[^\W_]+", re.sub(r"`[^`]*`|\S+[./]\w\S*", " ", said.lower()))
    return bool(_NAMES_CODE.search(text)) or all(map(_STYLE_WORD.fullmatch, words))


def _plain(text: object) -> str:
    """Normalise a key or a value, so that its different spellings compare equal."""
    word = re.sub(r"[\s_'\"`-]", "", str(text).lower())
    return {"two": "2", "four": "4", "tabs": "tab", "spaces": "space"}.get(word, word)


def _holds(claimed: str, actual: object) -> bool:
    # A lint rule is a level and then its options: "error, never".
    value = _plain(actual).removeprefix("error,").removeprefix("warn,").partition(",")[0]
    if claimed in _ON + _OFF and (claimed in ("true", "false") or isinstance(actual, bool)):
        return (claimed in _OFF) == (value in (*_OFF, "0"))
    return claimed == value or claimed == value.removesuffix(".0")


def _for_its_subject(values: dict[str, str | None], text: str, at: int) -> dict[str, str | None]:
    """Adapt quote settings to the phrase's subject: JSX has its own, and markup has none."""
    if "singlequote" not in values:
        return values
    phrase = re.split(_PHRASE_END, text[:at])[-1] + re.split(_PHRASE_END, text[at:])[0]
    if re.search(r"(?i)\b[jt]sx\b", phrase):
        return {f"jsx{key}": value for key, value in values.items()}
    return {} if re.search(r"(?i)\b(?:html|xml|attributes?|props)\b", phrase) else values


def _switch(reading: Reading, match: re.Match[str], is_sure: bool) -> _Claim:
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
    return _Claim("false" if is_off else "true", said, is_sure and is_plain)


def _judged(
    subject: Subject, by_key: dict[str, list[Setting]]
) -> Iterator[tuple[Setting, list[_Claim]]]:
    """Yield each setting that the entry mentions, with the entry's claims about it."""
    phrased, squeezed = phrased_claims(subject.reading), _plain(subject.lowered)
    keys = [key for key in by_key if key in phrased or (len(key) > 2 and key in squeezed)]
    tools = {setting.tool for settings in by_key.values() for setting in settings} if keys else ()
    named = {
        tool
        for tool in tools
        if re.search(rf"\b(?:{_ALIASES.get(tool, re.escape(tool))})\b", subject.lowered)
    }
    for key in keys:
        settings = [setting for setting in by_key[key] if setting.tool in named] or by_key[key]
        for setting in subject.closest(settings):
            is_named = setting.tool in named or subject.names_file(setting.spot.file)
            keyed = keyed_claims(subject.reading, _leaf(setting), setting.value, is_named)
            claims = [*phrased.get(key, ()), *keyed]
            if named - {"typescript", "cargo"} and not is_named:
                claims = [claim._replace(is_sure=False) for claim in claims]
            if claims:
                yield setting, claims


def _leaf(setting: Setting) -> str:
    return setting.key.rpartition(".")[2]


def _agrees(claims: list[_Claim], setting: Setting) -> bool:
    return any(_holds(claim.value, setting.value) for claim in claims)
