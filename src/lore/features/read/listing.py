"""`context`, its narrower forms, and `log`: the atoms of a place."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.records.vocabulary import REFERENCES
from lore.index import records
from lore.memory.atoms import Atom, present
from lore.memory.filters import Filters, apply_filters
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.memory.targets import Target, atoms_for, parse_target


class Listing(NamedTuple):
    """Atoms, newest first."""

    target: str
    target_type: str
    atoms: tuple[Atom, ...]
    # How many matched before the lifecycle and the limit.
    total: int
    warnings: tuple[str, ...]
    # Whether the limit left any out.
    is_cut: bool = False


def context(memory: Memory, typed: str | None, filters: Filters, follow: bool = False) -> Listing:
    if typed is not None:
        target = parse_target(memory, typed)
        found = atoms_for(memory, target, past_too=filters.all)
        atoms = apply_filters(memory, found, filters, _pathspecs([target]))
        label, kind = typed, target.kind
    elif filters.scope:
        atoms = apply_filters(memory, every_atom(memory), filters)
        label, kind = f"scope:{filters.scope}", "global"
    else:
        hint = "name a file, a folder, a glob or FILE:LINE, or give --scope NAME"
        raise LoreError("no target", hint=hint, field="target")
    if follow:
        atoms = _with_references(memory, atoms, filters)
    return listing(memory, label, kind, atoms, filters)


def log(memory: Memory, paths: Sequence[str], filters: Filters) -> Listing:
    targets = [parse_target(memory, typed) for typed in paths]
    found = {atom for target in targets for atom in atoms_for(memory, target, past_too=True)}
    filters = filters._replace(all=True)
    candidates = found if targets else every_atom(memory)
    atoms = apply_filters(memory, candidates, filters, _pathspecs(targets))
    return listing(memory, ", ".join(paths) or "all", "global", atoms, filters)


def every_atom(memory: Memory) -> list[Standing]:
    return memory.lifecycle.load(records.matching(memory.db))


def listing(
    memory: Memory, target: str, kind: str, atoms: Sequence[Standing], filters: Filters
) -> Listing:
    """Apply the lifecycle and the limit, settling no more atoms than the limit needs."""
    ordered = newest_first(atoms)
    limit = filters.limit or len(ordered)
    shown: list[Standing] = []
    start = 0
    while len(shown) < limit and start < len(ordered):
        page = ordered[start : 2 * start + limit]
        memory.lifecycle.settle(atom.shown.identity for atom in page)
        shown += [atom for atom in page if filters.all or atom.is_active]
        start += len(page)
    presented = present(memory, shown[:limit], show_withdrawn=filters.all)
    is_cut = len(shown) > limit or start < len(ordered)
    return Listing(target, kind, tuple(presented), len(atoms), memory.warnings(), is_cut)


def _pathspecs(targets: Iterable[Target]) -> list[str]:
    paths = ["" if target.kind == "glob" else target.path for target in targets]
    return paths if all(paths) else []


def _with_references(memory: Memory, atoms: list[Standing], filters: Filters) -> list[Standing]:
    lifecycle = memory.lifecycle
    found = set(atoms)
    frontier = lifecycle.settle(atom.shown.identity for atom in atoms)
    # A withdrawn atom does not vouch for what it points to.
    frontier = [atom for atom in frontier if filters.all or atom.is_active]
    for _ in range(memory.config.follow_max_depth):
        links = records.links_from(memory.db, (atom.shown for atom in frontier))
        reached = lifecycle.settle(
            identity
            for atom in frontier
            for kind, target, _ in links.get(atom.shown.id, ())
            if kind in REFERENCES
            for identity in lifecycle.resolve(target)
        )
        if not (frontier := [atom for atom in reached if atom not in found]):
            break
        found.update(frontier)
    return list(found)
