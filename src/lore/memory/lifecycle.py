"""Work out what became of each commit record: whether it was reverted, superseded or retired.

The work is local: only the records asked about, and whatever withdraws them, are loaded.
"""

from collections.abc import Iterable

from lore.index import record_rows
from lore.index.record_rows import Copy, IncomingLink, Reverter
from lore.index.schema import Database
from lore.sources.records.vocabulary import WITHDRAWALS


class RecordState:
    """One record and what has become of it."""

    def __init__(self, copies: list[Copy], live: list[Copy]) -> None:
        self.copies = copies
        self.live = live
        # The copy that speaks for the record: the original, unless it was reverted and made again.
        self.shown = live[0] if live else copies[-1]
        # All that say they supersede it, and those of them that do.
        self.successors: list[RecordState] = []
        self.superseders: list[RecordState] = []
        # Those that retire one of its lines and give guidance of their own.
        self.correctors: list[RecordState] = []
        self.in_cycle = False
        self.withdrawn: set[int] = set()

    @property
    def is_active(self) -> bool:
        return bool(self.live) and not self.superseders

    @property
    def status(self) -> str:
        return "reverted" if not self.live else "superseded" if self.superseders else "active"

    def holds(self, number: int) -> bool:
        """Say whether its guidance line of this number is in force. Lines count from 1."""
        return self.is_active and number > 0 and number not in self.withdrawn

    def status_of(self, number: int) -> str:
        return "retired" if self.is_active and not self.holds(number) else self.status

    @property
    def superseded_by(self) -> str | None:
        return max(later.shown for later in self.superseders).lore_id if self.superseders else None


def newest_first(records: Iterable[RecordState]) -> list[RecordState]:
    return sorted(records, key=lambda record: record.shown, reverse=True)


def with_successors(records: Iterable[RecordState]) -> set[RecordState]:
    """Add all that supersede these settled records, since they apply in the same files."""
    found = set(records)
    queue = list(found)
    while queue:
        for later in queue.pop().successors:
            if later not in found:
                found.add(later)
                queue.append(later)
    return found


class Lifecycle:
    """The states of the records, which are loaded as they are asked for."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._records: dict[str, RecordState] = {}
        self._settled: set[RecordState] = set()
        self._reverters: dict[int, list[Reverter]] = {}
        self._resolved: dict[str, list[str]] = {}

    def settle(self, identities: Iterable[str]) -> list[RecordState]:
        """Return these records with their final status."""
        asked = self.load(identities)
        fresh: list[RecordState] = []
        frontier = [record for record in asked if record not in self._settled]
        while frontier:
            self._settled.update(frontier)
            fresh += frontier
            reached = set()
            for record, link, source in self.incoming(frontier, WITHDRAWALS):
                holds = any(copy.id == link.copy_id for copy in source.live)
                if link.line is not None:
                    # `Supersedes: ID.2` can only mean that line, too.
                    record.withdrawn.update([link.line] if holds else [])
                    record.correctors += [source] if source.shown.guidance_lines else []
                elif link.kind == "Supersedes":
                    record.successors.append(source)
                    record.superseders += [source] if holds else []
                    reached.add(source)
            frontier = list(reached - self._settled)
        _void_cycles([record for record in fresh if record.superseders])
        return asked

    def settle_all(self) -> list[RecordState]:
        return self.settle(record_rows.matching(self._db))

    def load(self, identities: Iterable[str]) -> list[RecordState]:
        """Return these records, knowing only whether they were reverted."""
        wanted = dict.fromkeys(identities)
        if unknown := [identity for identity in wanted if identity not in self._records]:
            copies = sorted(record_rows.copies_of(self._db, unknown), key=_by_ancestry)
            self.load_reverts(copy.commit_id for copy in copies)
            grouped: dict[str, list[Copy]] = {}
            for copy in copies:
                grouped.setdefault(copy.identity, []).append(copy)
            for identity, group in grouped.items():
                self._records[identity] = RecordState(group, self._live(group))
        return [self._records[identity] for identity in wanted]

    def resolve(self, ref: str) -> list[str]:
        """Return the identities that a Lore-id, or else a unique commit hash prefix, names."""
        if ref not in self._resolved:
            found = record_rows.with_id(self._db, ref) or record_rows.in_commit_starting(
                self._db, ref
            )
            self._resolved[ref] = found
        return self._resolved[ref]

    def incoming(
        self, records: Iterable[RecordState], kinds: tuple[str, ...]
    ) -> list[tuple[RecordState, IncomingLink, RecordState]]:
        """Return each link of these kinds to the records: its target, itself and its source."""
        targets = {record.shown.identity: record for record in records}
        copies = [copy for record in targets.values() for copy in record.copies]
        names = [copy.lore_id for copy in copies] + [copy.commit for copy in copies]
        links = [link for link in record_rows.links_towards(self._db, names) if link.kind in kinds]
        self.load(link.identity for link in links)
        return [
            (targets[identity], link, self._records[link.identity])
            for link in links
            for identity in self.resolve(link.target)
            if identity in targets
        ]

    def is_reverted(self, commit_id: int) -> bool:
        """Say whether a commit is reverted. It must have been given to `load_reverts`."""
        return bool(self._reverters.get(commit_id))

    def load_reverts(self, commit_ids: Iterable[int]) -> None:
        """Work out which reverts of these commits have not been reverted themselves."""
        claimed: list[tuple[int, Reverter]] = []
        frontier = set(commit_ids)
        while frontier := frontier.difference(self._reverters):
            found = record_rows.reverters_of(self._db, frontier)
            self._reverters.update((target, []) for target, _ in found)
            claimed += found
            frontier = {reverter.commit_id for _, reverter in found}
        # A revert is deeper than its target, so its own fate is known by its turn.
        for target, reverter in sorted(claimed, key=lambda pair: -pair[1].depth):
            if not self.is_reverted(reverter.commit_id):
                self._reverters[target].append(reverter)

    def _live(self, copies: list[Copy]) -> list[Copy]:
        """Return the copies that stand. A revert of one ends all but those made after it."""
        reverts = [found for copy in copies for found in self._reverters.get(copy.commit_id, ())]
        if not reverts:
            return [copy for copy in copies if not copy.undone]
        return [
            copy
            for copy in copies
            if not copy.undone
            and not self.is_reverted(copy.commit_id)
            and all(copy.depth > revert.depth or copy.time > revert.time for revert in reverts)
        ]


def _by_ancestry(copy: Copy) -> tuple[int, Copy]:
    return copy.depth, copy


def _void_cycles(records: list[RecordState]) -> None:
    """Drop each supersession that lies on a cycle, by Kosaraju's two passes."""
    members = set(records)
    finished: list[RecordState] = []
    seen: set[RecordState] = set()
    superseded: dict[RecordState, list[RecordState]] = {}
    stack = [(record, False) for record in records]
    while stack:
        record, is_leaving = stack.pop()
        if is_leaving:
            finished.append(record)
        elif record not in seen:
            seen.add(record)
            stack.append((record, True))
            for later in members.intersection(record.superseders):
                superseded.setdefault(later, []).append(record)
                stack.append((later, False))
    component: dict[RecordState, RecordState] = {}
    for root in reversed(finished):
        queue = [root]
        while queue:
            if (record := queue.pop()) not in component:
                component[record] = root
                queue += superseded.get(record, ())
    for record in records:
        outside = [
            later for later in record.superseders if component.get(later) != component[record]
        ]
        record.in_cycle = len(outside) < len(record.superseders)
        record.superseders = outside
