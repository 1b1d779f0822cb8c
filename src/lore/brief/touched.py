"""Find which commits wrote the lines that a change touches, or that someone asked about."""

from collections import Counter
from collections.abc import Sequence

from lore.brief.behind import authors_of
from lore.brief.guidance import FileGuidance
from lore.brief.request import Request
from lore.git.diff import Patch
from lore.index import graph
from lore.index.file_history import Run, blamed_runs
from lore.memory.session import Memory
from lore.memory.targets import blame_target


def authors_in(
    memory: Memory, files: Sequence[FileGuidance], patches: Sequence[Patch], request: Request
) -> dict[FileGuidance, Counter[str]]:
    found: dict[FileGuidance, Counter[str]] = {file: Counter() for file in files}
    for file in (each for each in files if each.target.lines):
        for span in blame_target(memory, file.target).spans:
            found[file][span.commit] += span.last - span.first + 1
    changed = {f.target.path: f for f in files if f.target.is_changed and f.keys}
    for patch in patches:
        if file_changed := changed.get(patch.old_path):
            runs = runs_of(memory, file_changed, request, request.base)
            found[file_changed] += authors_of(patch.hunks(), runs)
    return found


def runs_of(memory: Memory, file: FileGuidance, request: Request, commit: str) -> list[Run]:
    """Which commit wrote each line of the file at a commit. It is empty if that cannot be told."""
    touches = memory.files.touches(file.reach.lineage)
    state = touches.state if commit == memory.repo.head else commit
    oldest = graph.by_hash(memory.db, touches.oldest) if touches.oldest else None
    # Just before its first record, no record had written a line of the file.
    if not oldest or commit in oldest.parents.split():
        return []
    try:
        repo = memory.repo._replace(head=commit)
        return blamed_runs(repo, file.target.path, state, touches.oldest, request.seconds) or []
    except TimeoutError:
        file.is_rough = True
        return []
