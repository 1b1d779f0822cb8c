"""Follow files through renames, and find what touched them.

A name can serve several files in turn. Each turn is a `Tenure`: it ends when the name, having been
renamed away, is taken again. An edit on a branch that had not yet seen the rename still falls in
the old tenure, so it follows the file, as git's merge makes the edit itself do.
"""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from lore.git.process import decode_path
from lore.index.schema import LISTED, TEXT_END, Database, listed
from lore.text.globs import ancestors, covers

_FOREVER = 1 << 62


class Tenure(NamedTuple):
    path_id: int
    # In depths: from `start`, up to but not including `end`.
    start: int
    end: int


class Touches(NamedTuple):
    """The commits with records that changed a file."""

    # The hash of the first; empty if there is none.
    oldest: str
    # It differs once any commit, with a record or without, has changed the file.
    state: str
    # By row: those that wrote to it, and the merges, renames and deletions.
    edits: list[int]
    others: list[int]


class _Naming(NamedTuple):
    depth: int
    status: str
    other_id: int


_IN_TENURES = """json_each(?) AS tenure CROSS JOIN changes
    ON changes.path_id = json_extract(tenure.value, '$[0]')
    AND changes.depth >= json_extract(tenure.value, '$[1]')
    AND changes.depth < json_extract(tenure.value, '$[2]')"""


