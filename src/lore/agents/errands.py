"""Hand work to the detached processes of `background.py`, which share one queue of files."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lore.git.process import start_detached
from lore.git.repo import Repo, bytes_of
from lore.locks import locked

# Each process holds the lock of one of these names, which bounds their number.
INDEXER = "background"
READERS = ("reader-1", "reader-2", "reader-3")
# In a history with fewer commits, reading a file's past takes less time than starting a process.
LONG_HISTORY = 500


def hand_over(repo: Repo, paths: Iterable[str], workers: Sequence[str]) -> bool:
    """Queue the files and start the first worker that is idle. Say whether there was one."""
    with suppress(OSError):
        os.makedirs(_queue(repo), exist_ok=True)
        for path in map(os.fsencode, paths):
            with open(os.path.join(_queue(repo), f"{zlib.crc32(path):08x}"), "wb") as file:
                file.write(path)
    for name in workers:
        with suppress(OSError), locked(repo.git_dir, name) as held:
            if held:
                # It inherits the lock, so no other hook finds a gap in which to start another.
                start_detached("lore.agents.background", [repo.root, name], held.fileno())
                return True
    return False


def is_indexer_at_work(repo: Repo) -> bool:
    with suppress(TimeoutError), locked(repo.git_dir, INDEXER):
        return False
    return True


def take_files(repo: Repo) -> Iterator[str]:
    """Take files off the queue until it is empty. The latest is the likeliest to be edited next."""
    while os.path.isdir(_queue(repo)) and (waiting := list(os.scandir(_queue(repo)))):
        # Another worker may take the same one first.
        with suppress(FileNotFoundError):
            latest = max(waiting, key=lambda each: each.stat().st_mtime_ns).path
            path = os.fsdecode(bytes_of(latest))
            os.remove(latest)
            if path:
                yield path


def _queue(repo: Repo) -> str:
    return os.path.join(repo.git_dir, "lore", "queue")
