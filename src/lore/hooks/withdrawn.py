"""Find the rules that a conversation was told and that no longer hold."""

from collections.abc import Mapping

from lore.features.brief.layout import key_of
from lore.formats.records.vocabulary import split_line_ref
from lore.git.operation import REBASE, REBASE_APPLY, operations_in_progress
from lore.index import statements
from lore.memory.session import Memory


def withdrawn_since(memory: Memory, told: Mapping[str, list[str]]) -> list[str] | None:
    """Return the keys of those among `told`, which gives the ref, the source and the text of each.

    The answer is None during a rebase, which has yet to bring back the branch's own rules.
    """
    ended = [
        key
        for key, (ref, source, _) in told.items()
        if not (_holds(memory, key, ref, source) or _is_in_doubt(memory, ref, source))
    ]
    if not ended:
        return []
    if not {REBASE, REBASE_APPLY}.isdisjoint(operations_in_progress(memory.repo)):
        return None
    from lore.features.brief.task import matching

    # The same words may hold on in another place, as when a new record carries a line forward.
    return [key for key in ended if all(i.key != key for i in matching(memory, told[key][2], 1))]


def _is_in_doubt(memory: Memory, ref: str, source: str) -> bool:
    """Say whether the rule may be missing only because its file cannot be read for now."""
    place, bank = ref.rpartition(":")[0], memory.unchecked_bank
    if source == "document":
        return memory.status.documents.is_in_doubt(place)
    if source == "shared":
        return any(each.faults for each in bank.shared.sets if each.folder == place)
    return source == "bank" and any(problem.severity == "error" for problem in bank.problems)


def _holds(memory: Memory, key: str, ref: str, source: str) -> bool:
    if source == "commit":
        name, number = split_line_ref(ref)
        atoms = memory.lifecycle.settle(memory.lifecycle.resolve(name))
        return any(atom.holds(number or 1) for atom in atoms)
    # A document's ref has a line number, which changes with every edit above it.
    db, file = memory.db, ref.rpartition(":")[0]
    found = (
        statements.of_unit(db, source, file) if source == "document" else statements.named(db, ref)
    )
    return any(key_of(each.text) == key and memory.status.holds(each) for each in found)
