"""Tell a single ADR from a log of many or an index, and read each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from lore.sources.documents import adr_words as words
from lore.sources.documents.adr_fields import Reference, references, replaced_in_row
from lore.sources.documents.adr_places import is_index, is_single_log, name_of, number_of
from lore.sources.documents.adr_record import read_record
from lore.sources.documents.adr_words import (
    bare,
    events,
    is_in_part,
    label_of,
    newest,
    split_field,
    with_markdown_links,
)
from lore.sources.documents.blocks import Block, parse_document

_PART = f"{words.STATUS_LABEL}|{words.DECISION_LABEL}|{words.CONTEXT_LABEL}"
_RECORD_ID = r"(?i)\W*(?:adr|dec\w*|dr?)\W{0,2}\d"
_PROMPT = (
    r"(?i)\[[^\[\]]{0,40}(?:title|name)[^\[\]]*+\]|[{<].*[}>]"
    r"|(?:short |decision |adr )?title(?: of .*| here)?"
    r"|(?:adr |decision )?template|.{0,6}(?:\bn{3,}|\bx{3,}|yyyy-mm).*"
)
_ABOUT_LOG = (
    r"(?:how to|about|index|contents|table of contents|template|purpose|overview|introduction)\b"
    r"|(?:format|usage|references|summary|conventions|legend)$"
    r"|(?:open|pending|deferred)\b.*\b(?:work|items|issues|points)$|(?:future work|to ?do|backlog)$"
)
# Headings of a log under which nothing has been decided.
_UNDECIDED = (
    r"(?:open|unresolved|outstanding) questions\b|what problem\b|future work$|next steps$"
    r"|(?:problems|issues|bugs) found$|known (?:issues|limitations)$"
    r"|(?:ideas|options|alternatives|approaches) (?:considered(?: and rejected)?|rejected)$"
    r"|(?:what .* )?(?:with|given|if .*) more time$|发现的问题$|如果有更多时间$"
)
# A heading that only groups records, such as `Sprint ADRs` or `Storage decisions`.
_GROUP = r"(?:\w+ ){0,3}(?:adrs|decisions|decision records)"


def read(path: str, text: str) -> dict[str, Any]:
    """Return a file's records, and the statuses that it lists for others, as JSON values."""
    front, blocks = parse_document(path, text)
    blocks = [
        b if b.kind == "code" else b._replace(text=with_markdown_links(b.text)) for b in blocks
    ]
    blocks = [block for block in blocks if block.text.strip() or block.kind == "row"]
    numbered = [b for b in blocks if b.kind == "heading" and re.match(r"(?i)\W*adr\W?\d", b.text)]
    is_log = is_single_log(path) or (len(numbered) > 1 and number_of(name_of(path)) is None)
    if is_index(path) and not (is_log and _has_parts(blocks)):
        return {"records": [], "index": list(_index(path, blocks))}
    records = _log_records(path, blocks) if is_log else []
    if blocks and not records and not (is_log and not _has_parts(blocks)):
        first = _title(path, text, front, blocks)
        record = read_record(
            path, first, [b for b in blocks if b is not first], front, in_log=False
        )
        number = number_of(name_of(path))
        records = [record | {"number": number_of(first.text) if number is None else number}]
    records = [record for record in records if not re.fullmatch(_PROMPT, record["title"])]
    return {"records": records, "index": list(_index(path, blocks)) if is_log else []}


