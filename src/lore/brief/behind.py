"""Find the records behind the lines that a change touches, or that someone asked about."""

from collections import Counter
from collections.abc import Mapping, Sequence

from lore.brief.judged import Line, in_force
from lore.brief.render import BriefItem, item_of, wording_of
from lore.git.diff import Hunk
from lore.index import record_rows
from lore.index.file_history import Run
from lore.memory.lifecycle import newest_first, with_successors
from lore.memory.session import Memory
from lore.memory.targets import records_of_commits
from lore.text.plain import iso_day

_LEAST_WORTH = 0.4
_MOST_UNTESTED = 2
# For lines that came from another file, whose guidance was judged for that one.
_MOVED = 0.7


def authors_of(hunks: Sequence[Hunk], runs: Sequence[Run]) -> Counter[str]:
    """How many of the changed lines each commit wrote. An insertion among them counts once."""
    authors = ["", *(commit for commit, count in runs for _ in range(count))]
    found: Counter[str] = Counter()
    for start, removed, *_ in hunks:
        found.update(authors[start : start + len(removed)])
        if not removed and len(around := authors[start : start + 2]) == 2 and len({*around}) == 1:
            found[around[0]] += 1
    return found


def records_behind(
    memory: Memory, authors: Mapping[str, int], judged: Sequence[Line]
) -> list[BriefItem]:
    """The directives of these commits, and then their other lines that are worth showing.

    `judged` has the lines of the file in question.
    """
    from lore.language.model import lasts

    own = records_of_commits(memory, authors)
    sizes = {record: sum(authors.get(copy.commit, 0) for copy in record.copies) for record in own}
    records = newest_first(record for record in with_successors(own) if record.is_active)
    records.sort(key=lambda record: -sizes.get(record, 1))
    known = {wording_of(line.statement.text): line for line in judged}
    directives, others = [], []
    for statement in (each for found in in_force(memory, records).values() for each in found):
        line = known.get(wording_of(statement.text))
        line = line or Line(statement, lasts(statement.kind, statement.text), _MOVED)
        if line.overturned_by:
            continue
        # A directive is addressed to whoever changes these lines, so it needs no judging.
        if statement.kind == "directive":
            directives.append(statement)
        elif line.worth >= _LEAST_WORTH:
            others.append(statement)
    return [item_of(memory, each)._replace(section="lines") for each in (*directives, *others)]


def untested_behind(memory: Memory, authors: Mapping[str, int]) -> list[BriefItem]:
    """What the author of most of these lines said was not tested."""
    records = (record for record in records_of_commits(memory, authors) if record.is_active)
    most = max(records, key=lambda a: (authors.get(a.shown.commit, 0), a.shown), default=None)
    return untested(memory, [most.shown] if most else [])[:_MOST_UNTESTED]


def untested(memory: Memory, copies: Sequence[record_rows.Copy]) -> list[BriefItem]:
    contents = record_rows.contents(memory.db, (copy.id for copy in copies))
    return [
        BriefItem(
            c.lore_id, "commit", "not_tested", text, date=iso_day(c.time), section="not_tested"
        )
        for c in copies
        for text in contents[c.id].values("Not-tested")
        if wording_of(text) not in ("none", "n/a", "nothing")
    ]
