"""Find the repository that an event is about, and its files that the tool touched."""

import os
from contextlib import suppress

from lore.errors import LoreError
from lore.formats.bank.layout import BANK
from lore.formats.platforms.hook_payload import Event
from lore.git.repo import Repo, locate
from lore.store.files import is_inside
from lore.store.places import name_in

_MOST_NAMED = 200


def repository_of(folder: str, paths: list[str]) -> Repo:
    """The agent's repository, or the worktree or nested repository in which it touched a file."""
    named = (os.path.join(folder, path) for path in paths[:_MOST_NAMED])
    theirs = _nearest_root(os.path.dirname(next(filter(os.path.isfile, named), "")) or folder)
    own = _nearest_root(folder)
    if theirs in (own, ""):
        return locate(folder)
    if is_inside(theirs, own or os.path.realpath(folder)):
        return locate(theirs)
    repo = locate(folder)
    # A stranger's repository, such as a dependency's checkout, has no say in this conversation.
    with suppress(LoreError):
        if (other := locate(theirs)).common_dir == repo.common_dir:
            return other
    return repo


def _nearest_root(folder: str) -> str:
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return ""
    return folder


def in_project(repo: Repo, folder: str, event: Event, paths: list[str]) -> list[str]:
    """Those of the paths that are files of the project, named from its root."""
    found, missing = [], []
    for path in paths[:_MOST_NAMED]:
        readings = (
            os.path.join(folder, p) for p in (path, event.touched.otherwise.get(path, path))
        )
        if full := next(filter(os.path.isfile, readings), None):
            found.append(name_in(repo.root, os.path.realpath(full)))
        elif os.path.splitext(path)[1][1:].isalnum() and not os.path.isabs(path):
            missing.append("/" + path.removeprefix("./"))
    # Codex does not say in which folder it ran a command.
    if missing and event.agent == "codex":
        files = [f"/{path}" for path in repo.paths("ls-files", "-z")]
        alike = ([file for file in files if file.endswith(ending)] for ending in missing[:10])
        found += [same[0][1:] for same in alike if len(same) == 1]
    return [path for path in found if path.partition("/")[0] not in ("", ".git", BANK)]


def just_committed(repo: Repo, count: int) -> tuple[str, list[str]]:
    """The commit before the last `count`, and the files that those added or changed."""
    if not (repo.head and (base := repo.find_commit(f"{repo.head}~{count}"))):
        return "", []
    flags = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
    paths = repo.paths("diff-tree", *flags, base, repo.head)
    return base, [
        p for p in paths if not p.startswith(f"{BANK}/") and os.path.isfile(repo.on_disk(p))
    ]
