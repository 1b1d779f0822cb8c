"""Read what one ADR says of itself: its status, its scope and its ties to other records."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from urllib.parse import unquote

from lore.language.sentences import sentences
from lore.sources.documents import adr_words as words
from lore.sources.documents.adr_outline import Line, decision_in, outline, quoted, split_field
from lore.sources.documents.adr_places import log_of, number_of
from lore.sources.documents.adr_words import ACCEPTED, PROPOSED, SUPERSEDED, bare, events
from lore.sources.documents.blocks import Block
from lore.sources.documents.inline import plain_text

# The ways in which a name can be taken, the surest first: `file:`, `name:`, `number:` or `words:`.
Reference = list[str]
ID = r"(?:(?:[a-z]+-)?adrs?(?:-[a-z]+)?|decisions?|rfc|pep|dec|dr|d)[-_ #]{0,2}\d{1,5}\b(?!-\d\d-)"
_FILE = r"(?<![\w./-])(?:[\w.-]++/)*+(?:adr[-_]?)?\d++[-_](?:\d++-)*+[^\W\d][\w-]*+(?:\.[a-z]++)?"
_NAMED = rf"{words.LINK}|(?P<file>{_FILE})|(?P<id>\b{ID}|(?:#|\b(?:row|entry) )\d{{1,3}}\b)"
_NUMBERING = (
    rf"(?i)^\W{{0,3}}(?:{ID}|{words.DATE}(?<!\b\d{{4}})|\d[\d.-]*+(?=[:)\]]|(?<=\.) | [-–—|])|0\d++"
    r"|(?:adr|rfc|decision)(?=:))[\s.:：)\]|–—·-]*+"
)
_MARK = r"[\[(（【]([^\[\]()]++)[\])）】]|^([^:–—]+?)(?::| [-–—] )|(?: [-–—·|] |: )([^:–—·|]++)$"
_BLANK = r"(?i)\W*+(?:(?:n[/.]?a|none|null|no|not|nothing|false|tbd|keine?|aucune?|なし|无)\b.*)?"
_PLACEHOLDER = r"(?i)[<{]|\b(?:x{3,}|n{3,})\b|if applicable"
# All that may stand beside the names of records that are replaced as a whole.
_JOINT = (
    r"(?:[^\w§]|\b(?:the|both|our|earlier|previous|old|original|decisions?|made|in|of|from|and|all"
    r"|fully|entirely|following|adrs?|und|et|y|e|l|la|le|el|o|a|die|den|das|\d+)\b)*+"
)
_PIECE = (
    r"§|['’]s\b|\b(?:only|sections?|clause|paragraph|item|point|for|regarding|except)\b"
    r"|[\d@],? decisions? \d|decisions? \d+ (?:of|in)\b"
)
_DOUBT = (
    rf"\b(?:{words.STATUSES[SUPERSEDED]}|{words.STATUSES['withdrawn']}|no longer|any ?more"
    r"|obsolete|outdated)\b"
)
# A sentence with none of these words says nothing of any record's status.
_TELLING = (
    rf"(?<![a-z])(?:{'|'.join(words.STATUSES.values())}|{words.REPLACES}|{_DOUBT}|amend|correct)"
)
_SCOPE_KEYS = ("files", "paths", "globs", "applies_to", "applies-to", "appliesto", "scope")


@dataclass
class Record:
    path: str
    line: int
    title: str
    # The words of its heading, with any date, by which another record may name it.
    key: str
    number: int | None = None
    text: str = ""
    paths: list[str] = field(default_factory=list)
    status: str | None = None
    has_status: bool = False
    was_accepted: bool = False
    decides: bool = False
    # MADR makes the status optional.
    is_madr: bool = False
    # Each with how much of the other record it replaces: `whole`, `part` or `unclear`.
    replaces: list[tuple[Reference, str]] = field(default_factory=list)
    # The records that it says replaced it, and those that replaced only a part.
    successors: list[Reference] = field(default_factory=list)
    amenders: list[Reference] = field(default_factory=list)
    successor: str | None = None
    note: str | None = None
    # Why lore cannot tell whether it is in force.
    problem: str | None = None


def read_record(
    path: str, title: Block, body: Sequence[Block], front: Mapping[str, Any], order: Sequence[str]
) -> Record:
    """Read a record. The `order` lists the parts in which its decision is looked for."""
    lines = [*outline(_as_fields(front)), *outline(body)]
    lines = [line._replace(group=-line.group) if not line.block.line else line for line in lines]
    name, mark = _title_and_mark(title.text)
    record = Record(path, title.line, name, _key(title.text), paths=_scope(front))
    decision = decision_in([line for line in lines if line.block.line], order)
    quote, stop = quoted(decision, lines), "" if name.endswith(tuple(".?!:。")) else "."
    record.text = quote if quote.startswith(name) else f"{name}{stop} {quote}" if quote else name
    record.decides = any(line.part == "decision" for line in decision)
    record.is_madr = any(words.label_of(block.text) == "decision outcome" for block in body)
    _read_status(record, lines)
    _read_claims(record, title.text, is_field=True)
    endings = [mark] if mark and mark != ACCEPTED else []
    for line in lines:
        endings += _read_line(record, line)
    struck = [line.text.startswith("~~") for line in decision]
    if struck and struck[0] and (all(struck) or decision[0].block.kind != "item"):
        endings.append("withdrawn")
    if ending := words.newest([words.Event(status) for status in endings]):
        is_later = ending != PROPOSED or record.status in (None, ACCEPTED)
        record.status, record.problem = ending if is_later else record.status, None
    record.status = record.status or mark
    record.has_status |= bool(record.status)
    return record


def references(text: str, path: str, *, is_field: bool = False) -> list[Reference]:
    """Return the records that a text names. In a field, a bare number or a title is a name too."""
    found: list[Reference] = []
    # In `decision 4 of ADR 7`, the first number counts within the record.
    text, end = re.sub(r"(?i)decisions? \d+", "§", text) if "ADR" in text else text, 0
    for match in re.finditer(rf"(?i){_NAMED}|{words.DATE}|(?P<number>\b\d{{1,5}}\b)", text):
        is_listed = re.fullmatch(r"(?:[\s,&*\[\]]|and|und|et|y|e)*+", text[end : match.start()])
        is_amount = re.match(r"\.\d| (?!and |in |und )[a-z]", text[match.end() :])
        if target := match[2] or match["file"]:
            found.append(_linked(unquote(target).split("#")[0], match[1] or "", path))
        elif match["id"] or (
            match["number"] and (found or is_field) and is_listed and not is_amount
        ):
            found.append([f"number:{int(re.sub(r'[^0-9]', '', match[0]) or 0)}"])
        end = match.end()
    return found or [[f"words:{_key(text)}"]] * bool(is_field and _key(text))


def _linked(target: str, link_text: str, path: str) -> Reference:
    file = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    ways = [f"file:{file.lower().lstrip('/')}"]
    name = re.sub(r"\.[a-z]+$", "", posixpath.basename(file.lower()))
    # A link that leads to another log must not match a namesake in this one.
    if "://" in target:
        ways.append(f"name:{name}")
    elif "/" not in target.lstrip("./") or log_of(file) == log_of(path):
        ways += [f"name:{name}", f"number:{number_of(name) or number_of(link_text)}"]
    return ways


def _key(text: str) -> str:
    return " ".join(re.findall(r"\d{4}-\d\d-\d\d|[^\W_]+", bare(text.replace("~~", ""))))


def _as_fields(front: Mapping[str, Any]) -> list[Block]:
    """Respell front matter as fields, which stand on no line."""
    found = []
    for key, value in front.items():
        if isinstance(value, dict):
            found += _as_fields({k: v for k, v in value.items() if isinstance(v, str)})
        elif value == "true" and words.named_status(key) and not words.part_named(key):
            found.append(Block("paragraph", key, 0))
        elif value and words.part_named(key) in ("status", "successor", "replaces"):
            values = value[:50] if isinstance(value, list) else [value]
            flat = (" ".join(map(str, v.values())) if isinstance(v, dict) else v for v in values)
            found.append(Block("paragraph", f"{key}: {', '.join(map(str, flat))}", 0))
    return found


def _scope(front: Mapping[str, Any]) -> list[str]:
    found = []
    for key in _SCOPE_KEYS:
        value = front.get(key, [])
        for glob in re.split(r",(?![^{}]{0,200}\})", value) if isinstance(value, str) else value:
            glob = re.sub(r"^\./", "/", str(glob).strip())
            # `scope: backend` names a subject, not a path.
            is_path = key in ("files", "paths", "globs") or re.search(r"[/*]|\.\w+$", glob)
            found += [glob] * bool(glob and is_path and " " not in glob)
    return found


def _title_and_mark(text: str) -> tuple[str, str | None]:
    """Take the number, and a status such as `[Superseded]`, off a title."""
    whole = plain_text(text[:1000].replace("~~", ""))
    title = re.sub(_NUMBERING, "", re.sub(_NUMBERING, "", whole)) or whole
    for found in re.finditer(_MARK, title):
        mark = found[found.lastindex or 0]
        status = words.newest(events(mark))
        if status and not re.search(rf"{words.IN_PART}|^open\b.", bare(mark)):
            return re.sub(_NUMBERING, "", title.replace(found[0], "").strip()), status
    if re.match(rf"[^~]{{0,25}}~~[^~]{{4}}|\W*[{words.CROSSES}]", text):
        return title, "withdrawn"
    shouted = re.findall(r"^\W*([A-Z]{5,}) (?=.*[a-z])|(?<=[a-z])\W+([A-Z]{5,})\W*$", title)
    return title, words.named_status("".join(shouted[0])) if shouted else None


def _read_status(record: Record, lines: Sequence[Line]) -> None:
    """Take the newest status from the status fields. What cannot be read becomes the problem."""
    found = [line for line in lines if line.part == "status" and line.text.strip("*_ ")]
    # One in the middle of the text may be an option's, so it counts only when there is no other.
    own = [line for line in found if line.section not in ("context", "other", "decision")]
    own = [x for x in own if x.section in ("head", "status", "about") or events(x.text)]
    history: list[words.Event] = []
    verdicts = set()
    for _, group in groupby(own or found or _unnamed_status(lines), lambda line: line.group):
        first, *later = (line.text for line in group)
        said = events(first, is_field=True)
        if any(map(_is_partial, (first, *later))):
            said = [each for each in said if each.status in (ACCEPTED, PROPOSED)]
            said = said or [words.Event(ACCEPTED)] * _is_partial(first)
        for text in (each for each in later if not _is_partial(each)):
            is_entry = bool(re.match(r"\W*(?:\d|\[[xX])", text) or re.search(r"\d\W*$", text))
            label, value = split_field(text)
            if (said or is_entry or not label) and not (label and re.fullmatch(_BLANK, value)):
                said += events(text)
            if re.fullmatch(r"\W*\d{4}-\d\d-\d\d\W+\w+\W*", text) and not events(text):
                record.problem = f'Its status "{plain_text(text)}" is not one that lore knows.'
        choices = [events(choice)[:1] for choice in re.split(r"[|/]| or ", first[:1000])]
        if len({each.status for choice in choices for each in choice if not each.date}) > 1:
            record.problem, said = "Its status lists several choices, and none is picked.", []
        elif not said and first.startswith("~~"):
            said = [words.Event("withdrawn")]
        elif not said:
            record.problem = f'Its status "{plain_text(first)[:80]}" is not one that lore knows.'
        history += said
        verdicts.add(words.newest(said))
    record.status, record.has_status = words.newest(history), bool(verdicts)
    record.was_accepted = any(each.status == ACCEPTED for each in history)
    if record.status not in (None, ACCEPTED):
        record.problem = None
    elif PROPOSED in verdicts and not all(each.date for each in history):
        record.problem = "It gives more than one status: accepted, proposed."


def _unnamed_status(lines: Sequence[Line]) -> list[Line]:
    """In an unknown language, the status is a first section or a field of only a few words."""
    if any(line.part in ("decision", "context", "reasons", "summary") for line in lines):
        return []
    sections = [list(group) for _, group in groupby(lines, lambda line: line.group)]
    first = [own for own in sections if own[0].part == "other"][:1]
    short = [own[1] for own in first if len(own) == 2]
    short += [line for line in lines if line.part == "head" and line.label and len(sections) > 2]
    values = [line._replace(text=split_field(line.text)[1]) for line in short]
    return [x for x in values if re.fullmatch(r"\W*+(?:[^\W\d]{1,15}+\W*+){1,3}", x.text)][:1]


def _is_partial(text: str) -> bool:
    """Say whether a text says that only a part of the record was replaced."""
    text = re.split(r"\b(?:which|because)\b", bare(re.sub(words.LINK, "link", text[:1000])))[0]
    ended = f"{words.STATUSES[SUPERSEDED]}|deprecated|reversed|reverted|withdrawn"
    return bool(re.search(words.IN_PART, text) and re.search(ended, text))


def _read_line(record: Record, line: Line) -> list[str]:
    """Note the records that a line names, and return the statuses with which it ends this one."""
    is_tie = line.part in ("successor", "replaces")
    if line.part == "options" and not re.search(words.THIS_RECORD, line.text.lower()):
        return []
    if is_tie and (
        re.fullmatch(_BLANK, bare(line.text)) or re.search(_PLACEHOLDER, plain_text(line.text))
    ):
        return []
    verb = "Superseded by" if line.part == "successor" else "Supersedes"
    verb = "Amends" if words.label_of(line.label) == "amends" else verb
    verb = f"Partly {verb}" if re.search(words.IN_PART, line.label.lower()) else verb
    text = f"{verb} {line.text}" if is_tie else line.text
    is_remark = line.part == "update" or re.match(rf"(?i)\W*{words.DATE}", text)
    is_notice = line.section == "head" and (line.block.is_quoted or text.startswith(("!!!", ":::")))
    is_about = is_tie or is_remark or is_notice or line.part in ("status", "about")
    endings = []
    for at, sentence in enumerate(sentences(text[:2000])):
        said = bare(sentence)
        if not re.search(_TELLING, said):
            continue
        _read_claims(record, sentence, is_field=is_tie or line.part == "status")
        is_own = re.search(rf"(?:^\W*|[:,] \W*){words.THIS_RECORD} (?:is|was|has|no)\b", said)
        if not (is_about or is_own or not at):
            continue
        passive = re.search(rf"(?i)(?:{words.REPLACED_BY}|(amended) by)\b[*_: ]*(.*)", sentence)
        named = references(passive[2], record.path, is_field=is_tie) if passive else []
        found = _endings(sentence, line, is_about=bool(is_about or is_own))
        if _is_partial(sentence) or (passive and named and not found and not is_tie):
            if is_about or is_own or named:
                record.note = record.note or plain_text(sentence)
                record.amenders += named * _is_partial(sentence)
            continue
        record.successors += named if found else []
        # A status field has its own history, in which a later entry may restore the record.
        endings += [each for each in found if line.part != "status" or not events(sentence)]
        if (is_remark or is_notice) and not found and re.search(_DOUBT, said):
            record.problem = (
                f'A remark suggests that it no longer holds: "{plain_text(sentence)[:80]}"'
            )
    return endings


def _endings(sentence: str, line: Line, *, is_about: bool) -> list[str]:
    """Return the statuses that a sentence gives to its own record, other than `accepted`."""
    said, (label, value) = bare(sentence), split_field(sentence)
    if line.part == "replaces":
        return []
    if re.search(rf"(?:{words.REPLACES}) (?:{words.THIS_RECORD}|this(?: one)?\W*$)", said):
        return [SUPERSEDED]
    if done := re.search(rf"(\w+) (?:{words.THIS_RECORD}|this)\W*$", said):
        said = done[1] if words.named_status(done[1]) not in (None, PROPOSED) else said
    is_blank = label and bare(value) and re.fullmatch(_BLANK, bare(value))
    if is_blank or re.match(rf"(?i)\W*(?:{_NAMED})\W+[a-z]", sentence):
        return []
    # A list in the body is about its own items.
    is_first = line.section == "head" and line.block.text.startswith(sentence[:10])
    is_item = line.block.kind != "heading" and line.block.depth > 0 and not is_first
    found = [each.status for each in events(said) if each.status != ACCEPTED]
    is_alone = re.fullmatch(rf"{words.FILLER}{words.STATUS_WORD}\W*", said) and not label
    if is_about or (is_alone and not is_item):
        # In `Proposed: 2024-01-02`, the word is not the record's status.
        is_idle = not is_alone or re.search(r"\d", said)
        return [each for each in found if each != PROPOSED or not is_idle]
    # Elsewhere the status must open the line. `Rejected: Redis` and the like are about an option.
    opening = re.match(words.FILLER + words.STATUS_WORD, re.sub(words.DATE, "0", said))
    if not opening or opening.lastgroup not in found or opening.lastgroup == PROPOSED:
        return []
    is_cited = re.search(rf"(?i)^.{{0,40}}(?:{_NAMED}|{words.DATE})", sentence)
    is_plain = re.search("supers|deprecated|obsolete|withdrawn|rever|revoked|no longer", opening[0])
    is_ended = (is_plain and not is_item) or (is_cited and "reject" not in opening[0])
    return [str(opening.lastgroup)] if is_ended else []


def _read_claims(record: Record, sentence: str, *, is_field: bool) -> None:
    """Note the records that a sentence says this one replaces."""
    masked = re.sub(words.LINK, lambda link: "@" * len(link[0]), sentence[:1000]).lower()
    subject = rf"(?:^|[,;(:—–.-]|\b(?:{words.THIS_RECORD}|this|it|and|we)\b)[\W_]{{0,6}}"
    adverb = rf"(?:(?:also|hereby|fully|therefore|now|{words.IN_PART}) ){{0,2}}"
    verb = rf"(?:{words.REPLACES}|(?P<part>amends)|(?P<unclear>correct(?:s|ion of)))(?![a-z])"
    stop = r";|\b(?:amend|see|relate|extend|but|keep|build|refine|because|while|which|not|super)"
    for claim in re.finditer(rf"{subject}{adverb}{verb}(?=(?P<rest>.*?)(?:{stop}|$))", masked):
        named = sentence[slice(*claim.span("rest"))].lstrip(" :*_")
        first = re.search(f"(?i){_NAMED}", named)
        lead = bare(named[: first.start()]) if first else ""
        # `Replaces Redis with the store of ADR 4` does not replace ADR 4.
        if re.search(r"\b(?:with|by|using)\b", lead) or len(lead) > 80:
            continue
        if re.search(r"\b(?:if|would|might|unless)\b(?! accepted)", masked[: claim.end()]):
            continue
        beside = re.sub(
            r": [^()]++|\((?![^()]{0,80}(?:only|§|section))[^()]++\)", "", claim["rest"][2:]
        )
        is_part = claim["part"] or re.search(words.IN_PART, masked) or re.search(_PIECE, beside)
        extent = "unclear" if claim["unclear"] else "whole"
        extent = "part" if is_part or not re.fullmatch(_JOINT, lead) else extent
        is_named = "supers" in claim[0] and (is_field or claim.start() < 2)
        record.replaces += [(w, extent) for w in references(named, record.path, is_field=is_named)]
    told = re.search(rf"(?:^|[.;:(] ?)\W*({ID}) (?:\([^()]*\) )?((?:is|was|has) .*)", masked)
    ended = [each.status for each in events(told[2])[:1]] if told else []
    if told and ended and ended[0] not in (ACCEPTED, PROPOSED) and not re.search(ID, told[2]):
        extent = "part" if re.search(rf"{words.IN_PART}|{_PIECE}", told[2]) else "whole"
        record.replaces += [(ways, extent) for ways in references(told[1], record.path)]
