"""Ancestry among the indexed commits."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.index.database import TEXT_END, Database


class Node(NamedTuple):
    id: int
    hash: str
    parents: str
    depth: int
    fork: int
    subject: str


_SELECT = "SELECT id, hash, parents, depth, fork, subject FROM commits WHERE "


def nodes(db: Database, condition: str, *parameters: object) -> list[Node]:
    return [Node(*row) for row in db.execute(_SELECT + condition, parameters)]


def by_hash(db: Database, prefix: str) -> Node | None:
    """The one commit whose hash begins so."""
    found = nodes(db, "hash BETWEEN ? AND ? LIMIT 2", prefix, prefix + TEXT_END)
    return found[0] if len(found) == 1 else None


def missing_parents(db: Database) -> list[str]:
    """Where a history that is partly read goes on."""
    return db.column(
        """SELECT DISTINCT value
        FROM commits, json_each('["' || replace(parents, ' ', '","') || '"]')
        WHERE parents != '' AND value NOT IN (SELECT hash FROM commits)"""
    )


def only_in(db: Database, tips: Iterable[str], others: Iterable[str]) -> Iterator[Node]:
    """The commits that `tips` reach and `others` do not, deepest first.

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
    """The merge of the branch that this commit is on, if it is that near the branch's end.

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
