"""Find entries that need confirming, entries that are inactive, and their successors."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from lore.memory.bank import Bank
from lore.memory.inventory import ListedEntry, listed
from lore.memory.session import Memory
from lore.memory.targets import Target, files_of
from lore.sources.bank.entry import Entry, day_in
from lore.text.globs import selects

DEFAULT_DAYS = 90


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


def _confirmed(entry: Entry) -> str:
    """Return the last day it was added or verified. An empty string means never."""
    days = [*entry.values("verified"), entry.added or ""]
    return max(day_in(day) or "" for day in days)


def _applying_to(memory: Memory, target: Target) -> list[Entry]:
    paths = files_of(memory, [target])
    reaches = cache(lambda globs: any(selects(globs, path) for path in paths))
    return [entry for entry in memory.bank.entries if reaches(memory.bank.globs_of(entry))]
