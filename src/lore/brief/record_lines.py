"""Read the lines of the records in a file or a folder, and measure how far each concerns it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lore.brief.candidate import Candidate, Evidence, wording_of
from lore.brief.signals import Commit, File, Part, concern_signals, is_only_source
from lore.brief.subject import Place, Subject
from lore.cache import cached
from lore.git.checkout import content_at
from lore.git.diff import Patch, commit_patches
from lore.index import graph, record_rows
from lore.index.file_history import blamed_runs
from lore.language.contradiction import overturned
from lore.language.model import chance, lasts
from lore.language.subjects import is_source
from lore.language.words import cues, identifiers, is_present
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.records import lines_in_force
from lore.memory.session import Memory
from lore.memory.targets import CoveredFiles, records_in
from lore.statement import Statement
from lore.text.plain import iso_day

# Beyond this many records, only those that still own lines and the newest are measured.
_MOST_MEASURED = 150
# In a folder, older records than these are only counted.
_MOST_OF_FOLDER = 300
_MOST_FILES_DIFFED, _COMMITS_AT_ONCE = 150, 20
_LONGEST_FILE, _LONGEST_PATCH = 400_000, 40_000
_MOST_NAMES = 12
# The fit of a record that reaches the file by superseding or correcting one that was about it, and
# of one that was not measured.
_INHERITED, _UNMEASURED = 0.8, 0.2
# In a folder: what the oldest of many records keeps of its fit, and one with no source file there.
_OLDEST, _OUTSIDE = 0.8, 0.4
_FILES_OF_NARROW_COMMIT = 4


class Measured(NamedTuple):
    """A record's line in one file. `signals` is empty where its fit needs no weighing."""

    candidate: Candidate
    signals: dict[str, float]


def lines_of_file(subject: Subject, file: Place) -> list[Candidate]:
    """Return the lines in force of the records whose commits changed a file, the newest first."""
    return _merged(
        candidate._replace(fit=_concern(signals)) if signals else candidate
        for candidate, signals in measure_lines(subject, file)
    )


def _concern(signals: dict[str, float]) -> float:
    """Weigh the signals. A line with no word of the file, but some of another's diff, is theirs."""
    has_no_word = not (signals["words in the file"] or signals.get("words in its diff"))
    is_theirs = has_no_word and signals.get("diffs that fit better")
    return 0 if is_theirs else chance("concerns", signals)


