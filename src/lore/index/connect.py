"""Keep the index usable: open it, bring it to HEAD, and replace it when it is damaged."""

import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from json import JSONDecodeError
from typing import TypeVar

from lore.cache import VERSION
from lore.git.repo import Repo, history_shape
from lore.index import commits, statements
from lore.index.schema import Database, Progress
from lore.statement import Source, stamp_of

T = TypeVar("T")

_FILE = os.path.join("lore", "index.sqlite")
# Waiting for another process's build is never slower than building again.
_LOCK_WAIT_SECONDS = 300
# Enough for another process to take in an edit of the bank.
_SHORT_WAIT_SECONDS = 0.05
# The file cannot be used now, but is not damaged.
_UNAVAILABLE = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "READONLY", "CANTOPEN", "FULL", "IOERR_WRITE", "PERM")
)
# A damaged table may take a write and never show it.
_MOST_REFRESHES = 50
# lore rounds the file's time to this after each write, so any other time shows another's write.
_SEAL_NANOSECONDS = 2_000_000_000


class OtherVersionError(sqlite3.DatabaseError):
    pass


class NotReadyError(Exception):
    """The index has commits to read, or another process is writing it."""


class _MovedError(Exception):
    """Another process changed what the index describes while a query had to let go of it."""


def index_file(repo: Repo) -> str:
    """Return the index's path. Each worktree has its own, as each has its own HEAD."""
    return os.path.join(repo.git_dir, _FILE)


def with_index(
    repo: Repo,
    sources: Mapping[str, Source],
    ask: Callable[[Database], T],
    progress: Progress,
    waits: bool = True,
) -> T:
    """Run `ask` on one consistent view of the index at `repo.head`, with what these sources hold.

    Unless it `waits`, raises NotReadyError in place of reading commits or waiting for a lock.
    """
    path = index_file(repo)
    for _ in range(2):
        try:
            is_sealed = _is_sealed(path)
            if not (is_sealed or os.path.exists(path)):
                if not waits:
                    raise NotReadyError
                os.makedirs(os.path.dirname(path), exist_ok=True)
                _start_from_main_worktree(repo, path)
            if not is_sealed:
                _verify(path, waits)
            return _ask_at(path, repo, sources, ask, progress, waits)
        except OSError as error:
            if not str(error.filename).startswith(os.path.dirname(path)):
                raise
            break
        except (sqlite3.DatabaseError, JSONDecodeError) as error:
            cause = getattr(error, "sqlite_errorname", "")
            if cause.startswith("SQLITE_BUSY") and not waits:
                raise NotReadyError from None
            if cause.startswith(_UNAVAILABLE):
                break
            delete_index(repo)
    return _ask_at(":memory:", repo, sources, ask, progress, waits=True)


def write_during_query(db: Database, write: Callable[[], None]) -> None:
    """Let a query add to the index, and then go on with the same view of it."""
    seen = db.state("refreshed_at")

    def begin(statement: str) -> None:
        db.execute(statement)
        if db.state("refreshed_at") != seen:
            raise _MovedError

    # A reader that asked for the write lock could block the very writer that it waits for.
    db.execute("ROLLBACK")
    begin("BEGIN IMMEDIATE")
    write()
    _commit(db)
    begin("BEGIN")


def history_stamp(db: Database) -> int:
    """Return a number that changes when a graft or a fetch gives HEAD another history."""
    gap_count = db.value("SELECT count(*) FROM gaps")
    return zlib.crc32(f"{db.state('boundary')} {gap_count}".encode())


def delete_index(repo: Repo) -> None:
    for leftover in (index_file(repo) + "-journal", index_file(repo)):
        with suppress(OSError):
            os.remove(leftover)


def _is_sealed(path: str) -> bool:
    try:
        return os.stat(path).st_mtime_ns % _SEAL_NANOSECONDS == 0
    except OSError:
        return False


def _seal(path: str) -> None:
    with suppress(OSError):
        rounded = os.stat(path).st_mtime_ns // _SEAL_NANOSECONDS * _SEAL_NANOSECONDS
        os.utime(path, ns=(rounded, rounded))


def _verify(path: str, waits: bool) -> None:
    """Check a file that another program wrote to. SQLite reads a zeroed page as fewer rows."""
    with closing(_connect(path, waits)) as db:
        db.execute("BEGIN")
        # Reading waits for a writer, which then seals the file.
        if not db.value("PRAGMA user_version") or _is_sealed(path):
            return
        if not waits:
            raise NotReadyError
        if not db.is_sound():
            raise sqlite3.DatabaseError("the index is damaged")
        _seal(path)


def _connect(path: str, waits: bool = True) -> Database:
    seconds = _LOCK_WAIT_SECONDS if waits else _SHORT_WAIT_SECONDS
    return sqlite3.connect(path, timeout=seconds, isolation_level=None, factory=Database)


def _ask_at(
    path: str,
    repo: Repo,
    sources: Mapping[str, Source],
    ask: Callable[[Database], T],
    progress: Progress,
    waits: bool,
) -> T:
    shape = history_shape(repo)
    versions = {name: source.versions() for name, source in sources.items()}
    with closing(_connect(path, waits)) as db:
        db.progress = progress
        # The journal still undoes a killed write. Flushing to disk buys a cache nothing.
        db.execute("PRAGMA synchronous = OFF")
        # Another process, at another HEAD, may write between our refresh and our read.
        for _ in range(_MOST_REFRESHES):
            db.execute("BEGIN")
            is_current = _is_current(db, repo, shape)
            if not (is_current or waits):
                raise NotReadyError
            if is_current and db.state("sources") == stamp_of(versions):
                with suppress(_MovedError):
                    return ask(db)
            db.execute("ROLLBACK")
            db.execute("BEGIN IMMEDIATE")
            if not _is_current(db, repo, shape):
                from lore.index.refresh import refresh

                refresh(db, repo, shape)
            statements.refresh_statements(db, sources, versions)
            db.set_state("refreshed_at", time.time_ns())
            _commit(db)
    raise sqlite3.DatabaseError("the index does not keep what is written to it")


def _commit(db: Database) -> None:
    db.execute("COMMIT")
    if file := db.file():
        _seal(file)


def _is_current(db: Database, repo: Repo, shape: str) -> bool:
    version = db.value("PRAGMA user_version")
    if version not in (0, VERSION):
        raise OtherVersionError
    if not (version and db.state("head") == repo.head and db.state("boundary") == shape):
        return False
    return not commits.may_be_filled(db, repo)


def _start_from_main_worktree(repo: Repo, path: str) -> None:
    """Copy the main worktree's index, so that a new worktree pays only for the difference."""
    source = os.path.join(repo.common_dir, _FILE)
    if source != path and os.path.exists(source):
        with (
            suppress(sqlite3.DatabaseError),
            closing(_connect(source)) as original,
            closing(_connect(path)) as copy,
        ):
            original.backup(copy)
            if _is_sealed(source):
                _seal(path)
