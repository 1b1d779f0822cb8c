"""Read what one ADR says of itself: its decision, its status, its scope and its ties to others."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from lore.language.sentences import sentences
from lore.sources.documents import adr_words as words
from lore.sources.documents.adr_fields import (
    flat,
    front_entries,
    page_entries,
    references,
    replaced,
    replaced_in_title,
    title_key,
)
from lore.sources.documents.adr_words import (
    ACCEPTED,
    PROPOSED,
    SUPERSEDED,
    Event,
    bare,
    events,
    is_in_part,
    is_menu,
    is_only_preamble,
    label_of,
    newest,
    split_field,
    without_markup,
)
from lore.sources.documents.blocks import Block

_LONGEST_QUOTE = 450
_CAVEAT = (
    r"(?i)\W*(?:!!!|:::|(?:note|warning|caveat|update|nb|todo|tbd|status|date)\W*(?::|$))|[!:]{3}"
)
_Y_STATEMENT = r"(?i)in the context of\b.{0,600}\bwe (?:have )?(?:decided|chose)"
_NOTHING = r"\W*+(?:(?:n/?a|none|null|nil|no|not|nothing|false|tbd|keine?|aucune?|なし|无)\b.*)?"
_PLACEHOLDER = r"(?i)[<{]|\b(?:x{3,}|n{3,})\b|if applicable"
_WARNING_OFF = (
    r"\b(?:no longer|any ?more|do not (?:follow|implement|use this)|(?:for|of) histor\w+"
    r"|(?:is|are|been|now) (?:obsolete|outdated|out of date|reverted|reversed|abandoned))\b"
)
_REMARK = (
    r"note|warning|caution|important|update|danger|attention|admonition|info|deprecated|superseded"
    r"|obsolete|withdrawn|archived|retired"
)
_SCOPE_KEYS = ("files", "paths", "globs", "applies_to", "applies-to", "appliesto", "scope")


def read_record(
    path: str, title: Block, blocks: Sequence[Block], front: Mapping[str, Any], *, in_log: bool
) -> dict[str, Any]:
    name, mark = _title_and_mark(title.text)
    quote = _decision(blocks, is_log_entry=in_log)
    record: dict[str, Any] = {
        "line": title.line,
        "title": name,
        "text": _statement(name, quote or ""),
        "decides": quote is not None,
        # MADR makes the status optional.
        "is_madr": any(
            b.kind == "heading" and label_of(b.text) == "decision outcome" for b in blocks
        ),
        "paths": _scope(front),
        "key": title_key(name),
        "successors": [],
        "amenders": [],
        "replaces": replaced_in_title(title.text, path),
        "note": None,
        "problem": None,
    }
    fields: dict[str, list[str]] = {}
    banners = [mark] if mark else []
    for place, text in (*front_entries(front), *page_entries(blocks)):
        if place.startswith("status"):
            fields.setdefault(place, []).append(text)
        for sentence in sentences(text):
            banners += _read_sentence(sentence, place, path, record)
    # A label far down may be about an option, so it counts only when there is no other.
    if len(fields) > 1:
        fields.pop("status in the body", None)
    histories = [_history(entries, record) for entries in fields.values()]
    history = [event for found in histories for event in found]
    statuses = {newest(found) for found in histories if found}
    if ACCEPTED in statuses and len(statuses) > 1 and not all(event.date for event in history):
        record["problem"] = (
            f"It gives more than one status: {', '.join(sorted(map(str, statuses)))}."
        )
    status = newest(history)
    if ended := newest([Event(banner) for banner in banners if banner != ACCEPTED]):
        status = ended if ended != PROPOSED or status in (None, ACCEPTED) else status
        record["problem"] = None
    record["status"] = status or (ACCEPTED if mark else None)
    record["has_status"] = bool(fields or status)
    record["was_accepted"] = any(event.status == ACCEPTED for event in history)
    return record


def _without_number(title: str) -> str:
    title = without_markup(title)
    number = (
        r"(?i)^\W{0,3}(?:(?:[a-z]+-)?(?:adr(?:-[a-z]+)?|decision(?: record)?|dec|dr|d)[-_ #:]{0,3}"
        r"\d[\d-]*+\b|\d[\d-]*+(?=[.:)\]](?!\d)| [-–—|])|0\d++|\d{4}-\d\d-\d\d\b|adr(?=:))"
        r"[\s.:：)\]|–—-]*+"
    )
    return re.sub(number, "", title) or title


def _decision(blocks: Sequence[Block], *, is_log_entry: bool) -> str | None:
    """Return the decision: empty if it cannot be quoted whole, None if no part is marked so."""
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
                stated = [block._replace(kind="paragraph", text=text)] if text else []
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
    while len(" ".join(parts)) > _LONGEST_QUOTE:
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
    return text if len(text) <= _LONGEST_QUOTE else ""


def _statement(title: str, quote: str) -> str:
    """Return the title and the decision, or the decision alone if it has the title's words."""
    said = set(re.findall(r"\w+", quote.lower()))
    if quote and said >= set(re.findall(r"\w+", title.lower())) - {"use", "a", "an", "the"}:
        return quote
    joint = " " if title.endswith(tuple(".?!:。")) else ". "
    return title + joint + quote if quote else title


