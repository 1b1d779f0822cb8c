"""Find where one file breaks a rule, and the lines that may hide a match."""

import re
import sys
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lore.check.result import Violation
from lore.check.rules import Rule, names_dependency
from lore.errors import LoreError
from lore.memory.anchors import Outline
from lore.project.manifests import read_manifest
from lore.sources.bank.entry import split_citation
from lore.sources.mirrors import END, START
from lore.syntax.call_patterns import spelled_words
from lore.syntax.imports import find_imports, telling_word
from lore.syntax.languages import extension_of, has_markup, language_of, script_language
from lore.syntax.patterns import Code, parsed_parts
from lore.syntax.rule_files import whole_rules
from lore.text.globs import names_symbols
from lore.text.source import Excerpts, Hit, find_text, text_expression, unclear_slashes
from lore.tree import Tree

# The other words of a pattern may stand this many lines from its longest one.
_NEAR = 5
# The language is not known, so these are the comments that most languages share.
_COMMENT = re.compile(
    r"""^\s*(?://|[#*%;]+\s|--\s|/\*(?!.*\*/)).*|/\*[^*"']*\*/|\s(?://|#)\s[^"']{0,200}$"""
)
# `a.print(x)` is another function than `print(x)`.
_NO_MEMBER = r"(?:(?<![\w)]\.)|(?<=window\.))"
# After a function's name come its arguments, with or without parentheses, or its type arguments.
_ARGUMENTS = r"""(?=\s*(?:[(`]|<\w|\?\.\()|\s+["'$@]|$)"""
_IMPORTS = re.compile(r"(?i)\b(?:import|require\w*|use|using|include|library|load|open)\b")
# Parsing takes about a second and 50 MB of memory for each MiB.
_LARGEST_PARSED = 10 << 20
MARK = "lore-allow:"
# How a line that is only a comment begins, in a file that is not parsed. JSON has no comments, so
# there a member whose value begins with the mark stands for one.
_COMMENT_LINE = r"""\s*(?:[#;%*'!]|//|--|\.\. |<[!%]|[/(]\*|\{[#%/{]|REM |(?:"[^"]*": *)?"?$)"""


class Breach(NamedTuple):
    rule: Rule
    violation: Violation


class Finding(NamedTuple):
    """A line that breaks a rule, or that may do so if `doubt` says why it was not judged."""

    breach: Breach
    doubt: str | None
    hit: Hit
    # These tell it from others in another version: its file's name today, its whole lines, and
    # the lines beside those.
    home: str
    lines: tuple[str, ...]
    above: str
    below: str

    @property
    def code(self) -> str:
        return self.hit.text if self.breach.rule.parses_code else "\n".join(self.lines)


