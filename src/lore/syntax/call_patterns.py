"""Match a pattern that holds a call against every spelling of that call.

ast-grep compares trees token by token, so a type argument, a `?.` or one comma less defeats it.
Here a call is compared as a name and a list of arguments.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from ast_grep_py import SgNode, SgRoot

from lore.syntax.call_syntax import Call, Part, bare_ruby_calls, members, of_kinds, read_call
from lore.syntax.languages import CALL_KINDS, JAVASCRIPT_FAMILY, contexts_of

# Wildcards are parsed as names that every grammar accepts.
_ONE, _MANY = "lore_one_", "lore_many_"
_IS_ONE = re.compile(rf"{_ONE}(\w*)")
_IS_MANY = re.compile(rf"{_MANY}(\w*)(?:: 0)?;?")
WILDCARD = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*")
_TOKEN = re.compile(WILDCARD.pattern + r"|[][(){}:]")
_STRING = re.compile(r"""(?is)([a-z@]*)#*("{3}|'{3}|["'`])(.*)\2#*""")
_KEYED = (
    *("keyword_argument", "pair", "named_argument", "keyed_element", "field_initializer"),
    *("argument", "value_argument", "field"),
)
_BLOCK_IS_AN_ARGUMENT = ("kotlin", "swift", "scala")
_RUBY_BLOCKS = ("block", "do_block")

# The code that each named wildcard has stood for so far.
_Bound = dict[str, str]


@cache
def call_shape(pattern: str, language: str) -> SgNode | None:
    """Return the pattern's syntax tree in a language, or None if it holds no call there."""
    calls = CALL_KINDS.get(language, [])
    if not calls:
        return None
    holders = []
    for code in dict.fromkeys(_with_names(pattern, keyed) for keyed in ("", "{", "{:")):
        for context in contexts_of(language):
            node = _node_in(context, code, language)
            if node and node.kind() in calls:
                return node
            if node and of_kinds(node, calls):
                holders.append(node)
    return holders[0] if holders else None


