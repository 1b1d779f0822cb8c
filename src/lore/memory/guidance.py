"""The guidance lines of commit records, as statements."""

from collections.abc import Sequence

from lore.index import record_rows
from lore.index.record_rows import Content, Copy
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.sources.records.vocabulary import as_sentence, split_until
from lore.statement import Statement
from lore.text.plain import iso_day


def guidance_of(copy: Copy, content: Content) -> list[Statement]:
    """Every guidance line of a record in message order, withdrawn ones too.

    A statement's `line` is its number among them, and its `detail` is the record's identity.
    """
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
                line=number,
                commit=copy.commit,
                title=content.intent,
                day=day,
                scope=content.scope,
                layer="DEC" if key == "Rejected" else "CONV",
                until=until,
                detail=copy.identity,
            )
        )
    return found


def lines_in_force(memory: Memory, records: Sequence[Standing]) -> dict[Standing, list[Statement]]:
    """Return the lines of each record that still hold, for the records that have any."""
    records = [record for record in records if record.shown.guidance_lines]
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    found = {}
    for record in records:
        content = contents[record.shown.id]
        lines = [line for line in guidance_of(record.shown, content) if record.holds(line.line)]
        if (squashed := content.values("Squashes")) and memory.status.flags(record, squashed):
            lines = [line._replace(note="its decision is partly withdrawn") for line in lines]
        if lines:
            found[record] = lines
    return found
