"""Keep the proposals that an agent shows to the user and later answers by name.

A name is a digest of what was shown. So a reply cannot reach another proposal, nor one that has
changed since.
"""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from lore.curate.dismiss import plan_dismissal
from lore.curate.entries import EntryChange, retiring
from lore.curate.retire import names_entry, plan_record_retirement, retire
from lore.errors import LoreError
from lore.git.commit import current_branch
from lore.memory.bank_edit import locked
from lore.memory.records import present
from lore.memory.session import Memory, Session
from lore.record.commit import Committed
from lore.sources.bank.writer import tidy_text
from lore.sources.records.draft import tidy_line
from lore.sources.records.vocabulary import split_line_ref
from lore.sync.proposal import STALE, Item, accepted_by
from lore.sync.state import SyncState
from lore.sync.sync import Proposal, sync
from lore.text.plain import fold
from lore.text.screen import refuse_credentials
from lore.transaction import Transaction

SYNC_PREFIX, RETIRE_PREFIX = "sync-", "retire-"
_FILE = "lore-retirements.json"
# Unanswered proposals are never cleared, so only this many of the newest are kept.
_MOST_WAITING = 100


class Retirement(NamedTuple):
    """What an agent asks to retire. `file` is named from `.lore/`, and None for a record."""

    branch: str
    ref: str
    reason: str
    id: str
    file: str | None
    text: str
    # An entry as it stands, tags included.
    before: str | None = None
    # For a whole record: the lines that end with it, each with its citation.
    guidance: tuple[str, ...] = ()

    @property
    def item(self) -> Item:
        return Item(STALE, self.id, self.file, self.text, self.reason)


class Retiring(NamedTuple):
    """How a retirement stands. It has a `name` while it waits, and `done` once carried out."""

    retirement: Retirement
    name: str | None
    warnings: tuple[str, ...] = ()
    done: Committed | EntryChange | None = None


def name_of(proposal: Proposal) -> str | None:
    """Return the proposal's name, or None if it awaits no reply."""
    return _sync_name(proposal.items) if proposal.pending else None


def answer_sync(session: Session, name: str, reply: str) -> Proposal:
    with locked(session) as files:
        waiting = SyncState(session.repo, files).waiting
    if not waiting or _sync_name(waiting) != name:
        raise _not_waiting(name)
    return sync(session, None, reply)


def propose_retirement(session: Session, ref: str, reason: str) -> Retiring:
    """Store a retirement for the user to answer. It is never applied on trust alone."""

    def plan(memory: Memory) -> tuple[Retirement, tuple[str, ...]]:
        return _draft_retirement(memory, ref, reason), memory.warnings()

    retirement, warnings = session.ask(plan)
    name = _retirement_name(retirement)
    with locked(session) as files:
        others = [each for key, each in _read(files).items() if key != name]
        _save(files, [*others, retirement][-_MOST_WAITING:])
    return Retiring(retirement, name, warnings)


def answer_retirement(session: Session, name: str, reply: str) -> Retiring:
    """Apply the user's reply. After an error, such as a hook's refusal, the proposal remains."""
    with locked(session) as files:
        shown = _read(files).get(name)
    if shown is None or shown.branch != current_branch(session.repo):
        raise _not_waiting(name)
    is_accepted = bool(accepted_by(reply, [shown.item]))
    # Neither `accept only NEW` nor `drop NEW` is a verdict on a retirement.
    if is_accepted != bool(re.search(r"\b(?:accept|apply)\b", fold(reply))):
        warning = "the reply does not settle this proposal, which still waits"
        return Retiring(shown, name, (warning,))
    done = _carry_out(session, shown) if is_accepted else None
    with locked(session) as files:
        _save(files, [each for key, each in _read(files).items() if key != name])
    return Retiring(shown, None, done.warnings if done else (), done)


