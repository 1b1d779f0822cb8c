"""Find the commits behind the lines that a change touches, or that someone asked about."""

from collections import Counter
from collections.abc import Mapping, Sequence

from lore.brief.candidate import Candidate, Evidence, wording_of
from lore.brief.history import explaining_commits
from lore.brief.record_lines import left_untested, writers_of_lines
from lore.brief.subject import Place, Subject
from lore.brief.warnings import changed_pasts, warnings
from lore.git.diff import Hunk
from lore.language.model import lasts
from lore.memory.lifecycle import newest_first, with_successors
from lore.memory.records import lines_in_force
from lore.memory.session import Memory
from lore.memory.targets import Target, blame_target, records_of_commits

_MOST_UNTESTED = 2
# The fit of a record whose lines came here from another file, and which was judged for that one.
_FIT_OF_MOVED = 0.7
# What it adds to a line's fit that its commit wrote some of the part of the file that was read.
_IN_PART_READ = 0.3


def with_changed_lines(
    subject: Subject, lines_of_files: Mapping[Target, Sequence[Candidate]]
) -> list[Candidate]:
    """Return the lines of each file's records, and add what is behind the lines in hand.

    That is what the records and plain commits which wrote them say, and what the change undoes.
    """
    request = subject.request
    written: Counter[str] = Counter()
    known: list[Candidate] = []
    of_files: list[Candidate] = []
    for file in subject.files if subject.has_records else ():
        own = lines_of_files[file.target]
        of_files += _lifted_by_part(subject, file, own)
        if writers := _writers(subject, file, has_records=bool(own)):
            written += writers
            known += own
    found = _from_records(subject.memory, written, known)
    speaking = {
        each.statement.record for each in found if each.evidence == Evidence.WROTE_THE_LINES
    }
    try:
        pasts = changed_pasts(subject)
        found += (undone := warnings(subject, pasts))
        if subject.memory.repo.head and not (request.is_from_hook or request.is_for_review):
            skipped = {each.statement.commit for each in undone}
            found += explaining_commits(subject, pasts, skipped, speaking)
    except TimeoutError:
        subject.ran_out_of_time = True
    return of_files + found


def _lifted_by_part(subject: Subject, file: Place, lines: Sequence[Candidate]) -> list[Candidate]:
    """Favour the lines whose commits wrote some of the part of the file that was read."""
    if not (subject.request.part and lines):
        return list(lines)
    first, last = subject.request.part
    writers = set(
        (writers_of_lines(subject, file, subject.memory.repo.head) or [])[first - 1 : last]
    )
    return [
        line._replace(fit=line.fit + _IN_PART_READ) if line.statement.commit in writers else line
        for line in lines
    ]


def _writers(subject: Subject, file: Place, has_records: bool) -> Counter[str]:
    """Count how many of the lines in hand each commit wrote."""
    found: Counter[str] = Counter()
    if file.target.lines:
        for span in blame_target(subject.memory, file.target).spans:
            found[span.commit] += span.last - span.first + 1
    if file.target.is_changed and has_records:
        for patch in (each for each in subject.patches if each.old_path == file.target.path):
            writers = writers_of_lines(subject, file, subject.request.base) or []
            found += _writers_of_hunks(patch.hunks(), writers)
    return found


def _writers_of_hunks(hunks: Sequence[Hunk], writers: Sequence[str]) -> Counter[str]:
    """Count the removed lines by commit. An insertion among one commit's lines counts once."""
    found: Counter[str] = Counter()
    for hunk in hunks:
        if hunk.removed:
            found.update(writers[hunk.start - 1 :][: len(hunk.removed)])
        elif 0 < hunk.start < len(writers) and writers[hunk.start - 1] == writers[hunk.start]:
            found[writers[hunk.start]] += 1
    return found


def _from_records(
    memory: Memory, written: Counter[str], known: Sequence[Candidate]
) -> list[Candidate]:
    own = records_of_commits(memory, written)
    sizes = {record: sum(written[copy.commit] for copy in record.copies) for record in own}
    records = newest_first(each for each in with_successors(own) if each.is_active)
    # Of a line that several files have, the best score counts.
    judged = {wording_of(c.statement.text): c for c in sorted(known, key=lambda c: c.score)}
    found = []
    for record, lines in lines_in_force(memory, records).items():
        for line in lines:
            candidate = judged.get(wording_of(line.text)) or Candidate(
                line, Evidence.WROTE_THE_LINES, _FIT_OF_MOVED, lasts(line.kind, line.text)
            )
            found.append(
                candidate._replace(
                    statement=line,
                    evidence=Evidence.WROTE_THE_LINES,
                    lines_written=sizes.get(record, 1),
                )
            )
    active = [record for record in own if record.is_active]
    main = max(active, key=lambda each: (written[each.shown.commit], each.shown), default=None)
    return found + left_untested(memory, [main] if main else [])[:_MOST_UNTESTED]
