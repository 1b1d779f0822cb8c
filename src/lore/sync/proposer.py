"""Gather the items of a proposal, each with the marker that it deserves."""

from collections.abc import Container, Iterable

from lore.check.dead_checks import rules_of_new, tally_checks, try_on_history
from lore.check.judge import judge
from lore.curate.placement import (
    Placement,
    Placer,
    globs_from_root,
    require_active,
    rule_files_from_root,
)
from lore.errors import LoreError
from lore.language.contradiction import relation, wording
from lore.learn.answers import KnownLeads
from lore.learn.lead import Lead
from lore.memory.session import Memory
from lore.sources.bank.entry import CHECK_TAGS, Entry
from lore.sources.bank.writer import Candidate
from lore.sync.proposal import ALERT, NEW, REFINED, SKIPPED, STALE, Item, Proposed, Request
from lore.text.screen import find_credential
from lore.tree import Tree

_MOST_EXAMPLES = 3
_HOW_IT_DIFFERS = {
    "duplicate": "says the same, for other files",
    "opposite": "says the opposite",
    "numbers differ": "gives other numbers",
    "similar": "says nearly the same",
}


class Proposer:
    def __init__(self, memory: Memory, rejected: Container[str]) -> None:
        self._memory, self._rejected = memory, rejected
        self._placer = Placer(memory.bank, memory.today)
        self._leads = KnownLeads(memory)
        self._items: list[Item] = []
        self._leaving: set[str] = set()
        self._disputed: set[str] = set()

    @property
    def items(self) -> list[Item]:
        """Return the items, leaving out the confirmation of an entry that is otherwise changed."""
        changed = {i.citation for i in self._items if i.marker != ALERT and not i.is_tags_only}
        return [
            item._replace(is_held=item.is_held or item.citation in self._disputed)
            for item in self._items
            if not (item.is_tags_only and item.citation in changed)
        ]

    def concerns(self, entry: Entry) -> bool:
        return any(item.citation == entry.citation for item in self._items)

    def take_request(self, request: Request) -> None:
        bank = self._memory.bank
        stale = {require_active(bank, ref): evidence for ref, evidence in request.stale}
        given = [each.candidate for each in request.entries]
        replaced = [require_active(bank, each.replaces) for each in given if each.replaces]
        refined = [require_active(bank, each.refines) for each in given if each.refines]
        verified = [require_active(bank, ref) for ref in request.verified]
        leaving = {*stale, *replaced}
        for entry in (*refined, *verified):
            if entry in leaving or refined.count(entry) > 1:
                raise LoreError(f"the input says two different things of {entry.id}", field="id")
        self._leaving.update(entry.citation for entry in leaving)
        start = len(self._items)
        for candidate, lead in map(self._with_lead, request.entries):
            candidate = candidate._replace(
                tags=rule_files_from_root(self._memory.repo, candidate.tags)
            )
            paths = globs_from_root(self._memory.repo, candidate.paths)
            placed = self._placer.place(candidate._replace(paths=paths), self._leaving)
            evidence = stale.get(placed.target) if placed.target else None
            items = self._items_for(placed, None, evidence)
            if candidate.tags and placed.duplicate and not placed.duplicate.line:
                hint = "give it once, with all of its checks"
                raise LoreError(f'"{candidate.text}" is given twice', hint=hint, field="entries")
            if any(name in CHECK_TAGS for name, _ in candidate.tags):
                items = [self._with_checks(item, placed, candidate) for item in items]
            self._offer_all((_answering(lead, i) if lead else i for i in items), is_asked_for=True)
        for lead in map(self._leads.find, request.skipped):
            self._add(_answering(lead, Item(SKIPPED, lead.id, None, lead.ref)))
        for entry, evidence in stale.items():
            if entry not in replaced:
                self._offer_all([about(entry, STALE, evidence)], is_asked_for=True)
        self._offer_all(map(_confirmation, verified), is_asked_for=True)
        self._items[start:] = [item._replace(is_from_caller=True) for item in self._items[start:]]

    def _with_lead(self, given: Proposed) -> tuple[Candidate, Lead | None]:
        if given.lead is None:
            return given.candidate, None
        lead = self._leads.find(given.lead)
        advisory = given.advisory
        if advisory is None and (ref := given.candidate.replaces or given.candidate.refines):
            old = require_active(self._memory.bank, ref)
            # What takes the place of a gate is a gate, unless the caller says otherwise.
            advisory = False if old.checks and not old.is_advisory else None
        return self._leads.citing(given.candidate, lead, given.quote, advisory), lead

    def _with_checks(self, item: Item, placed: Placement, given: Candidate) -> Item:
        """Put the caller's checks on the item that writes them, and try them on the code."""
        entry = placed.entry
        if item.marker not in (NEW, REFINED):
            return item
        if item.marker == REFINED:
            old = self._memory.bank.find(item.citation)
            held = {tag[:2] for tag in old.tags}
            if entry.value("lead") and old.checks:
                # A lead may neither soften a check that exists, nor make it end with a document.
                held |= {("advisory", ""), ("source", entry.value("source") or "")}
            gained = [t for t in entry.tags if t[:2] in given.tags and t[:2] not in held]
            if not gained:
                return item
            item = item._replace(tags=tuple(dict.fromkeys((*item.tags, *gained))))
            entry = entry._replace(id=old.id)
        return _tried(self._memory, item, entry)

    def carry_over(self, items: Iterable[Item]) -> None:
        """Add the items of an earlier proposal, so that later candidates are compared with them."""
        for item in items:
            self._add(item)

    def suggest(
        self, candidate: Candidate, evidence: str, origin: str, scope_paths: tuple[str, ...] = ()
    ) -> bool:
        """Propose a fact that lore found at `origin`, and say whether it became an item."""
        if find_credential(candidate.text):
            return False
        try:
            placed = self._placer.place(candidate, self._leaving)
        except LoreError as error:
            self._memory.warn(f"{origin} cannot become an entry: {error}")
            return False
        key = wording(candidate.text).key
        if any(wording(e.text).key == key for e in (placed.duplicate, *placed.near) if e):
            return False
        items = self._items_against_bank(placed, evidence)
        return self._offer_all(item._replace(scope_paths=scope_paths) for item in items)

    def promote(self, candidate: Candidate, ref: str) -> None:
        """Propose a statement that the user named, even if it was rejected before."""
        placed = self._placer.place(candidate, self._leaving)
        for item in self._items_against_bank(placed, f"promoted from {ref}"):
            self._add(item._replace(is_from_caller=True))

    def _items_against_bank(self, placed: Placement, evidence: str) -> list[Item]:
        """Return the items for a finding. Findings all hold today, so none disputes another."""
        return self._items_for(placed._replace(near=[e for e in placed.near if e.line]), evidence)

    def offer(self, item: Item) -> None:
        """Propose an item about an existing entry that lore itself doubts."""
        if self._offer_all([item]):
            (self._disputed if item.marker == ALERT else self._leaving).add(item.citation)

    def _offer_all(self, items: Iterable[Item], *, is_asked_for: bool = False) -> bool:
        """Add the items that were not rejected before, and say whether any is new."""
        count = len(self._items)
        for item in items:
            if item.fingerprint not in self._rejected or (is_asked_for and item.marker == ALERT):
                self._add(item)
            elif is_asked_for:
                self._memory.warn(
                    f'left out, as it was rejected before: [{item.marker}] "{item.text}"; '
                    "`lore add` and `lore retire` do it anyway"
                )
        return len(self._items) > count

    def _add(self, item: Item) -> None:
        if item not in self._items:
            self._items.append(item)
            if item.marker == NEW:
                self._placer.expect(item.as_entry())

    def _items_for(
        self, placed: Placement, evidence: str | None, why_stale: str | None = None
    ) -> list[Item]:
        entry, candidate, target, duplicate, near = placed
        if candidate.refines and target:
            if entry.file != target.file:
                hint = "use `replaces` to state it in another scope or layer"
                raise LoreError(f"a refinement cannot move {target.id}", hint=hint, field="refines")
            rival = duplicate if duplicate != target else None
            # An entry that was already similar to the target is not a new conflict.
            old = [other for other, _ in self._placer.alike(target)]
            rival = rival or next((other for other in near if other not in old), None)
            if rival:
                self._disputed.add(target.citation)
                return [self._alert(entry, rival)]
            has_moved = set(entry.paths) != set(target.paths)
            paths = tuple(tag for tag in entry.tags if tag.name == "paths" and has_moved)
            return [_confirmation(target)._replace(text=entry.text, tags=paths, evidence=evidence)]
        if near and not duplicate:
            return [self._alert(entry, near[0])]
        if duplicate:
            items = [_confirmation(duplicate)] if duplicate.line else []
            if target:
                self._hand_over(entry, duplicate, items)
        else:
            items = [Item(NEW, entry.id, entry.file, entry.text, evidence, tags=entry.tags)]
        if target:
            successor = duplicate or entry
            cause = why_stale or f'replaced by "{successor.text}"'
            items.append(about(target, STALE, cause)._replace(successor=successor.id))
        return items

    def _hand_over(self, entry: Entry, successor: Entry, items: list[Item]) -> None:
        """Give an existing or already proposed successor the checks and pin that it lacks."""
        held = {tag[:2] for tag in successor.tags}
        tags = tuple(t for t in entry.tags if t.name in ("pin", *CHECK_TAGS) and t[:2] not in held)
        holder = items if successor.line else self._items
        for number, item in enumerate(holder):
            if item.citation == successor.citation and item.marker in (NEW, REFINED):
                holder[number] = item._replace(tags=tuple(dict.fromkeys((*item.tags, *tags))))

    def _alert(self, entry: Entry, other: Entry) -> Item:
        self._disputed.add(other.citation)
        how = _HOW_IT_DIFFERS[relation(wording(entry.text), wording(other.text))]
        evidence = (
            f'[{other.citation}] {how}: "{other.text}" If this takes its place, propose it with '
            "`replaces` or `refines`; if both hold, `lore add` writes it."
        )
        return Item(ALERT, entry.id, entry.file, entry.text, evidence)


def about(entry: Entry, marker: str, evidence: str | None) -> Item:
    return Item(marker, entry.id, entry.file, entry.text, evidence, before=entry.written)


def _answering(lead: Lead, item: Item) -> Item:
    evidence = item.evidence or (None if item.marker == SKIPPED else f"learned from {lead.ref}")
    return item._replace(evidence=evidence, is_held=True, lead=lead.id, lead_ref=lead.ref)


def _confirmation(entry: Entry) -> Item:
    return about(entry, REFINED, None)._replace(old_text=entry.text)


def _tried(memory: Memory, item: Item, entry: Entry) -> Item:
    """Add the lines that break the entry's checks. Raise an error if a check can never match."""
    hint = "correct the paths, or use `lore add --allow-unmatched` for code that is to come"
    tally_checks(memory, entry, unmatched_hint=hint)
    tree = Tree(memory.repo)
    found = judge(rules_of_new(memory, entry, tree), tree, tree.files, is_gate=False).violations
    examples = tuple(f"{each.file}:{each.line}: {each.text}" for each in found[:_MOST_EXAMPLES])
    past = try_on_history(memory, entry)
    return item._replace(is_held=True, violations=len(found), examples=examples, backtest=past)
