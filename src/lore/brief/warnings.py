"""Decide which commits a change is said to undo, and word those warnings."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.brief.candidate import Candidate, Evidence
from lore.brief.edits import Edit, NetChange, edits_of, net_change
from lore.brief.hearts import Hearts
from lore.brief.history import Pasts
from lore.brief.subject import Subject
from lore.brief.undone import size_of, undone_commits
from lore.cache import cached
from lore.git.diff import commit_patches, files_of_commits
from lore.index.file_history import PastCommit, file_past
from lore.language.model import telling_cues
from lore.language.subjects import is_source, is_test
from lore.memory.history import MOST_FILES, Worded, worded
from lore.memory.records import lines_in_force
from lore.memory.targets import records_of_commits
from lore.text.line_prints import is_code, line_print

_MOST_FILES_READ, _MOST_WARNINGS, _MOST_TRIED = 60, 5, 30
# A commit has a heart only if it changed at most so many lines of the file, and is surely a fix.
_LARGEST_FIX, _SURELY_FIX = 30, 0.5
# One this small also counts if it explained its code in a comment, whatever its message says.
_LARGEST_COMMENTED = 12
# Fewer new lines in a row than this are not looked for in other files.
_SMALLEST_MOVE = 4


class _Suspect(NamedTuple):
    commit: PastCommit
    # `reversed`, `most` or `heart`: how much of the commit's work is lost, in these lines.
    extent: str
    lines: list[str]
    has_comment: bool = False


def changed_pasts(subject: Subject) -> Pasts:
    """Return each changed file with its commits. This raises TimeoutError at the deadline."""
    memory, request = subject.memory, subject.request
    if not memory.repo.head:
        return []
    edits = edits_of(memory.repo, request.base, subject.patches)
    if len(edits) > _MOST_FILES_READ:
        read = f"{_MOST_FILES_READ} of the {len(edits)} changed files"
        memory.warn(f"undone fixes were looked for in only {read}; name the others in a brief")
    for path in (each.path for each in subject.patches if not each.text and is_source(each.path)):
        if "\0" not in subject.text_of(path):
            cause = "git takes it for binary, by its size or an attribute such as `-diff`"
            memory.warn(f"undone fixes were not looked for in {path}: {cause}")
    return [(edit, _past_of(subject, edit, edit.path)) for edit in edits[:_MOST_FILES_READ]]


def warnings(subject: Subject, pasts: Pasts) -> list[Candidate]:
    """Return the commits that the change undoes, and the directives whose code it removes."""
    hunks = [hunk for patch in subject.patches for hunk in patch.hunks()]
    hunks += [hunk for edit, _ in pasts for hunk in edit.commented_out]
    change = net_change(hunks)
    pasts = [(edit, _with_origins(subject, edit, past, change)) for edit, past in pasts]
    found = _worded(subject, _suspects(pasts, change))
    if found and (others := [h for patch in subject.patches_elsewhere() for h in patch.hunks()]):
        # The code may only have moved to a file that the brief was not asked about.
        found = _worded(subject, _suspects(pasts, net_change(hunks + others)))
    return found


def _past_of(subject: Subject, edit: Edit, path: str) -> list[PastCommit]:
    memory, request = subject.memory, subject.request
    # The hook tells only the commits whose own lines change.
    prints = edit.prints() | edit.reordered() if request.is_from_hook else None
    base = memory.repo._replace(head=request.base)
    return file_past(base, memory.db, path, request.deadline, prints)


def _with_origins(
    subject: Subject, edit: Edit, past: list[PastCommit], change: NetChange
) -> list[PastCommit]:
    """Add the past of the file from which the lost lines were once moved here, if they were."""
    lost = set(filter(is_code, edit.prints())).intersection(change.lost) - change.rewritten
    first = next((c for c in reversed(past) if _brings_in(c, lost)), None)
    if first is None:
        return past
    for path, removed in _removed_by(subject, first.hash).items():
        if path != edit.path and len(lost.intersection(removed)) * 2 > len(lost):
            theirs = _past_of(subject, edit, path)
            start = next((n + 1 for n, c in enumerate(theirs) if c.hash == first.hash), len(theirs))
            move = first._replace(hunks=[*first.hunks, (0, removed, [])])
            return [move if each is first else each for each in past] + theirs[start:]
    return past


def _brings_in(commit: PastCommit, lines: set[int]) -> bool:
    blocks = (added for _, _, added in commit.hunks if len(added) >= _SMALLEST_MOVE)
    return any(len(lines.intersection(added)) * 2 > len(lines) for added in blocks)


def _removed_by(subject: Subject, commit: str) -> dict[str, list[int]]:
    """Return the prints of the lines that a commit removed, by file."""
    repo = subject.memory.repo

    def read() -> dict[str, list[int]]:
        if not 1 < len(files_of_commits(repo, [commit]).get(commit, ())) <= 2 * MOST_FILES:
            return {}
        patches = commit_patches(repo, [commit], (), subject.request.seconds_left).get(commit, [])
        return {
            patch.old_path: [line_print(line) for hunk in patch.hunks() for line in hunk.removed]
            for patch in patches
            if patch.old_path
        }

    return dict(cached(repo, "removed", commit, read))


def _suspects(pasts: Pasts, change: NetChange) -> list[_Suspect]:
    """Return the commits that lose work, those that lose most first. One may come twice."""
    lines = [line for edit, _ in pasts for hunk in edit.hunks for line in hunk.removed]
    found = [
        _Suspect(commit, "reversed" if is_reversed else "most", lines)
        for commit, is_reversed in undone_commits(pasts, change)
    ]
    found += [
        _Suspect(loss.commit, "heart", loss.lines, loss.has_comment)
        for edit, past in pasts
        for loss in Hearts(edit, past, change).losses()
    ]
    return [each for each in found if not each.commit.is_creation][:_MOST_TRIED]


def _worded(subject: Subject, suspects: Sequence[_Suspect]) -> list[Candidate]:
    memory = subject.memory
    files = files_of_commits(memory.repo, list({each.commit.hash for each in suspects}))
    found: dict[str, Candidate] = {}
    for suspect in suspects:
        commit, about = suspect.commit, telling_cues("\n".join(suspect.lines[:200]))
        records = records_of_commits(memory, [commit.hash])
        paths = files.get(commit.hash, [])
        note = next((f"tested in {path}" for path in _tests_among(subject, paths)), "")
        told = worded(memory, commit, records, about)
        is_told = told and len(paths) <= MOST_FILES and _matters(suspect, told, bool(records))
        statements = [told.statement] if told and is_told else []
        in_force = lines_in_force(memory, [each for each in records if each.is_active])
        statements += [
            line
            for lines in in_force.values()
            for line in lines
            if line.kind == "directive" and about & telling_cues(line.text)
        ]
        for statement in statements:
            found.setdefault(statement.ref, Candidate(statement, Evidence.UNDONE, note=note))
    return list(found.values())[:_MOST_WARNINGS]


def _matters(suspect: _Suspect, told: Worded, has_record: bool) -> bool:
    """The less of a commit is lost, the surer it must be that the commit mended something."""
    message, size = told.message, size_of(suspect.commit)
    if told.statement.kind == "reverted":
        return suspect.extent != "heart" and not message.says_nothing
    if suspect.extent == "reversed":
        # Whoever puts a corrected typo back should know. A version goes back and forth.
        return not (message.says_nothing and re.search(r"\d\.\d", "".join(suspect.lines)))
    if suspect.extent == "most":
        return message.is_fix or message.says_why or has_record
    is_explained = suspect.has_comment and size <= _LARGEST_COMMENTED and not message.is_tidying
    return is_explained or (message.fix >= _SURELY_FIX and size <= _LARGEST_FIX)


def _tests_among(subject: Subject, paths: Sequence[str]) -> Iterator[str]:
    """Yield the tests that still exist. Those named as tests come before their fixtures."""
    tests = sorted(filter(is_test, paths), key=lambda path: not is_test(os.path.basename(path)))
    edited = {target.path for target in subject.targets if target.is_changed}
    if any(map(is_source, edited)):
        yield from (path for path in tests if os.path.isfile(subject.memory.repo.on_disk(path)))
