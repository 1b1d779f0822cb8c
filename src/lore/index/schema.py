"""Define the index's tables, and a connection to them."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from lore.statement import Statement

# A whole list as one parameter, made by `listed`, so that no query meets the limit on parameters.
LISTED = "(SELECT value FROM json_each(?))"
# Sorts after any text that has the same start.
TEXT_END = "\U0010ffff"
_ROWS_AT_ONCE = 50


# Nothing stored depends on another commit's coming or going: status and renames are worked out when
# asked. That is why a refreshed index answers like a fresh one.
_FIELDS = ", ".join(f'"{name}"' for name in Statement._fields)
TABLES = f"""
CREATE TABLE state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
-- depth: the longest way back to a root, so an ancestor is always less deep.
-- fork: the depth of the least deep parent.
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, hash TEXT, parents TEXT, depth INT, fork INT, time INT, subject TEXT);
CREATE TABLE oversized (commit_id INTEGER PRIMARY KEY);
-- A record in one commit. The copies that share an identity are one record.
-- It repeats facts of its commit, as `changes` does, to spare a busy file thousands of look-ups.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY, commit_id INT, hash TEXT, time INT, depth INT, position INT,
    identity TEXT, lore_id TEXT, undone INT, has_claims INT, guidance_lines INT, derived INT,
    author TEXT, scope TEXT, intent TEXT, trailers TEXT, body TEXT, folded TEXT);
-- handle: the target's first characters, which an id and any usable hash prefix share.
CREATE TABLE links (commit_id INT, copy_id INT, kind TEXT, target TEXT, line INT, handle TEXT);
-- Applies-to patterns, under their leading part that has no wildcard.
CREATE TABLE claims (commit_id INT, copy_id INT, folder TEXT, pattern TEXT);
-- subject: what was reverted; NULL for the commits that only came in with a reverted merge.
CREATE TABLE reverts (commit_id INT, target_id INT, subject TEXT);
CREATE TABLE paths (id INTEGER PRIMARY KEY, path TEXT UNIQUE);
-- status: git's letter, with X for the name that a rename left; in lower case for a merge.
-- other_id: the other name of a rename.
CREATE TABLE changes (
    commit_id INT, path_id INT, status TEXT, other_id INT, depth INT, has_record INT,
    PRIMARY KEY (commit_id, path_id)) WITHOUT ROWID;
-- A commit whose changes are known only in part. objects: the missing ones, with spaces between.
CREATE TABLE gaps (commit_id INTEGER PRIMARY KEY, loss TEXT, objects TEXT);
-- A file of a source. notes: whatever the source noted about it, as JSON.
CREATE TABLE units (source TEXT, name TEXT, version TEXT, notes TEXT, PRIMARY KEY (source, name))
    WITHOUT ROWID;
-- owner and unit: where it was read. anchor: the folder in which its paths start, if it has any.
-- The other columns are the fields of `Statement`, in their order.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT, unit TEXT, anchor TEXT, {_FIELDS});
CREATE INDEX statements_by_ref ON statements (ref COLLATE NOCASE);
CREATE INDEX statements_by_unit ON statements (owner, unit, line);
CREATE INDEX statements_by_anchor ON statements (anchor, scope);
CREATE INDEX promoted_statements ON statements (ended) WHERE promoted_from NOT NULL;
-- The word index. corpus: 'statements' or 'commits'. origin: the table that `row` is an id of.
-- number: which guidance line. identity: the record, or the commit that a message describes.
-- day and name order equal scores, as ids differ between a refreshed index and a fresh one.
CREATE TABLE worded (
    corpus TEXT, id INT, origin TEXT, row INT, number INT, identity TEXT, day, name TEXT,
    PRIMARY KEY (corpus, id)) WITHOUT ROWID;
