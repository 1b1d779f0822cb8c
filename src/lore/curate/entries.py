"""Add an entry, confirm one, or retire one."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from lore.audit.audit import inferred
from lore.audit.finding import ACCEPTED_TAG
from lore.check.dead_checks import tally_checks, try_on_history
from lore.check.result import Backtest, Tally
from lore.curate.placement import Placer, globs_from_root, require_active, rule_files_from_root
from lore.errors import LoreError
from lore.files import exists
from lore.memory.anchors import require_symbols
from lore.memory.bank_edit import BankEdit, edit_bank
from lore.memory.inventory import ListedEntry, entry_line
from lore.memory.session import Memory, Session
from lore.project.survey import Survey
from lore.sources.bank.entry import CHECK_TAGS, Entry
from lore.sources.bank.layout import BANK, HOW_TO_SHARE
from lore.sources.bank.writer import (
    COMFORTABLE_ENTRY,
    Candidate,
    Revision,
    faithful,
    tidy_text,
    with_extras,
)
from lore.text.globs import fixed_folder, from_ignore_style, inclusions
from lore.text.plain import one_line
from lore.text.screen import refuse_credentials
from lore.text.style import Style
from lore.tree import Tree


class EntryChange(NamedTuple):
    """What was done to an entry: `added`, `edited`, `unchanged`, `verified` or `retired`.

    For a plain commit or a document's rule, the action is `dismissed`, and for a dry run `tried`.
    `file` is named from `.lore/`. `matches` says how often each new check matches today, and
    `backtest` which past commits the new checks would have stopped.
    """

    id: str
    file: str
    action: str
    warnings: tuple[str, ...] = ()
    matches: tuple[Tally, ...] = ()
    backtest: Backtest | None = None


def add(
    session: Session,
    candidate: Candidate,
    allow_secret: bool = False,
    allow_unmatched: bool = False,
    *,
    dry_run: bool = False,
) -> EntryChange:
    """Add an entry, or confirm the one that says the same already. A dry run writes nothing."""

    def plan(memory: Memory, edit: BankEdit) -> EntryChange:
        today = memory.today
        paths = globs_from_root(memory.repo, candidate.paths)
        tags = rule_files_from_root(memory.repo, candidate.tags)
        placed = Placer(memory.bank, today).place(candidate._replace(paths=paths, tags=tags))
        entry, tidy, replaced, duplicate, near = placed
        if ("advisory", "") in tags and not entry.checks:
            hint = "give one, such as --forbid PATTERN"
            raise LoreError(
                "only an entry with a check can be advisory", hint=hint, field="advisory"
            )
        if duplicate and duplicate.checks and entry.checks:
            _require_same_force(duplicate, entry)
        require_symbols(memory.repo, tidy.paths if paths else ())
        if not entry.checks:
            warn_of_paths(memory, tidy.paths)
        if not allow_secret:
            refuse_credentials(entry.written, "the entry")
        matches: tuple[Tally, ...] = ()
        past = None
        if entry.checks:
            # A check that is only carried over from the replaced entry must not stop a rewording.
            is_lenient = allow_unmatched or not any(
                name in CHECK_TAGS for name, _ in candidate.tags
            )
            tried = entry._replace(id=(duplicate or entry).id)
            matches, past = tally_checks(memory, tried, is_lenient), try_on_history(memory, tried)
        if duplicate:
            edit.revise(duplicate, lambda old: with_extras(old, tidy).with_tag("verified", today))
        else:
            edit.add(entry)
            warn_of_writing(memory, edit, [entry])
        kept = duplicate or entry
        if replaced and replaced != duplicate:
            edit.revise(replaced, lambda old: staled(old, today, kept.id))
            for check in replaced.checks:
                if check.value not in (*entry.values(check.name), *kept.values(check.name)):
                    memory.warn(f"the check {check.written} ends with {replaced.id}")
        for other in [] if duplicate else near[:3]:
            memory.warn(
                f'it is close to {other.id}: "{other.text}"; '
                f"if that no longer holds, run `lore retire {other.id} --reason ...`"
            )
        action = "verified" if duplicate else "added"
        return EntryChange(kept.id, kept.file, action, memory.warnings(), matches, past)

    if dry_run:
        return session.ask(lambda memory: plan(memory, BankEdit(memory)))._replace(action="tried")
    return edit_bank(session, plan)


def _require_same_force(known: Entry, given: Entry) -> None:
    """Refuse to change in passing whether an entry's checks fail a gate."""
    if known.is_advisory != given.is_advisory:
        force, flag = ("are advisory", "no-") if known.is_advisory else ("fail a gate", "")
        cause = f"{known.id} says the same, and its checks {force}"
        hint = f"to change that, run `lore edit {known.id} --{flag}advisory`"
        raise LoreError(cause, hint=hint, field="advisory")


