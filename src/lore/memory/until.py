"""Tell whether the condition of an `[until:X]` statement appears to be met."""

import re
from functools import cached_property

from lore.git.process import ask, decode
from lore.git.repo import Repo
from lore.index import commits
from lore.index.database import Database
from lore.text.dates import has_ended


class Conditions:
    def __init__(self, repo: Repo, db: Database, today: str) -> None:
        self._repo, self._db, self._today = repo, db, today

    def met(self, condition: str, depth: int | None) -> str | None:
        """How it was met. With no `depth`, no commit is known to be later than the statement."""
        ended = has_ended(condition, self._today)
        if ended is not None:
            return "passed" if ended else None
        if condition in self._tags and commits.depths(self._db, [self._tags[condition]]):
            return "tagged"
        # `v2` is not named by `v2.1` or `v2-beta`.
        label = re.compile(rf"(?<![\w-]){re.escape(condition)}(?![\w-]|\.\w)", re.IGNORECASE)
        later = () if depth is None else commits.later_subjects(self._db, depth, condition)
        return "named by a later commit" if any(map(label.search, later)) else None

    @cached_property
    def _tags(self) -> dict[str, str]:
        """Each tag's commit. Git lists an annotated tag twice, the second time with its commit."""
        listed = decode(ask(self._repo.root, ["show-ref", "--tags", "--dereference"]) or b"")
        pairs = (line.split(" refs/tags/", 1) for line in listed.splitlines())
        return {name.removesuffix("^{}"): commit for commit, name in pairs}
