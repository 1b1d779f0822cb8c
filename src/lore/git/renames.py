"""List the files that a commit or the work tree changed, with each moved file as one rename.

Git's own `-M` comes first. It skips a very large commit, stops at the first blob that is missing,
and does not see untracked files. `pair_moved` does the work there.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

from lore.git.checkout import present_blobs, read_blobs
from lore.git.diff import FileChange, compare, differing_files, read_changes
from lore.git.process import (
    FILE_LISTS,
    RENAMES,
    MissingObjectError,
    as_input,
    attempt,
    failure,
    lacks_object,
    note_loss,
    objects_named,
)
from lore.git.repo import Repo

_DIFF_TREE = (
    *("diff-tree", "--stdin", "-r", "-z", "--root", "--always", "--no-abbrev"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=none"),
)
# More than git's default, so that a large move is followed; fixed, so that settings do not matter.
_RENAME_LIMIT = 3000
# Each commit with a missing tree costs a process, and a treeless clone has little else.
_MOST_FAILURES_IN_A_ROW = 10
_LARGEST_COMPARED = 4 << 20
_BLOBS_AT_ONCE = 500
# Git's own threshold: the share of the larger file that both files have.
_LEAST_LIKENESS = 0.5
# A line that more deleted files hold than this does not point to any of them.
_MOST_HOLDERS = 20
_MOST_CANDIDATES = 5

# The bytes that each distinct line takes up in a file, by the line's checksum.
_LineSizes = Mapping[int, int]


class Gap(NamedTuple):
    """What is unknown about a commit, and the missing objects that would tell."""

    loss: str
    objects: list[str]


class Diffs(NamedTuple):
    # Each commit's changes, in the order asked. They can be gone through only once.
    changes: Iterable[list[FileChange]]
    # By a commit's place in that order.
    gaps: dict[int, Gap]


class Touched(NamedTuple):
    # By its name now, the name that a file had; None if it is new.
    origins: dict[str, str | None]
    deleted: list[str]
    # Git pairs none of these with a deleted file, so one may still be a rename.
    untracked: list[str]


def diff_commits(repo: Repo, commits: Sequence[str], *, with_blobs: bool = False) -> Diffs:
    """Compare each commit, given as `HASH` or `HASH PARENT`, with its parent.

    The newest should come first. A merge changed nothing unless one of its parents is given.
    """
    # In a partial clone, an older git would try to fetch the blobs that it wants to compare.
    if not repo.is_partial():
        shape = "--raw" if with_blobs else "--name-status"
        changes, is_whole, complaint = _diff_tree(repo, commits, shape, "-M", f"-l{_RENAME_LIMIT}")
        if is_whole and b"rename detection was skipped" not in complaint:
            return Diffs(changes, {})
    return _diff_in_steps(repo, commits)


def changes_of(
    repo: Repo, commits: Sequence[str], *, with_blobs: bool = False
) -> list[list[FileChange]]:
    """Return what each commit changed, and note what is unknown as a loss."""
    if not commits:
        return []
    diffs = diff_commits(repo, commits, with_blobs=with_blobs)
    for gap in diffs.gaps.values():
        note_loss(gap.loss)
    return list(diffs.changes)


def working_changes(repo: Repo, commit: str, *, staged: bool = False) -> list[FileChange]:
    """Compare the index or the tracked files with a commit, which is empty if there is none."""
    # With no input, that is the empty tree.
    start = commit or repo.lines("hash-object", "-t", "tree", "--stdin")[0]
    sides = ["--ignore-submodules=dirty", *(["--cached"] if staged else []), start]
    changes = differing_files(repo, sides)
    deleted = {each.path: each.old_blob for each in changes if each.status == "D"}
    added = {each.path: each.new_blob for each in changes if each.status == "A"}
    # Git takes quadratic time over equal files, so it is asked only about the others.
    old_names = _pair_equal(deleted, added)
    if len(old_names) < min(len(deleted), len(added)):
        rest = {*deleted, *added}.difference(old_names, old_names.values())
        try:
            alike = compare(
                repo, "diff", [repo.rename_flag(), "-l1000", *sides], repo.pathspec(rest)
            )
        except MissingObjectError:
            note_loss(RENAMES)
        else:
            old_names |= {c.path: c.old_path for c in alike if c.old_path and c.path in rest}
    return _with_renames(changes, old_names)


def touched_since(repo: Repo, commit: str, *, staged: bool) -> Touched:
    """List the files that differ from a commit, untracked ones too, and no submodules."""
    untracked = [] if staged else repo.untracked_files()
    origins: dict[str, str | None] = dict.fromkeys(untracked)
    still_there, deleted = set(untracked), []
    for change in working_changes(repo, commit, staged=staged):
        if change.is_submodule:
            continue
        if change.old_path in still_there:
            # Git no longer tracks the old name, but the file is still there.
            origins[change.old_path] = change.old_path
        if change.status == "A":
            origins[change.path] = None
        elif change.status != "D" or change.path in still_there:
            origins[change.path] = change.old_path or change.path
        else:
            deleted.append(change.path)
    return Touched(origins, deleted, [path for path in untracked if not origins[path]])


def pair_moved(
    deleted: Iterable[tuple[str, bytes]], added: Iterable[tuple[str, bytes]]
) -> dict[str, str]:
    """Return the old name of each added file that has one, given paths with their contents.

    No old name is given twice, and an empty file has none. Only files that share an uncommon line
    are compared, which takes linear time.
    """
    old_hashes, old_lines = {}, {}
    holders: dict[int, list[str]] = defaultdict(list)
    for old, content in deleted:
        if content:
            old_hashes[old], old_lines[old] = hash(content), _line_sizes(content)
            for line in old_lines[old]:
                holders[line].append(old)
    if not old_hashes:
        return {}
    known, new_hashes, scored = set(old_hashes.values()), {}, []
    for new, content in added:
        if hash(content) in known:
            new_hashes[new] = hash(content)
            continue
        lines = _line_sizes(content)
        for old in _candidates(lines, holders):
            if (likeness := _likeness(old_lines[old], lines)) >= _LEAST_LIKENESS:
                scored.append((-likeness, new, old))
    old_names = _pair_equal(old_hashes, new_hashes)
    taken = set(old_names.values())
    for _, new, old in sorted(scored):
        if new not in old_names and old not in taken:
            old_names[new] = old
            taken.add(old)
    return old_names


def _pair_equal(deleted: Mapping[str, Hashable], added: Mapping[str, Hashable]) -> dict[str, str]:
    """Pair files whose contents have the same hash, first those whose paths end most alike."""
    old_names: dict[str, str] = {}
    for depth in (3, 2, 1, 0):
        sources: dict[tuple[Hashable, ...], list[str]] = defaultdict(list)
        for old in sorted(deleted.keys() - old_names.values(), reverse=True):
            sources[deleted[old], *_last_names(old, depth)].append(old)
        for new in sorted(added.keys() - old_names.keys()):
            if same := sources.get((added[new], *_last_names(new, depth))):
                old_names[new] = same.pop()
    return old_names


def _last_names(path: str, count: int) -> list[str]:
    return path.split("/")[::-1][:count]


def _line_sizes(content: bytes) -> _LineSizes:
    sizes: dict[int, int] = defaultdict(int)
    for line in content.splitlines():
        sizes[crc32(line)] += len(line) + 1
    return sizes


def _candidates(lines: _LineSizes, holders: Mapping[int, list[str]]) -> list[str]:
    """Return the deleted files that hold the most of these lines."""
    votes: Counter[str] = Counter()
    for line, size in lines.items():
        if len(olds := holders.get(line, ())) <= _MOST_HOLDERS:
            votes.update(dict.fromkeys(olds, size))
    return [old for old, _ in votes.most_common(_MOST_CANDIDATES)]


def _likeness(old: _LineSizes, new: _LineSizes) -> float:
    shared = sum(min(size, old.get(line, 0)) for line, size in new.items())
    return shared / max(sum(old.values()), sum(new.values()))


def _with_renames(changes: list[FileChange], old_names: Mapping[str, str]) -> list[FileChange]:
    """Put one rename in the place of each pair's deletion and addition."""
    by_path, left = {each.path: each for each in changes}, set(old_names.values())
    found = []
    for each in changes:
        if old := old_names.get(each.path):
            before = {"old_mode": by_path[old].old_mode, "old_blob": by_path[old].old_blob}
            found.append(each._replace(status="R", old_path=old, **before))
        elif each.path not in left:
            found.append(each)
    return found


