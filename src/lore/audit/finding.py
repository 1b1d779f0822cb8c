"""Define an entry under audit, and what an audit finds."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from lore.audit.mentions import Mention, Reading
from lore.project.facts import Spot
from lore.sources.bank.entry import Entry, path_of, text_hash
from lore.text.globs import is_within

SEVERITIES = ("CONFLICT", "STALE", "BROKEN_CHAIN", "UNVERIFIED")
CONFLICT, STALE, BROKEN_CHAIN, UNVERIFIED = SEVERITIES
# The tag in which `verify` keeps the fingerprints of the findings that it overruled.
ACCEPTED_TAG = "accepted"


class Finding(NamedTuple):
    """What is wrong with an entry. `evidence` names a file and line, and `subjects` are paths."""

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


class _Fact(Protocol):
    @property
    def spot(self) -> Spot: ...


F = TypeVar("F", bound=_Fact)


class Subject:
    """An entry under audit, with the folders of its scope (none for the whole project)."""

    def __init__(self, entry: Entry, folders: tuple[str, ...]) -> None:
        self.entry, self.folders = entry, folders
        self.reading = Reading(entry.text)
        self.lowered = entry.text.lower()

    @cached_property
    def paths(self) -> list[Mention]:
        return list(self.reading.paths())

    @cached_property
    def symbols(self) -> list[Mention]:
        return list(dict.fromkeys(self.reading.symbols()))

    def names_file(self, path: str) -> bool:
        return any(f"/{path}".endswith(f"/{mention.name}") for mention in self.paths)

    def sees(self, file: str) -> bool:
        """Say whether a manifest or a settings file is in the entry's scope, or above it."""
        home = file.rpartition("/")[0]
        return not self.folders or any(
            is_within(home, folder) or is_within(folder, home) for folder in self.folders
        )

    def closest(self, facts: Iterable[F]) -> list[F]:
        """Return the facts in files that the entry names, or else in its scope, or else above."""
        seen = [fact for fact in facts if self.sees(fact.spot.file)]
        named = [fact for fact in seen if self.names_file(fact.spot.file)]
        own = [f for f in seen if any(is_within(f.spot.file, folder) for folder in self.folders)]
        return named or own or seen


def place_of(entry: Entry) -> str:
    return f"{path_of(entry)}:{entry.line}"


def missing(entry: Entry, what: str, fate: str, *subjects: str) -> Finding:
    return Finding(STALE, entry, f"{place_of(entry)} names {what}, which {fate}", subjects)
