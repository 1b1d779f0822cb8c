"""`stale` as text."""

from collections.abc import Iterator

from lore.features.audit.stale import Staleness
from lore.features.audit.stale_entries import StaleEntries
from lore.memory.entry_list import entry_line
from lore.text.json_output import Document
from lore.text.plain import counted, one_line
from lore.text.style import Style, heading, paragraphs


def stale_text(staleness: Staleness, style: Style) -> str:
    blocks = [
        heading(style, atom.lore_id, atom.intent, atom.date[:10], f"commit {atom.commit[:7]}")
        + [f"  {style.key(signal + ':')} {one_line(text)}" for signal, text in atom.reasons]
        for atom in staleness.atoms
    ]
    checked = counted(staleness.checked, "active decision")
    summary = [f"{len(blocks):,} of {checked} may be stale."]
    return paragraphs([*blocks, summary, *_entry_blocks(staleness.entries, style)])


def _entry_blocks(found: StaleEntries, style: Style) -> Iterator[list[str]]:
    if found.checked:
        checked = counted(found.checked, "active entry", "active entries")
        days = counted(found.threshold_days, "day")
        lines = [
            f"  {entry_line(entry, style)}  "
            + style.faint(one_line(f"[confirmed: {entry.last_verified or 'never'}]"))
            for entry in found.stale
        ]
        title = f"{len(lines):,} of {checked} went unconfirmed for over {days}"
        advice = ["`lore verify ID` confirms one; `lore retire ID` withdraws it."]
        yield [style.strong(title + ":"), *lines, *advice] if lines else [title + "."]
    if found.pending_review:
        lines = [f"  {entry_line(entry, style)}" for entry in found.pending_review]
        yield [style.strong("No longer active:"), *lines]
    if found.broken_chains:
        lines = [
            f"  {style.ref(one_line(broken.entry.id))}  {one_line(broken.description)}"
            for broken in found.broken_chains
        ]
        yield [style.alarm("Broken chains:"), *lines]


def stale_document(staleness: Staleness) -> Document:
    atoms = [
        atom._asdict() | {"reasons": [reason._asdict() for reason in atom.reasons]}
        for atom in staleness.atoms
    ]
    bank = staleness.entries
    return {
        "stale_atoms": atoms,
        "threshold_days": bank.threshold_days,
        "as_of": bank.as_of,
        "stale": [entry._asdict() for entry in bank.stale],
        "pending_review": [entry._asdict() for entry in bank.pending_review],
        "chains": bank.chains,
        "broken_chains": [
            broken.entry._asdict() | {"target": broken.target, "problem": broken.problem}
            for broken in bank.broken_chains
        ],
        "warnings": staleness.warnings,
    }
