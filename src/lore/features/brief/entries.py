"""The bank's part of a brief, and how it shares the room with the commits' part."""

from collections.abc import Iterable, Iterator, Sequence

from lore.features.brief.layout import BYTES_PER_TOKEN, BriefItem, wording_of
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import GLOBAL, KINDS
from lore.formats.records.vocabulary import split_until
from lore.memory.session import Memory
from lore.memory.targets import Target, files_of
from lore.text.dates import has_ended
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
    bank = memory.bank
    entries = bank.active if targets is None else bank.applying_to(files_of(memory, targets))
    aims = {entry: _aim(entry, targets) for entry in entries} if targets else {}
    entries = _ranked(entries, aims, task)
    items = [as_item(entry, memory.today) for entry in entries]
    promoted = bank.promoted
    own = (as_item(promoted[i.ref], memory.today) if i.ref in promoted else i for i in from_commits)
    room, leads = budget * BYTES_PER_TOKEN * _LEAD_SHARE, 0
    for entry in entries:
        if targets is not None and (room < 0 or not (entry.is_pinned or aims.get(entry))):
            break
        room, leads = room - len(entry.text) - _FRAME_BYTES, leads + 1
    ranked: dict[str, BriefItem] = {}
    for item in (*items[:leads], *_in_turns(own, items[leads:])):
        ranked.setdefault(wording_of(item.text), item)
    return ranked


def as_item(entry: Entry, today: str) -> BriefItem:
    if entry.text.startswith("Rejected: "):
        return BriefItem(entry.id, "bank", "rejected", entry.text.removeprefix("Rejected: "))
    until, text = split_until(entry.text) if entry.text.startswith("[") else (None, entry.text)
    note = f"until {until}" + ": passed" * bool(has_ended(until, today)) if until else None
    return BriefItem(entry.id, "bank", KINDS[entry.layer], text, note)


def _aim(entry: Entry, targets: Sequence[Target]) -> int:
    """How closely it is aimed at these files; 0 if it merely holds there."""
    globs = [glob.strip("/") for glob in inclusions(entry.paths)]
    names = (target.path.rpartition("/")[2] for target in targets if target.kind != "directory")
    if any(
        "." in name and (f"/{name}" in entry.text or f"`{name}" in entry.text) for name in names
    ):
        return 100
    depths = (fixed_folder(glob).count("/") + 2 * (not is_glob(glob)) for glob in globs)
    return max(depths, default=-1) + 1


def _ranked(entries: list[Entry], aims: dict[Entry, int], task: str | None) -> list[Entry]:
    fits = [0.0] * len(entries)
    if task:
        from lore.features.brief.relevance import overlaps

        fits = overlaps(task, [entry.text for entry in entries])
    keyed = [
        (
            (e.is_pinned, aims.get(e, 0), round(fit, 1), bool(e.checks)),
            # A scope's entries matter more for its files, and less for the project as a whole.
            ((e.scope == GLOBAL) != bool(aims), -_LAYER_ORDER[e.layer], e.last_confirmed or ""),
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