def _diff_tree(
    repo: Repo, commits: Iterable[str], *flags: str
) -> tuple[Iterator[list[FileChange]], bool, bytes]:
    """Return the changes up to the first missing object, whether that is all, and git's words."""
    code, output, complaint = attempt(repo.root, [*_DIFF_TREE, *flags], as_input(commits))
    if code and not lacks_object(complaint):
        raise failure("diff-tree", complaint)
    return (changes for _, changes in read_changes(output)), not code, complaint


def _diff_in_steps(repo: Repo, commits: Sequence[str]) -> Diffs:
    """Find the exact renames, and then the others among the blobs that this clone has."""
    changes, gaps = _exact_diffs(repo, commits)
    unpaired = {at: sides for at, each in enumerate(changes) if all(sides := _unpaired(each))}
    blobs = {at: {*old.values(), *new.values()} for at, (old, new) in unpaired.items()}
    present = present_blobs(repo, set().union(*blobs.values()))
    for_git = []
    for at, (deleted, added) in unpaired.items():
        if absent := blobs[at] - present:
            gaps[at] = Gap(RENAMES, sorted(absent))
        if not absent and len(deleted) * len(added) <= _RENAME_LIMIT**2:
            for_git.append(at)
        elif present.intersection(deleted.values()) and present.intersection(added.values()):
            old_names = pair_moved(_contents(repo, deleted), _contents(repo, added))
            changes[at] = _with_renames(changes[at], old_names)
    if for_git:
        asked = [commits[at] for at in for_git]
        found, is_whole, complaint = _diff_tree(repo, asked, "--raw", "-M", "-l0")
        if is_whole:
            for at, paired in zip(for_git, found, strict=True):
                changes[at] = paired
        else:
            gaps |= dict.fromkeys(for_git, Gap(RENAMES, objects_named(complaint)))
    return Diffs(changes, gaps)


