"""Find the changes that were tried and reverted, and have not come back."""

from collections import Counter

from lore.git.checkout import content_at
from lore.git.diff import commit_patches
from lore.index.commits import RevertCommit
from lore.memory.history import as_statement, read_commits, revert_message
from lore.memory.session import Memory
from lore.sources.commits import is_chore
from lore.statement import Statement
from lore.text.line_prints import is_code, line_print

_CAME_BACK = 0.8
_MOST_FILES = 20


def reverted_changes(memory: Memory, reverts: list[RevertCommit]) -> list[Statement]:
    """Tell each revert by what it reverted and why, unless that change is back."""
    returned = _came_back(memory, reverts)
    found = []
    for commit in read_commits(memory, [r.hash for r in reverts if r.hash not in returned]):
        message = revert_message(memory, commit)
        if message and (message.reason or not is_chore(message.subject)):
            found.append(as_statement(commit, message, "reverted"))
    return found


def _came_back(memory: Memory, reverts: list[RevertCommit]) -> set[str]:
    """The reverts whose removed lines are in their files again, by whichever commit."""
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
                names = files.with_later_names([files.period_at(path_id, revert.depth)])
                path = files.path_of(max(names, key=lambda t: not files.renamed_to(t)).path_id)
            now = _prints(content_at(repo, repo.head, path))
            # A change that only deleted lines is back if those lines have gone again.
            gone, again = (
                (removed - added, now - before) if removed - added else (added, before - now)
            )
            tried += sum(count for number, count in gone.items() if is_code(number))
            there += sum(count for number, count in (gone & again).items() if is_code(number))
        if tried and there >= _CAME_BACK * tried:
            found.add(revert.hash)
    return found


def _prints(content: bytes) -> Counter[int]:
    return Counter(map(line_print, content.decode(errors="replace").split("\n")))
