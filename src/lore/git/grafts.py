"""The two ways to give a commit another past: `info/grafts` and `git replace`.

These are read from git's files, so that a warm query starts no process for them.
"""

import os
import re

from lore.git.process import decode
from lore.git.repo import Repo, bytes_of


def grafts(repo: Repo) -> list[str]:
    """Each is a commit and the parents that git gives it, with spaces between."""
    file = os.environ.get("GIT_GRAFT_FILE") or os.path.join(repo.common_dir, "info", "grafts")
    lines = decode(bytes_of(os.path.join(repo.root, file), OSError)).lower().splitlines()
    return [" ".join(line.split()) for line in lines if line.strip() and line[0] != "#"]


def grafted_roots(repo: Repo) -> list[str]:
    """The commits whose parents a graft hides."""
    return [graft for graft in grafts(repo) if " " not in graft]


def replaced_objects(repo: Repo) -> list[str]:
    folder = os.path.join(repo.common_dir, "refs", "replace")
    found = os.listdir(folder) if os.path.isdir(folder) else []
    packed = bytes_of(os.path.join(repo.common_dir, "packed-refs"), OSError)
    if b" refs/replace/" in packed:
        found += map(bytes.decode, re.findall(rb" refs/replace/([0-9a-f]+)", packed))
    return found
