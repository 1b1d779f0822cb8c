"""List the records of a place, or those with some text or trailer."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.index import record_rows
from lore.index.record_rows import Content
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.records import Filters, Guidance, ListedRecord, apply_filters, present
from lore.memory.session import Memory
from lore.memory.targets import Target, parse_target, records_for
from lore.sources.records.vocabulary import (
    GUIDANCE,
    KEYS,
    REFERENCES,
    SCALES,
    WITHDRAWALS,
    json_key,
)
from lore.text.plain import Document, counted, fold, one_line, searchable
from lore.text.style import Style, heading, paragraphs, quoted


class Listing(NamedTuple):
    """Records, newest first."""

    target: str
    target_type: str
    atoms: tuple[ListedRecord, ...]
    # How many matched before the lifecycle and the limit.
    total: int
    warnings: tuple[str, ...]
    # Whether the limit left any out.
    is_cut: bool = False


class Criteria(NamedTuple):
    confidence: str | None = None
    scope_risk: str | None = None
    reversibility: str | None = None
    has: str | None = None
    text: str | None = None

    @property
    def needle(self) -> str:
        return fold(" ".join((self.text or "").split())).encode(errors="replace").decode()


def context(memory: Memory, typed: str | None, filters: Filters, follow: bool = False) -> Listing:
    """List the records in force for a target. `follow` adds those that they refer to."""
    if typed is not None:
        target = parse_target(memory, typed)
        found = records_for(memory, target, past_too=filters.all)
        records = apply_filters(memory, found, filters, _pathspecs([target]))
        label, kind = typed, target.kind
    elif filters.scope:
        records = apply_filters(memory, _every_record(memory), filters)
        label, kind = f"scope:{filters.scope}", "global"
    else:
        hint = "name a file, a folder, a glob or FILE:LINE, or give --scope NAME"
        raise LoreError("no target", hint=hint, field="target")
    if follow:
        records = _with_references(memory, records, filters)
    return _listing(memory, label, kind, records, filters)


def log(memory: Memory, paths: Sequence[str], filters: Filters) -> Listing:
    """List every record of some paths or of the project, withdrawn ones too."""
    targets = [parse_target(memory, typed) for typed in paths]
    found = {record for target in targets for record in records_for(memory, target, past_too=True)}
    filters = filters._replace(all=True)
    candidates = found if targets else _every_record(memory)
    records = apply_filters(memory, candidates, filters, _pathspecs(targets))
    return _listing(memory, ", ".join(paths) or "all", "global", records, filters)


def search(memory: Memory, criteria: Criteria, filters: Filters) -> Listing:
    """List the records that meet all the criteria."""
    levels = {key: getattr(criteria, json_key(key)) for key in SCALES}
    levels = {key: level.lower() for key, level in levels.items() if level is not None}
    for key, level in levels.items():
        if level not in SCALES[key]:
            choices = ", ".join(SCALES[key])
            raise LoreError(f"--{key.lower()} takes {choices}, not {level!r}", field=json_key(key))
    records = memory.lifecycle.load(record_rows.matching(memory.db, criteria.needle))
    records = apply_filters(memory, records, filters)
    if not filters.all and (criteria.needle or criteria.has):
        # Text that stands only in a retired line must not bring its record up.
        retiring = memory.lifecycle.incoming(records, WITHDRAWALS)
        memory.lifecycle.settle(record.shown.identity for record, link, _ in retiring if link.line)
    doubtful = [record for record in records if levels or criteria.has or record.withdrawn]
    contents = record_rows.contents(memory.db, (record.shown.id for record in doubtful))
    failing = {
        record
        for record in doubtful
        if not _meets(record, contents[record.shown.id], criteria, levels)
    }
    records = [record for record in records if record not in failing]
    return _listing(memory, _describe(criteria, filters), "search", records, filters)


def listing_text(
    listing: Listing, style: Style, keys: Collection[str] | None = None, noun: str = "decisions"
) -> str:
    """Return a listing as text. With `keys` it has only those trailers, and their records."""
    shown = [each for each in listing.atoms if keys is None or each.trailers.keys() & keys]
    if not shown:
        place = "" if listing.target == "all" else f" for {one_line(listing.target)}"
        inactive = f" ({listing.total} withdrawn: add --all)" if listing.total else ""
        state = "recorded" if listing.target_type == "global" else "in force"
        return f"No {noun} {state}{place}{'' if listing.atoms else inactive}.\n"
    summary = counted(len(shown), "decision")
    if left_out := listing.total - len(listing.atoms):
        cause = "past the limit" if listing.is_cut else "withdrawn: add --all"
        summary += f"; {left_out:,} more {cause}"
    blocks = [record_lines(record, style, keys) for record in shown]
    return paragraphs([*blocks, [style.faint(summary)]])


def record_lines(
    record: ListedRecord,
    style: Style,
    keys: Collection[str] | None = None,
    place: str = "",
    body: str = "",
) -> list[str]:
    """Return a record as lines of text. `place` ends its heading, and `body` is quoted below."""
    facts = (record.date[:10], record.author, f"commit {record.commit[:7]}", place)
    lines = heading(style, record.lore_id, record.intent, *facts)
    if record.status == "superseded":
        lines[0] += "  " + style.alarm(one_line(f"[superseded by {record.superseded_by}]"))
    elif record.status != "active":
        lines[0] += "  " + style.alarm(f"[{record.status}]")
    lines += [f"  {style.alarm('Note:')} {one_line(flag)}" for flag in record.flags]
    lines += quoted(body)
    lines += [_guidance(line, style) for line in record.guidance if not keys or line.key in keys]
    rest = [key for key in record.trailers if key not in GUIDANCE and (not keys or key in keys)]
    rest.sort(key=lambda key: KEYS.index(key) if key in KEYS else len(KEYS))
    details = [
        f"{key}: {each}" for key in rest if key not in SCALES for each in record.trailers[key]
    ]
    if levels := [f"{key}: {record.trailers[key][0]}" for key in SCALES if key in rest]:
        details.append(" · ".join(levels))
    return lines + ["  " + style.faint(one_line(detail)) for detail in details]


def listing_document(command: str, listing: Listing, keys: Collection[str] = KEYS) -> Document:
    """Return a listing as JSON, with the trailers in `keys` and every custom one."""
    dates = sorted(record.date for record in listing.atoms)
    return {
        "command": command,
        "target": listing.target,
        "target_type": listing.target_type,
        "meta": {
            "total_atoms": listing.total,
            "filtered_atoms": len(listing.atoms),
            "oldest": dates[0] if dates else None,
            "newest": dates[-1] if dates else None,
        },
        "results": [_record_document(record, keys) for record in listing.atoms],
        "warnings": listing.warnings,
    }


def _every_record(memory: Memory) -> list[RecordState]:
    return memory.lifecycle.load(record_rows.matching(memory.db))


def _listing(
    memory: Memory, target: str, kind: str, records: Sequence[RecordState], filters: Filters
) -> Listing:
    """Apply the lifecycle and the limit, settling no more records than the limit needs."""
    ordered = newest_first(records)
    limit = filters.limit or len(ordered)
    shown: list[RecordState] = []
    start = 0
    while len(shown) < limit and start < len(ordered):
        page = ordered[start : 2 * start + limit]
        memory.lifecycle.settle(record.shown.identity for record in page)
        shown += [record for record in page if filters.all or record.is_active]
        start += len(page)
    presented = present(memory, shown[:limit], show_withdrawn=filters.all)
    is_cut = len(shown) > limit or start < len(ordered)
    return Listing(target, kind, tuple(presented), len(records), memory.warnings(), is_cut)


def _pathspecs(targets: Iterable[Target]) -> list[str]:
    paths = ["" if target.kind == "glob" else target.path for target in targets]
    return paths if all(paths) else []


def _with_references(
    memory: Memory, records: list[RecordState], filters: Filters
) -> list[RecordState]:
    lifecycle = memory.lifecycle
    found = set(records)
    frontier = lifecycle.settle(record.shown.identity for record in records)
    # A withdrawn record does not vouch for what it points to.
    frontier = [record for record in frontier if filters.all or record.is_active]
    for _ in range(memory.config.follow_max_depth):
        links = record_rows.links_from(memory.db, (record.shown for record in frontier))
        reached = lifecycle.settle(
            identity
            for record in frontier
            for kind, target, _ in links.get(record.shown.id, ())
            if kind in REFERENCES
            for identity in lifecycle.resolve(target)
        )
        if not (frontier := [record for record in reached if record not in found]):
            break
        found.update(frontier)
    return list(found)


def _meets(
    record: RecordState, content: Content, criteria: Criteria, levels: dict[str, str]
) -> bool:
    trailers: Sequence[tuple[str, str]] = content.trailers
    if record.withdrawn:
        trailers = [(key, value) for key, value in trailers if key not in GUIDANCE] + [
            (key, text)
            for number, key, text in content.guidance()
            if number not in record.withdrawn
        ]
        values = (value for _, value in trailers)
        if criteria.needle not in searchable(content.intent, content.body, values):
            return False
    first = {json_key(key): value for key, value in reversed(trailers)}
    if criteria.has and json_key(criteria.has.rstrip(":")) not in first:
        return False
    return all(first.get(json_key(key)) == level for key, level in levels.items())


def _describe(criteria: Criteria, filters: Filters) -> str:
    given = {
        "confidence": criteria.confidence,
        "scope-risk": criteria.scope_risk,
        "reversibility": criteria.reversibility,
        "has": criteria.has,
        "author": filters.author,
        "scope": filters.scope,
        "text": criteria.text and f'"{criteria.text}"',
        "since": filters.since,
        "until": filters.until,
    }
    return ", ".join(f"{name}={value}" for name, value in given.items() if value) or "all"


def _guidance(line: Guidance, style: Style) -> str:
    note = "withdrawn" if line.withdrawn else line.expired and f"may have expired: {line.expired}"
    citation = style.faint(one_line(f"[{line.ref}]")) + (style.alarm(f" [{note}]") if note else "")
    return f"  {style.key(line.key + ':')} {one_line(line.text)} {citation}"


def _record_document(record: ListedRecord, keys: Collection[str]) -> Document:
    trailers: Document = {"lore_id": record.lore_id}
    for key, values in record.trailers.items():
        if key in SCALES and key in keys:
            trailers[json_key(key)] = values[0]
        elif key in keys or key not in KEYS:
            trailers.setdefault(json_key(key), []).extend(values)
    lines = [line for line in record.guidance if line.key in keys]
    refs: dict[str, list[str]] = {}
    for line in lines:
        refs.setdefault(json_key(line.key), []).append(line.ref)
    return {
        "lore_id": record.lore_id,
        "commit": record.commit,
        "date": record.date,
        "author": record.author,
        "intent": record.intent,
        "body": record.body,
        "trailers": trailers,
        "refs": refs,
        "withdrawn": record.withdrawn,
        "expired": {line.ref: line.expired for line in lines if line.expired},
        "files_changed": record.files_changed,
        "superseded": record.superseded_by is not None,
        "superseded_by": record.superseded_by,
        "status": record.status,
        "id_source": record.id_source,
        "flags": record.flags,
    }
