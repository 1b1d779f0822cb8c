"""Look up records, their links and their reverts."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from lore.index.schema import HANDLE_LENGTH, LISTED, TEXT_END, Database, listed
from lore.sources.records.vocabulary import GUIDANCE

_COPIES = """SELECT time, depth, hash, position, id, commit_id, identity, lore_id,
    undone, has_claims, guidance_lines FROM copies"""


class Copy(NamedTuple):
    """A record in one commit. Copies sort from oldest to newest."""

    time: int
    depth: int
    commit: str
    position: int
    id: int
    commit_id: int
    identity: str
    lore_id: str
    undone: bool
    has_claims: bool
    guidance_lines: int


class Content(NamedTuple):
    derived: bool
    author: str
    intent: str
    body: str
    scope: str
    # Key and value, in message order.
    trailers: list[tuple[str, str]]

    def values(self, wanted: str) -> list[str]:
        return [value for key, value in self.trailers if key == wanted]

    def guidance(self) -> list[tuple[int, str, str]]:
        """Return the number, key and text of each guidance line."""
        lines = (pair for pair in self.trailers if pair[0] in GUIDANCE)
        return [(number, key, text) for number, (key, text) in enumerate(lines, start=1)]


class IncomingLink(NamedTuple):
    kind: str
    target: str
    line: int | None
    copy_id: int
    identity: str


class Reverter(NamedTuple):
    commit_id: int
    depth: int
    time: int


def copies_of(db: Database, identities: Iterable[str]) -> list[Copy]:
    rows = db.execute(f"{_COPIES} WHERE identity IN {LISTED}", [listed(identities)])
    return list(map(Copy._make, rows))


def contents(db: Database, copy_ids: Iterable[int]) -> dict[int, Content]:
    rows = db.execute(
        f"""SELECT id, derived, author, intent, body, scope, trailers FROM copies
        WHERE id IN {LISTED}""",
        [listed(copy_ids)],
    ).fetchall()
    trailers = json.loads("[" + ",".join(row[6] for row in rows) + "]")
    return {
        row[0]: Content(row[1], row[2], row[3], row[4], row[5], pairs)
        for row, pairs in zip(rows, trailers, strict=True)
    }


def with_id(db: Database, lore_id: str) -> list[str]:
    return db.column("SELECT DISTINCT identity FROM copies WHERE lore_id = ?", lore_id)


def all_ids(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT lore_id FROM copies")


def in_commits(db: Database, hashes: Iterable[str]) -> list[tuple[str, str]]:
    """Return the hash and identity of each record in these commits."""
    sql = f"""SELECT commits.hash, identity FROM commits JOIN copies ON commit_id = commits.id
        WHERE commits.hash IN {LISTED}"""
    return db.execute(sql, [listed(hashes)]).fetchall()


def in_commit_starting(db: Database, prefix: str) -> list[str]:
    """Return the records of the one commit whose hash begins so."""
    sql = "SELECT hash FROM commits WHERE hash BETWEEN ? AND ? LIMIT 2"
    hashes = db.column(sql, prefix, prefix + TEXT_END) if len(prefix) >= HANDLE_LENGTH else []
    return [identity for _, identity in in_commits(db, hashes)] if len(hashes) == 1 else []


def matching(db: Database, folded_text: str = "") -> list[str]:
    """Return every record, or those whose searchable text holds this."""
    if not folded_text:
        return db.column("SELECT DISTINCT identity FROM copies")
    return db.column("SELECT identity FROM copies WHERE instr(folded, ?)", folded_text)


def newest_with_guidance(db: Database, count: int) -> list[str]:
    sql = "SELECT identity FROM copies WHERE guidance_lines ORDER BY depth DESC, identity LIMIT ?"
    return db.column(sql, count)


def has_any(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM copies LIMIT 1"))


def claiming_all(db: Database) -> list[str]:
    """Return the records whose `Applies-to` is the whole repository."""
    return db.column(
        """SELECT identity FROM claims CROSS JOIN copies ON copies.id = copy_id
        WHERE folder = '' AND pattern IN ('', '**', '**/*', '**/**')"""
    )


def claiming_symbols(db: Database) -> list[str]:
    """Return the records whose `Applies-to` may name a symbol."""
    return db.column(
        """SELECT DISTINCT identity FROM claims CROSS JOIN copies ON copies.id = copy_id
        WHERE instr(pattern, '::')"""
    )


def commit_scopes(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT scope FROM copies WHERE scope != ''")


def authors_and_scopes(db: Database, copy_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    sql = f"SELECT id, author, scope FROM copies WHERE id IN {LISTED}"
    return {row[0]: row[1:] for row in db.execute(sql, [listed(copy_ids)])}


def links_towards(db: Database, names: Iterable[str]) -> list[IncomingLink]:
    """Return the links whose target starts like one of these names. The caller checks the rest."""
    rows = db.execute(
        f"""SELECT kind, target, line, copy_id, identity FROM links
        JOIN copies ON copies.id = copy_id WHERE handle IN {LISTED}""",
        [listed(name[:HANDLE_LENGTH] for name in names)],
    )
    return list(map(IncomingLink._make, rows))


def links_from(
    db: Database, copies: Iterable[Copy]
) -> dict[int, list[tuple[str, str, int | None]]]:
    """Return the kind, target and line of each link, by copy."""
    found: dict[int, list[tuple[str, str, int | None]]] = {}
    sql = (
        f"SELECT copy_id, kind, target, line FROM links WHERE commit_id IN {LISTED} ORDER BY rowid"
    )
    for row in db.execute(sql, [listed(copy.commit_id for copy in copies)]):
        found.setdefault(row[0], []).append(row[1:])
    return found


def reverters_of(db: Database, commit_ids: Iterable[int]) -> list[tuple[int, Reverter]]:
    rows = db.execute(
        f"""SELECT target_id, commit_id, depth, time FROM reverts
        JOIN commits ON commits.id = commit_id WHERE target_id IN {LISTED}""",
        [listed(commit_ids)],
    )
    return [(row[0], Reverter._make(row[1:])) for row in rows]
