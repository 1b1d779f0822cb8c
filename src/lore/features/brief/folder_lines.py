"""Judge guidance where there is no one file to judge it by: for a folder, a glob or a new file."""

from collections.abc import Callable, Sequence

from lore.features.brief.judged import Line, distinct, in_force
from lore.memory.lasting import lasts
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.text.subjects import is_source

# What the oldest of many records keeps of its worth, and a record with no source file here.
_OLDEST, _OUTSIDE = 0.8, 0.4
_NARROW = 4


def judge_folder(
    memory: Memory, atoms: Sequence[Standing], holds: Callable[[str], bool], is_new: bool = False
) -> list[Line]:
    """`atoms` has the newest first. A record concerns a place as far as its files lie there."""
    changed = memory.files.changed_by(atom.shown.commit_id for atom in atoms)
    lines = []
    for place, (atom, statements) in enumerate(in_force(memory, atoms).items()):
        paths = changed.get(atom.shown.commit_id, {})
        sources = [] if atom.shown.has_claims else [*filter(is_source, paths)] or [*paths]
        inside = sum(map(holds, sources)) / len(sources) if sources else 1
        concerns = (_OUTSIDE + (1 - _OUTSIDE) * inside) * (1 - (1 - _OLDEST) * place / len(atoms))
        # What a wide commit says of one file is seldom a rule for the next file beside it.
        concerns *= min(1, _NARROW / max(len(sources), 1)) if is_new else 1
        lines += [Line(each, lasts(each.kind, each.text), concerns) for each in statements]
    return distinct(lines)
