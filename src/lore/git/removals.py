"""What recent commits, and the work tree, changed or took away."""

from collections.abc import Sequence
from typing import NamedTuple

from lore.git.diffs import diff_commits
from lore.git.history import RENAME_LIMIT, read_raw, skipped_renames
from lore.git.missing import FILE_LISTS, lacks_object, note_loss
from lore.git.process import attempt, failure
from lore.git.repo import Repo


class Change(NamedTuple):
    """`commit` and `day` are empty for a change that is not committed."""

    commit: str
    day: str
    path: str
    # None if it was deleted.
    new_path: str | None
    # Empty for a submodule.
    old_blob: str

    @property
    def when(self) -> str:
        return f"in commit {self.commit[:7]}" if self.commit else "in an uncommitted change"


def uncommitted_changes(repo: Repo) -> list[Change]:
    return _changes(repo, ["diff", repo.head], []) if repo.head else []


def committed_changes(repo: Repo, most_commits: int, paths: Sequence[str] = ()) -> list[Change]:
    """The newest first. With paths: all that was changed by the commits which touched those."""
    log = [
        "log",
        f"-{most_commits}",
        "--format=%H %as",
        "--no-notes",
        "--topo-order",
        "--full-diff",
    ]
    return _changes(repo, [*log, repo.head], paths) if repo.head else []


def _changes(repo: Repo, command: list[str], paths: Sequence[str]) -> list[Change]:
    shape = ["--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-relative", "--diff-filter=MDR"]
    args = [f"-l{RENAME_LIMIT}", *shape, *command[1:], "--", *paths]
    code, output, complaint = attempt(repo.root, [command[0], repo.rename_flag(), *args])
    is_whole = not (code or repo.is_partial() or skipped_renames(complaint))
    if code and lacks_object(complaint):
        code, output, complaint = attempt(repo.root, [command[0], "-M100%", *args])
    if code and not lacks_object(complaint):
        raise failure(command[0], complaint)
    if code:
        note_loss(FILE_LISTS)
    changes = []
    for heading, files in read_raw(output):
        commit, day = heading.split() or ("", "")
        for file in files:
            new_path = None if file.status == "D" else file.path
            old_blob = "" if file.old_mode == "160000" else file.old_blob
            changes.append(Change(commit, day, file.old_path, new_path, old_blob))
    return changes if is_whole else _with_renames(repo, changes)


def _with_renames(repo: Repo, changes: list[Change]) -> list[Change]:
    """Some of the deletions are renames that git did not look for."""
    commits = list(dict.fromkeys(change.commit for change in changes if not change.new_path))
    if not any(commits):
        return changes
    diffs = diff_commits(repo, commits)
    for gap in diffs.gaps.values():
        note_loss(gap.loss)
    new_names = {
        (commit, old): path
        for commit, changed in zip(commits, diffs.changes, strict=True)
        for _, path, old in changed
    }
    return [c._replace(new_path=c.new_path or new_names.get((c.commit, c.path))) for c in changes]
