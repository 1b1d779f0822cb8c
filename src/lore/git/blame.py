"""Which commits wrote the lines of a file."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from lore.errors import LoreError
from lore.git.path_filters import attempt_with_filters
from lore.git.process import (
    OLD_TEXT,
    as_input,
    attempt,
    decode,
    decode_path,
    failure,
    lacks_object,
    note_loss,
)
from lore.git.repo import Repo, cut_points

# Inclusive ranges of lines.
Lines = tuple[tuple[int, int], ...]
IGNORE_FILE = ".git-blame-ignore-revs"
_MOST_READ = 1 << 20


class Span(NamedTuple):
    """Lines `first` to `last`, from a commit or, if `commit` is empty, not yet committed."""

    commit: str
    first: int
    last: int


class Blame(NamedTuple):
    # Lines that are older than the history at hand, as in a shallow clone, are in no span.
    spans: list[Span]
    # False if objects are missing, so that some lines are in no span.
    is_whole: bool = True


class Origin(NamedTuple):
    """Lines that began at line `first` of the file in that commit."""

    commit: str
    first: int
    length: int
    # They are that old or older.
    is_boundary: bool
    was_renamed: bool


def blame(repo: Repo, path: str, lines: tuple[int, int] | None = None) -> Blame:
    """Blame the file as it is on disk, seeing through white space, moves and ignored commits.

    A file that is not checked out is blamed as HEAD has it.
    """
    args = [*_command(repo), *(["-L", "{},{}".format(*lines)] if lines else [])]
    file = [*([] if os.path.lexists(repo.on_disk(path)) else [repo.head]), "--"]
    file.append(repo.real_name(path))
    code, output, complaint = attempt(repo.root, [*args, "-M", "-C", *file])
    if code and lacks_object(complaint):
        # Looking for moved lines reads other files too. This file's own past may be all there.
        note_loss(OLD_TEXT)
        code, output, complaint = attempt(repo.root, [*args, *file])
    if code and (b"no such path" in complaint or not repo.head):
        return Blame(_uncommitted(repo, path, lines))
    if short := re.search(rb"has only \d+ lines?", complaint):
        raise LoreError(f"{path} {decode(short[0])}", field="target")
    if code and not lacks_object(complaint):
        raise failure("blame", complaint)
    found = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", decode(output), re.MULTILINE)
    cut = cut_points(repo)
    spans = (
        Span(commit if commit.strip("0") else "", int(first), int(first) + int(count) - 1)
        for commit, first, count in found
        if commit not in cut
    )
    return Blame(sorted(spans, key=lambda span: span.first), is_whole=not code)


def line_origins(repo: Repo, path: str, stop: str, seconds: float | None) -> list[Origin] | None:
    """Return where HEAD's lines began, in order, going back no further than `stop`.

    The answer is None if HEAD lacks the file, or git has pruned `stop`. Raises MissingObjectError.
    """
    args = [*_command(repo), "--root", repo.head, f"^{stop}", "--", repo.real_name(path)]
    code, output, complaint = attempt_with_filters(repo, args, seconds)
    if code and (b"no such path" in complaint or not repo.find_commit(stop.removesuffix("^@"))):
        return None
    if code:
        raise failure("blame", complaint)
    entry = r"(?m)^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n((?:(?!filename ).*\n)*)filename (.*)"
    found = re.findall(entry, decode_path(output))
    # Git describes a commit only where it first names it.
    boundaries = {commit for commit, *_, about, _ in found if "\nboundary\n" in about}
    boundaries |= cut_points(repo)
    return [
        Origin(commit, int(first), int(count), commit in boundaries, name != path)
        for commit, first, _, count, _, name in sorted(found, key=lambda each: int(each[2]))
    ]


def line_history(repo: Repo, path: str, lines: tuple[int, int]) -> list[str]:
    """Return every commit that ever changed these lines of HEAD, or none if HEAD lacks them."""
    args = ["log", "--format=%H", "--no-patch", "-L{},{}:{}".format(*lines, repo.real_name(path))]
    code, output, complaint = attempt(repo.root, args)
    if code and lacks_object(complaint):
        note_loss(OLD_TEXT)
    elif code and repo.head and not re.search(rb"There is no path|has only \d+ line", complaint):
        raise failure("log", complaint)
    cut = cut_points(repo)
    found = re.findall(r"^[0-9a-f]{40,64}$", decode(output), re.MULTILINE)
    return [commit for commit in found if commit not in cut]


def as_ranges(spans: Iterable[Span]) -> Lines:
    ranges: list[tuple[int, int]] = []
    for first, last in sorted((span.first, span.last) for span in spans):
        if ranges and first <= ranges[-1][1] + 1:
            first = ranges.pop()[0]
        ranges.append((first, last))
    return tuple(ranges)


def _uncommitted(repo: Repo, path: str, lines: tuple[int, int] | None) -> list[Span]:
    if lines:
        return [Span("", *lines)]
    # To git a link is one line, its target's name, and the target may be outside the repository.
    if not os.path.isfile(repo.on_disk(path)) or os.path.islink(repo.on_disk(path)):
        return [Span("", 1, 1)]
    with open(repo.on_disk(path), "rb") as file:
        count, last = 0, b"\n"
        while part := file.read(_MOST_READ):
            count, last = count + part.count(b"\n"), part[-1:]
    count += last != b"\n"
    return [Span("", 1, count)] if count else []


def _ignored_commits(repo: Repo, ignore_file: str) -> list[str]:
    """Read the commits to ignore. Git would give up over a byte order mark or a short hash."""
    with open(ignore_file, encoding="utf-8-sig", errors="replace") as file:
        listed = re.findall(r"^[ \t]*([0-9a-fA-F]{7,64})\b", file.read(_MOST_READ), re.MULTILINE)
    found = repo.read("cat-file", "--batch-check", stdin=as_input(listed))
    return re.findall(r"^([0-9a-f]+) commit ", decode(found), re.MULTILINE)


def _command(repo: Repo) -> list[str]:
    args = ["blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", "-w"]
    ignore_file = os.path.join(repo.root, IGNORE_FILE)
    if os.path.isfile(ignore_file) and not os.path.islink(ignore_file):
        args += [f"--ignore-rev={commit}" for commit in _ignored_commits(repo, ignore_file)]
    return args
