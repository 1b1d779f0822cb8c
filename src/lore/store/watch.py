"""Tell, without git and without reading them, whether some files and folders have changed."""

import os
import re
import time
import zlib
from collections.abc import Iterable
from itertools import filterfalse

from lore.store.files import is_inside

# A second edit this soon after the first may get the same time. Some file systems count in seconds.
_FINE_NANOSECONDS, _COARSE_NANOSECONDS = 20_000_000, 2_000_000_000


def marks(root: str, paths: Iterable[str]) -> list[int]:
    """For each path a number that changes when it does. It is 0 for one that is not there."""
    found, top = [], os.path.join(root, "")
    for path in paths:
        try:
            found.append(_mark(os.stat(top + path)))
        except OSError:
            found.append(0)
    return found


def settled_mark(root: str, path: str) -> int:
    """As `marks` gives it, or -1, which matches no mark, if the path changed a moment ago."""
    now = time.time_ns()
    try:
        status = os.stat(os.path.join(root, path))
    except OSError:
        return 0
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    doubt = _FINE_NANOSECONDS if status.st_mtime_ns % 1_000_000_000 else _COARSE_NANOSECONDS
    return -1 if abs(now - changed) < doubt else _mark(status)


def _mark(status: os.stat_result) -> int:
    return status.st_mtime_ns + status.st_ctime_ns + status.st_size + status.st_ino


def names_mark(root: str, folder: str, ignored: str) -> int:
    """It changes only when a name in the folder does, and not when an editor replaces a file."""
    real = os.path.realpath(os.path.join(root, folder))
    try:
        names = os.listdir(real) if is_inside(os.path.join(real, ""), root) else ()
        return mark_of(sorted(names), ignored)
    except OSError:
        return 0


def mark_of(names: Iterable[str], ignored: str) -> int:
    """A number for a list of names, less those that match an expression."""
    return zlib.crc32(os.fsencode("\0".join(filterfalse(re.compile(ignored).search, names))))


def has_changed_since(root: str, path: str, nanoseconds: int) -> bool:
    try:
        return nanoseconds <= os.stat(os.path.join(root, path)).st_mtime_ns <= time.time_ns()
    except OSError:
        return False
