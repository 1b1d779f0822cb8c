"""Tell a single ADR from a log of many or an index, and split a log into its entries."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from lore.sources.documents import adr_words as words
from lore.sources.documents.adr_outline import outline, split_field
from lore.sources.documents.adr_places import is_index, is_single_log, name_of, number_of
from lore.sources.documents.adr_record import ID, Record, Reference, read_record, references
from lore.sources.documents.adr_words import bare, events, label_of, named_status, part_named
from lore.sources.documents.blocks import Block, parse_document

# Where the decision is looked for, in a file of its own, in an RFC and in an entry of a log.
_IN_ADR, _IN_RFC = ("decision", "proposal", "summary"), ("summary", "head", "decision", "proposal")
_IN_LOG = ("decision", "proposal", "head", "summary")
_PROMPT = (
    r"(?i)\[[^\[\]]{0,40}(?:title|name)[^\[\]]*+\]|[{<].*[}>]|(?:adr |decision )?template"
    r"|(?:short |decision |adr )?title(?: of .*| here)?|.{0,6}(?:\bn{3,}|\bx{3,}|yyyy-mm).*"
)
# The names of a log's sections that hold no decisions, and of those that only group them.
_ASIDE = (
    r"(?:how to|about|index|(?:table of )?contents|template|purpose|future|known|next steps)\b.*"
    r"|(?:entry )?format|usage|conventions|legend|to ?do|backlog|what problem.*|.*more time"
    r"|(?:open|pending|unresolved)\b.*|questions.*|(?:problems|issues|bugs) found|发现的问题"
)
_GROUP = r"(?:\w+ ){0,3}(?:adrs|decisions|decision records|log)|"
_LEAD = rf"(?i)\W{{0,5}}(?:{ID}|\d{{4}}-\d\d-\d\d)"

Section = tuple[Block, Sequence[Block]]


class _Entry(NamedTuple):
    title: Block
    body: Sequence[Block]
    # Whether an id, a field or a part shows that it is a record, and not only its place.
    is_marked: bool
    # The status of the heading that it stands under.
    status: str | None = None


def read(path: str, text: str, *, is_proposal: bool = False) -> dict[str, Any]:
    """Return a file's records, and the statuses that it lists for others, as JSON values."""
    front, blocks = parse_document(path, text)
    blocks = [each for each in map(_respelled, blocks) if each.text.strip() or each.kind == "row"]
    number = number_of(name_of(path))
    ids = [
        each for each in blocks if each.kind == "heading" and re.match(rf"(?i)\W*{ID}", each.text)
    ]
    is_log = is_single_log(path) or (len(ids) > 1 and number is None)
    records = list(_log(path, blocks)) if is_log else []
    if blocks and not is_log and not is_index(path):
        title = _title(path, text, front, blocks)
        body = [each for each in blocks if each is not title]
        record = read_record(path, title, body, front, _IN_RFC if is_proposal else _IN_ADR)
        record.number = number_of(title.text) if number is None else number
        record.decides |= record.number is not None and record.text != record.title
        record.decides &= not is_proposal
        records = [record]
    return {
        "records": [asdict(each) for each in records if not re.fullmatch(_PROMPT, each.title)],
        "index": list(_index(path, blocks)) if is_log or is_index(path) else [],
    }


def read_damaged(path: str, content: bytes) -> dict[str, Any]:
    """Read what a damaged file says of other records, so that those it replaced stay ended."""
    text = re.sub(r"(?m)^(?:[<|>]{7} .*|={7})\r?$", "", content.decode(errors="replace"))
    return read(path, text.replace("\0", ""))


