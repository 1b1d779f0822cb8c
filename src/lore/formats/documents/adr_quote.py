"""Quote an ADR's title and decision without rewording them."""

import re
from collections.abc import Sequence
from itertools import takewhile

from lore.formats.documents import adr_words as words
from lore.formats.documents.adr_text import label_of, sentences, split_field, without_markup
from lore.formats.documents.blocks import Block

LONGEST_QUOTE = 450
_CAVEAT = (
    r"(?i)\W*(?:!!!|:::|(?:note|warning|caveat|update|nb|todo|tbd|status|date)\W*(?::|$))|[!:]{3}"
)
_Y_STATEMENT = r"(?i)in the context of\b.{0,600}\bwe (?:have )?(?:decided|chose)"


def title_without_number(title: str) -> str:
    title = without_markup(title)
    number = (
        r"(?i)^\W{0,3}(?:(?:[a-z]+-)?(?:adr(?:-[a-z]+)?|decision(?: record)?|dec|dr|d)[-_ #:]{0,3}"
        r"\d[\d-]*+\b|\d[\d-]*+(?=[.:)\]](?!\d)| [-–—|])|0\d++|\d{4}-\d\d-\d\d\b|adr(?=:))"
        r"[\s.:：)\]|–—-]*+"
    )
    return re.sub(number, "", title) or title


def decision(blocks: Sequence[Block], *, is_log_entry: bool) -> str | None:
    """The decision, empty if it cannot be quoted whole, or None if no part is marked as one."""
    for at, block in enumerate(blocks):
        label, value = split_field(block.text)
        if block.kind == "heading" and re.fullmatch(words.DECISION_LABEL, label_of(block.text)):
            return _opening(_section(blocks[at + 1 :], block.depth))
        if block.kind == "heading" and re.fullmatch(words.DECISION_LABEL, label):
            return _opening([Block("paragraph", value, block.line)])
    for at, block in enumerate(blocks):
        if block.kind not in ("paragraph", "item"):
            continue
        lines = block.text.split("\n")
        for start, line in enumerate(lines):
            label, value = split_field(line)
            if re.fullmatch(words.DECISION_LABEL, label):
                rest = takewhile(lambda text: not _is_field(text), lines[start + 1 :])
                text = "\n".join([value, *rest]).strip()
                stated = [block._replace(kind="paragraph", text=text)] * bool(text)
                return _opening([*stated, *blocks[at + 1 :]])
        if re.match(_Y_STATEMENT, without_markup(block.text)):
            return _opening([block._replace(kind="paragraph")])
    if is_log_entry:
        own = takewhile(lambda block: block.kind != "heading", blocks)
        return _opening([block for block in own if not _is_field(block.text)]) or None
    return None


def _is_field(line: str) -> bool:
    label = split_field(line)[0]
    known = f"{words.STATUS_LABEL}|{words.CONTEXT_LABEL}|{words.ABOUT_LABEL}|why|reason|supersedes"
    return bool(label and (line.startswith("**") or re.fullmatch(known, label)))


def _section(blocks: Sequence[Block], depth: int) -> list[Block]:
    return list(takewhile(lambda block: block.kind != "heading" or block.depth > depth, blocks))


def _opening(blocks: Sequence[Block]) -> str:
    blocks = [b for b in blocks if b.kind != "html" and not re.match(_CAVEAT, b.text[:200])]
    own = list(takewhile(lambda block: block.kind != "heading", blocks))
    own = [block for block in own if not block.is_quoted] or own
    if not own or own[0].kind in ("code", "row"):
        return ""
    first = own[0]
    if first.kind == "item":
        return _fitting(_items(own, first.depth - 1))
    text = without_markup(first.text)
    items = _items(own[1:], first.depth)
    if items and (whole := _fitting(f"{text} {items}")):
        return whole
    parts = sentences(text)
    if text.endswith((":", "：", ",", "because")) or (items and not text.endswith((".", "。"))):
        parts.pop()
    # Leading sentences can stand alone, unless the next one takes something back.
    while len(" ".join(parts)) > LONGEST_QUOTE:
        parts = parts[:20]
        if re.match(r"However|But|Except|Unless|Instead|Only", parts.pop()):
            return ""
    return " ".join(parts)


def _items(blocks: Sequence[Block], depth: int) -> str:
    items = [
        without_markup(b.text)
        for b in takewhile(lambda b: b.depth > depth, blocks)
        if b.kind != "row"
    ]
    closed = [item if item.endswith(tuple(".:;,!?。")) else item + ";" for item in items]
    return " ".join(closed).removesuffix(";")


def _fitting(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else ""


def statement(title: str, quote: str) -> str:
    """The title and the decision, or the decision alone when it has all the title's words."""
    said = set(re.findall(r"\w+", quote.lower()))
    if quote and said >= set(re.findall(r"\w+", title.lower())) - {"use", "a", "an", "the"}:
        return quote
    joint = " " if title.endswith(tuple(".?!:。")) else ". "
    return title + joint + quote if quote else title
