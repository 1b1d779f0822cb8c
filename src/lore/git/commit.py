"""Make commits as the user would, with their hooks and their editor."""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from lore.errors import GitError, LoreError, in_git_directory
from lore.git.log import read_named
from lore.git.process import (
    FILE_LISTS,
    MissingObjectError,
    ask,
    attempt,
    decode,
    note_loss,
    search_variables,
    start,
)
from lore.git.repo import Repo

# What git appends to a prepared message, behind whichever comment character is set.
_GITS_NOTES = re.compile(r"^\S+ (?:Conflicts:\n\S+\t|-{24} >8 -{24}$)", re.MULTILINE)
# Tells a lore that is run by a git hook whose commit it is part of.
COMMITTING_IN = "LORE_COMMITTING_IN"


def current_branch(repo: Repo) -> str:
    """Return the branch's full name, or `HEAD` when it is detached."""
    return decode(ask(repo.root, ["symbolic-ref", "-q", "HEAD"]) or b"").strip() or "HEAD"


def as_ancestor(repo: Repo, revision: str) -> str | None:
    """Return the commit, if HEAD reaches it."""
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


class Operation(NamedTuple):
    name: str
    next_step: str


def _resumable(name: str, command: str) -> Operation:
    step = f"finish it with `git {command} --continue`, or cancel it with `git {command} --abort`"
    return Operation(name, step)


MERGE = _resumable("a merge", "merge")
CHERRY_PICK = _resumable("a cherry-pick", "cherry-pick")
REVERT = _resumable("a revert", "revert")
REBASE = _resumable("a rebase", "rebase")
REBASE_FIXUP = _resumable("a rebase's squash or fixup", "rebase")
REBASE_APPLY = _resumable("a rebase that applies patches", "rebase")
AM = _resumable("`git am`", "am")
BISECT = Operation("a bisect", "end it with `git bisect reset`")
SQUASH = Operation(
    "a squash merge", "commit it, or delete SQUASH_MSG in the git folder if you gave it up"
)
PREPARED = Operation(
    "a commit that git has prepared",
    "commit it, or delete MERGE_MSG in the git folder if you gave it up",
)


def operations_in_progress(repo: Repo) -> list[Operation]:
    """List the operations that are under way, the one to finish first at the start."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(repo.git_dir, name))

    # These two heads are no files in a reftable repository, so git is asked for them.
    is_prepared, steps = has("MERGE_MSG"), repo.state_file("sequencer/todo")
    is_stopped = is_prepared and has("rebase-merge")
    signs = {
        AM: has("rebase-apply/applying"),
        REBASE_APPLY: has("rebase-apply") and not has("rebase-apply/applying"),
        REBASE_FIXUP: is_stopped and has("rebase-merge/message-squash"),
        MERGE: has("MERGE_HEAD"),
        CHERRY_PICK: steps.startswith("p")
        or (is_prepared and repo.find_commit("CHERRY_PICK_HEAD")),
        REVERT: steps.startswith("revert") or (is_prepared and repo.find_commit("REVERT_HEAD")),
        SQUASH: has("SQUASH_MSG"),
        REBASE: has("rebase-merge"),
        PREPARED: is_prepared,
        BISECT: has("BISECT_START"),
    }
    return [operation for operation, sign in signs.items() if sign]


def unmerged_files(repo: Repo) -> list[str]:
    entries = repo.paths("ls-files", "-z", "--unmerged")
    return list(dict.fromkeys(entry.partition("\t")[2] for entry in entries))


def squash_message(repo: Repo) -> str:
    return repo.state_file("SQUASH_MSG")


def prepared_message(repo: Repo) -> str:
    """Return the message of a merge, a revert, or a commit that is being picked or rebased."""
    return _GITS_NOTES.split(repo.state_file("MERGE_MSG"))[0]


def commit_being_picked(repo: Repo) -> str | None:
    """Return the commit being picked or rebased, or None after `cherry-pick --no-commit`."""
    is_rebasing = os.path.isdir(os.path.join(repo.git_dir, "rebase-merge"))
    picked = repo.find_commit("CHERRY_PICK_HEAD")
    return picked or (repo.find_commit("REBASE_HEAD") if is_rebasing else None)


def commits_being_merged(repo: Repo) -> list[str]:
    return repo.state_file("MERGE_HEAD").split()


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
    """Raise if HEAD has moved, so that an amendment does not overwrite another commit."""
    if head != repo.head:
        hint = "see `git log`, and try again if you mean the new last commit"
        raise LoreError("nothing was amended, as another commit landed meanwhile", hint=hint)


def trailers_of_message(repo: Repo, message: str) -> list[str]:
    found = repo.read("interpret-trailers", "--parse", "--no-divider", stdin=message.encode())
    return decode(found).split("\n")[:-1]


def trailers_of_commits(repo: Repo, hashes: Sequence[str]) -> dict[str, list[str]]:
    rows = read_named(repo, "%H %(trailers:only,unfold)", hashes)
    return {commit: trailers.split("\n") for commit, trailers in rows}


def author_of(repo: Repo, commit: str) -> str:
    return repo.lines("log", "-1", "--format=%an <%ae>", commit, "--")[0]


def authorship_of_pick(repo: Repo) -> list[str]:
    """Return flags that keep the author of the commit at which a rebase or a pick has stopped."""
    picked = commit_being_picked(repo) if prepared_message(repo) else None
    shape = "--format=--author=%an <%ae>%n--date=%aI"
    return repo.lines("log", "-1", shape, picked, "--") if picked else []


def author_in_progress(repo: Repo) -> str:
    """Return `Name <e-mail>` of the commit being made. It is empty if git knows none."""
    return re.sub(r">[^>]*$", ">", decode(attempt(repo.root, ["var", "GIT_AUTHOR_IDENT"])[1]))


def find_editor(repo: Repo, has_terminal: bool, otherwise: str) -> str:
    """Return the user's editor. `otherwise` says what a user with none can do."""
    is_chosen = any(map(os.environ.get, ("GIT_EDITOR", "VISUAL", "EDITOR")))
    # Git's default editor would wait for ever in a script.
    if not (has_terminal or is_chosen or repo.setting("core.editor")):
        raise LoreError("there is no terminal to open an editor in", hint=otherwise)
    try:
        return repo.lines("var", "GIT_EDITOR")[0]
    except (GitError, IndexError):
        raise LoreError("git knows no editor", hint=f"set core.editor, or {otherwise}") from None


def run_editor(repo: Repo, editor: str, file: str) -> None:
    # Git runs an alias as it runs an editor, in a shell that it finds without PATH.
    # The closing space makes it use that shell even for a single word, such as `:`.
    args = ["-c", f"alias.lore-editor=!{editor} ", "lore-editor", file]
    with start(repo.root, args, env=os.environ | search_variables()) as process:
        if process.wait():
            raise LoreError(f"the editor `{editor}` failed")


def _first_new_commit(repo: Repo, branch: str, lore_id: str | None) -> str | None:
    """Find the commit just made. A hook or another program may have moved HEAD on since."""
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