class Files:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._namings: dict[int, list[_Naming]] = {}
        self._cuts: dict[int, list[int]] = {}

    def id_of(self, path: str) -> int | None:
        found: int | None = self._db.value("SELECT id FROM paths WHERE path = ?", _stored(path))
        return found

    def path_of(self, path_id: int) -> str:
        return str(self._db.value("SELECT path FROM paths WHERE id = ?", path_id))

    def below(self, folder: str) -> dict[str, int]:
        """Every indexed name in a folder. Some may be of commits that are gone."""
        start = _stored(folder) + "/" if folder else ""
        sql = "SELECT path, id FROM paths WHERE path BETWEEN ? AND ?"
        return dict(self._db.execute(sql, [start, start + TEXT_END]))

    def has_history(self, path_ids: Iterable[int]) -> bool:
        """Whether a record or a revert, or any commit since the first record, changed one."""
        sql = f"""SELECT 1 FROM changes WHERE path_id IN {LISTED}
            AND (depth >= ? OR +commit_id IN (SELECT commit_id FROM reverts)) LIMIT 1"""
        return bool(self._db.value(sql, listed(path_ids), self._db.state("floor")))

    def tenure_at(self, path_id: int, depth: int = _FOREVER) -> Tenure:
        """The file that had this name at a depth; by default the last to have it."""
        cuts = self._cuts_of(path_id)
        at = bisect_right(cuts, depth)
        return Tenure(path_id, cuts[at - 1] if at else 0, cuts[at] if at < len(cuts) else _FOREVER)

    def all_tenures(self, path_id: int) -> list[Tenure]:
        return [self.tenure_at(path_id, depth) for depth in [0, *self._cuts_of(path_id)]]

    def renamed_to(self, tenure: Tenure) -> list[Tenure]:
        moves = self._during(tenure, "Xx")
        # A merge repeats its branch's renames. Its own count only where there are no others.
        moves = [move for move in moves if move.status == "X"] or moves
        return [self.tenure_at(move.other_id, move.depth) for move in moves]

    def renamed_from(self, tenure: Tenure) -> list[Tenure]:
        sources = (self.tenure_at(move.other_id, move.depth) for move in self._during(tenure, "Rr"))
        return [source for source in sources if tenure in self.renamed_to(source)]

    def with_earlier_names(self, tenures: Iterable[Tenure]) -> set[Tenure]:
        return _closure(tenures, self.renamed_from)

    def with_later_names(self, tenures: Iterable[Tenure]) -> set[Tenure]:
        return _closure(tenures, self.renamed_to)

    def records_touching(self, tenures: Iterable[Tenure]) -> set[str]:
        """Identities of the records whose commits changed these files, and that claim no others."""
        sql = f"""SELECT identity FROM {_IN_TENURES} AND has_record = 1
            CROSS JOIN copies ON copies.commit_id = changes.commit_id AND has_claims = 0"""
        return set(self._db.column(sql, listed(tenures)))

    def touches(self, tenures: Iterable[Tenure]) -> Touches:
        asked = [listed(tenures)]
        sql = f"SELECT depth, commit_id, status FROM {_IN_TENURES} AND has_record = 1"
        rows = self._db.execute(sql, asked).fetchall()
        if not rows:
            return Touches("", "", [], [])
        sql = f"SELECT count(*), max(depth), commit_id FROM {_IN_TENURES} AND has_record IN (0, 1)"
        count, _, newest = self._db.execute(sql, asked).fetchone()
        least = min(rows)[0]
        oldest = min(self._hash_of(row[1]) for row in rows if row[0] == least)
        edits = [row[1] for row in rows if row[2] in "AM"]
        others = [row[1] for row in rows if row[2] not in "AM"]
        return Touches(oldest, f"{count} {self._hash_of(newest)}", edits, others)

    def has_claims(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM claims LIMIT 1"))

    def records_claiming(self, paths: Iterable[str], lineage: Iterable[Tenure]) -> set[str]:
        """Identities of the records whose `Applies-to` covers a path, or a name it had by then."""
        held = [(path, _FOREVER) for path in paths]
        for tenure in lineage:
            if moves := self._during(tenure, "Xx"):
                held.append((self.path_of(tenure.path_id), moves[-1].depth))
        by_folder: dict[str, list[tuple[str, int]]] = {}
        for path, until in held:
            for folder in ancestors(path):
                by_folder.setdefault(folder, []).append((path, until))
        rows = self._db.execute(
            f"""SELECT identity, depth, folder, pattern FROM claims
            CROSS JOIN copies ON copies.id = copy_id WHERE folder IN {LISTED}""",
            [listed(by_folder)],
        )
        return {
            identity
            for identity, depth, folder, pattern in rows
            if any(depth <= until and covers(pattern, path) for path, until in by_folder[folder])
        }

    def reverts_touching(self, tenures: Iterable[Tenure]) -> list[int]:
        sql = f"""SELECT changes.commit_id FROM {_IN_TENURES}
            CROSS JOIN reverts ON reverts.commit_id = changes.commit_id"""
        return self._db.column(sql, listed(tenures))

    def changed_by(self, commit_ids: Iterable[int]) -> dict[int, dict[str, int]]:
        """The names that each commit changed, with their ids."""
        found: dict[int, dict[str, int]] = {}
        for commit_id, path, path_id in self._db.execute(
            f"""SELECT commit_id, path, id FROM changes CROSS JOIN paths ON id = path_id
            WHERE commit_id IN {LISTED}""",
            [listed(commit_ids)],
        ):
            found.setdefault(commit_id, {})[path] = path_id
        return found

    def edit_depths(self, tenure: Tenure) -> list[int]:
        """The depth of each commit to a file under one name, in order. Merges are not edits."""
        sql = """SELECT depth FROM changes
            WHERE path_id = ? AND depth >= ? AND depth < ? AND status IN ('A', 'M', 'R', 'D', 'T')
            ORDER BY depth"""
        return self._db.column(sql, *tenure)

    def _hash_of(self, commit_id: int) -> str:
        return str(self._db.value("SELECT hash FROM commits WHERE id = ?", commit_id))

    def _during(self, tenure: Tenure, statuses: str) -> list[_Naming]:
        return [
            naming
            for naming in self._namings_of(tenure.path_id)
            if naming.status in statuses and tenure.start <= naming.depth < tenure.end
        ]

    def _namings_of(self, path_id: int) -> list[_Naming]:
        if path_id not in self._namings:
            rows = self._db.execute(
                """SELECT depth, status, other_id FROM changes
                WHERE path_id = ? AND status IN ('A', 'R', 'X', 'r', 'x')
                AND depth >= (SELECT value FROM state WHERE name = 'floor')""",
                [path_id],
            )
            self._namings[path_id] = sorted(map(_Naming._make, rows))
        return self._namings[path_id]

    def _cuts_of(self, path_id: int) -> list[int]:
        """The depths at which the name was taken again after a rename."""
        if path_id not in self._cuts:
            cuts = self._cuts[path_id] = []
            vacant = False
            for naming in self._namings_of(path_id):
                if vacant and naming.status in "AR":
                    cuts.append(naming.depth)
                    vacant = False
                elif naming.status == "X":
                    vacant = True
        return self._cuts[path_id]


def _stored(path: str) -> str:
    return decode_path(os.fsencode(path))


def _closure(start: Iterable[Tenure], step: Callable[[Tenure], list[Tenure]]) -> set[Tenure]:
    found = set(start)
    queue = list(found)
    while queue:
        fresh = set(step(queue.pop())) - found
        found |= fresh
        queue += fresh
    return found
