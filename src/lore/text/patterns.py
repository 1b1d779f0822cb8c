"""Compile the repository's regular expressions with RE2, which cannot hang."""

from functools import cache
from typing import Any

from lore.errors import LoreError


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
