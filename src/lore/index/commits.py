"""Look up commits, whether or not they hold a record."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.git.process import arrival_stamp
from lore.git.repo import Repo
from lore.index.schema import LISTED, TEXT_END, Database, listed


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


# Every query looks for these on disk. More than this many arrive in a pack, which is always seen.
_MOST_AWAITED = 200


def losses(db: Database) -> list[str]:
    """What the answers at this HEAD lose. A commit from before the first record loses nothing."""
    return db.column(
        """SELECT DISTINCT loss FROM gaps CROSS JOIN commits ON id = commit_id
        WHERE depth >= ? OR id IN (SELECT commit_id FROM reverts) ORDER BY loss""",
        db.state("floor"),
    )


def may_be_filled(db: Database, repo: Repo) -> bool:
    awaited = db.state("awaited")
    if awaited is None:
        return False
    return bool(db.state("arrivals") != arrival_stamp(repo.common_dir, awaited.split()))


def reopen(db: Database) -> list[int]:
    """Forget what these commits changed, and return their rows."""
    commit_ids = db.column("SELECT commit_id FROM gaps")
    db.execute("DELETE FROM changes WHERE commit_id IN (SELECT commit_id FROM gaps)")
    db.execute("DELETE FROM gaps")
    return commit_ids


def watch(db: Database, repo: Repo, packs_before: int) -> None:
    """`packs_before` is the `arrival_stamp` of no objects from before the commits were read."""
    rows = db.column("SELECT objects FROM gaps LIMIT ?", _MOST_AWAITED)
    awaited = " ".join(rows).split()[:_MOST_AWAITED]
    db.set_state("awaited", " ".join(awaited) if rows else None)
    if rows:
        stamp = arrival_stamp(repo.common_dir, awaited)
        is_settled = arrival_stamp(repo.common_dir, ()) == packs_before
        db.set_state("arrivals", stamp if is_settled else None)
