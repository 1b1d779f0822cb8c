"""Find the paths, symbols and commands that an entry names as part of the project today."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from lore.text.globs import fixed_folder, is_glob
from lore.text.markdown import code_spans, without_code

_CLAUSE_END = re.compile(
    r"[;!?。；，]|(?<!e\.g)(?<!i\.e)(?<!vs)\.(?=\s|$)|:\s|\s[-–—]{1,2}\s|—"
    r"|,?\s(?:but|so|because|since|whereas)\s"
    r"|,\s(?=(?:and\s)?(?:use|uses|using|call|go|run|import|prefer|always|put|keep|add|see|it|they"
    r"|we|which|that|instead|only|now)\b)",
    re.IGNORECASE,
)
_ENDED = r"removed|deleted|dropped|replaced|renamed|rejected|retired|abandoned|superseded|ruled out"
# A verb of change after a negation presumes that its object exists: "never edit X".
_PRESUMING = (
    r"(?:hand-)?edit|modify|change|touch|remove|delete|rename|bypass|skip|break|move|bump|upgrade"
    r"|update|disable|forget|duplicate|reimplement|reorder|lower|raise|loosen|relax|turn|drop"
)
_NOT = r"never|not|cannot|\w+n[’']t|avoid(?:s|ing)?"
_CUES = re.compile(
    # Most places start no word, and this spares them every alternative below.
    r"(?:\b(?=\w)|(?=[()不禁而]))(?:"
    rf"(?P<presumes>\b(?:{_NOT})\s(?:\w+ly\s|ever\s)?(?:{_PRESUMING})(?:ing)?\b)"
    rf"|(?P<past>\b(?:(?:migrat|mov|switch|renam|port|upgrad|bump|chang|convert)\w*\s(?:\S+\s){{0,3}}?"
    r"(?:from|off)|replac(?:e|ed|es|ing)(?!\s(?:by|with)\b)|renamed(?!\sto\b))\b)"
    rf"|(?P<denies>\b(?:{_NOT}|no|nor|neither|nothing|none|without|instead\sof|rather\sthan|unlike"
    r"|in\splace\sof|versus|vs|forbids?|bans?|banned|reject(?:s|ed)|dropp(?:ed|ing)|removed|deleted"
    r"|stop(?:ped)?\susing|formerly|former|previously|originally|used\sto\s(?:be|use|live|have)"
    r"|the\sold|considered|tried|evaluated|supersedes|will|would|plan(?:s|ned)?\sto|planned|until"
    r"|todo)\b|不要|不得|禁止|而不是|而非|不再|不用|不使用)"
    r"|(?P<over>\bover\b)"
    r"|(?P<opens>\b(?:e\.g\.|(?:such\sas|like|for\s(?:example|instance)|if|once|may|might|could"
    r"|optional(?:ly)?|legacy|deprecated|new|create|name[ds]?|usually|typically|their"
    r"|consumers|downstream|patterns?|convention(?:ally)?|of\sthe\sform|option\s[a-d1-4]"
    r"|alternatives?|(?:was|were)(?!\s(?:\w+ly\s)?(?:\w+(?:ed|en)|split|kept|put|built)\b))\b))"
    r"|(?P<place>\b(?:in|inside|under|from|to|into|through|via|for|when|before|after)\b)"
    r"|(?P<resumes>\b(?:outside|except|other\sthan|in\sfavou?r\sof|besides|beyond)\b)"
    r"|(?P<means>\b(?:with|by)\b)|(?P<bracket>[()]))",
    re.IGNORECASE,
)
# These words deny what comes before them.
_DENIED_AFTERWARDS = re.compile(
    rf"\b(?:(?:is|are|was|were|been|got|be)\s(?:\w+ly\s|now\s|being\s)?"
    rf"(?:{_ENDED}|gone|forbidden|banned|prohibited|disallowed|off[- ]limits|unsupported|planned"
    r"|considered|tried|evaluated|too\b)"
    r"|(?:is|are|was|were)(?:\snot|n[’']t|\snever)\s(?:an?\s)?"
    r"(?:allowed|used|permitted|supported|needed|required|committed|dependency|option|available)"
    r"|(?:must|should|may)\s(?:not|never)\sbe\s(?:used|added|imported|called|committed)"
    r"|no\slonger|(?:does|do)(?:\snot|n[’']t)\sexist|used\sto\s(?:be|live|hold)|was|were|would)\b"
    r"(?!\s(?:chosen|picked|selected|adopted|added|introduced|kept|preferred|written|split))",
    re.IGNORECASE,
)
# "Rejected: Redis" and "Never use: a, b" go on past their colon.
_DENYING_LABEL = re.compile(
    r"(?i)\b(?:rejected|forbidden|banned|avoid|never|alternatives?|option(?=\s\w:))(?:\s\w+)?:\s$"
)
_CHOICE = re.compile(
    r"(?i)\b(?:cho[os]+e|chosen|pick|prefer|select|favou?r|adopt|opt|went|use|kept|keep|won|stay)"
)
_CODE_SUFFIXES = frozenset(
    "py pyi pyx ts tsx mts cts js jsx mjs cjs vue svelte rs go java kt kts scala groovy rb php cs "  # noqa: SIM905
    "swift c h cc cpp hpp m mm ex exs lua dart sh bash sql proto graphql tf css scss zig".split()
)
_URL = r"\b[a-z][a-z0-9+]*://[^\s`)]+"
# The patterns for claims are not linear. They see no more than `add` would have accepted, and no
# word too long to be a name.
_LONGEST_READ = 10_000
_UNREAD = rf"{_URL}|(?<![\w:./+-])(?![a-z][a-z0-9+]*://)[\w:./+-]{{200,}}"
_NO_PATH = r"[$<>{}~]|^@|\.\.|^[\w.-]+\.(?:com|org|net|io|in|dev)(?:/|$)"
_PATH_TOKEN = r"(?:[\w@.~*$<>{}/+\\-]++|\[[\w.]+\]|(?<=/)\(\w+\))+"
_BUILT = (
    r"(?:^|/)(?:dist|build|out|target|coverage|node_modules|\.?venv|tmp|\.git|\.lore|logs?)(?:/|$)"
)
_MADE_LATER = r"(?i)\b(?:generat|creat|writ|emit|produc|output|download|ignor|untracked|upstream)"
_OF_REFS = r"(?i)\b(?:branch|tag|label|route|endpoint|image)"
_EXTERNAL = r"(?i)\benv|variable|secret|\bCI\b|export|label|status"
_PLACEHOLDER = (
    r"(?i:(?:^|[^a-z])(?:foo|bar|baz|xxx?|yyy+|nnn+|your|my|some|example|path/to)(?:[^a-z]|$)"
    r"|(?:snake|camel|pascal|kebab|upper|lower|title|mixed)_?ca(?:se|ps)|upper_snake)"
    r"|^(?:[Mm]y|[Ss]ome|[Yy]our)[A-Z]|Foo|Xxx|Something|[a-z]X$"
)
# "Next.js expects X" speaks of any project that has the tool.
_ANY_PROJECTS = r"(?i:\b(?:expects|looks for|discovers|defaults to|by default)\b)"
_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = rf"{_NAME}(?:(?:\.|::|#|->){_NAME})*"
_CODE_SHAPED = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|^_+[A-Za-z]|^[A-Z]{2,}[a-z]{2}")
_KINDS = (
    " class", " function", " method", " struct", " trait", " interface", " helper", " decorator",
    " macro", " enum", " type", " fixture", " hook",
)  # fmt: skip
_VALUED_FLAG = r"(?:--filter|-F|-w|--workspace|-C|--dir|--prefix|workspace)"
# A list of flags must match in only one way, or a failure after it takes exponential time.
_FLAG = rf"{_VALUED_FLAG} (?!-|workspace=)\S+|(?>{_VALUED_FLAG}=\S+|-[\w=-]+)"
_FLAGS = rf"(?:\s+(?:{_FLAG})){{0,20}}"
_RUNNERS = {
    "npm": rf"(?:npm|pnpm|yarn|bun){_FLAGS}(?P<sure>\s+run(?:-script)?)?{_FLAGS}",
    "make": rf"(?P<sure>make){_FLAGS}",
    "just": r"(?P<sure>just)",
    "tox": r"tox(?:\s+run)?\s+(?P<sure>-e)",
    "nox": r"nox\s+(?P<sure>-s|--session)",
    "cargo": r"cargo(?P<sure>$)?",
    "python": r"(?:(?:hatch|pdm|poetry|uv)\s+run|poe)(?P<sure>$)?",
}
_SCRIPT = r"\b(?P<name>\w(?:[\w:./-]*\w)?)(?![\w:*<{=-]*[*<{=])"
_SCRIPT_NOUN = r"(?:script|target|task|recipe|session|env(?:ironment)?|command|entry point)s?"


class Stance(IntEnum):
    """What a text says of a thing: "Chose httpx over requests" affirms one and denies the other."""

    # Rejected, forbidden, past or future: meant to be absent.
    DENIED = 0
    # An example or a condition: it may or may not exist.
    OPEN = 1
    AFFIRMED = 2


class Mention(NamedTuple):
    name: str
    # True if its form and sentence leave no doubt that it should exist. Any other mention counts
    # only if history shows that it did.
    is_sure: bool
    # For a symbol, what it is a member of. For a command, its runner.
    owner: str = ""


class Reading:
    """Finds what an entry's text mentions, leaving out whatever the text denies."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(_UNREAD, lambda word: " " * len(word[0]), text[:_LONGEST_READ])
        self._code: set[int] = set()
        for start, end in code_spans(self.text):
            fence = end - start - len(self.text[start:end].lstrip("`"))
            self._code.update(range(start + fence, end - fence))

    @cached_property
    def stances(self) -> list[Stance]:
        return _stances(self.text)

    def is_code(self, position: int) -> bool:
        return position in self._code

    def is_affirmed(self, position: int) -> bool:
        return self.stances[position] == Stance.AFFIRMED

    def is_denied(self, position: int) -> bool:
        return self.stances[position] == Stance.DENIED

    def lead(self, position: int) -> str:
        """Return the text from the start of the clause up to this position."""
        return self.text[clause_around(self.text, position)[0] : position]

    def finditer(self, pattern: str, group: int | str = 0) -> Iterator[re.Match[str]]:
        """Yield the pattern's matches, less those whose `group` the text denies."""
        found = re.finditer(pattern, self.text)
        return (each for each in found if not self.is_denied(each.start(group)))

    def paths(self) -> Iterator[Mention]:
        for token in re.finditer(_PATH_TOKEN, self.text):
            typed = token[0].rstrip(".").replace("\\", "/").removeprefix("./")
            at = token.start()
            if not ("/" in typed or "." in typed or self.is_code(at)) or re.search(_NO_PATH, typed):
                continue
            name = (fixed_folder(typed) if "*" in typed else typed).strip("/")
            if len(name) >= 3 and re.search("[A-Za-z]", name) and not self.is_denied(at):
                is_folder = typed.endswith("/") or "*" in typed
                yield Mention(f"{name}/" if is_folder else name, self._is_sure_path(typed, at))

    def symbols(self) -> Iterator[Mention]:
        for found in re.finditer(rf"(?<![\w$/.-]){_DOTTED}(?![\w$]*(?:/|-\w|\*))", self.text):
            at, after = found.start(), self.text[found.end() :]
            is_code = self.is_code(at)
            is_call = after.startswith(("(", "!(") if is_code else "()")
            is_marked = is_code or is_call or after.startswith(_KINDS) or not found[0].isalnum()
            if not (is_marked or _CODE_SHAPED.search(found[0])) or self.is_denied(at):
                continue
            if is_code_file(found[0]):
                continue
            opens_code = self.text[:at].rstrip("@").endswith("`")
            is_alone = opens_code and (is_call or after.startswith("`")) if is_code else is_call
            parts = re.findall(_NAME, found[0])
            for number, part in enumerate(parts):
                has_form = bool(_CODE_SHAPED.search(part)) or (is_call and part == parts[-1])
                is_sure = has_form and is_alone and self._is_sure_name(part, at)
                owners = [each for each in parts[:number] if each[0].isupper()][-1:] or parts
                if len(part) >= 3:
                    yield Mention(part, is_sure, owners[0] if number else "")

    def commands(self) -> Iterator[Mention]:
        for runner, start in _RUNNERS.items():
            for found in self.finditer(rf"\b{start}\s+{_SCRIPT}", "name"):
                is_typed = self.is_code(found.start()) or "run" in (found["sure"] or "")
                is_sure = bool(found["sure"]) and is_typed and self.is_affirmed(found.start())
                yield Mention(found["name"], is_sure, runner)
        patterns = [rf"`{_SCRIPT}`"]
        if re.search(_SCRIPT_NOUN, self.text):
            patterns += [
                rf"{_SCRIPT}['\"]? (?:\w+ )?{_SCRIPT_NOUN}\b",
                rf"\b{_SCRIPT_NOUN} {_SCRIPT}",
            ]
        for pattern in patterns:
            yield from (Mention(found["name"], False) for found in self.finditer(pattern, "name"))

    def _is_sure_path(self, typed: str, at: int) -> bool:
        # A bare name may be a product (`Node.js`) or a framework's custom (`urls.py`), so only
        # history tells whether it was a file here.
        is_spelled_out = self.is_code(at) and not re.search(_OF_REFS, self.text)
        return (
            "/" in typed
            and (is_code_file(typed) or is_spelled_out)
            and self.is_affirmed(at)
            and not (is_glob(typed) or typed.startswith("/") or re.search(_BUILT, typed))
            and not re.search(_PLACEHOLDER, typed)
            and not re.search(_MADE_LATER, self.text)
            and not re.search(rf"{_ANY_PROJECTS}\s*(?:\S+\s+){{0,3}}`?$", self.lead(at))
        )

    def _is_sure_name(self, name: str, at: int) -> bool:
        return (
            self.is_affirmed(at)
            and not re.search(_PLACEHOLDER, name)
            and not (name.isupper() and re.search(_EXTERNAL, self.text))
            and not name.endswith("_")
        )


