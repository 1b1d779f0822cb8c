"""Search by words over the messages of ordinary commits."""

from array import array
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from lore.git.repo import Repo
from lore.index.cache import BehindError
from lore.index.database import LISTED, Database, listed
from lore.text.terms import Keyword


class Holders(NamedTuple):
    """The ids of the messages that have a word."""

    in_subject: set[int]
    anywhere: set[int]


class PlainWords:
    def __init__(self, db: Database, repo: Repo) -> None:
        history = repo.head
        is_built = db.value("SELECT 1 FROM sqlite_master WHERE name = 'plain_state'")
        if not is_built or db.value("SELECT history FROM plain_state") != history:
            from lore.index.load_plain_words import catch_up

            raise BehindError(partial(catch_up, repo, history))
        self._db = db
        self._gone = db.column("SELECT id FROM plain_messages WHERE is_gone")
        self.total: int = db.value("SELECT total FROM plain_state")

    def holders(self, keyword: Keyword) -> Holders:
        whole = self._of_term(keyword.term)
        if not keyword.parts:
            return whole
        parts = zip(*map(self._of_term, keyword.parts), strict=True)
        pairs = zip(whole, parts, strict=True)
        return Holders._make(own | set.intersection(*each) for own, each in pairs)

    def newest(self, message_ids: Iterable[int], most: int) -> list[str]:
        """The hashes of the latest commits that these messages describe."""
        sql = f"""SELECT describes FROM plain_messages WHERE id IN {LISTED}
            ORDER BY time DESC, hash LIMIT ?"""
        return self._db.column(sql, listed(message_ids), most)

    def _of_term(self, term: str) -> Holders:
        sql = "SELECT subject, body FROM plain_postings WHERE term = ?"
        rows = self._db.execute(sql, [term]).fetchall()
        subject, body = (set(array("I", b"".join(row[n] for row in rows))) for n in range(2))
        body |= subject
        subject.difference_update(self._gone)
        body.difference_update(self._gone)
        return Holders(subject, body)
