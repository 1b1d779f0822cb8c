"""Find the statements in force that contradict each other in some file, whatever their sources."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lore.index import record_rows
from lore.index.statements import every
from lore.language.contradiction import overturned
from lore.memory.lifecycle import RecordState, newest_first
from lore.memory.records import guidance_of, present
from lore.memory.session import Memory
from lore.statement import Statement
from lore.text.globs import covers, rooted, selects


def contradictions(memory: Memory) -> dict[Statement, Statement]:
    """Map each statement to a later one that contradicts it in a file that they share.

    What a file states has no place in history, so it counts as earlier than every record.
    """
    records = _records_by_line(memory)
    in_files = sorted(filter(memory.status.holds, every(memory.db)), key=lambda each: each.day)
    disputed = _disputed([*in_files, *records])
    by_place: dict[str, list[Statement]] = defaultdict(list)
    for statement, places in _places(memory, disputed, records).items():
        for place in places:
            by_place[place].append(statement)
    found: dict[Statement, Statement] = {}
    for statements in dict.fromkeys(map(tuple, by_place.values())):
        found |= overturned(statements)
    return {earlier: later for earlier, later in found.items() if not _is_exception(earlier, later)}


def _records_by_line(memory: Memory) -> dict[Statement, RecordState]:
    """Return each guidance line in force with its record, the oldest first."""
    records = newest_first(memory.lifecycle.settle_all())[::-1]
    records = [record for record in records if record.is_active and record.shown.guidance_lines]
    contents = record_rows.contents(memory.db, (record.shown.id for record in records))
    return {
        line: record
        for record in records
        for line in guidance_of(record.shown, contents[record.shown.id])
        if record.holds(line.number) and not memory.status.expiry(line.until, record.shown.depth)
    }


def _disputed(statements: list[Statement]) -> list[Statement]:
    """Return the few that are contradicted anywhere, so that only their files are looked up."""
    pairs = [*overturned(statements).items(), *overturned(reversed(statements)).items()]
    texts = {each.text for pair in pairs for each in pair}
    return [each for each in statements if each.text in texts]


def _places(
    memory: Memory, statements: Sequence[Statement], records: dict[Statement, RecordState]
) -> dict[Statement, list[str]]:
    """Return the files in which each statement holds, and its globs, which may have none yet."""
    tracked = cache(lambda: memory.repo.paths("ls-files", "-z"))

    @cache
    def in_scope(globs: tuple[str, ...]) -> list[str]:
        return [" ".join(globs), *(path for path in tracked() if selects(globs, path))]

    @cache
    def claimed(pattern: str) -> list[str]:
        return [pattern, *(path for path in tracked() if covers(pattern, path))]

    @cache
    def of_record(record: RecordState) -> list[str]:
        (listed,) = present(memory, [record], show_withdrawn=False)
        patterns = listed.trailers.get("Applies-to", ())
        paths = [path for pattern in patterns for path in claimed(rooted(pattern))]
        return sorted({*(paths or listed.files_changed)})

    return {
        each: of_record(records[each])
        if each in records
        else in_scope(memory.scopes.globs_of(each.paths, each.scope))
        for each in statements
    }


def _is_exception(one: Statement, other: Statement) -> bool:
    """Say whether one source set the two apart on purpose, by their paths or their headings."""
    if one.commit or one.source != other.source:
        return False
    return one.paths != other.paths or (one.file == other.file and one.title != other.title)
