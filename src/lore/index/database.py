"""A connection to the index."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

# A whole list as one parameter, made by `listed`, so that no query meets the limit on parameters.
LISTED = "(SELECT value FROM json_each(?))"
# Sorts after any text that has the same start.
TEXT_END = "\U0010ffff"
_ROWS_AT_ONCE = 50


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database(sqlite3.Connection):
    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def run_script(self, script: str) -> None:
        """Unlike `executescript`, this stays inside the open transaction."""
        for statement in script.split(";\n"):
            self.execute(statement)

    def insert_all(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Many rows to a statement, which takes a third of the time of `executemany`."""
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
        return not self.value("SELECT file FROM pragma_database_list WHERE name = 'main'")

    def state(self, name: str) -> Any:
        return self.value("SELECT value FROM state WHERE name = ?", name)

    def set_state(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO state VALUES (?, ?)", (name, value))
