"""Read what the project had before its recent changes.

A word in an entry may be a library, a symbol, or just a word. That the project had such a thing
when the entry was written, and has it no more, settles the matter.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from os.path import basename

from lore.git.checkout import content_at, present_blobs, read_blobs
from lore.git.file_log import Change, committed_changes, uncommitted_changes
from lore.git.process import OLD_TEXT, note_loss
from lore.git.renames import pair_moved
from lore.git.repo import Repo
from lore.project.survey import Survey
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK
from lore.tree import LARGEST_READ, Tree, is_vendored

RECENT_COMMITS = 500
_MOST_FILES = 4000
_BATCH = 400


class _OneFile(Tree):
    def __init__(self, repo: Repo, path: str, content: bytes) -> None:
        super().__init__(repo)
        self.files, self._content = [path], content

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | str]]:
        return ((path, self._content if path in self else "it is missing") for path in paths)


class Past:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._repo = repo = tree.repo
        self._bank_at = cache(lambda commit, file: content_at(repo, commit, f"{BANK}/{file}"))

    @cached_property
    def changes(self) -> list[Change]:
        """Return the recent changes to the project's own files, the newest first."""
        found = self._paired(uncommitted_changes(self._repo))
        found += committed_changes(self._repo, RECENT_COMMITS)
        return [c for c in found if not is_vendored(c.path) and not c.path.startswith(f"{BANK}/")]

    def follows(self, change: Change, entry: Entry) -> bool:
        """Say whether the change came after the entry was written or last verified."""
        if not change.commit:
            return True
        if not entry.line or (entry.value("verified") or "") > change.day:
            return False
        name = f"[{entry.id}]".encode()
        if name in self._bank_at(self._repo.head, entry.file):
            return name in self._bank_at(change.commit, entry.file)
        return change.day >= (entry.added or "")

    def contents(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Change, bytes]]:
        """Yield files as they were before each change, the newest first."""
        wanted = islice((c for c in self.changes if c.old_blob and is_wanted(c.path)), _MOST_FILES)
        while batch := list(islice(wanted, _BATCH)):
            blobs = read_blobs(self._repo, (change.old_blob for change in batch), LARGEST_READ)
            # A blob that is there but too large to read is no loss.
            unread = {c.old_blob for c in batch if c.old_blob not in blobs}
            if unread - present_blobs(self._repo, unread):
                note_loss(OLD_TEXT)
            yield from ((c, blobs[c.old_blob]) for c in batch if c.old_blob in blobs)

    def surveys(self, is_wanted: Callable[[str], bool]) -> list[tuple[Change, Survey]]:
        """Return the facts in each file before each change, newest first, under today's name."""

        def place(path: str) -> str:
            # The name decides how a file is read, so only a move to another folder is followed.
            today = self.name_today(path)
            return today if basename(today) == basename(path) else path

        found = []
        for change, content in self.contents(lambda path: is_wanted(place(path))):
            path = place(change.path)
            found.append((change._replace(path=path), Survey(_OneFile(self._repo, path, content))))
        return found

    def name_today(self, path: str) -> str:
        """Return what a file is called now, or an empty string if it is gone."""
        return path if path in self._tree else self._last_names.get(path, "")

    @cached_property
    def _last_names(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for change in self.changes:
            if change.new_path != change.path:
                new = change.new_path or ""
                found.setdefault(change.path, new if new in self._tree else found.get(new, ""))
        return found

    def _paired(self, changes: list[Change]) -> list[Change]:
        """Find the moves among deletions, as git shows them until the new file is added."""
        repo = self._repo
        deleted = [change.path for change in changes if not change.new_path]
        if not (deleted and (untracked := repo.untracked_files())):
            return changes
        before, now = Tree(repo, repo.head).readable(deleted), Tree(repo).readable(untracked)
        new_names = {old: new for new, old in pair_moved(before, now).items()}
        return [c._replace(new_path=c.new_path or new_names.get(c.path)) for c in changes]
