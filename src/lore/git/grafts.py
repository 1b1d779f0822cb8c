"""What gives a commit another past than it was made with: shallowness, grafts and `git replace`."""

import os

from lore.git.process import as_input, decode
from lore.git.repo import Repo, bytes_of


def history_shape(repo: Repo) -> str:
    """Return a text that changes whenever the same commits get other parents or contents."""
    return repr([repo.shallow_boundary(), _grafts(repo), repo.replacements])


def cut_points(repo: Repo) -> set[str]:
    """Return the commits whose parents are hidden, so that they seem to have written every line."""
    return {*repo.shallow_boundary(), *grafted_roots(repo)}


def grafted_roots(repo: Repo) -> list[str]:
    """Return the commits whose parents a graft or a replacement hides."""
    return [graft for graft in _grafts(repo) if " " not in graft] + _replaced_roots(repo)


def _grafts(repo: Repo) -> list[str]:
    """Each is a commit and the parents that git gives it, with spaces between."""
    file = os.environ.get("GIT_GRAFT_FILE") or os.path.join(repo.common_dir, "info", "grafts")
    lines = decode(bytes_of(os.path.join(repo.root, file), OSError)).lower().splitlines()
    return [" ".join(line.split()) for line in lines if line.strip() and line[0] != "#"]


def _replaced_roots(repo: Repo) -> list[str]:
    if not repo.replacements:
        return []
    listing = ("rev-list", "--no-walk", "--ignore-missing", "--stdin")
    replaced = as_input(line.split()[0] for line in repo.replacements)
    roots = repo.read(*listing, "--max-parents=0", stdin=replaced)
    with_parents = ("--no-replace-objects", *listing, "--min-parents=1")
    return decode(repo.read(*with_parents, stdin=roots)).split() if roots else []
