"""Cut the documents into sections, each with the statements in force that it makes."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from lore.index import statements
from lore.learn.lead import Lead, bare_words, lead_id
from lore.memory.session import Memory
from lore.sources.documents.blocks import Block, parse_document
from lore.sources.documents.handwritten import handwritten
from lore.statement import Statement
from lore.text.source import written_text
from lore.tree import Tree

# A section with more characters comes in parts, so that each fits the usual budget.
_LONGEST = 6000


class Section(NamedTuple):
    lead: Lead
    statements: Sequence[Statement]
    # Its own lines, by their numbers.
    lines: dict[int, str]

    def statement_with(self, quote: str) -> Statement:
        """Return the statement in which a quote starts, or else the one that it follows."""
        words = bare_words(quote)
        for each in reversed(self.statements):
            rest = (line for number, line in self.lines.items() if number >= each.line)
            if words in bare_words("\n".join(rest)):
                return each
        return self.statements[0]


def sections(memory: Memory) -> Iterator[Section]:
    every = statements.every(memory.db, "document")
    by_file = {file: list(group) for file, group in groupby(every, lambda each: each.file)}
    for file, content in Tree(memory.repo).readable(by_file):
        yield from _of_file(file, written_text(content) or "", by_file[file])


def _of_file(file: str, text: str, stated: Sequence[Statement]) -> Iterator[Section]:
    is_adr = stated[0].is_adr
    text = text if is_adr else handwritten(text)[0]
    lines, blocks = text.split("\n"), parse_document(file, text)[1]
    end = len(lines) + 1
    if is_adr:
        starts = {each.line if stated[1:] else 1: "" for each in stated}
    else:
        starts = {1: ""} | dict(_headings(blocks))
    spans = pairwise([*(each.line for each in stated), end])
    withdrawn = {
        number
        for each, span in zip(stated, spans, strict=True)
        if each.ended
        for number in range(*span)
    }
    for first, last in pairwise([*starts, end]):
        inside = [each for each in stated if first <= each.line < last and not each.ended]
        hidden = withdrawn - {first}
        for start, stop in pairwise([*_part_starts(first, last, lines, blocks), last]):
            own = inside if is_adr else [each for each in inside if start <= each.line < stop]
            if not own:
                continue
            shown = {n: lines[n - 1] for n in range(start, stop) if n not in hidden}
            above = [starts[first], lines[first - 1] if start > first else ""]
            whole = "\n".join([*filter(None, above), *shown.values()]).strip()
            paths = ",".join(own[0].paths) if all(e.paths == own[0].paths for e in own) else ""
            lead = Lead(lead_id(whole), "document", f"{file}:{start}", whole, paths or None)
            yield Section(lead, own, shown)


def _headings(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Yield the line of each heading that starts a section, with the headings above it."""
    above: list[Block] = []
    for block, following in pairwise(blocks):
        if block.kind == "heading":
            is_below = bool(above) and above[-1].depth < block.depth
            # A subheading over code, such as "Bad", gives an example of the rule before it.
            if not (is_below and above[-1].depth > 1 and following.kind == "code"):
                above = [each for each in above if each.depth < block.depth]
                yield block.line, "\n".join(f"{'#' * e.depth} {e.text}" for e in above)
                above.append(block)


def _part_starts(first: int, last: int, lines: Sequence[str], blocks: Sequence[Block]) -> list[int]:
    starts = [first]
    breaks = [b.line for b in blocks if first < b.line < last and b.kind != "code"]
    for line, following in pairwise([*breaks, last]):
        if sum(map(len, lines[starts[-1] - 1 : following - 1])) > _LONGEST:
            starts.append(line)
    return starts
