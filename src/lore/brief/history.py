"""Find the ordinary commits that say why some lines, or a file, are as they are."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from math import log

from lore.brief.candidate import Candidate, Evidence
from lore.brief.edits import Edit, lines_as_edit
from lore.brief.explain import Signals, explaining
from lore.brief.subject import Subject
from lore.git.checkout import content_at
from lore.git.diff import files_of_commits
from lore.git.log import read_log
from lore.git.renames import changes_of
from lore.index.file_history import PastCommit, file_past, summed_up
from lore.language.messages import fix_chance
from lore.language.model import telling_cues
from lore.language.subjects import is_source
from lore.language.words import task_fits
from lore.memory.history import MOST_FILES, PlainCommit, Worded, messages_of, worded
from lore.memory.session import Memory
from lore.memory.targets import records_of_commits
from lore.sources.commits import said_to_revert
from lore.text.line_prints import is_code, line_print

Pasts = Sequence[tuple[Edit, list[PastCommit]]]

_MOST_EXPLAINING, _MOST_FIXES, _MOST_FILES_EXPLAINED = 3, 2, 12
# So many of the best commits are read to find those that have something to say.
_MOST_TRIED, _MOST_FIXES_TRIED = 12, 20
# How much of the changed lines a commit must have written, or of the lines around an insertion.
_LEAST_CHANGED, _LEAST_AROUND = 0.3, 0.6
# A larger commit is a feature, whatever its subject says.
_LARGEST_FIX = 60
# A subject with this chance of being a fix's earns its commit a reading.
_MAY_BE_FIX = 0.2
# The chance of being a fix that a past fix needs, and that of saying why in its body.
_SURELY_FIX, _EXPLAINED = 0.7, 0.5


def explaining_commits(
    subject: Subject, changed: Pasts, skipped: Collection[str], speaking: Collection[str]
) -> list[Candidate]:
    """Return the commits behind the lines in hand. This raises TimeoutError at the deadline.

    `speaking` has the identities of the records whose own lines speak for their commits.
    """
    memory, request = subject.memory, subject.request
    pasts = [*changed[:_MOST_FILES_EXPLAINED], *_lines_asked_about(subject)]
    sources = [each for each in pasts if is_source(each[0].path)] or pasts
    ranked = explaining(sources, request.task)
    known = {commit.hash for commit, _ in ranked}
    if request.shows_all:
        others = explaining([each for each in pasts if each not in sources], request.task)
        ranked += [(commit, {}) for commit, _ in others if commit.hash not in known]
    reverted = {ref for _, past in pasts for each in past for ref in said_to_revert(each.message)}
    tried = [
        (commit, signals)
        for commit, signals in ranked
        if commit.hash not in skipped and commit.hash[:7] not in reverted
    ]
    tried = [each for each in tried[:_MOST_TRIED] if request.shows_all or _wrote(each[1], sources)]
    files = files_of_commits(memory.repo, [commit.hash for commit, _ in tried])
    about = telling_cues("\n".join(edit.text() for edit, _ in sources))
    found: list[Candidate] = []
    for commit, signals in tried:
        records = records_of_commits(memory, [commit.hash])
        is_spoken_for = any(record.shown.identity in speaking for record in records)
        if not is_spoken_for and (told := worded(memory, commit, records, about)):
            objection = _objection(told, len(files.get(commit.hash, ())))
            if not _wrote(signals, sources):
                objection = "wrote other lines"
            is_early = not objection or len(found) < _MOST_EXPLAINING
            evidence = Evidence.EXPLAINS_THE_LINES if is_early else Evidence.NEAR_THE_LINES
            fit = 1 / (1 + len(found))
            found.append(Candidate(told.statement, evidence, fit, hidden_because=objection))
    return found


def past_fixes(subject: Subject, path: str, is_among_others: bool) -> list[Candidate]:
    """Return a file's fixes that give a reason, each with the line at which its code begins."""
    memory = subject.memory
    text = content_at(memory.repo, memory.repo.head, path).decode(errors="replace")
    living = _surviving(file_past(memory.repo, memory.db, path, None), text, subject.request.task)
    tried = [each for each in living if fix_chance(each[0].subject, ()) >= _MAY_BE_FIX]
    tried = tried[:_MOST_FIXES_TRIED]
    files = files_of_commits(memory.repo, [commit.hash for commit, _ in tried])
    found = []
    for commit, line in tried:
        told = worded(memory, commit, records_of_commits(memory, [commit.hash]))
        if told and _is_explained_fix(told, len(files.get(commit.hash, ()))):
            note = f"{path}:{line}" if is_among_others else f"line {line}"
            found.append(Candidate(told.statement, Evidence.FIXED_THE_FILE, note=note))
        if len(found) == _MOST_FIXES:
            break
    return found


