"""Pair deleted files with added ones by their lines, where git will not.

Git compares every pair, so it skips a very large commit, and it stops at the first blob that is
missing. Here only files that share an uncommon line are compared, which takes linear time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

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