def _exact_diffs(
    repo: Repo, commits: Sequence[str]
) -> tuple[list[list[FileChange]], dict[int, Gap]]:
    """Compare trees and no blobs. After a commit that git cannot read, it is started again."""
    found: list[list[FileChange]] = []
    gaps: dict[int, Gap] = {}
    failures = 0
    while (done := len(found)) < len(commits):
        complaint = b""
        if failures < _MOST_FAILURES_IN_A_ROW:
            changes, _, complaint = _diff_tree(repo, commits[done:], "--raw", "-M100%")
            found += changes
            failures = 1 if len(found) > done else failures + 1
        if len(found) < len(commits):
            gaps[len(found)] = Gap(FILE_LISTS, objects_named(complaint))
            found.append([])
    return found, gaps


def _unpaired(changes: list[FileChange]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the blobs of the deleted and of the added regular files, by path."""
    return (
        {c.path: c.old_blob for c in changes if c.status == "D" and c.old_mode.startswith("100")},
        {c.path: c.new_blob for c in changes if c.status == "A" and c.new_mode.startswith("100")},
    )


def _contents(repo: Repo, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    files = list(blobs.items())
    for start in range(0, len(files), _BLOBS_AT_ONCE):
        batch = files[start : start + _BLOBS_AT_ONCE]
        contents = read_blobs(repo, (blob for _, blob in batch), _LARGEST_COMPARED)
        yield from ((path, contents[blob]) for path, blob in batch if blob in contents)
