"""Keep and follow the ancestry of the indexed commits."""

import heapq
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.index.schema import TEXT_END, Database

_SELECT = "SELECT id, hash, parents, depth, fork, subject FROM commits WHERE "
_SET_DEPTHS = """UPDATE commits SET depth = :sum - id,
    fork = CASE id WHEN :oldest THEN :fork ELSE :sum - id - 1 END
    WHERE id BETWEEN :newest AND :oldest"""


class Node(NamedTuple):
    id: int
    hash: str
    parents: str
    depth: int
    fork: int
    subject: str


def nodes(db: Database, condition: str, *parameters: object) -> list[Node]:
    return [Node(*row) for row in db.execute(_SELECT + condition, parameters)]


def by_hash(db: Database, prefix: str) -> Node | None:
    """Return the one commit whose hash begins so."""
    found = nodes(db, "hash BETWEEN ? AND ? LIMIT 2", prefix, prefix + TEXT_END)
    return found[0] if len(found) == 1 else None


def missing_parents(db: Database) -> list[str]:
    """Return the commits at which a history that is partly read goes on."""
    return db.column(
        """SELECT DISTINCT value
        FROM commits, json_each('["' || replace(parents, ' ', '","') || '"]')
        WHERE parents != '' AND value NOT IN (SELECT hash FROM commits)"""
    )


def only_in(db: Database, tips: Iterable[str], others: Iterable[str]) -> Iterator[Node]:
    """Yield the commits that `tips` reach and `others` do not, deepest first.

    Git orders such a walk by date, and errs when clocks did. Depth cannot.
    """
    queue: list[tuple[int, Node]] = []
    seen: set[str] = set()
    wanted: set[str] = set()

    def visit(commit: str, is_wanted: bool) -> None:
        if commit not in seen and (node := by_hash(db, commit)):
            seen.add(commit)
            wanted.add(commit)
            heapq.heappush(queue, (-node.depth, node))
        if not is_wanted:
            wanted.discard(commit)

    for commit in tips:
        visit(commit, True)
    for commit in others:
        visit(commit, False)
    while wanted:
        _, node = heapq.heappop(queue)
        is_wanted = node.hash in wanted
        if is_wanted:
            wanted.remove(node.hash)
            yield node
        for parent in node.parents.split():
            visit(parent, is_wanted)


def is_ancestor(db: Database, older: Node, newer: Node) -> bool:
    return older.depth < newer.depth and not any(only_in(db, [older.hash], [newer.hash]))


def merge_that_brought(db: Database, commit: str, most_steps: int) -> Node | None:
    """Return the merge of the branch that a commit is on, if it is that near the branch's end.

    Each commit on the way must have one child. Else it may have been on the main line already.
    """
    node = by_hash(db, commit)
    for _ in range(most_steps):
        if node is None:
            break
        # A merge is just below its deeper parent, and its `fork` is the depth of the other.
        children = nodes(db, "depth = ? AND instr(parents, ?)", node.depth + 1, node.hash)
        children += nodes(
            db, "fork < depth - 1 AND fork = ? AND instr(parents, ?)", node.depth, node.hash
        )
        if len(children) == 1 and not children[0].parents.startswith(node.hash):
            return children[0]
        node = children[0] if len(children) == 1 else None
    return None


class Stretches:
    """Works out depths for whole stretches, in which each commit's only parent has the next id."""

    def __init__(self, first_id: int) -> None:
        self._first_id = first_id
        # The oldest commit of each stretch, the last one's aside.
        self._ends = array("q")
        self._last_id, self._parents = 0, ""

    def add(self, commits: Iterable[tuple[int, str, str]]) -> None:
        """Take in commits, each as its id, hash and parents, in the order of the ids."""
        last_id, expected = self._last_id, self._parents
        for commit_id, commit, parents in commits:
            if commit != expected and last_id:
                self._ends.append(last_id)
            last_id, expected = commit_id, parents
        self._last_id, self._parents = last_id, expected

    def set_depths(self, db: Database) -> None:
        """Store the depth of each commit. The commits must be stored, and indexed by hash."""
        ends = self._ends + array("q", [self._last_id] if self._last_id else [])
        is_set = bytearray(len(ends))
        for stretch in reversed(range(len(ends))):
            # Git lists by date, so a parent can come on the wrong side of its child.
            waiting = [stretch]
            while waiting:
                if is_set[current := waiting.pop()]:
                    continue
                parents = _parents_of(db, ends[current])
                if unset := [bisect_left(ends, id_) for id_, depth in parents if not depth]:
                    waiting += [current, *unset]
                    continue
                above = [depth for _, depth in parents] or [0]
                span = {
                    "newest": ends[current - 1] + 1 if current else self._first_id,
                    "oldest": ends[current],
                    "sum": max(above) + 1 + ends[current],
                    "fork": min(above),
                }
                db.execute(_SET_DEPTHS, span)
                is_set[current] = True
        db.execute(
            """UPDATE copies SET depth = (SELECT depth FROM commits WHERE id = commit_id)
            WHERE commit_id >= ?""",
            [self._first_id],
        )


def _parents_of(db: Database, commit_id: int) -> list[tuple[int, int]]:
    """Return the id and depth of each parent."""
    hashes = db.value("SELECT parents FROM commits WHERE id = ?", commit_id).split()
    sql = f"SELECT id, depth FROM commits WHERE hash IN ({','.join('?' * len(hashes))})"
    return db.execute(sql, hashes).fetchall()
