"""Turn the inline markup of a document into plain text, in which code and names stay as written."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("strikethrough").disable("text_join")
# A longer block keeps its markup, since the work of parsing it can grow with its square.
_LONGEST_PARSED = 4000
# Any other tag may be a placeholder or a type, as in `<name>` and `Vec<T>`.
LAYOUT_TAG = (
    r"(?i)</?(?:a|b|br|center|details|div|em|h\d|hr|i|img|kbd|li|ol|p|picture|section|source|span"
    r"|strong|su[bp]|summary|table|tbody|t[dhr]|thead|u|ul)(?:\s[^<>]*)?/?>"
)
_STRUCK_TAG = r"</?(?:del|s|strike)>"


class Run(NamedTuple):
    """A stretch of plain text, with its target if it is a link."""

    text: str
    target: str = ""


def plain_text(markup: str) -> str:
    """Return one line without emphasis, images, struck-through words or the targets of links."""
    return " ".join("".join(run.text for run in runs(markup)).split())


def link_definitions(lines: Iterable[str]) -> dict[str, Any]:
    """Return what `runs` needs in order to follow a link of the form `[text][name]`."""
    found: dict[str, Any] = {}
    _PARSER.parse("\n\n".join(each for each in lines if each[:1] == "[" and "]:" in each), found)
    return found


def runs(markup: str, definitions: Mapping[str, Any] | None = None) -> list[Run]:
    """Split a block's text into its links and what stands between them."""
    markup = " ".join(markup.replace("\0", "").split())
    if len(markup) > _LONGEST_PARSED or not re.search(r"[*_\[<&~\\]", markup):
        return [Run(markup)]
    tokens = _PARSER.parseInline(markup, dict(definitions or {}))[0].children or []
    found, is_struck = [Run("")], False
    for token, text in zip(tokens, _spellings(tokens), strict=True):
        if token.tag == "s" or (token.type == "html_inline" and re.match(_STRUCK_TAG, text)):
            is_struck = token.nesting > 0 or (not token.nesting and "/" not in text)
        elif token.tag == "a" and not is_struck:
            found.append(Run("", _PARSER.normalizeLinkText(str(token.attrs.get("href", "")))))
        elif not is_struck:
            found[-1] = found[-1]._replace(text=found[-1].text + text)
    return [run for run in found if run.text]


def _spellings(tokens: Sequence[Token]) -> Iterator[str]:
    # For each emphasis that is open, whether its marks are kept.
    is_kept: list[bool] = []
    for at, token in enumerate(tokens):
        if token.tag in ("em", "strong"):
            if token.nesting > 0:
                is_kept.append(_is_part_of_name(tokens, at))
            yield token.markup * (is_kept[-1] if token.nesting > 0 else is_kept.pop())
        elif token.type == "code_inline":
            pad = " " * ("`" in token.content)
            yield f"{token.markup}{pad}{token.content}{pad}{token.markup}"
        elif token.type == "html_inline" and re.match(f"{LAYOUT_TAG}|<!--", token.content):
            yield " " * bool(re.match(r"<(?:br|li|p|t[dh])\b", token.content))
        elif token.info == "escape" and token.content in "{}+?$^'\"\\":
            # Nobody escapes these for Markdown, so the backslash belongs to a pattern or a path.
            yield token.markup
        else:
            yield "" if token.type == "image" else token.content


def _is_part_of_name(tokens: Sequence[Token], at: int) -> bool:
    """Say whether what Markdown takes for emphasis is code, as in `__init__.py` or a glob."""
    mark = tokens[at].markup
    before, inside = (tokens[n].content if n >= 0 else "" for n in (at - 1, at + 1))
    if mark == "__":
        return inside.isidentifier()
    is_glob = inside.startswith("/") or (mark == "*" and inside.startswith((".", "_")))
    is_pointer = mark == "*" and inside.count('"') % 2 == 1
    return is_glob or is_pointer or bool(re.search(r"[A-Za-z0-9/_]$", before))
