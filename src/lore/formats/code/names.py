"""Match a bare name, an annotation or a standard function, however the code spells it."""

import re

from ast_grep_py import SgNode

from lore.formats.code.languages import JAVASCRIPT_FAMILY, LENIENT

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


def is_name(pattern: str, language: str) -> bool:
    """Whether the pattern is only a name or an annotation in this language."""
    return _is_bare(pattern, language) or bool(_annotation_name(pattern, language))


def find_names(root: SgNode, pattern: str, language: str) -> list[SgNode]:
    if _is_bare(pattern, language):
        found = root.find_all(regex=f"^{pattern}$")
        return [node for node in found if _NAME_KINDS.search(node.kind())]
    if wanted := _annotation_name(pattern, language):
        kinds = _ANNOTATIONS[language][1].split()
        found = root.find_all(any=[{"kind": kind} for kind in kinds])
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
