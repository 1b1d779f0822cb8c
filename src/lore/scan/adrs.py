"""Decisions in force, from architecture decision records: Nygard's, MADR and log4brains."""

import posixpath
import re
from collections.abc import Callable

from lore.errors import LoreError
from lore.formats.bank.candidate import COMFORTABLE_ENTRY
from lore.scan.facts import Spot
from lore.scan.prose import (
    Document,
    Passage,
    code_as_word,
    continuing,
    finished,
    read_document,
    sentences,
)
from lore.scan.statements import Statement
from lore.scan.survey import Survey

_RECORD = (
    r"(?i)(?:^|/)(?:\.?adrs?|(?:[\w-]+[-_])?decisions?(?:[-_](?:records?|log))?)/(?:[^/]+/)?[^/]+"
    r"\.(?:mdx?|rst)$|(?:^|/)adr[-_]?[0-9][^/]*\.(?:mdx?|rst)$"
    r"|(?:^|/)(?:docs?|architecture|design)/(?:.*/)?[0-9]{3,8}-[^/]+\.md$"
)
_NO_RECORD = r"(?i)(?:^|[-_])template(?:[-_]name)?\.\w+$|^(?:readme|index)\."
_IN_FORCE = r"(?i)\W*(?:accepted|approved|adopted|decided|implemented|active|final|done|amended)\b"
_ENDED = r"(?i)\b(?:super[sc]eded|replaced by|deprecated|obsolete|withdrawn|reverted|rejected)\b"
# The title of a record that this one links to says nothing of its own status.
_OTHER_RECORD = r"(?i)\b(?:amend(?:s|ed by)|super[sc]edes|replaces|extends|relate[sd] to)\b[^;]*"
_DECISION = (
    r"(?i)[\W0-9]*(?:the )?(?:decisions?(?: outcome)?|outcome|chosen (?:option|solution))\W*"
)
_NUMBER = r"(?i)^\[?(?:ADR|decision)?[-_ #]*[0-9][0-9-]*\]?(?:[.:)]| [-–—:]|) +|^ADR: *"
# The first record of most logs only says that there is a log.
_ABOUT_RECORDS = (
    r"(?i)\b(?:record(?:ing)? architectur\w+ decisions|(?:use|using|adopt) .*(?:decision records"
    r"|log4brains|\bADRs\b))|^purpose of this repo"
)
_CHOSEN = r"(?i)chosen(?: option)?:? *(.+?)(?:,? (because\b.*|since\b.*))?$"
_POINTS_ELSEWHERE = (
    r"(?i)\b(?:above|below|following|as follows|(?:option|alternative|approach|solution) #?\w\b"
    r"|(?:first|second|third|last) (?:option|alternative))|^(?:it|they|th(?:at|ese|is))\b"
    r"|^(?:\w+ ){1,4}(?:it|this(?! (?:project|repo))|them)\b|://|[{}]"
)
_ACTION = (
    r"(?i)(?:use|adopt|add|allow|avoid|build|deprecate|do not|don't|drop|keep|make|migrate|move"
    r"|prefer|remove|replace|require|run|split|store|support|switch|write)\b"
)


def read_decisions(survey: Survey, warn: Callable[[str], None]) -> list[Statement]:
    """The newest come first."""
    documents = {}
    for path in filter(re.compile(_RECORD).search, survey.tree.files):
        if not re.search(_NO_RECORD, posixpath.basename(path)) and not survey.is_incidental(path):
            try:
                documents[path] = read_document(path, survey.tree.text(path))
            except LoreError as error:
                warn(str(error))
    accepted = {path: each for path, each in documents.items() if _is_in_force(each)}
    # People often say so only in the newer record.
    replaced = {
        (posixpath.dirname(path), number)
        for path, document in accepted.items()
        for number in _replaced_numbers(document)
    }
    found = (
        _statement(path, accepted[path])
        for path in sorted(accepted, key=lambda path: (_number(path), path), reverse=True)
        if (posixpath.dirname(path), _number(path)) not in replaced
    )
    return list(filter(None, found))