def lines_of_other_places(subject: Subject) -> tuple[list[Candidate], int]:
    """Return the lines for the folders, globs and new files, and how many more were not read."""
    memory, request = subject.memory, subject.request
    if not (places := [place for place in subject.places if place not in subject.files]):
        return [], 0
    reach = CoveredFiles(
        [path for place in places for path in place.covered.paths],
        {each for place in places for each in place.covered.lineage},
    )
    records = newest_first(each for each in records_in(memory, reach) if each.is_active)
    most = max(_MOST_OF_FOLDER, request.budget // 10 if request.shows_all else 0)
    names = {memory.files.path_of(each.path_id) for each in reach.lineage}
    are_files = all(place.target.kind == "file" for place in places)
    lines = lines_of_folder(memory, records[:most], names, for_new_file=are_files)
    return lines, sum(each.shown.guidance_lines for each in records[most:])


def lines_of_folder(
    memory: Memory,
    records: Sequence[RecordState],
    names: Collection[str] | None = None,
    *,
    for_new_file: bool = False,
) -> list[Candidate]:
    """Return the lines of records, given the newest first, where there is no one file to go by.

    A record concerns the place as far as its files are among the `names`. None stands for all.
    """
    changed = memory.files.changed_by(record.shown.commit_id for record in records)
    found = []
    for age, (record, lines) in enumerate(lines_in_force(memory, records).items()):
        paths = [] if record.shown.has_claims else list(changed.get(record.shown.commit_id, ()))
        sources = list(filter(is_source, paths)) or paths
        inside = [path for path in sources if names is None or path in names]
        share = len(inside) / len(sources) if sources else 1
        fit = (_OUTSIDE + (1 - _OUTSIDE) * share) * (1 - (1 - _OLDEST) * age / len(records))
        # What a wide commit says of one file is seldom a rule for the next file beside it.
        if for_new_file and len(sources) > _FILES_OF_NARROW_COMMIT:
            fit *= _FILES_OF_NARROW_COMMIT / len(sources)
        found += [_candidate(line, fit) for line in lines]
    return _merged(found)


def untested_in_places(subject: Subject) -> list[Candidate]:
    records = {
        each for place in subject.places for each in records_in(subject.memory, place.covered)
    }
    return left_untested(subject.memory, newest_first(each for each in records if each.is_active))


def left_untested(memory: Memory, records: Sequence[RecordState]) -> list[Candidate]:
    """Return what the authors of these records said that they had not tested."""
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    statements = (
        Statement(
            copy.lore_id, "commit", "not_tested", text, commit=copy.commit, day=iso_day(copy.time)
        )
        for copy in (record.shown for record in records)
        for text in contents[copy.id].values("Not-tested")
        if wording_of(text) not in ("none", "n/a", "nothing")
    )
    return [Candidate(each, Evidence.LEFT_UNTESTED) for each in statements]


def writers_of_lines(subject: Subject, file: Place, commit: str) -> list[str] | None:
    """Return the commit that wrote each line of a file at a commit, or None if that is unknown."""
    memory = subject.memory
    touches = memory.files.touches(file.covered.lineage)
    oldest = graph.by_hash(memory.db, touches.oldest) if touches.oldest else None
    # Just before its first record, no record had written a line of the file.
    if not oldest or commit in oldest.parents.split():
        return None
    state = touches.state if commit == memory.repo.head else commit
    repo, seconds = memory.repo._replace(head=commit), subject.request.seconds_left
    try:
        runs = blamed_runs(repo, file.target.path, state, touches.oldest, seconds)
    except TimeoutError:
        subject.ran_out_of_time = True
        return None
    return None if runs is None else [writer for writer, count in runs for _ in range(count)]


def measure_lines(subject: Subject, place: Place) -> list[Measured]:
    """Find the signs that each line in force concerns the file. The newest comes first."""
    memory, path = subject.memory, place.target.path
    records = newest_first(each for each in records_in(memory, place.covered) if each.is_active)
    if not (lines := lines_in_force(memory, records)):
        return []
    writers = writers_of_lines(subject, place, memory.repo.head)
    written = Counter(writers)
    sizes = {record: sum(written[copy.commit] for copy in record.copies) for record in lines}
    measured = sorted(lines, key=lambda record: not sizes[record])[:_MOST_MEASURED]
    commits = _commits(subject, place, {record: lines[record] for record in measured})
    text = content_at(memory.repo, memory.repo.head, path)[:_LONGEST_FILE].decode(errors="replace")
    file, present = File(path, text, cues(text), text.count("\n")), identifiers(text)
    found = []
    for record, own in lines.items():
        commit, lost_names, fit = commits.get(record), [], 1.0
        if record.shown.has_claims:
            commit = None
        elif commit is None:
            fit = _INHERITED if record in measured else _UNMEASURED
        elif writers is not None and not sizes[record] and commit.name in commit.parts:
            names = commit.parts[commit.name].names
            lost_names = [] if is_present(names, present) else names
        for line in own:
            candidate = _candidate(line, fit)
            candidate = candidate._replace(lines_written=sizes[record], lost_names=lost_names)
            signals = {}
            if commit and not is_only_source(commit):
                signals = concern_signals(line, file, commit, sizes[record])
            found.append(Measured(candidate, signals))
    return found


def _candidate(line: Statement, fit: float) -> Candidate:
    return Candidate(line, Evidence.COMMITTED_WITH_THE_FILE, fit, lasts(line.kind, line.text))


def _merged(newest_first: Iterable[Candidate]) -> list[Candidate]:
    """Merge the lines that say the same, and hide those that a later one overturns."""
    by_wording: dict[str, Candidate] = {}
    for line in newest_first:
        wording = wording_of(line.statement.text)
        if known := by_wording.get(wording):
            line = known._replace(
                fit=max(known.fit, line.fit),
                lasts=max(known.lasts, line.lasts),
                lines_written=known.lines_written + line.lines_written,
                lost_names=known.lost_names if line.lost_names else (),
            )
        by_wording[wording] = line
    lines = {line.statement: line for line in by_wording.values()}
    for earlier, later in overturned(reversed(lines)).items():
        lines[earlier] = lines[earlier].hidden(f"overturned by {later.ref}")
        # Whoever would have been told the old rule needs the new one.
        lines[later] = lines[later]._replace(fit=max(lines[earlier].fit, lines[later].fit))
    return list(lines.values())


def _commits(
    subject: Subject, place: Place, lines: Mapping[RecordState, list[Statement]]
) -> dict[RecordState, Commit]:
    """Describe, for each record, the one of its commits that changed the file."""
    files = subject.memory.files
    names = {files.path_of(period.path_id) for period in place.covered.lineage}
    changed = files.changed_by(copy.commit_id for record in lines for copy in record.copies)
    copies = {
        record: copy
        for record in lines
        for copy in reversed(record.copies)
        if not names.isdisjoint(changed.get(copy.commit_id, ()))
    }
    wanted: dict[str, set[str]] = {}
    for record, copy in copies.items():
        if len(changed[copy.commit_id]) <= _MOST_FILES_DIFFED:
            wanted.setdefault(copy.commit, set()).update(*(cues(s.text) for s in lines[record]))
    parts = _parts(subject, wanted)
    found = {}
    for record, copy in copies.items():
        paths, own = changed[copy.commit_id].keys(), parts.get(copy.commit, {})
        # A rename is listed under both names, and the diff has it under the new one.
        name = min(names & own.keys(), default=max(names & paths))
        found[record] = Commit(name, paths - (names - {name}), own)
    return found


def _parts(subject: Subject, wanted: Mapping[str, set[str]]) -> dict[str, dict[str, Part]]:
    """Sum up each commit by path, given the cues of its lines. A commit is read only once."""
    repo, commits = subject.memory.repo, list(wanted)
    patches: dict[str, list[Patch]] = {}

    def sum_up(commit: str) -> dict[str, Part] | None:
        if commit not in patches and not subject.ran_out_of_time:
            # The commits after it are likely to be needed too, and git is started once for all.
            batch = commits[commits.index(commit) :][:_COMMITS_AT_ONCE]
            try:
                patches.update(commit_patches(repo, batch, (), subject.request.seconds_left))
            except TimeoutError:
                subject.ran_out_of_time = True
        if commit not in patches:
            return None
        return {each.path: _part(each, wanted[commit]) for each in patches[commit] if each.path}

    found = {}
    for commit in commits:
        rows = cached(repo, "cues", commit, partial(sum_up, commit)) or {}
        found[commit] = {path: Part(*row) for path, row in rows.items()}
    return found


def _part(patch: Patch, wanted: set[str]) -> Part:
    start = patch.text[:_LONGEST_PATCH]
    added = identifiers(" ".join(re.findall(r"\n\+(.*)", start)))
    removed = identifiers(" ".join(re.findall(r"\n-(.*)", start)))
    names = sorted(added - removed or added, key=lambda name: (-len(name), name))[:_MOST_NAMES]
    shared = sorted(wanted & cues(" ".join(added | removed) if start.isascii() else start))
    return Part(patch.text.count("\n+"), patch.text.count("\n-"), not patch.old_path, shared, names)
