"""Find the decisions, and the ordinary commits, behind some lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lore.errors import LoreError
from lore.git.blame import Lines, Span, as_ranges
from lore.git.log import abridged, stream_commits
from lore.index import record_rows
from lore.memory import history
from lore.memory.lifecycle import newest_first
from lore.memory.records import ListedRecord, present
from lore.memory.session import Memory
from lore.memory.targets import blame_target, covered_files, parse_target, records_in
from lore.query.listing import Listing, listing_document, record_lines
from lore.sources.commits import read_plain
from lore.text.plain import Document, as_document, describe_lines, iso_time, one_line, shell_word
from lore.text.style import Style, heading, paragraphs, quoted

# Each hash goes on git's command line, which Windows keeps short.
_HASHES_PER_CALL = 400


class PlainCommit(NamedTuple):
    commit: str
    date: str
    author: str
    subject: str
    body: str
    lines: Lines
    # The sentences that say why, from its body or its pull request. It may be empty.
    reason: str = ""
    # Why the team dismissed it, if it did.
    note: str | None = None


class Why(NamedTuple):
    """What stands behind some lines. `lines` has each record's inclusive ranges, by Lore-id."""

    target: str
    target_type: str
    atoms: tuple[ListedRecord, ...]
    lines: Mapping[str, Lines]
    plain_commits: tuple[PlainCommit, ...]
    uncommitted_lines: Lines
    warnings: tuple[str, ...]


def why(memory: Memory, typed: str) -> Why:
    target = parse_target(memory, typed)
    if target.kind not in ("line-range", "file"):
        hint = f"`git log -- {shell_word(typed)}` lists the commits of a folder or a glob"
        raise LoreError("why takes FILE:LINE or FILE:FIRST-LAST", hint=hint, field="target")
    spans: dict[str, list[Span]] = {}
    blamed = blame_target(memory, target)
    for span in blamed.spans:
        spans.setdefault(span.commit, []).append(span)
    uncommitted = as_ranges(spans.pop("", []))
    recorded = record_rows.in_commits(memory.db, spans)
    found = set(memory.lifecycle.settle(identity for _, identity in recorded))
    if not blamed.is_whole:
        found |= {
            record
            for record in records_in(memory, covered_files(memory, target))
            if record.is_active
        }
    records = newest_first(found)
    lines = {
        record.shown.lore_id: as_ranges(
            s for copy in record.copies for s in spans.get(copy.commit, ())
        )
        for record in records
    }
    plain = sorted(spans.keys() - {commit for commit, _ in recorded})
    plain_commits = [
        each
        for start in range(0, len(plain), _HASHES_PER_CALL)
        for each in _read(memory, plain[start:][:_HASHES_PER_CALL], spans)
    ]
    return Why(
        typed,
        target.kind,
        tuple(present(memory, records, show_withdrawn=False)),
        lines,
        tuple(sorted(plain_commits, key=lambda plain: plain.date, reverse=True)),
        uncommitted,
        memory.warnings(),
    )


def why_text(why: Why, style: Style) -> str:
    blocks = []
    for record in why.atoms:
        place = describe_lines(why.lines[record.lore_id])
        blocks.append(record_lines(record, style, place=place, body=record.body))
    for plain in why.plain_commits:
        facts = (plain.date[:10], plain.author, describe_lines(plain.lines), "no record")
        title = heading(style, plain.commit[:7], plain.subject, *facts)
        note = [f"  {style.alarm('Note:')} {one_line(plain.note)}"] if plain.note else []
        blocks.append([*title, *note, *quoted(plain.reason)])
    if blocks:
        return paragraphs(blocks)
    if why.uncommitted_lines:
        return f"No commit stands behind {one_line(why.target)} yet.\n"
    return f"The history in this clone does not tell which commit wrote {one_line(why.target)}.\n"


def why_document(why: Why) -> Document:
    listing = Listing(why.target, why.target_type, why.atoms, len(why.atoms), why.warnings)
    document = listing_document("why", listing)
    for result in document["results"]:
        result["lines"] = why.lines[result["lore_id"]]
        result["reason"] = read_plain(f"{result['intent']}\n\n{result['body']}").reason
    return document | {
        "plain_commits": [as_document(plain) for plain in why.plain_commits],
        "uncommitted_lines": why.uncommitted_lines,
    }


def _read(
    memory: Memory, hashes: list[str], spans: Mapping[str, list[Span]]
) -> Iterator[PlainCommit]:
    raws = [raw for batch in stream_commits(memory.repo, ["--no-walk", *hashes]) for raw in batch]
    read = [history.PlainCommit(raw[0], int(raw[2] or 0), abridged(raw[4])) for raw in raws]
    for raw, (commit, time, text), message in zip(
        raws, read, history.messages_of(memory, read), strict=True
    ):
        lines = as_ranges(spans[commit])
        note = memory.status.dismissed_commits.get(commit)
        yield PlainCommit(
            commit, iso_time(time), raw[3], *_split(text), lines, message.reason, note
        )


def _split(message: str) -> tuple[str, str]:
    subject, _, body = message.strip().replace("\r\n", "\n").partition("\n")
    return subject, body.strip()
