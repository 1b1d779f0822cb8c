"""What a brief is asked for, and what is gathered for it."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lore.brief.render import BriefItem

DEFAULT_BUDGET = 800


class Request(NamedTuple):
    task: str | None = None
    budget: int = DEFAULT_BUDGET
    # Rank everything in force, and not only what earns a place.
    everything: bool = False
    # The commit that changed files are compared with.
    base: str = ""
    # The first and last line of a file that was read only in part.
    part: tuple[int, int] | None = None
    # The lines that the reader itself took out or put in, if that is known.
    replaced: Sequence[str] = ()
    # The hook sends it unasked, so it must be surer that each line is wanted.
    is_unasked: bool = False
    # The agent that reads it, as a key of `AGENTS`. It is not told what it loads by itself.
    agent: str = ""
    # By `time.monotonic`, when slow work must give up.
    deadline: float | None = None

    @property
    def seconds(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)


class Gathered(NamedTuple):
    # The most important first. The same wording may come twice.
    items: list[BriefItem]
    # The keys of all that is in force there, shown or not.
    keys: Collection[str]
    # How many more statements there are that were not read, and whether even that is all.
    unread: int = 0
    has_uncounted: bool = False
    is_rough: bool = False
