"""Work out which architecture decision records are in force, from all of them together."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lore.sources.documents import adr_places as places
from lore.sources.documents.adr_words import ACCEPTED, PROPOSED, SUPERSEDED
from lore.sources.documents.document import Document, Passage, Project

Record = dict[str, Any]


class _Names:
    """Find the records that a reference means. Only a path reaches into another log."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._known: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            path, log = record["path"].lower(), record["log"]
            keys = {(log, f"number:{record['number']}"), (log, f"title:{record['key']}")}
            if log != record["path"]:
                name, stem = places.name_of(path), posixpath.splitext(path)[0]
                own = {path, stem, stem if stem.endswith(name) else posixpath.dirname(path)}
                keys |= {("", f"file:{file}") for file in own}
                keys |= {(log, f"name:{name}"), (log, "title:" + name.replace("-", " "))}
            for key in {*keys, (log, "all")}:
                self._known[key].append(record)

    def about(self, way: str, claimant: Record) -> list[Record]:
        """Return the log's other records whose titles have all the words of an `about:` way."""
        wanted = set(way.removeprefix("about:").split())
        others = (each for each in self._known[claimant["log"], "all"] if each is not claimant)
        return [each for each in others if wanted <= set(each["key"].split())]

    def find(self, reference: Sequence[str], log: str, *, is_unique: bool = False) -> list[Record]:
        for way in reference:
            if found := self._known.get(("" if way.startswith("file:") else log, way)):
                return [] if is_unique and len(found) > 1 else found
        return []


def settle(readings: Mapping[str, Any], project: Project) -> Mapping[str, Document]:
    strays = places.strays(readings, project)
    records = [
        {**record, "path": path, "log": places.log_of(path)}
        for path, reading in readings.items()
        for record in reading["records"]
        if record["has_status"]
        or (path not in strays and (record["decides"] or record["number"] is not None))
    ]
    records = _without_summaries(records)
    names = _Names(records)
    for record in records:
        _apply_status(record, places.status_by_place(record["path"]))
    for path, reading in readings.items():
        log = path if reading["records"] else posixpath.dirname(path)
        for reference, status in reading["index"]:
            for record in names.find(reference, log, is_unique=True):
                _apply_listed_status(record, status)
    _fill_missing_statuses(records)
    _apply_replacements(records, names)
    passages, problems = defaultdict(list), defaultdict(list)
    for path, reading in readings.items():
        if places.is_single_log(path) and not reading["records"] and not reading["index"]:
            problems[path].append("It has no section or table row that reads as a decision.")
    for record in records:
        path = record["path"]
        if record["problem"]:
            where = f"The record at line {record['line']} is left out. "
            problems[path].append(where + record["problem"])
        else:
            passages[path].append(_passage(record, project))
    return {path: Document("adr", passages[path], problems[path]) for path in readings}


def _without_summaries(records: Sequence[Record]) -> list[Record]:
    """Drop an index's sections about the files beside it. They can only end those records."""
    files = defaultdict(list)
    for record in records:
        if not places.is_index(record["path"]) and record["number"] is not None:
            files[record["log"], record["number"]].append(record)
    kept = []
    for record in records:
        beside = files.get((posixpath.dirname(record["path"]), record["number"]), [])
        if not beside or not places.is_index(record["path"]):
            kept.append(record)
            continue
        for own in beside:
            _apply_listed_status(own, record["status"])
    return kept


def _apply_status(record: Record, status: str | None) -> None:
    """Take a status from outside the record. It can end the record, but never revive it."""
    if status == ACCEPTED:
        record["status"] = record["status"] or status
    elif status and record["status"] in (None, ACCEPTED):
        record.update(status=status, problem=None)


def _apply_listed_status(record: Record, status: str | None) -> None:
    # An index often still says `proposed` after the record was accepted.
    if status != PROPOSED or not record["status"]:
        _apply_status(record, status)


def _fill_missing_statuses(records: Sequence[Record]) -> None:
    """Take a record without a status as accepted, if its team seldom writes one."""
    balance: dict[str, int] = defaultdict(int)
    for record in records:
        balance[record["log"]] += {None: 1, ACCEPTED: -1}.get(record["status"], 0)
    for record in records:
        if record["status"] or record["problem"]:
            continue
        if not record["decides"]:
            record["problem"] = "It has neither a status nor a decision."
        elif balance[record["log"]] > 0 or record["is_madr"]:
            record["status"] = ACCEPTED
        else:
            record["problem"] = "It has no status, although the records beside it have one."


def _apply_replacements(records: Sequence[Record], names: _Names) -> None:
    never_held = (PROPOSED, "rejected", "withdrawn")
    claimants = [r for r in records if r["was_accepted"] or r["status"] not in never_held]
    claims = [(record, claim) for record in claimants for claim in record["replaces"]]
    for record, (reference, is_part) in claims:
        found = [old for old in names.find(reference, record["log"]) if old is not record]
        is_guess = reference[0].startswith("about:")
        for old in names.about(reference[0], record) if is_guess else found:
            if is_part:
                old["note"] = old["note"] or f"A part of it was changed by {_cite(record, old)}."
            elif old["note"] and record in _named_in_note(old, names):
                continue
            elif record["status"] and len(found) == 1:
                old.update(status=SUPERSEDED, successor=_ref(record), problem=None)
            elif old["status"] == ACCEPTED:
                old["problem"] = f"It may have been replaced by {_cite(record, old)}."
    for record in records:
        for reference in record["successors"]:
            for new in names.find(reference, record["log"], is_unique=True):
                record.setdefault("successor", _ref(new))


def _named_in_note(record: Record, names: _Names) -> list[Record]:
    """Return the records that this one says replaced only a part of it."""
    return [new for ways in record["amenders"] for new in names.find(ways, record["log"])]


def _ref(record: Record) -> str:
    return f"{record['path']}:{record['line']}"


def _cite(record: Record, beside: Record) -> str:
    return f'"{record["title"]}"' if record["path"] == beside["path"] else str(record["path"])


def _passage(record: Record, project: Project) -> Passage:
    ended = None if record["status"] == ACCEPTED else record["status"]
    return Passage(
        record["line"],
        record["text"],
        record["title"],
        tuple(record["paths"]) or places.package_of(record["path"], project),
        ended,
        record.get("successor") if ended else None,
        None if ended else record["note"],
    )
