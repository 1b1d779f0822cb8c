"""Find what a branch adds to memory, changes in it and retires, and what a squash would lose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.check.rules import Rule, rules_of
from lore.errors import LoreError
from lore.index import commits, statements
from lore.memory.copies import promoted_text
from lore.memory.history import read_commits
from lore.memory.lifecycle import newest_first
from lore.memory.records import ListedRecord, present
from lore.memory.session import Memory, Session
from lore.sources.bank.entry import Entry, SharedEntry
from lore.sources.bank.reader import as_statement
from lore.statement import Statement
from lore.sync.promotion import is_worth_keeping, overturned_refs
from lore.tree import Tree


class Snapshot(NamedTuple):
    # The active entries, with the globs inside which each holds.
    entries: dict[Entry, tuple[str, ...]]
    rules: list[Rule]
    broken: list[str]
    # By identity, each active record's withdrawn lines.
    records: dict[str, frozenset[int]]
    # What the documents state, in force or not.
    documents: list[Statement]
    # The refs of the entries and the records' lines in force.
    refs: set[str]
    # By hash, why each plain commit was dismissed.
    dismissed: dict[str, str]


class Remark(NamedTuple):
    """A statement as a review lists it, with a note on what the branch did to it."""

    ref: str
    source: str
    text: str
    note: str | None = None


class AtRisk(NamedTuple):
    """A record that only the branch's commit messages hold. `refs` are its unpromoted lines."""

    lore_id: str
    intent: str
    refs: tuple[str, ...]
    # What it supersedes or retires, which would be in force again.
    withdraws: tuple[str, ...]


class KnowledgeDiff(NamedTuple):
    added: tuple[Remark, ...]
    changed: tuple[Remark, ...]
    retired: tuple[Remark, ...]
    at_risk: tuple[AtRisk, ...]
    # The command that saves the lines at risk that are worth keeping.
    promote: str | None
    revived: tuple[str, ...]


def snapshot(memory: Memory, commit: str | None = None) -> Snapshot:
    bank = memory.unchecked_bank
    rules, broken = rules_of(bank, bank.enforced(), Tree(memory.repo, commit))
    broken += memory.shared_faults
    broken += [str(problem) for problem in bank.problems if problem.severity == "error"]
    records = memory.lifecycle.settle_all()
    entries = (*bank.active, *bank.shared.active)
    refs = {entry.id for entry in entries}
    for record in records:
        numbers = range(1, record.shown.guidance_lines + 1)
        refs.update(
            f"{record.shown.lore_id}.{number}" for number in numbers if record.holds(number)
        )
    return Snapshot(
        {entry: bank.written_globs(entry) for entry in entries},
        rules,
        broken,
        {
            record.shown.identity: frozenset(record.withdrawn)
            for record in records
            if record.is_active
        },
        statements.every(memory.db, "document"),
        refs,
        memory.status.dismissed_commits,
    )


def snapshot_at(session: Session, commit: str) -> Snapshot:
    """Return the memory at a commit, read from git's objects and not from the branch's files."""
    found, unfetched = session.at(commit).ask(
        lambda memory: (snapshot(memory, commit), _unfetched(memory)), revision=commit
    )
    # Without the base's rules, a branch could drop one unseen. If the branch's own sets cannot be
    # read either, the review fails for that reason.
    if unfetched and not session.ask(lambda memory: memory.shared_faults):
        raise LoreError(f"on the base, {unfetched[0]}")
    return found