class CheckedFile:
    """The text of one file. `warnings` gathers what is amiss with its exceptions and symbols."""

    def __init__(self, tree: Tree, path: str, text: str) -> None:
        self._tree, self._path, self._text = tree, path, text
        self.language = language_of(path) or script_language(text)
        self.warnings: list[str] = []
        self._excerpts = Excerpts(text)

    def findings(self, rule: Rule, *, anywhere: bool = False) -> Iterator[Finding]:
        """Yield what a rule finds, with `anywhere` also outside the symbols that it names."""
        entry, hits = rule.entry, list(self._hits(rule))
        if not anywhere and names_symbols(globs := rule.followed or rule.globs):
            hits = [each for each in hits if self._outline.holds(globs, each[0].line)]
            self.warnings += [
                f"{self._path} has no symbol {name}, so {entry.id} holds for the whole file; "
                "`lore audit` says how to repair it"
                for name in self.lost_symbols(rule)
            ]
        lines_hit = {hit.line for hit, _ in hits}
        for hit, doubt in hits:
            comments = self._allow_comments.covering(entry.id, hit, lines_hit)
            reason = next((each.reason for each in comments if each.reason), None)
            if comments and not reason:
                where = f"{self._path}:{comments[0].line}"
                self.warnings.append(f"{where}: `{MARK} {entry.id}` counts only with a reason")
            elif not comments and self._allow_comments.names_in_part(entry.id, hit):
                where = f"{self._path}:{hit.line}"
                self.warnings.append(f"{where}: `{MARK}` needs the whole id, {entry.id}")
            place = hit.column, hit.end_line, hit.end_column
            found = entry.id, self._path, hit.line, ""
            violation = Violation(
                *found, *place, entry.citation, entry.text, reason, advisory=entry.is_advisory
            )
            above, *lines, below = self._padded_lines[hit.line - 1 : hit.end_line + 2]
            breach, doubt = Breach(rule, violation), None if reason else doubt
            yield Finding(breach, doubt, hit, self._path, tuple(lines), above, below)

    def quoted(self, finding: Finding) -> Finding:
        """Fill in the violation's text. `findings` does not, as masking credentials is slow."""
        rule, violation = finding.breach
        shown = violation._replace(text=self._excerpts.of(finding.hit))
        return finding._replace(breach=Breach(rule, shown))

    def lost_symbols(self, rule: Rule) -> list[str]:
        globs = rule.followed or rule.globs
        return self._outline.lost(globs) if names_symbols(globs) else []

    def _hits(self, rule: Rule) -> Iterator[tuple[Hit, str | None]]:
        """Yield the matches, and then the lines that may hide one, each with the cause."""
        name, value, _ = rule.check
        if name == "forbid-text":
            yield from ((hit, None) for hit in self._text_hits(rule))
        elif name == "forbid-dep":
            try:
                yield from ((hit, None) for hit in self._declarations(value))
            except LoreError as error:
                self.warnings.append(f"dependencies were not checked in {error}")
                yield from _suspects(rule, self._text, "the manifest does not parse")
        elif rule.has_words(self._path, self._lowered):
            yield from self._code_hits(rule)
        if not (rule.source or value).isascii() and "\ufffd" in self._text:
            for hit in find_text(text_expression("\ufffd", rule.entry.id), self._text):
                yield hit, "the line is not UTF-8"

    def _text_hits(self, rule: Rule) -> Iterator[Hit]:
        expression = text_expression(rule.check.value, rule.entry.id)
        if advice := unclear_slashes(rule.check.value):
            self.warnings.append(f"{rule.entry.id} takes its slashes for text to find; {advice}")
        if expression.search(self._encoded):
            hits = find_text(expression, self._text)
            yield from (hit for hit in hits if hit.line not in self._mirror_lines)

    def _code_hits(self, rule: Rule) -> Iterator[tuple[Hit, str | None]]:
        # A whole rule names its language, so it is not meant for one that lore cannot parse.
        if (self.language or rule.source) and not rule.knows(self.language):
            return
        if not self.language:
            extension = extension_of(self._path)
            kind = f".{extension} files" if extension else "the language of this script"
            yield from _suspects(rule, self._text, f"lore cannot parse {kind}")
            return
        if not self._is_parsed:
            yield from _suspects(
                rule, self._text, f"lore parses at most {_LARGEST_PARSED >> 20} MiB"
            )
            return
        hits = [hit for code in self._parts for hit in self._matches(rule, code)]
        yield from ((hit, None) for hit in hits)
        if self._unparsed_lines:
            judged = {line for hit in hits for line in range(hit.line, hit.end_line + 1)}
            for hit, cause in _suspects(
                rule, self._text, f"the line does not parse as {self.language}"
            ):
                if hit.line in self._unparsed_lines and hit.line not in judged:
                    yield hit, cause

    def _matches(self, rule: Rule, code: Code) -> list[Hit]:
        name, value, _ = rule.check
        if name == "forbid-rule":
            own = [
                each for each in whole_rules(rule.source) if each.applies(self._path, code.language)
            ]
            return [hit for each in own for hit in code.find_rule(each.config)]
        return code.find(value) if name == "forbid" else find_imports(code, self._path, value)

    def _declarations(self, name: str) -> Iterator[Hit]:
        declared = read_manifest(self._tree, self._path).dependencies
        lines = self._text.split("\n")
        for each in declared:
            if each.group != "indirect" and names_dependency(name, each):
                line = min(max(each.spot.line, 1), len(lines))
                yield Hit.starting_at(line, 1, lines[line - 1])

    @cached_property
    def _mirror_lines(self) -> range:
        """Return the lines of lore's own block, since a mirror file can have any name."""
        lines = self._text.split("\n") if START in self._text else []
        if START not in lines or END not in lines:
            return range(0)
        return range(lines.index(START) + 1, lines.index(END) + 2)

    @cached_property
    def _padded_lines(self) -> list[str]:
        # Equal lines of two versions become one object, so a minified one is compared only once.
        return ["", *map(sys.intern, self._text.split("\n")), "", ""]

    @cached_property
    def _lowered(self) -> str:
        return self._text.lower()

    @cached_property
    def _encoded(self) -> bytes:
        return self._text.encode(errors="replace")

    @property
    def _is_parsed(self) -> bool:
        return bool(self.language) and len(self._text) <= _LARGEST_PARSED

    @cached_property
    def _parts(self) -> list[Code]:
        assert self.language
        return parsed_parts(self._path, self._text, self.language)

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._path, self._text if self._is_parsed else "")

    @cached_property
    def _unparsed_lines(self) -> set[int]:
        return {line for code in self._parts for line in code.unparsed_lines()}

    @cached_property
    def _allow_comments(self) -> "_AllowComments":
        if MARK not in self._text:
            return _AllowComments("", ())
        # JSON has no comments, and those in markup are not parsed.
        is_plain = not self._is_parsed or self.language == "json" or has_markup(self._path)
        return _AllowComments(self._text, None if is_plain else self._parts[0].comments_with(MARK))


