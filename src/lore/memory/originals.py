"""Find the statement in a document that an entry's `#source:FILE@MARK` tag names.

The mark is a checksum of the statement's words, so the tag still fits when lines move.
"""

import os
import re
import zlib
from functools import cache, cached_property
from typing import NamedTuple

from lore.git.repo import Repo
from lore.index import statements
from lore.index.schema import Database
from lore.statement import Statement
from lore.text.plain import fold


class Copy(NamedTuple):
    """An entry, and the mark of the statement that it was copied from."""

    entry: Statement
    mark: str
    # Why it has ended, as words that follow the entry's name. It is empty while it holds.
    withdrawal: str


def mark_of(text: str) -> str:
    """Return the checksum of a statement's words. It is stored, so the recipe must not change."""
    words = " ".join(re.sub("[*`]", "", fold(text)).split()).rstrip(".")
    return f"{zlib.crc32(words.encode(errors='replace')):08x}"


def source_of(original: Statement) -> str:
    """Return the value of the `#source` tag for a copy of this statement."""
    return f"{original.file}@{mark_of(original.text)}"


def is_document_source(source: str | None) -> bool:
    return "@" in (source or "")


class Documents:
    """What the documents state now, and which of them cannot be asked."""

    def __init__(self, repo: Repo, db: Database) -> None:
        self._repo, self._db = repo, db
        self._notes = statements.notes(db, "document")
        self._in_file = cache(lambda file: _by_mark(statements.of_unit(db, "document", file)))

    @cached_property
    def unread(self) -> dict[str, str]:
        """For each document that cannot be read, a warning that names it."""
        return {
            file: f"{file} cannot be read, so its rules are left out: {problems[0]}"
            for file, (genre, problems) in self._notes.items()
            if problems and not genre
        }

    def is_in_doubt(self, file: str) -> bool:
        """Say whether the file cannot be read, or may be imported by one that cannot."""
        if file in self._notes:
            return file in self.unread
        return bool(self.unread) and os.path.lexists(self._repo.on_disk(file))

    def marked(self, mark: str) -> list[Statement]:
        """Return the statements with these words, in any document."""
        return self._everywhere.get(mark, [])

    def trace(self, entry: Statement) -> Copy:
        """Work out whether a document still states what a tagged entry copies."""
        file, _, mark = (entry.promoted_from or "").rpartition("@")
        found = self._in_file(file).get(mark) or self._moved(entry, file, mark)
        if self.is_in_doubt(file) or any(not each.ended for each in found):
            withdrawal = ""
        elif found:
            withdrawal = f"is a copy of {found[0].ref}, which is {fate_of(found[0])}"
        else:
            withdrawal = f"is a copy of a rule in {file}, which no longer states it"
        return Copy(entry, mark, withdrawal)

    def _moved(self, entry: Statement, file: str, mark: str) -> list[Statement]:
        """Find the statement in another file. The same words for other paths are another rule."""
        is_renamed = file not in self._notes
        return [
            each
            for each in self.marked(mark)
            if is_renamed or not each.paths or set(each.paths) == set(entry.paths)
        ]

    @cached_property
    def _everywhere(self) -> dict[str, list[Statement]]:
        return _by_mark(statements.every(self._db, "document"))


def fate_of(ended: Statement) -> str | None:
    return f"superseded by {ended.successor}" if ended.successor else ended.ended


def _by_mark(found: list[Statement]) -> dict[str, list[Statement]]:
    groups: dict[str, list[Statement]] = {}
    for each in found:
        groups.setdefault(mark_of(each.text), []).append(each)
    return groups
