"""Add commits to the index, with the records and reverts in their messages."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lore.formats.records.marks import may_hold_memory
from lore.formats.records.vocabulary import GUIDANCE
from lore.git.history import RawCommit, is_oversized, stream_commits
from lore.git.repo import Repo
from lore.index import graph, schema
from lore.index.database import TEXT_END, Database
from lore.index.depths import Stretches
from lore.index.load_changes import ChangeLoader
from lore.index.progress import Progress

if TYPE_CHECKING:
    from lore.formats.records.message import Message
    from lore.formats.records.record import Record
    from lore.formats.records.reverts import Revert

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
    from lore.formats.records.message import read_message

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
