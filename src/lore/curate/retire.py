"""Withdraw an entry, a record or one of its lines, or opt out of a shared entry."""

import re
import textwrap

from lore.curate.dismiss import dismiss
from lore.curate.entries import EntryChange, retire_entry
from lore.errors import LoreError, UnknownEntryError
from lore.files import is_file, is_folder
from lore.index import record_rows
from lore.memory.bank_edit import locked
from lore.memory.catalog import Catalog, problem_with
from lore.memory.inventory import withdrawn_in_summary
from lore.memory.lifecycle import RecordState
from lore.memory.records import present
from lore.memory.session import Memory, Session
from lore.record.commit import Committed, commit_draft
from lore.record.git_state import require_idle, turn_to_commit
from lore.sources.bank.entry import opt_out_name
from lore.sources.bank.layout import BANK, SUMMARY_FILE
from lore.sources.bank.writer import tidy_text
from lore.sources.records.draft import LONGEST_LINE, Draft, new_id, reads_back, tidy_line
from lore.sources.records.vocabulary import split_line_ref
from lore.sources.shared import OPT_OUTS
from lore.text.plain import fold
from lore.text.screen import refuse_credentials


def retire(
    session: Session, ref: str, reason: str, allow_secret: bool = False
) -> Committed | EntryChange:
    done: Committed | EntryChange | None = dismiss(session, ref, reason, allow_secret)
    if not done and ":" in ref:
        return opt_out(session, ref, reason, allow_secret)
    withdraw = retire_entry if names_entry(session.repo.root, ref) else _retire_record
    done = done or withdraw(session, ref, reason, allow_secret)
    if not is_file(session.repo.root, SUMMARY_FILE):
        return done
    if listed := Session(session.repo.root, config=session.config).ask(withdrawn_in_summary):
        warning = f"{SUMMARY_FILE} still lists {', '.join(listed)}; run `lore compress`"
        return done._replace(warnings=(*done.warnings, warning))
    return done


def opt_out(session: Session, ref: str, reason: str, allow_secret: bool) -> EntryChange:
    reason = tidy_text(reason, "reason")
    if not allow_secret:
        refuse_credentials(reason, "the reason")
    with locked(session) as files:
        full_ref, warnings = session.ask(lambda memory: (_active(memory, ref), memory.warnings()))
        files.write(_file_of(full_ref), f"{reason}\n")
    return EntryChange(full_ref, _file_of(full_ref).removeprefix(f"{BANK}/"), "retired", warnings)


def names_entry(root: str, ref: str) -> bool:
    """Say whether `ref` names an entry. Record ids and commit hashes have more hex digits."""
    names_record = re.fullmatch(r"(?i)\[?(?:[0-9a-f]{5,64}|r-[\w-]+)(?:\.[0-9]+)?\]?", ref.strip())
    return not names_record and ("-" in ref or ":" in ref or is_folder(root, BANK))


def plan_record_retirement(memory: Memory, ref: str) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the trailers that would withdraw the record or line, and any warnings."""
    require_idle(memory.repo)
    ref = tidy_line(ref, "ref").strip("[]").lower()
    name, line = split_line_ref(ref)
    key = "Supersedes" if line is None else "Retires"
    catalog = Catalog(memory)
    if problem := problem_with(catalog, key, ref):
        raise LoreError(problem, field="ref")
    records = memory.lifecycle.settle(memory.lifecycle.resolve(name))
    if not records:
        hint = "retire it on the branch that holds it"
        raise LoreError(f"{name} is not in this branch's history", hint=hint, field="ref")
    if len(records) > 1:
        choices = ", ".join(
            f"{record.shown.lore_id} in {record.shown.commit[:7]}" for record in records
        )
        hint = "name one by the id or commit that is its alone"
        raise LoreError(f"{name} names several decisions: {choices}", hint=hint, field="ref")
    (record,) = records
    if not record.is_active or line in record.withdrawn:
        state = "retired" if record.is_active else record.status
        raise LoreError(f"{ref} is already {state}", hint=f"see `lore trace {name}`", field="ref")
    links = [(key, target) for target in catalog.lasting_refs(ref)]
    return links, _repeats(memory, record, line)


def _file_of(ref: str) -> str:
    return f"{OPT_OUTS}/{opt_out_name(ref)}"


def _active(memory: Memory, ref: str) -> str:
    """Return the whole ref of the shared entry that is meant, or raise unless it still holds."""
    memory.bank.require_writable()
    shared = memory.bank.shared
    found = {entry.id: entry for entry in shared.named(ref)}
    if not found:
        folders = ", ".join(each.folder for each in shared.sets) or "no folder"
        hint = "; ".join(shared.faults) or f"`[shared] include` names {folders}"
        raise UnknownEntryError(f"no shared entry has the id {ref}", hint=hint, field="id")
    if len(found) > 1:
        hint = f"give one of {', '.join(found)}"
        raise UnknownEntryError(f"{ref} names {len(found)} entries", hint=hint, field="id")
    (entry,) = found.values()
    if any(entry.id in each.opted_out for each in shared.sets):
        hint = f"delete {_file_of(entry.id)} to make it hold again"
        raise LoreError(f"{entry.id} is already retired here", hint=hint, field="ref")
    if entry.is_marked_inactive:
        raise LoreError(f"{entry.id} is already withdrawn in its set", field="ref")
    return entry.id


def _retire_record(session: Session, ref: str, reason: str, allow_secret: bool) -> Committed:
    reason = tidy_line(" ".join(reason.split()), "reason")
    if not allow_secret:
        refuse_credentials(reason, "the reason")
    with turn_to_commit(session) as current:
        return _commit_retirement(current, ref, reason)


def _commit_retirement(session: Session, ref: str, reason: str) -> Committed:
    links, warnings = session.ask(lambda memory: plan_record_retirement(memory, ref))
    title = "Retire " + ", ".join(target for _, target in links)
    # The retired words are not quoted, or a search would find them again.
    draft = Draft(f"{title}: {reason}", None, (("Lore-id", new_id()), *links))
    is_too_long = len(draft.intent or "") > session.config.validation_intent_max_length
    if is_too_long or not reads_back(draft):
        draft = draft._replace(intent=title, body=reason)
        lines = textwrap.wrap(reason, 72, break_long_words=False, break_on_hyphens=False)
        wrapped = draft._replace(body="\n".join(lines))
        if len(reason.encode()) > LONGEST_LINE and reads_back(wrapped):
            draft = wrapped
    # With no path, `--only` commits nothing of what is staged.
    return commit_draft(session, draft, ["--allow-empty", "--only"], warnings)


def _repeats(memory: Memory, record: RecordState, line: int | None) -> list[str]:
    """Return a warning for each retired line whose words stay in force in another record."""
    (shown,) = present(memory, [record], show_withdrawn=False)
    retired = [each for each in shown.guidance if line in (None, split_line_ref(each.ref)[1])]
    warnings = []
    for gone in retired:
        holders = memory.lifecycle.settle(record_rows.matching(memory.db, fold(gone.text)))
        others = [each for each in holders if each.is_active and each is not record]
        refs = [
            each.ref
            for other in present(memory, others, show_withdrawn=False)
            for each in other.guidance
            if fold(each.text) == fold(gone.text)
        ]
        if refs:
            warnings.append(f"the words of {gone.ref} are still in force as {', '.join(refs)}")
    return warnings
