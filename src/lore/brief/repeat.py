"""Give the same account of a change again, without reading its files' pasts again."""

import zlib
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from lore.brief.render import BriefItem
from lore.brief.request import Request
from lore.cache import keep, load_kept
from lore.index.connect import history_stamp
from lore.memory.session import Memory
from lore.memory.targets import Target

if TYPE_CHECKING:
    from lore.git.diff import Patch


def kept_about_lines(
    memory: Memory,
    patches: "Sequence[Patch]",
    targets: Sequence[Target],
    request: Request,
    told: Collection[str],
) -> tuple[list[BriefItem], list[BriefItem]]:
    """The same as `changes.about_lines`."""
    repo, db = memory.repo, memory.db
    asked = repr([patches, request.base, request.task, request.is_unasked, sorted(told)]).encode()
    state = [repo.head, history_stamp(db), db.state("sources")]
    stamp = [*state, zlib.crc32(asked), zlib.adler32(asked)]
    if not targets and (kept := load_kept(repo, "explained", "")) and kept[0] == stamp:
        return [*map(BriefItem._make, kept[1])], [*map(BriefItem._make, kept[2])]
    from lore.brief.changes import about_lines

    found = about_lines(memory, patches, targets, request, told)
    if not (targets or memory.partial_history()):
        keep(repo, "explained", "", [stamp, *found])
    return found