def _respelled(block: Block) -> Block:
    """Drop comments, and spell the links and strokes of HTML and wikis as Markdown does."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", block.text)
    text = re.sub(r'<a href="([^"<>]*+)"[^<>]*+>([^<>]*+)</a>', r"[\2](\1)", text)
    text = re.sub(r"(?<!`)\[\[([^\[\]|]++)\|?[^\[\]]*+\]\]", r"[\1](\1)", text)
    return block._replace(text=re.sub(r"(?i)</?(?:s|del|strike)>", "~~", text))


def _title(path: str, text: str, front: Mapping[str, Any], blocks: Sequence[Block]) -> Block:
    """Return the first heading, or else a title field, or else the file's name."""
    first = next((b for b in blocks if b.kind == "heading" and not b.is_quoted), None)
    named = [
        Block("heading", x.text, x.block.line) for x in outline(blocks[:15]) if x.part == "title"
    ]
    if isinstance(front.get("title"), str) and (key := re.search(r"(?im)^title ?[:=]", text)):
        named.insert(0, Block("heading", front["title"], text.count("\n", 0, key.start()) + 1))
    is_part = first and (
        part_named(first.text) or part_named(split_field(first.text)[0]) == "status"
    )
    if (
        first
        and not is_part
        and not (named and (first.depth > 1 or (not front and named[0].line < first.line)))
    ):
        return first
    name = re.sub(r"^(?:adr)?[\d_-]+", "", name_of(path)).replace("-", " ")
    return next((each for each in named if bare(each.text)), Block("heading", name, 1))


def _log(path: str, blocks: Sequence[Block]) -> Iterator[Record]:
    names = Counter(each.text for each in blocks if each.kind == "heading")
    # A heading that recurs names a part of each entry, in whatever language.
    parts = {name for name, count in names.items() if count > 1 and not re.search(r"\d", name)}
    own, sections = _split(blocks)
    is_titled = len(sections) == 1 and not re.match(_LEAD, sections[0][0].text)
    title, body = sections[0] if is_titled else (Block("heading", "", 1), blocks)
    entries = list(_entries(title, [*own * is_titled, *body], parts, None, is_top=True))
    numbers = {number_of(bare(each.title.text)) for each in entries if each.title.kind == "heading"}
    has_ids = any(re.match(rf"(?i)\W*{ID}", each.title.text) for each in entries)
    is_marked = sum(each.is_marked for each in entries) * 2 > len(entries)
    for entry in entries:
        record = read_record(path, entry.title, entry.body, {}, _IN_LOG)
        record.number, record.decides = number_of(bare(entry.title.text.replace("~~", ""))), True
        is_counted = record.number is not None or re.match(_LEAD, entry.title.text)
        is_summary = entry.title.kind != "heading" and record.number in numbers - {None}
        if is_summary or not (entry.is_marked or is_counted or not (has_ids or is_marked)):
            continue
        if record.text == record.title and entry.title.kind == "heading" and not entry.is_marked:
            continue
        if entry.status and (entry.status != words.ACCEPTED or not record.has_status):
            record.status, record.problem = entry.status, None
        yield record


def _split(blocks: Sequence[Block]) -> tuple[list[Block], list[Section]]:
    """Return the blocks above the first heading, and the outermost sections."""
    own: list[Block] = []
    sections: list[tuple[Block, list[Block]]] = []
    for block in blocks:
        if block.kind == "heading" and (not sections or block.depth <= sections[-1][0].depth):
            sections.append((block, []))
        else:
            (sections[-1][1] if sections else own).append(block)
    return own, list(sections)


