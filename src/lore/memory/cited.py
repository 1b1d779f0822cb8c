"""Say whether a statement that was cited earlier is still in force."""

from lore.index import statements
from lore.memory.session import Memory
from lore.sources.records.vocabulary import split_line_ref
from lore.text.plain import fold


def may_still_hold(memory: Memory, ref: str, source: str, text: str) -> bool:
    """Say whether it holds in these words, or its file cannot be read for now, so nobody knows."""
    if source == "commit":
        name, number = split_line_ref(ref)
        records = memory.lifecycle.settle(memory.lifecycle.resolve(name))
        return any(record.holds(number or 1) for record in records)
    # A document's ref has a line number, which changes with every edit above it.
    place = ref.rpartition(":")[0]
    if source == "document":
        found = statements.of_unit(memory.db, source, place)
    else:
        found = statements.named(memory.db, ref)
    alike = [each for each in found if _words(each.text) == _words(text)]
    return any(map(memory.status.holds, alike)) or _is_unreadable(memory, source, place)


def _is_unreadable(memory: Memory, source: str, place: str) -> bool:
    if source == "document":
        return memory.status.documents.is_in_doubt(place)
    bank = memory.unchecked_bank
    if source == "shared":
        return any(each.faults for each in bank.shared.sets if each.folder == place)
    return source == "bank" and any(problem.severity == "error" for problem in bank.problems)


def _words(text: str) -> str:
    return fold(text).rstrip(".。")
