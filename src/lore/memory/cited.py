"""Find the statements of a document that a citation names."""

import posixpath
import re

from lore.errors import LoreError
from lore.files import name_in
from lore.index import statements
from lore.memory.session import Memory
from lore.statement import Statement

_PLACE = r"(.+):([0-9]{1,9})"


def statements_at(memory: Memory, ref: str, field: str) -> list[Statement]:
    """Return the statements that start at `FILE:LINE`, or raise an error about `field`."""
    place = re.fullmatch(_PLACE, ref)
    file, line = posixpath.normpath(place[1] if place else ref), int(place[2]) if place else 0
    file = name_in(memory.repo.root, file) if posixpath.isabs(file) else file
    own = [each for each in statements.every(memory.db, "document") if each.file == file]
    if found := [each for each in own if each.line == line]:
        return found
    if own:
        nearest = min(own, key=lambda each: abs(each.line - line))
        cause = f"no statement starts at {ref}" if place else f"{ref} lacks a line number"
        hint = f'the {"nearest" if place else "first"} is {nearest.ref}: "{nearest.text}"'
    elif noted := statements.notes(memory.db, "document").get(file):
        cause, hint = f"{file} gives no statement", "; ".join(noted[1]) or "`lore add` writes one"
    else:
        cause = f"{file} is not among the documents that lore reads"
        hint = "name it from the repository's root, as `lore doctor` lists it"
    raise LoreError(cause, hint=hint, field=field)
