"""Find every statement in force that reaches a brief's subject, and say how it does."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from lore.brief.candidate import Candidate, Evidence, restored, wording_of
from lore.brief.judge import judge_scoped
from lore.brief.subject import Place, Subject
from lore.files import settled_stamp
from lore.index import record_rows
from lore.index.commits import RevertCommit
from lore.memory.lifecycle import newest_first
from lore.memory.targets import files_of
from lore.statement import Statement
from lore.text.globs import inclusions, names_symbols

# Older records and reverts than these are not read, since that would take longer than a brief may.
_MOST_RECORDS, _MOST_REVERTS = 400, 8
_MOST_BEST, _MOST_FILES_WITH_FIXES = 30, 3


class Gathered(NamedTuple):
    # One statement may come twice, with different evidence. Those in scope are judged already.
    candidates: list[Candidate]
    # How many more statements are in force there, and whether there are more than were counted.
    unread: int = 0
    has_uncounted: bool = False


def gather(subject: Subject) -> Gathered:
    """Return the candidates for some files or folders, or else for the whole project."""
    if not subject.targets:
        return _for_project(subject)
    memory, request = subject.memory, subject.request
    found, unread = _judged_in_scope(subject)
    of_files = {}
    for file in subject.files:
        of_files[file.target], more = _committed_with(subject, file)
        unread += more
    if request.part or any(target.lines or target.is_changed for target in subject.targets):
        from lore.brief.changed_lines import with_changed_lines

        found += with_changed_lines(subject, of_files)
    else:
        found += [each for lines in of_files.values() for each in lines]
    if subject.has_records and (request.shows_all or subject.files != subject.places):
        from lore.brief.record_lines import lines_of_other_places, untested_in_places

        lines, more = lines_of_other_places(subject)
        found, unread = found + lines, unread + more
        found += untested_in_places(subject) if request.shows_all else []
    lineage = {
        each for place in subject.places if not place.is_new for each in place.covered.lineage
    }
    names = {memory.files.path_of(each.path_id) for each in lineage}
    return Gathered(found + _reverted(subject, memory.lasting_reverts(lineage), names), unread)


def gather_past_fixes(subject: Subject) -> list[Candidate]:
    """Return the past fixes of a few files that are opened. This reads their whole history."""
    paths = [t.path for t in subject.targets if t.kind == "file" and t.exists and not t.is_changed]
    is_wanted = 0 < len(paths) <= _MOST_FILES_WITH_FIXES and not subject.request.is_from_hook
    if not (is_wanted and subject.request.may_have_fixes and subject.memory.repo.head):
        return []

    def read() -> list[Candidate]:
        from lore.brief.history import past_fixes

        return [each for path in paths for each in past_fixes(subject, path, len(paths) > 1)]

    if subject.request.task:
        return read()
    return list(map(restored, subject.memory.cached("fixes", "//".join(paths), read)))


def _judged_in_scope(subject: Subject) -> tuple[list[Candidate], int]:
    """Return the statements whose paths cover the targets, and how many more there are.

    Documents can give thousands. For a file as it is, the few that earn a line are kept.
    """
    memory, request = subject.memory, subject.request
    files = files_of(memory, subject.targets)
    entries = judge_scoped(_in_scope(subject, files, is_added=True), subject)

    def best() -> tuple[list[Candidate], int]:
        lines = judge_scoped(_in_scope(subject, files, is_added=False), subject)
        if request.shows_all:
            return lines, 0
        kept, rest = [], set()
        for line in lines:
            if not line.hidden_because or names_symbols(line.statement.paths):
                kept.append(line)
            elif not memory.status.entry_for(line.statement):
                rest.add(wording_of(line.statement.text))
        return kept, len(rest - {wording_of(each.statement.text) for each in (*kept, *entries)})

    first, *others = subject.targets
    stamp = settled_stamp(memory.repo.root, first.path) if first.is_file else -1
    if others or first.is_changed or stamp < 0 or request.task or request.shows_all:
        lines, more = best()
        return entries + lines, more
    key = f"{first.path}//{request.is_from_hook}"
    rows, more = memory.cached("scoped", key, best, [stamp, [e.statement.ref for e in entries]])
    return entries + list(map(restored, rows)), more


def _in_scope(
    subject: Subject, files: list[str] | None, is_added: bool | None = None
) -> list[Candidate]:
    """Return the statements whose paths cover the files. No document is told about itself."""
    memory, own = subject.memory, {target.path for target in subject.targets}
    for warning in memory.status.unread_warnings(files):
        memory.warn(warning)
    return [
        Candidate(each, _evidence_of_scope(each))
        for each in memory.statements_in(files, is_added)
        if each.is_added or not (each.is_on_demand or each.file in own)
    ]


def _evidence_of_scope(statement: Statement) -> Evidence:
    if statement.is_pinned:
        return Evidence.PINNED
    if statement.is_added:
        return Evidence.AIMED_HERE if inclusions(statement.paths) else Evidence.ADDED_FOR_ALL
    return Evidence.IN_SCOPE


def _committed_with(subject: Subject, place: Place) -> tuple[list[Candidate], int]:
    """Return the lines of the records whose commits changed a file, and how many more there are."""
    if not subject.has_records:
        return [], 0
    memory, request, target = subject.memory, subject.request, place.target
    ignored = os.path.join(memory.repo.root, ".git-blame-ignore-revs")
    depends_on = [place.covered.paths, os.path.lexists(ignored) and os.lstat(ignored).st_mtime_ns]

    def cached(key: str, compute: Callable[[], object]) -> Any:
        return memory.cached("lines", key, compute, depends_on, lambda: not subject.ran_out_of_time)

    def measure() -> list[Candidate]:
        from lore.brief.record_lines import lines_of_file

        return lines_of_file(subject, place)

    def every() -> list[Candidate]:
        return list(map(restored, cached(target.path, measure)))

    def best() -> tuple[list[Candidate], int]:
        lines = every()
        lines.sort(key=lambda each: (bool(each.hidden_because or each.lost_names), -each.score))
        return lines[:_MOST_BEST], len(lines)

    # A busy file has thousands of lines. Unless something can lift a weak one, the best will do.
    can_lift = request.task or request.part or target.lines or target.is_changed
    if can_lift or request.shows_all or len(subject.targets) > 1:
        return every(), 0
    rows, total = cached(f"{target.path}//best", best)
    return list(map(restored, rows)), total - len(rows)


def _reverted(
    subject: Subject, reverts: list[RevertCommit], names: set[str] | None
) -> list[Candidate]:
    """Return the reverts of changes to files with these names. None stands for any."""
    request = subject.request
    reverts = reverts[: max(_MOST_REVERTS, request.budget // 20 if request.shows_all else 0)]
    if not reverts:
        return []

    def read() -> list[tuple[Candidate, list[str] | None]]:
        from lore.memory.history import reverted_changes

        return [
            (Candidate(told, Evidence.REVERTED_HERE, hidden_because=objection), paths)
            for told, paths, objection in reverted_changes(subject.memory, reverts)
        ]

    rows = subject.memory.cached("reverts", " ".join(each.hash for each in reverts), read)
    return [
        restored(row)
        for row, paths in rows
        if paths is None or names is None or not names.isdisjoint(paths)
    ]


def _for_project(subject: Subject) -> Gathered:
    """Gather for the start of a task. It reads only the records that claim every file."""
    memory, request = subject.memory, subject.request
    found = judge_scoped(_in_scope(subject, None), subject)
    most = max(_MOST_RECORDS, request.budget // 2 if request.shows_all else 0)
    identities = record_rows.newest_with_guidance(memory.db, min(most, 1 << 30) + 1)
    recent = {each for each in memory.lifecycle.settle(identities[:most]) if each.is_active}
    claiming = memory.lifecycle.settle(record_rows.claiming_all(memory.db))
    everywhere = newest_first(each for each in claiming if each.is_active)[:most]
    elsewhere = newest_first(recent.difference(everywhere))
    if everywhere or request.shows_all:
        from lore.brief.record_lines import lines_of_folder

        found += lines_of_folder(memory, everywhere)
        if request.shows_all:
            found += [
                each.hidden("about some files") for each in lines_of_folder(memory, elsewhere)
            ]
            found += _reverted(subject, memory.lasting_reverts(None), None)
            return Gathered(found, 0, len(identities) > most)
    unread = sum(
        record.holds(number) and f"{record.shown.lore_id}.{number}" not in memory.status.promoted
        for record in elsewhere
        for number in range(1, record.shown.guidance_lines + 1)
    )
    return Gathered(found, unread, len(identities) > most)
