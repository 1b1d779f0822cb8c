"""Keep the results of slow work in small files under the git directory.

Each file begins with a checksum. A torn write fails it and counts as missing, so no lock is needed.
"""

import json
import os
import zlib
from contextlib import suppress
from typing import Any

from lore.git.repo import Repo, history_shape

# Raise this whenever a table, the reading of a message, or the terms of a text change.
VERSION = 24


def load_kept(repo: Repo, kind: str, key: str) -> Any:
    """What was last kept under this key, or None."""
    try:
        with open(_file(repo, kind, key), "rb") as stream:
            checksum, _, content = stream.read().partition(b"\n")
    except OSError:
        return None
    return json.loads(content) if content and checksum == _checksum(repo, key, content) else None


def keep(repo: Repo, kind: str, key: str, value: object) -> None:
    file, content = _file(repo, kind, key), json.dumps(value).encode()
    with suppress(OSError):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(file, "wb") as stream:
            stream.write(_checksum(repo, key, content) + b"\n" + content)


def _file(repo: Repo, kind: str, key: str) -> str:
    return os.path.join(repo.git_dir, "lore", kind, f"{zlib.crc32(os.fsencode(key)):08x}")


def _checksum(repo: Repo, key: str, content: bytes) -> bytes:
    """It covers the key, which may share its file, and what a commit's hash now stands for."""
    terms = zlib.adler32(os.fsencode(key + history_shape(repo)))
    return b"%d %d %d" % (VERSION, terms, zlib.crc32(content))
