"""Keep the results of slow work in small files under the git directory.

Each file begins with a checksum. A torn write fails it and counts as missing, so no lock is needed.
"""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lore.git.repo import Repo, history_shape

# Raise this whenever a table, the reading of a message, or the terms of a text change.
VERSION = 52


def cached(
    repo: Repo,
    kind: str,
    key: str,
    compute: Callable[[], object],
    *,
    depends_on: object = None,
    update: Callable[[Any], object] | None = None,
    is_whole: Callable[[], bool] = lambda: True,
) -> Any:
    """Return the result of `compute`, which is kept as JSON while `depends_on` stays equal.

    `update` is given a kept result, and returns that same object or a newer one to keep.
    A result that is None, or of which `is_whole` says no, is returned but not kept.
    """
    file = os.path.join(repo.git_dir, "lore", kind, f"{zlib.crc32(os.fsencode(key)):08x}")
    # Two keys may share a file, and a graft changes what a commit's hash stands for.
    terms = ascii((VERSION, key, history_shape(repo), depends_on)).encode()
    result = kept = _load(file, terms)
    if kept is None:
        result = compute()
    elif update:
        result = update(kept)
    if result is not None and result is not kept and is_whole():
        _save(file, terms, result)
    return result


def _load(file: str, terms: bytes) -> Any:
    try:
        with open(file, "rb") as stream:
            checksum, _, content = stream.read().partition(b"\n")
    except OSError:
        return None
    return json.loads(content) if checksum == _checksum(terms, content) else None


def _save(file: str, terms: bytes, result: object) -> None:
    content = json.dumps(result).encode()
    with suppress(OSError):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "wb") as stream:
            stream.write(_checksum(terms, content) + b"\n" + content)


def _checksum(terms: bytes, content: bytes) -> bytes:
    return b"%d %d %d" % (zlib.adler32(terms), zlib.crc32(terms), zlib.crc32(content))
