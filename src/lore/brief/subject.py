"""Describe what a brief is about: the request, its files, their text and their changes."""

import os
import time
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lore.files import is_folder
from lore.git.diff import Patch, working_patches
from lore.index import record_rows
from lore.index.commits import NamePeriod
from lore.memory.session import Memory
from lore.memory.targets import CoveredFiles, Target, covered_files, explain_absence

DEFAULT_BUDGET = 800
# The files after these are judged together, as a folder is.
_MOST_FILES_JUDGED = 12
_MOST_NEW_FILES = 60
_LONGEST_READ = 400_000


class Request(NamedTuple):
    task: str = ""
    budget: int = DEFAULT_BUDGET
    # Show everything in force, and not only what earns a place.
    shows_all: bool = False
    # The commit that changed files are compared with.
    base: str = ""
    # The first and last line of a file that was read only in part.
    part: tuple[int, int] | None = None
    # The lines that the reader itself took out or put in, if that is known.
    replaced: Sequence[str] = ()
    # The hook sends a brief that nobody asked for, so it must be surer that each line is wanted.
    is_from_hook: bool = False
    # A review lists only what the change itself touches or what is aimed at its files.
    is_for_review: bool = False
    # False if `files_ever_fixed` has shown that reading a file's history would be in vain.
    may_have_fixes: bool = True
    # The agent that reads it, as a key of `AGENTS`. It is not told what it loads by itself.
    agent: str = ""
    # By `time.monotonic`, when slow work must give up.
    deadline: float | None = None

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)


class Place(NamedTuple):
    """A target, with the files that it stands for under every name they had."""

    target: Target
    covered: CoveredFiles
    # A file that has no history yet stands for the files beside it.
    is_new: bool = False


class Subject:
    """With no targets, the subject is the whole project at the start of a task."""

    def __init__(self, memory: Memory, targets: Sequence[Target], request: Request) -> None:
        self.memory, self.targets, self.request = memory, targets, request
        self.has_records = record_rows.has_any(memory.db)
        self.places = [self._place(target) for target in targets]
        files = [each for each in self.places if each.target.is_file and not each.is_new]
        # These are judged one by one, by their own text and blame.
        self.files = [each for each in files if each.target.exists][:_MOST_FILES_JUDGED]
        # A step that gave up at the deadline sets this, and the hook then asks again later.
        self.ran_out_of_time = False

    @cached_property
    def patches(self) -> list[Patch]:
        """Return what the change did to the targets that are changed."""
        changed = [each.path for each in self.targets if each.is_changed and not each.link]
        if not (changed and self.request.base):
            return []
        # Asked for all files, git also sees which were renamed.
        repo, paths = self.memory.repo, changed if self.request.is_from_hook else ()
        found = working_patches(repo, self.request.base, paths)
        if unknown := set(changed) - {path for each in found for path in each[:2]}:
            found += self._as_new(unknown.intersection(repo.untracked_files()))
        return [each.only(self.request.replaced) for each in found]

    def patches_elsewhere(self) -> list[Patch]:
        """Return what else is uncommitted in files like the targets, where code may have moved."""
        repo, own = self.memory.repo, {path for each in self.patches for path in each[:2]}
        kinds = {os.path.splitext(path)[1] for path in own}
        new = [path for path in repo.untracked_files() if os.path.splitext(path)[1] in kinds]
        found = working_patches(repo, self.request.base) + self._as_new(set(new) - own)
        return [each for each in found if (each.path or each.old_path) not in own]

    def _as_new(self, paths: set[str]) -> list[Patch]:
        texts = ((path, self.text_of(path)) for path in sorted(paths)[:_MOST_NEW_FILES])
        return [Patch.of_new_file(path, text) for path, text in texts if "\0" not in text]

    @cached_property
    def text(self) -> str:
        """Return the text of the targets that are files, as it is on disk."""
        return "\n".join(self.text_of(each.path) for each in self.targets[:_MOST_FILES_JUDGED])

    def text_of(self, path: str) -> str:
        """Return a file's text on disk. It is empty for a link, a folder or a missing file."""
        on_disk = self.memory.repo.on_disk(path)
        if not os.path.isfile(on_disk) or os.path.islink(on_disk):
            return ""
        with open(on_disk, encoding="utf-8", errors="replace") as file:
            return file.read(_LONGEST_READ)

    def _place(self, target: Target) -> Place:
        memory = self.memory
        # Without records, a staged rename is not worth a git process to find.
        covered = covered_files(
            memory, target if self.has_records else target._replace(is_changed=True)
        )
        if not target.exists and not target.is_changed:
            explain_absence(memory, target, covered)
        if not self._is_new(target, covered):
            return Place(target, covered)
        if not target.exists:
            memory.warn(f"{target.typed} is treated as a new file, so it gets its folder's rules")
        covered.lineage.update(self._neighbours(target.path))
        return Place(target, covered, is_new=True)

    def _is_new(self, target: Target, covered: CoveredFiles) -> bool:
        has_history = self.memory.files.has_history(each.path_id for each in covered.lineage)
        if target.kind != "file" or has_history:
            return False
        if not target.exists:
            return True
        if target.is_changed or not self.has_records:
            return False
        return not self.memory.repo.has_file(target.path)

    def _neighbours(self, path: str) -> set[NamePeriod]:
        """Find the files beside one that is still to be made, in the nearest existing folder."""
        files, repo, folder = self.memory.files, self.memory.repo, _folder_of(path)
        while folder and not is_folder(repo.root, repo.real_name(folder)):
            folder = _folder_of(folder)
        below = files.below(folder).items()
        beside = (files.period_at(path_id) for name, path_id in below if _folder_of(name) == folder)
        return files.with_earlier_names(each for each in beside if not files.renamed_to(each))


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]
