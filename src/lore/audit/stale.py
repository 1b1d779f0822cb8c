"""Find the records and entries that may no longer be true, with the signs of it."""

import os
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, cached_property
from typing import NamedTuple

from lore.errors import LoreError, require_count
from lore.git.blame import blame
from lore.index import record_rows
from lore.index.commits import NamePeriod
from lore.index.record_rows import Content
from lore.memory.bank import Bank
from lore.memory.inventory import ListedEntry, entry_line, listed
from lore.memory.lifecycle import RecordState, newest_first, with_successors
from lore.memory.records import guidance_of, without_retirements
from lore.memory.session import Memory
from lore.memory.targets import Target, files_of, parse_target, records_for, records_of_commits
from lore.sources.bank.entry import Entry, day_in
from lore.text.globs import covers, fixed_folder, rooted, selects
from lore.text.plain import DAY, Document, as_document, counted, iso_time, one_line, parse_duration
from lore.text.style import Style, heading, paragraphs

DEFAULT_DAYS = 90


class Reason(NamedTuple):
    signal: str
    description: str


class StaleRecord(NamedTuple):
    lore_id: str
    commit: str
    date: str
    author: str
    intent: str
    reasons: tuple[Reason, ...]


class BrokenChain(NamedTuple):
    entry: ListedEntry
    # What its `#superseded-by` names.
    target: str
    # `missing` or `loop`.
    problem: str

    @property
    def description(self) -> str:
        fault = "leads back to it" if self.problem == "loop" else "names no entry"
        return f"#superseded-by:{self.target} {fault}"


class StaleEntries(NamedTuple):
    threshold_days: int
    as_of: str
    # Active, but unconfirmed for too long; the oldest first.
    stale: tuple[ListedEntry, ...]
    pending_review: tuple[ListedEntry, ...]
    # A successor's id, and the ids that it replaced.
    chains: dict[str, list[str]]
    broken_chains: tuple[BrokenChain, ...]
    # How many active entries were looked at.
    checked: int


class Staleness(NamedTuple):
    atoms: tuple[StaleRecord, ...]
    # How many active records were looked at.
    checked: int
    entries: StaleEntries
    warnings: tuple[str, ...]


