"""What memory held in force at one commit, or holds now."""

from typing import NamedTuple

from lore.features.check.rules import Rule, rules_of
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import BANK
from lore.index.cache import with_index
from lore.memory.session import Memory, Session
from lore.scan.tree import Tree
from lore.store.bank_files import BankFiles, is_entry_file


class Snapshot(NamedTuple):
    # The active entries, with the globs inside which each holds.
    entries: dict[Entry, tuple[str, ...]]
    rules: list[Rule]
    broken: list[str]
    # By identity, each active atom's withdrawn lines.
    atoms: dict[str, frozenset[int]]


def snapshot(memory: Memory) -> Snapshot:
    bank = memory.unchecked_bank
    rules, broken = rules_of(bank, list(bank.with_checks()))
    broken += [str(problem) for problem in bank.problems if problem.severity == "error"]
    atoms = memory.lifecycle.settle_all()
    return Snapshot(
        {entry: bank.globs_of(entry) for entry in bank.active},
        rules,
        broken,
        {atom.shown.identity: frozenset(atom.withdrawn) for atom in atoms if atom.is_active},
    )


def snapshot_at(session: Session, commit: str) -> Snapshot:
    """The bank comes from git's objects, so nothing that the branch did to its files counts."""
    repo = session.repo._replace(head=commit)
    return with_index(
        repo,
        _bank_files(Tree(repo, commit)),
        lambda db: snapshot(Memory(repo, session.config, db)),
        lambda stage, done, total: None,
    )


def _bank_files(tree: Tree) -> BankFiles:
    paths = [
        path
        for path in tree.files
        if path.startswith(f"{BANK}/") and is_entry_file(path.removeprefix(f"{BANK}/"))
    ]
    return {path.removeprefix(f"{BANK}/"): content for path, content in tree.contents(paths)}
