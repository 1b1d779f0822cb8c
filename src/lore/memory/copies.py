"""An entry that was copied from a document stands for the original, so that it is shown once."""

import re

from lore.memory.originals import Copy, mark_of
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.statement import Statement
from lore.text.globs import from_ignore_style, inclusions, selects


def entry_for(memory: Memory, original: Statement) -> Statement | None:
    """Return the entry in force that stands for a record's line or a document's statement."""
    if original.commit or original.is_added or not memory.status.copies:
        return memory.status.promoted.get(original.ref)
    mark = mark_of(original.text)
    alike = (copy for copy in memory.status.copies if copy.mark == mark)
    return next((copy.entry for copy in alike if _stands_for(memory, copy, original)), None)


def reaches(memory: Memory, entry: Statement, original: Statement) -> bool:
    """Say whether the entry holds wherever the original does."""
    globs = memory.scopes.globs_of(entry.paths, entry.scope)
    if globs == EVERYWHERE or set(entry.paths or globs) == set(original.paths):
        return True
    if not original.paths:
        return original.genre == "adr" and selects(globs, original.file)
    samples = (re.sub(r"\*+", "x", from_ignore_style(g)) for g in inclusions(original.paths))
    return all(selects(globs, path) or selects(globs, f"{path}/x") for path in samples)


def _stands_for(memory: Memory, copy: Copy, original: Statement) -> bool:
    return not (copy.withdrawal or original.ended) and reaches(memory, copy.entry, original)
