"""An entry that was copied from a document stands for the original, so that it is shown once."""

import re
from collections.abc import Collection, Iterator

from lore.formats.statement import Statement
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.text.globs import from_ignore_style, inclusions, selects


def copied_refs(memory: Memory) -> Collection[str]:
    """Return the refs of the documents' statements for which an entry in force stands."""
    return {original.ref for _, original in _links(memory)}


def entry_for(memory: Memory, original: Statement) -> Statement | None:
    """Return the entry in force that stands for a document's statement."""
    return next((entry for entry, each in _links(memory) if each.ref == original.ref), None)


def reaches(memory: Memory, entry: Statement, original: Statement) -> bool:
    """Say whether the entry holds wherever the original does."""
    globs = memory.scopes.globs_of(entry.paths, entry.scope)
    if globs == EVERYWHERE or set(entry.paths or globs) == set(original.paths):
        return True
    if not original.paths:
        return original.genre == "adr" and selects(globs, original.file)
    samples = (re.sub(r"\*+", "x", from_ignore_style(g)) for g in inclusions(original.paths))
    return all(selects(globs, path) or selects(globs, f"{path}/x") for path in samples)


def _links(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    for copy in memory.status.copies:
        for original in () if copy.withdrawal else memory.status.documents.marked(copy.mark):
            if not original.ended and reaches(memory, copy.entry, original):
                yield copy.entry, original
