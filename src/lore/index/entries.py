"""The bank's entries in the index. They follow the files' bytes, not any commit."""

import json
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lore.index.database import LISTED, Database, listed
from lore.store.bank_files import BankFiles

if TYPE_CHECKING:
    from lore.formats.bank.entry import Entry


def digests(files: BankFiles) -> dict[str, str]:
    return {
        name: content if isinstance(content, str) else f"{len(content)}:{zlib.crc32(content)}"
        for name, content in files.items()
    }


def indexed_digests(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT file, digest FROM bank_files"))


def refresh_entries(db: Database, files: BankFiles) -> None:
    """The caller holds the write transaction. An entry that is as it was keeps its row."""
    old, new = indexed_digests(db), digests(files)
    for file in old.keys() - new.keys():
        db.execute("DELETE FROM bank_files WHERE file = ?", [file])
        db.execute("DELETE FROM entries WHERE file = ?", [file])
    for file in new:
        if old.get(file) != new[file]:
            _load_file(db, file, new[file], files[file])


def _load_file(db: Database, file: str, digest: str, content: bytes | str) -> None:
    from lore.formats.bank.file import read_entry_bytes
    from lore.formats.bank.tag_faults import is_meant_to_check

    read = read_entry_bytes(file, content)
    db.execute(
        "REPLACE INTO bank_files VALUES (?, ?, ?, ?, ?)",
        (file, digest, read.description, json.dumps(read.paths), json.dumps(read.problems)),
    )
    sql = "SELECT name, text, tags, id, line FROM entries WHERE file = ?"
    known = {row[:3]: row[3:] for row in db.execute(sql, [file])}
    added, moved = [], []
    for entry in read.entries:
        key = (entry.id, entry.text, json.dumps(entry.tags))
        if (row := known.pop(key, None)) is None:
            facts = (entry.scope, not entry.is_marked_inactive, entry.value("source"))
            has = (bool(entry.paths), is_meant_to_check(entry))
            added.append((*key, file, entry.line, *facts, *has))
        elif row[1] != entry.line:
            moved.append((entry.line, row[0]))
    db.execute(f"DELETE FROM entries WHERE id IN {LISTED}", [listed(r[0] for r in known.values())])
    db.executemany("UPDATE entries SET line = ? WHERE id = ?", moved)
    db.executemany("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", added)


def _select(db: Database, condition: str, *parameters: object) -> "dict[int, Entry]":
    rows = db.execute(
        f"SELECT id, name, file, line, text, tags FROM entries WHERE {condition} "
        "ORDER BY file, line",
        parameters,
    ).fetchall()
    if not rows:
        return {}
    from lore.formats.bank.entry import Entry, Tag

    tags = json.loads("[" + ",".join(row[5] for row in rows) + "]")
    return {
        row[0]: Entry(row[1], row[2], row[3], row[4], tuple(map(Tag._make, own)))
        for row, own in zip(rows, tags, strict=True)
    }


def every_entry(db: Database) -> "list[Entry]":
    return list(_select(db, "1").values())


def in_rows(db: Database, row_ids: Iterable[int]) -> "dict[int, Entry]":
    return _select(db, f"id IN {LISTED}", listed(row_ids))


def named(db: Database, name: str) -> "list[Entry]":
    """Those with this id, in any letter case."""
    return list(_select(db, "name = ? COLLATE NOCASE", name).values())


def promoted(db: Database, *, unmarked: bool) -> "list[Entry]":
    return list(
        _select(
            db, "id IN (SELECT id FROM entries WHERE source IS NOT NULL AND unmarked = ?)", unmarked
        ).values()
    )


def has_retired_promotions(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM entries WHERE source IS NOT NULL AND unmarked = 0"))


def with_checks(db: Database) -> "list[Entry]":
    """Also those whose check is damaged, and lines with a check and no id. Their id is empty."""
    found = list(_select(db, "has_checks AND unmarked").values())
    for (problems,) in db.execute("SELECT problems FROM bank_files WHERE problems != '[]'"):
        from lore.formats.bank.entry import Entry
        from lore.formats.bank.entry_tags import split_tags
        from lore.formats.bank.problem import Problem

        found += [
            Entry("", problem.file, problem.line, *split_tags(problem.unnamed_check))
            for problem in (Problem(*fields) for fields in json.loads(problems))
            if problem.unnamed_check
        ]
    return found


def ended_checks(db: Database) -> "list[Entry]":
    return list(_select(db, "has_checks AND NOT unmarked").values())


def unmarked_in(db: Database, scopes: Iterable[str]) -> "list[Entry]":
    """Those of these scopes, and all that give their own paths."""
    return list(
        _select(db, f"unmarked AND (has_paths OR scope IN {LISTED})", listed(scopes)).values()
    )


def file_notes(db: Database) -> list[tuple[str, str, Any, Any]]:
    """Each file with its description, its paths and its problems."""
    rows = db.execute("SELECT file, description, paths, problems FROM bank_files ORDER BY file")
    return [(row[0], row[1], json.loads(row[2]), json.loads(row[3])) for row in rows]
