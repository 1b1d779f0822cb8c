"""Make an entry of a statement in a document, for `sync --promote FILE:LINE`."""

import posixpath
import re

from lore.errors import LoreError
from lore.features.sync.proposer import Proposer
from lore.formats.bank.candidate import Candidate
from lore.formats.statement import Statement
from lore.index import statements
from lore.memory.copies import entry_for
from lore.memory.originals import fate_of, source_of
from lore.memory.session import Memory
from lore.store.places import name_in

_PLACE = r"(.+):([0-9]{1,9})"


def is_place(memory: Memory, ref: str) -> bool:
    """Whether the reference names a file, with or without a line, and not a commit's guidance."""
    ref = ref.strip(" []")
    return ":" in ref or "/" in ref or ref in statements.notes(memory.db, "document")


def promote_place(memory: Memory, proposer: Proposer, ref: str) -> None:
    for each in _statements_at(memory, ref.strip(" []")):
        if each.ended:
            raise LoreError(f"{each.ref} is not in force: it is {fate_of(each)}", field="promote")
        if entry := entry_for(memory, each):
            memory.warn(f"{each.ref} is in the bank already, as {entry.ref}")
        else:
            tags = (("source", source_of(each)),)
            candidate = Candidate(each.text, each.layer, None, each.paths, tags=tags)
            proposer.suggest(candidate, f"promoted from {each.ref}", is_ordered=True)


def _statements_at(memory: Memory, ref: str) -> list[Statement]:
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
    raise LoreError(cause, hint=hint, field="promote")
