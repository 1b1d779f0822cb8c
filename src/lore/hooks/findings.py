"""Collect the briefs and rule violations that the agent has not yet received.

What is found by the deadline is told now, and the rest comes with a later event.
"""

import time
from typing import TYPE_CHECKING

from lore.errors import LoreError
from lore.hooks.conversation import PROJECT, Conversation
from lore.index.cache import history_stamp
from lore.memory.session import Memory

if TYPE_CHECKING:
    from lore.features.brief.brief import Brief
    from lore.features.check.violation import Violation

# Under every platform's cap, with the JSON around it.
MOST_BYTES = 9_000
_BLAME_SECONDS = 0.7
# Left for ranking once blame has given up.
_RANKING_SECONDS = 0.4


class Findings:
    """One thread gathers while another may stop waiting, so each result is stored whole."""

    def __init__(self, known: Conversation, deadline: float) -> None:
        self._known, self._deadline = known, deadline
        # Equal while HEAD, the history behind it and the sources' files are.
        self.stamp = ""
        self.violations: dict[str, list[Violation]] = {}
        # None for a path whose brief would be what it was.
        self.briefs: dict[str, Brief | None] = {}
        # The paths that were begun. One with no result above failed or ran out of time.
        self.tried_checks: list[str] = []
        self.tried_briefs: list[str] = []
        self.problems: list[str] = []
        # Which part of the history the briefs could not see.
        self.partial: list[str] = []

    def gather(self, memory: Memory) -> None:
        self.stamp = f"{memory.repo.head} {memory.db.state('sources')} {history_stamp(memory.db)}"
        self.tried_checks = list(self._known.owed_checks)
        if self.tried_checks:
            try:
                self.violations = self._check(memory, self.tried_checks)
            except LoreError as error:
                self.problems.append(str(error))
        told, size = self._known.told.copy(), 0
        # The file in hand matters most, and the project's brief is the slowest.
        for path in sorted(self._known.owed_briefs, key=lambda path: path == PROJECT):
            if size > MOST_BYTES:
                break
            self.tried_briefs.append(path)
            found = self._brief(memory, path, told)
            if found:
                self.partial = memory.partial_history()
            self.briefs[path] = found
            if found and found.items:
                told += (item.key for item in found.items)
                size += len(found.text)

    def _brief(self, memory: Memory, path: str, told: list[str]) -> "Brief | None":
        stamp, told_before = self._known.briefed.get(path, ("", len(told)))
        if stamp == self.stamp:
            return None
        from lore.features.brief.brief import brief

        # Leaving out what its own first brief told would page on to lower-ranked statements.
        seen = set(told[:told_before])
        left = self._deadline - time.monotonic() - _RANKING_SECONDS
        patience = max(min(left, _BLAME_SECONDS), 0)
        return brief(memory, [] if path == PROJECT else [path], seen=seen, patience=patience)

    def _check(self, memory: Memory, paths: list[str]) -> "dict[str, list[Violation]]":
        checked = list(memory.bank.with_checks()) if memory.has_bank else []
        ruled = [path for path in paths if any(memory.bank.applies(e, path) for e in checked)]
        if not ruled:
            return {path: [] for path in paths}
        from lore.features.check.check import check

        found = check(memory, ruled)
        self.problems += found.broken
        return {path: [each for each in found.violations if each.file == path] for path in paths}