def _title(path: str, text: str, front: Mapping[str, Any], blocks: Sequence[Block]) -> Block:
    """Return the first heading, or else the title in the front matter, or else the file's name."""
    first = next((b for b in blocks if b.kind == "heading" and not b.is_quoted), None)
    named = front.get("title") if isinstance(front.get("title"), str) else None
    if first and not (named and first.depth > 1):
        label = split_field(first.text)[0]
        is_status = re.fullmatch(words.STATUS_LABEL, label)
        if not is_status and not re.fullmatch(_PART, label_of(first.text)):
            return first
    if named and (key := re.search(r"(?im)^title ?[:=]", text)):
        return Block("heading", named, text.count("\n", 0, key.start()) + 1)
    for block in blocks[:10]:
        label, value = split_field(block.text.split("\n")[0])
        if label == "title" and value:
            return Block("heading", value, block.line)
    return Block("heading", re.sub(r"^(?:adr)?[\d_-]+", "", name_of(path)).replace("-", " "), 1)


def _has_parts(blocks: Sequence[Block]) -> bool:
    return any(
        re.match(rf"(?:{words.STATUS_LABEL})(?::|$)", bare(b.text[:99]))
        for b in blocks
        if b.kind != "row"
    )


def _log_records(path: str, blocks: Sequence[Block]) -> list[dict[str, Any]]:
    """Return a log's sections, or its table rows when the sections only group them."""
    sections, rows = list(_log(path, blocks)), list(_table_log(path, blocks))
    if len(rows) <= len(sections) or any(record["number"] is not None for record in sections):
        return sections or rows
    own = [record for record in sections if record["has_status"]]
    return sections if len(own) == len(sections) > 0 else own + rows


def _log(path: str, blocks: Sequence[Block]) -> Iterator[dict[str, Any]]:
    """Return the records of a file that has a section for each."""
    headings = [
        (at, block)
        for at, block in enumerate(blocks)
        if block.kind == "heading" and not re.fullmatch(_PART, label_of(block.text))
    ]
    groups = [(at, block) for at, block in enumerate(blocks) if _is_group(blocks, at)]
    numbered = [b.depth for _, b in headings if re.match(_RECORD_ID, b.text)]
    plain = [
        block.depth
        for at, block in headings
        if (at or block.depth > 1)
        and at + 1 < len(blocks)
        and not words.named_status(block.text)
        and (blocks[at + 1].kind != "heading" or re.fullmatch(_PART, label_of(blocks[at + 1].text)))
    ]
    depth = min(numbered or plain, default=0)
    starts = [(at, block) for at, block in headings if block.depth <= depth]
    groups = [(at, block) for at, block in groups if block.depth == depth]
    members = [each for at, _ in groups for each in _members(blocks, at)]
    starts = sorted({*starts, *groups, *members})
    group, is_undecided = None, False
    for (at, title), (end, _) in zip(starts, [*starts[1:], (len(blocks), None)], strict=False):
        is_idle = bool(re.match(_UNDECIDED, label_of(title.text)))
        if title.depth < depth or words.named_status(title.text):
            group, is_undecided = words.named_status(title.text), is_idle
            continue
        if (at, title) in groups:
            continue
        number = number_of(bare(title.text))
        body = blocks[at + 1 : end]
        is_bare_number = re.fullmatch(r"[A-Za-z]{0,3}\W{0,2}\d+", bare(title.text))
        if is_bare_number and body and (at + 1, body[0]) in headings:
            title, body = title._replace(text=body[0].text), body[1:]
        # The statuses in a table of several decisions are not those of the section around it.
        if number is None and any(_lists_decisions(block) for block in body):
            body = [block for block in body if block.kind != "row"]
        record = read_record(path, title, body, {}, in_log=True)
        # A numbered entry is a decision even when its text is too long to quote.
        record["decides"] |= bool(number is not None and body and not _is_question(title.text))
        if (is_idle or is_undecided) and not record["has_status"]:
            continue
        is_aside = numbered and not record["has_status"]
        if number is None and (is_aside or re.match(_ABOUT_LOG, label_of(title.text))):
            continue
        if group and (group != words.ACCEPTED or not record["has_status"]):
            record["status"] = group
        yield record | {"number": number}


