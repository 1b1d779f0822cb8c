"""`report`: the whole memory, with its links, its places and its faults."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.features.audit.audit import audit
from lore.features.audit.finding import Finding
from lore.features.brief.past.reverts import lasting_reverts, told_reverts
from lore.features.report.folder_map import Card, FolderMap, folder_map
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import BANK
from lore.formats.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.formats.statement import Statement
from lore.index import records, statements
from lore.memory.atoms import Atom, present, without_retirements
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory

_VERBS = {"Supersedes": "supersedes", "Depends-on": "depends on", "Related": "relates to"}
# Each revert costs a look at its files, to see whether the change came back.
_MOST_REVERTS = 50


class Line(NamedTuple):
    kind: str
    text: str
    ref: str = ""
    withdrawn: bool = False
    expired: str | None = None


class Item(NamedTuple):
    """A decision, a statement from a file or a reverted change, in one shape."""

    id: str
    # `Decision`, `Tried and reverted`, or else the statement's source and kind.
    kind: str
    # `active`, `superseded`, `stale`, `reverted`, `retired`, or the status of an ADR.
    status: str
    # Empty for an entry with no date.
    day: str
    author: str
    title: str
    body: str
    lines: Sequence[Line]
    # Labels and values.
    facts: Sequence[tuple[str, str]]
    files: Sequence[str]
    folders: Sequence[str]

    @property
    def has_withdrawn_text(self) -> bool:
        return self.status != "active" or any(line.withdrawn for line in self.lines)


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
    edges: list[Edge]
    folders: FolderMap
    # Each with the position of its entry.
    findings: list[tuple[int, Finding]]
    warnings: tuple[str, ...]


def report(memory: Memory) -> Contents:
    standings = newest_first(memory.lifecycle.settle_all())
    atoms = present(memory, standings, show_withdrawn=True)
    stored = statements.every(memory.db)
    # The bank's entries as they are written, which have more to show than their statements.
    written = {(entry.file, entry.line): entry for entry in memory.bank.entries}
    entries = {written[s.file, s.line]: s for s in stored if s.source == "bank"}
    folders = folder_map(memory, stored)
    items: dict[Card | str, Item] = {}
    for each in stored:
        entry = written[each.file, each.line] if each.source == "bank" else None
        items[each] = _statement_item(memory, each, entry, folders.places.get(each, []))
    for standing, atom in zip(standings, atoms, strict=True):
        items[standing] = _atom_item(atom, folders.places.get(standing, []))
    items.update((item.id, item) for item in _reverted_items(memory))
    order = sorted(items, key=lambda each: items[each].day, reverse=True)
    position = {each: at for at, each in enumerate(order)}
    links = *_atom_links(memory, standings), *_entry_links(memory, entries)
    edges = {
        Edge(position[source], kind, position[target])
        for source, kind, target in links
        if source is not target
    }
    findings = audit(memory).findings if memory.bank.entries else ()
    active = [atom for atom in atoms if atom.status == "active"]
    counts = Counts(
        decisions=sum(each.is_active for each in without_retirements(memory, standings)),
        guidance=sum(not line.withdrawn for atom in active for line in atom.guidance),
        entries=len(memory.bank.active),
        withdrawn=sum(item.has_withdrawn_text for item in items.values()),
        links=len(edges),
        findings=len(findings),
    )
    return Contents(
        name=os.path.basename(memory.repo.root),
        head=memory.repo.head,
        day=memory.today,
        counts=counts,
        items=[items[each] for each in order],
        edges=sorted(edges),
        folders=folders,
        findings=[(position[entries[finding.entry]], finding) for finding in findings],
        warnings=memory.warnings(),
    )


def _atom_item(atom: Atom, folders: list[str]) -> Item:
    lines = [Line(g.key, g.text, g.ref, g.withdrawn, g.expired) for g in atom.guidance]
    shown = {line.kind for line in lines}
    facts = [(k, v) for k, values in atom.trailers.items() if k not in shown for v in values]
    facts += [("Note", flag) for flag in atom.flags]
    return Item(
        id=atom.lore_id,
        kind="Decision",
        status=atom.status,
        day=atom.date[:10],
        author=atom.author,
        title=atom.intent,
        body=atom.body,
        lines=lines,
        facts=[*facts, ("Commit", atom.commit[:10])],
        files=atom.files_changed,
        folders=folders,
    )


def _statement_item(
    memory: Memory, statement: Statement, entry: Entry | None, folders: list[str]
) -> Item:
    status, globs = (
        memory.status.of(statement),
        memory.scopes.globs_of(statement.paths, statement.scope),
    )
    where = "the whole project" if globs == EVERYWHERE else ", ".join(globs)
    facts = [("Applies-to", where or f"the scope {statement.scope}")]
    tags = (tag for tag in (entry.tags if entry else ()) if tag.name not in ("", "added", "paths"))
    facts += [(tag.name.capitalize(), tag.value or "yes") for tag in tags]
    facts += [("Note", note) for note in status.notes if not entry or note != statement.note]
    facts += [("Superseded by", status.successor)] if status.successor and not entry else []
    facts += [("May have expired", status.expired)] if status.expired else []
    file = f"{BANK}/{statement.file}" if entry else statement.file
    return Item(
        id=statement.ref,
        kind=f"{statement.source.capitalize()} {statement.kind}",
        status=status.name,
        day=(entry.added or "") if entry else statement.day,
        author="",
        title=entry.text if entry else statement.text,
        body="",
        lines=(),
        facts=[*facts, ("Written in", f"{file}:{statement.line}")],
        files=(),
        folders=folders,
    )


def _reverted_items(memory: Memory) -> Iterator[Item]:
    """The changes that were tried and reverted. Such an item is active while the revert stands."""
    reverts = lasting_reverts(memory, None)[:_MOST_REVERTS]
    changed = memory.files.changed_by(each.commit_id for each in reverts)
    for told in told_reverts(memory, reverts, _MOST_REVERTS):
        revert = next(each for each in reverts if each.hash.startswith(told.ref))
        files = sorted(changed.get(revert.commit_id, ()))
        where = ", ".join(files[:3]) + f" and {len(files) - 3:,} more" * (len(files) > 3)
        yield Item(
            id=told.ref,
            kind="Tried and reverted",
            status="active",
            day=told.date or "",
            author="",
            title=told.text,
            body="",
            lines=(),
            facts=[("Applies-to", where or "no file"), ("Reverted by", revert.hash[:10])],
            files=files,
            folders=sorted({file.rpartition("/")[0] for file in files}),
        )


def _atom_links(memory: Memory, atoms: list[Standing]) -> Iterator[tuple[Card, str, Card]]:
    links = records.links_from(memory.db, (atom.shown for atom in atoms))
    for atom in atoms:
        for kind, name, line in links.get(atom.shown.id, ()):
            if line is not None and kind in WITHDRAWALS:
                verb = "retires a line of"
            elif not (verb := _VERBS.get(kind, "")):
                continue
            for target in memory.lifecycle.load(memory.lifecycle.resolve(name)):
                yield atom, verb, target


def _entry_links(
    memory: Memory, entries: dict[Entry, Statement]
) -> Iterator[tuple[Card, str, Card]]:
    for entry, statement in entries.items():
        if statement.successor and (later := memory.bank.successor(entry)):
            yield entries[later], "supersedes", statement
        if source := statement.promoted_from:
            for atom in memory.lifecycle.load(memory.lifecycle.resolve(split_line_ref(source)[0])):
                yield statement, "comes from", atom
