"""The judged guidance lines of a brief's targets, and the few of them that a brief shows."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lore.brief.judged import Judged, Line
from lore.brief.render import key_of
from lore.cache import keep, load_kept
from lore.index.connect import history_stamp
from lore.memory.session import Memory
from lore.memory.targets import Reach, Target
from lore.statement import Statement

# `benchmarks/fit_relevance.py` measures these. Once the lines shown are likely to hold `_ENOUGH`
# wanted ones, a further line must be surer.
_LEAST_WORTH, _SURE, _ENOUGH, MOST_LINES = 0.25, 0.55, 4, 9
_KEPT_BEST = 30


def worth_showing(lines: Sequence[Line], files: int = 1) -> list[Line]:
    """The leading lines that earn their place. `lines` has the best first."""
    shown: list[Line] = []
    expected, scale = 0.0, (files + 3) / 4
    for line in (each for each in lines if not (each.gone or each.overturned_by)):
        bar = _LEAST_WORTH if expected < _ENOUGH * scale else _SURE
        if len(shown) >= MOST_LINES * scale or line.worth < bar:
            break
        shown.append(line)
        expected += min(line.worth, 1)
    return shown


class FileGuidance:
    """The lines of one file. They are kept between calls, for as long as HEAD stays."""

    def __init__(
        self, memory: Memory, target: Target, reach: Reach, deadline: float | None
    ) -> None:
        self._memory, self._deadline = memory, deadline
        self.target, self.reach = target, reach
        self.is_rough = False

    @cached_property
    def _summary(self) -> tuple[list[Line], list[str]]:
        """Most briefs need only the best lines, and the keys by which to count the others."""
        if kept := self._load("best"):
            return _restored(kept[0]), kept[1].split()
        best = [line for line in self.lines if not (line.gone or line.overturned_by)][:_KEPT_BEST]
        keys = [key_of(line.statement.text) for line in self.lines]
        self._keep("best", [best, " ".join(keys)])
        return best, keys

    @property
    def best(self) -> list[Line]:
        return self._summary[0]

    @property
    def keys(self) -> list[str]:
        return self._summary[1]

    @cached_property
    def gone_code(self) -> list[list[str]]:
        """The code that some lines wait for. It is kept apart, since every edit is tried on it."""
        if kept := self._load("gone"):
            return list(kept[0])
        found = list(map(list, sorted({tuple(line.gone) for line in self.lines if line.gone})))
        self._keep("gone", [found])
        return found

    @cached_property
    def lines(self) -> list[Line]:
        if kept := self._load("lines"):
            return _restored(kept[0])
        from lore.brief.file_lines import judge_file

        found: Judged = judge_file(self._memory, self.target.path, self.reach, self._deadline)
        self.is_rough = found.is_rough
        self._keep("lines", [found.lines])
        return found.lines

    @cached_property
    def _stamp(self) -> str:
        repo, db = self._memory.repo, self._memory.db
        ignored = os.path.join(repo.root, ".git-blame-ignore-revs")
        changed = os.path.exists(ignored) and os.stat(ignored).st_mtime_ns
        return f"{repo.head} {history_stamp(db)} {db.state('sources')} {changed} {self.reach.paths}"

    def _load(self, kind: str) -> Any:
        kept = load_kept(self._memory.repo, kind, self.target.path)
        return kept[1:] if kept and kept[0] == self._stamp else None

    def _keep(self, kind: str, value: list[object]) -> None:
        # A partial answer must be worked out again, to give its warning or to become whole.
        if not (self.is_rough or self._memory.losses):
            keep(self._memory.repo, kind, self.target.path, [self._stamp, *value])


def _restored(rows: list[Any]) -> list[Line]:
    return [Line(Statement._make(row[0])._replace(paths=()), *row[1:]) for row in rows]
