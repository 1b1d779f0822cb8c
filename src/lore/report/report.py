"""Collect the whole memory, with its links, its places and its faults."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.audit.audit import audit
from lore.audit.finding import Finding
from lore.brief.render import BriefItem
from lore.git.diff import recent_changes
from lore.index import record_rows, statements
from lore.memory.inventory import ignored_bank_files
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.records import present
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.report.briefs import file_briefs
from lore.report.folder_map import FolderMap, folder_map
from lore.report.items import (
    DECISION,
    RETIREMENT,
    Item,
    commit_item,
    record_items,
    reverted_items,
    statement_item,
)
from lore.report.places import Origin, Places, find_places
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK
from lore.sources.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.statement import Statement
from lore.text.plain import counted, iso_day

_RECENT_COMMITS = 1000
_VERBS = {"Depends-on": "depends on", "Related": "relates to"}


class Edge(NamedTuple):
    """It reads `source kind target`, and both are positions among the items."""

    source: int
    kind: str
    target: int


class Counts(NamedTuple):
    """The first three count what is in force. One retired line makes a decision `withdrawn` too."""

    decisions: int
    guidance: int
    entries: int
    withdrawn: int
    links: int
    findings: int


class Contents(NamedTuple):
    name: str
    head: str
    day: str
    counts: Counts
    # Newest first.
    items: list[Item]
    positions: Mapping[Origin, int]
    edges: list[Edge]
    places: Places
    # By file, each line of its brief with the position of its item.
    briefs: Mapping[str, list[tuple[int, BriefItem]]]
    unbriefed: list[str]
    folders: FolderMap
    # Each with the position of its entry.
    findings: list[tuple[int, Finding]]
    warnings: tuple[str, ...]
    # The bank's files that git ignores.
    left_out: list[str]


def report(memory: Memory) -> Contents:
    states = newest_first(memory.lifecycle.settle_all())
    records = present(memory, states, show_withdrawn=True)
    ignored = ignored_bank_files(memory)
    stored = [s for s in statements.every(memory.db) if s.source != "bank" or s.file not in ignored]
    # The bank's entries as they are written, which have more to show than their statements.
    written = {(entry.file, entry.line): entry for entry in memory.bank.entries}
    entries = {written[s.file, s.line]: s for s in stored if s.source == "bank"}
    items: dict[Origin, Item] = {}
    for each in stored:
        entry = written[each.file, each.line] if each.source == "bank" else None
        items[each] = statement_item(memory, each, entry)
    items.update(record_items(memory, states, records))
    reverts, unread = reverted_items(memory)
    items.update(reverts.items())
    told = [each for each in stored if not (each.is_on_demand or memory.status.entry_for(each))]
    places = find_places(memory, told, states)
    findings = audit(memory).findings if entries else ()
    findings = tuple(finding for finding in findings if finding.entry in entries)
    # What a brief warns of concerns one file, and not the page.
    warnings = list(memory.warnings())
    recent = recent_changes(memory.repo, _RECENT_COMMITS)
    briefs = file_briefs(memory, recent)
    items.update(_plain_commits(briefs, {item.id for item in reverts.values()}))
    unbriefed = [path for path in memory.repo.tracked_files() if path not in briefs]
    again = "run `lore report` again to add more"
    if unread:
        warnings.append(f"there was no time to read {counted(unread, 'older revert')}; {again}")
    if unbriefed:
        warnings.append(f"there was no time to brief {counted(len(unbriefed), 'file')}; {again}")
    order = sorted(items, key=lambda each: items[each].day, reverse=True)
    position = {each: at for at, each in enumerate(order)}
    links = *_record_links(memory, states, items), *_entry_links(memory, entries)
    links += tuple(_adr_links([each for each in stored if each.is_adr]))
    edges = {
        Edge(position[source], kind, position[target])
        for source, kind, target in links
        if source is not target
    }
    active = [record for record in records if record.status == "active"]
    counts = Counts(
        decisions=sum(item.kind == DECISION and item.status == "active" for item in items.values()),
        guidance=sum(not line.withdrawn for record in active for line in record.guidance),
        entries=sum(entry in entries for entry in memory.bank.active),
        withdrawn=sum(
            item.has_withdrawn_text for item in items.values() if item.kind != RETIREMENT
        ),
        links=len(edges),
        findings=len(findings),
    )
    return Contents(
        name=os.path.basename(memory.repo.root),
        head=memory.repo.head,
        day=iso_day(int(memory.now)),
        counts=counts,
        items=[items[each] for each in order],
        positions=position,
        edges=sorted(edges),
        places=places,
        briefs=_placed(briefs, [items[each] for each in order]),
        unbriefed=unbriefed,
        folders=folder_map(recent, places, {c for c in items if _is_mapped(memory, c, items[c])}),
        findings=[(position[entries[finding.entry]], finding) for finding in findings],
        warnings=tuple(dict.fromkeys([*warnings, *memory.partial_history()])),
        left_out=[f"{BANK}/{file}" for file in sorted(ignored)],
    )


def _plain_commits(
    briefs: Mapping[str, Sequence[BriefItem]], known: set[str]
) -> Iterator[tuple[str, Item]]:
    files: dict[BriefItem, list[str]] = defaultdict(list)
    for path, lines in sorted(briefs.items()):
        for line in lines:
            if line.kind in ("change", "reverted") and line.ref not in known:
                files[line._replace(note=None)].append(path)
    return ((line.ref, commit_item(line, paths)) for line, paths in files.items())


def _placed(
    briefs: Mapping[str, Sequence[BriefItem]], items: Sequence[Item]
) -> dict[str, list[tuple[int, BriefItem]]]:
    """Find each line's item. A line that has none is private, and stays out of the page."""
    texts: dict[str, dict[int, str]] = defaultdict(dict)
    for position, item in enumerate(items):
        for ref, text in (item.id, item.title), *((line.ref, line.text) for line in item.lines):
            texts[ref][position] = text

    def position_of(line: BriefItem) -> int:
        # Two items may share an id.
        return max(texts[line.ref], key=lambda at: line.text in texts[line.ref][at])

    return {
        path: [(position_of(line), line) for line in lines if line.ref in texts]
        for path, lines in briefs.items()
    }


