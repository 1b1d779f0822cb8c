"""Read a call or a name out of any language's syntax tree, however it is spelled."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from lore.syntax.languages import CALL_KINDS, JAVASCRIPT_FAMILY, LENIENT

# The kinds of node below are those of the tree-sitter grammars that ast-grep ships.


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These only group the parts of a dotted name.
_PATHS = _kinds(
    "attribute member_expression selector_expression field_expression scoped_identifier dot "
    "field_access navigation_expression navigation_suffix member_access_expression user_type "
    "conditional_access_expression member_binding_expression qualified_identifier qualified_name "
    "qualified_type null_aware_member_expression dot_index_expression method_index_expression "
    "scope_resolution generic_function generic_type generic_name template_function template_type "
    "template_method instantiation_expression non_null_expression postfix_expression expression "
    "postfix_unary_expression null_assertion_expression null_coercion_expression type "
    "scoped_type_identifier dependent_name namespace_name"
)
# Some grammars read `await f<T>(x)` as a call of `await f`, and `a + f(x)` as one of `a + f`.
_MISREAD_OPERATORS = _kinds(
    "await_expression unary_expression binary_expression prefix_expression error_union_type "
    "additive_expression multiplicative_expression comparison_expression equality_expression "
    "conjunction_expression disjunction_expression nil_coalescing_expression try_expression "
    "ternary_expression range_expression infix_expression bitwise_operation elvis_expression"
)
_CASTS = _kinds("as_expression satisfies_expression")
_TYPE_ARGUMENTS = _kinds("type_arguments type_argument_list template_argument_list")
_SUFFIXES = _kinds("call_suffix constructor_suffix")
_ARGUMENT_LISTS = _kinds("arguments argument_list value_arguments token_tree")
_LONE_ARGUMENTS = _kinds("generator_expression template_string")
_BLOCKS = _kinds(
    "annotated_lambda lambda_literal block do_block case_block class_body initializer_expression"
)
_GROUPS = _kinds("keywords function_arguments statements block_body body_statement statement_list")
_MARKS = {"?": "?", "!": "!", "!!": "!", ".?": "!", "template": "template"}
_OPTIONAL_CHAINS = {"?.": ".", "&.": ".", "?->": "->"}
_RUBY_VALUE_HOLDERS = _kinds(
    "program body_statement block_body then else begin ensure do if_modifier unless_modifier "
    "binary assignment argument_list interpolation"
)
_ELIXIR_DECLARERS = re.compile(r"def(?:macro|guard|delegate|n)?p?|spec|(?:macro)?callback|typep?")

_BARE_NAME = re.compile(r"[A-Za-z_]\w*")
_NAME_KINDS = re.compile(r"identifier(?:_pattern)?$|^(?:name|constant|variable|constructor)$")
_DOTTED = r"\\?\w+(?:(?:\.|::|\\)\w+)*"
# An annotation with no arguments, or with any. One with certain arguments is an ordinary pattern.
_ANNOTATION = re.compile(rf"(@|#\[|\[\[?)({_DOTTED})(?:\(\$\$\$\w*\))?\]*")
# Kotlin may say what is annotated, as in `@field:Inject`.
_ANNOTATED_NAME = re.compile(rf"@?\s*(?:\w+:(?!:)\s*)?({_DOTTED})")
# How an annotation opens, and the kinds of node that hold one.
_ANNOTATIONS = {
    **dict.fromkeys(("python", *JAVASCRIPT_FAMILY), ("@", "decorator")),
    **dict.fromkeys(("kotlin", "scala", "dart"), ("@", "annotation")),
    **dict.fromkeys(("rust", "php"), ("#[", "attribute")),
    **dict.fromkeys(("c", "cpp"), ("[[", "attribute")),
    "java": ("@", "annotation marker_annotation"),
    "swift": ("@", "attribute"),
    "csharp": ("[", "attribute"),
}
# What may stand before a name of the standard library, and leaves it the same thing.
_QUALIFIERS = {
    **dict.fromkeys(JAVASCRIPT_FAMILY, r"(?:window|globalThis|global)\??\."),
    "cpp": r"(?:::)?std::",
    "rust": r"(?:::)?(?:std|core|alloc)::",
    "python": r"builtins\.",
    "java": r"javax?(?:\.[a-z]\w*){1,4}\.",
    "kotlin": r"(?:kotlin|javax?)(?:\.[a-z]\w*){0,4}\.",
    "scala": r"(?:scala\.)?Predef\.|(?:scala|javax?)(?:\.[a-z]\w*){0,4}\.",
    # Only before a class, since namespaces and classes are spelled alike.
    "csharp": r"(?:global::)?System(?:\.\w+){0,3}\.(?=\w+\.)|(?<=new )System(?:\.\w+){0,3}\.",
    "swift": r"(?:Swift|Foundation)\.",
    "ruby": r"(?:::)?Kernel(?:\.|::)",
    "elixir": r"Kernel\.",
    "lua": r"_G\.",
}


class Part(NamedTuple):
    """A word or separator of a call's name, or an expression in it, such as an earlier call."""

    code: SgNode | str
    # This is set on parts that do not change what is called: type arguments, `?` and `!`.
    decoration: str | None = None


