"""Keep up the tables that `plain_words.py` searches.

The first search makes them and later ones top them up, so no other command pays for them.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain

from lore.formats.plain_commit import is_chore, pull_request_of
from lore.git.history import RawCommit, stream_commits
from lore.git.repo import Repo
from lore.index import commits
from lore.index.database import Database
from lore.index.progress import Progress
from lore.text.terms import terms

_TABLES = """
-- describes: the commit itself or, for a pull request's merge, the last commit of its branch.
-- is_gone: HEAD no longer reaches it. The row stays, since the lists hold its id.
CREATE TABLE plain_messages (
    id INTEGER PRIMARY KEY, hash TEXT UNIQUE, describes TEXT, time INT, is_gone INT);
CREATE INDEX gone_plain_messages ON plain_messages (id) WHERE is_gone;
-- Arrays of message ids. Each load adds its own rows.
CREATE TABLE plain_postings (term TEXT, subject BLOB, body BLOB);
CREATE INDEX plain_postings_by_term ON plain_postings (term);
CREATE TABLE plain_state (history TEXT, total INT);
INSERT INTO plain_state VALUES ('', 0)
"""
# Each hash goes on git's command line, which Windows keeps short.
_MOST_NAMED = 400
# Reasons come early in a message.
_LONGEST_BODY = 1200
_SIGN_OFF = re.compile(r"\n[\w-]{1,30}-[bB]y: ")
_TO_SPACES = bytes.maketrans(b'!"$%&()*,-/:;<=>?@[\\]^`{|}~', b" " * 27)
_HASH = re.compile(rb"(?=[a-f]*\d)[0-9a-f]{7,}\.?")


class _Terms(dict[bytes, tuple[str, ...]]):
    """Splitting bytes, and stemming each word once, is several times faster than `terms`."""

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        found = self[word] = () if _HASH.fullmatch(word) else tuple(terms(word.decode()))
        return found

    def of(self, text: str) -> set[str]:
        words = text.encode().translate(_TO_SPACES).split()
        return set(chain.from_iterable(map(self.__getitem__, words)))


def catch_up(repo: Repo, history: str, db: Database, progress: Progress) -> None:
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'plain_state'"):
        db.run_script(_TABLES)
    db.execute(
        """UPDATE plain_messages SET is_gone = NOT is_gone
        WHERE is_gone = (hash IN (SELECT hash FROM commits))"""
    )
    unread = db.column(
        "SELECT hash FROM commits WHERE hash NOT IN (SELECT hash FROM plain_messages)"
    )
    first_id = db.value("SELECT coalesce(max(id), 0) + 1 FROM plain_messages")
    in_subject: dict[str, array[int]] = defaultdict(lambda: array("I"))
    in_body: dict[str, array[int]] = defaultdict(lambda: array("I"))
    rows: list[tuple[int, str, str, int, bool]] = []
    known = _Terms()
    for batch in _read(repo, set(unread)):
        progress("Indexing commit messages", len(rows), len(unread))
        for commit, parents, time, _, message in batch:
            message_id, merged = first_id + len(rows), parents.split()[1:]
            described = merged[0] if merged else commit
            rows.append((message_id, commit, described, int(time or 0), False))
            subject, _, body = (pull_request_of(message) if merged else message).partition("\n")
            if subject and not is_chore(subject):
                for term in known.of(subject[:_LONGEST_BODY]):
                    in_subject[term].append(message_id)
                for term in known.of(_SIGN_OFF.split(body[:_LONGEST_BODY], 1)[0]):
                    in_body[term].append(message_id)
    db.insert_all("plain_messages", rows)
    found = sorted(in_subject.keys() | in_body.keys())
    db.insert_all(
        "plain_postings", [(t, in_subject.get(t, b""), in_body.get(t, b"")) for t in found]
    )
    db.execute("UPDATE plain_state SET history = ?, total = ?", [history, commits.total(db)])


def _read(repo: Repo, hashes: Collection[str]) -> Iterator[list[RawCommit]]:
    revisions = ["--no-walk", *hashes] if len(hashes) <= _MOST_NAMED else [str(repo.head)]
    for batch in stream_commits(repo, revisions) if hashes else ():
        yield [raw for raw in batch if raw[0] in hashes]
