"""Look up commits, whether or not they hold a record."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.index.database import LISTED, TEXT_END, Database, listed


class RevertCommit(NamedTuple):
    time: int
    depth: int
    hash: str
    commit_id: int
    # Of what it reverted.
    subject: str


def depths(db: Database, hashes: Iterable[str]) -> dict[str, int]:
    """The depth of each of these commits that HEAD reaches."""
    sql = f"SELECT hash, depth FROM commits WHERE hash IN {LISTED}"
    return dict(db.execute(sql, [listed(hashes)]))


def rows(db: Database, hashes: Iterable[str]) -> list[int]:
    return db.column(f"SELECT id FROM commits WHERE hash IN {LISTED}", listed(hashes))


def revert_of(db: Database, commit: str) -> tuple[str, str | None] | None:
    """If the commit is a revert: the subject of what it reverted and, if known, its hash."""
    sql = """SELECT reverts.subject, target.hash FROM commits AS own
        JOIN reverts ON commit_id = own.id LEFT JOIN commits AS target ON target.id = target_id
        WHERE own.hash = ? AND reverts.subject IS NOT NULL"""
    found: tuple[str, str | None] | None = db.execute(sql, [commit]).fetchone()
    return found


def total(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM commits"))


def reverted_by(db: Database, hashes: Iterable[str]) -> list[tuple[int, str]]:
    """Each revert among these commits, by row, with the hash of what it reverted."""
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
    """Reverts among these commits, except of other reverts and of work that was done again."""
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
