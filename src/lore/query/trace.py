"""Follow the references out of a record and into it."""

from typing import NamedTuple

from lore.errors import LoreError, require_count
from lore.memory.catalog import Catalog, RecordSummary, no_such_record
from lore.memory.session import Memory
from lore.text.plain import Document, as_document, one_line
from lore.text.style import Style, heading

DEFAULT_DEPTH = 10
_DEEPEST_INDENT = 20


class Edge(NamedTuple):
    """One reference: `target` as it is written, and the `target_atom` that it names, if any."""

    source_atom: RecordSummary
    relationship: str
    target: str
    target_atom: RecordSummary | None


class Trace(NamedTuple):
    root: RecordSummary
    # Breadth first from the root.
    edges: tuple[Edge, ...]
    incoming: tuple[Edge, ...]
    warnings: tuple[str, ...]


def trace(memory: Memory, ref: str, max_depth: int = DEFAULT_DEPTH) -> Trace:
    require_count("max_depth", max_depth, least=0)
    catalog = Catalog(memory)
    found = catalog.find(ref.strip().encode(errors="replace").decode())
    if not found:
        raise LoreError(no_such_record(catalog, ref), field="id")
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
                if not named_cards:
                    edges.append(Edge(card.summary, key, target, None))
                reached += [each for each in named_cards if each not in seen]
                seen.update(named_cards)
        if not (frontier := reached):
            break
    incoming = [Edge(c.summary, key, to, root.summary) for c, key, to in catalog.pointing_at(root)]
    return Trace(root.summary, tuple(edges), tuple(incoming), memory.warnings())


def trace_text(trace: Trace, style: Style) -> str:
    root = trace.root
    facts = (root.date[:10], root.author, f"commit {root.commit[:7]}", root.status)
    lines = heading(style, root.lore_id, root.intent, *facts)
    outgoing: dict[RecordSummary | None, list[Edge]] = {}
    for edge in trace.edges:
        outgoing.setdefault(edge.source_atom, []).append(edge)
    stack = [(edge, 1) for edge in reversed(outgoing.pop(root, []))]
    while stack:
        edge, depth = stack.pop()
        indent = "  " * min(depth, _DEEPEST_INDENT)
        named = _named(edge.target, edge.target_atom, style)
        lines.append(f"{indent}{style.key(edge.relationship)} → {named}")
        stack += [(below, depth + 1) for below in reversed(outgoing.pop(edge.target_atom, []))]
    for edge in trace.incoming:
        part = "" if edge.target == root.lore_id else f" {one_line(edge.target)}"
        named = _named(edge.source_atom.lore_id, edge.source_atom, style)
        lines.append(f"  {style.key(edge.relationship)}{part} ← {named}")
    if not trace.edges and not trace.incoming:
        lines.append("  No references, out or in.")
    return "\n".join(lines) + "\n"


def trace_mermaid(trace: Trace) -> str:
    nodes: dict[RecordSummary | str, str] = {trace.root: "n0"}
    arrows = {}
    for edge in (*trace.edges, *trace.incoming):
        source = nodes.setdefault(edge.source_atom, f"n{len(nodes)}")
        target = nodes.setdefault(edge.target_atom or edge.target, f"n{len(nodes)}")
        arrow = "-->" if edge.target_atom else "-.->"
        arrows[f"  {source} {arrow}|{edge.relationship}| {target}"] = True
    boxes = [f'  {name}["{_label(node)}"]' for node, name in nodes.items()]
    return "\n".join(["graph TD", *boxes, *arrows]) + "\n"


def trace_document(trace: Trace) -> Document:
    edges = {"edges": list(map(_edge, trace.edges)), "incoming": list(map(_edge, trace.incoming))}
    return as_document(trace._asdict() | edges)


def _named(ref: str, record: RecordSummary | None, style: Style) -> str:
    if record is None:
        return f"{one_line(ref)} {style.faint('(names no decision)')}"
    state = "" if record.status == "active" else " " + style.alarm(f"[{record.status}]")
    return f"{style.ref(one_line(ref))}  {one_line(record.intent)}{state}"


def _label(node: RecordSummary | str) -> str:
    if not isinstance(node, str):
        state = "" if node.status == "active" else f" ({node.status})"
        node = f"{node.lore_id}: {node.intent}{state}"
    return "".join(f"#{ord(char)};" if char in '"#<>&`%\\[]{}' else char for char in one_line(node))


def _edge(edge: Edge) -> Document:
    return {
        "from": edge.source_atom.lore_id,
        "to": edge.target,
        "relationship": edge.relationship,
        "resolved": edge.target_atom is not None,
        "target_atom": edge.target_atom,
        "source_atom": edge.source_atom,
    }