def _title_and_mark(text: str) -> tuple[str, str | None]:
    """Take a status such as `[Superseded]` off a title."""
    title = _without_number(text[:500])
    if re.fullmatch(r"[^~]{0,15}~~[^~]++~~.*", text):
        return _without_number(title.replace("~~", "")), "withdrawn"
    marks = r"[\[(（【]([^\[\]()]++)[\])）】]|^([^:–—]+?)(?::| [-–—] )|(?: [-–—] |: )([^:–—]++)$"
    for found in re.finditer(marks, title):
        mark = found[found.lastindex or 0]
        status = newest(events(mark, is_status_field=False))
        if status and not is_in_part(mark) and not bare(mark).startswith(("rfc", "open")):
            return _without_number(title.replace(found[0], "").strip()), status
    if shouted := re.match(r"\W*([A-Z]{5,}) (?=.*[a-z])", title):
        return title, words.named_status(shouted[1])
    return title, None


def _read_sentence(sentence: str, place: str, path: str, record: dict[str, Any]) -> list[str]:
    """Note the records that a sentence names, and return the statuses that end this one."""
    sentence = sentence[:1000]
    is_head = place not in ("body", "entry", "status in the body")
    if re.search(f"{words.REPLACES}|amends|we (?:supers|replace)", sentence.lower()):
        record["replaces"] += replaced(sentence, path, is_field=is_head)
    is_own = re.search(rf"(?:^\W*|[:,] \W*){words.THIS_RECORD} (?:is|was|has)\b", sentence.lower())
    passive = re.search(rf"(?i)(?:{words.REPLACED_BY}|amended by)\b[*_: ]*", sentence)
    opens = (
        passive and is_only_preamble(sentence[: passive.start()]) and place != "status in the body"
    )
    if not (is_head or is_own or (opens and references(sentence, path, allow_bare=False))):
        return []
    if passive:
        rest = sentence[passive.end() :]
        is_blank = re.fullmatch(_NOTHING, bare(rest)) or re.search(
            _PLACEHOLDER, without_markup(rest)
        )
        if is_blank and (opens or ":" in passive[0]) and (":" in passive[0] or place == "head"):
            return []
        if is_in_part(sentence) or passive[0].lower().startswith("amended"):
            record["note"] = without_markup(sentence)
            if is_in_part(sentence):
                record["amenders"] += references(rest, path)
            return []
        record["successors"] += references(rest, path)
        if opens and not place.startswith("status"):
            return [SUPERSEDED]
    if re.search(
        rf"(?:{words.REPLACES}) {words.THIS_RECORD}|supersedes this(?: one)?\W*$", bare(sentence)
    ):
        record["successors"] += references(sentence, path, allow_bare=False)
        return [] if is_in_part(sentence) else [SUPERSEDED]
    if is_in_part(sentence):
        return []
    done = re.search(rf"(\w+) (?:{words.THIS_RECORD}|this approach)\W*$", bare(sentence))
    if done and (status := words.named_status(done[1])) not in (None, ACCEPTED, PROPOSED):
        return [str(status)]
    found = [] if place.startswith("status") else _banner(sentence, is_own=bool(is_own))
    is_unplaced = passive and not events(sentence, is_status_field=False)
    if is_unplaced and place in ("banner", "status section"):
        if re.search(r"(?i)\b(?:sections?|parts?|paragraph|clause|only)\b|§", sentence):
            record["note"] = without_markup(sentence)
        elif not re.search(r"(?i)\b(?:if|may|will|not|until|when|once|be)\b", sentence) and (
            place == "banner" or references(sentence, path, allow_bare=False)
        ):
            record["problem"] = "It says that something was replaced, but not clearly what."
    elif place == "banner" and not found and re.search(_WARNING_OFF, bare(sentence)):
        record["problem"] = "A notice at its top suggests that it no longer holds."
    return found


