"""A document as passages of plain text, each with what it stands under."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lore.formats.platforms.mirror import END, START
from lore.text.code_spans import without_code

if TYPE_CHECKING:
    from markdown_it.token import Token

_FRONT_MATTER = (
    r"(?s)\A(---|\+\+\+)[ \t]*\n((?:#[^\n]*\n|\n)*[\w\"'-]+ *[:=].*?\n)\1[ \t]*(?=\n|\Z)"
)
_SENTENCE_END = (
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bcf)[.!?][\"”)]? +(?=[^a-z])|[。！？] *"
)


class Passage(NamedTuple):
    """A paragraph, a list item or a table row. Of its markup, only code spans remain."""

    text: str
    line: int
    # Outermost first.
    headings: tuple[str, ...]
    # The items that it is nested in, and the paragraph that announces its list; outermost first.
    lead_ins: tuple[str, ...]
    # `paragraph`, `bullet`, `step` (of a numbered list), `quote` or `row`.
    kind: str
    # Whether a list or a code block comes next, within the same item if it is in one.
    leads_on: bool


class Document(NamedTuple):
    # With its keys in lower case.
    front_matter: dict[str, Any]
    # The first heading, if it is of the top level.
    title: str
    headings: list[str]
    passages: list[Passage]


def read_document(path: str, text: str) -> Document:
    """Markdown, or as much of reStructuredText as resembles it. lore's own block is left out."""
    from markdown_it import MarkdownIt

    text = re.sub(r"\r\n?", "\n", text)
    front = re.match(_FRONT_MATTER, text)
    text = _blanked(_FRONT_MATTER, text)
    text = _blanked(rf"(?ms)^ {{0,3}}{START}\s*$.*?(?:^ {{0,3}}{END}|\Z)", text)
    if path.endswith(".rst"):
        text = _from_restructured(text)
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    titles = [_plain(tokens[n + 1]) for n, each in enumerate(tokens) if each.type == "heading_open"]
    first_level = next((each.tag for each in tokens if each.type == "heading_open"), "")
    title = titles[0] if first_level == "h1" else ""
    return Document(_settings(front[2]) if front else {}, title, titles, list(_passages(tokens)))


def sentences(text: str) -> list[str]:
    masked = re.sub(r"\([^()]*\)", lambda aside: "(" * len(aside[0]), without_code(text))
    ends = [found.end() for found in re.finditer(_SENTENCE_END, masked)]
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return list(filter(None, parts))


def code_as_word(text: str) -> str:
    """Each code span becomes the word CODE, so that its content is not taken for prose."""
    return without_code(text, "CODE")


def finished(sentence: str) -> str:
    return sentence if sentence.endswith("。") else sentence.rstrip(" .!;,") + "."


def continuing(sentence: str) -> str:
    """As the rest of a longer sentence. A name, such as `GitHub` or `API`, keeps its capitals."""
    return sentence[0].lower() + sentence[1:] if re.match(r"[A-Z][a-z']*\b", sentence) else sentence


def _passages(tokens: "Sequence[Token]") -> Iterator[Passage]:
    headings: dict[int, str] = {}
    # The kind and the lead-in of each open list or quote.
    within: list[tuple[str, str]] = []
    previous = ""
    for number, token in enumerate(tokens):
        name = token.type
        line = token.map[0] + 1 if token.map else 0
        if name == "heading_open":
            level = int(token.tag[1])
            headings = {depth: text for depth, text in headings.items() if depth < level}
            headings[level] = _plain(tokens[number + 1])
        elif name in ("bullet_list_open", "ordered_list_open", "blockquote_open"):
            kind = {"bu": "bullet", "or": "step", "bl": "quote"}[name[:2]]
            is_announced = number and tokens[number - 1].type == "paragraph_close"
            within.append((kind, previous if is_announced else ""))
        elif name in ("bullet_list_close", "ordered_list_close", "blockquote_close"):
            within.pop()
        elif name == "paragraph_open":
            previous = _plain(tokens[number + 1])
            after = tokens[number + 3].type if number + 3 < len(tokens) else ""
            leads_on = after in ("fence", "code_block") or after.endswith("list_open")
            lead_ins = tuple(text for _, text in within if text)
            kind = within[-1][0] if within else "paragraph"
            if previous:
                yield Passage(previous, line, tuple(headings.values()), lead_ins, kind, leads_on)
        elif name == "tr_open":
            end = next(n for n in range(number, len(tokens)) if tokens[n].type == "tr_close")
            cells = (_plain(cell) for cell in tokens[number:end] if cell.type == "inline")
            yield Passage(": ".join(cells), line, tuple(headings.values()), (), "row", False)


def _plain(inline: "Token") -> str:
    parts = []
    is_struck = False
    for child in inline.children or ():
        if child.type in ("s_open", "s_close"):
            is_struck = child.type == "s_open"
        elif is_struck:
            continue
        elif child.type == "code_inline":
            fence, pad = (child.markup, " ") if "`" in child.content else ("`", "")
            parts.append(f"{fence}{pad}{child.content}{pad}{fence}")
        elif child.type.endswith("break"):
            parts.append(" ")
        elif child.type == "text":
            parts.append(child.content)
        elif child.type == "html_inline" and not re.match(
            r"<!--|</?(?:a|b|i|em|strong|br|kbd|code|img|span|su[bp])\b", child.content
        ):
            # A placeholder or a type, as in Result<T>.
            parts.append(child.content)
    return " ".join("".join(parts).split())


def _blanked(pattern: str, text: str) -> str:
    """The lines that remain keep their numbers."""
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text)


def _from_restructured(text: str) -> str:
    text = _blanked(r"(?m)^( *)\.\. .*(?:\n(?:\1 +.*)?(?=\n))*", text)
    text = re.sub(r"`([^`<]+?)\s*(?:<[^`>]+>)?`__?", lambda link: link[1], text)
    text = re.sub(r"(?m):[a-z:]+:(?=`)", "", re.sub(r"(?m)^( *)#\. ", r"\g<1>1. ", text))
    styles: list[tuple[bool, str]] = []

    def heading(found: re.Match[str]) -> str:
        if (style := (bool(found[1]), found[3])) not in styles:
            styles.append(style)
        return "\n" * bool(found[1]) + f"{'#' * min(6, styles.index(style) + 1)} {found[2]}\n"

    return re.sub(r"(?m)^([-=~^*#+]{3,}\n)?(\w.*)\n([-=~^*#+])\3{2,}$", heading, text)


def _settings(block: str) -> dict[str, Any]:
    import yaml

    try:
        settings = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        # Cursor writes `globs: *.ts`, which is no YAML; Hugo's front matter is TOML.
        settings = dict(re.findall(r"(?m)^([\w-]+) *[:=] *[\"']?(.*?)[\"']? *$", block))
    return {str(key).lower(): value for key, value in settings.items()}
