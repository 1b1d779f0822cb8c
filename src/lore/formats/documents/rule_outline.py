"""Arrange a document's blocks so that each list hangs from the text that introduces it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lore.formats.documents.blocks import Block
from lore.formats.documents.rule_markup import plain
from lore.formats.documents.rule_wording import CROSS

# Nobody writes one rule this long, and the limit bounds the work on each block.
_LONGEST_BLOCK = 4000


@dataclass
class Node:
    kind: str
    text: str
    line: int
    depth: int
    is_numbered: bool = False
    is_before_code: bool = False
    # For a table's row, the names of the columns.
    columns: str = ""
    children: list["Node"] = field(default_factory=list)


def outline(blocks: Sequence[Block], lines: Sequence[str]) -> list[Node]:
    top: list[Node] = []
    # The nodes that can still take children, outermost first.
    parents: list[Node] = []
    last: Node | None = None
    columns: list[str] = []
    for block in (part for whole in blocks for part in _parts(whole, lines)):
        if block.kind in ("code", "html"):
            if last:
                last.is_before_code = True
            continue
        node = last = Node(block.kind, plain(block.text), block.line, block.depth)
        if block.kind == "row":
            cells = [plain(cell) for cell in block.text.split("\n")]
            if block.depth:
                columns = cells
                continue
            pairs = zip(columns, cells, strict=False)
            node.text = "; ".join(f"{a}: {b}" if a else b for a, b in pairs if b)
            node.text = "" if block.text.startswith("~~") else node.text
            node.columns, node.depth = " | ".join(columns), 1
        elif block.kind == "item":
            node.is_numbered = bool(re.match(r"[\s>]*\d+[.)] ", lines[block.line - 1]))
        elif block.kind == "paragraph" and block.depth:
            node.depth += 1
        is_replaced = re.match(r"(?i)(?:now )?(?:use|always|never|prefer|do not|don't) ", node.text)
        if block.text.startswith("~~") and block.kind != "row" and not is_replaced:
            # What follows struck-through words is a remark on them, unless it is a new order.
            node.text = "Deprecated"
        elif block.kind != "heading" and re.fullmatch(r"\W{0,3}\*\*[^*]+[^*.!]\*\*", block.text):
            node.text += "" if node.text.endswith(":") or block.kind == "item" else ":"
        while parents and (block.kind == "heading" or parents[-1].depth >= node.depth):
            parents.pop()
        (parents[-1].children if parents else top).append(node)
        if block.kind != "heading":
            parents.append(node)
    return top


def _parts(block: Block, lines: Sequence[str]) -> Iterator[Block]:
    """Split what Markdown runs together and a reader does not."""
    if len(block.text) > _LONGEST_BLOCK and block.kind != "paragraph":
        yield block._replace(text="")
        return
    rows = [row.strip() for row in block.text.split("\n")]
    end = block.line + len(rows) - 1
    if block.kind == "item" and len(rows) > 1 and re.match(r"[A-Z*].*:\**$", lines[end - 1]):
        yield block._replace(text="\n".join(rows[:-1]))
        yield Block("paragraph", rows[-1], end)
    elif block.kind == "paragraph" and not block.depth and _is_a_rule_a_line(rows):
        for at, row in enumerate(rows):
            is_lead = row.rstrip("*").endswith(":")
            kind, depth = ("paragraph", 0) if is_lead else ("item", 1)
            yield Block(kind, row[:_LONGEST_BLOCK], block.line + at, depth)
    else:
        yield block if len(block.text) <= _LONGEST_BLOCK else block._replace(text="")


def _is_a_rule_a_line(rows: list[str]) -> bool:
    starts = rf"[A-Z•▪✅]|\*\*|{CROSS}"
    # A line that ends in the middle of a sentence, or refers back, is wrapped prose.
    is_wrapped = any(re.search(r"(?:,|\b(?:the|an?|of|to|in|and|or|use))$", row) for row in rows)
    refers_back = any(re.match(r"(?:It|This|These|They|That|Instead|Other|Exc)", r) for r in rows)
    if len(rows) < 2 or is_wrapped or refers_back:
        return False
    is_ended = [row.rstrip("*").endswith((".", ":", "!")) for row in rows]
    is_even = all(is_ended) or not is_ended[-1]
    return is_even and all(re.match(starts, row) for row in rows)
