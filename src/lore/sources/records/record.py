"""One decision as a commit message states it, and the ids that follow from its text."""

import re
from hashlib import sha256
from typing import NamedTuple

from lore.sources.records.vocabulary import LINKS, STATEMENTS, split_line_ref
from lore.text.globs import fixed_folder, rooted
from lore.text.plain import searchable

_ID = r"(?:[0-9a-f]{7,64}|r-[a-z0-9][a-z0-9_-]*)(?:\.[0-9]{1,9})?"
# One id or several, and perhaps a remark: `a1b2c3d4, b2c3d4e5 (the retry rules)`.
_ID_LIST = re.compile(
    rf"({_ID}(?:(?:[,;] ?| |,? and ){_ID})*+)(?:\.| \(.*| [-–—|] .*)?", re.IGNORECASE
)


class Trailer(NamedTuple):
    key: str
    value: str
    # The value before `high, because ...` became `high`; what a rewritten message keeps.
    written: str


class Link(NamedTuple):
    kind: str
    target: str
    line: int | None


class Record(NamedTuple):
    intent: str
    body: str
    # In message order, empty values included.
    trailers: tuple[Trailer, ...]
    # A later section of the same squashed message reverted it.
    undone: bool = False
    # It is written in another tool's dialect, which lore reads but never rewrites.
    is_foreign: bool = False

    def values(self, key: str) -> list[str]:
        return [value for each, value, _ in self.trailers if each == key and value]

    def statements(self) -> list[str]:
        return [f"{key}: {value}" for key, value, _ in self.trailers if value and key in STATEMENTS]

    @property
    def written_id(self) -> str | None:
        return next(iter(self.values("Lore-id")), None)

    @property
    def derived_id(self) -> str:
        """Return the id that follows from the text. People cite it, so it can never change."""
        return _digest([without_pull_number(self.intent), *self.statements()])[:8]

    @property
    def lore_id(self) -> str:
        return self.written_id or self.derived_id

    @property
    def identity(self) -> str:
        """Return a key that copies of one record share, unlike records that only share an id.

        The intent is left out where the statements can tell, as a merge or squash retitles.
        """
        content = self.statements() or [without_pull_number(self.intent)]
        return _digest([self.lore_id, *content])[:20]

    @property
    def scope(self) -> str:
        """Return the `auth` of `fix(auth): ...`."""
        found = re.match(r"\w+\(([^()]*)\)!?:", self.intent)
        return found[1].strip() if found else ""

    @property
    def searchable(self) -> str:
        return searchable(self.intent, self.body, (found.value for found in self.trailers))

    def claims(self) -> list[tuple[str, str]]:
        """Return each `Applies-to` pattern, after the part of it that holds no wildcard."""
        patterns = [rooted(pattern) for pattern in self.values("Applies-to")]
        return [(fixed_folder(pattern), pattern) for pattern in patterns]

    def links(self) -> list[Link]:
        """Return the references that are shaped like ids or hashes. The rest are only text."""
        return [
            Link(key, *split_line_ref(ref))
            for key, value, _ in self.trailers
            if key in LINKS
            for ref in ids_in(value)
        ]


def ids_in(value: str) -> list[str]:
    listed = _ID_LIST.fullmatch(value)
    return re.findall(_ID, listed[1].lower()) if listed else []


def without_pull_number(subject: str) -> str:
    return re.sub(r" \(#\d+\)$", "", " ".join(subject.split()))


def _digest(lines: list[str]) -> str:
    return sha256("\n".join(lines).encode()).hexdigest()
