"""What an audit finds."""

import re
from typing import NamedTuple

from lore.formats.bank.entry import Entry, text_hash
from lore.formats.bank.shared import path_of

CONFLICT, STALE, BROKEN_CHAIN, UNVERIFIED = SEVERITIES = (
    "CONFLICT",
    "STALE",
    "BROKEN_CHAIN",
    "UNVERIFIED",
)
# The tag in which `verify` keeps the fingerprints of the findings that it overruled.
ACCEPTED_TAG = "accepted"


class Finding(NamedTuple):
    """`evidence` names a file and line that exist. `subjects` are the paths that it is about."""

    severity: str
    entry: Entry
    evidence: str
    subjects: tuple[str, ...] = ()
    # True if it was inferred from the entry's text. That can be wrong, so `verify` overrules it.
    is_inferred: bool = False

    @property
    def fingerprint(self) -> str:
        """Return a hash of the facts that ignores line numbers and whether they are committed."""
        # The fate of a missing thing is known only from recent history, so it is left out.
        facts = self.evidence.partition(", which ")[0] if self.severity == STALE else self.evidence
        return text_hash(re.sub(r":[0-9]+\b|[\\*_]", "", facts), digits=6)

    @property
    def is_accepted(self) -> bool:
        return any(self.fingerprint in value for value in self.entry.values(ACCEPTED_TAG))

    @property
    def is_cleared_by_verify(self) -> bool:
        return self.is_inferred or self.severity == UNVERIFIED

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def file(self) -> str:
        return self.entry.file


def place_of(entry: Entry) -> str:
    return f"{path_of(entry)}:{entry.line}"


def missing(entry: Entry, what: str, fate: str, *subjects: str) -> Finding:
    return Finding(STALE, entry, f"{place_of(entry)} names {what}, which {fate}", subjects)
