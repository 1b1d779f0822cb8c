"""Deal with the state that git is in before a commit, such as a merge in progress."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from lore.errors import LoreError, in_git_directory
from lore.git import commit
from lore.git.commit import (
    COMMITTING_IN,
    Operation,
    author_in_progress,
    author_of,
    current_branch,
    is_merging,
    operations_in_progress,
)
from lore.git.repo import Repo
from lore.memory.session import Session
from lore.sources.records.draft import Carried, Draft, draft_from_record, quoted, split_quotes
from lore.sources.records.message import read_as_record, read_message

_LOCK = "lore-commit.lock"
# The commit that holds the lock may be running a test suite in a hook.
_LOCK_WAIT_SECONDS = 300
# In these, git owns the message and would skip or repeat a step that lore committed.
_COMMITTED_ONLY_BY_GIT = (commit.AM, commit.REBASE_APPLY, commit.REBASE_FIXUP)


@contextmanager
def turn_to_commit(session: Session) -> Iterator[Session]:
    """Wait for other lore commits, and yield the session as HEAD then stands.

    Git passes every message of a work tree through one file, so overlapping commits swap them.
    """
    from filelock import FileLock, Timeout

    repo = session.repo
    lock = FileLock(os.path.join(repo.git_dir, _LOCK), _LOCK_WAIT_SECONDS)
    # A hook of the commit that holds the lock would wait for itself.
    if os.environ.get(COMMITTING_IN) != repo.git_dir:
        try:
            lock.acquire()
        except Timeout:
            hint = "try again when it is done"
            raise LoreError("another lore is still committing", hint=hint) from None
        except OSError as error:
            raise in_git_directory(error, repo.git_dir) from None
    try:
        head = repo.find_commit("HEAD") or ""
        yield session if head == repo.head else session.at(head)
    finally:
        lock.release()


def require_ready_to_commit(repo: Repo, is_amending: bool) -> None:
    under_way = operations_in_progress(repo)
    for each in under_way:
        # The next step of a bisect would leave the commit behind, on no branch.
        if each in _COMMITTED_ONLY_BY_GIT or (each == commit.BISECT and _is_detached(repo)):
            raise _refusal(each)
    _require_no_conflicts(repo)
    # An amendment would swallow the waiting change, and drop the message that belongs to it.
    if is_amending and (
        is_merging(repo) or repo.find_commit("CHERRY_PICK_HEAD") or pending(repo) != Carried()
    ):
        raise _refusal(under_way[0] if under_way else commit.CHERRY_PICK)


def require_idle(repo: Repo) -> None:
    """Raise if a git operation is in progress, since git would take any commit as its end."""
    if under_way := operations_in_progress(repo):
        raise _refusal(under_way[0])
    _require_no_conflicts(repo)


def pending(repo: Repo, draft: Draft | None = None) -> Carried:
    """Return the records and reverts in the messages that git prepared for the next commit."""
    carried = Carried()
    summed_up = set(draft.values("Squashes") if draft else ())
    prepared, squashed = commit.prepared_message(repo), commit.squash_message(repo)
    for text in filter(None, (prepared, squashed)):
        records, reverts = read_message(text)
        quotes = ""
        if any(record.lore_id not in summed_up for record in records):
            quotes = _as_quotes(repo, text, is_squash=text is squashed)
        carried = Carried(carried.quotes + quotes, (*carried.reverts, *reverts))
    return carried


def prepared_draft(repo: Repo) -> Draft:
    """Return a draft from git's prepared message. One with records is quoted whole instead."""
    text = commit.prepared_message(repo).strip()
    if not text or text.startswith("#"):
        return Draft()
    if commit.commit_being_picked(repo) and not any(read_message(text)):
        return draft_from_record(read_as_record(text))
    return Draft(text.partition("\n")[0].strip())


def detached_warnings(repo: Repo) -> list[str]:
    if not _is_detached(repo) or commit.REBASE in operations_in_progress(repo):
        return []
    return ["this commit is on no branch; `git switch -c NAME` keeps it"]


def _as_quotes(repo: Repo, text: str, is_squash: bool) -> str:
    if "\ufffd" in text:
        hint = "commit with `git commit`, which keeps them"
        raise LoreError("the waiting message holds records and is not UTF-8", hint=hint)
    own, quotes = split_quotes(text)
    if is_squash and not read_message(own).records:
        return quotes + "\n"
    source = None if is_squash else commit.commit_being_picked(repo)
    return quoted(text, source, author_of(repo, source) if source else author_in_progress(repo))


def _is_detached(repo: Repo) -> bool:
    return current_branch(repo) == "HEAD"


def _require_no_conflicts(repo: Repo) -> None:
    if files := commit.unmerged_files(repo):
        more = f" and {len(files) - 1} more" if files[1:] else ""
        raise LoreError(
            f"nothing was committed, as there are conflicts in {files[0]}{more}",
            hint="resolve them and `git add` the files first",
        )


def _refusal(under_way: Operation) -> LoreError:
    cause = f"nothing was committed, as {under_way.name} is in progress"
    return LoreError(cause, hint=under_way.next_step)
