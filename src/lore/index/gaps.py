"""The commits that were read only in part, for lack of objects. They are read again later."""

from lore.git.missing import arrival_stamp
from lore.git.repo import Repo
from lore.index.database import Database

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
