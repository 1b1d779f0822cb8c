"""Brief each tracked file as `lore brief FILE` does, for as long as a report may take."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

from lore.brief.brief import choose, command_for, subject_of
from lore.brief.history import files_ever_fixed
from lore.brief.render import BriefItem, render
from lore.brief.subject import DEFAULT_BUDGET, Request
from lore.errors import GitError, LoreError
from lore.git.path_filters import refresh_filters
from lore.index import commits
from lore.memory.session import Memory

T = TypeVar("T")
_SECONDS = 40
# A longer history takes more time to read as a whole than that saves.
_MOST_COMMITS_READ = 20_000
# With fewer files, the commit-graph takes longer to write than it saves.
_FILES_WORTH_A_GRAPH = 50


def file_briefs(memory: Memory, recent: Sequence[Sequence[str]]) -> dict[str, Sequence[BriefItem]]:
    """Return the uncut lines of each brief. Files with fixes go first, and then busy ones."""
    paths = memory.repo.tracked_files()
    fixed = set(paths)
    if paths and commits.total(memory.db) <= _MOST_COMMITS_READ and not memory.repo.is_partial():
        memory.db.progress("Commits searched for fixes", 0, commits.total(memory.db))
        fixed = set(memory.cached("report", "fixed", lambda: files_ever_fixed(memory)))
    if len(fixed) >= _FILES_WORTH_A_GRAPH:
        refresh_filters(memory.repo)
    changes = Counter(path for own in recent for path in own)
    paths.sort(key=lambda path: (path not in fixed, -changes[path]))
    in_time = timed(memory, "Briefing files", paths, _SECONDS)
    return {path: _lines(memory, path, path in fixed) for path in in_time}


def timed(memory: Memory, stage: str, work: Sequence[T], seconds: float) -> Iterator[T]:
    """Hand out work until the time is up. Results are cached, so the next report gets further."""
    deadline = monotonic() + seconds
    for done, each in enumerate(work):
        if monotonic() >= deadline:
            return
        memory.db.progress(stage, done, len(work))
        yield each


def _lines(memory: Memory, path: str, was_fixed: bool) -> Sequence[BriefItem]:
    try:
        # A link is briefed as the file that it leads to.
        request = Request(may_have_fixes=was_fixed or os.path.islink(memory.repo.on_disk(path)))
        subject = subject_of(memory, [path], None, request)
    except GitError:
        raise
    except LoreError:
        # A link can lead out of the repository.
        return ()
    return render(choose(subject, command_for([path], None)), DEFAULT_BUDGET).uncut
