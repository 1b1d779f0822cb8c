"""Move a file's lines up for the task in hand, or for the part of the file in hand."""

import os
from collections.abc import Sequence

from lore.brief.guidance import FileGuidance
from lore.brief.judged import Line
from lore.brief.request import Request
from lore.memory.session import Memory

# What one rare word adds to a line's concern, in its own text and in its commit's subject.
_OWN_WORD, _SUBJECT_WORD = 0.3, 0.2
# What a task adds to a directive whose code is in the file, since that code may be what changes.
_DIRECTIVE = 0.15
# What it adds that a line's commit wrote some of the part that was read.
_IN_PART = 0.3
_LONGEST_READ = 400_000


def for_task(lines: Sequence[Line], task: str) -> list[Line]:
    from lore.memory.rank import overlaps

    own = overlaps(task, [line.statement.text for line in lines])
    titled = overlaps(task, [line.statement.title for line in lines])
    most = max((line.owned for line in lines), default=0) or 1
    boosted = []
    for line, in_text, in_title in zip(lines, own, titled, strict=True):
        share = (line.owned / most) ** 0.25 * (line.statement.kind == "directive")
        gain = _OWN_WORD * in_text + _SUBJECT_WORD * in_title + _DIRECTIVE * share
        boosted.append(line._replace(concerns=line.concerns + gain))
    return sorted(boosted, key=lambda line: -line.worth)


def as_it_stands(
    memory: Memory, file: FileGuidance, lines: Sequence[Line], request: Request
) -> list[Line]:
    """Revive the lines whose code an edit brought back, and favour those of a part in hand."""
    path = memory.repo.on_disk(file.target.path)
    is_edited = file.target.is_changed and os.path.isfile(path) and not os.path.islink(path)
    if is_edited and file.gone_code:
        from lore.brief.commit_cues import identifiers, is_present

        with open(path, encoding="utf-8", errors="replace") as stream:
            names = identifiers(stream.read(_LONGEST_READ))
        if any(is_present(code, names) for code in file.gone_code):
            lines = [
                j._replace(gone=None) if j.gone and is_present(j.gone, names) else j
                for j in file.lines
            ]
    if not (request.part and lines):
        return list(lines)
    from lore.brief.touched import runs_of

    runs = runs_of(memory, file, request, memory.repo.head)
    first, last = request.part
    inside = set([commit for commit, count in runs for _ in range(count)][first - 1 : last])
    return [
        line._replace(concerns=line.concerns + _IN_PART * (line.statement.commit in inside))
        for line in lines
    ]
