"""Sort the lines of one ADR into its parts, and quote what it decided."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from lore.language.sentences import sentences
from lore.sources.documents.adr_words import bare, events, part_named
from lore.sources.documents.blocks import Block
from lore.sources.documents.inline import plain_text

_LONGEST_QUOTE, _LONGEST_CODE = 700, 200
# These fields end with their line. Any other runs on to the next field.
_SHORT = ("status", "about", "title", "successor", "replaces")
# Several fields may share a line, as in `**Date:** 2024-05-02 | **Status:** Accepted`.
_BREAK = (
    r"\n|<br ?/?>|(?: [|·•] |(?<=[\w.]) (?=\*\*Status))"
    r"(?=\*\*\w[\w ]{0,20}(?::\*\*|\*\*:)|[A-Z][a-z]++:)"
)
_BADGE = r"(?i)(?:!\[[^\[\]]*+\]\(|<img [^<>]{0,99}?)\S{0,40}/badge/(?:status|adr)-([^-]{1,60})-.*"
_OPTION = r"(?i:option|opci[oó]n|opção|alternativ[ea]|variante?|вариант|方案|案)"
_ONE_OPTION = rf"\W*{_OPTION} ?[A-Z\d]\b"


class Line(NamedTuple):
    # As `part_named` gives it, or `head` above the first section, or `other`.
    part: str
    # The part of the heading above it, which differs if the line belongs to a labelled field.
    section: str
    label: str
    # Without the label, if that opens the part.
    text: str
    block: Block
    # The lines of one section or one field share this number.
    group: int


def split_field(line: str) -> tuple[str, str]:
    """Split `Label: value` or `**Label** value`. The label is empty if there is none."""
    line = re.sub(r"^\W{0,3}:[a-z_]++: ", "", line)
    found = re.match(r"\W{0,4}?(?:\*\*|__)([^*_:：]{1,40})(?:\*\*|__)(?!\s?[:：]| [a-z])(.*)", line)
    found = found or re.match(r"([^:：]{1,60}+)[:：]++(?!//)(?:\*\*|__|[*_](?= ))?(.*)", line)
    if not found:
        return (line, "") if len(line) < 30 and part_named(line) == "status" else ("", line)
    return found[1], "~~" * (line.startswith("~~") and "~~" in found[2]) + found[2].strip()


def outline(blocks: Sequence[Block]) -> Iterator[Line]:
    """Yield each line with the part that its heading, or a label before it, puts it in."""
    headings: list[tuple[int, str]] = []
    part = section = "head"
    group, field_depth, is_awaited = 0, 0, False
    for block, text in _lines(blocks):
        label, value = split_field(text)
        if block.kind == "heading" and not block.is_quoted:
            headings = [each for each in headings if each[0] < block.depth]
            outer = headings[-1][1] if headings else ""
            own = part_named(label or text)
            if re.match(_ONE_OPTION, text) or (outer == "options" and own != "decision"):
                own, outer = "", outer or "options"
            part = section = own or outer or "other"
            headings.append((block.depth, part))
            group, is_awaited = group + bool(own or not outer), False
            yield Line(
                part, outer or part, label, value * bool(label) if own else text, block, group
            )
            continue
        own = part_named(label)
        if section == "options" or re.match(_ONE_OPTION, text):
            own = own if own in ("decision", "update", "successor") else ""
        is_bold = bool(label) and text.startswith(("**", "__")) and block.depth <= field_depth
        is_bold &= block.kind != "row"
        if own and (section not in ("decision", "status") or own in (*_SHORT, "update")):
            part, text, field_depth = own, value, block.depth
            group += section != "status"
        elif not is_awaited and (part in _SHORT or is_bold or section == "decision"):
            part, group = section, group + (part != section != "status")
        is_listed = is_awaited and block.kind == "item" and block.depth > field_depth
        is_awaited = is_listed or not text.strip("*_ ")
        yield Line(part, section, label, text, block, group)


def _lines(blocks: Sequence[Block]) -> Iterator[tuple[Block, str]]:
    """Yield the lines of each block, with wrapped ones joined and tables respelled as fields."""
    columns: list[str] = []
    for block in blocks:
        text = re.sub(_BADGE, lambda found: f"\nStatus: {unquote(found[1])}", block.text)
        if block.kind == "row":
            cells = text.split("\n")
            columns = cells if block.depth else columns
            yield from ((block, each) for each in _fields(cells, columns, block))
            continue
        if block.kind == "code" and block.line > 5:
            yield block, ""
            continue
        if block.kind == "html":
            text = re.sub(r"(?i):?</(?:t[hd]|dt|h\d)>\s*+<(?:td|dd|p)\b[^<>]*+>", ": ", text)
            text = re.sub(r"(?i)</?(?!a\b)\w[^<>]*+>", "", re.sub(r"</(?:tr|p)>", "\n", text))
        text = re.sub(r"~~[^~]++~~|\[[^\[\]]++\]", lambda span: span[0].replace("\n", " "), text)
        found: list[list[str]] = []
        for line in filter(None, map(str.strip, re.split(_BREAK, text))):
            is_wrapped = line[0].islower() and not part_named(split_field(line)[0])
            if found and (
                is_wrapped or re.search(r"(?:,| by| and| is|sedes)$", found[-1][-1][-9:])
            ):
                found[-1].append(line)
            else:
                found.append([line])
        yield from ((block, " ".join(lines)) for lines in found)


def _fields(cells: list[str], columns: list[str], row: Block) -> list[str]:
    """Return a row's fields, whether their names run along the table's top or down its side."""
    parts = list(map(part_named, columns))
    if parts[0] == "options":
        return [] if row.depth else [f"Options: {', '.join(cells)}"]
    is_sideways = len(cells) == 2 and (events(cells[1]) or not part_named(cells[1]))
    if not (is_sideways and part_named(cells[0]) and (row.depth or not events(cells[0]))):
        if row.depth:
            return []
        # `| Status | Accepted |` as a first row names no columns.
        if "status" in parts and parts[0] and not events(columns[-1]):
            named = dict(zip(parts, cells, strict=False))
            return [f"Status: {named.get('status')} {named.get('about', '')}"]
    return [f"{cells[0].replace(':', '')}: {', '.join(filter(None, cells[1:]))}"]


def decision_in(lines: Sequence[Line], order: Sequence[str]) -> list[Line]:
    """Return the lines of the first of these parts that has prose, or else of any that has."""
    lines = [line for line in lines if line.text.strip("*_ ") or line.block.kind == "code"]
    for part in (*order, "other", "head", "reasons", "context"):
        found = [line for line in lines if line.part == part]
        if part == "head":
            found = [line for line in found if not _is_aside(line)]
        if part == "other":
            # Under unknown headings, the decision is the section that follows the context.
            context = next((line.group for line in lines if line.part == "context"), None)
            body = [line for line in found if line.block.kind != "heading" and not _is_aside(line)]
            groups = sorted({line.group for line in body if line.group > (context or 0)})
            chosen = groups[1:2] if context is None and len(groups) > 1 else groups[:1]
            found = [line for line in found if line.group in chosen][1:]
        if any(line.block.kind != "heading" or line.label for line in found):
            return found
    return [line for line in lines if line.part == "head"]


def _is_aside(line: Line) -> bool:
    """Say whether a line is a short field, a bare status or a picture, and so is not prose."""
    words = bare(split_field(line.text)[1])
    return len(words) < 25 and bool(line.label or not words or events(words))


def quoted(decision: Sequence[Line], lines: Sequence[Line]) -> str:
    """Return the decision's first sentences, and each option that it names only by a letter."""
    found: list[str] = []
    for block, own in groupby(decision, lambda line: line.block):
        if len("".join(found)) > 2 * _LONGEST_QUOTE:
            break
        text = plain_text(" ".join(line.text for line in own))
        if block.kind == "code":
            code = " ".join(block.text.split())
            text = f"`{code}`" if len(code) <= _LONGEST_CODE else "…"
        if text and not text.endswith(tuple(".:;,!?…。：；")):
            text += {"heading": ":", "paragraph": "."}.get(block.kind, ";")
        found += sentences(text)
    kept, room = found[:1], _LONGEST_QUOTE - len("".join(found[:1]))
    for sentence in found[1:]:
        room -= len(sentence) + 1
        # A lead-in is never left without the first thing that it leads to.
        if room < 0 and not all(each.endswith((":", "：")) for each in kept):
            break
        kept.append(sentence)
    while len(kept) > 1 and kept[-1].endswith((":", "：")):
        kept.pop()
    kept += ["…"] * (len(kept) < len(found) and kept[-1] != "…")
    text = " ".join(kept).removesuffix(";")
    names = re.finditer(rf"{_OPTION} ?[#(]?([A-Z]|\d)\b|^\(?([A-Z])\)?(?:\.|$)", text[:200])
    named = {each[1] or each[2]: each[0].strip(".()") for each in names}
    others = [line for line in lines if line.part != "decision"]
    options = ((name, _option(key, others)) for key, name in named.items())
    return " ".join([text, *(f"{n}: {o}" for n, o in options if bare(o)[:20] not in bare(text))])


def _option(key: str, lines: Sequence[Line]) -> str:
    texts = [re.sub(r"\*\*|__", "", line.text) for line in lines]
    mark = rf"(?:^\W*|[;:.] )(?:{_OPTION} ?{key}\b|\(?{key}[.):])[\s.):：—–-]*+([^;]*)"
    marked = [(at, found[1]) for at, text in enumerate(texts) if (found := re.search(mark, text))]
    items = [
        text
        for line, text in zip(lines, texts, strict=True)
        if line.part == "options" and line.block.kind == "item" and line.block.depth == 1
    ]
    place = int(key) if key.isdigit() else ord(key) - ord("A") + 1
    said = [text or "".join(texts[at + 1 : at + 2]) for at, text in marked] + items[place - 1 :]
    return "".join(sentences(plain_text(said[0]))[:1]) if said else ""
