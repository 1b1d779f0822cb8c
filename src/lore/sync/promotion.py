"""Propose entries from the lines of records, those that a squash dropped, and documents."""

import re
from collections.abc import Collection, Container, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from lore.audit.copies import untagged_copies
from lore.errors import LoreError
from lore.files import exists
from lore.git.diff import renamed_since
from lore.git.squashes import Squashed, find_squashed
from lore.index import record_rows, statements
from lore.language.contradiction import wording
from lore.language.model import is_one_off
from lore.memory.bank_edit import BankEdit, edit_bank
from lore.memory.catalog import Catalog, problem_with
from lore.memory.cited import statements_at
from lore.memory.contradictions import contradictions
from lore.memory.copies import fate_of, promoted_text, source_of
from lore.memory.lifecycle import newest_first
from lore.memory.records import Guidance, ListedRecord, present
from lore.memory.session import Memory, Session
from lore.sources.bank.entry import Entry, as_entries
from lore.sources.bank.layout import BANK
from lore.sources.bank.writer import LONGEST_ENTRY, Candidate
from lore.sources.records.record import ids_in
from lore.sources.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.sync.proposer import Proposer
from lore.sync.state import Baseline
from lore.text.globs import is_within, literal, rooted

MOST_PROPOSED = 10
_MOST_PATHS = 6
# Any dialect's trailer. This only spares the search the branches that plainly have no record.
_TRAILER = r"(?i)\n[ \t]*(?!signed-off-by|co-authored-by|change-id)[\w-]+ ?:"


class Lasting(NamedTuple):
    """A statement, each record that makes it (newest first), and why it should last."""

    line: Guidance
    atoms: list[ListedRecord]
    evidence: str


class Dropped(NamedTuple):
    lines: Sequence[Lasting] = ()
    # What the branches superseded or retired.
    withdrawn: Collection[str] = ()
    warnings: Sequence[str] = ()


class _BranchRecord(NamedTuple):
    record: ListedRecord
    lasting: list[Lasting]


def propose_from_records(memory: Memory, proposer: Proposer, since: Baseline) -> int:
    """Propose lasting guidance, and return how many lines were left out over the limit."""
    proposed = 0
    found = lasting_guidance(memory, since)
    for position, lasting in enumerate(found):
        if proposed == MOST_PROPOSED:
            return len(found) - position
        if proposer.suggest(as_candidate(memory, lasting), lasting.evidence, lasting.line.ref):
            proposed += 1
    return 0


def promote(memory: Memory, proposer: Proposer, refs: Sequence[str]) -> None:
    """Propose the lines of records, and the statements of documents, that the user named."""
    places = [ref for ref in dict.fromkeys(refs) if _is_place(memory, ref)]
    _promote_lines(memory, proposer, [ref for ref in refs if ref not in places])
    for place in places:
        _promote_place(memory, proposer, place)


def lasting_guidance(memory: Memory, since: Baseline) -> list[Lasting]:
    """Return the guidance worth keeping, the most repeated first and then the newest."""
    fresh = _commits_since(memory, since)
    if fresh is not None and not record_rows.in_commits(memory.db, fresh):
        return []
    active = (a for a in memory.lifecycle.settle_all() if a.is_active)
    overturned = overturned_refs(memory)
    holders: dict[str, dict[str, tuple[Guidance, ListedRecord]]] = {}
    for record in present(memory, newest_first(active), show_withdrawn=False):
        for line in record.guidance:
            if is_worth_keeping(line, overturned):
                key = wording(promoted_text(line.key, line.text)).key
                holders.setdefault(key, {}).setdefault(record.lore_id, (line, record))
    known = {wording(entry.text).key for entry in memory.bank.entries}
    found = []
    for key, by_record in holders.items():
        lines, records = zip(*by_record.values(), strict=True)
        is_new = fresh is None or any(record.commit in fresh for record in records)
        is_known = key in known or any(line.ref in memory.status.promoted for line in lines)
        if is_new and not is_known and (evidence := _why_lasting(lines, records[0])):
            found.append(Lasting(lines[0], list(records), evidence))
    return sorted(found, key=lambda lasting: -len(lasting.atoms))


def overturned_refs(memory: Memory) -> dict[str, str]:
    return {earlier.ref: later.ref for earlier, later in contradictions(memory).items()}


def is_worth_keeping(line: Guidance, overturned: Container[str]) -> bool:
    """Say whether lore may suggest the line for the bank. The user can promote any line."""
    if line.expired or line.text.startswith("[until:") or line.ref in overturned:
        return False
    return len(line.text) < LONGEST_ENTRY and not is_one_off(line.key, line.text)


