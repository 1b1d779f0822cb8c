"""Choose the revision with which a branch is compared."""

import os

from lore.errors import GitError, LoreError
from lore.git.commit import current_branch
from lore.git.diff import changed_since
from lore.git.repo import Repo
from lore.text.plain import shell_word

_USUAL_BASES = ("origin/main", "main", "origin/master", "master")
_HINT = "name the branch that this one will be merged into: `lore review BASE`"


def base_named(repo: Repo, typed: str) -> str:
    """Return the name, or origin's branch of that name, which is all that a CI checkout has."""
    if found := next(filter(repo.find_commit, [typed, f"origin/{typed}"]), None):
        return found
    fetched = repo.setting("remote.origin.fetch")
    if fetched and "*" not in fetched:
        branch = typed.removeprefix("origin/")
        deepen = "--unshallow " if repo.shallow_boundary() else ""
        refspec = shell_word(f"{branch}:refs/remotes/origin/{branch}")
        hint = f"this clone has only one branch, so run `git fetch {deepen}origin {refspec}`"
        raise GitError(f"no such revision: {typed}", hint=hint)
    return typed


def base_to_review(repo: Repo, typed: str | None) -> str:
    """Return the base of a review, or raise if the review would judge nothing."""
    base = _default_base(repo) if typed is None else base_named(repo, typed)
    if repo.commit(base) == repo.head and _is_this_branch(repo, base) and not _has_work(repo):
        cause = (
            f"{base} is what is checked out, and nothing is uncommitted, so nothing was reviewed"
        )
        raise LoreError(cause, hint=f"{_HINT}; `lore check --all` judges every line")
    return base


def _default_base(repo: Repo) -> str:
    usual = next(filter(repo.find_commit, _USUAL_BASES), None)
    if repo.find_commit("origin/HEAD"):
        default = repo.lines("rev-parse", "--abbrev-ref", "origin/HEAD")[0]
        # A clone takes as origin's default whichever branch its source had checked out.
        is_suspect = default not in _USUAL_BASES and _is_this_branch(repo, default)
        if not (usual and is_suspect and repo.commit(usual) != repo.commit(default)):
            return default
    if usual is None:
        raise GitError("origin has no default branch, and there is no main or master", hint=_HINT)
    return usual


def _is_this_branch(repo: Repo, base: str) -> bool:
    """Whether it is the current branch or a remote's copy of it. Without names, commits decide."""
    branch = current_branch(repo)
    # A commit's hash has no such name.
    ref = "".join(repo.lines("rev-parse", "--symbolic-full-name", base))
    if branch == "HEAD" or not ref.startswith(("refs/heads/", "refs/remotes/")):
        return repo.commit(base) == repo.head
    if ref.startswith("refs/remotes/"):
        return ref.split("/", 3)[-1] == branch.removeprefix("refs/heads/")
    return ref == branch


def _has_work(repo: Repo) -> bool:
    """Whether anything is uncommitted, besides an empty new file such as the report's own."""
    files = (repo.on_disk(path) for path in repo.untracked_files())
    empty = sum(os.path.isfile(file) and not os.path.getsize(file) for file in files)
    return len(changed_since(repo, "HEAD")) > empty
