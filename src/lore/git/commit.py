"""Make commits as the user would, and ask git how it reads a message."""

import os
import re
import subprocess
from collections.abc import Sequence

from lore.errors import GitError, LoreError, in_git_directory
from lore.git.branch import as_ancestor, current_branch
from lore.git.operation import commit_being_picked, prepared_message
from lore.git.process import as_input, ask, attempt, decode, start
from lore.git.repo import Repo

# Tells a lore that is run by a git hook whose commit it is part of.
COMMITTING_IN = "LORE_COMMITTING_IN"


def is_merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def has_staged_changes(repo: Repo) -> bool:
    args = ["diff", "--cached", "--quiet", "--no-ext-diff", "--ignore-submodules=none"]
    return ask(repo.root, args) is None


def run_commit(
    repo: Repo, message: str | None, options: Sequence[str], lore_id: str | None = None
) -> tuple[str, str]:
    """Commit with the user's hooks and signing. Returns the hash, and what the hooks printed.

    `lore_id` is written in the message, and tells this commit from others that land meanwhile.
    """
    if "--amend" in options:
        require_same_head(repo, repo.find_commit("HEAD"))
    branch = current_branch(repo)
    saved = os.path.join(repo.git_dir, f"LORE_MESSAGE_{os.urandom(4).hex()}")
    if message is not None:
        _save(saved, message)
    where_saved = [] if message is None else [f"The message is saved in {saved}"]
    source = ["--no-edit"] if message is None else ["--file", saved]
    args = ["-c", "i18n.commitEncoding=UTF-8", "commit", "--quiet", "--cleanup=verbatim"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    environment = os.environ | {COMMITTING_IN: repo.git_dir}
    with start(repo.root, [*args, *source, *options], env=environment, **pipes) as process:
        said = decode(process.communicate()[0]).strip()
    if process.returncode:
        cause = "git refused the commit" + (":" if said else ".")
        raise GitError("\n".join([cause, *said.splitlines(), *where_saved]))
    made = _first_new_commit(repo, branch, lore_id)
    if not made:
        cause = (
            "git made a commit, but this branch does not hold the record: a hook or another "
            "`git commit` replaced it. See `git log`."
        )
        raise GitError("\n".join([cause, *said.splitlines(), *where_saved]))
    if message is not None:
        os.remove(saved)
    return made, said


def require_same_head(repo: Repo, head: str | None) -> None:
    """An amendment that was meant for one commit must not overwrite another."""
    if head != repo.head:
        hint = "see `git log`, and try again if you mean the new last commit"
        raise LoreError("nothing was amended, as another commit landed meanwhile", hint=hint)


def _first_new_commit(repo: Repo, branch: str, lore_id: str | None) -> str | None:
    """HEAD may have moved on, since a post-commit hook or another program can commit too."""
    args = ["rev-list", "--first-parent", "--ignore-missing", "--fixed-strings"]
    args += [f"--grep={lore_id}"] if lore_id else []
    new = repo.lines(*args, branch, *([f"^{repo.head}"] if repo.head else []), "--")
    if new:
        return new[-1]
    # An amendment that changes nothing, within the same second, gives the same commit again.
    tip = repo.find_commit(branch) or ""
    kept = as_ancestor(repo._replace(head=tip), repo.head)
    return kept if kept and repo.lines(*args, "--no-walk", kept, "--") else None


def _save(path: str, message: str) -> None:
    try:
        with open(path, "wb") as file:
            file.write(message.encode())
    except OSError as error:
        if os.path.exists(path):
            os.remove(path)
        named = OSError(error.errno, error.strerror, path)
        raise in_git_directory(named, os.path.dirname(path)) from None


def trailers_of_message(repo: Repo, message: str) -> list[str]:
    found = repo.read("interpret-trailers", "--parse", "--no-divider", stdin=message.encode())
    return decode(found).split("\n")[:-1]


def trailers_of_commits(repo: Repo, hashes: Sequence[str]) -> dict[str, list[str]]:
    if not hashes:
        return {}
    args = ["log", "-z", "--no-walk", "--stdin", "--format=%H%n%(trailers:only,unfold)"]
    found = decode(repo.read(*args, stdin=as_input(hashes))).split("\0")
    return {lines[0]: lines[1:] for lines in (each.split("\n") for each in found)}


def author_of(repo: Repo, commit: str) -> str:
    return repo.lines("log", "-1", "--format=%an <%ae>", commit, "--")[0]


def authorship_of_pick(repo: Repo) -> list[str]:
    """Flags that keep the author of the commit at which a rebase or a cherry-pick has stopped."""
    picked = commit_being_picked(repo) if prepared_message(repo) else None
    shape = "--format=--author=%an <%ae>%n--date=%aI"
    return repo.lines("log", "-1", shape, picked, "--") if picked else []


def author_in_progress(repo: Repo) -> str:
    """`Name <e-mail>` of the commit being made. Empty if git knows none, and so will not commit."""
    return re.sub(r">[^>]*$", ">", decode(attempt(repo.root, ["var", "GIT_AUTHOR_IDENT"])[1]))
