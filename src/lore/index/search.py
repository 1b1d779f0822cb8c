"""Search statements and ordinary commits by their words."""

from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from lore.git.repo import Repo
from lore.index.connect import BehindError
from lore.index.schema import LISTED, Database, listed
from lore.language.words import Keyword

# Each term has the list of statements that hold it. FTS5 keeps such lists too, but gives them out a
# row at a time, which for an everyday word in a long history takes longer than a query may.

_LARGEST_BATCH = 2000


class Match(NamedTuple):
    """`row` is a row of `statements` if `identity` is None, else a copy's id."""

    score: float
    row: int
    number: int
    identity: str | None


class Holders(NamedTuple):
    """The statements that have a word, each under the nearest place where it does."""

    text: Collection[int]
    intent: Collection[int]
    background: Collection[int]

    @property
    def total(self) -> int:
        return sum(map(len, self))


class Words:
    def __init__(self, db: Database) -> None:
        is_built = db.value("SELECT 1 FROM sqlite_master WHERE name = 'unworded'")
        if not is_built or db.value("SELECT 1 FROM unworded"):
            from lore.index.load_words import catch_up

            raise BehindError(catch_up)
        self._db = db
        # For each statement, how many terms it has. A 0 stands for one that is gone.
        self.sizes: bytes = db.value("SELECT by_statement FROM sizes")

    def holders(self, keyword: Keyword) -> Holders:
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
        """The scored statements in growing batches, the best first."""
        scores = sorted(by_score)
        while scores:
            scored: dict[int, float] = {}
            while scores and len(scored) < size:
                scored |= dict.fromkeys(by_score[score := scores.pop()], score)
            rows = self._db.execute(
                f"""SELECT id, row, number, identity FROM worded WHERE id IN {LISTED}
                ORDER BY day DESC, name, number""",
                [listed(scored)],
            ).fetchall()
            rows.sort(key=lambda row: -scored[row[0]])
            while rows:
                yield [Match(scored[row[0]], *row[1:]) for row in rows[:size]]
                rows, size = rows[size:], min(size * 2, _LARGEST_BATCH)

    def _of_term(self, term: str) -> Holders:
        sql = "SELECT text, intent, background FROM postings WHERE term = ?"
        rows = self._db.execute(sql, [term]).fetchall()
        lists = (array("I", b"".join(row[place] for row in rows)) for place in range(3))
        if 0 in self.sizes:
            return Holders._make([*filter(self.sizes.__getitem__, ids)] for ids in lists)
        return Holders._make(lists)


def _union(lists: Iterable[Collection[int]]) -> set[int]:
    return set().union(*lists)


class PlainHolders(NamedTuple):
    """The ids of the messages that have a word."""

    in_subject: set[int]
    anywhere: set[int]


class PlainWords:
    def __init__(self, db: Database, repo: Repo) -> None:
        history = repo.head
        is_built = db.value("SELECT 1 FROM sqlite_master WHERE name = 'plain_state'")
        if not is_built or db.value("SELECT history FROM plain_state") != history:
            from lore.index.load_words import catch_up_on_commits

            raise BehindError(partial(catch_up_on_commits, repo, history))
        self._db = db
        self._gone = db.column("SELECT id FROM plain_messages WHERE is_gone")
        self.total: int = db.value("SELECT total FROM plain_state")

    def holders(self, keyword: Keyword) -> PlainHolders:
        whole = self._of_term(keyword.term)
        if not keyword.parts:
            return whole
        parts = zip(*map(self._of_term, keyword.parts), strict=True)
        pairs = zip(whole, parts, strict=True)
        return PlainHolders._make(own | set.intersection(*each) for own, each in pairs)

    def newest(self, message_ids: Iterable[int], most: int) -> list[str]:
        """The hashes of the latest commits that these messages describe."""
        sql = f"""SELECT describes FROM plain_messages WHERE id IN {LISTED}
            ORDER BY time DESC, hash LIMIT ?"""
        return self._db.column(sql, listed(message_ids), most)

    def _of_term(self, term: str) -> PlainHolders:
        sql = "SELECT subject, body FROM plain_postings WHERE term = ?"
        rows = self._db.execute(sql, [term]).fetchall()
        subject, body = (set(array("I", b"".join(row[n] for row in rows))) for n in range(2))
        body |= subject
        subject.difference_update(self._gone)
        body.difference_update(self._gone)
        return PlainHolders(subject, body)
