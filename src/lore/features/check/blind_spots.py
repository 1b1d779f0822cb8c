"""Find the lines that may break a rule, in text that could not be parsed."""

import re
from collections.abc import Iterator

from lore.features.check.rules import Rule
from lore.formats.code.module_names import telling_word
from lore.formats.code.patterns import spelled_words
from lore.text.source import Hit

# The other words of a pattern may stand this many lines from its longest one.
_NEAR = 5
# The language is not known, so these are the comments that most languages share.
_COMMENT = re.compile(
    r"""^\s*(?://|[#*%;]+\s|--\s|/\*(?!.*\*/)).*|/\*[^*"']*\*/|\s(?://|#)\s[^"']{0,200}$"""
)
# `a.print(x)` is another function than `print(x)`.
_NO_MEMBER = r"(?:(?<![\w)]\.)|(?<=window\.))"
# After a function's name come its arguments, with or without parentheses, or its type arguments.
_ARGUMENTS = r"""(?=\s*(?:[(`]|<\w|\?\.\()|\s+["'$@]|$)"""
_IMPORTS = re.compile(r"(?i)\b(?:import|require\w*|use|using|include|library|load|open)\b")


def suspects(rule: Rule, text: str) -> Iterator[Hit]:
    """Yield the lines that hold the words which any match of the rule must have."""
    name, value, _ = rule.check
    words = [telling_word(value)] if name == "forbid-import" else spelled_words(value)
    longest = max(words, key=len, default="")
    sought = re.compile(_spelling(name, value, longest), 0 if name == "forbid" else re.IGNORECASE)
    lines = text.split("\n")
    for at, line in enumerate(lines):
        found = sought.search(line) and sought.search(_COMMENT.sub(_blank, line))
        if not found:
            continue
        if name == "forbid-import" and not _IMPORTS.search(line):
            continue
        near = "\n".join(lines[max(at - _NEAR, 0) : at + _NEAR + 1])
        if all(_has_word(near, word) for word in words if word != longest):
            yield Hit(at + 1, found.start() + 1, at + 1, found.end() + 1, line)


def _spelling(name: str, value: str, word: str) -> str:
    if not word:
        # A pattern such as `$A == $B` has only its signs.
        return re.escape(max(re.split(r"\$+\w*|\s", value), key=len))
    if name != "forbid":
        return rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
    before = _NO_MEMBER if value.startswith(f"{word}(") else ""
    return rf"{before}\b{word}\b" + (_ARGUMENTS if f"{word}(" in value else "")


def _blank(comment: re.Match[str]) -> str:
    return " " * len(comment[0])


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?i)(?<![^\W_]){word}(?![^\W_])", text))
