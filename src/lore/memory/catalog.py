"""Find records by reference, on HEAD or on any other branch or tag."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from lore.git.log import is_oversized, stream_commits
from lore.index import record_rows
from lore.index.schema import HANDLE_LENGTH
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.session import Memory
from lore.sources.records.message import read_message
from lore.sources.records.record import Link, ids_in
from lore.sources.records.vocabulary import (
    GUIDANCE,
    LINKS,
    WITHDRAWALS,
    may_hold_memory,
    split_line_ref,
)
from lore.text.plain import counted, iso_time


class RecordSummary(NamedTuple):
    """A record in short. `status` is `unmerged` if only other branches or tags hold it."""

    lore_id: str
    commit: str
    date: str
    author: str
    intent: str
    status: str


class FoundRecord(NamedTuple):
    """A record on any branch, with the references that it makes."""

    summary: RecordSummary
    # Key and target: an id, a line of one, a hash prefix or only text.
    references: tuple[tuple[str, str], ...]
    guidance_lines: int

    @property
    def is_merged(self) -> bool:
        return self.summary.status != "unmerged"


class Catalog:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def find(self, ref: str) -> list[FoundRecord]:
        """Return the records that a reference names, or else those it was squashed into."""
        return self.find_exactly(ref) or self.squashed_into(ref)

    def find_exactly(self, ref: str) -> list[FoundRecord]:
        name = split_line_ref(ref)[0]
        lifecycle = self._memory.lifecycle
        if identities := lifecycle.resolve(name) or lifecycle.resolve(name.lower()):
            return self._described(lifecycle.settle(identities))
        return [each for each in self._elsewhere if _names(name.lower(), each.summary)]

    def squashed_into(self, ref: str) -> list[FoundRecord]:
        link = ("Squashes", split_line_ref(ref)[0].lower())
        return [each for each in self._mentioning([link[1]]) if link in each.references]

    def pointing_at(self, target: FoundRecord) -> list[tuple[FoundRecord, str, str]]:
        """Return each record that refers to this one, with the key and the reference."""
        squashed = [ref for key, ref in target.references if key == "Squashes"]
        names = [target.summary.lore_id, target.summary.commit, *squashed]
        return [
            (each, key, ref)
            for each in self._mentioning(names)
            for key, ref in each.references
            if each != target and target in self.find(ref)
        ]

    def is_commit(self, name: str) -> bool:
        return self._memory.repo.find_commit(name) is not None

    def lasting_refs(self, ref: str) -> list[str]:
        """Return a reference by Lore-id, unless only the commit hash tells records apart."""
        name, line = split_line_ref(ref)
        ids = [each.summary.lore_id for each in self.find_exactly(name)]
        if not ids or any(len(self.find_exactly(lore_id)) > 1 for lore_id in ids):
            return [ref]
        return [lore_id if line is None else f"{lore_id}.{line}" for lore_id in ids]

    def near_matches(self, ref: str) -> list[str]:
        known = record_rows.all_ids(self._memory.db) + [c.summary.lore_id for c in self._elsewhere]
        starting = sorted(lore_id for lore_id in known if len(ref) > 2 and lore_id.startswith(ref))
        return starting[:3] or get_close_matches(ref, set(known), n=3, cutoff=0.75)

    def where_ids_are(self) -> str:
        has_any = record_rows.has_any(self._memory.db)
        return "`lore log` lists the ids" if has_any else "this history has no records"

    def _described(self, records: list[RecordState]) -> list[FoundRecord]:
        contents = record_rows.contents(self._memory.db, (record.shown.id for record in records))
        found = []
        for record in newest_first(records):
            copy, content = record.shown, contents[record.shown.id]
            facts = (
                copy.commit,
                iso_time(copy.time),
                content.author,
                content.intent,
                record.status,
            )
            found.append(_found(RecordSummary(copy.lore_id, *facts), content.trailers))
        return found

    def _mentioning(self, names: list[str]) -> list[FoundRecord]:
        links = record_rows.links_towards(self._memory.db, names)
        here = self._described(self._memory.lifecycle.settle(link.identity for link in links))
        handles = tuple(name[:HANDLE_LENGTH] for name in names)
        return here + [
            each
            for each in self._elsewhere
            if any(ref.startswith(handles) for _, ref in each.references)
        ]

    @cached_property
    def _elsewhere(self) -> list[FoundRecord]:
        repo = self._memory.repo
        revisions = ["--branches", "--remotes", "--tags", *([f"^{repo.head}"] if repo.head else [])]
        found = {}
        for batch in stream_commits(repo, revisions):
            for commit, _, time, author, text in batch:
                if is_oversized(text) or not may_hold_memory(text):
                    continue
                for record in read_message(text).records:
                    if record.identity not in record_rows.with_id(self._memory.db, record.lore_id):
                        facts = (commit, iso_time(int(time or 0)), author, record.intent)
                        found[record.identity] = _found(
                            RecordSummary(record.lore_id, *facts, "unmerged"),
                            [(key, value) for key, value, _ in record.trailers if value],
                        )
        return list(found.values())


def no_such_record(catalog: Catalog, ref: str) -> str:
    near = catalog.near_matches(split_line_ref(ref)[0].lower())
    hint = f"did you mean {' or '.join(near)}?" if near else catalog.where_ids_are()
    return f"no decision has the id {ref}; {hint}"


def broken_links(catalog: Catalog, links: Iterable[Link]) -> Iterator[str]:
    for link in links:
        ref = link.target if link.line is None else f"{link.target}.{link.line}"
        # What a squash took in is meant to be gone.
        if link.kind != "Squashes" and (problem := problem_with(catalog, link.kind, ref)):
            yield f"{link.kind}: {problem}"


def problem_with(catalog: Catalog, key: str, ref: str) -> str | None:
    """Say what is wrong with the reference in a trailer, if anything."""
    name, line = split_line_ref(ref)
    found = catalog.find_exactly(ref)
    if key in WITHDRAWALS and (merged := only_squashed_into(catalog, ref)):
        into = merged.summary.lore_id
        return (
            f"{name} was squashed into {into}, so naming it withdraws nothing; "
            f"`lore retire {into}.N` withdraws a line, and `lore search` shows their numbers"
        )
    if not found:
        is_known = catalog.squashed_into(ref) or (key == "Related" and catalog.is_commit(name))
        return None if is_known else no_such_record(catalog, name)
    most = max(each.guidance_lines for each in found)
    if line is not None and not 0 < line <= most:
        return f"there is no {ref}: that record has {counted(most, 'line')}"
    return None


def only_squashed_into(catalog: Catalog, ref: str) -> FoundRecord | None:
    """Return the record that stands in for one which HEAD knows only through `Squashes`."""
    if any(each.is_merged for each in catalog.find_exactly(ref)):
        return None
    return next((each for each in catalog.squashed_into(ref) if each.is_merged), None)


def _names(name: str, record: RecordSummary) -> bool:
    return name == record.lore_id or (len(name) >= HANDLE_LENGTH and record.commit.startswith(name))


def _found(summary: RecordSummary, trailers: list[tuple[str, str]]) -> FoundRecord:
    links = (
        (key, ref) for key, value in trailers if key in LINKS for ref in ids_in(value) or [value]
    )
    return FoundRecord(
        summary, tuple(dict.fromkeys(links)), sum(key in GUIDANCE for key, _ in trailers)
    )
