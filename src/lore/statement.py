"""The one shape in which every source gives its knowledge, and what a source must provide."""

import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from lore.text.plain import fold

# The bar is low, since a brief also asks of each rule that it fits the file or the task.
_LEAST_RULE_CHANCE = 0.15


class Statement(NamedTuple):
    """One rule, decision or fact, as its source states it.

    It does not say whether it is in force, which depends on other statements too. Ask
    `memory.status` for that, and `memory.scope` for the files in which it holds.
    """

    ref: str
    # `commit`, `bank`, or the name under which another source is registered.
    source: str
    # `constraint`, `directive`, `convention`, `decision`, `architecture` or `rejected`. A brief
    # lists any other kind among the rules.
    kind: str
    # Without a leading `[until:X]` or `Rejected:`, which `until` and `kind` stand for.
    text: str
    # Where it is written, and the title of the commit or document around it.
    file: str = ""
    line: int = 0
    commit: str = ""
    title: str = ""
    day: str = ""
    # For a guidance line of a commit record: the record's identity, and the line's number from 1.
    record: str = ""
    number: int = 0
    # Globs as in a `.gitignore` at the root. With none, it holds in the bank's scope of this name,
    # or else everywhere. A commit's line holds in the files of its commit.
    paths: tuple[str, ...] = ()
    scope: str = ""
    # `ARCH`, `DEC` or `CONV`: whether it says what is, why, or what to do.
    layer: str = "CONV"
    until: str | None = None
    # A person wrote it for lore to tell, so no fitted guess may hide it.
    is_added: bool = False
    # It stands in a file of instructions that was written for coding agents.
    is_for_agents: bool = False
    # Its author meant it to be read only when someone asks for it.
    is_on_demand: bool = False
    is_pinned: bool = False
    has_checks: bool = False
    # The status that its own source gives it once it no longer holds, and what replaced it.
    ended: str | None = None
    successor: str | None = None
    # What it was copied from: a record's line as `ID.N`, or a document's rule as `FILE@CHECKSUM`.
    promoted_from: str | None = None
    # What a reader should know before relying on it.
    note: str | None = None
    # The agents that load it unaided, parted by spaces.
    known_to: str = ""
    # For a passage of a rule file or a guide, the chance that it is a rule for editing code.
    rule_chance: float = 1.0
    # For an entry, its text and tags as its file spells them, which only `as_entries` reads.
    as_written: str = ""
    # The rest is worked out when it is stored, by `language/model.py:prepared`. These are its
    # telling words, parted by spaces, and the code that it names, on a line each.
    cues: str = ""
    names: str = ""
    # An expression for the files of the languages that it names.
    languages: str = ""
    is_firm: bool = False

    @property
    def is_adr(self) -> bool:
        """Say whether it is a decision that has a document of its own."""
        return self.kind == "decision" and not self.is_added

    @property
    def is_guidance(self) -> bool:
        """Say whether it is more than prose that happens to stand in a rule file or a guide."""
        return self.rule_chance >= _LEAST_RULE_CHANCE

    @property
    def citation(self) -> str:
        """Return how it is cited: an entry's id with its file, and any other ref as it is."""
        return f"{self.file}#{self.ref}" if self.source == "bank" else self.ref


class Reading(NamedTuple):
    """What one unit of a source holds. `notes` is any JSON value, such as the file's faults."""

    statements: Sequence[Statement]
    notes: Any = None


class Source(Protocol):
    """Reads statements from units, which are usually files. It neither filters nor ranks them."""

    def versions(self) -> Mapping[str, str]:
        """Return for each unit a text that changes when it does. This runs on every call."""

    def read(self, unit: str) -> Reading:
        """Return what a unit holds. It is called only for one that is new or has changed."""


def checksum_of(text: str) -> str:
    """Return the checksum of a statement's words. It is stored, so the recipe must not change."""
    words = " ".join(re.sub("[*`]", "", fold(text)).split()).rstrip(".")
    return f"{zlib.crc32(words.encode(errors='replace')):08x}"


def stamp_of(versions: Mapping[str, Mapping[str, str]]) -> str:
    """Return a text that is equal while every unit of every source is."""
    written = repr(versions).encode(errors="backslashreplace")
    return f"{zlib.crc32(written)} {zlib.adler32(written)}"


def importance(statement: Statement) -> tuple[bool, bool, str]:
    """Return a sort key: a pin counts most, then a check, then the day of confirmation."""
    return statement.is_pinned, statement.has_checks, statement.day
