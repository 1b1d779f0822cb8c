"""Judge the guidance lines of a file's commits: whether each lasts, and concerns that file."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from lore.brief.commit_cues import identifiers, is_present, parts_of
from lore.brief.concern import Commit, File, concern, concern_signals, is_only_source
from lore.brief.judged import Judged, Line, distinct, in_force
from lore.git.checkout import content_at
from lore.index.file_history import blamed_runs
from lore.language.model import lasts
from lore.language.words import cues
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.memory.targets import Reach, records_in
from lore.statement import Statement

# Beyond this many records, only those that still own lines and the newest are judged.
_MOST_JUDGED = 150
_MOST_FILES_DIFFED = 150
_LONGEST_READ = 400_000
# For a record that reaches the file by superseding or correcting one that was about it.
_INHERITED, _UNJUDGED = 0.8, 0.2


class Evidence(NamedTuple):
    """What is known of one line. `certain` is its chance of concern, if that needs no weighing."""

    statement: Statement
    certain: float | None
    signals: dict[str, float]
    owned: int = 0
    gone: list[str] | None = None


def judge_file(memory: Memory, path: str, reach: Reach, deadline: float | None) -> Judged:
    found, is_rough = evidence_for(memory, path, reach, deadline)
    return Judged(distinct(lines_from(found)), is_rough)


def lines_from(found: list[Evidence]) -> list[Line]:
    return [
        Line(
            each.statement,
            lasts(each.statement.kind, each.statement.text),
            concern(each.signals) if each.certain is None else each.certain,
            each.owned,
            each.gone,
        )
        for each in found
    ]


def evidence_for(
    memory: Memory, path: str, reach: Reach, deadline: float | None
) -> tuple[list[Evidence], bool]:
    """For each line in force, the newest first; and whether the deadline cut the work short."""
    records = newest_first(record for record in records_in(memory, reach) if record.is_active)
    if not (lines := in_force(memory, records)):
        return [], False
    try:
        owned, is_rough = owned_lines(memory, path, reach, deadline), False
    except TimeoutError:
        owned, is_rough = None, True
    sizes = {
        record: sum((owned or {}).get(copy.commit, 0) for copy in record.copies) for record in lines
    }
    judged = sorted(lines, key=lambda record: not sizes[record])[:_MOST_JUDGED]
    names = {memory.files.path_of(tenure.path_id) for tenure in reach.lineage}
    changed = memory.files.changed_by(copy.commit_id for record in judged for copy in record.copies)
    # Of a record's copies, the one whose commit changed this file.
    touching = {
        record: (copy.commit, name, changed[copy.commit_id])
        for record in judged
        for copy in record.copies[::-1]
        for name in sorted(names.intersection(changed.get(copy.commit_id, ())))
    }
    wanted: dict[str, set[str]] = {}
    for record, (commit, _, paths) in touching.items():
        if len(paths) <= _MOST_FILES_DIFFED:
            wanted.setdefault(commit, set()).update(*(cues(line.text) for line in lines[record]))
    parts, is_whole = parts_of(memory.repo, wanted, deadline)
    text = content_at(memory.repo, memory.repo.head, path)[:_LONGEST_READ].decode(errors="replace")
    file, present = File(path, text, cues(text), text.count("\n")), identifiers(text)

    def weigh(record: Standing) -> Iterator[Evidence]:
        if record.shown.has_claims or record not in touching:
            certain = (
                1 if record.shown.has_claims else _INHERITED if record in judged else _UNJUDGED
            )
            yield from (Evidence(line, certain, {}, sizes[record]) for line in lines[record])
            return
        hash_, name, paths = touching[record]
        own = parts.get(hash_, {})
        # A rename is listed under both names, and the diff has it under the new one.
        name = next((each for each in sorted(names) if each in own), name)
        commit = Commit(name, paths.keys() - (names - {name}), own, sizes[record])
        marks = own[name].marks if name in own and owned is not None and not sizes[record] else []
        gone = marks if marks and not is_present(marks, present) else None
        certain_of = 1 if is_only_source(commit) else None
        for line in lines[record]:
            yield Evidence(
                line, certain_of, concern_signals(line, file, commit), sizes[record], gone
            )

    return [each for record in lines for each in weigh(record)], is_rough or not is_whole


def owned_lines(
    memory: Memory, path: str, reach: Reach, deadline: float | None
) -> dict[str, int] | None:
    """How many of the file's lines at HEAD each commit wrote. None if that cannot be told."""
    touches = memory.files.touches(reach.lineage)
    seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
    if not touches.oldest:
        return None
    if (runs := blamed_runs(memory.repo, path, touches.state, touches.oldest, seconds)) is None:
        return None
    owned: dict[str, int] = {}
    for commit, count in runs:
        owned[commit] = owned.get(commit, 0) + count
    return owned
