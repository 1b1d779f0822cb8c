"""`report`: the whole memory, with its links, its places and its faults."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.features.audit.audit import audit
from lore.features.audit.finding import Finding
from lore.features.report.folder_map import FolderMap, Statement, folder_map
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import BANK, KINDS
from lore.formats.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.index import records
from lore.memory.atoms import Atom, present, without_retirements
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory

_VERBS = {"Supersedes": "supersedes", "Depends-on": "depends on", "Related": "relates to"}


class Line(NamedTuple):
    kind: str
    text: str
    ref: str = ""
    withdrawn: bool = False
    expired: str | None = None


class Item(NamedTuple):
    """A decision or a bank entry, in one shape."""

    id: str
    # `Decision`, or `Bank` and the entry's layer.
    kind: str
    # `active`, `superseded`, `reverted` or `retired`.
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
    folders = folder_map(memory)
    items: dict[Statement, Item] = {}
    for entry in memory.bank.entries:
        items[entry] = _entry_item(memory, entry, folders.places.get(entry, []))
    for standing, atom in zip(standings, atoms, strict=True):
        items[standing] = _atom_item(atom, folders.places.get(standing, []))
    order = sorted(items, key=lambda each: items[each].day, reverse=True)
    position = {each: at for at, each in enumerate(order)}
    edges = {
        Edge(position[source], kind, position[target])
        for source, kind, target in (*_atom_links(memory, standings), *_entry_links(memory))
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
        findings=[(position[finding.entry], finding) for finding in findings],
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


def _entry_item(memory: Memory, entry: Entry, folders: list[str]) -> Item:
    ending = "superseded" if entry.value("superseded-by") else "retired"
    globs = memory.bank.globs_of(entry)
    where = "the whole project" if globs == ("**",) else ", ".join(globs)
    facts = [("Applies-to", where or f"the scope {entry.scope}")]
    facts += [
        (tag.name.capitalize(), tag.value or "yes")
        for tag in entry.tags
        if tag.name not in ("", "added", "paths")
    ]
    return Item(
        id=entry.id,
        kind=f"Bank {KINDS[entry.layer]}",
        status="active" if memory.bank.is_active(entry) else ending,
        day=entry.added or "",
        author="",
        title=entry.text,
        body="",
        lines=(),
        facts=[*facts, ("Written in", f"{BANK}/{entry.file}:{entry.line}")],
        files=(),
        folders=folders,
    )


def _atom_links(
    memory: Memory, atoms: list[Standing]
) -> Iterator[tuple[Statement, str, Statement]]:
    links = records.links_from(memory.db, (atom.shown for atom in atoms))
    for atom in atoms:
        for kind, name, line in links.get(atom.shown.id, ()):
            if line is not None and kind in WITHDRAWALS:
                verb = "retires a line of"
            elif not (verb := _VERBS.get(kind, "")):
                continue
            for target in memory.lifecycle.load(memory.lifecycle.resolve(name)):
                yield atom, verb, target


def _entry_links(memory: Memory) -> Iterator[tuple[Statement, str, Statement]]:
    for entry in memory.bank.entries:
        if entry.value("superseded-by") and (later := memory.bank.successor(entry)):
            yield later, "supersedes", entry
        if source := entry.value("source"):
            for atom in memory.lifecycle.load(memory.lifecycle.resolve(split_line_ref(source)[0])):
                yield entry, "comes from", atom
