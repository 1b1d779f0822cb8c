"""Define what passes through a brief's steps: a statement with the evidence for telling it."""

import zlib
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from lore.statement import Statement
from lore.text.plain import fold

_PATHS = Statement._fields.index("paths")


class Evidence(IntEnum):
    """What ties a statement to the files or the change in hand. The strongest comes first."""

    # The change takes out what its commit did.
    UNDONE = auto()
    # It is a line of a record whose commit wrote the changed lines.
    WROTE_THE_LINES = auto()
    # It is the message of a commit that explains the changed lines.
    EXPLAINS_THE_LINES = auto()
    # It names code that the change adds or removes.
    NAMES_THE_CHANGE = auto()
    PINNED = auto()
    # A person gave it paths that cover the file.
    AIMED_HERE = auto()
    # It names the file, its kind, or something that it defines.
    NAMES_THE_FILE = auto()
    # It is a line of a record whose commit changed the file.
    COMMITTED_WITH_THE_FILE = auto()
    MATCHES_THE_TASK = auto()
    # It is in the brief of a file that the task names.
    OF_A_NAMED_FILE = auto()
    # A person added it for the file's scope, or for the whole project.
    ADDED_FOR_ALL = auto()
    # A document gives it for a folder, a glob or the project, and gives few others for that.
    ONE_OF_A_FEW = auto()
    # It was written for another agent, which would have loaded it here.
    MEANT_FOR_AGENTS = auto()
    REVERTED_HERE = auto()
    LEFT_UNTESTED = auto()
    FIXED_THE_FILE = auto()
    # These three are no evidence by themselves.
    NEAR_THE_LINES = auto()
    NAMES_ITS_CODE = auto()
    IN_SCOPE = auto()


class Candidate(NamedTuple):
    """A statement that a brief could tell."""

    statement: Statement
    evidence: Evidence
    # The chances that it concerns the file, and that it is still worth knowing.
    fit: float = 1.0
    lasts: float = 1.0
    # Why only `--all` shows it. It is empty while nothing speaks against it.
    hidden_because: str = ""
    # What the reader should know besides, such as where it holds.
    note: str = ""
    # How many of the lines in hand its commit wrote.
    lines_written: int = 0
    # If its commit's code has left the file, the names by which that code would be recognised.
    lost_names: Sequence[str] = ()

    @property
    def score(self) -> float:
        """Order the candidates that have the same evidence. The highest comes first."""
        return self.fit * self.lasts

    def hidden(self, reason: str) -> "Candidate":
        """Return it hidden. If it is so already, the first reason stays."""
        return self._replace(hidden_because=self.hidden_because or reason)

    def noted(self, note: str | None) -> "Candidate":
        return self._replace(note=", ".join(filter(None, [self.note, note])))


def restored(row: Sequence[Any]) -> Candidate:
    """Rebuild a candidate from the JSON in which it was cached."""
    fields, evidence, *others = row
    paths = tuple(fields[_PATHS])
    statement = Statement._make([*fields[:_PATHS], paths, *fields[_PATHS + 1 :]])
    return Candidate(statement, Evidence(evidence), *others)


def wording_of(text: str) -> str:
    """Return a form of the text that is equal for statements which are worded alike."""
    return fold(text).rstrip(".。")


def key_of(text: str) -> str:
    """Return a short stand-in for `wording_of`."""
    wording = wording_of(text).encode(errors="replace")
    return f"{zlib.crc32(wording):08x}{len(wording):x}"
