"""Bring the index to HEAD, at the cost of the difference."""

from itertools import chain

from lore.cache import VERSION
from lore.git.process import arrival_stamp
from lore.git.repo import Repo, cut_points, grafted_roots
from lore.index import commits, graph, schema
from lore.index.load_commits import ChangeLoader, load_commits
from lore.index.schema import LISTED, Database, Progress, listed

_NO_RECORD = 1 << 60


def refresh(db: Database, repo: Repo, boundary: str, progress: Progress) -> None:
    """The caller holds the write transaction."""
    db.execute("PRAGMA cache_size = -16000")
    is_new = not db.value("PRAGMA user_version")
    # Another shape of the history may change any commit's depth, message or files.
    if is_new or db.state("boundary") != boundary or (db.state("head") and not repo.head):
        _start_afresh(db)
        db.set_state("grafted_roots", " ".join(grafted_roots(repo)))
    old_head = db.state("head")

    packs = arrival_stamp(repo.common_dir, ())
    with ChangeLoader(db, repo, cut_points(repo)) as changes:
        first_new = db.value("SELECT coalesce(max(id), 0) + 1 FROM commits")
        load_commits(db, repo, old_head, first_new, changes, progress)
        if old_head:
            _forget(db, [node.id for node in graph.only_in(db, [old_head], [repo.head])])

        again = set(commits.reopen(db) if commits.may_be_filled(db, repo) else ())
        old_floor = db.state("floor") or _NO_RECORD
        floor = _floor(db)
        unread = db.execute(
            """SELECT id FROM commits WHERE id >= :new AND +depth >= :floor
            UNION SELECT id FROM commits WHERE +id < :new AND depth >= :floor AND depth < :old_floor
            UNION SELECT commit_id FROM reverts WHERE commit_id >= :new ORDER BY 1""",
            {"new": first_new, "floor": floor, "old_floor": old_floor},
        )
        fresh = (row[0] for row in unread if row[0] not in again)
        changes.load(chain(fresh, sorted(again)), progress)
    commits.watch(db, repo, packs)
    for name, value in (("head", repo.head), ("boundary", boundary), ("floor", floor)):
        db.set_state(name, value)


def _start_afresh(db: Database) -> None:
    own = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    for table in db.column(own):
        db.execute(f"DROP TABLE {table}")
    db.run_script(schema.TABLES)
    db.execute(f"PRAGMA user_version = {VERSION}")


def _forget(db: Database, commit_ids: list[int]) -> None:
    if not commit_ids:
        return
    gone = listed(commit_ids)
    for table in schema.TABLES_BY_COMMIT:
        db.execute(f"DELETE FROM {table} WHERE commit_id IN {LISTED}", [gone])
    db.execute(f"DELETE FROM commits WHERE id IN {LISTED}", [gone])


def _floor(db: Database) -> int:
    """The depth from which file lists matter: that of the oldest record, less what ran beside it.

    A branch that forked earlier may have renamed the record's files.
    """
    oldest_id = db.value("SELECT commit_id FROM copies ORDER BY depth, identity LIMIT 1")
    if oldest_id is None:
        return _NO_RECORD
    (oldest,) = graph.nodes(db, "id = ?", oldest_id)
    beside = graph.nodes(db, "depth = ?", oldest.depth) + graph.nodes(
        db, "fork < depth - 1 AND fork < ?1 AND +depth > ?1", oldest.depth
    )
    tips = [
        parent.hash
        for node in beside
        for commit in node.parents.split()
        if (parent := graph.by_hash(db, commit)) and parent.depth < oldest.depth
    ]
    beside += graph.only_in(db, tips, [oldest.hash])
    return min(oldest.depth, *(node.fork + 1 for node in beside))
