"""The languages that ast-grep parses, and where in each a fragment of code can stand."""

from typing import NamedTuple


class Language(NamedTuple):
    extensions: str
    # Code with a hole, `§`. A bare `fmt.Println(x)` is a type conversion to Go's grammar, and is
    # a call only inside a function.
    contexts: tuple[str, ...] = ()


_SCRIPT = ("x = §;", "class C { § }", "§ class C {}", "x = { § };", "x = <a § />;", "try {} §")
_TYPED = (*_SCRIPT, "let x: §;")
_C = ("void f() { §; }", "void f() { x = §; }", "§ x;", "§\n")
_CLASSES = ("class C { void f() { §; } }", "class C { void f() { x = §; } }", "class C { § }")
_MEMBERS = ("§;", "class C { §; }", "§ class C {}", "class C { void f() { try {} § } }")

LANGUAGES = {
    "python": Language("py pyi pyw", ("§\ndef f(): pass", "try: pass\n§", "f(§)", "x: §")),
    "typescript": Language("ts mts cts vue svelte astro", _TYPED),
    "tsx": Language("tsx", _TYPED),
    "javascript": Language("js jsx mjs cjs", _SCRIPT),
    "go": Language("go", ("func f() { § }", "var x = §\n", "var x §\n", "import §\n")),
    "rust": Language("rs", ("fn f() { §; }", "fn f() { x = §; }", "§;", "type T = §;")),
    "java": Language("java", (*_CLASSES, *_MEMBERS, "class C { § x; }")),
    "kotlin": Language("kt kts", ("fun f() { § }", "val x = §", "§ class C", "val x: §")),
    "csharp": Language("cs", (*_CLASSES, *_MEMBERS, "class C { § x; }")),
    "c": Language("c", _C),
    # A header may be either, and C++'s grammar takes nearly all of C.
    "cpp": Language("cc cpp cxx c++ h hh hpp hxx cu ino", (*_C, "§;")),
    "php": Language("php", ("§;", "f(§);")),
    "ruby": Language("rb rake gemspec", ("x = §",)),
    "swift": Language("swift", ("let x = §", "§ class C {}")),
    "scala": Language("scala sc sbt", ("val x = §",)),
    "dart": Language("dart", ("void f() { §; }", "var x = §;", "§;")),
    "solidity": Language("sol", ("contract C { function f() { §; } }", "contract C { § }", "§;")),
    "zig": Language("zig", ("fn f() void { §; }", "const x = §;")),
    "lua": Language("lua", ("x = §",)),
    "elixir": Language("ex exs"),
    "haskell": Language("hs", ("x = §",)),
    "nix": Language("nix", ("{ §; }", "{ § }")),
    "hcl": Language("hcl tf tfvars", ("x = §",)),
    "bash": Language("sh bash bats"),
    "css": Language("css", ("a { §; }", "a { b: c §; }")),
    "html": Language("html htm", ("<a §>",)),
    "json": Language("json", ("{§}",)),
    "yaml": Language("yml yaml"),
}
# The kinds of node that are a call. Go's grammar reads `f[T](x)` as a conversion.
CALL_KINDS = {
    language: kinds.split()
    for languages, kinds in {
        "python ruby elixir": "call",
        "javascript typescript tsx cpp": "call_expression new_expression",
        "c kotlin solidity zig": "call_expression",
        "go": "call_expression type_conversion_expression",
        "rust": "call_expression macro_invocation",
        "java": "method_invocation object_creation_expression",
        "csharp": "invocation_expression object_creation_expression",
        "php": "function_call_expression member_call_expression nullsafe_member_call_expression "
        "scoped_call_expression object_creation_expression",
        "swift": "call_expression constructor_expression",
        "scala": "call_expression instance_expression infix_expression",
        "dart": "call_expression new_expression const_object_expression cascade_call_expression",
        "lua hcl": "function_call",
    }.items()
    for language in languages.split()
}
JAVASCRIPT_FAMILY = ("javascript", "typescript", "tsx")
# A pattern meant for another language often parses in these too.
LENIENT = ("bash", "css", "html", "json", "yaml")

_BY_EXTENSION = {
    extension: name for name, each in LANGUAGES.items() for extension in each.extensions.split()
}


def language_of(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None
