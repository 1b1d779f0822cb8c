"""Leave the index and blame to one detached process, which ends when they are done."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

from lore.agents.conversation import lock, lock_file
from lore.brief.brief import choose
from lore.brief.subject import Request, Subject
from lore.git.repo import Repo
from lore.index.connect import NotReadyError
from lore.memory.session import Memory, Session
from lore.memory.targets import Target

_POLL_SECONDS = 0.02


def start(repo: Repo, paths: Sequence[str]) -> bool:
    """False if one is at work already. Raises OSError if it could keep nothing of its work."""
    from lore.git.process import start_detached

    with open(lock_file(repo.git_dir, "background"), "a+b") as held:
        if is_free := lock(held.fileno()):
            # It inherits the lock as its stdin, so no other hook finds a gap in which to start one.
            start_detached("lore.agents.background", [repo.root, *paths], held.fileno())
    return is_free


def ask_when_ready(session: Session, query: Callable[[Memory], None], paths: Sequence[str]) -> None:
    """A build is one transaction, so a hook that began it and ran out of time would lose it all."""
    has_started = False
    while True:
        try:
            return session.ask(query, waits=False)
        except NotReadyError:
            if has_started and not _is_running(session.repo):
                # It may have failed, and only this process can say why.
                return session.ask(query)
            try:
                has_started = has_started or start(session.repo, paths)
            except OSError:
                return session.ask(query)
            time.sleep(_POLL_SECONDS)


def _is_running(repo: Repo) -> bool:
    with open(lock_file(repo.git_dir, "background"), "ab") as held:
        return not lock(held.fileno())


def _prepare(memory: Memory, path: str) -> None:
    """Work out a file's brief as if it were edited, which needs the most."""
    request = Request(base=memory.repo.head, is_from_hook=True)
    choose(Subject(memory, [Target.of_file(path, is_changed=True)], request), "")


def _catch_up(root: str, *paths: str) -> None:
    from lore.index.search import Words

    # Windows does not pass a lock on, so there it is taken anew.
    if lock(sys.stdin.fileno(), seconds=1):
        session = Session(root)
        session.ask(lambda memory: None)
        for path in paths:
            session.ask(partial(_prepare, path=path))
        # The next prompt will search by words.
        session.ask(lambda memory: Words(memory.db))


if __name__ == "__main__":
    _catch_up(*sys.argv[1:])