def files_ever_fixed(memory: Memory) -> list[str]:
    """Read the history once for all files. `past_fixes` finds nothing in any other than these."""
    order = ["--no-merges", "--topo-order", "--reverse", memory.repo.head]
    rows = read_log(memory.repo, "%H %at %B", order)
    past = [summed_up(commit, int(time or 0), message, None) for commit, time, message in rows]
    tried = [PlainCommit(*each[:3]) for each in past if fix_chance(each.subject, ()) >= _MAY_BE_FIX]
    fixes = {
        commit.hash
        for commit, message in zip(tried, messages_of(memory, tried), strict=True)
        if message.fix >= _SURELY_FIX and message.why_in_body >= _EXPLAINED
    }
    found: set[str] = set()
    for commit, changes in zip(past, changes_of(memory.repo, [c.hash for c in past]), strict=True):
        is_fix = commit.hash in fixes and len(changes) <= MOST_FILES
        found.update(each.path for each in changes if is_fix or each.old_path in found)
    return sorted(found)


def _is_explained_fix(told: Worded, files: int) -> bool:
    """Away from its lines, a subject alone does not say what to look out for."""
    message = told.message
    is_fix = told.statement.kind == "change" and message.fix >= _SURELY_FIX
    is_explained = message.why_in_body >= _EXPLAINED and not message.is_tidying
    return is_fix and is_explained and not _objection(told, files)


def _objection(told: Worded, files: int) -> str:
    """Say why a commit is no reason for any line. It is empty if the commit is one."""
    if files > MOST_FILES:
        return "changed many files"
    is_revert_with_reason = told.statement.kind == "reverted" and told.message.reason
    return "" if told.message.says_why or is_revert_with_reason else "gives no reason"


def _wrote(signals: Signals, pasts: Pasts) -> bool:
    """Say whether a commit wrote the changed lines, or those among which new ones are put."""
    is_inserting = any(not hunk.removed for edit, _ in pasts for hunk in edit.hunks)
    return signals.get("changed lines", 0) >= _LEAST_CHANGED or (
        is_inserting and signals.get("lines around", 0) >= _LEAST_AROUND
    )


def _lines_asked_about(subject: Subject) -> Iterator[tuple[Edit, list[PastCommit]]]:
    memory = subject.memory
    for target in subject.targets:
        if target.lines and target.exists:
            edit = lines_as_edit(memory.repo, target.path, *target.lines)
            if edit.hunks[0].removed:
                yield edit, file_past(memory.repo, memory.db, edit.path, subject.request.deadline)
            else:
                memory.warn(f"{edit.path} has no line {edit.hunks[0].start}")


def _surviving(past: Sequence[PastCommit], text: str, task: str) -> list[tuple[PastCommit, int]]:
    """Return the small commits whose lines are still there. Small and recent ones come first."""
    prints = list(map(line_print, text.split("\n")))
    counts = Counter(prints)
    line_of = {n: at for at, n in enumerate(prints, 1) if counts[n] == 1 and is_code(n)}
    fits = task_fits(task, [commit.message for commit in past])
    living = []
    for age, (commit, fit) in enumerate(zip(past, fits, strict=True)):
        removed = {number for _, old, _ in commit.hunks for number in old}
        added = {number for _, _, new in commit.hunks for number in new} - removed
        lines = [line_of[number] for number in added if number in line_of]
        is_mostly_there = sum(number in counts for number in added) * 2 >= len(added)
        if lines and is_mostly_there and len(added) <= _LARGEST_FIX:
            living.append((3 * fit - log(2 + age) - log(4 + len(added)) / 2, commit, min(lines)))
    return [(commit, line) for _, commit, line in sorted(living, key=lambda each: -each[0])]