def find_calls(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    shape = call_shape(pattern, language)
    if shape is None:
        return []
    call = read_call(shape, language)
    kinds = CALL_KINDS.get(language, []) if call else [shape.kind()]
    # The parser's own search passes over most calls far quicker than a comparison here could.
    calls = of_kinds(root, kinds, regex=f"(?i){longest_word(pattern)}")
    comparison = _Comparison(language)
    found = [node for node in calls if comparison.same(shape, node, {})]
    is_one_word = call and len(call.name) == 1 and not call.blocks
    if language == "ruby" and call and is_one_word and all(map(_as_many, call.arguments)):
        found += bare_ruby_calls(root, _text(call.name[0]))
    return found


@cache
def spelled_words(pattern: str) -> list[str]:
    """Return the words that any match of the pattern must have."""
    return re.findall(r"\w+", WILDCARD.sub(" ", pattern))


def longest_word(pattern: str) -> str:
    return max(spelled_words(pattern), key=len, default="")


def spanning(node: SgNode, start: int, ends: Sequence[int]) -> Iterator[SgNode]:
    """Yield the nodes that run from the offset to one of the ends, outer ones first."""
    for child in node.children():
        first, last = child.range().start.index, child.range().end.index
        if first == start and last in ends:
            yield child
        if first <= start and min(ends) <= last:
            yield from spanning(child, start, ends)


class _Comparison:
    """Compare a pattern with code. Each method takes a piece of the one, then of the other."""

    def __init__(self, language: str) -> None:
        self._language = language

    def same(self, wanted: SgNode, node: SgNode, bound: _Bound) -> bool:
        wanted, node = _innermost(wanted), _innermost(node)
        if wildcard := _IS_ONE.fullmatch(wanted.text()):
            return _bind(wildcard[1], node.text(), bound)
        if _as_many(wanted):
            return True
        if (literal := _string_value(wanted)) is not None:
            other = _string_value(node)
            if other is not None and (wildcard := _IS_ONE.fullmatch(literal)):
                return _bind(wildcard[1], other, bound)
            return literal == other
        if wanted.is_leaf():
            return wanted.text() == node.text()
        if call := read_call(wanted, self._language):
            other_call = read_call(node, self._language)
            return other_call is not None and self._same_call(call, other_call, bound)
        if _is_keyed(wanted) and _is_keyed(node):
            return self._same_pair(members(wanted.children()), members(node.children()), bound)
        ours, theirs = members(wanted.children()), members(node.children())
        if self._language == "ruby" and {wanted.kind(), node.kind()} <= set(_RUBY_BLOCKS):
            return self._same_list(ours[1:-1], theirs[1:-1], bound)
        return wanted.kind() == node.kind() and self._same_list(ours, theirs, bound)

    def _same_call(self, wanted: Call, call: Call, bound: _Bound) -> bool:
        if not self._same_name(wanted.name, call.name, bound):
            return False
        arguments = wanted.arguments + wanted.blocks
        if call.blocks and self._same_list(arguments, call.arguments + call.blocks, bound):
            return True
        if call.blocks and self._language in _BLOCK_IS_AN_ARGUMENT:
            return False
        return self._same_list(arguments, call.arguments, bound)

    def _same_name(self, wanted: list[Part], parts: list[Part], bound: _Bound) -> bool:
        # A decoration counts only if the pattern spells it out, as in `f<any>($$$)`.
        spelled = {None, *(part.decoration for part in wanted)}
        parts = [part for part in parts if part.decoration in spelled]
        first = _text(wanted[0]) if wanted else ""
        if (wildcard := _IS_ONE.fullmatch(first) or _IS_MANY.fullmatch(first)) and parts:
            # A leading wildcard takes the whole receiver, however many dots that has.
            taken = len(parts) - len(wanted) + 1
            if taken < 1 or parts[0].code == "new":
                return False
            is_named = wildcard[1] and not wildcard[1].startswith("_")
            if is_named and not _bind(wildcard[1], "".join(map(_text, parts[:taken])), bound):
                return False
            wanted, parts = wanted[1:], parts[taken:]
        if len(wanted) != len(parts):
            return False
        pairs = zip(wanted, parts, strict=True)
        return all(self._same_part(ours, theirs, bound) for ours, theirs in pairs)

    def _same_part(self, wanted: Part, part: Part, bound: _Bound) -> bool:
        if isinstance(wanted.code, str) or isinstance(part.code, str):
            return _text(wanted) == _text(part)
        # PHP ignores case in the name of a function or class.
        is_caseless = self._language == "php" and part.code.kind() == "name"
        if is_caseless and _text(wanted).lower() == _text(part).lower():
            return True
        return self.same(wanted.code, part.code, bound)

    def _same_pair(self, wanted: list[SgNode], pair: list[SgNode], bound: _Bound) -> bool:
        key = self._key(wanted[0])
        is_same_key = key is not None and key == self._key(pair[0])
        has_key = is_same_key or self.same(wanted[0], pair[0], bound)
        return has_key and self.same(wanted[-1], pair[-1], bound)

    def _key(self, node: SgNode) -> str | None:
        """Normalise a key: JavaScript may quote it, and Ruby also writes `a: 1` as `:a => 1`."""
        if self._language in JAVASCRIPT_FAMILY:
            return _string_value(node) or node.text()
        return node.text().strip(":") if node.kind().endswith("symbol") else None

    def _same_list(self, wanted: list[SgNode], nodes: list[SgNode], bound: _Bound) -> bool:
        """Say whether the lists match. Named arguments and object keys may be in any order."""
        trial, rest, in_order = dict(bound), list(nodes), []
        for item in wanted:
            if _as_many(item) or not _is_keyed(_innermost(item)):
                in_order.append(item)
                continue
            at = next((at for at, n in enumerate(rest) if self._same_run([item], [n], trial)), None)
            if at is None:
                return False
            del rest[at]
        if not _fits(in_order, rest, trial, self._same_run):
            return False
        bound.update(trial)
        return True

    def _same_run(self, wanted: Sequence[SgNode], nodes: Sequence[SgNode], bound: _Bound) -> bool:
        trial, pairs = dict(bound), zip(wanted, nodes, strict=True)
        if len(wanted) != len(nodes) or not all(self.same(*pair, trial) for pair in pairs):
            return False
        bound.update(trial)
        return True


def _fits(
    wanted: list[SgNode],
    nodes: list[SgNode],
    bound: _Bound,
    same_run: Callable[[Sequence[SgNode], Sequence[SgNode], _Bound], bool],
) -> bool:
    """Say whether the nodes match. To stay linear, a run between two `$$$` takes its first fit."""
    runs: list[list[SgNode]] = [[]]
    gaps = []
    for item in wanted:
        if gap := _as_many(item):
            gaps.append(gap[1])
            runs.append([])
        else:
            runs[-1].append(item)
    at = len(runs[0])
    if not same_run(runs[0], nodes[:at] if gaps else nodes, bound):
        return False
    for number, (name, run) in enumerate(zip(gaps, runs[1:], strict=True), 1):
        last = len(nodes) - len(run)
        starts = range(max(at, last) if number == len(gaps) else at, last + 1)
        start = next((s for s in starts if same_run(run, nodes[s : s + len(run)], bound)), None)
        if start is None:
            return False
        if name and not _bind(name, ",".join(node.text() for node in nodes[at:start]), bound):
            return False
        at = start + len(run)
    return True


def _bind(name: str, code: str, bound: _Bound) -> bool:
    """Bind a wildcard. One used twice must match the same code, unless it starts with `_`."""
    return not name or name.startswith("_") or bound.setdefault(name, code) == code


def _as_many(node: SgNode) -> re.Match[str] | None:
    return _IS_MANY.fullmatch(node.text())


def _text(part: Part) -> str:
    return part.code if isinstance(part.code, str) else part.code.text()


def _is_keyed(node: SgNode) -> bool:
    if node.kind() not in _KEYED:
        return False
    inner = node.children()
    is_wrapper = node.kind() in ("argument", "value_argument", "field")
    return any(child.kind() in (":", "=") for child in inner) if is_wrapper else len(inner) > 1


def _innermost(node: SgNode) -> SgNode:
    """Return the expression without the wrapper nodes that add nothing to it."""
    while (only := node.child(0)) and not node.child(1) and only.text() == node.text():
        if node.kind() == "call":  # Elixir's `IO.puts` without arguments
            break
        node = only
    return node


def _string_value(node: SgNode) -> str | None:
    """Return a string's content without quotes, keeping a prefix that changes its meaning."""
    found = _STRING.fullmatch(node.text()) if "string" in node.kind() else None
    if not found or "concatenated" in node.kind():
        return None
    prefix, content = found[1].lower(), found[3]
    return f"{prefix}:{content}" if "b" in prefix or (prefix and "\\" in content) else content


def _with_names(pattern: str, keyed_after: str) -> str:
    """Replace wildcards by names. `$$$` becomes a pair where only pairs parse, as in a dict."""
    last_marks = [""]

    def name(token: re.Match[str]) -> str:
        text = token[0]
        if text.startswith("$$$"):
            is_pair = last_marks[-1] and last_marks[-1] in keyed_after
            return _MANY + text[3:] + (": 0" if is_pair else "")
        if text.startswith("$"):
            return _ONE + text.lstrip("$")
        if text in "([{":
            last_marks.append(text)
        elif text == ":":
            last_marks[-1] = "{" if last_marks[-1] == "{" else ":"
        elif len(last_marks) > 1:
            last_marks.pop()
        return text

    return _TOKEN.sub(name, pattern)


def _node_in(context: str, code: str, language: str) -> SgNode | None:
    """Return the innermost node that spans exactly the code, if it parses in the context."""
    root = SgRoot(context.replace("§", code), language).root()
    if root.find(kind="ERROR"):
        return None
    start = context.index("§")
    return next(reversed(list(spanning(root, start, [start + len(code)]))), None)
