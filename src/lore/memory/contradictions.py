"""Pairs of guidance lines that are both in force in one file, and contradict each other."""

from collections.abc import Sequence
from functools import cache

from lore.formats.statement import Statement
from lore.index import records
from lore.memory.atoms import present
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.overturned import overturned
from lore.memory.session import Memory
from lore.memory.sources.records import guidance_of
from lore.text.globs import covers, rooted


def contradictions(memory: Memory) -> dict[Statement, Statement]:
    """Map each line in force to a later one that overturns it in a file that they share."""
    atoms = newest_first(memory.lifecycle.settle_all())[::-1]
    atoms = [atom for atom in atoms if atom.is_active and atom.shown.guidance_lines]
    contents = records.contents(memory.db, (atom.shown.id for atom in atoms))
    holders = {
        line: atom
        for atom in atoms
        for line in guidance_of(atom.shown, contents[atom.shown.id])
        if atom.holds(line.line) and not memory.status.expiry(line.until, atom.shown.depth)
    }
    disputed = _disputed(list(holders))
    places = _places(memory, list(dict.fromkeys(holders[line] for line in disputed)))
    by_place: dict[str, list[Statement]] = {}
    for line in disputed:
        for place in places[holders[line]]:
            by_place.setdefault(place, []).append(line)
    found: dict[Statement, Statement] = {}
    for lines in dict.fromkeys(map(tuple, by_place.values())):
        found |= overturned(lines)
    return found


def _disputed(lines: list[Statement]) -> list[Statement]:
    """The few lines that are contradicted anywhere, so that only their files are looked up."""
    pairs = [*overturned(lines).items(), *overturned(reversed(lines)).items()]
    texts = {line.text for pair in pairs for line in pair}
    return [line for line in lines if line.text in texts]


def _places(memory: Memory, atoms: Sequence[Standing]) -> dict[Standing, list[str]]:
    tracked = cache(lambda: memory.repo.paths("ls-files", "-z"))

    @cache
    def covered(pattern: str) -> list[str]:
        return [pattern, *(path for path in tracked() if covers(pattern, path))]

    found = {}
    for standing, atom in zip(atoms, present(memory, atoms, show_withdrawn=False), strict=True):
        claimed = [p for each in atom.trailers.get("Applies-to", ()) for p in covered(rooted(each))]
        found[standing] = sorted({*(claimed or atom.files_changed)})
    return found
