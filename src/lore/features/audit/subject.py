"""An entry under audit, and the part of the project that it speaks of."""

from collections.abc import Iterable
from functools import cached_property
from typing import Protocol, TypeVar

from lore.features.audit.mentions import Mention, Reading
from lore.formats.bank.entry import Entry
from lore.scan.facts import Spot
from lore.text.globs import is_within


class _Fact(Protocol):
    @property
    def spot(self) -> Spot: ...


F = TypeVar("F", bound=_Fact)


class Subject:
    """`folders` holds the folders of the entry's scope. It is empty for the whole project."""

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
        """Whether a manifest or a settings file is in its scope, or above it."""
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
