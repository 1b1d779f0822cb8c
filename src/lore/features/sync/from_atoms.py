"""The guidance in commits that deserves a lasting place in the bank."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.sync.proposer import Proposer
from lore.features.sync.state import Baseline
from lore.formats.bank.candidate import LONGEST_ENTRY, Candidate
from lore.formats.bank.layout import BANK
from lore.formats.records.vocabulary import split_line_ref
from lore.index import records
from lore.memory.atoms import Atom, Guidance, present
from lore.memory.catalog import Catalog
from lore.memory.contradictions import contradictions
from lore.memory.lasting import is_one_off
from lore.memory.lifecycle import newest_first
from lore.memory.promotion import promoted_text
from lore.memory.references import problem_with
from lore.memory.session import Memory
from lore.store.places import exists
from lore.text.credentials import find_credential
from lore.text.globs import is_within, rooted
from lore.text.likeness import wording

MOST_PROPOSED = 10
_MOST_PATHS = 6


class Lasting(NamedTuple):
    """A statement, each atom that makes it (newest first), and why it should last."""

    line: Guidance
    atoms: list[Atom]
    evidence: str


def propose_from_atoms(memory: Memory, proposer: Proposer, since: Baseline) -> int:
    """Propose lasting guidance, and return how many lines were left out over the limit."""
    proposed = 0
    found = lasting_guidance(memory, since)
    for position, lasting in enumerate(found):
        if proposed == MOST_PROPOSED:
            return len(found) - position
        try:
            if not find_credential(lasting.line.text):
                proposed += proposer.suggest(as_candidate(memory, lasting), lasting.evidence)
        except LoreError as error:
            memory.warn(f"{lasting.line.ref} cannot become an entry: {error}")
    return 0


def promote(memory: Memory, proposer: Proposer, refs: Sequence[str]) -> None:
    overturned = overturned_refs(memory) if refs else {}
    for ref in dict.fromkeys(ref.strip(" []").lower() for ref in refs):
        name, number = split_line_ref(ref)
        if problem := problem_with(Catalog(memory), "Retires", ref):
            raise LoreError(problem, field="promote")
        active = [a for a in memory.lifecycle.settle(memory.lifecycle.resolve(name)) if a.is_active]
        lines = [
            Lasting(line, [atom], f"promoted from {line.ref}")
            for atom in present(memory, active, show_withdrawn=False)
            for line in atom.guidance
            if number in (None, split_line_ref(line.ref)[1])
        ]
        if not lines:
            raise LoreError(f"{ref} has no line that is in force here", field="promote")
        for lasting in lines:
            if later := overturned.get(lasting.line.ref):
                memory.warn(f"{lasting.line.ref} is contradicted by the later line {later}")
            if entry := memory.bank.promoted.get(lasting.line.ref):
                memory.warn(f"{lasting.line.ref} is in the bank already, as {entry.id}")
            else:
                proposer.suggest(as_candidate(memory, lasting), lasting.evidence, is_ordered=True)


def lasting_guidance(memory: Memory, since: Baseline) -> list[Lasting]:
    """Return the guidance worth keeping, the most repeated first and then the newest."""
    fresh = _commits_since(memory, since)
    if fresh is not None and not records.in_commits(memory.db, fresh):
        return []
    active = (a for a in memory.lifecycle.settle_all() if a.is_active)
    overturned = overturned_refs(memory)
    holders: dict[str, dict[str, tuple[Guidance, Atom]]] = {}
    for atom in present(memory, newest_first(active), show_withdrawn=False):
        for line in atom.guidance:
            if is_worth_keeping(line, overturned):
                key = wording(promoted_text(line.key, line.text)).key
                holders.setdefault(key, {}).setdefault(atom.lore_id, (line, atom))
    known = {wording(entry.text).key for entry in memory.bank.entries}
    found = []
    for key, by_atom in holders.items():
        lines, atoms = zip(*by_atom.values(), strict=True)
        is_new = fresh is None or any(atom.commit in fresh for atom in atoms)
        is_known = key in known or any(line.ref in memory.bank.promoted for line in lines)
        if is_new and not is_known and (evidence := _why_lasting(lines, atoms[0])):
            found.append(Lasting(lines[0], list(atoms), evidence))
    return sorted(found, key=lambda lasting: -len(lasting.atoms))


def overturned_refs(memory: Memory) -> dict[str, str]:
    return {earlier.ref: later.ref for earlier, later in contradictions(memory).items()}


def is_worth_keeping(line: Guidance, overturned: Container[str]) -> bool:
    """Whether lore may suggest the line for the bank. The user can promote any line."""
    if line.expired or line.text.startswith("[until:") or line.ref in overturned:
        return False
    return len(line.text) < LONGEST_ENTRY and not is_one_off(line.key, line.text)


def as_candidate(memory: Memory, lasting: Lasting) -> Candidate:
    line = lasting.line
    layer = "DEC" if line.key == "Rejected" else "CONV"
    paths = _places(memory.repo.root, lasting.atoms)
    text = promoted_text(line.key, line.text)
    return Candidate(text, layer, None, paths, tags=(("source", line.ref),))


def _commits_since(memory: Memory, since: Baseline) -> set[str] | None:
    if since.commit is None:
        return None
    later = set(memory.repo.lines("rev-list", memory.repo.head, f"^{since.commit}", "--"))
    return later if since.was_synced else later | {since.commit}


def _why_lasting(lines: Sequence[Guidance], atom: Atom) -> str | None:
    if len(lines) > 1:
        refs = ", ".join(line.ref for line in lines[:3]) + (", …" if len(lines) > 3 else "")
        return f"{len(lines)} decisions state it: {refs}"
    weighty = {"Scope-risk": ("wide",), "Reversibility": ("migration-needed", "irreversible")}
    marks = [f"{k}: {v}" for k in weighty for v in atom.trailers.get(k, ()) if v in weighty[k]]
    return f"{lines[0].ref} has {' and '.join(marks)}" if marks else None


def _places(root: str, atoms: Iterable[Atom]) -> tuple[str, ...]:
    """Return a few globs for the atoms' files, widened to folders. None at all means everywhere."""
    places: set[str] = set()
    for atom in atoms:
        files = (f for f in atom.files_changed if exists(root, f))
        claimed = map(rooted, atom.trailers.get("Applies-to", ()))
        places.update(list(claimed) or (file for file in files if not is_within(file, BANK)))
    # Widening stops short of the root, so that guidance for some files never covers all.
    while len(places) > _MOST_PATHS and (deepest := max(place.count("/") for place in places)):
        places = {p.rpartition("/")[0] if p.count("/") == deepest else p for p in places}
        places = {p for p in places if not any(o != p and is_within(p, o) for o in places)}
    if "" in places:
        return ()
    # A comma or a brace would split the glob, so `?` replaces it.
    spelled = (place.translate(dict.fromkeys(map(ord, ",{}"), "?")) for place in sorted(places))
    return tuple(place if "/" in place else f"/{place}" for place in spelled)
