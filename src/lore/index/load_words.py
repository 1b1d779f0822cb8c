"""Keep up the word index that `search.py` reads.

From a corpus's first search on, triggers note each row that comes or goes in the tables that it is
made from, and the next search reads only those.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from lore.git.log import read_named
from lore.git.repo import Repo
from lore.index import record_rows, statements
from lore.index.commits import Files
from lore.index.schema import LISTED, Database, listed
from lore.language.words import terms
from lore.sources.commits import pull_request_of

_CHUNK = 5000
# The names in a sweeping commit say nothing of its subject.
_MOST_FILES = 20
_LARGEST_SIZE = 100
# Reasons come early in a message.
_LONGEST_BODY = 1200
_SIGN_OFF = re.compile(r"\n[\w-]{1,30}-[bB]y: ")
_TO_SPACES = bytes.maketrans(b'!"$%&()*,-/:;<=>?@[\\]^`{|}~', b" " * 27)
_HASH = re.compile(rb"(?=[a-f]*\d)[0-9a-f]{7,}\.?")


class _Worded(NamedTuple):
    """A row of the table `worded`, with its terms."""

    row: int
    number: int
    identity: str | None
    day: str | int
    name: str
    text: set[str]
    intent: set[str]
    background: set[str]


def load_words(db: Database, corpus: str, commits_of: Repo | None) -> None:
    """Read the words of the rows that were noted. The caller holds the write transaction."""
    readers: dict[str, Callable[[Database, Sequence[int]], Iterator[_Worded]]]
    if commits_of:
        readers = {"commits": partial(_of_commits, commits_of, _Terms())}
    else:
        readers = {"statements": _of_files, "copies": _of_copies}
    sizes = _without_outdated(db, corpus)
    # At the start, and once the lists are half dead weight.
    if sizes.count(0) * 2 >= len(sizes):
        sizes.clear()
        _start_afresh(db, corpus, readers)
    for origin, read in readers.items():
        rows = db.column("SELECT row FROM unworded WHERE corpus = ? AND origin = ?", corpus, origin)
        for start in range(0, len(rows), _CHUNK):
            db.progress("Indexing words", start, len(rows))
            _save(db, corpus, origin, read(db, rows[start : start + _CHUNK]), sizes)
    db.execute("REPLACE INTO sizes VALUES (?, ?)", [corpus, sizes])
    db.execute("DELETE FROM unworded WHERE corpus = ?", [corpus])


def _without_outdated(db: Database, corpus: str) -> bytearray:
    """Forget the texts of the noted rows, whose ids may have been reused, and return the sizes."""
    sizes = bytearray(db.value("SELECT by_id FROM sizes WHERE corpus = ?", corpus) or b"")
    outdated = db.column(
        "SELECT id FROM unworded CROSS JOIN worded USING (corpus, origin, row) WHERE corpus = ?",
        corpus,
    )
    for text_id in outdated:
        sizes[text_id] = 0
    db.execute(
        f"DELETE FROM worded WHERE corpus = ? AND id IN {LISTED}", [corpus, listed(outdated)]
    )
    return sizes


def _start_afresh(db: Database, corpus: str, origins: Iterable[str]) -> None:
    db.execute("DELETE FROM worded WHERE corpus = ?", [corpus])
    db.execute("DELETE FROM postings WHERE corpus = ?", [corpus])
    for table in origins:
        note = f"INSERT OR IGNORE INTO unworded SELECT '{corpus}', '{table}'"
        db.execute(f"{note}, id FROM {table}")
        for event, row in (("INSERT", "new"), ("DELETE", "old")):
            db.execute(
                f"""CREATE TRIGGER IF NOT EXISTS {table}_{row} AFTER {event} ON {table}
                BEGIN {note}, {row}.id; END"""
            )


def _save(
    db: Database, corpus: str, origin: str, found: Iterator[_Worded], sizes: bytearray
) -> None:
    postings: dict[str, list[array[int]]] = defaultdict(lambda: [array("I") for _ in range(3)])
    rows = []
    for text_id, (*facts, text, intent, background) in enumerate(found, len(sizes)):
        rows.append((corpus, text_id, origin, *facts))
        sizes.append(min(max(len(text), 1), _LARGEST_SIZE))
        for place, held in enumerate((text, intent - text, background - text - intent)):
            for term in held:
                postings[term][place].append(text_id)
    db.insert_all("worded", rows)
    db.insert_all("postings", [(corpus, term, *lists) for term, lists in postings.items()])


def _of_files(db: Database, rows: Sequence[int]) -> Iterator[_Worded]:
    for row, each in statements.in_rows(db, rows).items():
        label = "Rejected" if each.kind == "rejected" else ""
        text = terms(f"{label} {each.until or ''} {each.text}")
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


class _Terms(dict[bytes, tuple[str, ...]]):
    """The terms of each word. Stemming a word only once is several times faster than `terms`."""

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        found = self[word] = () if _HASH.fullmatch(word) else tuple(terms(word.decode()))
        return found

    def of(self, text: str) -> set[str]:
        words = text.encode().translate(_TO_SPACES).split()
        return set(chain.from_iterable(map(self.__getitem__, words)))


def _of_commits(repo: Repo, known: _Terms, db: Database, rows: Sequence[int]) -> Iterator[_Worded]:
    ids = dict(db.execute(f"SELECT hash, id FROM commits WHERE id IN {LISTED}", [listed(rows)]))
    for commit, parents, time, message in read_named(repo, "%H %P %at %B", ids):
        merged = parents.split()[1:]
        subject, _, body = (pull_request_of(message) if merged else message).partition("\n")
        text = known.of(subject[:_LONGEST_BODY])
        background = known.of(_SIGN_OFF.split(body[:_LONGEST_BODY], 1)[0])
        # A pull request's merge describes the last commit of its branch.
        described = merged[0] if merged else commit
        yield _Worded(ids[commit], 0, described, int(time or 0), commit, text, set(), background)
