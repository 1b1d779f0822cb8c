"""Dismiss a plain commit or a document's rule, by a file that the team commits."""

import re
from typing import NamedTuple

from lore.curate.entries import EntryChange
from lore.errors import LoreError
from lore.index import commits, record_rows, statements
from lore.memory.bank_edit import locked
from lore.memory.catalog import Catalog, no_such_record
from lore.memory.cited import statements_at
from lore.memory.copies import fate_of
from lore.memory.history import read_commits
from lore.memory.session import Memory, Session
from lore.memory.targets import from_root, linked_file, records_of_commits
from lore.sources.bank.layout import BANK
from lore.sources.bank.writer import tidy_text
from lore.sources.dismissals import COMMIT_KEY, key_in, rule_key
from lore.sources.shared import OPT_OUTS
from lore.statement import checksum_of
from lore.text.screen import refuse_credentials


class Dismissal(NamedTuple):
    ref: str
    text: str
    # The file that says so, named from `.lore/`, and its content.
    file: str
    content: str


def dismiss(session: Session, ref: str, reason: str, allow_secret: bool) -> EntryChange | None:
    """Write a dismissal, or return None if `ref` names an entry or a record."""
    found, warnings = session.ask(lambda m: (plan_dismissal(m, ref, reason), m.warnings()))
    if not found:
        return None
    if not allow_secret:
        refuse_credentials(found.content, "the reason")
    with locked(session) as files:
        files.write(f"{BANK}/{found.file}", found.content)
    return EntryChange(found.ref, found.file, "dismissed", warnings)


def plan_dismissal(memory: Memory, ref: str, reason: str) -> Dismissal | None:
    """Return what to write for `COMMIT` or `FILE:LINE`, and None for any other ref."""
    ref = ref.strip().strip("[]").removeprefix("commit ")
    # A shared entry's short id may be all digits.
    if re.fullmatch(r".+:[0-9]+", ref) and not memory.unchecked_bank.shared.named(ref):
        ref, key, heading, text = _rule(memory, ref)
    elif commit := _plain_commit(memory, ref):
        ref, key, heading = commit[:12], COMMIT_KEY + commit, f"Commit {commit[:7]}"
        text = read_commits(memory, [commit])[0].message.strip().partition("\n")[0]
        _refuse_repeat(memory, ref, key)
    else:
        return None
    # The dismissed words are not quoted, or an agent's search would find them again.
    content = f"# {heading}\n\n{tidy_text(reason, 'reason')}\n"
    path = f"{OPT_OUTS}/{key}.{checksum_of(content)}.md"
    if rule := memory.repo.ignoring_rule(path):
        memory.warn(f"{rule} makes git ignore {OPT_OUTS}/, so the team will not get this dismissal")
    return Dismissal(ref, text, path.removeprefix(f"{BANK}/"), content)


def _rule(memory: Memory, ref: str) -> tuple[str, str, str, str]:
    """Return the ref, key, heading and text for the rule that starts on a line."""
    typed, _, line = ref.rpartition(":")
    file = linked_file(memory.repo, from_root(memory.repo, typed))
    # A brief cites a file from the root, whatever the current folder.
    is_nearby = file in statements.notes(memory.db, "document")
    rule = statements_at(memory, f"{file}:{line}" if is_nearby else ref, "ref")[0]
    _refuse_repeat(memory, rule.ref, rule_key(rule))
    if rule.ended:
        raise LoreError(f"{rule.ref} is already {fate_of(rule)}", field="ref")
    if entry := memory.status.entry_for(rule):
        memory.warn(f"{entry.ref}, which is a copy of {rule.ref}, ends with it")
    return rule.ref, rule_key(rule), f"A rule in {rule.file}", rule.text


def _plain_commit(memory: Memory, ref: str) -> str | None:
    if ref.startswith("HEAD"):
        found = [memory.repo.commit(ref)]
    # Four digits are the short id of an entry, if there are any.
    elif re.fullmatch(r"[0-9a-fA-F]{4,64}", ref) and (len(ref) > 4 or not memory.has_entries):
        ref = ref.lower()
        if record_rows.with_id(memory.db, ref):
            return None
        found = commits.starting_with(memory.db, ref)
    else:
        return None
    if len(found) > 1:
        hint = f"give one of {', '.join(each[:12] for each in found)}"
        raise LoreError(f"{ref} names {len(found)} commits", hint=hint, field="ref")
    if (catalog := Catalog(memory)).find(ref):
        return None
    if not found and catalog.is_commit(ref):
        hint = "retire it on the branch that holds it"
        raise LoreError(f"{ref} is not in this branch's history", hint=hint, field="ref")
    if not found:
        hint = "no commit has that hash either"
        raise LoreError(no_such_record(catalog, ref), hint=hint, field="ref")
    if records := records_of_commits(memory, found):
        hint = f"`lore retire {records[0].shown.lore_id}` withdraws it"
        raise LoreError(f"commit {found[0][:7]} has a record", hint=hint, field="ref")
    return found[0]


def _refuse_repeat(memory: Memory, ref: str, key: str) -> None:
    names = statements.notes(memory.db, "dismissal")
    if files := [f"{OPT_OUTS}/{name}" for name in names if key_in(name) == key]:
        hint = f"delete {' and '.join(files)} to undo that"
        raise LoreError(f"{ref} is already dismissed", hint=hint, field="ref")
