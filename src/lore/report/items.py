"""Give records, statements and reverted changes in the one shape that the page shows."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lore.brief.render import BriefItem, first_few
from lore.index import commits
from lore.index.commits import NamePeriod, RevertCommit
from lore.memory.copies import is_document_source
from lore.memory.history import reverted_changes
from lore.memory.lifecycle import RecordState
from lore.memory.records import Guidance, ListedRecord, without_retirements
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.report.briefs import timed
from lore.sources.bank.entry import Entry, as_entries
from lore.sources.bank.layout import BANK
from lore.statement import Statement, checksum_of
from lore.text.screen import masked_data, screened

DECISION, RETIREMENT = "Decision", "Retirement"
_REVERT, _FIX = ("revert", "Tried and reverted"), ("fix", "Past fix")
# Each revert costs a look at its files, to see whether the change came back.
_SECONDS_FOR_REVERTS, _REVERTS_AT_ONCE = 10, 10
_MOST_FILES_NAMED = 3


class Item(NamedTuple):
    id: str
    # `commit`, `revert`, `fix`, or the source of a statement.
    source: str
    # `Decision`, `Retirement`, `Tried and reverted`, `Past fix`, or a statement's source and kind.
    kind: str
    # `active`, `superseded`, `stale`, `reverted`, `retired`, or the status of an ADR.
    status: str
    # Empty for an entry with no date.
    day: str
    title: str
    # Labels and values.
    facts: Sequence[tuple[str, str]]
    author: str = ""
    body: str = ""
    lines: Sequence[Guidance] = ()
    files: Sequence[str] = ()
    # The names that those files were given afterwards.
    later_names: Sequence[str] = ()
    marks: Sequence[str] = ()
    # What a link names it by, if its id is a line number, which any edit above it changes.
    key: str = ""

    @property
    def has_withdrawn_text(self) -> bool:
        return self.status != "active" or any(line.withdrawn for line in self.lines)


def record_items(
    memory: Memory, states: Sequence[RecordState], records: Sequence[ListedRecord]
) -> Iterator[tuple[RecordState, Item]]:
    decisions = set(without_retirements(memory, states))
    renames = _Renames(memory)
    for state, record in zip(states, records, strict=True):
        shown = {line.key for line in record.guidance}
        trailers = masked_data(record.trailers)
        facts = [(k, v) for k, values in trailers.items() if k not in shown for v in values]
        facts += [("Note", flag) for flag in record.flags]
        hashes = dict.fromkeys([record.commit, *(copy.commit for copy in state.copies)])
        item = Item(
            id=record.lore_id,
            source="commit",
            kind=DECISION if state in decisions else RETIREMENT,
            status=record.status,
            day=record.date[:10],
            title=record.intent,
            facts=[*facts, *(("Commit", commit) for commit in hashes)],
            author=record.author,
            body=record.body,
            lines=record.guidance,
            files=record.files_changed,
            later_names=renames.later_names(record.files_changed, state.shown.depth),
        )
        yield state, item


def statement_item(memory: Memory, statement: Statement, entry: Entry | None) -> Item:
    status = memory.status.of(statement)
    globs = memory.scopes.globs_of(statement.paths, statement.scope)
    where = "the whole project" if globs == EVERYWHERE else ", ".join(globs)
    facts = [("Applies-to", where or f"the scope {statement.scope}")]
    tags = (tag for tag in (entry.tags if entry else ()) if tag.name not in ("", "added", "paths"))
    facts += [(tag.name.capitalize(), tag.value or "yes") for tag in tags]
    facts += [("Note", note) for note in status.notes if not entry or note != statement.note]
    facts += [("Superseded by", status.successor)] if status.successor and not entry else []
    facts += [("May have expired", status.expired)] if status.expired else []
    facts += [("Under", statement.title)] if statement.title and not entry else []
    file = f"{BANK}/{statement.file}" if entry else statement.file
    words = statement.title if statement.is_adr else statement.text
    return Item(
        id=statement.ref,
        source=statement.source,
        kind=f"{statement.source.capitalize()} {statement.kind}",
        status=status.name,
        day=(entry.added or "") if entry else statement.day,
        title=entry.text if entry else statement.text,
        facts=[*facts, ("Written in", f"{file}:{statement.line}")],
        marks=list(_marks(statement)),
        key="" if statement.is_added else f"{statement.file}@{checksum_of(screened(words))}",
    )


def _marks(statement: Statement) -> Iterator[str]:
    if statement.is_pinned:
        yield "Pinned"
    if statement.is_adr and statement.note and not statement.ended:
        yield "Partly superseded"
    for entry in as_entries([statement]) if statement.as_written else ():
        if entry.checks:
            yield "Advisory check" if entry.is_advisory else "Checked"
        if is_document_source(entry.value("source")):
            yield "From a document"
        elif entry.value("lead"):
            yield "From a review"


def reverted_items(memory: Memory) -> tuple[dict[int, Item], int]:
    """Return the changes that were tried and reverted, and how many reverts were not read."""
    reverts = list({each.hash: each for each in memory.lasting_reverts(None)}.values())
    starts, unread = range(0, len(reverts), _REVERTS_AT_ONCE), len(reverts)
    found: dict[int, Item] = {}
    for start in timed(memory, "Reading batches of reverts", starts, _SECONDS_FOR_REVERTS):
        batch = reverts[start : start + _REVERTS_AT_ONCE]
        found.update(_revert_items(memory, batch))
        unread -= len(batch)
    return found, unread


def commit_item(line: BriefItem, files: Sequence[str]) -> Item:
    """Return the item for a plain commit that the briefs of these files tell."""
    source, kind = _REVERT if line.kind == "reverted" else _FIX
    facts = [("Applies-to", first_few(files, _MOST_FILES_NAMED) or "no file")]
    return Item(line.ref, source, kind, "active", line.date or "", line.text, facts, files=files)


def _revert_items(memory: Memory, reverts: list[RevertCommit]) -> Iterator[tuple[int, Item]]:
    def read() -> list[BriefItem]:
        told = (each.statement for each in reverted_changes(memory, reverts))
        return [BriefItem(s.ref, s.source, s.kind, s.text, date=s.day) for s in told]

    changed = memory.files.changed_by(each.commit_id for each in reverts)
    renames = _Renames(memory)
    for row in memory.cached("report", " ".join(each.hash for each in reverts), read):
        line = BriefItem(*row)
        revert = next(each for each in reverts if each.hash.startswith(line.ref))
        item = commit_item(line, sorted(changed.get(revert.commit_id, ())))
        _, tried = commits.revert_of(memory.db, revert.hash) or ("", None)
        facts = [
            *item.facts,
            *([("Tried in", tried)] if tried else []),
            ("Reverted by", revert.hash),
        ]
        later_names = renames.later_names(item.files, revert.depth)
        yield revert.commit_id, item._replace(facts=facts, later_names=later_names)


class _Renames:
    def __init__(self, memory: Memory) -> None:
        self._files, self._ids = memory.files, memory.files.below("")
        self._after = cache(self._names_after)
        self._was_renamed = cache(self._has_rename)

    def later_names(self, paths: Sequence[str], depth: int) -> list[str]:
        """Return the later names of the files that had these at a depth of the history."""
        renamed = filter(self._was_renamed, paths)
        periods = (self._files.period_at(self._ids[path], depth) for path in renamed)
        return sorted({name for each in periods for name in self._after(each)}.difference(paths))

    def _has_rename(self, path: str) -> bool:
        return any(map(self._files.renamed_to, self._files.all_periods(self._ids[path])))

    def _names_after(self, period: NamePeriod) -> list[str]:
        later = self._files.with_later_names([period])
        return [self._files.path_of(each.path_id) for each in later]
