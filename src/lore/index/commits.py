"""Look up commits, and the files that they changed, through renames."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lore.git.process import arrival_stamp, decode_path
from lore.git.repo import Repo
from lore.index.schema import LISTED, TEXT_END, Database, listed
from lore.text.globs import ancestors, covers

_FOREVER = 1 << 62
_IN_PERIODS = """json_each(?) AS period CROSS JOIN changes
    ON changes.path_id = json_extract(period.value, '$[0]')
    AND changes.depth >= json_extract(period.value, '$[1]')
    AND changes.depth < json_extract(period.value, '$[2]')"""


class RevertCommit(NamedTuple):
    time: int
    depth: int
    hash: str
    commit_id: int
    # Of what it reverted.
    subject: str


class NamePeriod(NamedTuple):
    """The time in which a name stood for one file.

    It ends when the name, having been renamed away, is taken again. An edit on a branch that had
    not yet seen the rename still falls in the old period, so it follows the file, as git's merge
    makes the edit itself do.
    """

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


def depths(db: Database, hashes: Iterable[str]) -> dict[str, int]:
    """Return the depth of each of these commits that HEAD reaches."""
    sql = f"SELECT hash, depth FROM commits WHERE hash IN {LISTED}"
    return dict(db.execute(sql, [listed(hashes)]))


def count(db: Database) -> int:
    """Return about how many commits HEAD reaches, without reading them all."""
    return int(db.value("SELECT max(id) FROM commits") or 0)


def rows(db: Database, hashes: Iterable[str]) -> list[int]:
    return db.column(f"SELECT id FROM commits WHERE hash IN {LISTED}", listed(hashes))


def starting_with(db: Database, prefix: str) -> list[str]:
    return db.column("SELECT hash FROM commits WHERE hash GLOB ? ORDER BY hash", f"{prefix}*")


def revert_of(db: Database, commit: str) -> tuple[str, str | None] | None:
    """Return the subject and, if known, the hash of what a commit reverted."""
    sql = """SELECT reverts.subject, target.hash FROM commits AS own
        JOIN reverts ON commit_id = own.id LEFT JOIN commits AS target ON target.id = target_id
        WHERE own.hash = ? AND reverts.subject IS NOT NULL"""
    found: tuple[str, str | None] | None = db.execute(sql, [commit]).fetchone()
    return found


def total(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM commits"))


def reverted_by(db: Database, hashes: Iterable[str]) -> list[tuple[int, str]]:
    """Return each revert among these commits, by row, with the hash of what it reverted."""
    sql = f"""SELECT commit_id, target.hash FROM commits AS own
        JOIN reverts ON commit_id = own.id JOIN commits AS target ON target.id = target_id
        WHERE own.hash IN {LISTED} AND reverts.subject IS NOT NULL ORDER BY own.depth"""
    return db.execute(sql, [listed(hashes)]).fetchall()


def later_subjects(db: Database, depth: int, holding: str) -> Iterator[str]:
    # SQLite folds only ASCII, so other text is left for the caller to compare.
    needle = holding.lower() if holding.isascii() else ""
    sql = "SELECT subject FROM commits WHERE depth > ? AND instr(lower(subject), ?)"
    return (subject for (subject,) in db.execute(sql, [depth, needle]))


def oversized(db: Database) -> list[str]:
    sql = "SELECT hash FROM oversized CROSS JOIN commits ON id = commit_id ORDER BY hash"
    return db.column(sql)


def lasting_reverts(db: Database, commit_ids: Iterable[int] | None = None) -> list[RevertCommit]:
    """Return the reverts, except those of other reverts and of work that was done again."""
    among = "1" if commit_ids is None else f"reverts.commit_id IN {LISTED}"
    rows = db.execute(
        f"""SELECT time, depth, hash, commit_id, reverts.subject
        FROM reverts CROSS JOIN commits AS own ON own.id = commit_id
        WHERE {among} AND reverts.subject NOT LIKE 'Revert "%'
        AND NOT EXISTS (SELECT 1 FROM reverts AS prior WHERE prior.commit_id = reverts.target_id)
        AND NOT EXISTS (
            SELECT 1 FROM commits AS again WHERE +again.depth > own.depth AND (
                again.subject = reverts.subject OR again.subject
                BETWEEN reverts.subject || ' (#' AND reverts.subject || ' (#{TEXT_END}'))""",
        [] if commit_ids is None else [listed(commit_ids)],
    )
    return list(map(RevertCommit._make, rows))


def losses(db: Database) -> list[str]:
    """Return what the answers lose. A commit from before the first record loses nothing."""
    return db.column(
        """SELECT DISTINCT loss FROM gaps CROSS JOIN commits ON id = commit_id
        WHERE depth >= ? OR id IN (SELECT commit_id FROM reverts) ORDER BY loss""",
        db.state("floor"),
    )


def may_be_filled(db: Database, repo: Repo) -> bool:
    """Say whether objects have arrived that may tell more about some commits."""
    awaited = db.state("awaited")
    if awaited is None:
        return False
    return bool(db.state("arrivals") != arrival_stamp(repo.common_dir, awaited.split()))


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
        """Return every indexed name in a folder. Some may be of commits that are gone."""
        start = _stored(folder) + "/" if folder else ""
        sql = "SELECT path, id FROM paths WHERE path BETWEEN ? AND ?"
        return dict(self._db.execute(sql, [start, start + TEXT_END]))

    def has_history(self, path_ids: Iterable[int]) -> bool:
        """Say whether a record or a revert, or any commit since the first record, changed one."""
        sql = f"""SELECT 1 FROM changes WHERE path_id IN {LISTED}
            AND (depth >= ? OR +commit_id IN (SELECT commit_id FROM reverts)) LIMIT 1"""
        return bool(self._db.value(sql, listed(path_ids), self._db.state("floor")))

    def period_at(self, path_id: int, depth: int = _FOREVER) -> NamePeriod:
        """Return the file that had this name at a depth, by default the last to have it."""
        cuts = self._cuts_of(path_id)
        at = bisect_right(cuts, depth)
        edges = [0, *cuts, _FOREVER]
        return NamePeriod(path_id, edges[at], edges[at + 1])

    def all_periods(self, path_id: int) -> list[NamePeriod]:
        return [self.period_at(path_id, depth) for depth in [0, *self._cuts_of(path_id)]]

    def renamed_to(self, period: NamePeriod) -> list[NamePeriod]:
        moves = self._during(period, "Xx")
        # A merge repeats its branch's renames. Its own count only where there are no others.
        moves = [move for move in moves if move.status == "X"] or moves
        return [self.period_at(move.other_id, move.depth) for move in moves]

    def renamed_from(self, period: NamePeriod) -> list[NamePeriod]:
        sources = (self.period_at(move.other_id, move.depth) for move in self._during(period, "Rr"))
        return [source for source in sources if period in self.renamed_to(source)]

    def with_earlier_names(self, periods: Iterable[NamePeriod]) -> set[NamePeriod]:
        return _closure(periods, self.renamed_from)

    def with_later_names(self, periods: Iterable[NamePeriod]) -> set[NamePeriod]:
        return _closure(periods, self.renamed_to)

    def records_touching(self, periods: Iterable[NamePeriod]) -> set[str]:
        """Return the records whose commits changed these files, and that claim no others."""
        sql = f"""SELECT identity FROM {_IN_PERIODS} AND has_record = 1
            CROSS JOIN copies ON copies.commit_id = changes.commit_id AND has_claims = 0"""
        return set(self._db.column(sql, listed(periods)))

    def touches(self, periods: Iterable[NamePeriod]) -> Touches:
        asked = [listed(periods)]
        sql = f"SELECT depth, commit_id, status FROM {_IN_PERIODS} AND has_record = 1"
        rows = self._db.execute(sql, asked).fetchall()
        if not rows:
            return Touches("", "", [], [])
        sql = f"SELECT count(*), max(depth), commit_id FROM {_IN_PERIODS} AND has_record IN (0, 1)"
        count, _, newest = self._db.execute(sql, asked).fetchone()
        least = min(rows)[0]
        oldest = min(self._hash_of(row[1]) for row in rows if row[0] == least)
        edits = [row[1] for row in rows if row[2] in "AM"]
        others = [row[1] for row in rows if row[2] not in "AM"]
        return Touches(oldest, f"{count} {self._hash_of(newest)}", edits, others)

    def has_claims(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM claims LIMIT 1"))

    def records_claiming(self, paths: Iterable[str], lineage: Iterable[NamePeriod]) -> set[str]:
        """Return the records whose `Applies-to` covers a path, or a name that it had by then."""
        held = [(path, _FOREVER) for path in paths]
        for period in lineage:
            if moves := self._during(period, "Xx"):
                held.append((self.path_of(period.path_id), moves[-1].depth))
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

    def reverts_touching(self, periods: Iterable[NamePeriod]) -> list[int]:
        sql = f"""SELECT changes.commit_id FROM {_IN_PERIODS}
            CROSS JOIN reverts ON reverts.commit_id = changes.commit_id"""
        return self._db.column(sql, listed(periods))

    def changed_by(self, commit_ids: Iterable[int]) -> dict[int, dict[str, int]]:
        """Return the names that each commit changed, with their ids."""
        found: dict[int, dict[str, int]] = {}
        for commit_id, path, path_id in self._db.execute(
            f"""SELECT commit_id, path, id FROM changes CROSS JOIN paths ON id = path_id
            WHERE commit_id IN {LISTED}""",
            [listed(commit_ids)],
        ):
            found.setdefault(commit_id, {})[path] = path_id
        return found

    def edit_depths(self, period: NamePeriod) -> list[int]:
        """Return the depth of each commit to a file under one name. Merges are not edits."""
        sql = """SELECT depth FROM changes
            WHERE path_id = ? AND depth >= ? AND depth < ? AND status IN ('A', 'M', 'R', 'D', 'T')
            ORDER BY depth"""
        return self._db.column(sql, *period)

    def _hash_of(self, commit_id: int) -> str:
        return str(self._db.value("SELECT hash FROM commits WHERE id = ?", commit_id))

    def _during(self, period: NamePeriod, statuses: str) -> list[_Naming]:
        return [
            naming
            for naming in self._namings_of(period.path_id)
            if naming.status in statuses and period.start <= naming.depth < period.end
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
        """Return the depths at which the name was taken again after a rename."""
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


def _closure(
    start: Iterable[NamePeriod], step: Callable[[NamePeriod], list[NamePeriod]]
) -> set[NamePeriod]:
    found = set(start)
    queue = list(found)
    while queue:
        fresh = set(step(queue.pop())) - found
        found |= fresh
        queue += fresh
    return found
