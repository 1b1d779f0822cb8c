"""Arrange a document's own prose so that each list hangs from the text that introduces it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lore.sources.documents.blocks import Block
from lore.sources.mirrors import HEADING
from lore.sources.records.lines import fenced_lines
from lore.text.markdown import code_spans, without_code

CROSS = "[❌🚫⛔✗✘❎]"
# A longer block keeps its markup, since the work of removing it can grow with its square.
_LONGEST_CLEANED = 4000
# A marker is a line of its own, and a notice that the file is generated is near the top.
_LONGEST_MARKER = 300
_NOTICE_LINES = 12
_NOTICE = (
    r"(?i)\W*(?:(?:note|warning|important|do not (?:edit|modify)(?: \w+){0,3})\W+)?"
    r"(?:this (?:file|document) (?:is|was|has been) |code )?(?:auto(?:matically)?[- ]?)?generated"
    r"(?! (?:files|code|types|sources|output|clients?)\b)"
)
_HANDS_OFF = r"(?i)(?:do not|don't|never) (?:\w+ )?(?:edit|modify)|overwritten|by ruler"
_OPENS, _CLOSES = r"(?i)\b(?:start|begin)\b", r"(?i)\b(?:end|stop)\b|^<!-- ?/"
# These pairs mark the team's own text.
_OWN_BLOCK = r"(?i)manual|custom|\buser|project[- ]specific|prettier|lint|spell|snippet|\bteam"
_SKIPPED_TAGS = r"(?i)[\w-]*(?:examples?|boost-guidelines|mem-context|skills_system|persona)|del|s"
_LAYOUT_TAGS = ("details", "div", "p", "br", "center", "section", "img", "a", "ul", "ol")


@dataclass
class Node:
    kind: str
    text: str
    line: int
    depth: int
    is_numbered: bool = False
    is_lead_in: bool = False
    # The line of the code block that follows it, if one does.
    code_line: int = 0
    children: list["Node"] = field(default_factory=list)


def handwritten(text: str) -> tuple[str, str | None]:
    """Blank all that a tool wrote, keeping line numbers. Also return why nothing is left."""
    lines = re.sub(r"\r\n?", "\n", text).split("\n")
    fenced = fenced_lines(lines)
    marks = {
        at: line.strip()
        for at, line in enumerate(lines)
        if at not in fenced and line.strip() and len(line) <= _LONGEST_MARKER
    }
    blanked = 0
    for start, end in sorted([*_marked_blocks(marks), *_older_mirror(marks, len(lines))]):
        for at in range(max(start, blanked), end):
            lines[at] = ""
        blanked = max(blanked, end)
    top = [marks[at] for at, line in enumerate(lines[:_NOTICE_LINES]) if line and at in marks]
    notices = (at for at, line in enumerate(top) if re.match(_NOTICE, line) and line[:2] != "- ")
    if any(re.search(_HANDS_OFF, " ".join(top[max(0, at - 1) : at + 2])) for at in notices):
        return "", "a tool generated it"
    is_open = False
    for at, line in enumerate(lines):
        if is_open or at not in fenced:
            line, is_open = _uncommented(line, is_open)
            lines[at] = _tag_as_heading(line)
    return "\n".join(lines), None


def outline(blocks: Sequence[Block], lines: Sequence[str]) -> list[Node]:
    top: list[Node] = []
    # The nodes that can still take children, outermost first.
    parents: list[Node] = []
    last: Node | None = None
    columns: list[str] = []
    for block in (part for whole in blocks for part in _parts(whole, lines)):
        if block.kind in ("code", "html"):
            if last:
                last.code_line = last.code_line or block.line
            continue
        node = last = Node(block.kind, _plain(block.text), block.line, block.depth)
        if block.kind == "row":
            cells = [_plain(cell) for cell in block.text.split("\n")]
            if block.depth:
                columns = cells
                continue
            pairs = zip(columns, cells, strict=False)
            node.text = "; ".join(f"{a}: {b}" if a else b for a, b in pairs if b)
            node.text = "" if block.text.startswith("~~") else node.text
            node.depth = 1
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


def _marked_blocks(marks: dict[int, str]) -> list[tuple[int, int]]:
    opened: dict[str, int] = {}
    spans = []
    for at, line in marks.items():
        if tag := re.fullmatch(rf"<(/?)({_SKIPPED_TAGS[4:]})(?: [^<>]*)?>", line, re.I):
            name, closes = tag[2], bool(tag[1])
        elif line.startswith(("<!--", "# BEGIN", "# END")) and not re.search(_OWN_BLOCK, line):
            words = line.replace("_", " ")
            closes = bool(re.search(_CLOSES, words)) and not re.search(_OPENS, words)
            # The opening marker often says more than the closing one, so the first word pairs them.
            names = re.findall(r"\w+", re.sub(rf"{_OPENS}|\b(?:end|stop|of)\b", "", words).lower())
            name = names[0] if names else ""
        else:
            continue
        if not closes:
            if tag or re.search(_OPENS, line.replace("_", " ")) or " " not in line[5:-4]:
                opened[name] = at
        elif name in opened:
            spans.append((opened.pop(name), at + 1))
    return spans


def _older_mirror(marks: dict[int, str], count: int) -> list[tuple[int, int]]:
    """Find lore's section in a mirror without markers: from its heading to the user's notes."""
    start = next((at for at, line in marks.items() if line.startswith(HEADING)), None)
    if start is None:
        return []
    ends = (at for at, line in marks.items() if re.match(r"(?i)## +My notes|<!-- LORE:END", line))
    return [(start, next((at for at in ends if at > start), count))]


def _uncommented(line: str, is_open: bool) -> tuple[str, bool]:
    if not is_open and "<!--" not in line:
        return line, False
    visible, kept, at = without_code(line), [], 0
    while (found := (line if is_open else visible).find("-->" if is_open else "<!--", at)) >= 0:
        kept.append("" if is_open else line[at:found])
        at, is_open = found + (3 if is_open else 4), not is_open
    return "".join(kept) + ("" if is_open else line[at:]), is_open


def _tag_as_heading(line: str) -> str:
    """Respell a tag such as `<rules>` as a heading, since agents read it as a section."""
    bare = line.strip()
    # In a guide in plain text, these lines are C and not headings.
    if re.match(
        r"# +(?:endif$|else$|(?:(?:el)?if|ifn?def|define|undef) [A-Z_!]{2}|include [<\"])", bare
    ):
        return ""
    if not bare.startswith("<") or len(bare) > _LONGEST_MARKER:
        return line
    if summary := re.fullmatch(r"(?:<details[^<>]*>\s*)?<summary>(.*)</summary>", bare):
        return "###### " + re.sub(r"<[^<>]*>", "", summary[1])
    if not (tag := re.fullmatch(r"<(/?)([\w-]+)( [^<>]*)?/?>", bare)):
        return line
    if tag[2] in _LAYOUT_TAGS and bare != "</details>":
        return ""
    condition = re.search(r'\b(if|when)="([^"]*)"', tag[3] or "")
    title = " ".join(condition.groups()) if condition else tag[2].replace("_", " ")
    return "######" if tag[1] else f"###### {title.capitalize()}"


def _plain(text: str) -> str:
    """Return one line without links' targets, emphasis or struck-through words. Code stays."""
    text = " ".join(text.replace("\0", "").split())
    if len(text) > _LONGEST_CLEANED:
        return text
    spans = list(code_spans(text))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    prose = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    # A number stands for each code span, since a link or a bold phrase can hold one.
    masked = "".join(f"{piece}\0{at}\0" for at, piece in enumerate(prose[:-1])) + prose[-1]
    for pattern, kept in (
        (r"~~[^~]*~~|<(?:del|s|strike)>[^<]*</(?:del|s|strike)>", ""),
        (r"!\[[^\[\]]*\]\([^()]*\)|^\[[ xX]\] |^\[![A-Za-z]+\]|^[•▪] ?", ""),
        (r"\[([^\[\]]+)\](?:\((?:[^()]|\([^()]*\)){0,400}\)|\[[^\[\]\d]*\])", r"\1"),
        (r"(?<![A-Za-z0-9/*])\*{2,3}(?![\s/*])([^*]+)(?<![\s/])\*{2,3}(?![/*])", r"\1"),
        (r"(?<![\w/*.])\*(\w[^*/]*)(?<!\s)\*(?![\w/*])", r"\1"),
        (r"(?<!\w)__([^_ ]+ [^_]+|[A-Z]+)__(?!\w)", r"\1"),
        (r"(?<!\w)_([A-Za-z][^_]*)(?<!\s)_(?!\w)", r"\1"),
        (r"</?(?:b|strong|em|i|u|kbd)>|\\(?=[_*<>\[\]|])", ""),
        (r"<br ?/?>", " "),
    ):
        masked = re.sub(pattern, kept, masked)
    restored = re.sub(r"\x00(\d+)\x00", lambda m: text[slice(*spans[int(m[1])])], masked)
    return " ".join(restored.split())


def _parts(block: Block, lines: Sequence[str]) -> Iterator[Block]:
    """Split what Markdown runs together and a reader does not."""
    rows = [row.strip() for row in block.text.split("\n")]
    end = block.line + len(rows) - 1
    if block.kind == "item" and len(rows) > 1 and re.match(r"[A-Z*].*:\**$", lines[end - 1]):
        yield block._replace(text="\n".join(rows[:-1]))
        yield Block("paragraph", rows[-1], end)
    elif block.kind == "paragraph" and not block.depth and _is_a_rule_a_line(rows):
        for at, row in enumerate(rows):
            is_lead = row.rstrip("*").endswith(":")
            kind, depth = ("paragraph", 0) if is_lead else ("item", 1)
            yield Block(kind, row, block.line + at, depth)
    else:
        yield block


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
