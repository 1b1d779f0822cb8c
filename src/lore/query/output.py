"""Records, as text and JSON."""

from collections.abc import Collection, Iterator

from lore.memory.records import Guidance, ListedRecord
from lore.query.listing import Listing
from lore.sources.records.vocabulary import GUIDANCE, KEYS, SCALES, json_key
from lore.text.plain import Document, counted, one_line
from lore.text.style import Style, heading, paragraphs, quoted


def listing_text(
    listing: Listing, style: Style, keys: Collection[str] | None = None, noun: str = "decisions"
) -> str:
    """With `keys`, only those trailers, and only the records that have one."""
    shown = [a for a in listing.atoms if keys is None or any(key in a.trailers for key in keys)]
    if not shown:
        place = "" if listing.target == "all" else f" for {one_line(listing.target)}"
        inactive = f" ({listing.total} withdrawn: add --all)" if listing.total else ""
        state = "recorded" if listing.target_type == "global" else "in force"
        return f"No {noun} {state}{place}{'' if listing.atoms else inactive}.\n"
    summary = counted(len(shown), "decision")
    if left_out := listing.total - len(listing.atoms):
        summary += (
            f"; {left_out:,} more {'past the limit' if listing.is_cut else 'withdrawn: add --all'}"
        )
    return paragraphs(
        [*(list(record_lines(record, style, keys)) for record in shown), [style.faint(summary)]]
    )


def record_lines(
    record: ListedRecord,
    style: Style,
    keys: Collection[str] | None,
    *more: str,
    with_body: bool = False,
) -> Iterator[str]:
    title, facts = heading(
        style,
        record.lore_id,
        record.intent,
        record.date[:10],
        record.author,
        f"commit {record.commit[:7]}",
        *more,
    )
    state = (
        f"superseded by {record.superseded_by}" if record.status == "superseded" else record.status
    )
    yield title if state == "active" else f"{title}  {style.alarm(one_line(f'[{state}]'))}"
    yield facts
    yield from (f"  {style.alarm('Note:')} {one_line(flag)}" for flag in record.flags)
    yield from quoted(record.body) if with_body else ()
    yield from (_guidance(line, style) for line in record.guidance if not keys or line.key in keys)
    rest = [key for key in record.trailers if key not in GUIDANCE and (not keys or key in keys)]
    for key in sorted(rest, key=lambda key: KEYS.index(key) if key in KEYS else len(KEYS)):
        for value in record.trailers[key] if key not in SCALES else ():
            yield "  " + style.faint(one_line(f"{key}: {value}"))
    if levels := [f"{key}: {record.trailers[key][0]}" for key in SCALES if key in rest]:
        yield "  " + style.faint(one_line(" · ".join(levels)))


def _guidance(line: Guidance, style: Style) -> str:
    note = "withdrawn" if line.withdrawn else line.expired and f"may have expired: {line.expired}"
    citation = style.faint(one_line(f"[{line.ref}]")) + (style.alarm(f" [{note}]") if note else "")
    return f"  {style.key(line.key + ':')} {one_line(line.text)} {citation}"


def listing_document(command: str, listing: Listing, keys: Collection[str] = KEYS) -> Document:
    """Of the vocabulary only `keys` are shown; custom trailers always are."""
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