CREATE INDEX worded_by_row ON worded (corpus, origin, row);
-- Arrays of ids in `worded`. Each load adds its own rows, and none is ever rewritten.
CREATE TABLE postings (corpus TEXT, term TEXT, text BLOB, intent BLOB, background BLOB);
CREATE INDEX postings_by_term ON postings (corpus, term);
-- by_id: a byte for each id in `worded`: how many terms it has, or 0 once it is gone.
CREATE TABLE sizes (corpus TEXT PRIMARY KEY, by_id BLOB);
-- The rows that came or went since the last search.
CREATE TABLE unworded (corpus TEXT, origin TEXT, row INT, PRIMARY KEY (corpus, origin, row))
    WITHOUT ROWID
"""

# Made after the first load, which is several times faster than keeping them up row by row.
HASH_INDEX = "CREATE INDEX IF NOT EXISTS commits_by_hash ON commits (hash)"
COMMIT_INDEXES = """
CREATE INDEX IF NOT EXISTS commits_by_depth ON commits (depth);
CREATE INDEX IF NOT EXISTS commits_by_subject ON commits (subject);
CREATE INDEX IF NOT EXISTS merges_by_fork ON commits (fork, depth) WHERE fork < depth - 1;
CREATE INDEX IF NOT EXISTS copies_by_commit ON copies (commit_id, has_claims, identity);
CREATE INDEX IF NOT EXISTS copies_by_depth ON copies (depth);
CREATE INDEX IF NOT EXISTS copies_by_identity ON copies (identity);
CREATE INDEX IF NOT EXISTS copies_by_id ON copies (lore_id);
CREATE INDEX IF NOT EXISTS links_by_commit ON links (commit_id);
CREATE INDEX IF NOT EXISTS links_by_handle ON links (handle);
CREATE INDEX IF NOT EXISTS claims_by_commit ON claims (commit_id);
CREATE INDEX IF NOT EXISTS claims_by_folder ON claims (folder);
CREATE INDEX IF NOT EXISTS reverts_by_commit ON reverts (commit_id);
CREATE INDEX IF NOT EXISTS reverts_by_target ON reverts (target_id)
"""
CHANGE_INDEXES = """
CREATE INDEX IF NOT EXISTS changes_by_path ON changes (path_id, has_record, depth, status);
CREATE INDEX IF NOT EXISTS namings_by_path ON changes (path_id, status, other_id, depth)
    WHERE status IN ('A', 'R', 'X', 'r', 'x')
"""

TABLES_BY_COMMIT = ("oversized", "copies", "links", "claims", "reverts", "changes", "gaps")
HANDLE_LENGTH = 7

# Called during long work with what is being done, how much of it is done, and of how much.
Progress = Callable[[str, int, int | None], None]


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def silent(stage: str, done: int, total: int | None) -> None:
    """Show no progress."""


class Database(sqlite3.Connection):
    progress: Progress

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def run_script(self, script: str) -> None:
        """Run several statements. Unlike `executescript`, this stays in the open transaction."""
        for statement in script.split(";\n"):
            self.execute(statement)

    def insert_all(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert many rows with each statement, in a third of the time of `executemany`."""
        if not rows:
            return
        most_values = self.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
        at_once = min(_ROWS_AT_ONCE, most_values // len(rows[0]))
        for start in range(0, len(rows), at_once):
            part = rows[start : start + at_once]
            values = ",".join(["(" + ",".join("?" * len(part[0])) + ")"] * len(part))
            # Unlike the default, IGNORE needs no journal to undo half a statement.
            self.execute(f"INSERT OR IGNORE INTO {table} VALUES {values}", list(chain(*part)))

    def is_sound(self) -> bool:
        return bool(self.value("PRAGMA integrity_check") == "ok")

    def is_in_memory(self) -> bool:
        return not self.file()

    def file(self) -> str:
        return str(self.value("SELECT file FROM pragma_database_list WHERE name = 'main'"))

    def state(self, name: str) -> Any:
        return self.value("SELECT value FROM state WHERE name = ?", name)

    def set_state(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO state VALUES (?, ?)", (name, value))
