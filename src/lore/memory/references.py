"""Whether references lead anywhere."""

from collections.abc import Iterable, Iterator

from lore.formats.records.record import Link
from lore.formats.records.vocabulary import WITHDRAWALS, split_line_ref
from lore.memory.catalog import Card, Catalog, no_such_atom
from lore.text.plain import counted


def broken_links(catalog: Catalog, links: Iterable[Link]) -> Iterator[str]:
    for link in links:
        ref = link.target if link.line is None else f"{link.target}.{link.line}"
        # What a squash took in is meant to be gone.
        if link.kind != "Squashes" and (problem := problem_with(catalog, link.kind, ref)):
            yield f"{link.kind}: {problem}"


def problem_with(catalog: Catalog, key: str, ref: str) -> str | None:
    name, line = split_line_ref(ref)
    cards = catalog.find_exactly(ref)
    if key in WITHDRAWALS and (merged := only_squashed_into(catalog, ref)):
        into = merged.summary.lore_id
        return (
            f"{name} was squashed into {into}, so naming it withdraws nothing; "
            f"`lore retire {into}.N` withdraws a line, and `lore search` shows their numbers"
        )
    if not cards:
        is_known = catalog.squashed_into(ref) or (key == "Related" and catalog.is_commit(name))
        return None if is_known else no_such_atom(catalog, name)
    most = max(card.guidance_lines for card in cards)
    if line is not None and not 0 < line <= most:
        return f"there is no {ref}: that record has {counted(most, 'line')}"
    return None


def only_squashed_into(catalog: Catalog, ref: str) -> Card | None:
    """The atom that stands in for one which HEAD knows only through `Squashes`."""
    if any(card.is_merged for card in catalog.find_exactly(ref)):
        return None
    return next((card for card in catalog.squashed_into(ref) if card.is_merged), None)
