"""The guidance that squash merges dropped, for `sync --rescue`."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from lore.git.squashes import Squashed, find_squashed, renamed_since
from lore.index import record_rows
from lore.language.contradiction import wording
from lore.memory.copies import promoted_text
from lore.memory.records import Guidance, ListedRecord, present
from lore.memory.session import Memory, Session
from lore.sources.records.record import ids_in
from lore.sources.records.vocabulary import WITHDRAWALS
from lore.sync.promotion import Lasting, as_candidate, is_worth_keeping, overturned_refs
from lore.sync.proposer import Proposer

# Any dialect's trailer. This only spares the search the branches that plainly have no record.
_TRAILER = r"(?i)\n[ \t]*(?!signed-off-by|co-authored-by|change-id)[\w-]+ ?:"


class Dropped(NamedTuple):
    lines: Sequence[Lasting] = ()
    # What the branches superseded or retired.
    withdrawn: Collection[str] = ()
    warnings: Sequence[str] = ()


class _Record(NamedTuple):
    record: ListedRecord
    lasting: list[Lasting]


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
    by_record: dict[str, _Record] = {}
    for merge in merges:
        if not merge.is_reverted:
            by_record |= session.at(merge.tip).ask(partial(_records, merge, repo.head))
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


def _records(merge: Squashed, head: str, memory: Memory) -> dict[str, _Record]:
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
        found[record.lore_id] = _Record(record, lines)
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
