"""Keep proposals that an agent shows to the user and later answers by name.

A name is a digest of what was shown. So a reply cannot reach another proposal, nor one that has
changed since.
"""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.features.curate.entries import EntryChange
from lore.features.curate.retire import retire
from lore.features.record.commit import Committed
from lore.features.sync.proposal import Item
from lore.features.sync.reply import accepted_by
from lore.features.sync.retirement import Retirement, draft_retirement
from lore.features.sync.state import SyncState
from lore.features.sync.sync import Proposal, sync
from lore.git.branch import current_branch
from lore.memory.bank_edit import locked
from lore.memory.session import Memory, Session
from lore.store.transaction import Transaction
from lore.text.plain import fold

SYNC_PREFIX, RETIRE_PREFIX = "sync-", "retire-"
_FILE = "lore-retirements.json"
# Unanswered proposals are never cleared, so only this many of the newest are kept.
_MOST_WAITING = 100


class Retiring(NamedTuple):
    """`name` is None once it is answered. `done` is None unless it was carried out."""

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
        return draft_retirement(memory, ref, reason), memory.warnings()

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


def _carry_out(session: Session, shown: Retirement) -> Committed | EntryChange:
    if session.ask(lambda memory: draft_retirement(memory, shown.ref, shown.reason)) != shown:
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
