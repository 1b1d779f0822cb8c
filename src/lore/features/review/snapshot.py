"""What memory held in force at one commit, or holds now."""

from typing import NamedTuple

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


def snapshot(memory: Memory) -> Snapshot:
    bank = memory.unchecked_bank
    rules, broken = rules_of(bank, bank.with_checks())
    broken += [str(problem) for problem in bank.problems if problem.severity == "error"]
    atoms = memory.lifecycle.settle_all()
    return Snapshot(
        {entry: bank.globs_of(entry) for entry in bank.active},
        rules,
        broken,
        {atom.shown.identity: frozenset(atom.withdrawn) for atom in atoms if atom.is_active},
        statements.every(memory.db, "document"),
    )


def snapshot_at(session: Session, commit: str) -> Snapshot:
    """The bank comes from git's objects, so nothing that the branch did to its files counts."""
    return session.at(commit).ask(snapshot, revision=commit)
