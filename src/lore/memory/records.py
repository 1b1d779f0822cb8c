"""Give the records of commits as statements and as results, and narrow a list of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lore.errors import LoreError, require_count
from lore.git.process import MissingObjectError
from lore.index import commits, record_rows
from lore.index.record_rows import Content, Copy
from lore.memory.lifecycle import RecordState
from lore.memory.session import Memory
from lore.sources.records.vocabulary import (
    GUIDANCE,
    SINGLE,
    WITHDRAWALS,
    as_sentence,
    split_until,
    until_of,
)
from lore.statement import Statement
from lore.text.plain import fold, iso_day, iso_time, parse_moment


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


class Filters(NamedTuple):
    """What narrows a list of records. `since` and `until` take a date or a revision."""

    all: bool = False
    scope: str | None = None
    author: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int | None = None
    max_commits: int | None = None


def guidance_of(copy: Copy, content: Content) -> list[Statement]:
    """Return every guidance line of a record in message order, withdrawn ones too."""
    day = iso_day(copy.time)
    found = []
    for number, key, value in content.guidance():
        until, text = split_until(value) if key == "Directive" else (None, value)
        found.append(
            Statement(
                f"{copy.lore_id}.{number}",
                "commit",
                key.lower(),
                as_sentence(key, text),
                number=number,
                commit=copy.commit,
                title=content.intent,
                day=day,
                scope=content.scope,
                layer="DEC" if key == "Rejected" else "CONV",
                until=until,
                record=copy.identity,
            )
        )
    return found


def lines_in_force(
    memory: Memory, records: Sequence[RecordState]
) -> dict[RecordState, list[Statement]]:
    """Return the lines of each record that still hold, for the records that have any."""
    records = [record for record in records if record.shown.guidance_lines]
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    found = {}
    for record in records:
        content = contents[record.shown.id]
        lines = [line for line in guidance_of(record.shown, content) if record.holds(line.number)]
        if (squashed := content.values("Squashes")) and memory.status.flags(record, squashed):
            lines = [line._replace(note="its decision is partly withdrawn") for line in lines]
        if lines:
            found[record] = lines
    return found


def present(
    memory: Memory, records: Sequence[RecordState], *, show_withdrawn: bool
) -> list[ListedRecord]:
    """Return settled records in full, as results show them."""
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


def without_retirements(memory: Memory, records: Iterable[RecordState]) -> list[RecordState]:
    """Leave out the records that only withdraw another, which are no decisions to count."""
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


def apply_filters(
    memory: Memory, records: Iterable[RecordState], filters: Filters, paths: Sequence[str] = ()
) -> list[RecordState]:
    """Return the records that pass all filters but `all` and `limit`, which the caller applies.

    `paths` narrow the commits that `max_commits` counts.
    """
    for name in ("limit", "max_commits"):
        require_count(name, getattr(filters, name))
    kept = list(records)
    tests = []
    if filters.since is not None:
        tests.append(_is_after(memory, filters.since, "since"))
    if filters.until is not None:
        is_after = _is_after(memory, filters.until, "until")
        tests.append(lambda copy: not is_after(copy))
    if filters.max_commits is not None and memory.repo.head:
        tests.append(_is_recent(memory, filters.max_commits, paths))
    if filters.author or filters.scope:
        facts = record_rows.authors_and_scopes(memory.db, (record.shown.id for record in kept))
        tests.append(lambda copy: _is_by(*facts[copy.id], filters))
    for test in tests:
        kept = [record for record in kept if test(record.shown)]
    return kept


def _is_by(author: str, scope: str, filters: Filters) -> bool:
    scopes = {fold(name.strip()) for name in (scope, *scope.split(","))}
    in_scope = not filters.scope or fold(filters.scope) in scopes
    return in_scope and fold(filters.author or "") in fold(author)


def _is_after(memory: Memory, bound: str, flag: str) -> Callable[[Copy], bool]:
    moment = parse_moment(bound, memory.now)
    if moment is not None:
        return lambda copy: copy.time >= moment
    commit = memory.repo.find_commit(bound)
    if commit is None:
        raise LoreError(
            f"--{flag} {bound} is neither a date nor a revision",
            hint="give a day such as 2026-03-15, or a branch, tag or commit",
            field=flag,
        )
    head = memory.repo.head or commit
    later = set(memory.repo.lines("rev-list", head, f"^{commit}", "--"))
    return lambda copy: copy.commit in later


def _is_recent(memory: Memory, count: int, paths: Sequence[str]) -> Callable[[Copy], bool]:
    newest = f"--max-count={min(count, 1 << 30)}"
    try:
        hashes = memory.repo.lines("rev-list", newest, memory.repo.head, "--", *filter(None, paths))
    except MissingObjectError:
        memory.warn("--max-commits was not applied, since this clone lacks the trees that it needs")
        return lambda copy: True
    if len(hashes) < count:
        return lambda copy: True
    if not any(paths):
        recent = set(hashes)
        return lambda copy: copy.commit in recent
    # By depth, as a record can apply to a path that its own commit did not touch.
    floor = min(commits.depths(memory.db, hashes).values())
    return lambda copy: copy.depth >= floor