def _banner(sentence: str, *, is_own: bool) -> list[str]:
    label, value = split_field(sentence)
    if label and re.fullmatch(_NOTHING, bare(value)) and bare(value):
        return []
    # In `Rejected: Redis` and `Proposed: 2024-01-02`, the word is not the record's status.
    if label and not (is_own or re.fullmatch(_REMARK, label)):
        return []
    found = events(
        re.split(r"[,;(]", sentence)[0] if not is_own else sentence, is_status_field=False
    )
    is_dated = re.search(r"\d", sentence)
    return [
        e.status for e in found if e.status != "struck" and not (e.status == PROPOSED and is_dated)
    ]


def _history(entries: Sequence[str], record: dict[str, Any]) -> list[Event]:
    """Return the statuses in one field. What cannot be read becomes the record's problem."""
    found: list[Event] = []
    for at, entry in enumerate(entries):
        label, value = split_field(entry)
        if re.fullmatch(words.REPLACED_BY, label) and re.fullmatch(_NOTHING, bare(value)):
            continue
        if re.fullmatch(words.STATUS_LABEL, label):
            entry = value
        if is_menu(entry):
            record["problem"] = "Its status lists several choices, and none is picked."
            return []
        said = events(entry, is_status_field=at == 0)
        # `Done: the trial` below an unknown status is a remark, and accepts nothing.
        if at and not found and label and not re.search(r"\d", entry):
            said = [event for event in said if event.status != ACCEPTED]
        if at and not said and re.match(r"\W*(?:\d|\[[xX])", entry):
            said = events(entry)
        if is_in_part(entry) and re.search(words.STATUSES[SUPERSEDED] + "|deprecated", bare(entry)):
            record["note"] = record["note"] or without_markup(entry)
            said = [e for e in said if e.status not in (SUPERSEDED, "deprecated")] or [
                Event(ACCEPTED)
            ]
        elif at and not said and re.match(r"\W*\d{4}-\d\d-\d\d\W+\w+\W*$", entry):
            record["problem"] = f'Its status "{without_markup(entry)}" is not one that lore knows.'
        found += said
    if not found:
        shown = without_markup(entries[0])[:80]
        record["problem"] = f'Its status "{shown}" is not one that lore knows.'
    return found


def _scope(front: Mapping[str, Any]) -> list[str]:
    found = []
    for key in _SCOPE_KEYS:
        value = front.get(key, [])
        values = re.split(r",(?![^{}]{0,200}\})", value) if isinstance(value, str) else value
        for glob in values if isinstance(values, list) else []:
            glob = re.sub(r"^\./", "/", flat(glob).strip())
            # `scope: backend` names a subject, not a path.
            is_path = key in ("files", "paths", "globs") or re.search(r"[/*]|\.\w+$", glob)
            if glob and is_path and " " not in glob:
                found.append(glob)
    return found