def clause_around(text: str, position: int) -> tuple[int, int]:
    starts = _clause_starts(text)
    after = bisect_right(starts, position)
    return starts[after - 1], starts[after] if after < len(starts) else len(text)


def is_code_file(path: str) -> bool:
    stem, _, suffix = path.rpartition(".")
    return bool(stem) and suffix in _CODE_SUFFIXES


# This is cached because it is called once for each thing that a text mentions.
@lru_cache(maxsize=1)
def _clause_starts(text: str) -> tuple[int, ...]:
    return (0, *(stop.end() for stop in _CLAUSE_END.finditer(without_code(text))))


def _stances(text: str) -> list[Stance]:
    """Return the stance of each character of the text."""
    prose = without_code(text)
    found: list[Stance] = []
    is_continued = False
    for end in [*_clause_starts(text)[1:], len(prose)]:
        clause = prose[len(found) : end]
        found += [Stance.DENIED] * len(clause) if is_continued else _of_clause(clause)
        is_continued = _DENYING_LABEL.search(clause) is not None
    return found


def _of_clause(clause: str) -> list[Stance]:
    found: list[Stance] = []
    stance, is_past = Stance.AFFIRMED, False
    outside: list[Stance] = []
    choice = _CHOICE.search(clause)
    for cue in _CUES.finditer(clause):
        found += [stance] * (cue.start() - len(found))
        kind = cue.lastgroup
        if cue[0] == "(":
            outside.append(stance)
        elif cue[0] == ")":
            stance = outside.pop() if outside else stance
        elif kind in ("denies", "past") or (
            kind == "over" and choice and choice.end() <= cue.end()
        ):
            stance, is_past = Stance.DENIED, kind == "past"
        elif kind == "resumes" or (is_past and cue[0].lower() in ("to", "with", "by")):
            stance, is_past = Stance.AFFIRMED, False
        elif kind == "presumes" or (kind == "place" and not is_past and stance == Stance.DENIED):
            stance = Stance.OPEN
        elif kind == "opens":
            stance = min(stance, Stance.OPEN)
    found += [stance] * (len(clause) - len(found))
    for verb in _DENIED_AFTERWARDS.finditer(clause):
        is_bracketed = clause.rfind("(", 0, verb.start()) > clause.rfind(")", 0, verb.start())
        start = clause.rfind("(", 0, verb.start()) if is_bracketed else 0
        found[start : verb.start()] = [Stance.DENIED] * (verb.start() - start)
    return found
