"""Whether the condition of an `[until:X]` directive appears met."""

import re
from collections.abc import Iterable

from lore.formats.records.vocabulary import until_of
from lore.index import commits
from lore.index.records import Content
from lore.memory.session import Memory
from lore.text.dates import has_ended


class Conditions:
    def __init__(self, memory: Memory, contents: Iterable[Content]) -> None:
        """Takes all the atoms at once, so that one git process answers for every tag."""
        self._memory = memory
        self._contents = contents
        self._reached_tags: set[str] | None = None

    def met(self, condition: str, depth: int) -> str | None:
        """How it was met, for a directive recorded at this depth."""
        ended = has_ended(condition, self._memory.today)
        if ended is not None:
            return "passed" if ended else None
        if self._reached_tags is None:
            self._reached_tags = self._find_tags()
        if condition in self._reached_tags:
            return "tagged"
        # `v2` is not named by `v2.1` or `v2-beta`.
        label = re.compile(rf"(?<![\w-]){re.escape(condition)}(?![\w-]|\.\w)", re.IGNORECASE)
        later = commits.later_subjects(self._memory.db, depth, condition)
        return "named by a later commit" if any(map(label.search, later)) else None

    def _find_tags(self) -> set[str]:
        conditions = {until_of(*pair) for content in self._contents for pair in content.trailers}
        names = [name for name in conditions if name and re.fullmatch(r"[^\s~^:@\x00]+", name)]
        asked = "".join(f"refs/tags/{name}^{{commit}}\n" for name in names).encode()
        answers = self._memory.repo.read("cat-file", "--batch-check", stdin=asked).splitlines()
        hashes = [answer.split()[0].decode() for answer in answers]
        reached = commits.depths(self._memory.db, hashes)
        return {name for name, commit in zip(names, hashes, strict=True) if commit in reached}