def _adr_links(adrs: Sequence[Statement]) -> Iterator[tuple[Origin, str, Origin]]:
    by_ref = {each.ref: each for each in adrs}
    for old in adrs:
        if old.successor in by_ref:
            yield by_ref[old.successor], "supersedes", old
        if old.note:
            yield from ((new, "changes a part of", old) for new in adrs if new.file in old.note)


def _is_mapped(memory: Memory, origin: Origin, item: Item) -> bool:
    if isinstance(origin, Statement):
        # A rule for every file would hide each gap.
        is_local = memory.scopes.globs_of(origin.paths, origin.scope)[:1] != EVERYWHERE
        return is_local and item.status == "active"
    return item.kind == DECISION and item.status == "active"


def _record_links(
    memory: Memory, records: list[RecordState], items: Mapping[Origin, Item]
) -> Iterator[tuple[Origin, str, Origin]]:
    links = record_rows.links_from(memory.db, (record.shown for record in records))
    for record in records:
        for kind, name, line in links.get(record.shown.id, ()):
            for target in memory.lifecycle.load(memory.lifecycle.resolve(name)):
                if line is not None and kind in WITHDRAWALS:
                    verb = "retires a line of" if record.live else "tried to retire a line of"
                elif kind != "Supersedes":
                    verb = _VERBS.get(kind, "")
                elif record in target.superseders:
                    verb = "retires" if items[record].kind == RETIREMENT else "supersedes"
                else:
                    # It was reverted, or else it lies on a cycle, which withdraws nothing.
                    verb = "relates to" if record.live else "tried to replace"
                if verb:
                    yield record, verb, target


def _entry_links(
    memory: Memory, entries: dict[Entry, Statement]
) -> Iterator[tuple[Origin, str, Origin]]:
    for entry, statement in entries.items():
        later = memory.bank.successor(entry) if statement.successor else None
        if later in entries:
            yield entries[later], "supersedes", statement
        if source := statement.promoted_from:
            for record in memory.lifecycle.load(
                memory.lifecycle.resolve(split_line_ref(source)[0])
            ):
                yield statement, "comes from", record
