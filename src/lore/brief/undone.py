"""Tell whether a change takes out most of what one earlier commit did to the same files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from lore.brief.edits import Edit, NetChange, net
from lore.index.file_history import PastCommit
from lore.language.messages import fix_chance
from lore.text.line_prints import copies, is_code, line_print

_MOST_UNDONE = 0.8
# A commit that only reordered or indented lines can be undone only if it was a fix.
_LIKELY_FIX = 0.4
# Taking out a fix's code undoes it, even if its comment stays.
_COMMENT_WEIGHT = 0.05


def undone_commits(
    pasts: Sequence[tuple[Edit, list[PastCommit]]], change: NetChange
) -> list[tuple[PastCommit, bool]]:
    """Return the commits that lose most, each with whether it is reversed line for line."""
    undone: dict[str, float] = defaultdict(float)
    for edit, past in pasts:
        for commit, lines in _undone_in(edit, past, change):
            undone[commit.hash] += lines
    sizes: dict[str, float] = defaultdict(float)
    commits: dict[str, PastCommit] = {}
    # A commit's work in the other changed files counts too, though the change leaves it alone.
    for commit in (each for _, past in pasts for each in past if each.hash in undone):
        sizes[commit.hash] += size_of(commit)
        commits.setdefault(commit.hash, commit)
    found = {each.hash: (each, True) for each in _reversed(pasts, change.lost)}
    found |= {c.hash: (c, True) for edit, past in pasts for c in _reordering_fixes(edit, past)}
    for each in sorted(undone, key=lambda each: -undone[each]):
        if undone[each] >= max(_MOST_UNDONE * sizes[each], 1):
            found.setdefault(each, (commits[each], False))
    return list(found.values())


def size_of(commit: PastCommit) -> float:
    """Count the lines of a file that a commit changed. A comment counts for little."""
    return sum(map(_weigh, _own_work(commit)))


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
                and (out != back or fix_chance(commit.subject, ()) >= _LIKELY_FIX)
            )
            is_whole = is_opposite and verdicts.get(commit.hash, commit)
            verdicts[commit.hash] = commit if is_whole else None
    return list(filter(None, verdicts.values()))


def _reordering_fixes(edit: Edit, past: list[PastCommit]) -> Iterator[PastCommit]:
    """Yield the fixes that only changed the order of the lines which the edit reorders again."""
    near, functions = edit.reordered(), edit.functions()
    for commit in past if near else ():
        out = sorted(filter(is_code, (n for _, removed, _ in commit.hunks for n in removed)))
        back = sorted(filter(is_code, (n for _, _, added in commit.hunks for n in added)))
        # A hunk that removes the very lines that it adds only indents them anew.
        has_moved = any(removed != added for _, removed, added in commit.hunks)
        is_here = functions.issuperset(each[0] for each in commit.hunks) and near.issuperset(out)
        is_reorder = out and out == back and has_moved and is_here
        if is_reorder and fix_chance(commit.subject, ()) >= _LIKELY_FIX:
            yield commit


def _undone_in(
    edit: Edit, past: list[PastCommit], change: NetChange
) -> Iterator[tuple[PastCommit, float]]:
    """Count for each commit its added lines that go, and its removed lines that come back."""
    out, back, rewritten = change.lost.copy(), change.gained, change.rewritten
    here = edit.prints()
    functions = edit.functions()
    left = cache(lambda: copies((s for h in edit.hunks for s in h.removed), edit.old_lines()))
    for commit in past:
        for old, new, gained in commit.rewrites:
            if new in out and gained is None:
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
            yield commit, _weigh(lost) + _weigh(restored)
        # An older commit that wrote the same line wrote another copy, or one that is long gone.
        out.subtract(added & out if is_same_place else Counter())


def _own_work(commit: PastCommit) -> tuple[Counter[int], Counter[int]]:
    """Return the lines that a commit took out of a file, and those that it put in."""
    return net(
        (number for _, removed, _ in commit.hunks for number in removed),
        (number for _, _, added in commit.hunks for number in added),
    )


def _weigh(lines: Counter[int]) -> float:
    return sum(
        count * (1 if is_code(number) else _COMMENT_WEIGHT) for number, count in lines.items()
    )
