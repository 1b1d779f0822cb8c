"""List the named things that a file defines, such as functions and classes, with their lines."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from ast_grep_py import SgNode

from lore.syntax.call_syntax import of_kinds
from lore.syntax.patterns import Code, span

_SCRIPT = (
    "function_declaration generator_function_declaration class_declaration method_definition "
    "variable_declarator pair assignment_expression"
)
_TYPED = (
    f"{_SCRIPT} abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module module function_signature method_signature "
    "abstract_method_signature public_field_definition property_signature"
)
_C = "function_definition struct_specifier union_specifier enum_specifier type_definition"
_CLASSES = "class_declaration interface_declaration enum_declaration method_declaration"
# The kinds of node that define a name, in the tree-sitter grammars that ast-grep ships.
_DEFINITIONS = {
    "python": "function_definition class_definition assignment",
    "javascript": f"{_SCRIPT} field_definition",
    "typescript": _TYPED,
    "tsx": _TYPED,
    "go": "function_declaration method_declaration type_spec type_alias const_spec var_spec "
    "method_elem",
    "rust": "function_item function_signature_item struct_item enum_item union_item trait_item "
    "impl_item mod_item const_item static_item type_item macro_definition",
    "java": f"{_CLASSES} record_declaration constructor_declaration annotation_type_declaration "
    "compact_constructor_declaration variable_declarator",
    "kotlin": "class_declaration object_declaration function_declaration property_declaration",
    "csharp": f"{_CLASSES} struct_declaration record_declaration constructor_declaration "
    "property_declaration namespace_declaration local_function_statement variable_declarator",
    "c": _C,
    "cpp": f"{_C} class_specifier namespace_definition field_declaration declaration",
    "php": f"{_CLASSES} trait_declaration function_definition",
    "ruby": "class module method singleton_method assignment",
    "swift": "class_declaration protocol_declaration function_declaration init_declaration "
    "property_declaration protocol_function_declaration",
    "scala": "class_definition object_definition trait_definition enum_definition "
    "function_definition function_declaration val_definition",
    "dart": "class_declaration mixin_declaration extension_declaration enum_declaration "
    "function_declaration method_declaration",
    "solidity": "contract_declaration interface_declaration library_declaration "
    "struct_declaration function_definition modifier_definition",
    "zig": "function_declaration variable_declaration",
    "lua": "function_declaration assignment_statement",
    "elixir": "call",
    "haskell": "function bind signature data_type newtype class",
    "nix": "binding",
    "hcl": "block attribute",
    "bash": "function_definition",
    "json": "pair",
    "yaml": "block_mapping_pair",
}
# These define a name only outside a function, unless their value is itself a function.
_VARIABLES = (
    *("assignment", "variable_declarator", "assignment_expression", "pair", "const_spec"),
    *("var_spec", "property_declaration", "val_definition", "variable_declaration"),
    *("assignment_statement", "declaration"),
)
_FUNCTION = re.compile(r"function|method|lambda|func_literal|constructor|init_declaration")
# These hold one definition together with its decorators or keywords.
_WRAPPERS = (
    *("decorated_definition", "export_statement", "template_declaration", "lexical_declaration"),
    *("variable_declaration", "field_declaration", "ambient_declaration"),
)
# These stand before the definition that they belong to.
_PREFIXES = ("decorator", "attribute_item")
_ELIXIR_DEFINERS = re.compile(r"def(?:module|protocol|impl|(?:macro|guard|delegate|n)?p?)")


class Symbol(NamedTuple):
    """A definition, named with dots as in `Cart.total`. Lines count from 1 and are inclusive."""

    name: str
    first: int
    last: int


def has_symbols(language: str | None) -> bool:
    return language in _DEFINITIONS


def symbols_in(code: Code, language: str) -> list[Symbol]:
    """Return every definition in the order of the file. Overloads share a name."""
    kinds = _DEFINITIONS.get(language, "").split()
    names: dict[tuple[int, int, str], str] = {}
    found = []
    for node in of_kinds(code.root, kinds):
        if not (own := _own_name(node, language)) or _is_local(node):
            continue
        outer = next((names[key] for key in map(_key, node.ancestors()) if key in names), "")
        names[_key(node)] = name = dotted(f"{outer}.{own}")
        found.append(Symbol(name, *_lines(code, node)))
    return found


def named(symbols: list[Symbol], typed: str) -> list[Symbol]:
    """Return the symbols with this name or, if none has it, those whose name ends so."""
    name = dotted(typed)
    exact = [each for each in symbols if each.name == name]
    return exact or [each for each in symbols if each.name.endswith(f".{name}")]


def nearest(symbols: list[Symbol], typed: str) -> str | None:
    wanted = dotted(typed).lower()

    def likeness(name: str) -> float:
        pairs = (wanted, name.lower()), (wanted.split(".")[-1], name.lower().split(".")[-1])
        return sum(SequenceMatcher(None, *pair).ratio() for pair in pairs)

    return max(dict.fromkeys(each.name for each in symbols), key=likeness, default=None)


def dotted(name: str) -> str:
    """Spell `Cart::total`, `Cart#total`, `(*Cart).total` and `Cart<T>.total()` in one way."""
    name, operator, sign = re.sub(r"\s", "", name).partition("operator")
    count = 1
    while count:
        name, count = re.subn(r"(?<=\w)(?:<[^<>]*>|\[[^][]*\])", "", name)
    name = re.sub(r"""^\(\*?(\w+)\)|\(\)$|["']""", r"\1", name)
    name = re.sub(r"::?|\\|(?<=\w)#|\.prototype\.", ".", name)
    return (name + operator + sign.replace("::", ".")).strip(".")


