"""The links between entries and documents, worked out once for each state of the sources."""

from typing import NamedTuple

from lore.git.repo import Repo
from lore.index import statements
from lore.index.database import Database
from lore.index.kept import keep, load_kept


class Copy(NamedTuple):
    """The entry at `file` and `line` repeats the document's statement `original`."""

    file: str
    line: int
    entry_id: str
    # It has no check and no pin, so it adds nothing to the original.
    is_plain: bool
    original: str
    ended: str | None
    successor: str | None

    @property
    def withdrawal(self) -> str:
        fate = f"superseded by {self.successor}" if self.successor else self.ended
        return f"is a copy of {self.original}, which is {fate}"


def load_copies(repo: Repo, db: Database) -> list[Copy]:
    if not {"bank", "document"} <= set(statements.sources_with_units(db)):
        return []
    stamp, kept = db.state("sources"), load_kept(repo, "documents", "copies")
    if kept and kept[0] == stamp:
        return list(map(Copy._make, kept[1]))
    from lore.memory.copy_links import find_links

    found = [
        Copy(e.file, e.line, e.ref, not (e.has_checks or e.is_pinned), o.ref, o.ended, o.successor)
        for e, o in find_links(repo, db)
    ]
    keep(repo, "documents", "copies", [stamp, found])
    return found
