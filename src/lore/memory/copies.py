"""An entry that was copied from a document stands for the original, so that it is shown once."""

from collections.abc import Collection

from lore.formats.statement import Statement
from lore.index import statements
from lore.memory.session import Memory


def copied_refs(memory: Memory) -> Collection[str]:
    """The refs of the documents' statements for which an entry in force stands."""
    return {copy.original for copy in memory.status.copies if not copy.ended}


def entry_for(memory: Memory, original: Statement) -> Statement | None:
    """The entry in force that stands for a document's statement."""
    found = (
        entry
        for copy in memory.status.copies
        if copy.original == original.ref and not copy.ended
        for entry in statements.named(memory.db, copy.entry_id)
        if (entry.file, entry.line) == (copy.file, copy.line)
    )
    return next(found, None)
