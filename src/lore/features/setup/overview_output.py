"""What bare `lore` prints."""

from typing import Any

from lore.features.setup.overview import Counts, Overview
from lore.formats.platforms.agents import AGENTS
from lore.text.plain import counted, one_line
from lore.text.style import Style


def overview_document(found: Overview) -> dict[str, Any]:
    rest = {"agents": found.agents, "next": found.next._asdict(), "warnings": found.warnings}
    return found.counts._asdict() | rest


def overview_text(found: Overview, style: Style) -> str:
    agents = ", ".join(AGENTS[name].title for name in found.agents)
    return (
        f"{style.strong('Memory of ' + one_line(found.name))}\n"
        f"  Decisions  {_decisions(found.counts)}\n"
        f"  Bank       {_bank(found.counts)}\n"
        f"  Agents     {agents or 'none set up'}\n\n"
        f"Next: {style.key(found.next.command)}  ({one_line(found.next.reason)})\n"
        f"{style.faint('`lore --help` lists every command.')}\n"
    )


def _decisions(counts: Counts) -> str:
    history = counted(counts.commits, "commit")
    if not counts.decisions + counts.withdrawn_decisions:
        return f"none in {history}; `lore commit -i` records one"
    withdrawn = f", {counts.withdrawn_decisions:,} withdrawn" * bool(counts.withdrawn_decisions)
    return f"{counts.decisions:,} in force{withdrawn}, from {history}"


def _bank(counts: Counts) -> str:
    if not counts.has_bank:
        return "none"
    parts = {
        f"{counts.checked_entries:,} with a check": counts.checked_entries,
        f"{counts.withdrawn_entries:,} withdrawn": counts.withdrawn_entries,
        counted(counts.scopes, "scope"): counts.scopes,
    }
    in_force = f"{counted(counts.entries, 'entry', 'entries')} in force"
    return ", ".join([in_force, *filter(parts.get, parts)])
