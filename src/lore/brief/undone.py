"""Tell whether a change takes out most of what one earlier commit did to the same files."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from lore.brief.edits import Edit
from lore.git.diff import Hunk, Patch
from lore.index.file_history import PastCommit
from lore.text.line_prints import copies, function_print, is_code, line_print

_MOST_UNDONE = 0.8
# Taking out a fix's code undoes it, even if its comment stays.
_COMMENT_WEIGHT = 0.05
# A removed line lives on if an added one has this share of its words.
_REWRITTEN = 0.5
_MOST_COMPARED = 300


class Effect(NamedTuple):
    """What the change does to one commit's work, each in lines."""

    commit: PastCommit
    size: float
    # Its added lines that the change takes out, and its removed lines that the change puts back.
    undone: float
    # The lines that it added, and that the change removes or rewrites.
    touched: float
    # Whether the change is, line for line, the opposite of what it did to these files.
    is_reversed: bool = False

    @property
    def is_undone(self) -> bool:
        return self.is_reversed or self.undone >= max(_MOST_UNDONE * self.size, 1)


def effects(
    pasts: Sequence[tuple[Edit, list[PastCommit]]], patches: Sequence[Patch]
) -> list[Effect]:
    """Return the change's effect on each commit whose lines it touches, the greatest first."""
    hunks = [hunk for patch in patches for hunk in patch.hunks()]
    # A line that only moves, even to another file, is neither taken out nor put back.
    out, back = _net(
        (line_print(line) for hunk in hunks for line in hunk.removed),
        (line_print(line) for hunk in hunks for line in hunk.added),
    )
    rewritten = _rewritten(hunks, out, back)
    found: dict[str, Effect] = {}
    for edit, past in pasts:
        for effect in _effects_in(edit, past, out.copy(), back, rewritten):
            known = found.get(effect.commit.hash, Effect(effect.commit, 0, 0, 0))
            found[effect.commit.hash] = known._replace(
                undone=known.undone + effect.undone, touched=known.touched + effect.touched
            )
    for _, past in pasts if len(pasts) > 1 else ():
        # A commit's work in the other changed files counts too, though the change leaves it alone.
        for commit in (each for each in past if each.hash in found):
            found[commit.hash] = found[commit.hash]._replace(
                size=found[commit.hash].size + _size(commit)
            )
    sized = (e if len(pasts) > 1 else e._replace(size=_size(e.commit)) for e in found.values())
    found = {each.commit.hash: each for each in sized}
    for commit in _reversed(pasts, out):
        known = found.get(commit.hash, Effect(commit, 0, 0, 0))
        found[commit.hash] = known._replace(is_reversed=True)
    return sorted(
        found.values(),
        key=lambda e: (e.is_undone, e.undone + e.touched / (e.size + 1)),
        reverse=True,
    )


def _reversed(
    pasts: Sequence[tuple[Edit, list[PastCommit]]], lost: Counter[int]
) -> list[PastCommit]:
    """Find the commits that the change reverses line for line, even one that only moved lines."""
    verdicts: dict[str, PastCommit | None] = {}
    for edit, past in pasts:
        out = sorted(filter(None, (line_print(s) for hunk in edit.hunks for s in hunk.removed)))
        back = sorted(filter(None, (line_print(s) for hunk in edit.hunks for s in hunk.added)))
        functions, has_moved = edit.functions(), Counter(out) - Counter(back) - lost
        for commit in (each for each in past if each.hunks):
            is_opposite = (
                not has_moved
                and len(commit.hunks) <= len(out) + len(back) + 2
                and any(function in functions for function, *_ in commit.hunks)
                and out == sorted(number for _, _, added in commit.hunks for number in added)
                and back == sorted(number for _, removed, _ in commit.hunks for number in removed)
                and any(is_code(number) for number in out + back)
                and (out != back or re.search(r"(?i)\bfix", commit.subject))
            )
            is_whole = is_opposite and verdicts.get(commit.hash, commit)
            verdicts[commit.hash] = commit if is_whole else None
    return list(filter(None, verdicts.values()))


def _effects_in(
    edit: Edit, past: list[PastCommit], out: Counter[int], back: Counter[int], rewritten: set[int]
) -> Iterable[Effect]:
    here = edit.prints()
    functions = {function_print(hunk.heading) for hunk in edit.hunks}
    left = cache(lambda: copies((s for h in edit.hunks for s in h.removed), edit.old_lines()))
    for commit in past:
        for old, new in commit.rewraps:
            if new in out:
                out[old], here = out[old] or 1, here | {old}
                rewritten = rewritten | {old} if new in rewritten else rewritten
        if all(
            here.isdisjoint(removed) and here.isdisjoint(added)
            for _, removed, added in commit.hunks
        ):
            continue
        removed, added = _own_work(commit)
        taken, restored = added & out, removed & back
        # A common line, such as `return;`, is this commit's only in the function that it changed.
        is_same_place = any(function in functions for function, *_ in commit.hunks)
        if not is_same_place and _weigh(taken) + _weigh(restored) < 3:
            taken = Counter({n: count for n, count in taken.items() if left()[n] <= out[n]})
            restored = restored if taken else Counter()
        # A line that is rewritten is undone only if what it replaced comes back.
        lost = (
            taken if restored else Counter({n: c for n, c in taken.items() if n not in rewritten})
        )
        if taken or restored:
            yield Effect(commit, 0, _weigh(lost) + _weigh(restored), _weigh(taken))
        # An older commit that wrote the same line wrote another copy, or one that is long gone.
        out.subtract(added & out if is_same_place else Counter())


def _own_work(commit: PastCommit) -> tuple[Counter[int], Counter[int]]:
    return _net(
        (number for _, removed, _ in commit.hunks for number in removed),
        (number for _, _, added in commit.hunks for number in added),
    )


def _size(commit: PastCommit) -> float:
    return sum(map(_weigh, _own_work(commit)))


def _net(removed: Iterable[int], added: Iterable[int]) -> tuple[Counter[int], Counter[int]]:
    gone, new = Counter(filter(None, removed)), Counter(filter(None, added))
    return gone - new, new - gone


def _weigh(lines: Counter[int]) -> float:
    return sum(
        count * (1 if is_code(number) else _COMMENT_WEIGHT) for number, count in lines.items()
    )


def _rewritten(hunks: Sequence[Hunk], out: Counter[int], back: Counter[int]) -> set[int]:
    """Find the removed lines that live on in other words."""
    added = [_words(s) for hunk in hunks for s in hunk.added if line_print(s) in back][
        :_MOST_COMPARED
    ]
    found: set[int] = set()
    for hunk in hunks:
        nearby = _words(" ".join(line for line in hunk.added if line_print(line) in back))
        for line in hunk.removed:
            words = _words(line)
            others = added if len(found) < _MOST_COMPARED and len(out) < 10 * _MOST_COMPARED else []
            if any(
                len(words & other) >= _REWRITTEN * len(words)
                for other in (nearby, *others)
                if other
            ):
                found.add(line_print(line))
    return found


def _words(line: str) -> set[str]:
    return set(re.findall(r"\w+", line))