class Call(NamedTuple):
    name: list[Part]
    arguments: list[SgNode]
    # The lambdas or blocks that follow the parentheses.
    blocks: list[SgNode]


def read_call(node: SgNode, language: str) -> Call | None:
    if node.kind() not in CALL_KINDS.get(language, []):
        return None
    pieces = list(_opened(node.children(), _SUFFIXES))
    if node.kind() == "infix_expression":
        receiver, method, *rest = pieces
        if method.kind() != "identifier":
            return None
        return Call([*_name([receiver], language), Part("."), Part(method)], rest, [])
    name, arguments, blocks = pieces[:1], [], []
    for at, piece in enumerate(pieces[1:], 1):
        kind = piece.kind()
        if kind == "(":
            arguments = [each for each in members(pieces[at:]) if each.is_named()]
            break
        if kind in _ARGUMENT_LISTS:
            inner = members(piece.children())
            arguments = [
                each for each in inner if each.text() not in tuple("()[]{}") or each.is_named()
            ]
        elif kind in _LONE_ARGUMENTS:
            arguments = [piece]
        elif kind in _BLOCKS:
            blocks.append(piece)
        elif not blocks:
            name.append(piece)
    parts = _name(name, language)
    if node.kind() == "macro_invocation":
        parts[-1] = Part("!")
    elif node.kind() == "cascade_call_expression":
        parts = [*_name(_cascade_receiver(node), language), Part("."), *parts]
    elif language == "elixir" and (piped := _piped_into(node)):
        arguments.insert(0, piped)
    elif language == "elixir" and len(pieces) == 1 and node.text()[0].islower():
        return None  # `map.key` reads a field.
    return Call(parts, arguments, blocks)


def members(nodes: Iterable[SgNode]) -> list[SgNode]:
    """Return the nodes without the comments and separators between them."""
    return [node for node in _opened(nodes, _GROUPS) if node.kind() not in (",", ";")]


def only_looks_like_a_call(node: SgNode, language: str) -> bool:
    """Say whether it only parses as a call, like an Elixir declaration or Ruby's `a.b = 1`."""
    if language not in ("ruby", "elixir") or node.kind() != "call":
        return False
    if language == "ruby":
        after = node.next()
        return after is not None and after.kind() == "="
    holder = node.parent()
    while holder and holder.kind() == "binary_operator" and _starts_with(holder, node):
        holder = holder.parent()
    if not (holder and holder.kind() == "arguments" and _starts_with(holder, node)):
        return False
    declarer = holder.prev()
    return declarer is not None and bool(_ELIXIR_DECLARERS.fullmatch(declarer.text()))


def bare_ruby_calls(root: SgNode, name: str) -> list[SgNode]:
    """Return the uses of a bare word, which Ruby calls unless a variable has that name."""
    calls = []
    for word in root.find_all(kind="identifier", regex=f"^{re.escape(name)}$"):
        parent = word.parent()
        holder = parent.kind() if parent else ""
        is_first = word.prev() is None
        if re.search("parameter|variable|left_assignment|pattern|^for$", holder):
            return []
        if holder.endswith("assignment") and is_first:
            return []
        is_receiver = (
            holder == "call" and is_first and (dot := word.next()) and dot.text() in (".", "&.")
        )
        if holder in _RUBY_VALUE_HOLDERS or is_receiver:
            calls.append(word)
    return calls


def is_name(pattern: str, language: str) -> bool:
    """Say whether the pattern is only a name or an annotation in this language."""
    return _is_bare(pattern, language) or bool(_annotation_name(pattern, language))


