"""Do in a detached process what the hook had no time for, and then end.

`findings.py` starts it with the repository's root and some files, and with a lock as its stdin.
"""

import sys
from functools import partial

from lore.agents.conversation import lock
from lore.brief.brief import choose
from lore.brief.subject import Request, Subject
from lore.index.search import Words
from lore.memory.session import Memory, Session
from lore.memory.targets import Target


def catch_up(root: str, *paths: str) -> None:
    """Bring the index to HEAD, and fill the caches that these files' briefs read."""
    # Windows does not pass a lock on, so there it is taken anew.
    if not lock(sys.stdin.fileno(), seconds=1):
        return
    session = Session(root)
    session.ask(lambda memory: None)
    for path in paths:
        session.ask(partial(_brief_as_edited, path=path))
    # The next prompt will search by words.
    session.ask(lambda memory: Words(memory.db))


def _brief_as_edited(memory: Memory, path: str) -> None:
    request = Request(base=memory.repo.head, is_from_hook=True)
    choose(Subject(memory, [Target.of_file(path, is_changed=True)], request), "")


if __name__ == "__main__":
    catch_up(*sys.argv[1:])
