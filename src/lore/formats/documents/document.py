"""What a document holds, and what a reader of one family of documents must provide."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol


class Passage(NamedTuple):
    """One rule or decision, in the document's own words."""

    line: int
    text: str
    # The ADR's title, or the heading above a rule.
    title: str = ""
    # Globs as in a `.gitignore` at the root. With none, it holds everywhere.
    paths: tuple[str, ...] = ()
    # Why it does not hold, such as `superseded`, `rejected` or `proposed`.
    ended: str | None = None
    # What replaced it, as `file:line`.
    successor: str | None = None
    # What a reader should know, such as that a later ADR replaced a part.
    note: str | None = None
    # The agents that load these very words by themselves, from any file. Readers leave it empty.
    known_to: str = ""


class Document(NamedTuple):
    # `adr`, `rules`, `guide`, or `on demand` for rules that their platform loads only when asked.
    genre: str
    passages: Sequence[Passage] = ()
    # Why the file, or a part of it, was left out. `doctor` shows these.
    problems: Sequence[str] = ()
    # The agents that load it by themselves, as keys of `platforms.agents.AGENTS`.
    loaded_by: Sequence[str] = ()


class Project(NamedTuple):
    """What a reader may know of the project around the documents. Paths are from the root."""

    files: Collection[str]
    folders: Collection[str]
    # The text of a small settings file, such as `.adr-dir`. It is empty if there is none.
    text: Callable[[str], str]
    # For each document that is a symbolic link, the file that it leads to.
    links: Mapping[str, str]


class Family(Protocol):
    """A module that reads one family of documents."""

    def find(self, project: Project) -> list[str]:
        """The family's files, known by their names and places."""

    def read(self, path: str, text: str) -> Any:
        """All that this one file says, as JSON values. It is kept until the file changes."""

    def imports(self, path: str, reading: Any) -> Sequence[str]:
        """The other files that are read as a part of this one."""

    def settle(self, readings: Mapping[str, Any], project: Project) -> Mapping[str, Document]:
        """Work out what depends on other files, such as which ADR replaced which."""
