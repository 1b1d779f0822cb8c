"""A trace as a tree, and as a Mermaid diagram."""

from lore.features.read.trace import Edge, Trace
from lore.memory.catalog import AtomSummary
from lore.text.json_output import Document
from lore.text.plain import one_line
from lore.text.style import Style, heading

_DEEPEST_INDENT = 20


def trace_text(trace: Trace, style: Style) -> str:
    root = trace.root
    facts = (root.date[:10], root.author, f"commit {root.commit[:7]}", root.status)
    lines = heading(style, root.lore_id, root.intent, *facts)
    outgoing: dict[AtomSummary | None, list[Edge]] = {}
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


def _named(ref: str, atom: AtomSummary | None, style: Style) -> str:
    if atom is None:
        return f"{one_line(ref)} {style.faint('(names no decision)')}"
    state = "" if atom.status == "active" else " " + style.alarm(f"[{atom.status}]")
    return f"{style.ref(one_line(ref))}  {one_line(atom.intent)}{state}"


def trace_mermaid(trace: Trace) -> str:
    nodes: dict[AtomSummary | str, str] = {trace.root: "n0"}
    arrows = {}
    for edge in (*trace.edges, *trace.incoming):
        source = nodes.setdefault(edge.source_atom, f"n{len(nodes)}")
        target = nodes.setdefault(edge.target_atom or edge.target, f"n{len(nodes)}")
        arrow = "-->" if edge.target_atom else "-.->"
        arrows[f"  {source} {arrow}|{edge.relationship}| {target}"] = True
    boxes = [f'  {name}["{_label(node)}"]' for node, name in nodes.items()]
    return "\n".join(["graph TD", *boxes, *arrows]) + "\n"


def _label(node: AtomSummary | str) -> str:
    if not isinstance(node, str):
        state = "" if node.status == "active" else f" ({node.status})"
        node = f"{node.lore_id}: {node.intent}{state}"
    return "".join(f"#{ord(char)};" if char in '"#<>&`%\\[]{}' else char for char in one_line(node))


def trace_document(trace: Trace) -> Document:
    return {
        "root": trace.root._asdict(),
        "edges": [_edge(edge) for edge in trace.edges],
        "incoming": [_edge(edge) for edge in trace.incoming],
        "warnings": trace.warnings,
    }


def _edge(edge: Edge) -> Document:
    return {
        "from": edge.source_atom.lore_id,
        "to": edge.target,
        "relationship": edge.relationship,
        "resolved": edge.target_atom is not None,
        "target_atom": edge.target_atom and edge.target_atom._asdict(),
        "source_atom": edge.source_atom._asdict(),
    }
