"""Split a Markdown, reStructuredText or AsciiDoc file into its front matter and its blocks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

# Inline markup is left as it is written, so that `__init__.py` keeps its underscores.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_DEEPEST = 20


class Block(NamedTuple):
    # `heading`, `paragraph`, `item`, `row`, `code` or `html`. An `item` is the first paragraph of
    # a list item, and a `row` has its cells on a line each.
    kind: str
    # As it is written, with its line breaks and without its bullet or heading marks.
    text: str
    line: int
    # A heading's level, the number of lists around another block, or 1 for a table's first row.
    depth: int = 0
    is_quoted: bool = False


class Parsed(NamedTuple):
    # The keys are in lower case, and every scalar is a string.
    front: dict[str, Any]
    blocks: list[Block]


def parse_document(path: str, text: str) -> Parsed:
    text, front = re.sub(r"\r\n?", "\n", text), {}
    if found := re.match(_FRONT_MATTER, text):
        front = _front_matter(found[1] or "")
        if front or not (found[1] or "").strip():
            text = "\n" * found[0].count("\n") + text[found.end() :]
    elif found := re.match(r"(?s)\+\+\+\n(.*?)\n\+\+\+(?=\n|\Z)", text):
        import tomllib

        with suppress(tomllib.TOMLDecodeError, RecursionError):
            front = {
                key.lower(): [*map(str, value)] if isinstance(value, list) else str(value)
                for key, value in tomllib.loads(found[1]).items()
            }
            text = "\n" * found[0].count("\n") + text[found.end() :]
    if path.lower().endswith((".rst", ".rest", ".adoc", ".asciidoc", ".asc")):
        from lore.formats.documents.other_markup import as_markdown

        text = as_markdown(path, text)
    return Parsed(front, list(_blocks(text)))


def _front_matter(text: str) -> dict[str, Any]:
    """Agents accept a bare glob or a colon where YAML does not, so those get quotes."""
    for spelling in (text, _quoted(text, r"[*!{@`]"), _quoted(text, r"""[^"'|>\s]""")):
        if _is_too_deep(spelling):
            continue
        try:
            value = yaml.load(spelling, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            continue
        return {str(k).lower(): v for k, v in value.items()} if isinstance(value, dict) else {}
    return dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*)", text))


def _is_too_deep(text: str) -> bool:
    """The YAML parser's time grows with the square of the number of open brackets."""
    depth = 0
    for bracket in re.findall(r"[\[\]{}]", text):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        if depth > _DEEPEST:
            return True
    return False


def _quoted(text: str, start: str) -> str:
    value = rf"(?m)^([ \t]*+(?:[\w -]++:|-)[ \t]++)({start}.*)"
    return re.sub(
        value, lambda m: m[1] + "'" + m[2].rstrip().replace("'", "''") + "'", text.expandtabs(2)
    )


def _blocks(text: str) -> Iterator[Block]:
    tokens = _MARKDOWN.parse(text)
    lists = quotes = 0
    cells: list[str] = []
    row = Block("row", "", 0)
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        lists += token.nesting * token.type.startswith(("bullet_list", "ordered_list"))
        quotes += token.nesting * token.type.startswith("blockquote")
        if token.type in ("fence", "code_block", "html_block"):
            kind = "html" if token.type == "html_block" else "code"
            yield Block(kind, token.content.strip("\n"), line, lists, bool(quotes))
        elif token.type == "tr_open":
            is_first = tokens[at - 1].type == "thead_open"
            cells, row = [], Block("row", "", line, int(is_first), bool(quotes))
        elif token.type == "tr_close":
            yield row._replace(text="\n".join(cells))
        elif token.type == "inline" and (opener := tokens[at - 1]).tag in ("th", "td"):
            cells.append(token.content)
        elif token.type == "inline" and opener.type == "heading_open":
            yield Block("heading", token.content, line, int(opener.tag[1]), bool(quotes))
        elif token.type == "inline":
            kind = "item" if tokens[at - 2].type == "list_item_open" else "paragraph"
            yield Block(kind, token.content, line, lists, bool(quotes))
