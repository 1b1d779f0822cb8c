"""The guidance lines of commit records, as statements."""

from lore.index.record_rows import Content, Copy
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
