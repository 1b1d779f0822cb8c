"""Small questions about the current branch's past."""

from lore.git.missing import FILE_LISTS, note_loss
from lore.git.process import MissingObjectError, ask, decode
from lore.git.repo import Repo


def current_branch(repo: Repo) -> str:
    """`HEAD` when it is detached."""
    return decode(ask(repo.root, ["symbolic-ref", "-q", "HEAD"]) or b"").strip() or "HEAD"


def as_ancestor(repo: Repo, revision: str) -> str | None:
    """The commit, if HEAD reaches it."""
    commit = repo.find_commit(revision) if revision and repo.head else None
    if commit and ask(repo.root, ["merge-base", "--is-ancestor", commit, repo.head]) is not None:
        return commit
    return None


def last_to_change(repo: Repo, *paths: str) -> str | None:
    try:
        found = repo.lines("rev-list", "-1", repo.head, "--", *paths) if repo.head else []
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return None
    return found[0] if found else None