def _number(path: str) -> int:
    found = re.search(r"[0-9]{1,9}", posixpath.basename(path))
    return int(found[0]) if found else -1


def _status(document: Document) -> list[str]:
    found = [str(document.front_matter.get("status") or "")]
    found += [h.partition(":")[2] for h in document.headings if re.match(r"(?i)status:", h)]
    for passage in document.passages:
        if passage.headings and re.fullmatch(r"(?i)[\W0-9]*status\W*", passage.headings[-1]):
            found.append(passage.text)
        elif len(passage.headings) < 2 or re.match(r"(?i)meta", passage.headings[-1]):
            found += re.findall(r"(?i)\bstatus ?: *(.+)", passage.text)
            found += re.findall(r"(?i)^\W*((?:super[sc]eded|replaced) by.*)", passage.text)
    return [text for text in found if text.strip()]


def _is_in_force(document: Document) -> bool:
    """MADR makes the status optional. A status that is not known to mean yes means no."""
    status = _status(document)
    if any(re.search(_ENDED, re.sub(_OTHER_RECORD, "", text)) for text in status):
        return False
    # A status may be a history: "Proposed", and then "Accepted".
    return not status or any(re.match(_IN_FORCE, re.sub(r"^[\W0-9]+", "", s)) for s in status)


def _replaced_numbers(document: Document) -> list[int]:
    opening = [p.text for p in document.passages if len(p.headings) < 2]
    field = f"supersedes {document.front_matter.get('supersedes', '')}"
    claim = r"(?i)(?<!ly )\b(?:super[sc]edes|replaces)\W*(?:ADR\W*)?([0-9]{1,9})"
    return [int(n) for n in re.findall(claim, " | ".join([*_status(document), *opening, field]))]


def _statement(path: str, document: Document) -> Statement | None:
    written = document.front_matter.get("title") or next(iter(document.headings), "")
    title = re.sub(_NUMBER, "", " ".join(str(written).split())).rstrip(".?: ")
    body = [p for p in document.passages if any(re.fullmatch(_DECISION, h) for h in p.headings)]
    if not title or not body or re.search(_ABOUT_RECORDS, title):
        return None
    for text in _wordings(title, body[0]):
        if len(text) < COMFORTABLE_ENTRY:
            return Statement(finished(text), "DEC", Spot(path, body[0].line))
    return None


def _wordings(title: str, decision: Passage) -> list[str]:
    """The fullest first. A title stands alone only if it states a decision, not a topic."""
    first, *rest = sentences(decision.text)
    found = []
    if chosen := re.match(_CHOSEN, first):
        option = re.sub(r"(?i)^option \w\b[:.) -]*", "", chosen[1].strip("\"“”'.,: "))
        option = re.sub(r"[\"“”]", "", option)
        choice = title if option.lower() in title.lower() else f'{title}: chose "{option}"'
        reason = chosen[2] or ""
        if len(reason.split()) > 2 and _stands_alone(reason):
            found.append(f"{choice}, {reason}")
        if option and _stands_alone(option):
            found.append(choice)
    elif _stands_alone(first) and not _only_repeats(first, title):
        key_words = set(re.findall(r"\w{4,}", title.lower()))
        says_title = key_words <= set(re.findall(r"\w{4,}", first.lower()))
        opening = first if says_title else f"{title}: {first}"
        if rest and _stands_alone(f"and {rest[0]}"):
            found.append(f"{opening} {rest[0]}")
        found.append(opening)
    return [*found, f"Decided to {continuing(title)}"] if re.match(_ACTION, title) else found


def _only_repeats(sentence: str, title: str) -> bool:
    """As "We will use Redis" does under "Use Redis for sessions"."""
    added = set(re.findall(r"\w+", sentence.lower())) - set(re.findall(r"\w+", title.lower()))
    return len(sentence.split()) < 3 or (added <= {"we", "will"} and bool(re.match(_ACTION, title)))


def _stands_alone(text: str) -> bool:
    return not text.endswith(":") and not re.search(_POINTS_ELSEWHERE, code_as_word(text))
