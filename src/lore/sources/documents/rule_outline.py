"""Arrange a document's blocks as a tree, in which each hangs from the text that introduces it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lore.language.words import cues
from lore.sources.documents.adr_words import CROSSES
from lore.sources.documents.blocks import Block
from lore.sources.documents.inline import Run, link_definitions, runs
from lore.text.markdown import as_code

TICKS = "✅✓✔"
COLONS, STOPS = (":", "\uff1a"), (".", "!", "?", "。")
_LONGEST_CODE = 160
# With fewer words beside a link, a passage says little without the link's address.
_LEAST_BESIDE_LINK = 5
_LEAST_LINES_OF_RULES = 4
_BOLD_LINE = r"\W{0,3}\*\*[^*]+[^*.!。:\uff1a]\*\*"


@dataclass
class Node:
    # `heading`, `paragraph`, `item`, `step` for a numbered item, or `row`.
    kind: str
    text: str
    line: int
    # It hangs from the last node of a lower rank.
    rank: int
    # It is only a link or an `@` import.
    is_link: bool = False
    # The short code block or the quotation that completes it.
    quoted: str = ""
    children: list["Node"] = field(default_factory=list)


def outline(blocks: Sequence[Block], lines: Sequence[str]) -> list[Node]:
    definitions, root = link_definitions(lines), Node("", "", 0, -9)
    path, columns, last = [root], [""], Block("heading", "", 0)
    shape = ""
    for block in (part for whole in blocks for part in _parts(whole, lines)):
        before, previous, last = path[-1], last, block
        is_open = before.text.endswith(COLONS) and previous.kind != "code"
        if block.kind == "code":
            if len(block.text) <= _LONGEST_CODE and not before.text.endswith(STOPS):
                before.quoted = before.quoted or _as_one_line(block) * (previous.kind != "code")
            continue
        opening = lines[block.line - 1][:1]
        if block.kind in ("item", "row") and opening in ("-", "*", "+", "|"):
            # A lead-in governs one list or table. After a gap, another mark opens the next.
            is_next = opening != shape or block.kind == "row"
            if is_next and before.kind in ("item", "row") and not lines[block.line - 2].strip():
                path = [each for each in path if each.rank < 0]
            shape = opening
        cells = block.text.split("\n") if block.kind == "row" else [block.text]
        parsed = [runs(cell, definitions) for cell in cells]
        texts = [_with_targets(cell) for cell in parsed]
        node = Node(block.kind, texts[0], block.line, 2 * block.depth)
        if block.kind == "heading":
            node.rank = block.depth - 7
        elif block.kind == "row" and block.depth:
            columns = texts
            continue
        elif block.kind == "row":
            named = [f"{a}: {b}" if a else b for a, b in zip(columns, texts, strict=False) if b]
            node.text, node.rank = "" if block.text.startswith("~~") else "; ".join(named), 2
        elif block.kind == "item":
            node.kind = "step" if re.match(r"[\s>]*\d+[.)] ", lines[block.line - 1]) else "item"
        elif is_open and block.is_quoted > previous.is_quoted:
            before.quoted = node.text
            continue
        else:
            is_indented = block.depth or lines[block.line - 1][:1].isspace()
            is_introduced = is_open and not (before.rank or before.quoted)
            node.kind, node.rank = "paragraph", node.rank + bool(is_indented or is_introduced)
            if re.fullmatch(_BOLD_LINE, block.text):
                node.text += ":"
        beside = "".join(run.text for run in parsed[0] if not run.target)
        node.is_link = block.kind != "row" and not re.search(r"\w", re.sub(r"@\S+", "", beside))
        while path[-1].rank >= node.rank:
            path.pop()
        path[-1].children.append(node)
        path.append(node)
    return root.children


def _as_one_line(code: Block) -> str:
    rows = [" ".join(row.split()) for row in code.text.split("\n") if row.strip()]
    return as_code(" ↵ ".join(rows)) if rows else ""


def _with_targets(parts: Sequence[Run]) -> str:
    """Return a block's text with each file that it links to, and each address that it needs."""
    is_terse = sum(len(run.text.split()) for run in parts if not run.target) < _LEAST_BESIDE_LINK
    pieces = []
    for text, target in parts:
        is_web = "//" in target or target.startswith("mailto:")
        target = target if is_web else target.partition("#")[0].removeprefix("mdc:")
        is_said = target.removeprefix("./") in text or (is_web and not is_terse and cues(text))
        pieces.append(text if is_said else f"{text} ({target})")
    return re.sub(r"^(?:\[[ xX]\]|\[![A-Za-z]+\]|[•▪]) ?", "", " ".join("".join(pieces).split()))


def _parts(block: Block, lines: Sequence[str]) -> Iterator[Block]:
    """Split what Markdown runs together and a reader does not."""
    rows = [row.strip() for row in block.text.split("\n")]
    end = block.line + len(rows) - 1
    lead_in = rf"[A-Z*].*:\**$|(?=\*){_BOLD_LINE}$"
    if block.kind == "item" and len(rows) > 1 and re.match(lead_in, lines[end - 1]):
        yield block._replace(text="\n".join(rows[:-1]))
        yield Block("paragraph", rows[-1], end)
    elif block.kind == "paragraph" and not block.depth and _is_a_list_without_bullets(rows):
        for at, row in enumerate(rows):
            kind, depth = ("paragraph", 0) if row.rstrip("*").endswith(COLONS) else ("item", 1)
            yield Block(kind, row, block.line + at, depth)
    elif block.kind != "html" or not re.match(r"(?i)\s*<(?:script|style|pre|[?!])", block.text):
        yield block


def _is_a_list_without_bullets(rows: Sequence[str]) -> bool:
    if len(rows) < 2 or not all(re.match(rf"[A-Z@•▪{TICKS}{CROSSES}]|\*\*", row) for row in rows):
        return False
    is_ended = [row.rstrip("*").endswith((*STOPS, *COLONS)) for row in rows]
    # A few whole sentences may well be one paragraph, and lose nothing by staying one.
    is_many = all(is_ended) and len(rows) >= _LEAST_LINES_OF_RULES
    return is_many or not is_ended[-1] or not any(row[0].isalpha() for row in rows[1:])