def _draft_retirement(memory: Memory, ref: str, reason: str) -> Retirement:
    """Describe a retirement, or refuse what `retire` would, so that nobody is asked in vain."""
    refuse_credentials(" ".join(reason.split()), "the reason")
    if found := plan_dismissal(memory, ref, reason):
        branch, reason = current_branch(memory.repo), tidy_text(reason, "reason")
        # `HEAD` and a path from the current folder may mean something else by the time of a reply.
        return Retirement(branch, found.ref, reason, found.ref, found.file, found.text)
    if names_entry(memory.repo.root, ref):
        return _of_entry(memory, ref, reason)
    return _of_record(memory, ref, reason)


def _of_entry(memory: Memory, ref: str, reason: str) -> Retirement:
    reason = tidy_text(reason, "reason")
    memory.bank.require_writable()
    entry = memory.bank.find(ref)
    # The result is discarded. This only raises the errors that retiring would raise.
    retiring(entry, memory.today, reason)(entry)
    for line, promoted in memory.status.promoted.items():
        if (promoted.file, promoted.line) == (entry.file, entry.line):
            memory.warn(f"its source, {line}, ends with it")
    branch = current_branch(memory.repo)
    return Retirement(
        branch, entry.citation, reason, entry.id, entry.file, entry.text, entry.written
    )


def _of_record(memory: Memory, ref: str, reason: str) -> Retirement:
    reason = tidy_line(" ".join(reason.split()), "reason")
    _, warnings = plan_record_retirement(memory, ref)
    ref = ref.strip().strip("[]").lower()
    name, number = split_line_ref(ref)
    standings = memory.lifecycle.settle(memory.lifecycle.resolve(name))
    (record,) = present(memory, standings, show_withdrawn=False)
    lines = [line for line in record.guidance if number in (None, split_line_ref(line.ref)[1])]
    for line in lines:
        if entry := memory.status.promoted.get(line.ref):
            warnings.append(f"{entry.ref}, which was promoted from {line.ref}, ends with it")
    for warning in warnings:
        memory.warn(warning)
    whole = Retirement(
        current_branch(memory.repo), ref, reason, record.lore_id, None, record.intent
    )
    if number is None:
        return whole._replace(guidance=tuple(f"[{g.ref}] {g.key}: {g.text}" for g in lines))
    (line,) = lines
    return whole._replace(id=line.ref, text=f"{line.key}: {line.text}")


def _carry_out(session: Session, shown: Retirement) -> Committed | EntryChange:
    if session.ask(lambda memory: _draft_retirement(memory, shown.ref, shown.reason)) != shown:
        cause = f"nothing was written, as {shown.id} has changed since it was proposed"
        raise LoreError(cause, hint="propose it again", field="proposal")
    return retire(session, shown.ref, shown.reason)


def _not_waiting(name: str) -> LoreError:
    cause = f"nothing was written, as no proposal {name[:40]!r} waits on this branch"
    hint = "it may have been answered or replaced, so propose again and show the user"
    return LoreError(cause, hint=hint, field="proposal")


def _sync_name(items: Iterable[Item]) -> str:
    return SYNC_PREFIX + _digest([item for item in items if item.is_open])


def _retirement_name(retirement: Retirement) -> str:
    return RETIRE_PREFIX + _digest(retirement)


def _digest(shown: Any) -> str:
    return sha256(json.dumps(shown).encode()).hexdigest()[:8]


def _read(files: Transaction) -> dict[str, Retirement]:
    def parse(rows: list[dict[str, Any]]) -> list[Retirement]:
        stored = (Retirement(**fields) for fields in rows)
        return [each._replace(guidance=tuple(each.guidance)) for each in stored]

    waiting = files.load_state(_FILE, parse, [])
    return {_retirement_name(each): each for each in waiting}


def _save(files: Transaction, waiting: list[Retirement]) -> None:
    stored = [each._asdict() for each in waiting]
    files.write_state(_FILE, json.dumps(stored) if stored else None)
