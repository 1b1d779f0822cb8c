"""Search statements and ordinary commits by their words.

Each term has the list of texts that hold it. FTS5 keeps such lists too, but gives them out a row at
a time, which for an everyday word in a long history takes longer than a query may.
"""

from array import array
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from lore.git.repo import Repo
from lore.index.connect import write_during_query
from lore.index.schema import LISTED, Database, listed
from lore.language.words import Keyword

_LARGEST_BATCH = 2000


class Match(NamedTuple):
    """A scored statement. `row` is a copy's id or, with no `identity`, a row of `statements`."""

    score: float
    row: int
    number: int
    identity: str | None


class Holders(NamedTuple):
    """The texts that have a word, each under the nearest place where it does.

    Of an ordinary commit, the subject is the `text` and the body is the `background`.
    """

    text: Collection[int]
    intent: Collection[int]
    background: Collection[int]

    @property
    def total(self) -> int:
        return sum(map(len, self))

    def anywhere(self) -> set[int]:
        return _union(self)


class Words:
    """The words of the statements or, given `commits_of`, those of the commit messages.

    Only a search brings them up to date, so no other command pays for them.
    """

    def __init__(self, db: Database, commits_of: Repo | None = None) -> None:
        self._db = db
        self._corpus = "commits" if commits_of else "statements"
        is_built = db.value("SELECT 1 FROM sizes WHERE corpus = ?", self._corpus)
        if not is_built or db.value("SELECT 1 FROM unworded WHERE corpus = ?", self._corpus):
            from lore.index.load_words import load_words

            write_during_query(db, lambda: load_words(db, self._corpus, commits_of))
        # For each text, how many terms it has. A 0 stands for one that is gone.
        self.sizes: bytes = db.value("SELECT by_id FROM sizes WHERE corpus = ?", self._corpus)
        self.total = len(self.sizes) - self.sizes.count(0)

    def holders(self, keyword: Keyword) -> Holders:
        """Return the texts that have a word, or else all of its parts."""
        whole = self._of_term(keyword.term)
        if not keyword.parts:
            return whole
        parts = list(map(self._of_term, keyword.parts))
        text, near, anywhere = (
            set.intersection(*(_union(part[:reach]) for part in parts)).union(*whole[:reach])
            for reach in (1, 2, 3)
        )
        return Holders(text, near - text, anywhere - near)

    def best_matches(self, by_score: dict[float, list[int]], size: int) -> Iterator[list[Match]]:
        """Yield the scored statements in growing batches, the best first."""
        scores = sorted(by_score)
        while scores:
            scored: dict[int, float] = {}
            while scores and len(scored) < size:
                scored |= dict.fromkeys(by_score[score := scores.pop()], score)
            rows = self._db.execute(
                f"""SELECT id, row, number, identity FROM worded
                WHERE corpus = ? AND id IN {LISTED} ORDER BY day DESC, name, number""",
                [self._corpus, listed(scored)],
            ).fetchall()
            rows.sort(key=lambda row: -scored[row[0]])
            while rows:
                yield [Match(scored[row[0]], *row[1:]) for row in rows[:size]]
                rows, size = rows[size:], min(size * 2, _LARGEST_BATCH)

    def newest(self, message_ids: Iterable[int], most: int) -> list[str]:
        """Return the hashes of the latest commits that these messages describe."""
        sql = f"""SELECT identity FROM worded WHERE corpus = ? AND id IN {LISTED}
            ORDER BY day DESC, name LIMIT ?"""
        return self._db.column(sql, self._corpus, listed(message_ids), most)

    def _of_term(self, term: str) -> Holders:
        sql = "SELECT text, intent, background FROM postings WHERE corpus = ? AND term = ?"
        rows = self._db.execute(sql, [self._corpus, term]).fetchall()
        lists = (array("I", b"".join(row[place] for row in rows)) for place in range(3))
        if self.total < len(self.sizes):
            return Holders._make([*filter(self.sizes.__getitem__, ids)] for ids in lists)
        return Holders._make(lists)


def _union(lists: Iterable[Collection[int]]) -> set[int]:
    return set().union(*lists)
