"""Bring the index to HEAD, at the cost of the difference."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from lore.cache import VERSION
from lore.git.log import RawCommit, is_oversized, stream_commits
from lore.git.process import arrival_stamp
from lore.git.repo import Repo, cut_points, grafted_roots
from lore.index import commits, graph, schema
from lore.index.graph import Stretches
from lore.index.load_changes import ChangeLoader
from lore.index.schema import LISTED, TEXT_END, Database, listed
from lore.sources.records.message import Revert, read_message
from lore.sources.records.record import Record
from lore.sources.records.vocabulary import GUIDANCE, may_hold_memory

_NO_RECORD = 1 << 60
# Every query looks for these on disk. More than this many arrive in a pack, which is always seen.
_MOST_AWAITED = 200
_LONGEST_SUBJECT = 500
# Git keeps every commit that it has walked, so a longer history takes several processes.
_LONGEST_WALK = 300_000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def refresh(db: Database, repo: Repo, shape: str) -> None:
    """Add the new commits and forget those that are gone, in the caller's write transaction."""
    db.execute("PRAGMA cache_size = -16000")
    is_new = not db.value("PRAGMA user_version")
    # Another shape of the history may change any commit's depth, message or files.
    if is_new or db.state("boundary") != shape or (db.state("head") and not repo.head):
        _start_afresh(db)
        db.set_state("grafted_roots", " ".join(grafted_roots(repo)))
    old_head = db.state("head")

    packs = arrival_stamp(repo.common_dir, ())
    with ChangeLoader(db, repo, cut_points(repo)) as changes:
        first_new = db.value("SELECT coalesce(max(id), 0) + 1 FROM commits")
        _load_commits(db, repo, old_head, first_new, changes)
        if old_head:
            _forget(db, [node.id for node in graph.only_in(db, [old_head], [repo.head])])

        again = set(_reopen_gaps(db) if commits.may_be_filled(db, repo) else ())
        old_floor = db.state("floor") or _NO_RECORD
        floor = _floor(db)
        unread = db.execute(
            """SELECT id FROM commits WHERE id >= :new AND +depth >= :floor
            UNION SELECT id FROM commits WHERE +id < :new AND depth >= :floor AND depth < :old_floor
            UNION SELECT commit_id FROM reverts WHERE commit_id >= :new ORDER BY 1""",
            {"new": first_new, "floor": floor, "old_floor": old_floor},
        )
        fresh = (row[0] for row in unread if row[0] not in again)
        changes.load(chain(fresh, sorted(again)))
    _watch_gaps(db, repo, packs)
    for name, value in (("head", repo.head), ("boundary", shape), ("floor", floor)):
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
    """Return the depth from which file lists matter.

    It is that of the oldest record, less what ran beside it: a branch that forked earlier may have
    renamed the record's files.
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


def _reopen_gaps(db: Database) -> list[int]:
    """Forget what these commits changed, and return their rows."""
    commit_ids = db.column("SELECT commit_id FROM gaps")
    db.execute("DELETE FROM changes WHERE commit_id IN (SELECT commit_id FROM gaps)")
    db.execute("DELETE FROM gaps")
    return commit_ids


def _watch_gaps(db: Database, repo: Repo, packs_before: int) -> None:
    """Note which objects would fill a gap. `packs_before` is a stamp from before the reading."""
    rows = db.column("SELECT objects FROM gaps LIMIT ?", _MOST_AWAITED)
    awaited = " ".join(rows).split()[:_MOST_AWAITED]
    db.set_state("awaited", " ".join(awaited) if rows else None)
    if rows:
        stamp = arrival_stamp(repo.common_dir, awaited)
        is_settled = arrival_stamp(repo.common_dir, ()) == packs_before
        db.set_state("arrivals", stamp if is_settled else None)


def _load_commits(
    db: Database, repo: Repo, old_head: str | None, first_id: int, changes: ChangeLoader
) -> None:
    """Add what HEAD reaches and the index lacks, numbered from `first_id`."""
    reverts: list[tuple[int, Revert]] = []
    next_id, stretches = first_id, Stretches(first_id)
    for batch in _new_commits(db, repo, old_head):
        rows = []
        found = _Records(db)
        for commit, parents, time, author, message in batch:
            subject = message.partition("\n")[0][:_LONGEST_SUBJECT].strip()
            seconds = int(time or 0)
            rows.append((next_id, commit, parents, 0, 0, seconds, subject))
            if is_oversized(message):
                db.execute("INSERT INTO oversized VALUES (?)", [next_id])
            elif may_hold_memory(message):
                source = _Source(next_id, commit, seconds, author)
                reverts += [(next_id, each) for each in found.add(source, message)]
            next_id += 1
        db.insert_all("commits", rows)
        added = [row[:3] for row in rows]
        stretches.add(added)
        changes.expect(added, bool(found.copies))
        found.save()
        db.progress("Reading commit messages", next_id - first_id, None)
    db.execute(schema.HASH_INDEX)
    stretches.set_depths(db)
    db.run_script(schema.COMMIT_INDEXES)
    for commit_id, revert in reverts:
        _add_revert(db, commit_id, revert)


def _new_commits(db: Database, repo: Repo, old_head: str | None) -> Iterator[list[RawCommit]]:
    """Yield batches, each of which the caller stores before it asks for the next."""
    # An old HEAD that git has pruned makes it list everything, and we pass over what we have.
    flags = ["--ignore-missing", f"^{old_head}"] if old_head else []
    tips, may_repeat = [repo.head] if repo.head else [], bool(old_head)
    while tips:
        count = 0
        for batch in stream_commits(repo, [f"--max-count={_LONGEST_WALK}", *flags, *tips]):
            count += len(batch)
            yield [new for new in batch if not graph.by_hash(db, new[0])] if may_repeat else batch
        if count < _LONGEST_WALK:
            return
        db.execute(schema.HASH_INDEX)
        tips, may_repeat = graph.missing_parents(db), True


class _Source(NamedTuple):
    commit_id: int
    hash: str
    time: int
    author: str


class _Records:
    """The records of one batch of commits, on their way into the index."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._first_id = db.value("SELECT coalesce(max(id), 0) + 1 FROM copies")
        self.copies: list[tuple[object, ...]] = []
        self._links: list[tuple[object, ...]] = []
        self._claims: list[tuple[object, ...]] = []

    def add(self, source: _Source, text: str) -> list[Revert]:
        message = read_message(text)
        for position, record in enumerate(message.records):
            self._add_record(source, position, record)
        return message.reverts

    def save(self) -> None:
        self._db.insert_all("copies", self.copies)
        self._db.insert_all("links", self._links)
        self._db.insert_all("claims", self._claims)

    def _add_record(self, source: _Source, position: int, record: Record) -> None:
        commit_id, commit, time, author = source
        copy_id = self._first_id + len(self.copies)
        trailers = [(key, value) for key, value, _ in record.trailers if value]
        claims = record.claims()
        written_id = record.written_id
        guidance_lines = len([key for key, _ in trailers if key in GUIDANCE])
        self.copies.append(
            (
                *(copy_id, commit_id, commit, time, 0, position, record.identity),
                *(written_id or record.lore_id, record.undone, bool(claims), guidance_lines),
                *(not written_id, author, record.scope, record.intent),
                *(_as_json(trailers), record.body, record.searchable),
            )
        )
        for kind, target, line in record.links():
            handle = target[: schema.HANDLE_LENGTH]
            self._links.append((commit_id, copy_id, kind, target, line, handle))
        self._claims += [(commit_id, copy_id, *claim) for claim in claims]


