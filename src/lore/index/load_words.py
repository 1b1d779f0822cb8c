"""Keep up the tables that `search.py` reads."""

import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lore.git.log import RawCommit, stream_commits
from lore.git.repo import Repo
from lore.index import commits, record_rows, statements
from lore.index.commits import Files
from lore.index.schema import LISTED, Database, Progress, listed
from lore.language.words import terms
from lore.sources.commits import is_chore, pull_request_of

# They are made by the first search, so no other command pays for them. From then on triggers note
# each statement or copy that comes or goes, and the next search reads only those.

_TABLES = """
-- origin: the table that `row` is an id of. number: which guidance line.
-- day and name order equal scores, as ids differ between a refreshed index and a fresh one.
CREATE TABLE worded (
    id INTEGER PRIMARY KEY, origin TEXT, row INT, number INT, identity TEXT, day TEXT, name TEXT);
CREATE INDEX worded_by_row ON worded (origin, row);
-- Arrays of statement ids. Each load adds its own rows, and none is ever rewritten.
CREATE TABLE postings (term TEXT, text BLOB, intent BLOB, background BLOB);
CREATE INDEX postings_by_term ON postings (term);
-- One row, with a byte for each statement id: how many terms it has, or 0 once it is gone.
CREATE TABLE sizes (by_statement BLOB);
INSERT INTO sizes VALUES (x'');
CREATE TABLE unworded (origin TEXT, row INT, PRIMARY KEY (origin, row)) WITHOUT ROWID
"""
_ORIGINS = ("statements", "copies")
_CHUNK = 5000
# The names in a sweeping commit say nothing of its subject.
_MOST_FILES = 20
_LARGEST_SIZE = 100


class _Worded(NamedTuple):
    row: int
    number: int
    identity: str | None
    day: str
    name: str
    text: set[str]
    intent: set[str]
    background: set[str]


def catch_up(db: Database, progress: Progress) -> None:
    """A noted id loses its statements and is read anew, since it may now be another copy's."""
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'unworded'"):
        _create_tables(db)
    sizes = bytearray(db.value("SELECT by_statement FROM sizes"))
    outdated = "SELECT id FROM unworded CROSS JOIN worded USING (origin, row)"
    for statement_id in db.column(outdated):
        sizes[statement_id] = 0
    db.execute(f"DELETE FROM worded WHERE id IN ({outdated})")
    if sizes.count(0) * 2 >= len(sizes):
        # At the start, and once the lists are half dead weight.
        sizes.clear()
        db.run_script("DELETE FROM worded;\nDELETE FROM postings")
        for table in _ORIGINS:
            db.execute(f"INSERT OR IGNORE INTO unworded SELECT '{table}', id FROM {table}")
    for origin, read in zip(_ORIGINS, (_of_files, _of_copies), strict=True):
        rows = db.column("SELECT row FROM unworded WHERE origin = ?", origin)
        for start in range(0, len(rows), _CHUNK):
            progress("Indexing words", start, len(rows))
            _save(db, origin, read(db, rows[start : start + _CHUNK]), sizes)
    db.execute("UPDATE sizes SET by_statement = ?", [sizes])
    db.execute("DELETE FROM unworded")


def _create_tables(db: Database) -> None:
    db.run_script(_TABLES)
    for table in _ORIGINS:
        for event, row in (("INSERT", "new"), ("DELETE", "old")):
            db.execute(
                f"""CREATE TRIGGER {table}_{row} AFTER {event} ON {table}
                BEGIN INSERT OR IGNORE INTO unworded VALUES ('{table}', {row}.id); END"""
            )


def _save(db: Database, origin: str, found: Iterator[_Worded], sizes: bytearray) -> None:
    postings: dict[str, list[array[int]]] = defaultdict(lambda: [array("I") for _ in range(3)])
    rows = []
    for statement_id, each in enumerate(found, len(sizes)):
        rows.append(
            (statement_id, origin, each.row, each.number, each.identity, each.day, each.name)
        )
        sizes.append(min(max(len(each.text), 1), _LARGEST_SIZE))
        nearest = (each.text, each.intent - each.text, each.background - each.text - each.intent)
        for place, held in enumerate(nearest):
            for term in held:
                postings[term][place].append(statement_id)
    db.insert_all("worded", rows)
    db.insert_all("postings", [(term, *lists) for term, lists in postings.items()])


def _of_files(db: Database, rows: Sequence[int]) -> Iterator[_Worded]:
    for row, each in statements.in_rows(db, rows).items():
        text = terms(f"{'Rejected' * (each.kind == 'rejected')} {each.until or ''} {each.text}")
        around, name = terms(" ".join([each.scope, *each.paths])), f"{each.citation} {each.text}"
        yield _Worded(row, 0, None, each.day, name, text, terms(each.title), around)


def _of_copies(db: Database, rows: Sequence[int]) -> Iterator[_Worded]:
    places = db.execute(
        f"""SELECT id, commit_id, identity, datetime(time, 'unixepoch'), hash || position
        FROM copies WHERE id IN {LISTED}""",
        [listed(rows)],
    ).fetchall()
    contents = record_rows.contents(db, rows)
    changed = Files(db).changed_by(place[1] for place in places)
    for row, commit_id, identity, day, name in places:
        content = contents[row]
        if lines := content.guidance():
            paths = changed.get(commit_id, {})
            names = [path.rpartition("/")[2] for path in paths] if len(paths) <= _MOST_FILES else []
            intent, background = terms(content.intent), terms(" ".join([content.body, *names]))
            for number, key, value in lines:
                text = terms(f"{key} {value}" if key == "Rejected" else value)
                yield _Worded(row, number, identity, day, name, text, intent, background)


# The first search makes them and later ones top them up, so no other command pays for them.

_PLAIN_TABLES = """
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


def catch_up_on_commits(repo: Repo, history: str, db: Database, progress: Progress) -> None:
    if not db.value("SELECT 1 FROM sqlite_master WHERE name = 'plain_state'"):
        db.run_script(_PLAIN_TABLES)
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
