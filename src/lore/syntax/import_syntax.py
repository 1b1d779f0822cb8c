"""Where each language names the modules that it imports, as ast-grep rules."""

from typing import Any, NamedTuple

from lore.syntax.languages import JAVASCRIPT_FAMILY

Rule = dict[str, Any]


class Syntax(NamedTuple):
    # Strings and paths that name a module, as in `require("a/b")`.
    strings: tuple[Rule, ...] = ()
    # Strings that name a file from the importing file's folder, even without a leading `./`.
    nearby: tuple[Rule, ...] = ()
    # Whether such a file is also sought in other folders, where the libraries are.
    has_search_path: bool = False
    # What may stand before a module's name in a string and is no part of it.
    prefix: str = ""
    # Statements that name modules in words, as in `use a::{b, c as d}`.
    statements: tuple[Rule, ...] = ()
    # What joins the parts of a name, where that is not a slash.
    separator: str = ""
    # Set where code can use a module by its full name, with no import. If the module's name is
    # one word, the use must match this expression, which tells it from the use of a variable.
    qualified: str | None = None
    # Where a name is declared and not used.
    declarations: tuple[Rule, ...] = ()


def _kind(kinds: str, **more: Any) -> Rule:
    return {"any": [{"kind": kind} for kind in kinds.split()], **more}


def _having(kinds: str, field: str, expression: str) -> Rule:
    return _kind(kinds, has={"field": field, "regex": f"^(?:{expression})$"})


def _argument(kinds: str, call: Rule, position: int = 1) -> Rule:
    place = {"position": position, "ofRule": {"not": {"kind": "comment"}}}
    # The position is tested last, since counting siblings is quadratic in a long list.
    return {"all": [_kind(kinds), {"inside": {"inside": call}}, {"nthChild": place}]}


def _within(kinds: str, holder: Rule) -> Rule:
    return _kind(kinds, inside={**holder, "stopBy": "end"})


_SCRIPT_CALL = _having(
    "call_expression",
    "function",
    r"import|(?:module\.)?require|require\.resolve|process\.getBuiltinModule"
    r"|createRequire\(.*\)|jest\.requireActual|vi\.importActual",
)
_SCRIPT_STRINGS = (
    _kind("string", inside=_kind("import_statement export_statement", field="source")),
    _argument("string template_string binary_expression", _SCRIPT_CALL),
)
_TYPED_STRINGS = (
    *_SCRIPT_STRINGS,
    _kind("string", inside=_kind("import_require_clause")),
    # The grammar ends `export import a = require("a")` before the parenthesis.
    _kind("string", inside={"inside": {"follows": {"regex": r"^export import .*= *require$"}}}),
)
_PYTHON_CALL = _having("call", "function", r"(?:\w+\.)?(?:import_module|__import__)")
_C = Syntax(
    has_search_path=True,
    strings=(_kind("system_lib_string", inside=_kind("preproc_include")),),
    nearby=(
        _kind("string_literal", inside=_kind("preproc_include")),
        _kind(
            "preproc_arg",
            inside=_having("preproc_call", "directive", r"#\s*(?:import|include_next)"),
        ),
    ),
)
_PHP_INCLUDES = (
    "require_expression require_once_expression include_expression include_once_expression"
)
_ELIXIR_DIRECTIVE = _having("call", "target", "alias|import|require|use")
_PYTHON_NAME = {**_having("keyword_argument", "name", "name"), "inside": {"inside": _PYTHON_CALL}}
_CSHARP_NAMESPACE = _kind("namespace_declaration file_scoped_namespace_declaration", field="name")
_NIX_PATHS = "path_expression spath_expression"
_HCL_MODULE = _kind("block", regex=r"^module\b")
_HCL_SOURCE = _kind("attribute", regex=r"^source\b", inside={"inside": _HCL_MODULE})
_DART_URI = _within("uri", _kind("import_or_export"))
_ZIG_PATH = _argument("string", _kind("builtin_function", regex=r"^@(?:import|cInclude)\b"))
_ENDS_IN_A_CLASS = r".*\.[A-Z][A-Z0-9]*[a-z]"

