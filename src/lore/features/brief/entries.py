"""The bank's part of a brief, and how it shares the room with the commits' part."""

from collections.abc import Iterable, Iterator, Sequence

from lore.features.brief.layout import BYTES_PER_TOKEN, BriefItem, wording_of
from lore.formats.bank.layout import GLOBAL
from lore.formats.statement import Statement
from lore.memory.rank import overlaps
from lore.memory.session import Memory
from lore.memory.targets import Target, files_of
from lore.text.globs import fixed_folder, inclusions, is_glob

_LAYER_ORDER = {"CONV": 0, "DEC": 1, "ARCH": 2}
# The part of the budget that entries which lead may take before the file's own guidance has a turn.
_LEAD_SHARE = 0.45
# After that, the bytes of the file's own guidance for each byte of other entries.
_OWN_FOR_OTHER = 2
_FRAME_BYTES = 25


def with_entries(
    memory: Memory,
    from_commits: Iterable[BriefItem],
    targets: Sequence[Target] | None,
    task: str | None,
    budget: int,
) -> dict[str, BriefItem]:
    """By wording, best first. With no targets, every entry comes before the commits."""
    entries = memory.statements_in(None if targets is None else files_of(memory, targets))
    aims = {entry: _aim(entry, targets) for entry in entries} if targets else {}
    entries = _ranked(entries, aims, task)
    items = [item_of(memory, entry) for entry in entries]
    promoted = memory.status.promoted
    own = (item_of(memory, promoted[i.ref]) if i.ref in promoted else i for i in from_commits)
    room, leads = budget * BYTES_PER_TOKEN * _LEAD_SHARE, 0
    for entry in entries:
        if targets is not None and (room < 0 or not (entry.is_pinned or aims.get(entry))):
            break
        room, leads = room - len(entry.text) - _FRAME_BYTES, leads + 1
    ranked: dict[str, BriefItem] = {}
    for item in (*items[:leads], *_in_turns(own, items[leads:])):
        ranked.setdefault(wording_of(item.text), item)
    return ranked


def item_of(memory: Memory, statement: Statement, notes: Sequence[str] = ()) -> BriefItem:
    if until := statement.until:
        expired = memory.status.of(statement).expired
        notes = [f"until {until}: {expired}" if expired else f"until {until}", *notes]
    return BriefItem(*statement[:4], ", ".join(notes) or None)


def _aim(entry: Statement, targets: Sequence[Target]) -> int:
    """How closely it is aimed at these files; 0 if it merely holds there."""
    globs = [glob.strip("/") for glob in inclusions(entry.paths)]
    names = (target.path.rpartition("/")[2] for target in targets if target.kind != "directory")
    if any(
        "." in name and (f"/{name}" in entry.text or f"`{name}" in entry.text) for name in names
    ):
        return 100
    depths = (fixed_folder(glob).count("/") + 2 * (not is_glob(glob)) for glob in globs)
    return max(depths, default=-1) + 1


def _ranked(
    entries: list[Statement], aims: dict[Statement, int], task: str | None
) -> list[Statement]:
    fits = overlaps(task, [entry.text for entry in entries]) if task else [0.0] * len(entries)
    keyed = [
        (
            (e.is_pinned, aims.get(e, 0), round(fit, 1), e.has_checks),
            # A scope's entries matter more for its files, and less for the project as a whole.
            ((e.scope == GLOBAL) != bool(aims), -_LAYER_ORDER[e.layer], e.day),
            e,
        )
        for e, fit in zip(entries, fits, strict=True)
    ]
    return [entry for *_, entry in sorted(keyed, key=lambda each: each[:2], reverse=True)]


def _in_turns(own: Iterable[BriefItem], others: Iterable[BriefItem]) -> Iterator[BriefItem]:
    waiting, credit = iter(others), 0
    for item in own:
        yield item
        credit += len(item.text) + _FRAME_BYTES
        while credit > 0 and (other := next(waiting, None)):
            yield other
            credit -= (len(other.text) + _FRAME_BYTES) * _OWN_FOR_OTHER
    yield from waiting