def _is_group(blocks: Sequence[Block], at: int) -> bool:
    """Say whether a heading only groups records. One with a number or a status is a record."""
    title = blocks[at]
    if title.kind != "heading" or re.match(_RECORD_ID, title.text):
        return False
    label = label_of(title.text)
    if not re.fullmatch(_GROUP, label) or words.named_status(label):
        return False
    own = list(takewhile(lambda block: block.kind != "heading", blocks[at + 1 :]))
    is_bare_list = label.endswith("adrs") and not any(
        re.fullmatch(_PART, label_of(b.text)) for b in blocks[at + 1 : at + len(own) + 2]
    )
    return not _has_parts(own) and bool(is_bare_list or _members(blocks, at))


def _members(blocks: Sequence[Block], at: int) -> list[tuple[int, Block]]:
    """Return the headings directly under one, unless they are the parts of a single record."""
    later = ((n, blocks[n]) for n in range(at + 1, len(blocks)) if blocks[n].kind == "heading")
    under = list(takewhile(lambda each: each[1].depth > blocks[at].depth, later))
    nearest = [each for each in under if each[1].depth <= under[0][1].depth]
    return [] if any(re.fullmatch(_PART, label_of(b.text)) for _, b in nearest) else nearest


def _is_question(title: str) -> bool:
    return bool(re.search(r"\?$|\bquestions?\b", bare(title)))


def _lists_decisions(block: Block) -> bool:
    labels = map(label_of, block.text.split("\n")) if block.kind == "row" and block.depth else ()
    return block.text.count("\n") > 1 and any(re.fullmatch(words.DECISION_LABEL, n) for n in labels)


def _table_log(path: str, blocks: Sequence[Block]) -> Iterator[dict[str, Any]]:
    """Return the records of a file that has a table row for each."""
    columns: list[str] = []
    groups: dict[int, str | None] = {}
    for block in blocks:
        cells = block.text.split("\n")
        if block.kind == "heading":
            groups = {depth: status for depth, status in groups.items() if depth < block.depth}
            groups[block.depth] = words.named_status(block.text)
        elif block.kind == "row" and block.depth:
            columns = [label_of(cell) for cell in cells]
        elif block.kind == "row":
            row = dict(zip(columns, cells, strict=False))
            said = next((v for k, v in row.items() if re.fullmatch(words.DECISION_LABEL, k)), "")
            if said and "](" not in cells[0] and not said.startswith("["):
                fields = [
                    Block("item", f"{k}: {v}", block.line) for k, v in row.items() if v != said
                ]
                record = read_record(path, block._replace(text=said), fields, {}, in_log=False)
                record["replaces"] += [
                    claim for cell in cells[1:] for claim in replaced_in_row(cell, path)
                ]
                for group in groups.values():
                    if group and (group != words.ACCEPTED or not record["has_status"]):
                        record["status"] = group
                yield record | {"number": number_of(cells[0]), "decides": True}


def _index(path: str, blocks: Sequence[Block]) -> Iterator[tuple[Reference, str]]:
    """Return the status that a table or a list gives to each record that it names."""
    group, column = None, None
    for block in blocks:
        cells = block.text[:2000].split("\n")
        if block.kind == "heading":
            group = words.named_status(block.text)
        elif block.kind == "row" and block.depth:
            labels = [re.fullmatch(words.STATUS_LABEL, label_of(cell)) for cell in cells]
            column = next((at for at, label in enumerate(labels) if label), None)
        elif block.kind in ("row", "item"):
            if block.kind == "item":
                said = cells[0].partition(")")[2]
            else:
                said = (
                    "".join(cells.pop(column)) if column is not None and column < len(cells) else ""
                )
            named = references(" | ".join(cells), path, allow_bare=block.kind == "row")
            status = newest(events(said, is_status_field=block.kind == "row")) or group
            if block.text.startswith("~~"):
                status = status if status not in (None, words.ACCEPTED) else "withdrawn"
            if named and status and not is_in_part(said):
                yield named[0], status
