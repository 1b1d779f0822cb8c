"""Find an ADR's fields, and the other ADRs that they name."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from lore.language.sentences import sentences
from lore.sources.documents import adr_words as words
from lore.sources.documents.adr_places import log_of, number_of
from lore.sources.documents.adr_words import (
    DATE,
    LINK,
    bare,
    events,
    label_of,
    split_field,
    without_markup,
)
from lore.sources.documents.blocks import Block

# A way to name a record: `file:`, `name:`, `number:`, `title:` or `about:` (some words of a title),
# and then the value. A reference lists the ways in which it can be taken, the surest first.
Reference = list[str]
_NAME = r"(?<![\w./-])(?:[\w.-]++/)*+(?:adr[-_]?)?\d++[-_](?:\d++-)*+[^\W\d][\w-]*+(?:\.[a-z]++)?"
_ID = r"\b(?:adrs?|decisions?|records?|dec|dr|d)[-_ #]{0,2}\d{1,5}\b(?!-\d\d-)"
_REFERENCE = (
    rf"(?i){LINK}|(?P<name>{_NAME})|(?P<id>{_ID})|(?P<date>{DATE})|(?P<number>\b\d{{1,5}}\b)"
)
_OTHER_RELATION = (
    r"\b(?:amend|see\b|relate|extend|but\b|keep|build|complement|refine|clarif|depend|because"
    r"|while|which|not\b|unlike|leav|super[sc]eded|per\b|as (?:describ|decid|requir))|;"
)
_WHOLE = (
    r"(?:\W|\b(?:the|both|our|earlier|previous|old|original|decisions?|made|recorded|in|of|from|and"
    r"|all|fully|entirely|approach|following|adrs?|l|la|le|el|o|a|die|den|das)\b)*+"
)
_ASIDE = r": [^()]++|\((?![^()]{0,80}(?:only|§|section))[^()]++\)"
_PART = (
    r"§|['’]s\b|\b(?:only|sections?|clause|paragraph|item|point|for|regarding|except|where|insofar"
    r"|with respect to|otherwise|(?:rest|remainder) (?:of|stands|remains|is))\b"
)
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


def references(text: str, path: str, *, allow_bare: bool = True) -> list[Reference]:
    found: list[Reference] = []
    end = 0
    for match in re.finditer(_REFERENCE, text):
        if target := match[2] or match["name"]:
            found.append(_linked(unquote(target).split("#")[0], match[1] or "", path))
        elif match["id"] or (
            match["number"]
            and (found or allow_bare)
            and re.fullmatch(r"(?:[\s,&#*\[\]]|and|und|et|y|e)*+", text[end : match.start()])
            and not re.match(r"\.\d| (?!and |in |und )[a-z]", text[match.end() : match.end() + 5])
        ):
            found.append([f"number:{int(re.sub(r'[^0-9]', '', match[0]) or 0)}"])
        end = match.end()
    if not found and allow_bare and (title := title_key(text)):
        found.append([f"title:{title}"])
    return found


def title_key(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", bare(text)))


def replaced(sentence: str, path: str, *, is_field: bool) -> list[tuple[Reference, bool]]:
    """Return the records that a sentence says this one replaces, and whether only in part."""
    sentence = sentence[:1000]
    masked = re.sub(LINK, lambda link: "@" * len(link[0]), sentence).lower()
    subject = rf"(?:^|[,;(:—–.-]|\b(?:{words.THIS_RECORD}|this|it|and|we)\b)[\W_]{{0,6}}"
    adverb = rf"(?:(?:also|hereby|fully|therefore|thus|now|completely|{words.IN_PART}) ){{0,2}}"
    verb = rf"(?:{words.REPLACES}|(?<=we )(?:supersede|replace)|(?P<amends>amends))(?![a-z])"
    found = []
    for claim in re.finditer(subject + adverb + verb, masked):
        if re.search(r"\b(?:if|would|might|unless|whether)\b(?! accepted)", masked[: claim.end()]):
            continue
        stop = re.search(rf"{_OTHER_RELATION}|{verb}", masked[claim.end() :])
        span = slice(claim.end(), claim.end() + stop.start() if stop else None)
        named = sentence[span].lstrip(" :*_")
        first = re.search(_REFERENCE, named)
        lead = bare(named[: first.start()]) if first else ""
        # `Replaces Redis with the store of ADR 4` does not replace ADR 4.
        if re.search(r"\b(?:with|by|using)\b", lead) or len(lead) > 80:
            continue
        is_part = bool(
            claim["amends"]
            or re.search(words.IN_PART, claim[0] + masked[span])
            or re.search(_PART, re.sub(_ASIDE, "", masked[span][2:]))
            or re.search(r"\b(?:rest|remainder) (?:of|stands|remains|is)\b", masked)
            or not re.fullmatch(_WHOLE, lead)
        )
        found += [(ways, is_part) for ways in references(named, path, allow_bare=is_field)]
    return found


def replaced_in_title(title: str, path: str) -> list[tuple[Reference, bool]]:
    """Return what a title such as `Use cookies (supersedes the token guidance)` replaces."""
    if named := replaced(title, path, is_field=False):
        return named
    claim = re.search(r"(?:\(|[-–—] )super[sc]edes ([^()]++)", bare(title[:500]))
    if not claim:
        return []
    vague = r"\b(?:the|our|earlier|previous|old|guidance|decision|approach|entry|above|below)\b"
    subject = title_key(re.sub(vague, "", claim[1]))
    return [([f"about:{subject}"], False)] if subject else []


def replaced_in_row(cell: str, path: str) -> list[tuple[Reference, bool]]:
    """Return the rows that a table cell replaces. A correction replaces the row that it names."""
    row = r"(?:(?:rows?|entry|entries) #?|#)(?=\d)"
    cell = re.sub(rf"(?i)(?<!\w){row}", "decision ", without_markup(cell[:1000]))
    cell = re.sub(
        r"(?i)\b(?:corrects|correcting|correction (?:of|to)|replacing)\b", "replaces", cell
    )
    done = r"(?:is|was) (?:hereby |now )?(?:corrected|replaced|super[sc]eded)\b(?! by)"
    cell = re.sub(rf"(?i)(^|[.;:(] ?)({_ID}) {done}", r"\1replaces \2", cell)
    return [claim for each in sentences(cell) for claim in replaced(each, path, is_field=False)]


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
    """Yield each line of a record with its place.

    That is one of the `status` places, the `head` above the first section, a `banner` quoted
    there, or the `body`.
    """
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


def _linked(target: str, link_text: str, path: str) -> Reference:
    file = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    ways = [f"file:{file.lower().lstrip('/')}"]
    # A link that leads to another log must not match a namesake in this one.
    if "://" not in target and ("/" not in target.lstrip("./") or log_of(file) == log_of(path)):
        name = re.sub(r"\.[a-z]+$", "", posixpath.basename(file.lower()))
        ways.append(f"name:{name}")
        if (number := number_of(name) or number_of(link_text)) is not None:
            ways.append(f"number:{number}")
    return ways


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
    """Return a table's fields, whether their names run along its top or down its side."""
    cells = block.text.split("\n")
    sideways = [f"{cells[0].replace(':', '')}: {' '.join(cells[1:])}"]
    has_columns = any(re.fullmatch(_FIELD, column) for column in columns)
    if block.depth and has_columns:
        has_value = (len(cells) == 2 and re.search(r"\d", cells[1])) or events(cells[-1])
        return sideways if has_value else []
    is_sideways = len(cells) == 2 and not events(cells[0]) and not re.fullmatch(_FIELD, columns[-1])
    if not has_columns or is_sideways or re.fullmatch(_FIELD, label_of(cells[0])):
        return sideways
    if section == "body":
        return []
    row = dict(zip(columns, cells, strict=False))
    dated = row | {"status": f"{row['status']} {row.get('date', '')}"} if "status" in row else row
    return [f"{name}: {value}" for name, value in dated.items() if re.fullmatch(_FIELD, name)]


def _lines(block: Block) -> list[str]:
    """Return a block's lines, with those of a wrapped sentence joined."""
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
