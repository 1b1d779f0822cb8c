"""Find what ordinary commits say about a change, some lines or a file."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from math import log

from lore.brief.candidate import Candidate, Evidence
from lore.brief.edits import Edit, edits_of, lines_as_edit
from lore.brief.explain import explaining
from lore.brief.subject import Subject
from lore.brief.undone import effects
from lore.git.checkout import content_at
from lore.index.file_history import PastCommit, file_past
from lore.language.words import task_fits
from lore.memory.history import PlainCommit, as_statement, is_withdrawn, message_of, revert_message
from lore.memory.session import Memory
from lore.memory.targets import records_of_commits
from lore.sources.commits import is_chore, is_fix, is_upkeep, said_to_revert, tells_of_harm
from lore.statement import Statement
from lore.text.line_prints import is_code, line_print

_MOST_UNDONE, _MOST_EXPLAINING, _MOST_FROM_HOOK, _MOST_FIXES = 5, 3, 2, 3
# So many of the best commits are read to find those that have something to say.
_MOST_TRIED, _MOST_FIXES_TRIED = 12, 20
# The hook tells a fix when the change removes or rewrites this share of it.
_MUCH_OF_A_FIX = 0.4
# A larger commit is a feature, whatever its subject says.
_LARGEST_FIX = 60
# A fix of a crash or a leak ranks like one that is several times as recent.
_HARMFUL = 1.5


def commits_about_lines(subject: Subject, speaking: Collection[str]) -> list[Candidate]:
    """Return the commits that the change undoes, and those that explain the lines in hand.

    `speaking` has the identities of the records whose own lines speak for their commits.
    This raises TimeoutError at the request's deadline.
    """
    memory, request = subject.memory, subject.request
    if not memory.repo.head:
        return []
    edits = edits_of(memory.repo, request.base, subject.patches)
    # The hook tells only the commits whose own lines change.
    prints = edits[0].prints() if request.is_from_hook and len(edits) == 1 else None
    base = memory.repo._replace(head=request.base)
    changed = [(e, file_past(base, memory.db, e.path, request.deadline, prints)) for e in edits]
    every = changed + [
        (edit, file_past(memory.repo, memory.db, edit.path, request.deadline))
        for edit in _lines_asked_about(subject)
    ]
    affected = effects(changed, subject.patches)
    worded = (
        _worded(memory, each.commit, is_undone=True, is_reversed=each.is_reversed)
        for each in affected
        if each.is_undone and not each.commit.is_creation
    )
    undone = list(islice(filter(None, worded), _MOST_UNDONE))

    if request.is_from_hook:
        ranked = [e.commit for e in affected if e.touched >= max(_MUCH_OF_A_FIX * e.size, 1)]
        most = _MOST_FROM_HOOK
    else:
        ranked = [c for c, _ in explaining(every, request.task) if not _is_first_import(c)]
        most = max(_MOST_EXPLAINING - len(undone), 1)
    skipped = {each.ref for each in undone}
    if ranked:
        skipped.update(ref for _, past in every for c in past for ref in said_to_revert(c.message))
    tried = [each for each in ranked if each.hash[:7] not in skipped][:_MOST_TRIED]
    reasons = _reasons(memory, tried, speaking, only_fixes=request.is_from_hook)
    return [Candidate(each, Evidence.UNDONE) for each in undone] + [
        Candidate(each, Evidence.EXPLAINS_THE_LINES) for each in islice(reasons, most)
    ]


def past_fixes(subject: Subject, path: str, is_among_others: bool) -> list[Candidate]:
    """Return a file's fixes that give a reason, each with the line at which its code begins."""
    memory = subject.memory
    fixes = [c for c in file_past(memory.repo, memory.db, path, None) if is_fix(c.subject)]
    if not fixes:
        return []
    text = content_at(memory.repo, memory.repo.head, path).decode(errors="replace")
    found = []
    for commit, line in _surviving(fixes, text, subject.request.task)[:_MOST_FIXES_TRIED]:
        statement = _worded(memory, commit, only_fixes=True)
        if statement and statement.kind == "change":
            note = f"{path}:{line}" if is_among_others else f"line {line}"
            found.append(Candidate(statement, Evidence.FIXED_THE_FILE, note=note))
        if len(found) == _MOST_FIXES:
            break
    return found


def _lines_asked_about(subject: Subject) -> Iterator[Edit]:
    for target in subject.targets:
        if target.lines and target.exists:
            edit = lines_as_edit(subject.memory.repo, target.path, *target.lines)
            if edit.hunks[0].removed:
                yield edit
            else:
                subject.memory.warn(f"{edit.path} has no line {edit.hunks[0].start}")


def _is_first_import(commit: PastCommit) -> bool:
    return commit.is_creation and "initial" in commit.subject.lower()


def _reasons(
    memory: Memory, commits: Iterable[PastCommit], speaking: Collection[str], only_fixes: bool
) -> Iterator[Statement]:
    for commit in commits:
        records = records_of_commits(memory, [commit.hash])
        is_spoken_for = any(record.shown.identity in speaking for record in records)
        if not is_spoken_for and (statement := _worded(memory, commit, only_fixes=only_fixes)):
            yield statement


def _worded(
    memory: Memory,
    past: PastCommit,
    *,
    is_undone: bool = False,
    is_reversed: bool = False,
    only_fixes: bool = False,
) -> Statement | None:
    """Return what a commit has to say, if anything. `only_fixes` also demands a reason."""
    commit = PlainCommit(past.hash, past.time, past.message)
    # A corrected typo explains nothing, but whoever puts that very typo back should know.
    is_idle = is_chore(past.subject) and not (is_reversed and "fix" in past.subject.lower())
    if is_idle or is_withdrawn(memory, past.hash, records_of_commits(memory, [past.hash])):
        return None
    if (message := revert_message(memory, commit)) is not None:
        kind = "reverted"
    else:
        kind, message = "change", message_of(memory, commit)
    if only_fixes and (is_upkeep(past.subject) or not (message.is_fix and message.reason)):
        return None
    if message.says_nothing and not (is_undone and message.is_fix):
        return None
    return as_statement(commit, message, kind)


def _surviving(fixes: Sequence[PastCommit], text: str, task: str) -> list[tuple[PastCommit, int]]:
    """Return the fixes whose lines are still there. Grave, small and recent ones come first."""
    prints = list(map(line_print, text.split("\n")))
    counts = Counter(prints)
    line_of = {n: at for at, n in enumerate(prints, 1) if counts[n] == 1 and is_code(n)}
    fits = task_fits(task, [commit.message for commit in fixes])
    living = []
    for age, (commit, fit) in enumerate(zip(fixes, fits, strict=True)):
        removed = {number for _, old, _ in commit.hunks for number in old}
        added = {number for _, _, new in commit.hunks for number in new} - removed
        lines = [line_of[number] for number in added if number in line_of]
        is_mostly_there = sum(number in counts for number in added) * 2 >= len(added)
        if lines and is_mostly_there and len(added) <= _LARGEST_FIX:
            gain = 3 * fit + _HARMFUL * tells_of_harm(commit.message)
            living.append((gain - log(2 + age) - log(4 + len(added)) / 2, commit, min(lines)))
    return [(commit, line) for _, commit, line in sorted(living, key=lambda each: -each[0])]
