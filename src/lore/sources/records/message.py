"""Read a commit message: the records it holds, and the commits it reverts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lore.sources.records.lines import (
    Line,
    Paragraph,
    Section,
    dialect_of,
    fenced_lines,
    read_paragraphs,
    split_sections,
    unescape_breaks,
)
from lore.sources.records.record import Record, Trailer, ids_in, without_pull_number
from lore.sources.records.vocabulary import (
    GUIDANCE,
    LORE,
    SCALES,
    SINGLE,
    WITHDRAWALS,
    Dialect,
    may_revert,
    split_line_ref,
    split_until,
)

_PULL_MERGE = re.compile(r"Merge pull request #\d+ from ")
_NAMED = re.compile(
    r"^This reverts commit ([0-9a-f]{7,64})\b"
    r"(?:[^\n]{0,200}reversing\s+changes made to ([0-9a-f]{7,64}))?",
    re.MULTILINE,
)
# A long expiry copied onto many directives would square the size of a message.
_MOST_COPIED_CHARACTERS = 100_000


class Revert(NamedTuple):
    """A commit that a message reverts. Each part is empty where the message does not give it."""

    commit: str
    subject: str
    # For a merge: the parent that was kept.
    mainline: str


class Message(NamedTuple):
    records: list[Record]
    reverts: list[Revert]


def read_message(text: str) -> Message:
    """Return the records that a commit message holds, and the commits that it reverts."""
    sections = split_sections(_lines(text))
    undone, reverts = _settle_reverts(sections) if may_revert(text) else (set(), [])
    records = [
        record._replace(undone=True) if number in undone else record
        for number, section in enumerate(sections)
        for record in _read_section(section)
    ]
    return Message(records, reverts)


def read_as_record(text: str) -> Record:
    """Read the whole message as one record, even if it has no trailers."""
    subject, *lines = _lines(text.lstrip())
    subject, paragraphs, dialect = _read_lines(Section(subject, lines))
    return _as_record(subject, paragraphs, dialect)


def _read_reverts(section: Section) -> list[Revert]:
    fenced = fenced_lines(section.lines)
    text = "\n".join(line for number, line in enumerate(section.lines) if number not in fenced)
    named = _NAMED.findall(text)
    subject = _quoted_subject(section.subject)
    if named:
        if not subject and section.subject.lower().startswith("revert: "):
            subject = without_pull_number(section.subject[len("revert: ") :]).strip('"')
        # The subject can stand in for only one of the hashes.
        return [
            Revert(commit, "" if position else subject, mainline)
            for position, (commit, mainline) in enumerate(named)
        ]
    partial = re.search(r"\bpart(?:ial(?:ly)?|ly|s? of)\b", text, re.IGNORECASE)
    return [Revert("", subject, "")] if subject and not partial else []


def _quoted_subject(subject: str) -> str:
    found = re.fullmatch(r'(Revert|Reapply) "(.+)"', without_pull_number(subject))
    if not found:
        return ""
    # Since 2.43 git titles the revert of `Revert "X"` as `Reapply "X"`.
    return found[2] if found[1] == "Revert" else f'Revert "{found[2]}"'


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r") for line in text.removeprefix("\ufeff").split("\n")]


def _settle_reverts(sections: list[Section]) -> tuple[set[int], list[Revert]]:
    """Return the sections that the same squash reverted, and the reverts of other commits."""
    latest: dict[str, int] = {}
    aims: list[list[int | Revert]] = []
    for number, section in enumerate(sections):
        aims.append([latest.get(revert.subject, revert) for revert in _read_reverts(section)])
        if number and section.subject:
            latest[section.subject] = number
    undone: set[int] = set()
    outward: list[Revert] = []
    for number in reversed(range(len(sections))):
        for aim in [] if number in undone else aims[number]:
            if isinstance(aim, int):
                undone.add(aim)
            else:
                outward.append(aim)
    return undone, outward


def _read_section(section: Section) -> Iterator[Record]:
    subject, whole, dialect = _read_lines(section)
    for intent, paragraphs in _split_concatenation(subject, whole):
        if _is_record(paragraphs):
            yield _retitled(_as_record(intent, paragraphs, dialect))


def _read_lines(section: Section) -> tuple[str, list[Paragraph], Dialect]:
    dialect = dialect_of([section.subject, *section.lines])
    subject, lines = section
    if len(unescape_breaks(subject, dialect)) > 1:
        subject, _, rest = subject.partition("\\n")
        subject, lines = subject.removesuffix("\\r"), ["\\n" + rest, *lines]
        lines[0] = re.sub(r"^(?:(?:\\r)?\\n)+", "", lines[0])
    return subject, read_paragraphs(lines, dialect), dialect


def _as_record(intent: str, paragraphs: list[Paragraph], dialect: Dialect) -> Record:
    lines = [line for part in paragraphs for line in part if line.key]
    trailers = [_as_trailer(line) for line in lines]
    if "Expires" in dialect.keys.values():
        trailers = _with_expiry(trailers)
    is_foreign = any(line.dialect is not LORE for line in lines)
    return Record(intent.strip(), _body(paragraphs), tuple(trailers), is_foreign=is_foreign)


def _with_expiry(trailers: list[Trailer]) -> list[Trailer]:
    """Turn an `Expires` trailer into an `[until:X]` condition on each directive."""
    expiry = next((value for key, value, _ in trailers if key == "Expires"), "")
    if not expiry or all(found.key != "Directive" for found in trailers):
        return trailers
    if len(expiry) * len(trailers) > _MOST_COPIED_CHARACTERS:
        return trailers
    limited = []
    for key, value, written in trailers:
        if key == "Directive" and value and split_until(value)[0] is None:
            value = written = f"[until:{expiry}] {value}"
        if key != "Expires":
            limited.append(Trailer(key, value, written))
    return limited


def _split_concatenation(
    subject: str, paragraphs: list[Paragraph]
) -> Iterator[tuple[str, list[Paragraph]]]:
    """Separate the messages that an interactive rebase joined with nothing between them."""
    runs = list(_alternate(paragraphs))
    if len(runs) == 1:
        yield subject, paragraphs
        return
    current: list[Paragraph] = []
    singles: dict[str, str] = {}
    for prose, block in runs:
        given = {line.key: line.value for part in block for line in part if line.key in SINGLE}
        title = next((n for n, part in enumerate(prose) if _is_subject(part)), None)
        ids = {singles.get("Lore-id"), given.get("Lore-id")} - {None}
        if current and title is not None:
            heading = prose[title][0].value
            repeats = bool(singles.keys() & given.keys())
            both_whole = singles and given and not heading.endswith((".", ":"))
            if repeats or (both_whole and _is_record(current) and _is_record(block)):
                yield subject, current + prose[:title]
                subject, current, singles, prose = heading, [], {}, prose[title + 1 :]
        elif len(ids) > 1:
            yield subject, current
            current, singles = [], {}
        current += prose + block
        singles = given | singles
    yield subject, current


def _alternate(paragraphs: list[Paragraph]) -> Iterator[tuple[list[Paragraph], list[Paragraph]]]:
    """Yield each run of prose, with the run of trailer paragraphs after it."""
    prose: list[Paragraph] = []
    block: list[Paragraph] = []
    for paragraph in paragraphs:
        has_trailers = any(line.key for line in paragraph)
        if block and (not has_trailers or paragraph[0].key == "Lore-id"):
            yield prose, block
            prose, block = [], []
        (block if has_trailers else prose).append(paragraph)
    yield prose, block


def _is_subject(paragraph: Paragraph) -> bool:
    return len(paragraph) == 1 and paragraph[0].is_prose


def _is_record(paragraphs: list[Paragraph]) -> bool:
    found = [line for part in paragraphs for line in part if line.known]
    if any(
        line.key.lower() in LORE.marks or line.marks_record or _withdraws(line) for line in found
    ):
        return True
    keys = {line.key for line in found if line.value}
    if len(keys) > 1 and keys.intersection((*GUIDANCE, "Confidence")):
        return True
    for paragraph in reversed(paragraphs):
        if any(line.is_prose for line in paragraph):
            break
        if any(line.key in GUIDANCE and line.value for line in paragraph):
            return True
    return False


def _withdraws(line: Line) -> bool:
    if line.key not in WITHDRAWALS:
        return False
    refs = [split_line_ref(ref) for ref in ids_in(line.value)]
    return any(
        (len(record) == 8 or record.startswith("r-"))
        and (number is not None or line.key == "Supersedes")
        for record, number in refs
    )


def _as_trailer(line: Line) -> Trailer:
    value = written = line.value
    if line.key in SCALES:
        value = line.dialect.level_of(line.key, line.written_key, value)
    elif line.key == "Lore-id" and len(ids := ids_in(value)) == 1:
        value = ids[0]
    return Trailer(line.key, value, written)


def _body(paragraphs: list[Paragraph]) -> str:
    kept = ("\n".join(line.parts[0] for line in part if not line.key) for part in paragraphs)
    return "\n\n".join(text for text in kept if text and text != "---------")


def _retitled(record: Record) -> Record:
    """Give a record in GitHub's merge message the real title, which stands below the subject.

    That makes the derived id that of the merged commit, so the two are one record.
    """
    if record.written_id or not _PULL_MERGE.match(record.intent):
        return record
    title, _, body = record.body.partition("\n\n")
    if not title or "\n" in title:
        return record
    return record._replace(intent=without_pull_number(title), body=body)
