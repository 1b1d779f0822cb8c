"""Collect the whole memory, with its links, its places and its faults."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lore.audit.audit import audit
from lore.audit.finding import Finding
from lore.index import record_rows, statements
from lore.memory.inventory import ignored_bank_files
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.records import present
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.report.folder_map import FolderMap, folder_map
from lore.report.items import (
    DECISION,
    RETIREMENT,
    Item,
    record_items,
    reverted_items,
    statement_item,
)
from lore.report.places import Origin, Places, find_places
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK
from lore.sources.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.statement import Statement
from lore.text.plain import iso_day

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
    items.update(reverted_items(memory))
    told = [each for each in stored if not (each.is_on_demand or memory.status.entry_for(each))]
    places = find_places(memory, told)
    order = sorted(items, key=lambda each: items[each].day, reverse=True)
    position = {each: at for at, each in enumerate(order)}
    links = *_record_links(memory, states, items), *_entry_links(memory, entries)
    edges = {
        Edge(position[source], kind, position[target])
        for source, kind, target in links
        if source is not target
    }
    findings = audit(memory).findings if entries else ()
    findings = tuple(finding for finding in findings if finding.entry in entries)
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
        folders=folder_map(memory, places, {c for c in items if _is_mapped(memory, c, items[c])}),
        findings=[(position[entries[finding.entry]], finding) for finding in findings],
        warnings=memory.warnings(),
        left_out=[f"{BANK}/{file}" for file in sorted(ignored)],
    )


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
