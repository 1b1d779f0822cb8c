"""Guidance lines with the two judgements that decide whether a brief shows them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.brief.render import wording_of
from lore.index import record_rows
from lore.memory.guidance import guidance_of
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.statement import Statement

# A line echoes another that has this share of its words.
_ECHO, _MOST_COMPARED = 0.8, 20


class Line(NamedTuple):
    statement: Statement
    # The chances that it lasts, and that it concerns the file.
    lasts: float
    concerns: float
    # How many of the file's lines its commit wrote.
    owned: int = 0
    # If its commit's code has left the file: the names by which that code would be recognised.
    gone: list[str] | None = None
    # The ref of a later line that contradicts it.
    overturned_by: str | None = None

    @property
    def worth(self) -> float:
        return self.lasts * self.concerns


class Judged(NamedTuple):
    # The best first, and each wording once.
    lines: list[Line]
    # Whether time ran out before blame or the diffs were read.
    is_rough: bool = False


def in_force(memory: Memory, records: Sequence[Standing]) -> dict[Standing, list[Statement]]:
    """The lines of each record that still hold, for the records that have any."""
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


def distinct(newest_first: Iterable[Line]) -> list[Line]:
    """Merge the lines that say the same, mark those that a later one overturns, and rank them."""
    from lore.language.contradiction import overturned

    merged: dict[str, Line] = {}
    for line in newest_first:
        known = merged.setdefault(wording := wording_of(line.statement.text), line)
        if known is not line:
            merged[wording] = known._replace(
                lasts=max(known.lasts, line.lasts),
                concerns=max(known.concerns, line.concerns),
                owned=known.owned + line.owned,
                gone=known.gone and line.gone and known.gone,
            )
    lines = {line.statement: line for line in merged.values()}
    for earlier, later in overturned(reversed(lines)).items():
        lines[earlier] = lines[earlier]._replace(overturned_by=later.ref)
        # Whoever would have been told the old rule needs the new one.
        concerns = max(lines[earlier].concerns, lines[later].concerns)
        lines[later] = lines[later]._replace(concerns=concerns)
    return _echoes_last(sorted(lines.values(), key=lambda line: -line.worth))


def _echoes_last(ranked: list[Line]) -> list[Line]:
    """Among the leading lines, one that only rewords a better one is worth little."""
    from lore.language.words import cues

    said: list[tuple[list[str], set[str]]] = []
    for place, line in enumerate(ranked[:_MOST_COMPARED]):
        numbers, words = re.findall("[0-9]+", line.statement.text), cues(line.statement.text)
        shares = (len(words & old) / len(words) for own, old in said if own == numbers)
        if len(words) > 3 and max(shares, default=0) >= _ECHO:
            ranked[place] = line._replace(concerns=line.concerns / 4)
        elif not (line.gone or line.overturned_by):
            said.append((numbers, words))
    return sorted(ranked, key=lambda line: -line.worth)
