"""Gather the lines of a brief for the start of a task, when no file is named."""

from lore.brief.render import BriefItem, item_of, key_of, place_note, section_of
from lore.brief.request import Gathered, Request
from lore.brief.reverts import lasting_reverts, told_reverts
from lore.index import record_rows
from lore.memory.lifecycle import newest_first
from lore.memory.rank import importance
from lore.memory.session import Memory
from lore.statement import Statement

# Older records than these are not counted, since that would take longer than the brief may.
_RECORDS_COUNTED = 400
_MOST_RULES, _MOST_DECISIONS, _MOST_FROM_DOCUMENTS = 10, 3, 5


def project_wide(memory: Memory, request: Request) -> Gathered:
    """The pinned statements and the rules that hold everywhere, or else `everything`."""
    stored = sorted(memory.statements_in(None), key=importance, reverse=True)
    pinned = [each for each in stored if each.is_pinned]
    general = [each for each in stored if _globs(memory, each)[:1] == ("**",)]
    rules = [each for each in general if section_of(each) == "rules"]
    decisions = [each for each in general if section_of(each) == "decisions"]
    chosen = [*pinned, *rules[:_MOST_RULES], *decisions[: _MOST_DECISIONS * (not request.task)]]
    items = [_placed(memory, each) for each in chosen] + _claiming_all(memory)

    documents, unread = _from_documents(memory, request, _MOST_RULES - len(rules))
    items += documents

    most = max(_RECORDS_COUNTED, request.budget // 2 * request.everything)
    recent = record_rows.newest_with_guidance(memory.db, min(most, 1 << 30) + 1)
    records = newest_first(a for a in memory.lifecycle.settle(recent[:most]) if a.is_active)
    keys, has_uncounted = {key_of(each.text) for each in stored}, len(recent) > most
    if not request.everything:
        lines = sum(a.holds(n + 1) for a in records for n in range(a.shown.guidance_lines))
        promoted = len(memory.status.promoted) if memory.has_bank else 0
        told = sum(item.source == "commit" for item in items)
        return Gathered(items, keys, max(lines - promoted - told, 0) + unread, has_uncounted)
    from lore.brief.folder_lines import judge_folder

    items += [_placed(memory, each) for each in stored]
    for line in judge_folder(memory, records, lambda path: True):
        overturned = line.overturned_by and f"overturned by {line.overturned_by}"
        items.append(item_of(memory, line.statement, overturned))
    return Gathered(
        items + told_reverts(memory, lasting_reverts(memory, None)), keys, 0, has_uncounted
    )


def _from_documents(memory: Memory, request: Request, room: int) -> tuple[list[BriefItem], int]:
    """Their project-wide rules, and how many other statements they have."""
    if "document" not in memory.sources:
        return [], 0
    from lore.brief.document_fit import strictest
    from lore.brief.documents import tellable

    found = tellable(memory, memory.statements_in(None, of_documents=True), request.agent)
    general = [s for s in found if s.genre != "adr" and _globs(memory, s)[:1] == ("**",)]
    chosen = strictest(general, min(max(room, 0), _MOST_FROM_DOCUMENTS))
    chosen += found * request.everything
    left = {s.text for s in found} - {s.text for s in chosen}
    return [_placed(memory, each) for each in chosen], len(left)


def _claiming_all(memory: Memory) -> list[BriefItem]:
    """The lasting lines of the records whose `Applies-to` is the whole repository."""
    records = memory.lifecycle.settle(record_rows.claiming_all(memory.db))
    if not (records := newest_first(record for record in records if record.is_active)):
        return []
    from lore.brief.folder_lines import judge_folder
    from lore.brief.guidance import worth_showing

    lines = worth_showing(judge_folder(memory, records[:_RECORDS_COUNTED], lambda path: True))
    return [item_of(memory, line.statement) for line in lines]


def _globs(memory: Memory, statement: Statement) -> tuple[str, ...]:
    return memory.scopes.globs_of(statement.paths, statement.scope)


def _placed(memory: Memory, statement: Statement) -> BriefItem:
    return item_of(memory, statement, place_note(_globs(memory, statement)))
