"""Stream commits and their changed files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lore.git.process import decode_path, stream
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
