"""Give a brief its lines from documents. The choice for one file is kept until either changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.brief.render import BriefItem, item_of
from lore.brief.request import Request
from lore.cache import keep, load_kept
from lore.files import settled_mark
from lore.memory.session import Memory
from lore.memory.targets import Target, files_of
from lore.statement import Statement


class FromDocuments(NamedTuple):
    chosen: list[BriefItem]
    # The rest of those in force there, if all were asked for, and their number.
    others: list[BriefItem]
    left: int


def from_documents(memory: Memory, targets: Sequence[Target], request: Request) -> FromDocuments:
    if "document" not in memory.sources:
        return FromDocuments([], [], 0)
    path = targets[0].path
    is_usual = len(targets) == 1 and targets[0].kind in ("file", "line-range")
    mark = settled_mark(memory.repo.root, path) if is_usual else -1
    if request.task or request.everything or mark < 0:
        return _judged(memory, targets, request)
    stamp = [memory.db.state("sources"), memory.repo.head * memory.has_bank, mark, request.agent]
    if (kept := load_kept(memory.repo, "chosen", path)) and kept[0] == stamp:
        return FromDocuments(list(map(BriefItem._make, kept[1])), [], kept[2])
    found = _judged(memory, targets, request)
    keep(memory.repo, "chosen", path, [stamp, found.chosen, found.left])
    return found


def _judged(memory: Memory, targets: Sequence[Target], request: Request) -> FromDocuments:
    from lore.brief.document_fit import concerning
    from lore.brief.subject import Subject

    own = {target.path for target in targets}
    found = memory.statements_in(files_of(memory, targets), of_documents=True)
    found = [each for each in tellable(memory, found, "") if each.file not in own]
    chosen, others = concerning(found, Subject(memory.repo, targets, request.task or ""))
    # What the agent has loaded is left out only now, so that nothing weaker takes its place.
    items = [item_of(memory, each) for each in tellable(memory, chosen, request.agent)]
    if request.everything:
        return FromDocuments(items, [item_of(memory, each) for each in others], 0)
    return FromDocuments(items, [], len({s.text for s in others} - {s.text for s in chosen}))


def tellable(memory: Memory, found: Iterable[Statement], agent: str) -> list[Statement]:
    """Less what waits for a question, what the `agent` loads itself, and what an entry repeats."""
    told = [s for s in found if s.genre != "on demand" and agent not in s.known_to.split()]
    if not (memory.has_bank and any(each.source == "document" for each in told)):
        return told
    from lore.memory.copies import copied_refs

    copied = copied_refs(memory)
    return [each for each in told if each.ref not in copied]
