"""`why`: the decisions, and the ordinary commits, behind some lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lore.errors import LoreError
from lore.git.blame import Lines, Span, as_ranges
from lore.git.log import abridged, stream_commits
from lore.index import record_rows
from lore.memory import history
from lore.memory.lifecycle import newest_first
from lore.memory.listed import ListedRecord, present
from lore.memory.session import Memory
from lore.memory.targets import blame_target, parse_target, reach_of, records_in
from lore.text.plain import iso_time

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


class Why(NamedTuple):
    """Line ranges are inclusive. `lines` holds each record's, by Lore-id."""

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
        hint = f"`lore context {typed}` shows what applies there"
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
            record for record in records_in(memory, reach_of(memory, target)) if record.is_active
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


def _read(
    memory: Memory, hashes: list[str], spans: Mapping[str, list[Span]]
) -> Iterator[PlainCommit]:
    raws = [raw for batch in stream_commits(memory.repo, ["--no-walk", *hashes]) for raw in batch]
    read = [history.PlainCommit(raw[0], int(raw[2] or 0), abridged(raw[4])) for raw in raws]
    for raw, (commit, time, text), message in zip(
        raws, read, history.messages_of(memory, read), strict=True
    ):
        lines = as_ranges(spans[commit])
        yield PlainCommit(commit, iso_time(time), raw[3], *_split(text), lines, message.reason)


def _split(message: str) -> tuple[str, str]:
    subject, _, body = message.strip().replace("\r\n", "\n").partition("\n")
    return subject, body.strip()
