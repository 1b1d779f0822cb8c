"""`sync`: propose changes to the bank, and write those that are trusted or accepted."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from lore.curate.entries import staled, warn_of_writing
from lore.errors import LoreError
from lore.files import read_text
from lore.language.contradiction import wording
from lore.learn.lead import answer_file
from lore.memory.bank_edit import BankEdit, locked
from lore.memory.copies import is_document_source, source_lines
from lore.memory.inventory import withdrawn_in_summary
from lore.memory.session import Memory, Session
from lore.mirror.mirror import mirror
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import SUMMARY_FILE
from lore.sources.bank.reader import as_statement
from lore.sources.bank.summary import last_compressed
from lore.sources.bank.writer import Revision, faithful
from lore.sync.from_tree import propose_from_tree
from lore.sync.promotion import (
    Dropped,
    find_dropped,
    promote,
    propose_dropped,
    propose_from_records,
    tag_older_copies,
)
from lore.sync.proposal import (
    ALERT,
    MARKERS,
    NEW,
    NOTICE,
    REFINED,
    SKIPPED,
    STALE,
    WRITING_MARKERS,
    Item,
    Request,
    accepted_by,
    accepts_nothing_there,
)
from lore.sync.proposer import Proposer, about
from lore.sync.state import SyncState, why_sync_is_due
from lore.text.plain import counted
from lore.text.screen import refuse_credentials


class Proposal(NamedTuple):
    """What `sync` proposes. `omitted` counts the guidance past the ten lines proposed."""

    items: tuple[Item, ...]
    # True while a reply is awaited.
    pending: bool
    omitted: int
    today: str
    warnings: tuple[str, ...]
    was_due: bool = True


def sync(
    session: Session,
    request: Request | None = None,
    reply: str | None = None,
    *,
    if_needed: bool = False,
    allow_secret: bool = False,
) -> Proposal:
    """Propose changes to the bank, and write those that the reply accepts or else trust allows.

    A reply with no request answers the proposal that waits.
    """
    is_answer = reply is not None and request is None
    if if_needed and request is None and reply is None and not why_sync_is_due(session):
        return Proposal((), False, 0, date.today().isoformat(), (), was_due=False)
    dropped = find_dropped(session) if request and request.rescue else Dropped()
    # A proposal that waits expects the entries as they were, and low trust writes nothing unasked.
    may_tag = not is_answer and session.ask(lambda memory: memory.bank.config.sync_trust != "low")
    tagged = tag_older_copies(session) if may_tag else []

    def plan(memory: Memory) -> tuple[Proposal, BankEdit, bool]:
        edit = BankEdit(memory)
        for sentence in tagged:
            memory.warn(sentence)
        items, omitted = (
            (_waiting(memory, state), 0) if is_answer else _propose(memory, state, request, dropped)
        )
        if not allow_secret and not is_answer:
            for item in items:
                if item.marker in (NEW, REFINED) and item.is_from_caller and not item.is_tags_only:
                    refuse_credentials(item.as_entry().written, "an entry")
        if reply is None:
            chosen = _trusted(items, memory.bank.config.sync_trust)
        else:
            chosen = {n for n in accepted_by(reply, items) if items[n].marker in WRITING_MARKERS}
        items = [item._replace(applied=n in chosen) for n, item in enumerate(items)]
        items = [_less_unwritten_successor(memory, item, items) for item in items]
        _write(memory, edit, items)
        # To accept what is not there is no verdict on what is.
        is_off_target = reply is not None and accepts_nothing_there(reply, items)
        if is_off_target:
            memory.warn("the reply accepts no item of this proposal, which still waits")
        pending = (reply is None or is_off_target) and any(item.is_open for item in items)
        items += _compress_notice(memory, sum(i.applied and i.marker == NEW for i in items))
        proposal = Proposal(tuple(items), pending, omitted, memory.today, memory.warnings())
        return proposal, edit, bool(chosen) and memory.bank.config.sync_updates_mirror

    with locked(session) as files:
        state = SyncState(session.repo, files)
        proposal, edit, updates_mirrors = session.ask(plan)
        edit.write(files)
        for item in proposal.items:
            if item.applied and item.lead:
                files.write(*answer_file(item.lead, item.lead_ref))
        left = [item for item in proposal.items if item.is_open]
        if not is_answer:
            state.keep(left)
        if not proposal.pending:
            state.settle(left)
    if updates_mirrors:
        warnings = dict.fromkeys((*proposal.warnings, *mirror(session).warnings))
        return proposal._replace(warnings=tuple(warnings))
    return proposal


def _propose(
    memory: Memory, state: SyncState, request: Request | None, dropped: Dropped
) -> tuple[list[Item], int]:
    bank = memory.bank
    proposer = Proposer(memory, state.rejected)
    if request is None:
        # lore can find its own items again, but not the caller's.
        proposer.carry_over(i for i in state.waiting if i.is_from_caller and _holds(memory, i))
    else:
        proposer.take_request(request)
        promote(memory, proposer, request.promote)
        propose_dropped(memory, proposer, dropped)
    for entry in bank.entries:
        copy = memory.status.ended_copies.get((entry.file, entry.line))
        if copy and not proposer.concerns(entry):
            proposer.offer(about(entry, STALE, f"it {copy.withdrawal}"))
    baseline = state.baseline(bank.config.last_sync_sha)
    propose_from_tree(memory, proposer, baseline.commit)
    omitted = propose_from_records(memory, proposer, baseline)
    return sorted(proposer.items, key=lambda item: MARKERS.index(item.marker)), omitted


def _waiting(memory: Memory, state: SyncState) -> list[Item]:
    if not (items := state.waiting):
        raise LoreError(
            "no proposal waits for a reply", hint="`lore sync` makes one", field="reply"
        )
    for item in items:
        if not _holds(memory, item):
            cause = f"nothing was written, as {item.id} has changed since it was proposed"
            raise LoreError(cause, hint="run `lore sync` again", field="reply")
    return items


def _holds(memory: Memory, item: Item) -> bool:
    """Say whether the bank is still as the item expects."""
    bank = memory.bank
    if item.marker in (ALERT, SKIPPED):
        return True
    if item.marker != NEW:
        return any(entry.written == item.before for entry in bank.named(item.citation))
    entry = item.as_entry()
    if is_document_source(entry.value("source")):
        if memory.status.documents.trace(as_statement(entry)).withdrawal:
            return False
        entry = entry.without("source")
    (sources,) = (
        source_lines(memory.db, memory.lifecycle, [entry]) if entry.value("source") else [[]]
    )
    key = wording(entry.text).key
    rivals = (e for e in bank.active if e.file == entry.file and set(e.paths) == set(entry.paths))
    is_there = bank.named(entry.id) or any(wording(rival.text).key == key for rival in rivals)
    return not is_there and (not sources or any(record.holds(number) for record, number in sources))


def _trusted(items: Sequence[Item], trust: str) -> set[int]:
    """Return the positions of the items that need no reply. A replacement is never split."""
    held = {item.id for item in items if item.marker == NEW and item.is_held}
    held |= {item.successor for item in items if item.successor and item.is_held}
    return {
        number
        for number, item in enumerate(items)
        if item.is_trusted(trust) and item.id not in held and item.successor not in held
    }


def _less_unwritten_successor(memory: Memory, item: Item, items: Sequence[Item]) -> Item:
    if not (item.applied and item.successor) or memory.bank.named(item.successor):
        return item
    is_written = any(i.applied and i.marker == NEW and i.id == item.successor for i in items)
    return item if is_written else item._replace(successor=None)


def _write(memory: Memory, edit: BankEdit, items: Sequence[Item]) -> None:
    bank = memory.bank
    added = [item for item in items if item.applied and item.marker == NEW]
    for item in added:
        edit.add_scope(item.as_entry().scope, paths=item.scope_paths)
        edit.add(item.as_entry())
    warn_of_writing(memory, edit, [item.as_entry() for item in added])
    new_ids = {item.id for item in added}
    for item in items:
        if item.applied and item.marker in (STALE, REFINED):
            edit.revise(bank.find(item.citation), _revision(item, memory.today))
        elif item.marker == STALE and item.successor in new_ids:
            memory.warn(f"{item.id} stays active beside {item.successor}, which was to replace it")


def _revision(item: Item, today: str) -> Revision:
    def revise(entry: Entry) -> Entry:
        if item.marker == STALE:
            return staled(entry, today, item.successor)
        entry = entry.with_tag("verified", today)
        if item.is_tags_only:
            return entry
        if paths := item.as_entry().paths:
            entry = entry.with_paths(paths)
        for tag in item.tags:
            entry = entry if tag.name == "paths" else entry.with_tag(tag.name, tag.value)
        return faithful(entry._replace(text=item.text).with_tag("refined", today))

    return revise


def _compress_notice(memory: Memory, added: int) -> Iterator[Item]:
    config, count = memory.bank.config, len(memory.bank.active) + added
    summary = read_text(memory.repo.root, SUMMARY_FILE)
    causes = []
    if count > config.max_entries:
        causes.append(f"the bank has {count:,} active entries, over {config.max_entries:,}")
    if count and summary is None:
        causes.append("there is no SUMMARY.md")
    elif count and (day := last_compressed(summary or "")):
        age = (date.fromisoformat(memory.today) - date.fromisoformat(day)).days
        if age > config.max_days_since_compress:
            causes.append(f"the summary is {counted(age, 'day')} old")
    if withdrawn := withdrawn_in_summary(memory):
        causes.append(f"the summary still lists {withdrawn[0]}, which is no longer active")
    if causes:
        text = ", and ".join(causes)
        yield Item(NOTICE, None, None, f"{text[0].upper()}{text[1:]}. Run `lore compress`.")
