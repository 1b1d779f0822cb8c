"""Compile the repository's regular expressions with RE2, which cannot hang."""

import re
from functools import cache
from typing import Any

from lore.errors import LoreError

_SLASHED = re.compile(r"/((?:\\.|\[[^\]]*\]|[^/\\\[])+)/(g?i?g?m?s?i?g?u?)")


def text_expression(typed: str, where: str) -> Any:
    """Compile a `forbid-text` check. One typed as `/x/i` or `/^x/` means what it does elsewhere."""
    slashed = _SLASHED.fullmatch(typed)
    if slashed and _is_enclosed(slashed):
        flags = "".join(flag for flag in "is" if flag in slashed[2])
        return compile_pattern(f"(?m{flags}){slashed[1]}", where)
    return compile_pattern(f"(?m){typed}", where)


def unclear_slashes(typed: str) -> str | None:
    """Return advice if slashes may enclose an expression, or belong to it as they do in `/tmp/`."""
    slashed = _SLASHED.fullmatch(typed)
    if not slashed or _is_enclosed(slashed) or re.fullmatch(r"[\w.-]+", slashed[1]):
        return None
    return f"write `{slashed[1]}`, or `[/]{typed[1:]}` if the slashes are part of the text"


def _is_enclosed(slashed: re.Match[str]) -> bool:
    """Whether it has flags, or an anchor that could never match beside a slash."""
    return bool(slashed[2] or re.search(r"^\^|(?<!\\)\$$", slashed[1]))


@cache
def compile_pattern(pattern: str, where: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        hint = "the syntax is RE2's, which has no look-around or back-references"
        raise LoreError(f"{where}: {pattern!r} does not parse: {cause}", hint=hint) from None
