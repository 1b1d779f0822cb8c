"""`trace`: the references out of an atom, and into it."""

from typing import NamedTuple

from lore.errors import LoreError
from lore.memory.catalog import AtomSummary, Catalog, no_such_atom
from lore.memory.filters import require_count
from lore.memory.session import Memory

DEFAULT_DEPTH = 10


class Edge(NamedTuple):
    """`target` is the reference as written, and `target_atom` what it names, if anything."""

    source_atom: AtomSummary
    relationship: str
    target: str
    target_atom: AtomSummary | None


class Trace(NamedTuple):
    root: AtomSummary
    # Breadth first from the root.
    edges: tuple[Edge, ...]
    incoming: tuple[Edge, ...]
    warnings: tuple[str, ...]


def trace(memory: Memory, ref: str, max_depth: int = DEFAULT_DEPTH) -> Trace:
    require_count("max_depth", max_depth, least=0)
    catalog = Catalog(memory)
    found = catalog.find(ref.strip().encode(errors="replace").decode())
    if not found:
        raise LoreError(no_such_atom(catalog, ref), field="id")
    root, *others = found
    if others:
        named = ", ".join(f"{card.summary.lore_id} in {card.summary.commit[:7]}" for card in others)
        memory.warn(f"{ref} also names {named}")
    edges = []
    seen = {root}
    frontier = [root]
    for _ in range(max_depth):
        reached = []
        for card in frontier:
            for key, target in card.references:
                # What a squash took in would otherwise lead straight back to it.
                named_cards = (catalog.find_exactly if key == "Squashes" else catalog.find)(target)
                edges += [Edge(card.summary, key, target, each.summary) for each in named_cards]
                edges += [] if named_cards else [Edge(card.summary, key, target, None)]
                reached += [each for each in named_cards if each not in seen]
                seen.update(named_cards)
        if not (frontier := reached):
            break
    incoming = [Edge(c.summary, key, to, root.summary) for c, key, to in catalog.pointing_at(root)]
    return Trace(root.summary, tuple(edges), tuple(incoming), memory.warnings())
