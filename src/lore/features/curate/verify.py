"""Record that the user confirms entries, overruling what `audit` infers from their text."""

from collections.abc import Sequence
from functools import partial

from lore.features.audit.audit import inferred
from lore.features.audit.finding import ACCEPTED_TAG
from lore.features.curate.entries import EntryChange
from lore.features.curate.placement import require_active
from lore.formats.bank.entry import Entry
from lore.memory.bank_edit import BankEdit, edit_bank
from lore.memory.session import Memory, Session
from lore.scan.survey import Survey
from lore.scan.tree import Tree


def verify(session: Session, refs: Sequence[str]) -> tuple[EntryChange, ...]:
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


def _verified(today: str, fingerprints: set[str], entry: Entry) -> Entry:
    entry = entry.with_tag("verified", today)
    if not fingerprints:
        return entry.without(ACCEPTED_TAG)
    return entry.with_tag(ACCEPTED_TAG, "+".join(sorted(fingerprints)))