def warn_of_paths(memory: Memory, paths: Sequence[str]) -> None:
    for glob in inclusions(paths):
        folder = fixed_folder(from_ignore_style(glob))
        if not exists(memory.repo.root, folder):
            memory.warn(f"{glob} matches no file yet; paths start at the repository's root")


def retire_entry(session: Session, ref: str, reason: str, allow_secret: bool) -> EntryChange:
    reason = tidy_text(reason, "reason")
    if not allow_secret:
        refuse_credentials(reason, "the reason")

    def plan(memory: Memory, edit: BankEdit) -> EntryChange:
        entry = memory.bank.find(ref)
        edit.revise(entry, retiring(entry, memory.today, reason))
        return EntryChange(entry.id, entry.file, "retired", memory.warnings())

    return edit_bank(session, plan)


def retiring(entry: Entry, today: str, reason: str) -> Revision:
    if entry.is_marked_inactive:
        raise LoreError(f"{entry.id} is already withdrawn", field="ref")
    return lambda old: faithful(staled(old, today).with_tag("reason", reason))


def staled(entry: Entry, today: str, successor: str | None = None) -> Entry:
    entry = entry.with_tag("stale", today)
    return entry.with_tag("superseded-by", successor) if successor else entry


def warn_of_writing(memory: Memory, edit: BankEdit, written: Sequence[Entry]) -> None:
    for entry in written:
        if len(entry.text) > COMFORTABLE_ENTRY:
            memory.warn(f"{entry.id} has {len(entry.text)} characters; above 240, split it in two")
    if written and (rule := memory.repo.ignoring_rule(f"{BANK}/{written[0].file}")):
        memory.warn(f"{rule} makes git ignore {BANK}/; to share the rule, {HOW_TO_SHARE}")
    for scope in edit.homeless_scopes:
        memory.warn(
            f"no folder is named {scope}, so its entries reach no file until "
            f"{BANK}/scopes/{scope}/ARCHITECTURE.md opens with <!-- paths: FOLDER -->"
        )


def verify(session: Session, refs: Sequence[str]) -> tuple[EntryChange, ...]:
    """Confirm entries, and accept what an audit finds about them today."""

    def plan(memory: Memory, edit: BankEdit) -> tuple[EntryChange, ...]:
        found = list(dict.fromkeys(require_active(memory.bank, ref) for ref in refs))
        # A day cannot say whether a setting changed before or after, so the findings are recorded.
        accepted: dict[str, set[str]] = {entry.citation: set() for entry in found}
        confirmed = [entry.with_tag("verified", memory.today) for entry in found]
        for finding in inferred(memory, confirmed, Survey(Tree(memory.repo))):
            accepted[finding.entry.citation].add(finding.fingerprint)
            if not finding.is_accepted:
                memory.warn(
                    f"audit will not report this again until it changes: {finding.evidence}"
                )
        for entry in found:
            edit.revise(entry, partial(_verified, memory.today, accepted[entry.citation]))
        return tuple(EntryChange(e.id, e.file, "verified", memory.warnings()) for e in found)

    return edit_bank(session, plan)


def entry_list_text(entries: Iterable[ListedEntry], style: Style) -> str:
    blocks = [
        "\n".join([style.strong(one_line(file)), *(f"  {entry_line(e, style)}" for e in group), ""])
        for file, group in groupby(entries, lambda entry: entry.file)
    ]
    return "\n".join(blocks) or "No entries. `lore add TEXT` writes one.\n"


def entry_change_text(change: EntryChange) -> str:
    if change.action == "unchanged":
        return one_line(f"Nothing changed in {change.id}.") + "\n"
    if change.action == "tried":
        return (
            one_line(f"Nothing was written. It would be {change.id} in {BANK}/{change.file}") + "\n"
        )
    if change.action == "dismissed":
        done = one_line(f"Dismissed {change.id} in {BANK}/{change.file}")
        return f"{done}\nCommit that file to tell the team. Delete it to undo this.\n"
    return one_line(f"{change.action.capitalize()} {change.id} in {BANK}/{change.file}") + "\n"


def _verified(today: str, fingerprints: set[str], entry: Entry) -> Entry:
    entry = entry.with_tag("verified", today)
    if not fingerprints:
        return entry.without(ACCEPTED_TAG)
    return entry.with_tag(ACCEPTED_TAG, "+".join(sorted(fingerprints)))
