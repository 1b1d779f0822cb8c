"""Add commits to the index, with their records, their reverts and the files that they changed."""

import json
import os
import threading
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Self

from lore.git.log import RawCommit, is_oversized, stream_commits
from lore.git.renames import Diffs, diff_commits
from lore.git.repo import Repo
from lore.index import graph, schema
from lore.index.graph import Stretches
from lore.index.schema import LISTED, TEXT_END, Database, Progress, listed
from lore.sources.records.vocabulary import GUIDANCE, may_hold_memory

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from lore.sources.records.message import Message, Revert
    from lore.sources.records.record import Record

# Git keeps every commit and tree that it reads, so a long history goes to it in parts.
_LARGEST_PART = 5_000
_SMALLEST_PART = 200
_MOST_WORKERS = 4
# Their answers wait in memory until the messages are all read.
_MOST_EARLY_PARTS = 30

# Row id, hash, and parents with spaces between.
Commit = tuple[int, str, str]
_Part = tuple[list[Commit], Diffs]


class ChangeLoader:
    """What a commit with hidden parents changed is unknown, so it is never asked for."""

    def __init__(self, db: Database, repo: Repo, boundary: set[str]) -> None:
        self._db, self._repo, self._boundary = db, repo, boundary
        self._workers = min(os.cpu_count() or 1, _MOST_WORKERS)
        # Until the messages are read, one core is left to the thread that reads them.
        self._cores = threading.Semaphore(max(1, self._workers - 1))
        self._pool: ThreadPoolExecutor | None = None
        self._running: deque[Future[_Part]] = deque()
        self._expected: list[Commit] = []
        self._started: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def expect(self, commits: Iterable[Commit], are_needed: bool) -> None:
        """Let git start on commits while messages are still being read.

        They come newest first, so a record among them shows that all so far are needed.
        """
        if len(self._running) == _MOST_EARLY_PARTS:
            return
        if len(self._expected) < _LARGEST_PART:
            self._expected += (commit for commit in commits if commit[1] not in self._boundary)
        if are_needed and len(self._expected) >= _LARGEST_PART:
            self._start(self._expected)
            self._started.update(commit[0] for commit in self._expected)
            self._expected = []

    def load(self, commit_ids: Iterable[int], progress: Progress) -> None:
        """Store the changes of just these commits, whatever was expected."""
        self._cores.release()
        unwanted, rest, total = self._started, array("q"), 0
        for commit_id in commit_ids:
            total += 1
            if commit_id in unwanted:
                unwanted.remove(commit_id)
            else:
                rest.append(commit_id)
        path_ids = _PathIds(self._db)
        done = 0
        for part, diffs in self._diffs(rest):
            self._store(part, diffs, unwanted, path_ids)
            done += len(part)
            progress("Reading changed files", min(done, total), total)
        self._db.run_script(schema.CHANGE_INDEXES)

    def _store(
        self, part: list[Commit], diffs: Diffs, unwanted: set[int], path_ids: "_PathIds"
    ) -> None:
        sql = f"""SELECT id, depth, EXISTS (SELECT 1 FROM copies WHERE commit_id = commits.id)
            FROM commits WHERE id IN {LISTED}"""
        facts = {row[0]: row for row in self._db.execute(sql, [listed(each[0] for each in part)])}
        rows: list[tuple[int, int, str, int, int, int]] = []
        for (commit_id, _, parents), changes in zip(part, diffs.changes, strict=True):
            is_merge = " " in parents
            _, depth, has_record = facts[commit_id]
            for status, path, old_path, *_ in () if commit_id in unwanted else changes:
                path_id = path_ids[path]
                old_id = path_ids[old_path] if old_path else 0
                letter = status.lower() if is_merge else status
                rows.append((commit_id, path_id, letter, old_id, depth, has_record))
                if old_id:
                    letter = "x" if is_merge else "X"
                    rows.append((commit_id, old_id, letter, path_id, depth, has_record))
        self._db.insert_all("changes", rows)
        gaps = [(part[at][0], gap.loss, " ".join(gap.objects)) for at, gap in diffs.gaps.items()]
        self._db.insert_all("gaps", [gap for gap in gaps if gap[0] not in unwanted])

    def _diffs(self, ids: Sequence[int]) -> Iterator[_Part]:
        if not self._running and len(ids) <= _SMALLEST_PART:
            yield from [self._diff(part)] if (part := self._part(ids)) else ()
            return
        size = max(_SMALLEST_PART, min(_LARGEST_PART, len(ids) // self._workers + 1))
        for start in range(0, len(ids), size):
            if part := self._part(ids[start : start + size]):
                self._start(part)
            while len(self._running) > self._workers:
                yield self._running.popleft().result()
        while self._running:
            yield self._running.popleft().result()

    def _part(self, ids: Sequence[int]) -> list[Commit]:
        sql = f"SELECT id, hash, parents FROM commits WHERE id IN {LISTED}"
        return [row for row in self._db.execute(sql, [listed(ids)]) if row[1] not in self._boundary]

    def _start(self, part: list[Commit]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(self._workers)
        self._running.append(self._pool.submit(self._diff, part))

    def _diff(self, part: list[Commit]) -> _Part:
        lines = [f"{commit} {parents.partition(' ')[0]}".rstrip() for _, commit, parents in part]
        with self._cores:
            return part, diff_commits(self._repo, lines)


class _PathIds(dict[str, int]):
    def __init__(self, db: Database) -> None:
        self._db = db

    def __missing__(self, path: str) -> int:
        self._db.execute("INSERT OR IGNORE INTO paths (path) VALUES (?)", [path])
        self[path] = self._db.value("SELECT id FROM paths WHERE path = ?", path)
        return self[path]


_LONGEST_SUBJECT = 500
# Git keeps every commit that it has walked, so a longer history takes several processes.
_LONGEST_WALK = 300_000
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def load_commits(
    db: Database,
    repo: Repo,
    old_head: str | None,
    first_id: int,
    changes: ChangeLoader,
    progress: Progress,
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
        listed = [row[:3] for row in rows]
        stretches.add(listed)
        changes.expect(listed, bool(found.copies))
        found.save()
        progress("Reading commit messages", next_id - first_id, None)
    db.execute(schema.HASH_INDEX)
    stretches.set_depths(db)
    db.run_script(schema.COMMIT_INDEXES)
    for commit_id, revert in reverts:
        _add_revert(db, commit_id, revert)


def _new_commits(db: Database, repo: Repo, old_head: str | None) -> Iterator[list[RawCommit]]:
    """Batches, each of which the caller stores before it asks for the next."""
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

    def add(self, source: _Source, text: str) -> "list[Revert]":
        message = _parser()(text)
        for position, record in enumerate(message.records):
            self._add_record(source, position, record)
        return message.reverts

    def save(self) -> None:
        self._db.insert_all("copies", self.copies)
        self._db.insert_all("links", self._links)
        self._db.insert_all("claims", self._claims)

    def _add_record(self, source: _Source, position: int, record: "Record") -> None:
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


@cache
def _parser() -> "Callable[[str], Message]":
    # Imported late: most refreshes add only plain commits.
    from lore.sources.records.message import read_message

    return read_message


def _add_revert(db: Database, commit_id: int, revert: "Revert") -> None:
    (node,) = graph.nodes(db, "id = ?", commit_id)
    target = _reverted_commit(db, node, revert)
    subject = revert.subject or (target.subject if target else "")
    rows = [(commit_id, target.id if target else None, subject or None)]
    if target and len(parents := target.parents.split()) > 1:
        kept = next((p for p in parents if p.startswith(revert.mainline)), parents[0])
        rows += [(commit_id, merged.id, None) for merged in graph.only_in(db, parents, [kept])]
    db.executemany("INSERT INTO reverts VALUES (?, ?, ?)", rows)


def _reverted_commit(db: Database, node: graph.Node, revert: "Revert") -> graph.Node | None:
    """The named ancestor or, once a rebase has changed its hash, the nearest with its subject."""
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
