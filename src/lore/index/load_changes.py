"""Add the files that commits changed to the index, with several git processes at once."""

import os
import threading
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from lore.git.renames import Diffs, diff_commits
from lore.git.repo import Repo
from lore.index import schema
from lore.index.schema import LISTED, Database, listed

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
    """Stores what commits changed, except those in `boundary`, whose parents are hidden."""

    def __init__(self, db: Database, repo: Repo, boundary: set[str]) -> None:
        self._db, self._repo, self._boundary = db, repo, boundary
        self._workers = min(os.cpu_count() or 1, _MOST_WORKERS)
        # Until the messages are read, one core is left to the thread that reads them.
        self._cores = threading.Semaphore(max(1, self._workers - 1))
        self._pool = ThreadPoolExecutor(self._workers)
        self._running: deque[Future[_Part]] = deque()
        self._expected: list[Commit] = []
        self._started: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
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

    def load(self, commit_ids: Iterable[int]) -> None:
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
            self._db.progress("Reading changed files", min(done, total), total)
        self._db.run_script(schema.CHANGE_INDEXES)

    def _store(
        self, part: list[Commit], diffs: Diffs, unwanted: set[int], path_ids: "_PathIds"
    ) -> None:
        sql = f"""SELECT id, depth, EXISTS (SELECT 1 FROM copies WHERE commit_id = commits.id)
            FROM commits WHERE id IN {LISTED}"""
        facts = {row[0]: row for row in self._db.execute(sql, [listed(each[0] for each in part)])}
        rows: list[tuple[int, int, str, int, int, int]] = []
        for (commit_id, _, parents), changes in zip(part, diffs.changes, strict=True):
            if commit_id in unwanted:
                continue
            is_merge = " " in parents
            _, depth, has_record = facts[commit_id]
            for status, path, old_path, *_ in changes:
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