def _key(node: SgNode) -> tuple[int, int, str]:
    return *span(node), node.kind()


def _own_name(node: SgNode, language: str) -> str | None:
    kind = node.kind()
    if not node.is_named() or (kind.endswith("_specifier") and not node.field("body")):
        return None
    if language == "elixir":
        return _elixir_name(node)
    if language in ("c", "cpp") and node.field("declarator"):
        return _declared_name(node)
    if language == "hcl":
        return ".".join(_texts(node, "identifier", "string_lit"))
    if language == "kotlin":
        kinds = "receiver_type", "simple_identifier", "type_identifier", "variable_declaration"
        own = list(_texts(node, *kinds))[: 1 + any(_texts(node, "receiver_type"))]
        return ".".join(each.partition(":")[0].rstrip("?") for each in own)
    if language == "dart" and (signature := _dart_signature(node)):
        return list(_texts(signature, "identifier"))[-1]
    if kind == "impl_item":
        return _first_type(node.field("type"))
    if kind == "init_declaration":
        return "init"
    if language == "zig" and kind == "variable_declaration":
        return next(_texts(node, "identifier"), None)
    fields = "name", "property", "key", "left", "pattern", "attrpath"
    name = next(filter(None, map(node.field, fields)), None)
    if kind == "assignment_statement":
        name = node.child(0)
    if name is None or name.kind().endswith(("_pattern", "pattern_list", "subscript")):
        return None
    if language == "go" and (receiver := node.field("receiver")):
        return f"{_first_type(receiver)}.{name.text()}"
    return name.text().removeprefix("this.")


def _texts(node: SgNode, *kinds: str) -> Iterator[str]:
    return (child.text() for child in node.children() if child.kind() in kinds)


def _first_type(node: SgNode | None) -> str | None:
    found = node and node.find(kind="type_identifier")
    return found.text() if found else node.text() if node else None


def _dart_signature(node: SgNode) -> SgNode | None:
    outer = next((each for each in node.children() if each.kind().endswith("_signature")), None)
    candidates = [outer, *outer.children()] if outer else []
    return next((each for each in candidates if any(_texts(each, "identifier"))), None)


def _declared_name(node: SgNode) -> str | None:
    """Return the name that C wraps in a declarator for each `*`, `&` and parameter list."""
    inner = node.field("declarator")
    while inner and inner.kind().endswith("declarator"):
        parts = [child for child in inner.children() if child.is_named()]
        inner = inner.field("declarator") or (parts[-1] if parts else None)
    return inner.text() if inner else None


def _elixir_name(node: SgNode) -> str | None:
    definer, arguments = node.child(0), node.child(1)
    if not (definer and arguments and _ELIXIR_DEFINERS.fullmatch(definer.text())):
        return None
    found = re.match(r"\(?([\w.]+[?!]?)", arguments.text())
    return found[1] if found else None


def _is_local(node: SgNode) -> bool:
    if node.kind() not in _VARIABLES:
        return False
    value = node.field("value") or node.field("right")
    if value and _FUNCTION.search(value.kind()) and "invocation" not in value.kind():
        return False
    return any(_FUNCTION.search(each.kind()) for each in node.ancestors())


def _lines(code: Code, node: SgNode) -> tuple[int, int]:
    while (parent := node.parent()) and parent.kind() in _WRAPPERS and _is_alone(node):
        node = parent
    first, before = node, node.prev()
    while before and (before.kind() in _PREFIXES or "comment" in before.kind()):
        first = before if before.kind() in _PREFIXES else first
        before = before.prev()
    return code.line_at(span(first)[0]), code.hit(node).end_line


def _is_alone(node: SgNode) -> bool:
    """Say whether no sibling is of its kind, as one is in `let a = 1, b = 2`."""
    for step in (SgNode.prev, SgNode.next):
        sibling = step(node)
        while sibling and sibling.kind() != node.kind():
            sibling = step(sibling)
        if sibling:
            return False
    return True