def _add_revert(db: Database, commit_id: int, revert: Revert) -> None:
    (node,) = graph.nodes(db, "id = ?", commit_id)
    target = _reverted_commit(db, node, revert)
    subject = revert.subject or (target.subject if target else "")
    rows = [(commit_id, target.id if target else None, subject or None)]
    if target and len(parents := target.parents.split()) > 1:
        kept = next((p for p in parents if p.startswith(revert.mainline)), parents[0])
        rows += [(commit_id, merged.id, None) for merged in graph.only_in(db, parents, [kept])]
    db.executemany("INSERT INTO reverts VALUES (?, ?, ?)", rows)


def _reverted_commit(db: Database, node: graph.Node, revert: Revert) -> graph.Node | None:
    """Find the named ancestor or, after a rebase, the nearest one with its subject."""
    named = graph.by_hash(db, revert.commit) if revert.commit else None
    if named and graph.is_ancestor(db, named, node):
        return named
    if not revert.subject:
        return None
    titled = graph.nodes(
        db,
        """(subject = ?1 OR subject BETWEEN ?1 || ' (#' AND ?1 || ' (#' || ?2) AND +depth < ?3
        ORDER BY depth DESC, time DESC, hash""",
        *(revert.subject[:_LONGEST_SUBJECT], TEXT_END, node.depth),
    )
    return next((older for older in titled if graph.is_ancestor(db, older, node)), None)
