"""Find the past fixes of a file that give a reason, and whose lines are still there."""

from collections import Counter
from math import log

from lore.brief.render import BriefItem
from lore.brief.telling import Teller
from lore.git.checkout import content_at
from lore.index.file_history import PastCommit, file_past
from lore.memory.rank import overlaps
from lore.memory.session import Memory
from lore.sources.commits import is_fix, tells_of_harm
from lore.text.line_prints import line_print

_MOST_TOLD, _MOST_TRIED = 3, 20
# A larger commit is a feature, whatever its subject says.
_LARGEST_FIX = 60
# A fix of a crash or a leak ranks like one that is several times as recent.
_HARMFUL = 1.5


def past_fixes(
    memory: Memory, path: str, task: str | None, is_among_others: bool
) -> list[BriefItem]:
    """Each with the line at which its code begins. Grave, small and recent ones come first."""
    fixes = [c for c in file_past(memory.repo, memory.db, path, None) if is_fix(c.subject)]
    if not fixes:
        return []
    text = content_at(memory.repo, memory.repo.head, path).decode(errors="replace")
    prints = list(map(line_print, text.split("\n")))
    counts = Counter(prints)
    places = {
        number: at for at, number in enumerate(prints, 1) if counts[number] == 1 and number & 1
    }
    fits = overlaps(task, [c.message for c in fixes]) if task else [0.0] * len(fixes)
    living = []
    for age, (commit, fit) in enumerate(zip(fixes, fits, strict=True)):
        added = _written(commit)
        lines = sorted(places[number] for number in added if number in places)
        if (
            lines
            and sum(n in counts for n in added) * 2 >= len(added)
            and len(added) <= _LARGEST_FIX
        ):
            gain = 3 * fit + _HARMFUL * tells_of_harm(commit.message)
            living.append((gain - log(2 + age) - log(4 + len(added)) / 2, lines[0], commit))
    teller, items = Teller(memory), list[BriefItem]()
    for _, line, commit in sorted(living, key=lambda each: -each[0])[:_MOST_TRIED]:
        item = teller.item(commit, only_fixes=True) if len(items) < _MOST_TOLD else None
        if item and item.kind == "change":
            items.append(
                item._replace(
                    section="fixes", note=f"{path}:{line}" if is_among_others else f"line {line}"
                )
            )
    return items


def _written(commit: PastCommit) -> set[int]:
    removed = {number for _, old, _ in commit.hunks for number in old}
    return {number for _, _, added in commit.hunks for number in added} - removed
