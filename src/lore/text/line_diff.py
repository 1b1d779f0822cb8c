"""Pair the lines that two versions of a text share, in time that grows with their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

# difflib is quadratic, so it only ever sees this many lines of each side.
_WINDOW = 60
# A line's number and its text.
_Line = tuple[int, str]


def kept_lines(old: str, new: str) -> dict[int, int]:
    """Map each line of `new` that was not added to its number in `old`. Both count from 1."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    shared = set(old_lines) & set(new_lines)
    before = [line for line in enumerate(old_lines, 1) if line[1] in shared]
    after = [line for line in enumerate(new_lines, 1) if line[1] in shared]
    kept: dict[int, int] = {}
    i = j = 0
    for anchor_i, anchor_j in _anchors(before, after):
        kept.update(_pair_between(before[i:anchor_i], after[j:anchor_j]))
        i, j = anchor_i, anchor_j
    kept.update(_pair_between(before[i:], after[j:]))
    return kept


def _anchors(before: list[_Line], after: list[_Line]) -> list[tuple[int, int]]:
    """Return the longest sequence of lines that occur once on each side, in the same order."""
    counts = Counter(text for _, text in before + after)
    places = {text: i for i, (_, text) in enumerate(before) if counts[text] == 2}
    # For each length, the run of that length which ends earliest in `before`.
    ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((places[text], j) for j, (_, text) in enumerate(after) if text in places):
        length = bisect_left(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]


def _pair_between(before: list[_Line], after: list[_Line]) -> Iterator[tuple[int, int]]:
    i, j, end_i, end_j = 0, 0, len(before), len(after)
    while i < end_i and j < end_j:
        if before[i][1] == after[j][1]:
            yield after[j][0], before[i][0]
            i, j = i + 1, j + 1
        elif before[end_i - 1][1] == after[end_j - 1][1]:
            end_i, end_j = end_i - 1, end_j - 1
            yield after[end_j][0], before[end_i][0]
        else:
            ours = [text for _, text in before[i : min(i + _WINDOW, end_i)]]
            theirs = [text for _, text in after[j : min(j + _WINDOW, end_j)]]
            match = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()[0]
            if match.size:
                i, j = i + match.a, j + match.b
            elif end_i - i > end_j - j:
                i += len(ours)
            else:
                j += len(theirs)
