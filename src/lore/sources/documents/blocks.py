"""Split a Markdown, reStructuredText or AsciiDoc file into its front matter and its blocks."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

# Inline markup is left as it is written, so that `__init__.py` keeps its underscores.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_DEEPEST = 20
_RST_RULE = r"([=~^\"'`#*+_-])\1{2,}\s*"
_RST_NOTICES = "note|warning|caution|attention|danger|important|tip|hint|admonition|deprecated"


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


def parse_document(path: str, text: str) -> tuple[dict[str, Any], list[Block]]:
    """Return the front matter, with keys in lower case and scalars as strings, and the blocks."""
    text, front = re.sub(r"\r\n?", "\n", text), {}
    if found := re.match(_FRONT_MATTER, text):
        front = _front_matter(found[1] or "")
        if front or not (found[1] or "").strip():
            text = "\n" * found[0].count("\n") + text[found.end() :]
    elif found := re.match(r"(?s)\+\+\+\n(.*?)\n\+\+\+(?=\n|\Z)", text):
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            front = {
                key.lower(): [*map(str, value)] if isinstance(value, list) else str(value)
                for key, value in tomllib.loads(found[1]).items()
            }
            text = "\n" * found[0].count("\n") + text[found.end() :]
    if path.lower().endswith((".rst", ".rest")):
        text = "\n".join(_from_rst(text.split("\n")))
    elif path.lower().endswith((".adoc", ".asciidoc", ".asc")):
        text = "\n".join(_from_asciidoc(text.split("\n")))
    return front, list(_blocks(text))


def _from_rst(lines: list[str]) -> list[str]:
    found: list[str] = []
    styles: list[tuple[str, bool]] = []
    # What stands before each line of an indented block, and how far its opener is indented.
    lead, margin = "", 0
    for at, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if lead and (indent > margin or not line.strip()):
            found.append(lead + (_rst_inline(line.strip()) if lead == "> " else line))
            continue
        lead, margin = "", indent
        if re.fullmatch(_RST_RULE, line):
            if found and found[-1].strip() and found[-1] == _rst_inline(lines[at - 1]):
                style = line[0], at > 1 and lines[at - 2].strip() == line.strip()
                styles += [style] * (style not in styles)
                found[-1] = "#" * min(styles.index(style) + 1, 6) + " " + found[-1].strip()
            found.append("")
        elif notice := re.match(rf"\.\. +({_RST_NOTICES}):: *(.*)", line):
            lead = "> "
            found.append(f"> {notice[1]}: {_rst_inline(notice[2])}")
        elif line.lstrip().startswith(".. ") or line.strip() == "::":
            lead = "    "
            found.append("")
        else:
            lead = "    " if line.endswith("::") else ""
            found.append(_rst_inline(re.sub(r"^:([\w -]+):( |$)", r"- \1: ", line)))
    return found


def _rst_inline(line: str) -> str:
    line = re.sub(r"^(\s*)#\. ", r"\g<1>1. ", re.sub(r"::$", ":", line))
    line = re.sub(r"(?::doc:|:ref:)?`([^`<>]++)(?<= )<([^`<>]++)>`_{0,2}", r"[\1](\2)", line)
    line = re.sub(r":(?:doc|ref):`([^`]++)`", r"[\1](\1)", line)
    line = re.sub(r":(pep|rfc):`(\d++)`", lambda role: f"{role[1].upper()} {role[2]}", line)
    return re.sub(r"(?<!`)`([^`]++)`__?(?![\w`])", r"\1", line).replace("``", "`")


def _from_asciidoc(lines: list[str]) -> list[str]:
    found: list[str] = []
    for line in _with_tables_as_fields(lines):
        line = re.sub(r"^(={1,6}) ", lambda marks: "#" * len(marks[1]) + " ", line)
        line = re.sub(r"^(?:-{4,}|\.{4,})\s*$", "```", line)
        line = re.sub(r"^(?:={4,}|\*{4,}|_{4,}|\+|//.*|\[[^ ].*]|\w+::\S*\[.*])\s*$", "", line)
        line = re.sub(r"^(\*{2,5}|\.{1,5}) ", lambda m: "  " * (len(m[1]) - 1) + "- ", line)
        line = re.sub(r"^\*(\w[^*]{0,40}:)\*(?= |$)", r"**\1**", line).replace("{plus}", "+")
        line = re.sub(r"^(NOTE|WARNING|CAUTION|IMPORTANT): ", r"> \1: ", line)
        line = re.sub(r"\[\.?line-through]#([^#]*+)#", r"~~\1~~", line)
        line = re.sub(r"(?:link:|xref:|(?=https?:))([^\s\[]{1,200}+)\[([^\[\]]*+)]", _link, line)
        line = re.sub(r"<<([^\s<>,]++),? ?([^<>]*+)>>", _link, line)
        found.append(re.sub(r"^:([\w -]+): |^([\w -]+)::(?: |$)", r"- \1\2: ", line))
    return found


def _link(found: re.Match[str]) -> str:
    return f"[{found[2] or found[1]}]({found[1]})"


def _with_tables_as_fields(lines: list[str]) -> list[str]:
    """Respell the rows of AsciiDoc tables as list items of the form `name: value`."""
    found = list(lines)
    rows: list[list[int]] = []
    is_inside = False
    for at, line in enumerate(lines):
        if line.startswith("|==="):
            is_inside, found[at] = not is_inside, ""
        elif is_inside and re.match(r"[ah]?\|", line):
            continues = rows and rows[-1][-1] == at - 1 and line.count("|") == 1
            if continues and len(rows[-1]) % 2:
                rows[-1].append(at)
            else:
                rows.append([at])
    names: list[str] = []
    for row in rows:
        cells = [cell.strip() for at in row for cell in lines[at].split("|")[1:]]
        for at in row:
            found[at] = ""
        if len(cells) == 2:
            found[row[0]] = f"* {cells[0].rstrip(':')}: {cells[1]}"
        elif len(cells) == len(names):
            found[row[0]] = "* " + "<br>".join(map(": ".join, zip(names, cells, strict=True)))
        else:
            names, found[row[0]] = cells, " ".join(cells)
    return found


def _front_matter(text: str) -> dict[str, Any]:
    """Parse front matter. Agents accept a bare glob or colon where YAML needs quotes."""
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
    """Say whether brackets nest too deeply. The YAML parser's time grows with their square."""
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
