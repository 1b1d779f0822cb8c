"""Turn an ordinary commit into a line of a brief, unless it has nothing to say."""

from collections.abc import Collection

from lore.brief.render import BriefItem
from lore.index.file_history import PastCommit
from lore.memory.history import PlainCommit, as_statement, is_withdrawn, message_of, revert_message
from lore.memory.session import Memory
from lore.memory.targets import records_of_commits
from lore.sources.commits import is_chore, is_upkeep


class Teller:
    def __init__(self, memory: Memory, told: Collection[str] = ()) -> None:
        """`told` has the ids of the records whose guidance is in the brief already."""
        self._memory, self._told = memory, told

    def item(
        self,
        past: PastCommit,
        *,
        is_undone: bool = False,
        is_reversed: bool = False,
        only_fixes: bool = False,
    ) -> BriefItem | None:
        """`only_fixes` also demands a reason. A fix that is undone needs neither."""
        memory, commit = self._memory, PlainCommit(*past[:3])
        records = records_of_commits(memory, [past.hash])
        is_told = not is_undone and any(record.shown.lore_id in self._told for record in records)
        # A corrected typo explains nothing, but whoever puts that very typo back should know.
        is_idle = is_chore(past.subject) and not (is_reversed and "fix" in past.subject.lower())
        if is_told or is_idle or is_withdrawn(memory, past.hash, records):
            return None
        if (message := revert_message(memory, commit)) is not None:
            kind = "reverted"
        else:
            kind, message = "change", message_of(memory, commit)
        if only_fixes and (is_upkeep(past.subject) or not (message.is_fix and message.reason)):
            return None
        if message.says_nothing and not (is_undone and message.is_fix):
            return None
        told = as_statement(commit, message, kind)
        return BriefItem(*told[:4], date=told.day, section="lines")