def find_names(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    if _is_bare(pattern, language):
        found = root.find_all(regex=f"^{pattern}$")
        return [node for node in found if _NAME_KINDS.search(node.kind())]
    if wanted := _annotation_name(pattern, language):
        found = of_kinds(root, _ANNOTATIONS[language][1].split())
        return [node for node in found if _is_named(node.text(), wanted, language)]
    return []


def qualified_spellings(pattern: str, language: str, text: str) -> list[str]:
    """Return the pattern with each standard qualifier that the text puts before its first word."""
    start = re.match(r"(new )?(\w+)", pattern)
    if not start or language not in _QUALIFIERS or _is_bare(pattern, language):
        return []
    used = re.findall(rf"(?<![\w.])({_QUALIFIERS[language]}){start[2]}\b", text)
    at = start.start(2)
    return [pattern[:at] + qualifier + pattern[at:] for qualifier in dict.fromkeys(used)]


def of_kinds(root: SgNode, kinds: Iterable[str], **more: Any) -> list[SgNode]:
    """Return the nodes that are of any of these kinds and fit the other ast-grep rules."""
    alternatives: Any = [{"kind": kind} for kind in kinds]
    return root.find_all(any=alternatives, **more) if alternatives else []


def _name(nodes: list[SgNode], language: str) -> list[Part]:
    parts: list[Part] = []
    waiting = nodes[::-1]
    while waiting:
        node = waiting.pop()
        kind, inner = node.kind(), list(_opened(node.children(), ()))
        if kind in _PATHS and inner:
            waiting += inner[::-1]
        elif kind in _MISREAD_OPERATORS and inner:
            waiting.append(inner[-1])
        elif kind == "parenthesized_expression" and (held := _parenthesized_name(inner)):
            waiting.append(held)
        elif (language, kind) in (("go", "index_expression"), ("solidity", "struct_expression")):
            # Go's `f[T](x)` and Solidity's `f{value: 1}(x)` are calls of `f`.
            options = inner[0] if len(inner) < 3 else inner[2]
            parts += [*_name(inner[:1], language), Part(options, "options")]
        elif kind in _TYPE_ARGUMENTS:
            # Rust writes `f::<T>()`, and TypeScript `f?.<T>()`.
            if parts and (parts[-1].code == "::" or (parts[-1].code == "." and language != "java")):
                parts.pop()
            parts.append(Part(node, "types"))
        elif len(inner) > 1 or (node.is_named() and kind not in ("optional_chain", "bang", "?")):
            parts.append(Part(node))
        else:
            parts += _token(node.text(), language, is_first=not parts or parts[-1].code == "new")
    # The last `?.` of `f?.(x)` leads to no name.
    return parts[:-1] if parts and parts[-1].code == "." else parts


def _token(text: str, language: str, is_first: bool) -> list[Part]:
    if text in _OPTIONAL_CHAINS:
        return [Part("?", "?"), Part(_OPTIONAL_CHAINS[text])]
    if text in _MARKS:
        return [Part(text, _MARKS[text])]
    if is_first and (text in ("::", "\\") or (language == "dart" and text in ("new", "const"))):
        return [Part(text, text)]
    return [Part("." if (language, text) == ("ruby", "::") else text)]


def _parenthesized_name(inner: list[SgNode]) -> SgNode | None:
    if len(inner) != 3:
        return None
    held = inner[1].children()[0] if inner[1].kind() in _CASTS else inner[1]
    return held if held.is_leaf() or held.kind() in _PATHS - {"expression"} else None


def _opened(nodes: Iterable[SgNode], kinds: Iterable[str]) -> Iterator[SgNode]:
    """Yield the nodes except comments, replacing those of the given kinds by their children."""
    for node in nodes:
        if node.kind() in kinds:
            yield from _opened(node.children(), kinds)
        elif "comment" not in node.kind() and node.kind() != "line_continuation":
            yield node


def _cascade_receiver(call: SgNode) -> list[SgNode]:
    """Return the receiver of a Dart cascade, which is the `a` of `a..b()..c()`."""
    node = call.parent()
    while node and (node.kind() == "cascade_section" or "comment" in node.kind()):
        node = node.prev()
    return [node] if node else []


def _piped_into(call: SgNode) -> SgNode | None:
    operator = call.prev()
    return operator.prev() if operator and operator.kind() == "|>" else None


def _starts_with(holder: SgNode, node: SgNode) -> bool:
    return holder.range().start.index == node.range().start.index


def _is_bare(pattern: str, language: str) -> bool:
    return language not in LENIENT and bool(_BARE_NAME.fullmatch(pattern))


def _annotation_name(pattern: str, language: str) -> str | None:
    found = _ANNOTATION.fullmatch(pattern)
    is_own = found and language in _ANNOTATIONS and found[1] == _ANNOTATIONS[language][0]
    return found[2] if found and is_own else None


def _is_named(annotation: str, wanted: str, language: str) -> bool:
    found = _ANNOTATED_NAME.match(annotation)
    return bool(found and _dotted(found[1], language).endswith(_dotted(wanted, language)))


def _dotted(name: str, language: str) -> str:
    name = "." + re.sub(r"::|\\", ".", name).lstrip(".")
    return name.removesuffix("Attribute") if language == "csharp" else name