class _AllowComment(NamedTuple):
    line: int
    reason: str
    # Whether no code stands before it on its line.
    is_alone: bool


class _AllowComments:
    """The `lore-allow` comments of one file."""

    def __init__(self, text: str, comments: Iterable[Hit] | None) -> None:
        """Read the comments, or every line if `comments` is None because they are unknown."""
        self._found: dict[tuple[str, int], list[_AllowComment]] = {}
        lines = text.split("\n")
        if comments is None:
            for number, line in enumerate(lines, start=1):
                if MARK in line:
                    self._read(line, number, bool(re.match(_COMMENT_LINE, line.split(MARK)[0])))
        for comment in comments or ():
            # JSX wraps a comment in braces.
            opens_line = lines[comment.line - 1][: comment.column - 1].strip() in ("", "{")
            for number, line in enumerate(comment.text.split("\n"), start=comment.line):
                self._read(line, number, opens_line or number > comment.line)

    def covering(self, entry_id: str, hit: Hit, lines_hit: Container[int]) -> list[_AllowComment]:
        """Return the comments that allow a hit. One beside code or a match covers only its line."""
        # A formatter that wraps a call leaves its comment on the last line.
        # A shared entry may be named with or without its set's folder.
        names = dict.fromkeys([entry_id.lower(), entry_id.lower().rpartition(":")[2]])
        above, first, last = (
            [each for name in names for each in self._found.get((name, line), [])]
            for line in (hit.line - 1, hit.line, hit.end_line)
        )
        leading = [each for each in above if each.is_alone and each.line not in lines_hit]
        return [*leading, *first, *last]

    def names_in_part(self, entry_id: str, hit: Hit) -> bool:
        """Say whether a comment beside the match gives only the end of the id."""
        ending = entry_id.lower().rpartition("-")[2]
        return any((ending, line) in self._found for line in (hit.line - 1, hit.line, hit.end_line))

    def _read(self, line: str, number: int, is_alone: bool) -> None:
        for stated in line.split(MARK)[1:]:
            ref, *rest = stated.split(None, 1) or [""]
            reason = re.sub(r"""(?:\*/\}?|-->|[%#]\}|",?)$""", "", "".join(rest).strip())
            key = split_citation(ref.rstrip(":"))[1].lower(), number
            self._found.setdefault(key, []).append(
                _AllowComment(number, reason.strip(" -:"), is_alone)
            )


def _suspects(rule: Rule, text: str, cause: str) -> Iterator[tuple[Hit, str]]:
    """Yield the lines that hold the words which any match must have, each with the cause."""
    name, value, _ = rule.check
    if name != "forbid-rule":
        words = [telling_word(value)] if name == "forbid-import" else spelled_words(value)
        yield from ((hit, cause) for hit in _lines_with(name, value, words, text))
        return
    for words in filter(None, rule.words("")):
        yield from ((hit, cause) for hit in _lines_with("forbid", "", words, text))


def _lines_with(name: str, value: str, words: list[str], text: str) -> Iterator[Hit]:
    longest = max(words, key=len, default="")
    sought = re.compile(_spelling(name, value, longest), 0 if name == "forbid" else re.IGNORECASE)
    lines = text.split("\n")
    for at, line in enumerate(lines):
        found = sought.search(line) and sought.search(_COMMENT.sub(_blank, line))
        if not found:
            continue
        if name == "forbid-import" and not _IMPORTS.search(line):
            continue
        near = "\n".join(lines[max(at - _NEAR, 0) : at + _NEAR + 1])
        if all(has_word(near, word) for word in words if word != longest):
            yield Hit(at + 1, found.start() + 1, at + 1, found.end() + 1, line)


def _spelling(name: str, value: str, word: str) -> str:
    if not word:
        # A pattern such as `$A == $B` has only its signs.
        return re.escape(max(re.split(r"\$+\w*|\s", value), key=len))
    if name != "forbid":
        return rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
    before = _NO_MEMBER if value.startswith(f"{word}(") else ""
    return rf"{before}\b{word}\b" + (_ARGUMENTS if f"{word}(" in value else "")


def _blank(comment: re.Match[str]) -> str:
    return " " * len(comment[0])


def has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<![^\W_]){word}(?![^\W_])", text))
