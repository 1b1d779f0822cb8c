"""Where work has been going on."""

from lore.git.history import read_raw
from lore.git.missing import FILE_LISTS
from lore.git.process import read_available
from lore.git.repo import Repo


def recent_changes(repo: Repo, most: int) -> list[list[str]]:
    """The files that each of the newest commits changed. Merges are not edits."""
    if not repo.head:
        return []
    hashes = repo.read("rev-list", "--no-merges", f"--max-count={most}", repo.head, "--")
    args = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
    output, _ = read_available(repo.root, args, FILE_LISTS, hashes)
    return [[change.path for change in changes] for _, changes in read_raw(output)]
