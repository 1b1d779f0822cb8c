"""List the rules and ADRs that a branch adds, changes or withdraws, and those that govern it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from lore.language.contradiction import similarity, wording
from lore.memory.copies import fate_of
from lore.memory.session import Memory
from lore.review.knowledge_diff import Remark
from lore.statement import Statement

# The share of their words that a rule and its new wording have in common, at least.
_REWORDED = 0.5
# Past this many comparisons, a file counts as rewritten and its rules are not paired.
_MOST_COMPARED = 40_000
Pair = tuple[Statement, Statement]


class DocumentDiff(NamedTuple):
    documents_added: tuple[Remark, ...]
    documents_changed: tuple[Remark, ...]
    documents_withdrawn: tuple[Remark, ...]


def document_diff(before: Sequence[Statement], now: Sequence[Statement]) -> DocumentDiff:
    """List what changed, leaving out prose that is no rule and a statement that only moved."""
    old, new = dict.fromkeys(before), dict.fromkeys(now)
    pairs = [
        *_take(old, new, lambda each: (each.file, each.text, each.paths, each.ended)),
        *_take(old, new, lambda each: (each.file, each.text)),
        *_take(old, new, lambda each: (each.file, each.title) if each.is_adr else each),
        *_take(old, new, lambda each: (each.text, each.paths)),
        *_take_reworded(old, new),
    ]
    pairs = [pair for pair in pairs if any(each.is_guidance or each.ended for each in pair)]
    added = [each for each in new if each.is_guidance]
    added += [later for earlier, later in pairs if earlier.ended]
    held = [(earlier, later) for earlier, later in pairs if not earlier.ended]
    withdrawn = [_remark(each, "deleted") for each in old if each.is_guidance and not each.ended]
    withdrawn += [
        _remark(later, later.note if later.ended == "retired" and later.note else fate_of(later))
        for _, later in held
        if later.ended
    ]
    changed = [
        _remark(later, note)
        for earlier, later in held
        if not later.ended and (note := "; ".join(_differences(earlier, later)))
    ]
    fresh = tuple(_remark(each, each.note) for each in added if not each.ended)
    return DocumentDiff(fresh, tuple(changed), tuple(withdrawn))


def governing(memory: Memory, files: Sequence[str]) -> tuple[Remark, ...]:
    """Return the ADRs in force whose paths cover any of the files."""
    reaching = memory.scopes.reaching(files) if files else ()
    return tuple(_remark(s, s.note) for s in reaching if s.is_adr and s.paths)


def _take(
    old: dict[Statement, None], new: dict[Statement, None], key: Callable[[Statement], Hashable]
) -> Iterator[Pair]:
    """Pair the statements whose keys are equal, and remove them from both sides."""
    waiting: dict[Hashable, list[Statement]] = defaultdict(list)
    for each in reversed(old):
        waiting[key(each)].append(each)
    for later in list(new):
        if alike := waiting[key(later)]:
            earlier = alike.pop()
            del old[earlier], new[later]
            yield earlier, later


def _take_reworded(old: dict[Statement, None], new: dict[Statement, None]) -> Iterator[Pair]:
    if len(old) * len(new) > _MOST_COMPARED:
        return
    worded = {each: wording(each.text) for each in (*old, *new)}
    scored = [
        (similarity(worded[earlier], worded[later]), earlier, later)
        for earlier in old
        for later in new
        if earlier.file == later.file
    ]
    for score, earlier, later in sorted(scored, key=lambda each: -each[0]):
        if score >= _REWORDED and earlier in old and later in new:
            del old[earlier], new[later]
            yield earlier, later


def _differences(earlier: Statement, later: Statement) -> Iterator[str]:
    if earlier.text != later.text:
        yield f"it said: {earlier.text}"
    if earlier.paths != later.paths:
        was, becomes = (",".join(each.paths) or "**" for each in (earlier, later))
        yield f"its paths went from {was} to {becomes}"
    if earlier.is_on_demand != later.is_on_demand:
        yield f"it is {'now' if later.is_on_demand else 'no longer'} loaded only on demand"
    if later.note and earlier.note != later.note:
        yield later.note


def _remark(statement: Statement, note: str | None) -> Remark:
    return Remark(statement.ref, "document", statement.text, note)
