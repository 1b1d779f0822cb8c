"""Brief each tracked file as `lore brief FILE` does, for as long as a report may take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeVar

from lore.brief.brief import choose, command_for, subject_of
from lore.brief.render import BriefItem, render
from lore.brief.subject import DEFAULT_BUDGET, Request
from lore.errors import GitError, LoreError
from lore.git.path_filters import refresh_filters
from lore.memory.session import Memory

T = TypeVar("T")
_SECONDS = 30
# With fewer files, the commit-graph takes longer to write than it saves.
_FILES_WORTH_A_GRAPH = 50


def file_briefs(memory: Memory, recent: Sequence[Sequence[str]]) -> dict[str, Sequence[BriefItem]]:
    """Return the uncut lines of each brief. The files that `recent` commits changed come first."""
    changes = Counter(path for paths in recent for path in paths)
    paths = sorted(memory.repo.tracked_files(), key=lambda path: -changes[path])
    if len(paths) >= _FILES_WORTH_A_GRAPH:
        refresh_filters(memory.repo)
    return {path: _lines(memory, path) for path in timed(memory, "Briefing files", paths, _SECONDS)}


def timed(memory: Memory, stage: str, work: Sequence[T], seconds: float) -> Iterator[T]:
    """Hand out work until the time is up. Results are cached, so the next report gets further."""
    deadline = monotonic() + seconds
    for done, each in enumerate(work):
        if monotonic() >= deadline:
            return
        memory.db.progress(stage, done, len(work))
        yield each


def _lines(memory: Memory, path: str) -> Sequence[BriefItem]:
    try:
        subject = subject_of(memory, [path], None, Request())
    except GitError:
        raise
    except LoreError:
        # A link can lead out of the repository.
        return ()
    return render(choose(subject, command_for([path], None)), DEFAULT_BUDGET).uncut