def as_candidate(memory: Memory, lasting: Lasting) -> Candidate:
    line = lasting.line
    layer = "DEC" if line.key == "Rejected" else "CONV"
    paths = _places(memory.repo.root, lasting.atoms)
    text = promoted_text(line.key, line.text)
    return Candidate(text, layer, None, paths, tags=(("source", line.ref),))


def tag_older_copies(session: Session) -> list[str]:
    """Give a `#source` tag to each entry that copies a document, and return a sentence for each.

    An entry with a check or a pin gets none: a person made it more than a copy, and a guess must
    not be what ends it.
    """

    def plan(memory: Memory, edit: BankEdit) -> list[str]:
        done = []
        for copy, original in untagged_copies(memory):
            if not (copy.has_checks or copy.is_pinned):
                edit.revise(as_entries([copy])[0], partial(_tagged, source_of(original)))
                done.append(f"tagged {copy.ref} as a copy of {original.ref}, with which it ends")
        return done

    return edit_bank(session, plan)


def find_dropped(session: Session) -> Dropped:
    """Read each squashed branch as it stood when it was merged."""
    repo = session.repo
    if not repo.head:
        return Dropped()
    warnings: list[str] = []
    merges = find_squashed(repo, lambda text: bool(re.search(_TRAILER, text)), warnings.append)
    undone: set[str] = set()
    standing = {merge.tip for merge in merges if not merge.is_reverted}
    for merge in merges:
        if merge.tip not in standing:
            earlier = (m for m in merges if m.tip in standing and m.tip in merge.commits)
            undone |= set(merge.commits).difference(*(m.commits for m in earlier))
    # A later merge of the same commits has the last word, since it may have withdrawn a line.
    by_record: dict[str, _BranchRecord] = {}
    for merge in merges:
        if not merge.is_reverted:
            by_record |= session.at(merge.tip).ask(partial(_branch_records, merge, repo.head))
    merged = [each for each in by_record.values() if each.record.commit not in undone]
    if not merges:
        warnings.append(
            "no squashed branch with records was found; if the branches were deleted, fetch "
            "them first: on GitHub, git fetch origin '+refs/pull/*/head:refs/pull/*/head'. "
            "A squash that was edited by hand is not recognised"
        )
    lines = [line for each in merged for line in each.lasting]
    return Dropped(lines, _withdrawn_by(each.record for each in merged), warnings)


def propose_dropped(memory: Memory, proposer: Proposer, dropped: Dropped) -> None:
    for warning in dropped.warnings:
        memory.warn(warning)
    if not (dropped.lines or dropped.withdrawn):
        return
    # Retired entries and withdrawn lines count as known, so that a rescue never revives one.
    kept = present(memory, list(memory.lifecycle.settle_all()), show_withdrawn=True)
    known = {wording(entry.text).key for entry in memory.bank.entries}
    known |= {_words(line) for record in kept for line in record.guidance}
    settled = {entry.value("source") for entry in memory.bank.entries}
    settled |= {*_withdrawn_by(kept), *dropped.withdrawn}
    in_force = {
        ref
        for record in kept
        for line in record.guidance
        if record.status == "active" and not line.withdrawn
        for ref in (record.lore_id, line.ref)
    }
    for ref in sorted(in_force.intersection(dropped.withdrawn)):
        memory.warn(
            f"a squashed branch withdrew {ref}, which is still in force here; "
            f"to end it, run `lore retire {ref} --reason ...`"
        )
    for lasting in dropped.lines:
        line, (record,), evidence = lasting
        is_settled = not settled.isdisjoint((line.ref, record.lore_id))
        if is_settled or _words(line) in known:
            continue
        candidate = as_candidate(memory, lasting)
        if not candidate.paths and "Applies-to" not in record.trailers:
            memory.warn(f"{line.ref} is left out, as none of its files is here any more")
            continue
        proposer.suggest(candidate, evidence, line.ref)


def _promote_lines(memory: Memory, proposer: Proposer, refs: Sequence[str]) -> None:
    overturned = overturned_refs(memory) if refs else {}
    for ref in dict.fromkeys(ref.strip(" []").lower() for ref in refs):
        name, number = split_line_ref(ref)
        if problem := problem_with(Catalog(memory), "Retires", ref):
            raise LoreError(problem, field="promote")
        active = [a for a in memory.lifecycle.settle(memory.lifecycle.resolve(name)) if a.is_active]
        lines = [
            Lasting(line, [record], "")
            for record in present(memory, active, show_withdrawn=False)
            for line in record.guidance
            if number in (None, split_line_ref(line.ref)[1])
        ]
        if not lines:
            raise LoreError(f"{ref} has no line that is in force here", field="promote")
        for lasting in lines:
            if later := overturned.get(lasting.line.ref):
                memory.warn(f"{lasting.line.ref} is contradicted by the later line {later}")
            if entry := memory.status.promoted.get(lasting.line.ref):
                memory.warn(f"{lasting.line.ref} is in the bank already, as {entry.ref}")
            else:
                proposer.promote(as_candidate(memory, lasting), lasting.line.ref)


