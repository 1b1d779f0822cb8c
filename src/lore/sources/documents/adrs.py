"""Work out which architecture decision records are in force, from all of them together."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lore.sources.documents import adr_places as places
from lore.sources.documents.adr_record import Record, Reference
from lore.sources.documents.adr_words import ACCEPTED, PROPOSED, SUPERSEDED
from lore.sources.documents.document import Document, Passage, Project

# These name no subject in `Supersedes the earlier token guidance`.
_VAGUE = {"the", "our", "earlier", "previous", "old", "guidance", "decision", "entry", "of", "from"}


class _Names:
    """Find the records that a reference means. Only a path reaches into another log."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._known: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            path, log = record.path.lower(), places.log_of(record.path)
            keys = {(log, "all"), (log, f"words:{record.title.lower()}")}
            keys |= {(log, f"number:{record.number}")} - {(log, "number:None")}
            if log != record.path:
                name, stem = places.name_of(path), posixpath.splitext(path)[0]
                own = {path, stem, stem if stem.endswith(name) else posixpath.dirname(path)}
                keys |= {("", f"file:{file}") for file in own}
                keys |= {(log, f"name:{name}"), (log, "words:" + name.replace("-", " "))}
            for key in keys:
                self._known[key].append(record)

    def find(self, reference: Reference, log: str) -> list[Record]:
        found = (self._known.get(("" if w.startswith("file:") else log, w)) for w in reference)
        return next(filter(None, found), [])

    def guess(self, reference: Reference, claimant: Record) -> list[Record]:
        """Return the entry above, or the records whose headings have all the words of a name."""
        kind, _, said = reference[0].partition(":")
        log, wanted = self._known[places.log_of(claimant.path), "all"], set(said.split()) - _VAGUE
        if kind == "words" and wanted <= {"above"}:
            return [r for r in log if r.path == claimant.path and r.line < claimant.line][-1:]
        return [each for each in log if kind == "words" and wanted <= set(each.key.split())]


def settle(readings: Mapping[str, Any], project: Project) -> Mapping[str, Document]:
    records = [Record(**each) for reading in readings.values() for each in reading["records"]]
    records = _without_summaries([each for each in records if each.has_status or each.decides])
    names = _Names(records)
    for record in records:
        _apply_status(record, places.status_by_place(record.path))
    for path, reading in readings.items():
        log = path if reading["records"] and places.is_single_log(path) else posixpath.dirname(path)
        for reference, status in reading["index"]:
            if len(found := names.find(reference, log)) == 1:
                _apply_status(found[0], status, is_listed=True)
    _fill_missing_statuses(records)
    _apply_replacements(records, names)
    passages, problems = defaultdict(list), defaultdict(list)
    for path, reading in readings.items():
        is_log = places.is_single_log(path) and posixpath.splitext(path)[0] not in project.folders
        if is_log and not reading["records"] and not reading["index"]:
            problems[path].append("It has no section, item or table row that reads as a decision.")
    for record in records:
        if record.problem:
            where = f"The record at line {record.line} is left out. "
            problems[record.path].append(where + record.problem)
        else:
            passages[record.path].append(_passage(record, project))
    return {path: Document("adr", passages[path], problems[path]) for path in readings}


def _without_summaries(records: Sequence[Record]) -> list[Record]:
    """Drop an index's sections about the files beside it. They can only end those records."""
    files = {
        (posixpath.dirname(r.path), r.number): r for r in records if not places.is_index(r.path)
    }
    kept = []
    for record in records:
        own = files.get((posixpath.dirname(record.path), record.number))
        if own and record.number is not None and places.is_index(record.path):
            _apply_status(own, record.status, is_listed=True)
        else:
            kept.append(record)
    return kept


def _apply_status(record: Record, status: str | None, *, is_listed: bool = False) -> None:
    """Take a status from outside the record. It can end the record, but never revive it."""
    # An index often still says `proposed` after the record was accepted.
    if status == ACCEPTED or (is_listed and status == PROPOSED):
        record.status = record.status or status
    elif status and record.status in (None, ACCEPTED):
        record.status, record.problem = status, None


def _fill_missing_statuses(records: Sequence[Record]) -> None:
    """Take a record without a status as accepted, if its team seldom writes one."""
    stated = Counter(places.log_of(each.path) for each in records if each.was_accepted)
    missing = Counter(places.log_of(each.path) for each in records if not each.status)
    for record in records:
        if record.status or record.problem:
            continue
        log = places.log_of(record.path)
        if missing[log] > stated[log] or record.is_madr:
            record.status = ACCEPTED
        else:
            record.problem = "It has no status, although the records beside it have one."


def _apply_replacements(records: Sequence[Record], names: _Names) -> None:
    never_held = (PROPOSED, "rejected", "withdrawn")
    for new in [each for each in records if each.was_accepted or each.status not in never_held]:
        log = places.log_of(new.path)
        for reference, extent in new.replaces:
            found = [old for old in names.find(reference, log) if old is not new]
            for old in found or [old for old in names.guess(reference, new) if old is not new]:
                cited = f'"{new.title}"' if new.path == old.path else new.path
                if extent == "part" or any(new in names.find(w, log) for w in old.amenders):
                    old.note = old.note or f"A part of it was changed by {cited}."
                elif extent == "whole" and new.status and len(found) == 1:
                    old.status, old.successor, old.problem = SUPERSEDED, _ref(new), None
                elif old.status == ACCEPTED:
                    old.problem = f"It may have been replaced by {cited}."
    for record in records:
        log = places.log_of(record.path)
        for reference in record.successors:
            if len(found := names.find(reference, log)) == 1 and found[0] is not record:
                record.successor = record.successor or _ref(found[0])
        # A log may end an entry with a later one under the same number.
        for old in names.find([f"number:{record.number}"], record.path):
            if old.line < record.line and record.status != PROPOSED and not old.key[0].isdigit():
                _apply_status(old, record.status)


def _ref(record: Record) -> str:
    return f"{record.path}:{record.line}"


def _passage(record: Record, project: Project) -> Passage:
    paths = tuple(record.paths) or places.package_of(record.path, project)
    if record.status == ACCEPTED:
        return Passage(record.line, record.text, record.title, paths, note=record.note)
    return Passage(record.line, record.text, record.title, paths, record.status, record.successor)
