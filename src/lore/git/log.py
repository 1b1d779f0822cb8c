"""Stream commits and the files that they changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.git import process
from lore.git.checkout import present_blobs, read_blobs
from lore.git.process import (
    FILE_LISTS,
    as_input,
    attempt,
    decode_path,
    failure,
    read_available,
    stream,
)
from lore.git.repo import Repo
from lore.text.plain import shortened

LONGEST_MESSAGE = 1 << 20
_HEADER_ALLOWANCE = 1 << 16
_SHOWN_OF_OVERSIZED = 200
# More than git's default, so that a large move is followed; fixed, so that settings do not matter.
RENAME_LIMIT = 3000
DIFF_TREE = (
    *("diff-tree", "--stdin", "-r", "-z", "--root", "--always"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=none"),
)

# Plain tuples: there is one of these for every commit of the history.
# Hash, parents with spaces between, author time, author e-mail, message.
RawCommit = Sequence[str]
# Git's status letter, the path, and for a rename the path before it.
Change = tuple[str, str, str]


class RawChange(NamedTuple):
    """One file in git's `--raw` output. A blob is all zeros if only the disk has the content."""

    status: str
    path: str
    # The same as `path`, unless the file was renamed.
    old_path: str
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str


class Gap(NamedTuple):
    """What is unknown about a commit, and the missing objects that would tell."""

    loss: str
    objects: list[str]


class Diffs(NamedTuple):
    # Each commit's changes, in the order asked. They can be gone through only once.
    changes: Iterable[list[Change]]
    # By a commit's place in that order.
    gaps: dict[int, Gap]


def stream_commits(repo: Repo, revisions: Sequence[str]) -> Iterator[list[RawCommit]]:
    """Batches of the commits that `git log REVISIONS` lists, newest first."""
    args = ["log", "-z", "--no-notes", "--format=%H%n%P%n%at%n%ae%n%B", *revisions, "--"]
    for batch in stream(repo.root, args, LONGEST_MESSAGE + _HEADER_ALLOWANCE):
        yield [record.decode("utf-8", "replace").split("\n", 4) for record in batch]


def is_oversized(message: str) -> bool:
    return len(message) > LONGEST_MESSAGE // 4 and len(message.encode()) > LONGEST_MESSAGE


def abridged(text: str) -> str:
    """A message that is too long to be read is also too long to be shown."""
    return shortened(text, _SHOWN_OF_OVERSIZED + 1) if is_oversized(text) else text


def skipped_renames(complaint: bytes) -> bool:
    """Whether a commit had too many files for git to compare."""
    return b"rename detection was skipped" in complaint


def read_raw(output: bytes) -> list[tuple[str, list[RawChange]]]:
    """Parse `--raw -z` into each commit's heading and changes. A plain diff has no heading."""
    commits: list[tuple[str, list[RawChange]]] = [("", [])] if output.startswith(b":") else []
    fields = iter(decode_path(output).split("\0")[:-1])
    for field in fields:
        if not field.lstrip().startswith(":"):
            commits.append((field, []))
            continue
        *modes_and_blobs, status = field.lstrip()[1:].split()
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        commits[-1][1].append(RawChange(status[0], path, old_path, *modes_and_blobs))
    return commits


def read_changes(output: bytes) -> Iterator[list[Change]]:
    """Each commit's changes, in the order in which they were asked for."""
    fields = iter(decode_path(output).split("\0")[1:-1])
    changes: list[Change] = []
    for field in fields:
        if len(field) == 1:
            changes.append((field, next(fields), ""))
        elif field[0] == "R":
            old = next(fields)
            changes.append(("R", next(fields), old))
        else:
            yield changes
            changes = []
    yield changes


# Git compares every pair, so it skips a very large commit, and it stops at the first blob that is
# missing. Here only files that share an uncommon line are compared, which takes linear time.

# The bytes that each distinct line takes up in a file, by the line's checksum.
Lines = Mapping[int, int]

# Git's own threshold: the share of the larger file that both files have.
_LEAST_LIKENESS = 0.5
# A line that more deleted files hold than this does not point to any of them.
_MOST_HOLDERS = 20
_MOST_CANDIDATES = 5


def lines_of(content: bytes) -> Lines:
    from zlib import crc32

    sizes: dict[int, int] = defaultdict(int)
    for line in content.splitlines():
        sizes[crc32(line)] += len(line) + 1
    return sizes


def pair_alike(deleted: Mapping[str, Lines], added: Iterable[tuple[str, Lines]]) -> dict[str, str]:
    """The old name of each added file that has one. No old name is given twice."""
    holders: dict[int, list[str]] = defaultdict(list)
    for old, lines in deleted.items():
        for line in lines:
            holders[line].append(old)
    scored = []
    for new, lines in added:
        votes: Counter[str] = Counter()
        for line, size in lines.items():
            if len(olds := holders.get(line, ())) <= _MOST_HOLDERS:
                votes.update(dict.fromkeys(olds, size))
        for old, _ in votes.most_common(_MOST_CANDIDATES):
            if (likeness := _likeness(deleted[old], lines)) >= _LEAST_LIKENESS:
                scored.append((-likeness, new, old))
    old_names: dict[str, str] = {}
    taken = set()
    for _, new, old in sorted(scored):
        if new not in old_names and old not in taken:
            old_names[new] = old
            taken.add(old)
    return old_names


def _likeness(old: Lines, new: Lines) -> float:
    shared = sum(min(size, old.get(line, 0)) for line, size in new.items())
    return shared / max(sum(old.values()), sum(new.values()))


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
        if code and not process.lacks_object(complaint):
            raise failure("diff-tree", complaint)
    return _salvage(repo, commits)


def _salvage(repo: Repo, commits: Sequence[str]) -> Diffs:
    exact, gaps = _exact_diffs(repo, commits)
    changes = [each.changes for each in exact]
    present = present_blobs(repo, {blob for each in exact for blob in each.blobs})
    for_git, for_us = [], []
    for at, each in enumerate(exact):
        if absent := each.blobs - present:
            gaps[at] = Gap(process.RENAMES, sorted(absent))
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
        elif process.lacks_object(complaint):
            gaps |= dict.fromkeys(for_git, Gap(process.RENAMES, process.objects_named(complaint)))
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
            if code and not process.lacks_object(complaint):
                raise failure("diff-tree", complaint)
            found += [_exact(changes) for _, changes in read_raw(output)]
            failures = 1 if output else failures + 1
        if len(found) < len(commits):
            gaps[len(found)] = Gap(process.FILE_LISTS, process.objects_named(complaint))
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


def recent_changes(repo: Repo, most: int) -> list[list[str]]:
    """The files that each of the newest commits changed. Merges are not edits."""
    if not repo.head:
        return []
    hashes = repo.read("rev-list", "--no-merges", f"--max-count={most}", repo.head, "--")
    args = ("diff-tree", "--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
    output, _ = read_available(repo.root, args, FILE_LISTS, hashes)
    return [[change.path for change in changes] for _, changes in read_raw(output)]
