"""Say how this repository's memory stands, and what to do next."""

import os
from typing import Any, NamedTuple

from lore.git.diff import changed_since
from lore.index import commits
from lore.init.draft_folder import draft_files
from lore.memory.bank_edit import read_only
from lore.memory.records import without_retirements
from lore.memory.session import Memory, Session
from lore.platforms import AGENT_FILES, AGENTS
from lore.setup.settings import Settings
from lore.sources.bank.layout import GLOBAL
from lore.sync.state import SyncState, why_sync_is_due
from lore.text.plain import counted, one_line
from lore.text.style import Style
from lore.transaction import Transaction


class Counts(NamedTuple):
    commits: int
    decisions: int
    withdrawn_decisions: int
    has_bank: bool
    entries: int
    withdrawn_entries: int
    checked_entries: int
    scopes: int


class Step(NamedTuple):
    command: str
    reason: str


class Overview(NamedTuple):
    name: str
    counts: Counts
    agents: tuple[str, ...]
    next: Step
    warnings: tuple[str, ...]


def overview(session: Session) -> Overview:
    repo = session.repo
    counts, warnings = session.ask(lambda memory: (_count(memory), memory.warnings()))
    files = read_only(session)
    agents = tuple(filter(Settings(repo.root, files).is_set_up, AGENT_FILES))
    step = _next_step(session, files, counts, bool(agents))
    return Overview(os.path.basename(repo.root), counts, agents, step, warnings)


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
        f"{style.faint('`lore --help` lists the commands.')}\n"
    )


def _count(memory: Memory) -> Counts:
    records = without_retirements(memory, memory.lifecycle.settle_all())
    decisions, bank = sum(record.is_active for record in records), memory.bank
    return Counts(
        commits=commits.total(memory.db),
        decisions=decisions,
        withdrawn_decisions=len(records) - decisions,
        has_bank=bank.exists,
        entries=len(bank.active),
        withdrawn_entries=len(bank.entries) - len(bank.active),
        checked_entries=sum(bool(entry.checks) for entry in bank.active),
        scopes=len({entry.scope for entry in bank.active} - {GLOBAL}),
    )


def _next_step(session: Session, files: Transaction, counts: Counts, has_agent: bool) -> Step:
    """Suggest what waits for an answer, then a first brief, then set-up, then everyday work."""
    repo = session.repo
    if draft_files(repo.root):
        return Step("lore init --accept", "a draft waits in .lore/draft/; read it first")
    if counts.has_bank and SyncState(repo, files).waiting:
        return Step("lore sync", "a proposal waits for your reply")
    if not counts.has_bank and not counts.decisions:
        if counts.commits and not has_agent:
            return Step("lore brief FILE", "reads your history and documents, with no set-up")
        return Step("lore init", "drafts a bank from this project's own files")
    if not has_agent:
        return Step("lore setup claude", f"or {', '.join([*AGENT_FILES][1:])}: briefs your agent")
    if not counts.has_bank:
        return Step("lore init", "drafts a bank of lasting facts and rules")
    if reason := why_sync_is_due(session):
        return Step("lore sync", reason)
    if changed_since(repo, "HEAD"):
        return Step("lore brief --diff", "what holds for the files that you changed")
    return Step("lore brief FILE", "before you change a file")


def _decisions(counts: Counts) -> str:
    history = counted(counts.commits, "commit")
    if not counts.decisions + counts.withdrawn_decisions:
        return f"none in {history}; `lore commit -i` records one"
    withdrawn = f", {counts.withdrawn_decisions:,} withdrawn" if counts.withdrawn_decisions else ""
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
