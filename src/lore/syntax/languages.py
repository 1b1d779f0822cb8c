"""List the languages that ast-grep parses, and find the code in a file."""

import re
from typing import NamedTuple

from lore.text.source import compile_pattern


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


_MEDIA = re.compile(r"png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|[to]tf|mp[34]|wav")
# Patterns are not meant for prose, data or settings, so these are skipped silently.
_NOT_CODE = frozenset(
    re.split(
        r"\s+",
        """md markdown mdc rst adoc asciidoc txt text tex org po pot log patch diff snap golden csv
        tsv jsonl ndjson jsonc json5 xml xsd plist svg map lock sum mod toml ini cfg conf properties
        env example sample in typed pem crt csproj sln props scss sass less""",
    )
)
_INTERPRETERS = {
    "python": "python",
    "node": "javascript",
    "deno": "typescript",
    "bun": "typescript",
    "tsx": "typescript",
    "ruby": "ruby",
    "php": "php",
    "lua": "lua",
    "elixir": "elixir",
    "bash": "bash",
    "sh": "bash",
    "dash": "bash",
    "zsh": "bash",
}


_ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^>"'])*"""
_COMMENT = r"<!--.*?-->"
_BODY = r">(.*?)(?:</script|\z)"
_DATA_SCRIPT = r"""<script\b[^>]*\stype=["']?[^"'\s>]*(?:json|templ|html|importmap).*?</script"""
_PAGE_SCRIPT = rf"{_DATA_SCRIPT}|<script\b{_ATTRIBUTES}{_BODY}"
_COMPONENT_SCRIPT = rf"(?:^|>)[ \t]*<script\b{_ATTRIBUTES}{_BODY}"
_FRONT_MATTER = r"\A\s*---\n(.*?)^---"
_NOT_MARKUP = rf"{_COMMENT}|<script\b.*?</script|<style\b.*?</style"
_VALUE = r"""\s*=\s*(?:"([^"]*)"|'([^']*)')"""
_SCRIPT_LINK = r"""=\s*(?:"\s*javascript:([^"]*)"|'\s*javascript:([^']*)')"""
_HANDLER = rf"\son[a-z]+{_VALUE}|{_SCRIPT_LINK}"
_NESTED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
# Svelte opens a block with a keyword, as in `{#if ready}`.
_BRACES = rf"\{{(?:[#:@/]\w+(?: if)?|\.\.\.)?({_NESTED})\}}"
_PAGE = f"{_COMMENT}|{_PAGE_SCRIPT}|{_HANDLER}"

# In each of these expressions, the group that takes part in a match is code.
_SCRIPTS = {
    "vue": _COMPONENT_SCRIPT,
    "svelte": _COMPONENT_SCRIPT,
    "astro": f"{_FRONT_MATTER}|{_COMPONENT_SCRIPT}",
}
_MARKUP_CODE = {
    "html": _PAGE,
    "htm": _PAGE,
    "php": rf"<\?(?:php|=).*?(?:\?>|\z)|{_PAGE}",
    "vue": rf"{_NOT_MARKUP}|{_HANDLER}|\s(?:[@:#]|v-)[^\s=>]*{_VALUE}|\{{\{{(.*?)\}}\}}",
    "svelte": f"{_NOT_MARKUP}|{_BRACES}",
    "astro": rf"\A\s*---\n.*?^---|{_NOT_MARKUP}|{_HANDLER}|{_BRACES}",
}
# ast-grep's grammar knows PHP without the page around it.
_PHP = r"""<\?(?:php|=)((?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|.)*?)(?:\?>|\z)"""


def language_of(path: str) -> str | None:
    return _BY_EXTENSION.get(_ending(path))


def contexts_of(language: str) -> tuple[str, ...]:
    """Return the pieces of code in whose hole, `§`, a pattern may parse, the bare hole first."""
    return ("§", *LANGUAGES[language].contexts)


def extension_of(path: str) -> str:
    """Return the extension without its dot. A name such as `.gitignore` has none."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension if stem else ""


def may_be_unparsed_code(path: str) -> bool:
    """Say whether a file could hold code, though its name gives no language that lore parses."""
    extension = extension_of(path)
    template_of = path.removesuffix(f".{extension}")
    if extension == "in" and language_of(template_of):
        return True
    return not (language_of(path) or is_media(path) or extension.lower() in _NOT_CODE)


def is_media(path: str) -> bool:
    return bool(_MEDIA.fullmatch(extension_of(path).lower()))


def script_language(text: str) -> str | None:
    """Return the language that a `#!` line names, if lore parses it."""
    words = re.findall(r"[a-z]+", text.partition("\n")[0]) if text.startswith("#!") else []
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), None)


def main_code(path: str, text: str, language: str) -> str:
    """Return the part of a file that is written in its own language."""
    blocks = _PHP if language == "php" else _SCRIPTS.get(_ending(path))
    return _code_only(text, blocks) if blocks else text


def has_markup(path: str) -> bool:
    return _ending(path) in _MARKUP_CODE


def markup_code(path: str, text: str) -> str:
    """Return a page's scripts and event handlers, or the expressions in a component's markup."""
    return _code_only(text, _MARKUP_CODE[_ending(path)])


def _ending(path: str) -> str:
    _, dot, ending = path.rpartition(".")
    return ending.lower() if dot else ""


def _code_only(text: str, blocks: str) -> str:
    kept, at = [], 0
    for block in compile_pattern(f"(?ims){blocks}", "a block of code").finditer(text):
        if not block.lastindex:
            continue
        start, end = block.span(block.lastindex)
        # The end of a block also ends its last statement.
        gap = re.sub(r".", " ", text[at:start])
        kept += [gap.replace(" ", ";", 1) if at else gap, text[start:end]]
        at = end
    if at < len(text):
        kept.append("\n;")
    return "".join(kept)