def _entries(
    title: Block, body: Sequence[Block], parts: Collection[str], status: str | None, *, is_top: bool
) -> Iterator[_Entry]:
    """Yield a section as one entry, or else the entries that it groups."""
    own, sections = _split(body)
    name, has_id = label_of(title.text), bool(re.match(rf"(?i)\W*{ID}", title.text))
    if has_id and re.fullmatch(rf"\W*{ID}\W*", bare(title.text)) and sections and not own:
        (below, rest), *_ = sections
        if not part_named(below.text):
            title, body = title._replace(text=f"{title.text}: {below.text}"), body[1:]
    is_group = is_top or bool(re.fullmatch(_GROUP, name) or named_status(name))
    under = {part_named(each.text) for each, _ in sections if not label_of(each.text).endswith("s")}
    under |= {"status" for each, _ in sections if part_named(each.text) == "status"}
    if has_id or ("decision" in under and (not is_top or len(under & {"status", "context"}))):
        yield _Entry(title, body, True, status)
        return
    is_marked = any(
        x.part in ("status", "decision") and x.block.kind != "row" for x in outline(own)
    )
    is_aside = not is_group and (
        re.fullmatch(_ASIDE, name) or part_named(name) not in ("", "decision")
    )
    if (is_aside or name.endswith("questions")) and not is_marked:
        return
    inner = status if is_top else named_status(name) or status
    found = [each._replace(status=inner) for each in (*_rows(own), *_items(own, is_group))]
    for below, rest in sections:
        if below.text not in parts or re.fullmatch(_GROUP, label_of(below.text)):
            found += _entries(below, rest, parts, inner, is_top=False)
    is_counted = re.match(rf"{_LEAD}|\W*\d", title.text) and own and name
    if found and (
        is_group or any(each.is_marked for each in found) or not (is_marked or is_counted)
    ):
        yield from found
    elif body and not is_top and (is_marked or not is_group or not name):
        yield _Entry(title, body, is_marked, status)


def _rows(blocks: Sequence[Block]) -> Iterator[_Entry]:
    """Yield the rows of each table that has a column for the decision."""
    columns: list[str] = []
    for block in (each for each in blocks if each.kind == "row"):
        cells = block.text.split("\n")
        columns = cells if block.depth else columns
        said = [c for n, c in zip(columns, cells, strict=False) if part_named(n) == "decision"]
        if block.depth or not any(said) or "](" in cells[0] or said[0].startswith("["):
            continue
        key = cells[0] + ": " if re.match(rf"{_LEAD}|\W*\d+\W*$", cells[0]) else ""
        fields = [
            Block("paragraph", f"{name}: {cell}", block.line)
            for name, cell in zip(columns, cells, strict=False)
            if cell and cell != said[0] and cell + ": " != key
        ]
        yield _Entry(block._replace(text=key + said[0]), fields, True)


def _items(blocks: Sequence[Block], is_group: bool) -> Iterator[_Entry]:
    """Yield the items or paragraphs that open with an id or a date, or all items of a group."""
    tops = [at for at, each in enumerate(blocks) if (each.kind, each.depth) == ("item", 1)]
    tops = [at for at in tops if not part_named(split_field(blocks[at].text)[0])]
    prose = (at for at, each in enumerate(blocks) if (each.kind, each.depth) == ("paragraph", 0))
    led = sorted(at for at in (*tops, *prose) if re.match(_LEAD, blocks[at].text))
    starts = led if len(led) > (not is_group) else tops if is_group else []
    for at, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        text = " ".join(blocks[at].text.split())
        lead = re.match(r"~*\*\*.{12,}?\*\*~*|.{12,}?[.。]~*(?= |$)|.*", text)
        assert lead
        rest = Block("paragraph", text[lead.end() :].lstrip(" :—–-"), blocks[at].line)
        yield _Entry(blocks[at]._replace(text=lead[0]), [rest, *blocks[at + 1 : end]], at in led)


def _index(path: str, blocks: Sequence[Block]) -> Iterator[tuple[Reference, str]]:
    """Yield the status that a table or a list gives to each record that it opens with."""
    group, columns = None, list[str]()
    for block in blocks:
        cells, is_row = block.text[:2000].split("\n"), block.kind == "row"
        if block.kind == "heading":
            group = named_status(block.text)
        elif is_row and block.depth:
            columns = list(map(part_named, cells))
        elif is_row or (block.kind == "item" and re.match(rf"{_LEAD}|\W*\[", block.text)):
            row = dict(zip(columns, cells, strict=False))
            said = row.get("status", "") if is_row else cells[0].partition(")")[2]
            name = " | ".join(cell for cell in cells if cell != said)
            status = words.newest(events(said, is_field=is_row)) or group
            if block.text.startswith("~~") and status in (None, words.ACCEPTED):
                status = "withdrawn"
            named = references(name, path, is_field=is_row)
            if named and status and not re.search(words.IN_PART, bare(said)):
                yield named[0], status
