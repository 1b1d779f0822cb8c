"""Lock files in lore's folder. The system lets go of a lock when its process ends."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(git_dir: str, name: str, seconds: float = 0) -> Iterator[BinaryIO | None]:
    """Hold a lock and yield its file, or None where nothing can be written.

    Raises TimeoutError if another process still holds it after `seconds`.
    """
    path = os.path.join(git_dir, "lore", f"{name}.lock")
    with ExitStack() as stack:
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            file = stack.enter_context(open(path, "a+b"))
            is_taken = not lock(file.fileno(), seconds)
        except OSError:
            file, is_taken = None, False
        if is_taken:
            raise TimeoutError(f"another process holds {path}")
        yield file


def lock(descriptor: int, seconds: float = 0) -> bool:
    """Lock a file until it is closed, and say whether that worked in time."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            _take(descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.002)
        else:
            return True
