"""Match ast-grep patterns, which do not say what language they are written in."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot

from lore.syntax.call_patterns import (
    WILDCARD,
    call_shape,
    find_calls,
    longest_word,
    spanning,
)
from lore.syntax.call_syntax import (
    find_names,
    is_name,
    of_kinds,
    only_looks_like_a_call,
    qualified_spellings,
)
from lore.syntax.languages import (
    JAVASCRIPT_FAMILY,
    LANGUAGES,
    LENIENT,
    contexts_of,
    has_markup,
    main_code,
    markup_code,
)
from lore.text.source import Hit

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")
_DOTS = re.compile(r"(?:(?<=[(,{])|(?<=[(,{] ))(?:\.{2,3}|…)(?=\s*[,)}])")
_DOLLARS = re.compile(r"(?<![\w$])(\$+)(\w*)")
# Every variable starts with a dollar sign in these.
_DOLLAR_VARIABLES = ("php", "bash")
# A name may start with one in these, though few do.
_DOLLAR_NAMES = (*JAVASCRIPT_FAMILY, "ruby", "swift", "java", "scala", "dart", "solidity")
_FAMILIAR_NAMES = re.compile(
    r"\$(?:scope|rootScope|event|el|http|window|document|state|std(?:in|out|err)|\$props|\d)?"
)
# These macros quote their arguments and do not run them.
_QUOTING = ("stringify", "quote", "quote_spanned", "parse_quote", "cfg")
_AS_A_LIST = {":": ",", ";": ",", "=>": ", ", "{": "(", "}": ")"}
_MANY = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?")
# In these languages any words at all parse, as one of these kinds.
_PROSE = {
    "yaml": ("string_scalar", "single_quote_scalar", "double_quote_scalar"),
    "html": ("text", "attribute_name"),
    "json": ("string",),
    "css": ("tag_name",),
}
# A node of such a kind was understood, even if it lies within a syntax error.
_SOUND = re.compile(r"comment|statement|definition|declaration|_item$")


class _MacroBody(NamedTuple):
    root: SgNode
    # These offsets turn a line of the body, and a column on its first line, into the file's.
    lines: int
    columns: int


class Code:
    """One file, parsed."""

    def __init__(self, path: str, text: str, language: str) -> None:
        self.language = language
        self.text = main_code(path, text, language)
        self.root = SgRoot(self.text, language).root()

    def find(self, pattern: str) -> list[Hit]:
        pattern = pattern.strip()
        hits: list[Hit] = []
        for each in (pattern, *qualified_spellings(pattern, self.language, self.text)):
            hits += map(self.hit, _matches(self.root, each, self.language))
            if self.language == "rust" and call_shape(each, "rust"):
                for body in _macro_bodies(self.root, longest_word(each)):
                    hits += [_in_macro(node, body) for node in _matches(body.root, each, "rust")]
        # The set removes duplicates, as both ast-grep and `find_calls` find a plain call.
        return sorted(set(hits), key=lambda hit: (hit.line, hit.column, -len(hit.text)))

    def find_rule(self, config: Any) -> list[Hit]:
        return list(map(self.hit, self.root.find_all(config)))

    def unparsed_lines(self) -> set[int]:
        """Return the lines that hold code which the grammar could not make sense of."""
        lines: set[int] = set()
        for fault in _faults(self.root):
            start, end = span(fault)
            sound = [span(child) for child in fault.children() if _SOUND.search(child.kind())]
            for stop, resume in (*sound, (end, end)):
                if code := self.text[start:stop].strip():
                    first = self.line_at(self.text.index(code, start))
                    lines.update(range(first, first + code.count("\n") + 1))
                start = resume
            if not fault.text():
                lines.add(self.line_at(end))
        return lines

    def comments_with(self, word: str) -> list[Hit]:
        holders = self.root.find_all(regex=re.escape(word))
        return [self.hit(node) for node in holders if "comment" in node.kind()]

    def hit(self, node: SgNode) -> Hit:
        start = span(node)[0]
        line = self.line_at(start)
        return Hit.starting_at(line, start - self._line_starts[line - 1] + 1, node.text().rstrip())

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


def parsed_parts(path: str, text: str, language: str) -> list[Code]:
    """Parse a file in its own language, and then the code in its markup or its macros."""
    parts = [Code(path, text, language)]
    if has_markup(path):
        parts.append(Code("", markup_code(path, text), "tsx"))
    elif language in ("c", "cpp") and (macros := _macros_as_functions(parts[0])):
        parts.append(Code("", macros, language))
    return parts


def span(node: SgNode) -> tuple[int, int]:
    """Return the offsets at which a node starts and ends."""
    # `range` also counts columns, which takes as long as the line is. An edit has only offsets.
    edit = node.replace("")
    return edit.start_pos, edit.end_pos


def parses_anywhere(pattern: str) -> bool:
    return any(is_readable(pattern, language) for language in LANGUAGES)


@cache
def is_readable(pattern: str, language: str) -> bool:
    """Say whether the pattern is valid in the language. A plain call is settled quickly."""
    if language == "html" and is_readable(pattern, "tsx"):
        return True
    is_call = re.fullmatch(r"[A-Za-z_][\w.]*\(\$\$\$\)", pattern) and call_shape(pattern, language)
    return bool(is_call or _is_valid(pattern, language))


def why_dead(pattern: str, languages: Collection[str]) -> str | None:
    """Return why a pattern cannot match what its author meant, with the fix, or else None.

    `languages` are those of the files that the rule reads. With none, any language will do.
    """
    pattern = pattern.strip()
    readers = [language for language in languages or LANGUAGES if _is_valid(pattern, language)]
    # A stray shell script does not make `print($msg)` a pattern for the shell.
    strict = [language for language in readers if language not in LENIENT]
    is_shell = "bash" in readers and not re.search(r"\w\(", pattern)
    if slip := _wildcard_slip(
        pattern, readers if is_shell else strict or set(languages) - {"bash"}
    ):
        return slip
    if not readers or any(_matches_itself(pattern, language) for language in readers):
        return None
    return (
        f"`{pattern}` does not match even the code that it spells out. A wildcard stands for a "
        "whole name, string or expression, never for part of one. Use --forbid-text for a part."
    )


def _wildcard_slip(pattern: str, languages: Collection[str]) -> str | None:
    """Return a message about the first miswritten wildcard, with the corrected pattern."""
    code = _QUOTED.sub(lambda found: '"' * len(found[0]), pattern)
    if number := re.search(r"(?<![\w$])\d{2,8}\$(?![a-z$])", code):
        return f"The shell seems to have turned `$$$` into `{number[0]}`. Use single quotes."
    # Lua passes on its variable arguments as `...`.
    slips = [] if "lua" in languages else [(found, "$$$") for found in _DOTS.finditer(code)]
    for found in _DOLLARS.finditer(code):
        meant = _wildcard_meant(found[1], found[2])
        if meant != found[0] and not _is_real_code(found, languages):
            slips.append((found, meant))
    if not slips:
        return None
    for found, meant in sorted(slips, key=lambda slip: -slip[0].start()):
        pattern = pattern[: found.start()] + meant + pattern[found.end() :]
    return (
        f"`{slips[0][0][0]}` is not a wildcard, so it matches only that exact text. "
        f"Write `{pattern}`, or use --forbid-text if you mean the text."
    )


def _wildcard_meant(dollars: str, name: str) -> str:
    wildcard_name = f"A{name}" if name[:1].isdigit() else name.upper()
    if not name:
        return "$A" if dollars == "$" else "$$$"
    # `$$A` is a wildcard too: it also matches an operator or a keyword.
    is_single = dollars == "$" or (dollars == "$$" and name == wildcard_name)
    return (dollars if is_single else "$$$") + wildcard_name


def _is_real_code(found: re.Match[str], languages: Collection[str]) -> bool:
    if len(found[1]) > 2:
        return False
    before, after = found.string[: found.start()].rstrip(), found.string[found.end() :].lstrip()
    if not found[2]:
        is_argument = before.endswith(("(", ",")) and after.startswith((")", ","))
        return not is_argument
    # `console.log($msg)` parses as PHP, but nobody wrote it for PHP.
    is_dotted_call = re.search(r"\w\.\w+\(", found.string)
    if not is_dotted_call and any(language in _DOLLAR_VARIABLES for language in languages):
        return True
    # `$http.get()` and `this.$emit()` name an API. A lone `$msg` was meant to stand for anything.
    names_an_api = before.endswith(".") or (len(found[2]) > 1 and after.startswith((".", "(")))
    is_name = names_an_api or bool(_FAMILIAR_NAMES.fullmatch(found[0]))
    return is_name and any(language in _DOLLAR_NAMES for language in languages)


def _macro_bodies(root: SgNode, word: str) -> Iterator[_MacroBody]:
    """Yield the macro bodies that contain the word, however deeply they are nested."""
    waiting = [_MacroBody(root, 0, 0)]
    while waiting:
        outer = waiting.pop()
        for macro in outer.root.find_all(kind="macro_invocation", regex=re.escape(word) or "."):
            name, tokens = macro.children()[0].text().rpartition("::")[2], macro.children()[-1]
            if name in _QUOTING or tokens.kind() != "token_tree" or word not in tokens.text():
                continue
            start = tokens.range().start
            columns = start.column + 1 + (outer.columns if start.line == 1 else 0)
            body = _MacroBody(_parse_macro(name, tokens), outer.lines + start.line - 1, columns)
            waiting.append(body)
            yield body


def _parse_macro(name: str, tokens: SgNode) -> SgNode:
    """Parse the arguments, which then start on the second line and keep their columns."""
    code = tokens.text()[1:-1]
    pieces = tokens.children()
    comma = next((piece for piece in pieces if piece.kind() == ","), None)
    if name.endswith("matches") and comma:
        # `Some(x)` after the comma is a pattern, not a call.
        at = comma.range().start.index - pieces[0].range().end.index
        arm = code[at + 1 :].rstrip().rstrip(",")
        return _in_function("match", f"{code[:at]}{{{arm}", "=> ()}")
    as_list, as_block = ("[", code, "]"), ("", code, "")
    for attempt in (as_list, as_block):
        if not (root := _in_function(*attempt)).find(kind="ERROR"):
            return root
    if re.search(r"\b(?:fn|struct|enum)\b", code):
        return root
    return _in_function("[", _as_list(tokens)[1:-1], "]")


def _as_list(tokens: SgNode) -> str:
    """Turn the separators of a macro's own syntax, as in `json!({"a": f(x)})`, into commas."""
    text, offset = list(tokens.text()), tokens.range().start.index
    for token in tokens.find_all(regex=r"^(?:[:;{}]|=>)$"):
        if not token.is_named():
            span = token.range()
            text[span.start.index - offset : span.end.index - offset] = _AS_A_LIST[token.text()]
    return "".join(text)


