"""Find an ADR's fields and remarks, however the page lays them out.

Each entry comes with its place: one of the `status` places, the `head` above the first section,
a `banner` quoted there, or the `body`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from lore.formats.documents import adr_words as words
from lore.formats.documents.adr_links import references
from lore.formats.documents.adr_status import events
from lore.formats.documents.adr_text import bare, label_of, split_field, without_markup
from lore.formats.documents.blocks import Block

_TIE = f"{words.REPLACED_BY}|{words.REPLACES}"
_FIELD = f"{words.STATUS_LABEL}|{_TIE}"
# Several fields may share a line, as in `**Date:** 2024-05-02 | **Status:** Accepted`.
_LINE_BREAK = (
    r"\n|<br ?/?>|(?: [|·•] |(?<=[\w.]) (?=\*\*Status))"
    r"(?=\*\*\w[\w ]{0,20}(?::\*\*|\*\*:)|[A-Z][a-z]++:)"
)
_OPTIONS = r"(?:considered |other |rejected )?(?:options?|alternatives?)\b|pros and cons"
_BADGE = (
    r"(?i)(?:!\[[^\[\]]*+\]\(|<img [^<>]{0,99}?)https://img\.shields\.io/badge/(?:status|adr)-"
    r"([^-]{1,60})-[^()<>]*+[)>]"
)


def front_entries(front: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in front.items():
        label = label_of(key.replace("supersededby", "superseded by"))
        if isinstance(value, dict):
            yield from front_entries({k: v for k, v in value.items() if isinstance(v, str)})
            continue
        values = [flat(item) for item in (value if isinstance(value, list) else [value])[:50]]
        if re.fullmatch(words.STATUS_LABEL, label):
            yield from (("status in front matter", text) for text in values if text)
        elif re.fullmatch(f"{words.REPLACED_BY}|{words.REPLACES}|amends", label):
            yield from (("head", f"{label}: {text}") for text in values)
        elif bare(values[0] if values else "") == "true" and words.named_status(label):
            yield "head", label


def flat(value: object) -> str:
    parts = value.values() if isinstance(value, dict) else [value]
    return " ".join(part for part in parts if isinstance(part, str))


def page_entries(blocks: Sequence[Block]) -> Iterator[tuple[str, str]]:
    # `lead_in` is a label whose value follows on the next lines.
    section, lead_in, has_status = "head", "", False
    columns: list[str] = []
    for block in _outside_options(blocks):
        if block.kind == "row" and block.depth:
            columns = [label_of(cell) for cell in block.text.split("\n")]
        entries = _row(block, columns, section) if block.kind == "row" else _lines(block)
        if block.kind == "heading" and not block.is_quoted:
            field, lead_in = split_field(block.text), ""
            label = field[0] or label_of(block.text)
            is_status = re.fullmatch(words.STATUS_LABEL, label) and (
                not label.endswith("state") or section == "head"
            )
            if is_status and (not has_status or label.endswith(("history", "log"))):
                section, has_status = "status section", True
                entries = [field[1]] if field[0] and bare(field[1]) else []
            elif re.fullmatch(_TIE, label):
                section, lead_in = "head", label
                entries = entries if field[0] else []
            elif (
                section == "body"
                or re.match(_OPTIONS, label)
                or not events(block.text, is_status_field=False)
            ):
                section = "head" if re.fullmatch(words.ABOUT_LABEL, label) else "body"
                continue
        for text in entries:
            label, value = split_field(text)
            if (
                not label
                and not re.search(r"[\d\[]", text)
                and re.fullmatch(_FIELD, label_of(text))
            ):
                label, value = label_of(text), re.sub(r"^[^(]*", "", text)
            if section == "head" and re.fullmatch(f"{words.CONTEXT_LABEL}|decision", label):
                section = "entry"
            place = "status in the body" if section == "body" else "status field"
            if re.fullmatch(words.STATUS_LABEL, label) and section != "status section":
                lead_in = "" if bare(value) else "status"
                if not lead_in:
                    yield place, value
            elif lead_in == "status" and (not label or events(text)):
                lead_in = lead_in if block.kind == "item" else ""
                yield place, text
            elif re.fullmatch(_TIE, label) and not bare(value):
                lead_in = label
            elif lead_in and label in ("", "adr") and references(text, "", allow_bare=False):
                yield "head", f"{lead_in}: {text}"
            else:
                lead_in = ""
                is_notice = block.is_quoted or block.text.startswith(("!!!", ":::", "⚠", "WARNING"))
                yield "banner" if section == "head" and is_notice else section, text


def _outside_options(blocks: Sequence[Block]) -> Iterator[Block]:
    """Pass over the options that were weighed, since a status there is an option's own."""
    depth = 0
    for block in blocks:
        if block.kind == "heading" and (not depth or block.depth <= depth):
            depth = block.depth if re.match(_OPTIONS, label_of(block.text)) else 0
            yield block
        elif not depth or re.search(words.THIS_RECORD, block.text.lower()):
            yield block


def _row(block: Block, columns: Sequence[str], section: str) -> list[str]:
    """A table's fields, whether their names run along its top or down its side."""
    cells = block.text.split("\n")
    sideways = [f"{cells[0].replace(':', '')}: {' '.join(cells[1:])}"]
    has_columns = any(re.fullmatch(_FIELD, column) for column in columns)
    if block.depth and has_columns:
        return sideways * bool(
            (len(cells) == 2 and re.search(r"\d", cells[1])) or events(cells[-1]) != []
        )
    is_sideways = len(cells) == 2 and not events(cells[0]) and not re.fullmatch(_FIELD, columns[-1])
    if not has_columns or is_sideways or re.fullmatch(_FIELD, label_of(cells[0])):
        return sideways
    if section == "body":
        return []
    row = dict(zip(columns, cells, strict=False))
    dated = row | {"status": f"{row['status']} {row.get('date', '')}"} if "status" in row else row
    return [f"{name}: {value}" for name, value in dated.items() if re.fullmatch(_FIELD, name)]


def _lines(block: Block) -> list[str]:
    """A block's lines, with those of a wrapped sentence joined."""
    if block.kind == "code":
        return block.text.split("\n")[:12] if block.line < 6 else []
    text = re.sub(_BADGE, lambda found: f"\nStatus: {unquote(found[1])}\n", block.text)
    if block.kind == "html":
        text = re.sub(r"(?i):?</(?:t[hd]|dt|h\d)>\s*+<(?:td|dd|p)\b[^<>]*+>", ": ", text)
        text = re.sub(r"(?i)</?(?:tr|table|tbody|div|p)\b[^<>]*+>", "\n", text)
    found: list[list[str]] = []
    for line in re.split(_LINE_BREAK, text):
        line, last = line.strip(), found[-1][-1] if found else ""
        is_wrapped = len(last) > 40 and line[:1].islower() and not split_field(line)[0]
        if is_wrapped or re.search(r"(?i)(?:,|\b(?:by|and|been|is|supersedes))$", last[-12:]):
            found[-1].append(line)
        elif without_markup(line):
            found.append([line])
    return [" ".join(lines) for lines in found]
