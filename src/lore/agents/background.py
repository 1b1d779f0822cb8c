"""Do in a detached process what the hook has no time for, and then end.

`errands.py` starts it with the repository's root and a worker's name, and that lock as its stdin.
"""

import os
import sys
from contextlib import suppress
from functools import partial

from lore.agents.errands import INDEXER, LONG_HISTORY, take_files
from lore.brief.brief import choose
from lore.brief.subject import Request, Subject
from lore.errors import LoreError
from lore.git.path_filters import refresh_filters
from lore.index import commits
from lore.index.file_history import file_past
from lore.index.search import Words
from lore.locks import lock
from lore.memory.session import Memory, Session
from lore.memory.targets import Target


def catch_up(root: str, worker: str) -> None:
    """Bring the index to HEAD, and fill the caches that an edit of the queued files would read."""
    # Windows does not pass a lock on, so there it is taken anew.
    if not lock(sys.stdin.fileno(), seconds=1):
        return
    session = Session(root)
    is_long = session.ask(lambda memory: commits.count(memory.db) > LONG_HISTORY)
    for path in take_files(session.repo):
        # HEAD may have moved, and a session at the old one would take the index back there.
        with suppress(LoreError):
            Session(root).ask(partial(_prepare_for_edit, path=path))
    if worker == INDEXER:
        # The next prompt will search by words.
        Session(root).ask(lambda memory: Words(memory.db))
    if is_long:
        # This takes seconds and has a lock of its own, so the worker's place is given up first.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        refresh_filters(session.repo)


def _prepare_for_edit(memory: Memory, path: str) -> None:
    if memory.repo.head:
        file_past(memory.repo, memory.db, path, None, prints=())
    request = Request(base=memory.repo.head, is_from_hook=True)
    choose(Subject(memory, [Target.of_file(path, is_changed=True)], request), "")


if __name__ == "__main__":
    catch_up(*sys.argv[1:])
