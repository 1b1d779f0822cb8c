"""Find the changes to some files that were tried and reverted."""

from collections.abc import Iterable

from lore.features.brief.layout import BriefItem
from lore.index import commits
from lore.index.files import Tenure
from lore.memory.session import Memory
from lore.text.dates import iso_day


def reverted(memory: Memory, lineage: Iterable[Tenure] | None) -> list[BriefItem]:
    """The newest first. With no `lineage`, those of the whole project."""
    among = None if lineage is None else memory.files.reverts_touching(lineage)
    found = sorted(commits.lasting_reverts(memory.db, among), reverse=True)
    memory.lifecycle.load_reverts(each.commit_id for each in found)
    return [
        BriefItem(
            each.hash[:7],
            "commit",
            "reverted",
            each.subject,
            None,
            iso_day(each.time),
            None,
            "reverted",
        )
        for each in found
        if not memory.lifecycle.is_reverted(each.commit_id)
    ]
