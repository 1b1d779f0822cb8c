"""Where work has been going on."""

from lore.git.history import read_raw
from lore.git.missing import FILE_LISTS, lacks_object, note_loss
from lore.git.process import attempt, failure
from lore.git.repo import Repo


def recent_changes(repo: Repo, most: int) -> list[list[str]]:
    """The files that each of the newest commits changed. Merges are not edits."""
    if not repo.head:
        return []
    hashes = repo.read("rev-list", "--no-merges", f"--max-count={most}", repo.head, "--")
    args = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
    code, output, complaint = attempt(repo.root, args, hashes)
    if code and not lacks_object(complaint):
        raise failure("diff-tree", complaint)
    if code:
        note_loss(FILE_LISTS)
    return [[change.path for change in changes] for _, changes in read_raw(output)]
