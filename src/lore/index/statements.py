"""Keep the statements of the sources that are read from files, and look them up."""

import json
from collections.abc import Iterable, Mapping
from posixpath import commonpath
from typing import Any

from lore.index.schema import LISTED, Database, listed
from lore.statement import Reading, Source, Statement, stamp_of
from lore.text.globs import fixed_folder, from_ignore_style, inclusions

Versions = Mapping[str, Mapping[str, str]]
_COLUMNS = ", ".join(f'"{name}"' for name in Statement._fields)
_PATHS = Statement._fields.index("paths")


def refresh_statements(db: Database, sources: Mapping[str, Source], versions: Versions) -> None:
    """Read the units that changed. The caller holds the write transaction."""
    old = {row[:2]: row[2] for row in db.execute("SELECT source, name, version FROM units")}
    for source, units in versions.items():
        for unit, version in units.items():
            if old.pop((source, unit), None) != version:
                _store(db, source, unit, version, sources[source].read(unit))
    for gone in old:
        db.execute("DELETE FROM units WHERE source = ? AND name = ?", gone)
        db.execute("DELETE FROM statements WHERE owner = ? AND unit = ?", gone)
    db.set_state("sources", stamp_of(versions))


def in_rows(db: Database, rows: Iterable[int]) -> dict[int, Statement]:
    return _select(db, f"id IN {LISTED}", listed(rows))


def every(db: Database, source: str | None = None) -> list[Statement]:
    return list(_select(db, "?1 IS NULL OR owner = ?1", source).values())


def named(db: Database, ref: str) -> list[Statement]:
    """Return those with this ref, in any letter case."""
    return list(_select(db, "ref = ? COLLATE NOCASE", ref).values())


def of_unit(db: Database, source: str, unit: str) -> list[Statement]:
    return list(_select(db, "owner = ? AND unit = ?", source, unit).values())


def promoted(db: Database) -> list[Statement]:
    return list(
        _select(db, "id IN (SELECT id FROM statements WHERE promoted_from NOT NULL)").values()
    )


def has_ended_promotions(db: Database) -> bool:
    return bool(
        db.value("SELECT 1 FROM statements WHERE promoted_from NOT NULL AND ended NOT NULL")
    )


def with_checks(db: Database) -> list[Statement]:
    """Return those that have a check, even if they have ended or the check is damaged."""
    return list(_select(db, "has_checks").values())


def near(
    db: Database, folders: Iterable[str], scopes: Iterable[str], is_added: bool | None
) -> list[Statement]:
    """Return the unended ones whose paths start in a folder, or that hold in a whole scope."""
    condition = f"ended IS NULL AND (anchor IN {LISTED} OR anchor IS NULL AND scope IN {LISTED})"
    condition += {None: "", True: " AND is_added", False: " AND NOT is_added"}[is_added]
    return list(_select(db, condition, listed(folders), listed(scopes)).values())


def places_of_entries(db: Database) -> list[tuple[tuple[str, ...], str]]:
    """Return each pair of paths and scope that an unended entry has."""
    sql = "SELECT DISTINCT paths, scope FROM statements WHERE is_added AND ended IS NULL"
    return [(tuple(paths.split("\n")) if paths else (), scope) for paths, scope in db.execute(sql)]


def sources_with_units(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT source FROM units")


def notes(db: Database, source: str) -> dict[str, Any]:
    """Return what the source noted about each of its units."""
    rows = db.execute("SELECT name, notes FROM units WHERE source = ? ORDER BY name", [source])
    return {unit: json.loads(noted) for unit, noted in rows}


def _store(db: Database, source: str, unit: str, version: str, reading: Reading) -> None:
    """Store a unit. A statement that only moved keeps its row, and so its indexed words."""
    notes = json.dumps(reading.notes)
    db.execute("REPLACE INTO units VALUES (?, ?, ?, ?)", (source, unit, version, notes))
    stored = _select(db, "owner = ? AND unit = ?", source, unit)
    known = {each._replace(line=0): row for row, each in stored.items()}
    added, moved = [], []
    for each in reading.statements:
        if (row := known.pop(each._replace(line=0), None)) is None:
            fields = *each[:_PATHS], "\n".join(each.paths), *each[_PATHS + 1 :]
            added.append((None, source, unit, _anchor(each), *fields))
        elif stored.pop(row).line != each.line:
            moved.append((each.line, row))
    db.execute(f"DELETE FROM statements WHERE id IN {LISTED}", [listed(stored)])
    db.executemany("UPDATE statements SET line = ? WHERE id = ?", moved)
    db.insert_all("statements", added)


def _anchor(statement: Statement) -> str | None:
    """Return the deepest folder that holds all of its paths, or None if it gives none."""
    starts = [fixed_folder(from_ignore_style(glob)) for glob in inclusions(statement.paths)]
    return commonpath(starts) if starts else None


def _select(db: Database, condition: str, *parameters: object) -> dict[int, Statement]:
    sql = f"SELECT {_COLUMNS}, id FROM statements WHERE {condition} ORDER BY owner, unit, line, id"
    found = {}
    for *fields, row in db.execute(sql, parameters):
        fields[_PATHS] = tuple(fields[_PATHS].split("\n")) if fields[_PATHS] else ()
        found[row] = Statement._make(fields)
    return found
