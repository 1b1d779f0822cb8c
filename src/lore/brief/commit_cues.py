"""Sum up each file's part of a commit, as far as it bears on the commit's guidance."""

import re
import time
from collections.abc import Mapping
from typing import NamedTuple

from lore.cache import keep, load_kept
from lore.git.diff import Patch, commit_patches
from lore.git.repo import Repo
from lore.language.words import cues

_COMMITS_AT_ONCE = 20
_LONGEST_READ = 40_000
_MOST_MARKS = 12
_IDENTIFIER = r"[A-Za-z_]\w{0,60}"


class Part(NamedTuple):
    """One file's part of a commit."""

    added: int
    removed: int
    is_new: bool
    # The cues of the commit's guidance that its changed lines have.
    cues: list[str]
    # The longest names that it brought into the file. If those are gone, so is its code.
    marks: list[str]


def parts_of(
    repo: Repo, wanted: Mapping[str, set[str]], deadline: float | None
) -> tuple[dict[str, dict[str, Part]], bool]:
    """The parts of each commit by path, and whether all were read by the deadline.

    `wanted` gives the cues of each commit's guidance. A commit never changes, so it is read once.
    """
    found = {commit: kept for commit in wanted if (kept := load_kept(repo, "cues", commit))}
    missing, is_whole = [commit for commit in wanted if commit not in found], True
    for start in range(0, len(missing), _COMMITS_AT_ONCE):
        seconds = None if deadline is None else max(deadline - time.monotonic(), 0)
        try:
            read = commit_patches(repo, missing[start : start + _COMMITS_AT_ONCE], (), seconds)
        except TimeoutError:
            is_whole = False
            break
        for commit, patches in read.items():
            found[commit] = {p.path: _part(p, wanted[commit]) for p in patches if p.path}
            keep(repo, "cues", commit, found[commit])
    return {c: {p: Part(*part) for p, part in own.items()} for c, own in found.items()}, is_whole


def is_present(marks: list[str], names: set[str]) -> bool:
    """Whether most of a part's marks are among a file's `identifiers`."""
    return sum(len(mark) for mark in marks if mark in names) * 2 > sum(map(len, marks))


def identifiers(text: str) -> set[str]:
    return set(re.findall(_IDENTIFIER, text))


def _part(patch: Patch, wanted: set[str]) -> Part:
    start = patch.text[:_LONGEST_READ]
    added, removed = (identifiers(" ".join(re.findall(f"\n[{s}](.*)", start))) for s in "+-")
    marks = sorted(added - removed or added, key=lambda name: (-len(name), name))[:_MOST_MARKS]
    shared = sorted(wanted & cues(" ".join(added | removed) if start.isascii() else start))
    return Part(patch.text.count("\n+"), patch.text.count("\n-"), not patch.old_path, shared, marks)
