"""Find the files that commits changed, even in a clone that lacks some of their objects."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.git import missing
from lore.git.history import (
    DIFF_TREE,
    RENAME_LIMIT,
    Change,
    Diffs,
    Gap,
    RawChange,
    read_changes,
    read_raw,
    skipped_renames,
)
from lore.git.likeness import Lines, lines_of, pair_alike
from lore.git.objects import present_blobs, read_blobs
from lore.git.process import as_input, attempt, failure
from lore.git.repo import Repo

# Each commit with a missing tree costs a process, and a treeless clone has little else.
_MOST_FAILURES_IN_A_ROW = 10
_LARGEST_COMPARED = 4 << 20
_BLOBS_AT_ONCE = 500


class _Exact(NamedTuple):
    """One commit, with only those renames that left the content as it was."""

    changes: list[Change]
    # The blobs of the regular files that are left over, by path.
    deleted: dict[str, str]
    added: dict[str, str]

    @property
    def blobs(self) -> set[str]:
        """Those that decide whether it has more renames."""
        is_open = self.deleted and self.added
        return {*self.deleted.values(), *self.added.values()} if is_open else set()


def diff_commits(repo: Repo, commits: Sequence[str]) -> Diffs:
    """Each commit is `HASH FIRST-PARENT`, or a root's hash alone. The newest should come first."""
    # In a partial clone, an older git would try to fetch the blobs that it wants to compare.
    if not repo.is_partial():
        args = [*DIFF_TREE, "--name-status", "-M", f"-l{RENAME_LIMIT}"]
        code, output, complaint = attempt(repo.root, args, as_input(commits))
        if not (code or skipped_renames(complaint)):
            return Diffs(read_changes(output), {})
        if code and not missing.lacks_object(complaint):
            raise failure("diff-tree", complaint)
    return _salvage(repo, commits)


def _salvage(repo: Repo, commits: Sequence[str]) -> Diffs:
    exact, gaps = _exact_diffs(repo, commits)
    changes = [each.changes for each in exact]
    present = present_blobs(repo, {blob for each in exact for blob in each.blobs})
    for_git, for_us = [], []
    for at, each in enumerate(exact):
        if absent := each.blobs - present:
            gaps[at] = Gap(missing.RENAMES, sorted(absent))
        if absent or len(each.deleted) * len(each.added) > RENAME_LIMIT**2:
            for_us.append(at)
        elif each.blobs:
            for_git.append(at)
    if for_git:
        args = [*DIFF_TREE, "--name-status", "-M", "-l0"]
        code, output, complaint = attempt(repo.root, args, as_input(commits[at] for at in for_git))
        if not code:
            for at, found in zip(for_git, read_changes(output), strict=True):
                changes[at] = found
        elif missing.lacks_object(complaint):
            gaps |= dict.fromkeys(for_git, Gap(missing.RENAMES, missing.objects_named(complaint)))
        else:
            raise failure("diff-tree", complaint)
    for at in for_us:
        changes[at] = _with_renames(repo, exact[at], present)
    return Diffs(changes, gaps)


def _exact_diffs(repo: Repo, commits: Sequence[str]) -> tuple[list[_Exact], dict[int, Gap]]:
    """These need trees but no blobs. After a commit that git cannot read, it is started again."""
    found: list[_Exact] = []
    gaps: dict[int, Gap] = {}
    failures = 0
    args = [*DIFF_TREE, "--raw", "--no-abbrev", "-M100%"]
    while len(found) < len(commits):
        complaint = b""
        if failures < _MOST_FAILURES_IN_A_ROW:
            code, output, complaint = attempt(repo.root, args, as_input(commits[len(found) :]))
            if code and not missing.lacks_object(complaint):
                raise failure("diff-tree", complaint)
            found += [_exact(changes) for _, changes in read_raw(output)]
            failures = 1 if output else failures + 1
        if len(found) < len(commits):
            gaps[len(found)] = Gap(missing.FILE_LISTS, missing.objects_named(complaint))
            found.append(_Exact([], {}, {}))
    return found, gaps


def _exact(changes: list[RawChange]) -> _Exact:
    return _Exact(
        [(c.status, c.path, c.old_path if c.status == "R" else "") for c in changes],
        {c.path: c.old_blob for c in changes if c.status == "D" and c.old_mode.startswith("100")},
        {c.path: c.new_blob for c in changes if c.status == "A" and c.new_mode.startswith("100")},
    )


def _with_renames(repo: Repo, commit: _Exact, present: set[str]) -> list[Change]:
    deleted, added = (
        {path: blob for path, blob in side.items() if blob in present}
        for side in (commit.deleted, commit.added)
    )
    if not (deleted and added):
        return commit.changes
    old_names = pair_alike(dict(_lines(repo, deleted)), _lines(repo, added))
    left = set(old_names.values())
    return [
        ("R", path, old_names[path]) if path in old_names else (status, path, old)
        for status, path, old in commit.changes
        if path not in left
    ]


def _lines(repo: Repo, blobs: Mapping[str, str]) -> Iterator[tuple[str, Lines]]:
    files = list(blobs.items())
    for start in range(0, len(files), _BLOBS_AT_ONCE):
        batch = files[start : start + _BLOBS_AT_ONCE]
        contents = read_blobs(repo, (blob for _, blob in batch), _LARGEST_COMPARED)
        yield from ((path, lines_of(contents[blob])) for path, blob in batch if blob in contents)
