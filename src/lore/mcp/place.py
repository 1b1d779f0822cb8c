"""The folder that a call is about. A client may move to a worktree and leave its servers behind."""

import os

from lore.errors import LoreError, NoRepositoryError
from lore.memory.session import Session


def open_session(folder: str, cwd: str | None) -> Session:
    """Each call opens its own, and so sees the HEAD and settings of that moment."""
    place = os.path.join(folder, os.path.expanduser(cwd)) if cwd else folder
    if cwd and not os.path.isdir(place):
        raise LoreError(f"cwd: {place} is no folder", hint="give an absolute path", field="cwd")
    try:
        return Session(place)
    except NoRepositoryError as error:
        raise NoRepositoryError(str(error), hint="or pass your repository as `cwd`") from None
