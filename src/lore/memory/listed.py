"""Give records as results show them, and find those that contradict each other."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from lore.index import record_rows
from lore.language.contradiction import overturned
from lore.memory.guidance import guidance_of
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.sources.records.vocabulary import GUIDANCE, SINGLE, WITHDRAWALS, until_of
from lore.statement import Statement
from lore.text.globs import covers, rooted
from lore.text.plain import iso_time


class Guidance(NamedTuple):
    """A Constraint, Rejected or Directive line. `ref` cites it, as `a1b2c3d4.2`."""

    ref: str
    key: str
    text: str
    withdrawn: bool
    # Why the line's `[until:X]` appears met, if it does.
    expired: str | None


class ListedRecord(NamedTuple):
    """One decision. `status` is `active`, `superseded` or `reverted`."""

    lore_id: str
    commit: str
    date: str
    author: str
    intent: str
    body: str
    # By key as the vocabulary spells it. The id is in `lore_id`.
    trailers: Mapping[str, tuple[str, ...]]
    guidance: tuple[Guidance, ...]
    # The numbers of its guidance lines that were retired.
    withdrawn: tuple[int, ...]
    files_changed: tuple[str, ...]
    status: str
    superseded_by: str | None
    id_source: str
    # What a reader should know before relying on it.
    flags: tuple[str, ...]


def present(
    memory: Memory, records: Sequence[Standing], *, show_withdrawn: bool
) -> list[ListedRecord]:
    """Settled records, in full."""
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    changed = memory.files.changed_by(
        copy.commit_id for record in records for copy in record.copies
    )
    presented = []
    for record in records:
        copy, content = record.shown, contents[record.shown.id]
        guidance: list[Guidance] = []
        withdrawn = []
        trailers: dict[str, list[str]] = {}
        for key, value in content.trailers:
            if key in GUIDANCE:
                number = len(guidance) + 1
                expired = memory.status.expiry(until_of(key, value), copy.depth)
                is_withdrawn = number in record.withdrawn
                guidance.append(
                    Guidance(f"{copy.lore_id}.{number}", key, value, is_withdrawn, expired)
                )
                if is_withdrawn:
                    withdrawn.append(number)
                    if not show_withdrawn:
                        continue
            if key != "Lore-id" and not (key in SINGLE and key in trailers):
                trailers.setdefault(key, []).append(value)
        files = {path for each in record.copies for path in changed.get(each.commit_id, ())}
        presented.append(
            ListedRecord(
                lore_id=copy.lore_id,
                commit=copy.commit,
                date=iso_time(copy.time),
                author=content.author,
                intent=content.intent,
                body=content.body,
                trailers={key: tuple(values) for key, values in trailers.items()},
                guidance=tuple(line for line in guidance if show_withdrawn or not line.withdrawn),
                withdrawn=tuple(withdrawn),
                files_changed=tuple(sorted(files)),
                status=record.status,
                superseded_by=record.superseded_by,
                id_source="derived" if content.derived else "trailer",
                flags=tuple(memory.status.flags(record, trailers.get("Squashes", []))),
            )
        )
    return presented


def without_retirements(memory: Memory, records: Iterable[Standing]) -> list[Standing]:
    """What `retire` commits only withdraws, and is no decision to count or to review."""
    records = list(records)
    links = record_rows.links_from(
        memory.db, (a.shown for a in records if not a.shown.guidance_lines)
    )
    withdrawing = [
        record
        for record in records
        if any(kind in WITHDRAWALS for kind, _, _ in links.get(record.shown.id, ()))
    ]
    changed = memory.files.changed_by(record.shown.commit_id for record in withdrawing)
    retirements = {record for record in withdrawing if not changed.get(record.shown.commit_id)}
    return [record for record in records if record not in retirements]


def contradictions(memory: Memory) -> dict[Statement, Statement]:
    """Map each line in force to a later one that overturns it in a file that they share."""
    records = newest_first(memory.lifecycle.settle_all())[::-1]
    records = [record for record in records if record.is_active and record.shown.guidance_lines]
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    holders = {
        line: record
        for record in records
        for line in guidance_of(record.shown, contents[record.shown.id])
        if record.holds(line.line) and not memory.status.expiry(line.until, record.shown.depth)
    }
    disputed = _disputed(list(holders))
    places = _places(memory, list(dict.fromkeys(holders[line] for line in disputed)))
    by_place: dict[str, list[Statement]] = {}
    for line in disputed:
        for place in places[holders[line]]:
            by_place.setdefault(place, []).append(line)
    found: dict[Statement, Statement] = {}
    for lines in dict.fromkeys(map(tuple, by_place.values())):
        found |= overturned(lines)
    return found


def _disputed(lines: list[Statement]) -> list[Statement]:
    """The few lines that are contradicted anywhere, so that only their files are looked up."""
    pairs = [*overturned(lines).items(), *overturned(reversed(lines)).items()]
    texts = {line.text for pair in pairs for line in pair}
    return [line for line in lines if line.text in texts]


def _places(memory: Memory, records: Sequence[Standing]) -> dict[Standing, list[str]]:
    tracked = cache(lambda: memory.repo.paths("ls-files", "-z"))

    @cache
    def covered(pattern: str) -> list[str]:
        return [pattern, *(path for path in tracked() if covers(pattern, path))]

    found = {}
    for standing, record in zip(
        records, present(memory, records, show_withdrawn=False), strict=True
    ):
        claimed = [
            p for each in record.trailers.get("Applies-to", ()) for p in covered(rooted(each))
        ]
        found[standing] = sorted({*(claimed or record.files_changed)})
    return found