def _in_function(before: str, code: str, after: str) -> SgNode:
    return SgRoot(f"fn _f() {{ {before}\n{code}\n{after} }}", "rust").root()


def _macros_as_functions(code: Code) -> str:
    """Rewrite each `#define` as a function with its body in place, and blank out all else."""
    kept, at = [], 0
    for macro in of_kinds(code.root, ["preproc_def", "preproc_function_def"]):
        if value := macro.field("value"):
            opening, (start, end) = span(macro)[0], span(value)
            name = re.sub(r".", " ", code.text[opening:start]).replace(" " * 8, "int f(){", 1)
            body = re.sub(r'(?m)\\$|//[^"\n]*$', " ", code.text[start:end])
            kept += [re.sub(r".", " ", code.text[at:opening]), name, body, ";}"]
            at = end
    return "".join(kept)


@cache
def _is_valid(pattern: str, language: str) -> bool:
    pattern = pattern.strip()
    if not WILDCARD.sub("", pattern).strip() or not _is_balanced(pattern):
        return False
    return is_name(pattern, language) or bool(
        _rules(pattern, language) or call_shape(pattern, language)
    )


def _matches(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    if not _is_valid(pattern, language):
        return []
    rules = _rules(pattern, language)
    nodes = (root.find_all(any=rules) if rules else []) + find_calls(root, pattern, language)
    nodes += find_names(root, pattern, language)
    return [node for node in nodes if not only_looks_like_a_call(node, language)]


@cache
def _rules(pattern: str, language: str) -> list[Any]:
    """Return an ast-grep rule for each kind of node that the pattern can be."""
    rules: dict[tuple[str, str], Any] = {}
    for spelling in _spellings(pattern, language):
        for context in contexts_of(language):
            before, _, after = context.partition("§")
            if kind := _kind_between(before, spelling, after, language):
                rule = {"pattern": {"context": before + spelling + after, "selector": kind}}
                if (spelling, kind) not in rules and _is_accepted(rule, language):
                    rules[spelling, kind] = rule
    # Prefer to read it as a call, though in a class the same words would declare a method.
    calls = [rule for (_, kind), rule in rules.items() if re.search("call|invocation", kind)]
    return calls or list(rules.values())


def _matches_itself(pattern: str, language: str) -> bool:
    """Say whether the pattern matches any code that is made by filling in its wildcards."""
    if is_name(pattern, language):
        return True
    for one, many in (("v", "v"), ("v", ""), ("v", "v;"), ("V", "V"), ("$v", "$v"), ("1", "v: 1")):
        sample = WILDCARD.sub(one, _MANY.sub(many, pattern))
        for context in contexts_of(language):
            text = ("<?php " if language == "php" else "") + context.replace("§", sample)
            if Code("", text, language).find(pattern):
                return True
    return False


def _spellings(pattern: str, language: str) -> list[str]:
    """Return the pattern in each style of quotes, which ast-grep treats as different code."""
    found = [pattern]
    if language in ("python", *JAVASCRIPT_FAMILY) and ("'" in pattern) != ('"' in pattern):
        found.append(pattern.translate(str.maketrans("'\"", "\"'")))
    return found


def _kind_between(before: str, pattern: str, after: str, language: str) -> str | None:
    """Return the kind of node that the pattern forms in this context, if it is a single one."""
    stand_in = WILDCARD.sub(lambda found: "v" * len(found[0]), pattern)
    root = SgRoot(before + stand_in + after, language).root()
    start, end = len(before), len(before) + len(pattern)
    if not all(map(_is_harmless, _faults(root))):
        return None
    # A statement may take in the semicolon or line end that the context gives it.
    ends = (end, end + 1) if after in (";", "\n") or after.startswith("; ") else (end,)
    nodes = [node for node in spanning(root, start, ends) if node.is_named()]
    # In a shell any argument is a word, so a lone one stands for a command.
    kinds = [node.kind() for node in nodes if (language, node.kind()) != ("bash", "word")]
    if not kinds or kinds[-1] in ("ERROR", *_PROSE.get(language, ())) or "comment" in kinds[-1]:
        return None
    # A selector takes the first node of its kind, which must not be one of the context's.
    first = root.find(kind=kinds[-1])
    is_ours = first is not None and first.range().start.index == start
    return kinds[-1] if is_ours else None


def _is_harmless(fault: SgNode) -> bool:
    """Say whether a fault is only a wildcard that stands where no name could, or a semicolon."""
    return fault.kind() == ";" or bool(re.fullmatch(r"v+", fault.text()))


def _is_accepted(rule: Any, language: str) -> bool:
    try:
        SgRoot("", language).root().find(**rule)
    except RuntimeError:
        return False
    return True


def _faults(root: SgNode) -> Iterator[SgNode]:
    """Yield the code that the parser skipped, and the empty tokens that it invented to go on."""
    for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]):
        if node.kind() == "ERROR" or not node.is_named() or node.kind().endswith("identifier"):
            yield node


def _in_macro(node: SgNode, body: _MacroBody) -> Hit:
    start = node.range().start
    column = start.column + (body.columns if start.line == 1 else 0)
    return Hit.starting_at(start.line + body.lines + 1, column + 1, node.text().rstrip())


def _is_balanced(pattern: str) -> bool:
    """Say whether the brackets pair up. The shell and YAML would accept half a call as a word."""
    # The second try is for an apostrophe that opens no string.
    for quoted in (r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\\.', r'"(?:\\.|[^"\\])*"'):
        brackets, pairs = re.sub(r'[^][(){}"]', "", re.sub(quoted, "", pattern)), 1
        while pairs:
            brackets, pairs = re.subn(r"\(\)|\[\]|{}", "", brackets)
        if not brackets:
            return True
    return False