class Counterparts:
    """Finds the same entry in another version of the bank, even if it moved to another file."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._known = {key: entry for entry in entries for key in (entry.id, entry.citation)}

    def of(self, entry: Entry) -> Entry | None:
        return self._known.get(entry.citation) or self._known.get(entry.id)


def knowledge_diff(memory: Memory, before: Snapshot, now: Snapshot) -> KnowledgeDiff:
    """Compare the entries and the records of two snapshots."""
    added, changed, retired = _entry_changes(memory, before, now)
    fresh = [
        record
        for _, record in _records(memory, [i for i in now.records if i not in before.records])
    ]
    gained, lost = _line_changes(memory, before, now, fresh)
    added, retired = added + gained, retired + lost
    at_risk = [_at_risk(memory, record) for record in fresh]
    exposed = tuple(each for each in at_risk if each)
    promote = _promote_command(memory, fresh, exposed)
    revived = _revived(memory, retired) if any(each.withdraws for each in exposed) else ()
    retired += _dismissals(memory, now, before)
    restored = _dismissals(memory, before, now)
    added += [each._replace(note="no longer dismissed") for each in restored]
    return KnowledgeDiff(tuple(added), tuple(changed), tuple(retired), exposed, promote, revived)


def fate(memory: Memory, remains: Entry | None) -> str:
    """Say what became of an entry that is no longer active."""
    if remains is None:
        return "deleted"
    status = memory.status.of(as_statement(remains))
    if status.successor:
        return f"replaced by {status.successor}"
    return ": ".join(("retired", *status.notes) if status.name == "stale" else status.notes)


def _unfetched(memory: Memory) -> list[str]:
    sets = memory.unchecked_bank.shared.sets
    return [fault for each in sets if each.is_unfetched for fault in each.faults]


def _entry_changes(
    memory: Memory, before: Snapshot, now: Snapshot
) -> tuple[list[Remark], list[Remark], list[Remark]]:
    """Return the entries that were added, changed and retired."""
    old, new = Counterparts(list(before.entries)), Counterparts(list(now.entries))
    written = Counterparts(memory.bank.entries_and_shared())
    added = [_remark(entry) for entry in now.entries if not old.of(entry)]
    retired = [
        _remark(entry, _dropped(memory, entry) or fate(memory, written.of(entry)))
        for entry in before.entries
        if not new.of(entry) and not _is_unread(memory, entry)
    ]
    changed = [
        _remark(entry, note)
        for entry, globs in now.entries.items()
        if (was := old.of(entry))
        and (note := "; ".join(_differences(was, before.entries[was], entry, globs)))
    ]
    return added, changed, retired


def _line_changes(
    memory: Memory, before: Snapshot, now: Snapshot, fresh: list[ListedRecord]
) -> tuple[list[Remark], list[Remark]]:
    """Return the lines of records that came into force, and those that ended."""
    gained = [
        Remark(line.ref, "commit", promoted_text(line.key, line.text))
        for record in fresh
        for line in record.guidance
        if not line.withdrawn and line.ref not in memory.status.promoted
    ]
    shrunk = [each for each, lines in before.records.items() if now.records.get(each) != lines]
    lost = [
        Remark(line.ref, "commit", promoted_text(line.key, line.text), _ending(record))
        for identity, record in _records(memory, shrunk)
        for number, line in enumerate(record.guidance, start=1)
        if number not in before.records[identity] and (line.withdrawn or record.status != "active")
    ]
    # A line that a successor carries forward word for word is neither new nor gone.
    carried = {each.text for each in gained} & {each.text for each in lost}
    return [e for e in gained if e.text not in carried], [e for e in lost if e.text not in carried]


def _dismissals(memory: Memory, ours: Snapshot, theirs: Snapshot) -> list[Remark]:
    """Return the commits of this history that only the first snapshot dismisses."""
    hashes = commits.depths(memory.db, ours.dismissed.keys() - theirs.dismissed.keys())
    return [
        Remark(commit[:7], "commit", message.strip().partition("\n")[0], ours.dismissed[commit])
        for commit, _, message in read_commits(memory, sorted(hashes))
    ]


def _revived(memory: Memory, retired: Sequence[Remark]) -> tuple[str, ...]:
    """Return the retired lines of records whose end no entry states, since a squash keeps that."""
    ended = {entry.value("source") for entry in memory.bank.entries if entry.is_marked_inactive}
    orphans = {copy.entry.ref for copy in memory.status.ended_copies.values()}
    lines = [each.ref for each in retired if each.source == "commit" or each.ref in orphans]
    return tuple(ref for ref in lines if ref not in ended)


def _promote_command(
    memory: Memory, records: list[ListedRecord], at_risk: Sequence[AtRisk]
) -> str | None:
    exposed = {ref for record in at_risk for ref in record.refs}
    overturned = overturned_refs(memory) if exposed else {}
    lines = [line for record in records for line in record.guidance if line.ref in exposed]
    refs = [line.ref for line in lines if is_worth_keeping(line, overturned)]
    return f"lore sync --promote {' '.join(refs)}" if refs else None


def _dropped(memory: Memory, entry: Entry) -> str | None:
    included = {each.folder for each in memory.bank.shared.sets}
    if isinstance(entry, SharedEntry) and entry.folder not in included:
        return f"the shared rule set {entry.folder} is no longer included"
    return None


def _is_unread(memory: Memory, entry: Entry) -> bool:
    """Say whether the entry's shared set cannot be read, for which the review fails anyway."""
    unread = {each.folder for each in memory.bank.shared.sets if each.faults}
    return isinstance(entry, SharedEntry) and entry.folder in unread


def _remark(entry: Entry, note: str | None = None) -> Remark:
    return Remark(
        entry.id, "shared" if isinstance(entry, SharedEntry) else "bank", entry.text, note
    )


def _differences(
    old: Entry, old_globs: tuple[str, ...], new: Entry, new_globs: tuple[str, ...]
) -> Iterator[str]:
    if old.text != new.text:
        yield f"it said: {old.text}"
    if old_globs != new_globs:
        yield f"its paths went from {','.join(old_globs)} to {','.join(new_globs)}"
    if old.is_pinned != new.is_pinned:
        yield "it is now pinned" if new.is_pinned else "it is no longer pinned"
    if old.is_advisory != new.is_advisory:
        yield "it is now advisory" if new.is_advisory else "it is no longer advisory"
    for verb, ours, theirs in (("drops", old, new), ("gains", new, old)):
        for check in ours.checks:
            if check.value not in theirs.values(check.name):
                yield f"it {verb} {check.written}"


def _records(memory: Memory, identities: list[str]) -> list[tuple[str, ListedRecord]]:
    standings = newest_first(memory.lifecycle.settle(identities))[::-1]
    records = present(memory, standings, show_withdrawn=True)
    return [(each.shown.identity, record) for each, record in zip(standings, records, strict=True)]


def _ending(record: ListedRecord) -> str:
    if record.superseded_by:
        return f"superseded by {record.superseded_by}"
    return "retired" if record.status == "active" else record.status


def _at_risk(memory: Memory, record: ListedRecord) -> AtRisk | None:
    """Return what a squash would lose of a record, or None if the bank holds it all."""
    lines = [line.ref for line in record.guidance if not line.withdrawn]
    refs = tuple(ref for ref in lines if ref not in memory.status.promoted)
    withdraws = (*record.trailers.get("Supersedes", ()), *record.trailers.get("Retires", ()))
    is_saved = lines and not refs and not withdraws
    return None if is_saved else AtRisk(record.lore_id, record.intent, refs, withdraws)