SYNTAX = {
    "python": Syntax(
        strings=(
            _argument("string binary_operator", _PYTHON_CALL),
            _kind("string", inside=_PYTHON_NAME),
        ),
        statements=(_kind("import_statement import_from_statement future_import_statement"),),
        separator=".",
    ),
    **{
        language: Syntax(
            _SCRIPT_STRINGS if language == "javascript" else _TYPED_STRINGS,
            prefix="node:|npm:|jsr:",
        )
        for language in JAVASCRIPT_FAMILY
    },
    "go": Syntax(
        (_kind("interpreted_string_literal raw_string_literal", inside=_kind("import_spec")),)
    ),
    "rust": Syntax(
        statements=(_kind("use_declaration extern_crate_declaration"),),
        separator="::",
        qualified=".*::",
    ),
    "java": Syntax(
        statements=(_kind("import_declaration"),),
        separator=".",
        qualified=_ENDS_IN_A_CLASS,
        declarations=(_kind("package_declaration"),),
    ),
    "kotlin": Syntax(
        statements=(_kind("import_header"),),
        separator=".",
        qualified=_ENDS_IN_A_CLASS,
        declarations=(_kind("package_header"),),
    ),
    "scala": Syntax(
        statements=(_kind("import_declaration export_declaration"),),
        separator=".",
        qualified=_ENDS_IN_A_CLASS,
        declarations=(_kind("package_identifier"),),
    ),
    "csharp": Syntax(
        statements=(_kind("using_directive"),),
        separator=".",
        qualified=r"[A-Z]\w*\.",
        declarations=(_kind("qualified_name identifier", inside=_CSHARP_NAMESPACE),),
    ),
    "c": _C,
    # The grammar takes the import of a C++20 module for the declaration of a variable.
    "cpp": _C._replace(
        statements=(_kind("declaration", regex=r"^(?:export\s+)?import\s"),), separator="."
    ),
    "php": Syntax(
        nearby=(_within("string encapsed_string", _kind(_PHP_INCLUDES)),),
        has_search_path=True,
        prefix="/",
        statements=(_kind("namespace_use_declaration"),),
        separator="\\",
        qualified=r".*\\",
        declarations=(_kind("namespace_name", inside=_kind("namespace_definition")),),
    ),
    "ruby": Syntax(
        strings=(
            _argument("string", _kind("call", regex=r"^(?:(?:::)?Kernel\.)?(?:require|load)\b")),
            _argument("string", _having("call", "method", "autoload"), 2),
        ),
        nearby=(_argument("string", _having("call", "method", "require_relative")),),
    ),
    "swift": Syntax(
        statements=(_kind("identifier", inside=_kind("import_declaration")),), separator="."
    ),
    "dart": Syntax(
        strings=({**_DART_URI, "regex": ":"},),
        nearby=({**_DART_URI, "not": {"regex": ":"}},),
        prefix="package:",
    ),
    "solidity": Syntax((_kind("string", inside=_kind("import_directive")),)),
    "zig": Syntax(
        strings=({**_ZIG_PATH, "not": {"regex": r"\.zig"}},),
        nearby=({**_ZIG_PATH, "regex": r"\.zig"},),
    ),
    "lua": Syntax(
        strings=(
            _argument(
                "string binary_expression", _having("function_call", "name", "require|dofile")
            ),
            _argument("string", _kind("function_call", regex=r"^pcall\s*\(\s*require\s*,"), 2),
        ),
        separator=".",
    ),
    "elixir": Syntax(
        strings=(_kind("atom", inside=_kind("dot")), _argument("atom", _ELIXIR_DIRECTIVE)),
        prefix=":",
        statements=(_argument("alias dot", _ELIXIR_DIRECTIVE),),
        separator=".",
        qualified="",
        declarations=(_argument("alias", _having("call", "target", "defmodule|defprotocol")),),
    ),
    "haskell": Syntax(
        statements=(_kind("module", inside=_kind("import", field="module")),), separator="."
    ),
    "nix": Syntax(
        (
            _kind(_NIX_PATHS, follows={"regex": r"^(?:\w+\.)?(?:import|callPackage)$"}),
            _kind(_NIX_PATHS, inside={"inside": _having("binding", "attrpath", "imports")}),
        )
    ),
    "hcl": Syntax((_within("string_lit", _HCL_SOURCE),)),
    "bash": Syntax(
        nearby=(
            _kind(
                "word string raw_string concatenation",
                follows=_kind("command_name", regex=r"^(?:source|\.)$"),
            ),
        ),
        has_search_path=True,
        # A variable or a command that gives the folder.
        prefix=r"\$(?:\w+|\{.*\}|\(.*\))/",
    ),
    "css": Syntax(
        nearby=(_within("string_value plain_value", _kind("import_statement")),),
        has_search_path=True,
        prefix="~",
    ),
}
