"""What memory held in force at one commit, or holds now."""

from typing import NamedTuple

from lore.errors import LoreError
from lore.features.check.rules import Rule, rules_of
from lore.formats.bank.entry import Entry
from lore.formats.statement import Statement
from lore.index import statements
from lore.memory.session import Memory, Session


class Snapshot(NamedTuple):
    # The active entries, with the globs inside which each holds.
    entries: dict[Entry, tuple[str, ...]]
    rules: list[Rule]
    broken: list[str]
    # By identity, each active atom's withdrawn lines.
    atoms: dict[str, frozenset[int]]
    # What the documents state, in force or not.
    documents: list[Statement]
    # The refs of the entries and the records' lines in force.
    refs: set[str]


def snapshot(memory: Memory) -> Snapshot:
    bank = memory.unchecked_bank
    rules, broken = rules_of(bank, bank.enforced())
    broken += memory.shared_faults
    broken += [str(problem) for problem in bank.problems if problem.severity == "error"]
    atoms = memory.lifecycle.settle_all()
    entries = (*bank.active, *bank.shared.active)
    refs = {entry.id for entry in entries}
    for atom in atoms:
        numbers = range(1, atom.shown.guidance_lines + 1)
        refs.update(f"{atom.shown.lore_id}.{number}" for number in numbers if atom.holds(number))
    return Snapshot(
        {entry: bank.written_globs(entry) for entry in entries},
        rules,
        broken,
        {atom.shown.identity: frozenset(atom.withdrawn) for atom in atoms if atom.is_active},
        statements.every(memory.db, "document"),
        refs,
    )


def snapshot_at(session: Session, commit: str) -> Snapshot:
    """The bank comes from git's objects, so nothing that the branch did to its files counts."""
    found, unfetched = session.at(commit).ask(
        lambda memory: (snapshot(memory), _unfetched(memory)), revision=commit
    )
    # Without the base's rules, a branch could drop one unseen. If the branch's own sets cannot be
    # read either, the review fails for that reason.
    if unfetched and not session.ask(lambda memory: memory.shared_faults):
        raise LoreError(f"on the base, {unfetched[0]}")
    return found


def _unfetched(memory: Memory) -> list[str]:
    sets = memory.unchecked_bank.shared.sets
    return [fault for each in sets if each.is_unfetched for fault in each.faults]
