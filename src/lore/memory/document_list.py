"""Which documents are read in place, and how much each one gives."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lore.index import statements
from lore.memory.session import Memory
from lore.text.plain import counted


class DocumentRead(NamedTuple):
    """`genre` is empty for a file that could not be read. `problems` say what was left out."""

    file: str
    genre: str
    in_force: int
    not_in_force: int
    problems: tuple[str, ...]

    @property
    def is_left_out(self) -> bool:
        return bool(self.problems) and not (self.in_force or self.not_in_force)


def documents_read(memory: Memory) -> tuple[DocumentRead, ...]:
    counts = Counter((s.file, bool(s.ended)) for s in statements.every(memory.db, "document"))
    return tuple(
        DocumentRead(file, genre, counts[file, False], counts[file, True], tuple(problems))
        for file, (genre, problems) in statements.notes(memory.db, "document").items()
    )


def totals_of(documents: Sequence[DocumentRead]) -> str:
    """As in "12 ADRs in force (3 not in force) and 40 rules in 2 files". It may be empty."""
    records = [each for each in documents if each.genre == "adr"]
    rules = [each.in_force for each in documents if each.genre != "adr" and each.in_force]
    parts = [decision_totals(records)] if any(e.in_force or e.not_in_force for e in records) else []
    parts += [f"{counted(sum(rules), 'rule')} in {counted(len(rules), 'file')}"] if rules else []
    return " and ".join(parts)


def decision_totals(records: Sequence[DocumentRead]) -> str:
    ended = sum(each.not_in_force for each in records)
    in_force = counted(sum(each.in_force for each in records), "ADR")
    return f"{in_force} in force" + (f" ({ended:,} not in force)" if ended else "")