def _commits_since(memory: Memory, since: Baseline) -> set[str] | None:
    if since.commit is None:
        return None
    later = set(memory.repo.lines("rev-list", memory.repo.head, f"^{since.commit}", "--"))
    return later if since.was_synced else later | {since.commit}


def _why_lasting(lines: Sequence[Guidance], record: ListedRecord) -> str | None:
    if len(lines) > 1:
        refs = ", ".join(line.ref for line in lines[:3]) + (", …" if len(lines) > 3 else "")
        return f"{len(lines)} decisions state it: {refs}"
    weighty = {"Scope-risk": ("wide",), "Reversibility": ("migration-needed", "irreversible")}
    marks = [f"{k}: {v}" for k in weighty for v in record.trailers.get(k, ()) if v in weighty[k]]
    return f"{lines[0].ref} has {' and '.join(marks)}" if marks else None


def _places(root: str, records: Iterable[ListedRecord]) -> tuple[str, ...]:
    """Return a few globs for the records' files, widened to folders. None means everywhere."""
    places: set[str] = set()
    for record in records:
        files = (f for f in record.files_changed if exists(root, f))
        claimed = map(rooted, record.trailers.get("Applies-to", ()))
        places.update(
            list(claimed) or (literal(file) for file in files if not is_within(file, BANK))
        )
    # Widening stops short of the root, so that guidance for some files never covers all.
    while len(places) > _MOST_PATHS and (deepest := max(place.count("/") for place in places)):
        places = {p.rpartition("/")[0] if p.count("/") == deepest else p for p in places}
        places = {p for p in places if not any(o != p and is_within(p, o) for o in places)}
    if "" in places:
        return ()
    # A comma or a brace would split the glob, so `?` replaces it.
    spelled = (place.translate(dict.fromkeys(map(ord, ",{}"), "?")) for place in sorted(places))
    return tuple(place if "/" in place else f"/{place}" for place in spelled)


def _is_place(memory: Memory, ref: str) -> bool:
    """Say whether the reference names a file or one of its lines, and not a record."""
    ref = ref.strip(" []")
    return ":" in ref or "/" in ref or ref in statements.notes(memory.db, "document")


def _promote_place(memory: Memory, proposer: Proposer, ref: str) -> None:
    for each in statements_at(memory, ref.strip(" []"), "promote"):
        if each.ended:
            raise LoreError(f"{each.ref} is not in force: it is {fate_of(each)}", field="promote")
        if entry := memory.status.entry_for(each):
            memory.warn(f"{each.ref} is in the bank already, as {entry.ref}")
        else:
            tags = (("source", source_of(each)),)
            candidate = Candidate(each.text, each.layer, None, each.paths, tags=tags)
            proposer.promote(candidate, each.ref)


def _tagged(source: str, entry: Entry) -> Entry:
    return entry.with_tag("source", source)


def _branch_records(merge: Squashed, head: str, memory: Memory) -> dict[str, _BranchRecord]:
    """Return the branch's records by id. `memory` is at its tip."""
    own = memory.lifecycle.settle(
        each for _, each in record_rows.in_commits(memory.db, merge.commits)
    )
    overturned = overturned_refs(memory)
    moved = renamed_since(memory.repo._replace(head=head), merge.commit)
    found = {}
    for record in present(memory, list(own), show_withdrawn=False):
        files = tuple(moved.get(file, file) for file in record.files_changed or merge.files)
        placed = record._replace(files_changed=files)
        lines = [
            Lasting(line, [placed], f"{line.ref} was lost in the squash {merge.commit[:7]}")
            for line in record.guidance
            if record.status == "active" and is_worth_keeping(line, overturned)
        ]
        found[record.lore_id] = _BranchRecord(record, lines)
    return found


def _withdrawn_by(records: Iterable[ListedRecord]) -> set[str]:
    return {
        ref
        for record in records
        if record.status != "reverted"
        for key in WITHDRAWALS
        for value in record.trailers.get(key, ())
        for ref in ids_in(value) or [value]
    }


def _words(line: Guidance) -> str:
    return wording(promoted_text(line.key, line.text)).key