class _Signals:
    def __init__(
        self,
        memory: Memory,
        records: list[RecordState],
        target: Target | None,
        older_than: str | None,
        drift: int | None,
    ) -> None:
        self._memory = memory
        self._target = target
        self._older_than = memory.config.stale_older_than if older_than is None else older_than
        self._drift = memory.config.stale_drift_threshold if drift is None else drift
        seconds = parse_duration(self._older_than)
        if seconds is None:
            message = f"--older-than takes a span such as 30d, 2w, 6m or 1y, not {older_than!r}"
            raise LoreError(message, field="older_than")
        self._cutoff = memory.now - seconds
        self._contents: dict[int, Content] = {}
        self._links: dict[int, list[tuple[str, str, int | None]]] = {}
        self._changed: dict[int, dict[str, int]] = {}
        self._read(records)
        self._futures: dict[NamePeriod, tuple[list[str], list[int]]] = {}

    def content(self, record: RecordState) -> Content:
        return self._contents[record.shown.id]

    def age(self, record: RecordState) -> Iterator[Reason]:
        if record.shown.time < self._cutoff:
            days = counted(int(self._memory.now - record.shown.time) // DAY, "day")
            yield Reason("age", f"{days} old (threshold: {self._older_than})")

    def drift(self, record: RecordState) -> Iterator[Reason]:
        since = max(copy.depth for copy in record.copies)
        counts = [
            (len(edits) - bisect_right(edits, since), names[0])
            for names, edits in map(self._future, self._periods(record))
        ]
        count, path = max(counts, default=(0, ""))
        if count > self._drift:
            commits = counted(count, "commit")
            yield Reason("drift", f"{path} has had {commits} since (threshold: {self._drift})")

    def low_confidence(self, record: RecordState) -> Iterator[Reason]:
        if self.content(record).values("Confidence")[:1] == ["low"]:
            yield Reason("low-confidence", "recorded with low confidence")

    def expired_hint(self, record: RecordState) -> Iterator[Reason]:
        for line in guidance_of(record.shown, self.content(record)):
            if line.until and (status := self._memory.status.of(line)).is_active and status.expired:
                cause = f"{line.ref} holds until {line.until}: {status.expired}"
                yield Reason("expired-hint", cause)

    def orphaned_dep(self, record: RecordState) -> Iterator[Reason]:
        for kind, ref, _ in self._links.get(record.shown.id, ()):
            needed = self._memory.lifecycle.resolve(ref) if kind == "Depends-on" else []
            for each in self._memory.lifecycle.settle(needed):
                if not each.is_active:
                    by = f" by {each.superseded_by}" if each.live else ""
                    yield Reason("orphaned-dep", f"depends on {ref}, which was {each.status}{by}")

    def code_gone(self, record: RecordState) -> Iterator[Reason]:
        states = set()
        for each in self._with_predecessors(record):
            states.add(self._has_files(each))
            if True in states:
                break
        if False in states and True not in states:
            yield Reason("code-gone", "all its files are deleted")
        elif self._target and self._survivors is not None and True in states:
            wrote_lines = self._changed.get(record.shown.commit_id) and not record.shown.has_claims
            if wrote_lines and record not in self._survivors:
                yield Reason("code-gone", f"none of its lines survive in {self._target.typed}")

    def _has_files(self, record: RecordState) -> bool | None:
        """Say whether any of the record's files is left. Return None if it never had one."""
        periods = self._periods(record)
        if any(not self._tracked.isdisjoint(self._future(period)[0]) for period in periods):
            return True
        if patterns := [rooted(pattern) for pattern in self.content(record).values("Applies-to")]:
            return any(covers(pattern, path) for pattern in patterns for path in self._tracked)
        return False if periods else None

    def _with_predecessors(self, record: RecordState) -> Iterator[RecordState]:
        lifecycle = self._memory.lifecycle
        seen, queue = {record}, [record]
        while queue:
            yield (current := queue.pop())
            links = self._links.get(current.shown.id, ())
            refs = [ref for kind, ref, _ in links if kind == "Supersedes"]
            earlier = set(lifecycle.load(i for ref in refs for i in lifecycle.resolve(ref))) - seen
            self._read(list(earlier))
            seen |= earlier
            queue += earlier

    def _read(self, records: list[RecordState]) -> None:
        db, files = self._memory.db, self._memory.files
        self._contents |= record_rows.contents(db, (record.shown.id for record in records))
        self._links |= record_rows.links_from(db, (record.shown for record in records))
        self._changed |= files.changed_by(
            copy.commit_id for record in records for copy in record.copies
        )

    def _periods(self, record: RecordState) -> set[NamePeriod]:
        files = self._memory.files
        if patterns := [rooted(pattern) for pattern in self.content(record).values("Applies-to")]:
            ids = [files.id_of(pattern) for pattern in patterns]
            for pattern in patterns:
                below = files.below(fixed_folder(pattern))
                ids += [path_id for path, path_id in below.items() if covers(pattern, path)]
            ids = [path_id for path_id in ids if path_id and files.has_history([path_id])]
            return {files.period_at(path_id, record.shown.depth) for path_id in ids if path_id}
        return {
            files.period_at(path_id, copy.depth)
            for copy in record.copies
            for path_id in self._changed.get(copy.commit_id, {}).values()
        }

    def _future(self, period: NamePeriod) -> tuple[list[str], list[int]]:
        """Return what a file is called today, and the depths of its edits from then on."""
        if period not in self._futures:
            files = self._memory.files
            later = files.with_later_names([period])
            last = [each for each in later if not files.renamed_to(each)] or [period]
            self._futures[period] = (
                sorted(files.path_of(each.path_id) for each in last),
                sorted(depth for each in later for depth in files.edit_depths(each)),
            )
        return self._futures[period]

    @cached_property
    def _tracked(self) -> set[str]:
        return set(self._memory.repo.tracked_files())

    @cached_property
    def _survivors(self) -> set[RecordState] | None:
        """Return the records that still have a line in the target, if that is a file."""
        target = self._target
        if not target or target.kind != "file" or not target.exists:
            return None
        repo = self._memory.repo
        links = [link for link in target.links() if os.path.islink(repo.on_disk(link.path))]
        blames = [blame(repo, each.path) for each in [target, *links]]
        if not all(each.is_whole for each in blames):
            return None
        commits = {span.commit for each in blames for span in each.spans}
        return with_successors(records_of_commits(self._memory, commits))


def stale(
    memory: Memory,
    typed: str | None = None,
    older_than: str | None = None,
    drift: int | None = None,
    low_confidence: bool = False,
    days: int = DEFAULT_DAYS,
) -> Staleness:
    require_count("days", days, least=0)
    require_count("drift", drift, least=0)
    target = None if typed is None else parse_target(memory, typed)
    found = records_for(memory, target) if target else memory.lifecycle.settle_all()
    records = newest_first(
        without_retirements(memory, (record for record in found if record.is_active))
    )
    signals = _Signals(memory, records, target, older_than, drift)
    asked = {
        signals.age: older_than is not None,
        signals.drift: drift is not None,
        signals.low_confidence: low_confidence,
    }
    tests = [test for test, is_asked in asked.items() if is_asked]
    tests = tests or [*asked, signals.expired_hint, signals.orphaned_dep, signals.code_gone]
    findings = []
    for record in records:
        if reasons := tuple(reason for test in tests for reason in test(record)):
            copy, content = record.shown, signals.content(record)
            facts = (copy.commit, iso_time(copy.time), content.author, content.intent)
            findings.append(StaleRecord(copy.lore_id, *facts, reasons))
    entries = stale_entries(memory, days, target)
    return Staleness(tuple(findings), len(records), entries, memory.warnings())


def stale_text(staleness: Staleness, style: Style) -> str:
    blocks = [
        heading(
            style, record.lore_id, record.intent, record.date[:10], f"commit {record.commit[:7]}"
        )
        + [f"  {style.key(signal + ':')} {one_line(text)}" for signal, text in record.reasons]
        for record in staleness.atoms
    ]
    checked = counted(staleness.checked, "active decision")
    summary = [f"{len(blocks):,} of {checked} may be stale."]
    return paragraphs([*blocks, summary, *_entry_blocks(staleness.entries, style)])


def stale_document(staleness: Staleness) -> Document:
    bank = staleness.entries
    broken = [
        as_document(each.entry) | {"target": each.target, "problem": each.problem}
        for each in bank.broken_chains
    ]
    return as_document(
        {
            "stale_atoms": staleness.atoms,
            "threshold_days": bank.threshold_days,
            "as_of": bank.as_of,
            "stale": bank.stale,
            "pending_review": bank.pending_review,
            "chains": bank.chains,
            "broken_chains": broken,
            "warnings": staleness.warnings,
        }
    )


def stale_entries(memory: Memory, days: int, target: Target | None = None) -> StaleEntries:
    bank = memory.bank
    entries = bank.entries if target is None else _applying_to(memory, target)
    active = [entry for entry in entries if bank.is_active(entry)]
    inactive = [entry for entry in entries if not bank.is_active(entry)]
    cutoff = date.fromordinal(max(1, date.fromisoformat(memory.today).toordinal() - days))
    overdue = sorted((e for e in active if _confirmed(e) < cutoff.isoformat()), key=_confirmed)
    chains: dict[str, list[str]] = {}
    for entry in inactive:
        if successor := bank.successor(entry):
            chains.setdefault(successor.id, []).append(entry.id)
    return StaleEntries(
        threshold_days=days,
        as_of=memory.today,
        stale=tuple(listed(bank, entry) for entry in overdue),
        pending_review=tuple(listed(bank, entry) for entry in inactive),
        chains=chains,
        broken_chains=tuple(broken_chains(bank, inactive)),
        checked=len(active),
    )


def broken_chains(bank: Bank, entries: Sequence[Entry] | None = None) -> list[BrokenChain]:
    """Return the entries (by default, of all) whose successor is missing or leads back to them."""
    successor = cache(bank.successor)
    seen: set[Entry] = set()
    looping: set[Entry] = set()
    found = []
    for entry in bank.entries if entries is None else entries:
        if not (target := entry.value("superseded-by")):
            continue
        walked = []
        current: Entry | None = entry
        while current and current not in seen:
            seen.add(current)
            walked.append(current)
            current = successor(current)
        if current and current in walked:
            looping.update(walked[walked.index(current) :])
        if entry in looping or not successor(entry):
            problem = "loop" if entry in looping else "missing"
            found.append(BrokenChain(listed(bank, entry), target, problem))
    return found


def _entry_blocks(found: StaleEntries, style: Style) -> Iterator[list[str]]:
    if found.checked:
        checked = counted(found.checked, "active entry", "active entries")
        days = counted(found.threshold_days, "day")
        lines = [
            f"  {entry_line(entry, style)}  "
            + style.faint(one_line(f"[confirmed: {entry.last_verified or 'never'}]"))
            for entry in found.stale
        ]
        title = f"{len(lines):,} of {checked} went unconfirmed for over {days}"
        advice = ["`lore verify ID` confirms one; `lore retire ID` withdraws it."]
        yield [style.strong(title + ":"), *lines, *advice] if lines else [title + "."]
    if found.pending_review:
        lines = [f"  {entry_line(entry, style)}" for entry in found.pending_review]
        yield [style.strong("No longer active:"), *lines]
    if found.broken_chains:
        lines = [
            f"  {style.ref(one_line(broken.entry.id))}  {one_line(broken.description)}"
            for broken in found.broken_chains
        ]
        yield [style.alarm("Broken chains:"), *lines]


def _confirmed(entry: Entry) -> str:
    """Return the last day it was added or verified. An empty string means never."""
    days = [*entry.values("verified"), entry.added or ""]
    return max(day_in(day) or "" for day in days)


def _applying_to(memory: Memory, target: Target) -> list[Entry]:
    paths = files_of(memory, [target])
    reaches = cache(lambda globs: any(selects(globs, path) for path in paths))
    return [entry for entry in memory.bank.entries if reaches(memory.bank.globs_of(entry))]
