"""Describe a change to one file, or some of its lines, in the terms in which its past is kept."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain, pairwise
from typing import NamedTuple

from lore.git.checkout import content_at
from lore.git.diff import Hunk, Patch
from lore.git.repo import Repo, bytes_of
from lore.language.subjects import is_source
from lore.text.line_prints import (
    code_prints,
    copies,
    function_print,
    is_code,
    line_print,
    word_prints,
)

# How many lines on each side of a change say what it is in the middle of.
_AROUND = 8
# A removed line lives on if an added one has this share of its words.
_REWRITTEN, _MOST_COMPARED = 0.5, 300
_BLOCK_COMMENTS = {("/*", "*/"), ("#if 0", "#endif"), ('"""', '"""'), ("<!--", "-->")}
_GENERATED = r"(?i)\.(?:lock|sum|snap|map|min\.js|po|svg)$|-lock\.(?:json|yaml)$|^\.lore/"


class Edit(NamedTuple):
    """`path` is the file's name before the change."""

    path: str
    hunks: Sequence[Hunk]
    # Gives the file's lines before the change. Most edits are judged without them.
    old_lines: Callable[[], Sequence[str]]
    # Those of the hunks that git does not show: untouched lines inside a new block comment.
    commented_out: Sequence[Hunk] = ()

    def functions(self) -> set[int]:
        return {function_print(hunk.heading) for hunk in self.hunks}

    def prints(self) -> set[int]:
        return {line_print(line) for hunk in self.hunks for line in (*hunk.removed, *hunk.added)}

    def reordered(self) -> set[int]:
        """If it only puts code in another order, return the prints of that code and its neighbours.

        Which of two swapped lines a diff calls moved is chance, so the neighbours count too.
        """
        out = sorted(number for hunk in self.hunks for number in code_prints(hunk.removed))
        back = sorted(number for hunk in self.hunks for number in code_prints(hunk.added))
        is_small_reorder = out == back and 0 < len(out) <= _AROUND
        is_small_reorder &= any(code_prints(h.removed) != code_prints(h.added) for h in self.hunks)
        return {*chain(*self.weighed_lines())} if is_small_reorder else set()

    def weighed_lines(self) -> tuple[dict[int, float], dict[int, float]]:
        """Weigh the changed lines and those around them, by print. One that recurs weighs less."""
        lines = self.old_lines()
        near = {
            at: lines[at]
            for hunk in self.hunks
            for at in range(hunk.start - 1 - _AROUND, hunk.start + len(hunk.removed) + _AROUND)
            if 0 <= at < len(lines)
        }
        prints = {at: line_print(line) for at, line in near.items()}
        counts = copies(near.values(), lines)
        changed: dict[int, float] = {}
        around: dict[int, float] = {}
        for hunk in self.hunks:
            first = hunk.start - bool(hunk.removed)
            end = first + len(hunk.removed)
            for number in filter(None, map(prints.get, range(first, end))):
                changed[number] = changed.get(number, 0) + 1 / (counts[number] or 1)
            for distance in range(_AROUND):
                for at in (first - 1 - distance, end + distance):
                    if number := prints.get(at, 0):
                        weight = 1 / (1 + distance) / (counts[number] or 1)
                        around[number] = max(around.get(number, 0), weight)
        return changed, around

    def text(self) -> str:
        """Return the start of the changed lines, with the headings of their functions."""
        lines = (line for h in self.hunks[:30] for line in (h.heading, *h.removed, *h.added))
        return "\n".join(lines)[:4000]


class NetChange(NamedTuple):
    """What a change does over all its files. A line that only moves is neither lost nor gained."""

    lost: Counter[int]
    gained: Counter[int]
    # The lost lines that live on in other words.
    rewritten: set[int]

    def new_code(self, hunk: Hunk) -> list[set[int]]:
        """Return the words of each new line. One that is only commented out is no new code."""
        lines = [s for s in hunk.added if line_print(s.lstrip("#/;- \t")) not in self.lost]
        return [word_prints(s) for s in lines if is_code(n := line_print(s)) and n in self.gained]


def net_change(hunks: Sequence[Hunk]) -> NetChange:
    lost, gained = net(
        (line_print(line) for hunk in hunks for line in hunk.removed),
        (line_print(line) for hunk in hunks for line in hunk.added),
    )
    change = NetChange(lost, gained, set())
    added = list(map(change.new_code, hunks))
    every = [words for lines in added for words in lines]
    compared = every[:_MOST_COMPARED] if len(lost) < 10 * _MOST_COMPARED else []
    for hunk, lines in zip(hunks, added, strict=True):
        successors = [set[int]().union(*lines), *compared]
        for line in hunk.removed:
            words = word_prints(line)
            if any(len(words & each) >= _REWRITTEN * len(words) for each in successors if each):
                change.rewritten.add(line_print(line))
    return change


def net(removed: Iterable[int], added: Iterable[int]) -> tuple[Counter[int], Counter[int]]:
    gone, new = Counter(filter(None, removed)), Counter(filter(None, added))
    return gone - new, new - gone


def edits_of(repo: Repo, base: str, patches: Sequence[Patch]) -> list[Edit]:
    """Describe the changed files whose past is worth reading. Code that loses lines comes first."""
    modified = [each for each in patches if each.path and each.old_path and each.text]
    modified = [each for each in modified if not re.search(_GENERATED, each.path)]
    modified.sort(key=lambda each: (not is_source(each.path), "\n-" not in each.text))
    return [
        _edit_of(each, cache(partial(_lines_at, repo, base, each.old_path))) for each in modified
    ]


def _edit_of(patch: Patch, old_lines: Callable[[], Sequence[str]]) -> Edit:
    hunks = patch.hunks()
    commented_out = [
        Hunk(first.start + 1, [*old_lines()[first.start : last.start]], [], first.heading)
        for first, last in pairwise(hunk for hunk in hunks if not hunk.removed)
        if (first.added[-1].strip(), last.added[0].strip()) in _BLOCK_COMMENTS
    ]
    return Edit(patch.old_path, hunks + commented_out, old_lines, commented_out)


def lines_as_edit(repo: Repo, path: str, first: int, last: int) -> Edit:
    """Describe a question about some lines of a file as an edit that removes them."""
    on_disk = repo.on_disk(path)
    is_readable = os.path.isfile(on_disk) and not os.path.islink(on_disk)
    lines = _lines(bytes_of(on_disk) if is_readable else content_at(repo, repo.head, path))
    heading = next((s for s in reversed(lines[: first - 1]) if re.match(r"[A-Za-z_$]", s)), "")
    return Edit(path, [Hunk(first, lines[first - 1 : last], [], heading)], lambda: lines)


def _lines_at(repo: Repo, commit: str, path: str) -> list[str]:
    return _lines(content_at(repo, commit, path))


def _lines(content: bytes) -> list[str]:
    return content.decode(errors="replace").split("\n")
