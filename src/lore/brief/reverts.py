"""Find the changes to some files that were tried and reverted, and have not come back."""

from collections import Counter
from collections.abc import Iterable

from lore.brief.render import BriefItem
from lore.index import commits
from lore.index.commits import RevertCommit
from lore.index.files import Tenure
from lore.memory.session import Memory

# Older reverts than these are counted, and not read.
_MOST_READ = 8
_CAME_BACK = 0.8
_MOST_FILES = 20


def lasting_reverts(memory: Memory, lineage: Iterable[Tenure] | None) -> list[RevertCommit]:
    """The newest first. With no `lineage`, those of the whole project."""
    among = None if lineage is None else memory.files.reverts_touching(lineage)
    found = sorted(commits.lasting_reverts(memory.db, among), reverse=True)
    memory.lifecycle.load_reverts(each.commit_id for each in found)
    return [each for each in found if not memory.lifecycle.is_reverted(each.commit_id)]


def told_reverts(
    memory: Memory, reverts: list[RevertCommit], most: int = _MOST_READ
) -> list[BriefItem]:
    """Each by what it reverted and why. The answer is kept until HEAD moves."""
    if not (reverts := reverts[:most]):
        return []
    from lore.cache import keep, load_kept

    key = " ".join(each.hash for each in reverts)
    head, rows = load_kept(memory.repo, "reverts", key) or ("", [])
    if head != memory.repo.head:
        rows = _read(memory, reverts)
        if not memory.losses:
            keep(memory.repo, "reverts", key, [memory.repo.head, rows])
    return list(map(BriefItem._make, rows))


def _read(memory: Memory, reverts: list[RevertCommit]) -> list[BriefItem]:
    from lore.memory.history import as_statement, read_commits, revert_message
    from lore.sources.commits import is_chore

    items, returned = [], _came_back(memory, reverts)
    for commit in read_commits(
        memory, [each.hash for each in reverts if each.hash not in returned]
    ):
        message = revert_message(memory, commit)
        if message and (message.reason or not is_chore(message.subject)):
            told = as_statement(commit, message, "reverted")
            items.append(BriefItem(*told[:4], date=told.day, section="reverted"))
    return items


def _came_back(memory: Memory, reverts: list[RevertCommit]) -> set[str]:
    """The reverts whose removed lines are in their files again, by whichever commit."""
    from lore.git.checkout import content_at
    from lore.git.diff import commit_patches
    from lore.text.line_prints import line_print

    repo, files, found = memory.repo, memory.files, set()
    patches = commit_patches(repo, [each.hash for each in reverts])
    for revert in reverts:
        tried, there = 0, 0
        for patch in patches.get(revert.hash, [])[:_MOST_FILES]:
            hunks = patch.hunks()
            removed = Counter(line_print(line) for hunk in hunks for line in hunk.removed)
            added = Counter(line_print(line) for hunk in hunks for line in hunk.added)
            path = patch.path or patch.old_path
            before = _prints(content_at(repo, revert.hash, path))
            if path_id := files.id_of(path):
                names = files.with_later_names([files.tenure_at(path_id, revert.depth)])
                path = files.path_of(max(names, key=lambda t: not files.renamed_to(t)).path_id)
            now = _prints(content_at(repo, repo.head, path))
            # A change that only deleted lines is back if those lines have gone again.
            gone, again = (
                (removed - added, now - before) if removed - added else (added, before - now)
            )
            tried += sum(count for number, count in gone.items() if number & 1)
            there += sum(count for number, count in (gone & again).items() if number & 1)
        if tried and there >= _CAME_BACK * tried:
            found.add(revert.hash)
    return found


def _prints(content: bytes) -> Counter[int]:
    from lore.text.line_prints import line_print

    return Counter(map(line_print, content.decode(errors="replace").split("\n")))
