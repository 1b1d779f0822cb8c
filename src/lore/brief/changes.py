"""Gather what ordinary commits say about a change, or about some lines."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from lore.brief.edits import edits_of, lines_as_edit
from lore.brief.render import BriefItem
from lore.brief.request import Request
from lore.brief.undone import Effect, effects
from lore.git.diff import Patch
from lore.index.file_history import PastCommit, file_past
from lore.memory.session import Memory
from lore.memory.targets import Target

if TYPE_CHECKING:
    from lore.brief.telling import Teller

_MOST_EXPLAINING, _MOST_UNASKED, _MOST_UNDONE = 3, 2, 5
# Unasked, a fix is told when the change removes or rewrites this share of it.
_MUCH_OF_A_FIX = 0.4
_MOST_TRIED = 12


def about_lines(
    memory: Memory,
    patches: Sequence[Patch],
    targets: Sequence[Target],
    request: Request,
    told: Collection[str],
) -> tuple[list[BriefItem], list[BriefItem]]:
    """What the `patches` undo, and what explains them and the lines of the `targets`.

    `told` has the ids of the records that speak for their commits. Raises TimeoutError.
    """
    edits = edits_of(memory.repo, request.base, patches)
    asked = [lines_as_edit(memory.repo, each.path, *each.lines) for each in targets if each.lines]
    for edit in [each for each in asked if not each.hunks[0].removed]:
        memory.warn(f"{edit.path} has no line {edit.hunks[0].start}")
        asked.remove(edit)
    base, head = memory.repo._replace(head=request.base), memory.repo
    # Unasked, only the commits whose own lines change are told.
    prints = edits[0].prints() if request.is_unasked and len(edits) == 1 else None
    changed = [(e, file_past(base, memory.db, e.path, request.deadline, prints)) for e in edits]
    every = changed + [(e, file_past(head, memory.db, e.path, request.deadline)) for e in asked]
    if not (affected := effects(changed, patches)) and request.is_unasked:
        return [], []
    from lore.brief.telling import Teller
    from lore.sources.commits import said_to_revert

    teller = Teller(memory, told)
    undone = list(islice(_undone(teller, affected), _MOST_UNDONE))
    skipped = {item.ref for item in undone}
    skipped.update(ref for _, past in every for c in past for ref in said_to_revert(c.message))
    if request.is_unasked:
        fixes = (e.commit for e in affected if e.touched >= max(_MUCH_OF_A_FIX * e.size, 1))
        others = islice(_told(teller, fixes, skipped, only_fixes=True), _MOST_UNASKED)
    else:
        from lore.brief.explain import explaining

        ranked = (c for c, _ in explaining(every, request.task) if not _is_first_import(c))
        others = islice(_told(teller, ranked, skipped), max(_MOST_EXPLAINING - len(undone), 1))
    return undone, list(others)


def _is_first_import(commit: PastCommit) -> bool:
    return commit.is_creation and "initial" in commit.subject.lower()


def _undone(teller: "Teller", affected: Iterable[Effect]) -> Iterator[BriefItem]:
    for each in (each for each in affected if each.is_undone and not each.commit.is_creation):
        if item := teller.item(each.commit, is_undone=True, is_reversed=each.is_reversed):
            yield item._replace(undone=True)


def _told(
    teller: "Teller",
    commits: Iterable[PastCommit],
    skipped: Collection[str],
    only_fixes: bool = False,
) -> Iterator[BriefItem]:
    for commit in islice((each for each in commits if each.hash[:7] not in skipped), _MOST_TRIED):
        if item := teller.item(commit, only_fixes=only_fixes):
            yield item
