"""Detect wildcards in another tool's syntax, which ast-grep would take for literal code."""

import re
from collections.abc import Collection

from lore.formats.code.languages import JAVASCRIPT_FAMILY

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


def wildcard_slip(pattern: str, languages: Collection[str]) -> str | None:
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
