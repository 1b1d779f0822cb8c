"""What git was left in the middle of, and the message that it has prepared for the next commit."""

import os
import re
from typing import NamedTuple

from lore.git.repo import Repo

# What git appends to a prepared message, behind whichever comment character is set.
_GITS_NOTES = re.compile(r"^\S+ (?:Conflicts:\n\S+\t|-{24} >8 -{24}$)", re.MULTILINE)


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
    """Several can be under way at once. The one to finish first comes first."""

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
    """None after `cherry-pick --no-commit`, which leaves no trace of the commit."""
    is_rebasing = os.path.isdir(os.path.join(repo.git_dir, "rebase-merge"))
    picked = repo.find_commit("CHERRY_PICK_HEAD")
    return picked or (repo.find_commit("REBASE_HEAD") if is_rebasing else None)
