"""Judge guidance where there is no one file to judge it by: for a folder, a glob or a new file."""

from collections.abc import Callable, Sequence

from lore.brief.judged import Line, distinct, in_force
from lore.language.model import lasts
from lore.language.subjects import is_source
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory

# What the oldest of many records keeps of its worth, and a record with no source file here.
_OLDEST, _OUTSIDE = 0.8, 0.4
_NARROW = 4


def judge_folder(
    memory: Memory, records: Sequence[Standing], holds: Callable[[str], bool], is_new: bool = False
) -> list[Line]:
    """`atoms` has the newest first. A record concerns a place as far as its files lie there."""
    changed = memory.files.changed_by(record.shown.commit_id for record in records)
    lines = []
    for place, (record, statements) in enumerate(in_force(memory, records).items()):
        paths = changed.get(record.shown.commit_id, {})
        sources = [] if record.shown.has_claims else [*filter(is_source, paths)] or [*paths]
        inside = sum(map(holds, sources)) / len(sources) if sources else 1
        concerns = (_OUTSIDE + (1 - _OUTSIDE) * inside) * (1 - (1 - _OLDEST) * place / len(records))
        # What a wide commit says of one file is seldom a rule for the next file beside it.
        concerns *= min(1, _NARROW / max(len(sources), 1)) if is_new else 1
        lines += [Line(each, lasts(each.kind, each.text), concerns) for each in statements]
    return distinct(lines)
