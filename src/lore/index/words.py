"""Search by words over statements: the bank's entries and the records' guidance lines.

Each term has the list of statements that hold it. FTS5 keeps such lists too, but gives them out a
row at a time, which for an everyday word in a long history takes longer than a query may.
"""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import log
from typing import NamedTuple

from lore.index.cache import BehindError
from lore.index.database import LISTED, Database, listed
from lore.text.terms import Keyword

_LARGEST_BATCH = 2000
_MOST_KEYWORDS = 200

# In tenths: what a keyword counts for in an atom's intent, and in its body and file names.
_INTENT_WEIGHT, _BACKGROUND_WEIGHT = 5, 3
# A statement of this many terms has weight 1, and length changes the weight this strongly.
_USUAL_SIZE, _SIZE_EFFECT = 16, 0.25
# A match must reach this share of what the question's rarest words would score, those that no
# statement has included. One everyday word in a question about something else is no answer.
_LEAST_COVERAGE, _RAREST = 0.15, 4


class Match(NamedTuple):
    """`row` is an entry's row if `identity` is None, else a copy's id."""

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
        self._sizes: bytes = db.value("SELECT by_statement FROM sizes")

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

    def best_matches(self, holders: Collection[Holders], size: int) -> Iterator[list[Match]]:
        """Batches of the statements that have a keyword in their text or intent, the best first."""
        by_score = self._by_score(holders)
        scores = sorted(by_score)
        while scores:
            scored: dict[int, float] = {}
            while scores and len(scored) < size:
                scored |= dict.fromkeys(by_score[score := scores.pop()], score)
            rows = self._db.execute(
                f"""SELECT id, row, number, identity FROM statements WHERE id IN {LISTED}
                ORDER BY day DESC, name, number""",
                [listed(scored)],
            ).fetchall()
            rows.sort(key=lambda row: -scored[row[0]])
            while rows:
                yield [Match(scored[row[0]], *row[1:]) for row in rows[:size]]
                rows, size = rows[size:], min(size * 2, _LARGEST_BATCH)

    def _by_score(self, holders: Collection[Holders]) -> dict[float, list[int]]:
        """A keyword counts once, by its rarity. BM25 would hold a long body against each line."""
        sizes = self._sizes
        total = len(sizes) - sizes.count(0)
        ranked = sorted(holders, key=lambda each: each.total)
        # Whole numbers, whose sum does not depend on their order.
        rarities = [1 + round(1000 * log(1 + total / max(each.total, 1))) for each in ranked]
        least = _LEAST_COVERAGE * sum(rarities[:_RAREST])
        present = [pair for pair in zip(ranked, rarities, strict=True) if pair[0].total]
        own, around = [0] * len(sizes), [0] * len(sizes)
        for each, rarity in present[:_MOST_KEYWORDS]:
            _add(own, each.text, rarity)
            _add(around, each.intent, rarity * _INTENT_WEIGHT)
            _add(around, each.background, rarity * _BACKGROUND_WEIGHT)
        lengths = [1 + _SIZE_EFFECT * (size - _USUAL_SIZE) / _USUAL_SIZE for size in range(256)]
        by_score: dict[float, list[int]] = defaultdict(list)
        for id_ in _union(ids for each, _ in present[:_MOST_KEYWORDS] for ids in each[:2]):
            score = own[id_] / lengths[sizes[id_]] + around[id_] / 10
            if score >= least or own[id_] >= least:
                by_score[score].append(id_)
        return by_score

    def _of_term(self, term: str) -> Holders:
        sql = "SELECT text, intent, background FROM postings WHERE term = ?"
        rows = self._db.execute(sql, [term]).fetchall()
        lists = (array("I", b"".join(row[place] for row in rows)) for place in range(3))
        if 0 in self._sizes:
            return Holders._make([*filter(self._sizes.__getitem__, ids)] for ids in lists)
        return Holders._make(lists)


def _union(lists: Iterable[Collection[int]]) -> set[int]:
    return set().union(*lists)


def _add(sums: list[int], ids: Iterable[int], amount: int) -> None:
    for id_ in ids:
        sums[id_] += amount
