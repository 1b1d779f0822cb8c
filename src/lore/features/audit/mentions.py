"""The paths, symbols and commands that an entry names."""

import re
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

from lore.features.audit.stance import Stance, clause_around, stances
from lore.text.code_spans import code_spans
from lore.text.globs import fixed_folder, is_glob

CODE_SUFFIXES = frozenset(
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
# "Django uses X" and "Next.js expects X" speak of any project that has the tool.
_ANY_PROJECTS = r"(?i:\b(?:expects|looks for|discovers|defaults to|by default)\b)"
_A_TOOLS = r"\b(?:uses|has|have|reads|loads|provides|ships|needs|wants)\s|\w[’']s\s"
# These give a meaning to a file's name, in whatever folder and whether or not it exists yet.
_FRAMEWORKS = r"\b(?:Django|Flask|Rails|Next\.js|Nuxt|SvelteKit|Remix|Sphinx|pytest|Cargo)\b"
_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = rf"{_NAME}(?:(?:\.|::|#|->){_NAME})*"
_CODE_SHAPED = r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|^_+[A-Za-z]|^[A-Z]{2,}[a-z]{2}"
_KINDS = (
    r"class|function|method|struct|trait|interface|helper|decorator|macro|enum|type|fixture|hook"
)
_AFTER_NAME = re.compile(rf"\(\)| (?:{_KINDS})")
_MAY_NAME_CODE = rf"[`_(#]|\w[A-Z]|\.\S|::|->| (?:{_KINDS})"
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
_RUNNER_NAMES = "npm|yarn|bun|make|just|[tn]ox|cargo|run|poe"
_MAY_NAME_COMMAND = f"`|{_RUNNER_NAMES}|script|target|task|recipe|session|env|command|entry point"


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
        self.text = text[:_LONGEST_READ]
        if "://" in text or len(text) >= 200:
            self.text = re.sub(_UNREAD, lambda word: " " * len(word[0]), self.text)
        self._code: set[int] = set()
        for start, end in code_spans(self.text) if "`" in text else ():
            fence = end - start - len(self.text[start:end].lstrip("`"))
            self._code.update(range(start + fence, end - fence))

    @cached_property
    def stances(self) -> list[Stance]:
        return stances(self.text)

    def is_code(self, position: int) -> bool:
        return position in self._code

    def is_affirmed(self, position: int) -> bool:
        return self.stances[position] == Stance.AFFIRMED

    def lead(self, position: int) -> str:
        """Return the text from the start of the clause up to this position."""
        return self.text[clause_around(self.text, position)[0] : position]

    def finditer(self, pattern: str, group: int | str = 0) -> Iterator[re.Match[str]]:
        found = re.finditer(pattern, self.text)
        return (each for each in found if self.stances[each.start(group)] != Stance.DENIED)

    def paths(self, known: Container[str] = ()) -> Iterator[Mention]:
        """Less the `known` ones, whose sentences need then not be read."""
        if not re.search(r"[/\\`]|\.\S", self.text):
            return
        for token in re.finditer(_PATH_TOKEN, self.text):
            if token[0].isalnum() and not self.is_code(token.start()):
                continue
            typed = token[0].rstrip(".").replace("\\", "/").removeprefix("./")
            if typed in known or not ("/" in typed or "." in typed or self.is_code(token.start())):
                continue
            if self.stances[token.start()] == Stance.DENIED:
                continue
            is_code = self.is_code(token.start())
            if re.search(_NO_PATH, typed) or not (is_code or re.search("[./]", typed)):
                continue
            name = (fixed_folder(typed) if "*" in typed else typed).strip("/")
            if len(name) < 3 or not re.search("[A-Za-z]", name):
                continue
            is_source = name.rpartition(".")[2] in CODE_SUFFIXES and "." in name[1:]
            if "/" in typed:
                has_form = not is_glob(typed) and (
                    is_source or (is_code and not re.search(_OF_REFS, self.text))
                )
            else:
                # `Node.js` and `_test.go` are no files, and `config.yaml` may be a user's.
                has_form = (
                    is_code and is_source and not re.search(r"^[._][^_]|\.(?:js|[chm])$", name)
                ) and not re.search(_FRAMEWORKS, self.text)
            others = _ANY_PROJECTS if "/" in typed else f"{_ANY_PROJECTS}|{_A_TOOLS}"
            is_sure = (
                has_form
                and self.is_affirmed(token.start())
                and not re.search(rf"(?:{others})\s*(?:\S+\s+){{0,3}}`?$", self.lead(token.start()))
                and not (re.search(_MADE_LATER, self.text) or typed.startswith("/"))
                and not re.search(_BUILT, name)
                and not re.search(_PLACEHOLDER, name)
            )
            yield Mention(name + "/" * (typed.endswith("/") or "*" in typed), is_sure)

    def symbols(self) -> Iterator[Mention]:
        if not re.search(_MAY_NAME_CODE, self.text):
            return
        for found in re.finditer(rf"(?<![\w$/.-]){_DOTTED}(?![\w$]*(?:/|-\w|\*))", self.text):
            is_plain = (
                found[0].isalpha() and found[0][1:].islower() and not self.is_code(found.start())
            )
            if is_plain and not _AFTER_NAME.match(self.text, found.end()):
                continue
            if self.stances[found.start()] == Stance.DENIED:
                continue
            parts = re.findall(_NAME, found[0])
            if len(parts) > 1 and parts[-1] in CODE_SUFFIXES:
                continue
            after, is_code = self.text[found.end() :], self.is_code(found.start())
            is_call = re.match(r"!?\(" if is_code else r"\(\)", after) is not None
            is_alone = is_code and self.text[: found.start()].rstrip("@").endswith("`")
            is_alone = is_alone and (is_call or after.startswith("`"))
            for number, part in enumerate(parts):
                is_last = number == len(parts) - 1
                has_form = bool(re.search(_CODE_SHAPED, part)) or (is_call and is_last)
                is_meant = (
                    has_form or is_code or len(parts) > 1 or re.match(rf" (?:{_KINDS})", after)
                )
                if len(part) < 3 or not is_meant:
                    continue
                is_sure = (
                    has_form
                    and (is_alone or (is_call and not is_code))
                    and self.is_affirmed(found.start())
                    and not re.search(_PLACEHOLDER, part)
                    and not (part.isupper() and re.search(_EXTERNAL, self.text))
                    and not part.endswith("_")
                )
                owners = [each for each in parts[:number] if each[0].isupper()][-1:] or parts
                yield Mention(part, is_sure, owners[0] if number else "")

    def commands(self) -> Iterator[Mention]:
        name = r"\b(?P<name>\w(?:[\w:./-]*\w)?)(?![\w:*<{=-]*[*<{=])"
        if not re.search(_MAY_NAME_COMMAND, self.text):
            return
        for runner, start in _RUNNERS.items() if re.search(_RUNNER_NAMES, self.text) else ():
            if not re.search(start, self.text):
                continue
            for found in self.finditer(rf"\b{start}\s+{name}", "name"):
                is_typed = self.is_code(found.start()) or "run" in (found["sure"] or "")
                is_sure = bool(found["sure"]) and is_typed and self.is_affirmed(found.start())
                yield Mention(found["name"], is_sure, runner)
        nouns = r"(?:script|target|task|recipe|session|env(?:ironment)?|command|entry point)s?"
        by_noun = (rf"{name}['\"]? (?:\w+ )?{nouns}\b", rf"\b{nouns} {name}")
        for pattern in (rf"`{name}`", *(by_noun if re.search(nouns, self.text) else ())):
            yield from (Mention(found["name"], False) for found in self.finditer(pattern, "name"))
