"""What a brief is about: some files with their text, and perhaps a task."""

import os
import re
from collections.abc import Sequence
from functools import cached_property

from lore.git.repo import Repo
from lore.language.subjects import is_test
from lore.language.words import cues
from lore.memory.targets import Target
from lore.statement import Statement

_LONGEST_READ = 200_000
_MOST_FILES_READ = 12


class Subject:
    def __init__(self, repo: Repo, targets: Sequence[Target], task: str) -> None:
        self._repo, self.targets, self.task = repo, targets, task
        self.is_test = all(is_test(target.path) for target in targets)
        self._paths_end = sum(len(target.path) + 1 for target in targets)

    def may_follow(self, rule: Statement) -> bool:
        """Whether an edit of files of this kind could follow or break the rule."""
        return not rule.subjects or any(
            target.kind in ("directory", "glob") or re.search(rule.subjects, target.path)
            for target in self.targets
        )

    def is_named_in(self, text: str) -> bool:
        return any(name in text for name in self._names)

    def is_within(self, name: str) -> bool:
        """Whether a name from a sentence is the path of these files, or of a folder above them."""
        folder = name.removeprefix("./").rstrip("*").strip("/")
        return "/" in name and any(f"{t.path}/".startswith(f"{folder}/") for t in self.targets)

    def has_name(self, name: str) -> bool:
        """Whether the files use this name of a function, a variable or another file."""
        at = self.text.find(name, self._paths_end)
        return at >= 0 and bool(
            re.compile(rf"(?<!\w){re.escape(name)}(?!\w)").search(self.text, at)
        )

    @cached_property
    def text(self) -> str:
        """The files' paths, and then their text."""
        parts = [target.path for target in self.targets]
        for target in self.targets[:_MOST_FILES_READ]:
            if os.path.isfile(path := self._repo.on_disk(target.path)) and not os.path.islink(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    parts.append(file.read(_LONGEST_READ))
        return "\n".join(parts)

    @cached_property
    def cues(self) -> set[str]:
        return cues(self.text)

    @cached_property
    def name_cues(self) -> set[str]:
        """The words of each file's name and of its nearest folder."""
        return cues(
            " ".join(" ".join(t.path.split("/")[-2:]) for t in self.targets[:_MOST_FILES_READ])
        )

    @cached_property
    def _names(self) -> list[str]:
        names = (target.path.rpartition("/")[2] for target in self.targets[:_MOST_FILES_READ])
        return [before + name for name in names if "." in name for before in "/` "]
