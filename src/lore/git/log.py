"""Read git's log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lore.git.process import FILE_LISTS, MissingObjectError, as_input, decode, note_loss, stream
from lore.git.repo import Repo
from lore.text.plain import shortened

LONGEST_MESSAGE = 1 << 20
_HEADER_ALLOWANCE = 1 << 16
_SHOWN_OF_OVERSIZED = 200
_FLAGS = ("-z", "--no-patch", "--no-notes", "--no-renames", "--no-textconv", "--root")

# Hash, parents with spaces between, author time, author e-mail, message. It is a plain list, since
# there is one for every commit of the history.
RawCommit = list[str]


class Described(NamedTuple):
    hash: str
    author: str
    date: str
    subject: str
    body: str = ""


def stream_log(
    repo: Repo, fields: str, args: Sequence[str], paths: Sequence[str] = (), stdin: bytes = b""
) -> Iterator[list[list[str]]]:
    """Yield batches of the commits that `git log ARGS -- PATHS` lists, each as its fields.

    `fields` are git's placeholders with spaces between. Only the last may take several lines.
    """
    command = ["log", *_FLAGS, f"--format={fields.replace(' ', '%n')}", *args, "--", *paths]
    breaks = fields.count(" ")
    for batch in stream(repo.root, command, LONGEST_MESSAGE + _HEADER_ALLOWANCE, stdin):
        yield [decode(record).split("\n", breaks) for record in batch]


def stream_commits(repo: Repo, revisions: Sequence[str]) -> Iterator[list[RawCommit]]:
    """Yield batches of the commits that `git log REVISIONS` lists, newest first."""
    return stream_log(repo, "%H %P %at %ae %B", revisions)


def read_log(
    repo: Repo, fields: str, args: Sequence[str], paths: Sequence[str] = (), stdin: bytes = b""
) -> list[list[str]]:
    return [row for batch in stream_log(repo, fields, args, paths, stdin) for row in batch]


def read_available_log(
    repo: Repo, fields: str, args: Sequence[str], paths: Sequence[str]
) -> list[list[str]]:
    """Return the commits that git lists before it meets a missing object, which is a loss."""
    rows = []
    try:
        for batch in stream_log(repo, fields, args, paths):
            rows += batch
    except MissingObjectError:
        note_loss(FILE_LISTS)
    return rows


def read_named(repo: Repo, fields: str, hashes: Iterable[str]) -> list[list[str]]:
    """Return the fields of just these commits, in the order given."""
    asked = as_input(hashes)
    return read_log(repo, fields, ["--no-walk=unsorted", "--stdin"], stdin=asked) if asked else []


def describe(repo: Repo, hashes: Iterable[str]) -> dict[str, Described]:
    rows = read_named(repo, "%H %an %aI %s %b", hashes)
    return {row[0]: Described(*map(abridged, row)) for row in rows}


def first_to_change(repo: Repo, path: str, text: str = "") -> str | None:
    """Return the commit that added a path which HEAD has, or that first wrote a text in it.

    Git stops where the path began, so it does not walk the history before that.
    """
    if not repo.has_file(path):
        return None
    args = ["--topo-order", "--remove-empty", *([f"-S{text}"] if text else []), repo.head]
    try:
        rows = read_log(repo, "%H", args, [path])
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return None
    return rows[-1][0] if rows else None


def first_to_write(repo: Repo, text: str, paths: Sequence[str]) -> str | None:
    """Return the oldest commit on any line of history that put this text in these paths.

    Raises MissingObjectError if their old contents are not there.
    """
    args = ["--date-order", "--full-history", f"-S{text}", repo.head]
    rows = read_log(repo, "%H", args, paths) if repo.head else []
    return rows[-1][0] if rows else None


def is_oversized(message: str) -> bool:
    return len(message) > LONGEST_MESSAGE // 4 and len(message.encode()) > LONGEST_MESSAGE


def abridged(text: str) -> str:
    """Return the text, or only its start if it is too long to be read as a message."""
    return shortened(text, _SHOWN_OF_OVERSIZED + 1) if is_oversized(text) else text
