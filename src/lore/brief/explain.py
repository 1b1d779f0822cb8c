"""Rank the commits that best explain why some lines are as they are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import log

from lore.brief.edits import Edit
from lore.index.file_history import PastCommit
from lore.language.messages import tidying_chance
from lore.language.model import weighed
from lore.language.words import cues
from lore.text.line_prints import line_print

Signals = dict[str, float]
# A commit must have one of these to explain anything.
_EVIDENCE = (
    "changed lines",
    "lines around",
    "earlier forms",
    "removed what is added",
    "same function",
)
# Messages are searched for words only among so many commits of a file.
_MOST_READ = 40
# The lines of a commit that is so surely tidying count for those who wrote them before.
_SURELY_TIDYING = 0.75


def explaining(
    pasts: Sequence[tuple[Edit, list[PastCommit]]], task: str | None
) -> list[tuple[PastCommit, Signals]]:
    """Return the commits, the best first, each with the signals that placed it."""
    found = gather_signals(pasts, task)
    near = [each for each in found if any(map(each[1].get, (*_EVIDENCE, "task in subject")))]
    return sorted(near, key=lambda each: -weighed("explains", each[1]))


def gather_signals(
    pasts: Sequence[tuple[Edit, list[PastCommit]]], task: str | None
) -> list[tuple[PastCommit, Signals]]:
    """Measure each commit. One that changed several of the files keeps its best of each signal."""
    commits: dict[str, PastCommit] = {}
    sums: dict[str, Signals] = defaultdict(dict)
    for edit, past in pasts:
        traced = _trace(edit, past)
        ranked = sorted(traced, key=lambda each: -weighed("explains", traced[each]))[:_MOST_READ]
        commits.update((past[place].hash, past[place]) for place in ranked)
        for place in ranked:
            own = sums[past[place].hash]
            for name, value in traced[place].items():
                best = min if name == "place by age" else max
                own[name] = best(own.get(name, value), value)
    _add_words(commits.values(), sums, "\n".join(edit.text() for edit, _ in pasts), task or "")
    return [(commit, sums[commit.hash]) for commit in commits.values()]


def _trace(edit: Edit, past: list[PastCommit]) -> dict[int, Signals]:
    """Follow the lines back. A commit that rewrote one hands it on to the lines it replaced."""
    changed, around = edit.weighed_lines()
    earlier: dict[int, float] = {}
    kinds = [
        ("changed lines", changed, sum(changed.values()) + 0.5),
        ("lines around", around, sum(around.values()) + 0.5),
        ("earlier forms", earlier, 1.0),
    ]
    put_in = {line_print(line) for hunk in edit.hunks for line in hunk.added}
    put_in -= {0, *changed, *around}
    functions, sought = edit.functions() - {0}, {*changed, *around, *put_in}
    found: dict[int, Signals] = {}
    for place, commit in enumerate(past):
        signals: Signals = defaultdict(float)
        hunks = [
            each
            for each in commit.hunks
            if each[0] in functions
            or not (sought.isdisjoint(each[2]) and put_in.isdisjoint(each[1]))
        ]
        if not hunks and place >= _MOST_READ // 2:
            continue
        moved = {number for _, removed, _ in commit.hunks for number in removed}
        rewrapped = {new for _, new, gained in commit.rewrites if gained is None}
        is_rewrap = rewrapped and all((rewrapped | moved) >= {*added} for *_, added in hunks)
        is_passed = bool(hunks) and (is_rewrap or tidying_chance(commit.subject) >= _SURELY_TIDYING)
        for function, removed, added in hunks:
            signals["same function"] += function in functions
            put_back = len(put_in.intersection(removed))
            signals["removed what is added"] += put_back / (len(put_in) + 1)
            for name, weights, total in kinds:
                own = [number for number in dict.fromkeys(added) if number in weights]
                signals["moved"] += sum(weights[n] for n in own if n in moved) / total
                written = [number for number in own if number not in moved]
                weight = sum(weights[number] for number in written)
                signals[name] += 0 if is_passed else weight / total
                heirs, share = (weights, 1.0) if is_passed else (earlier, 0.7 / total)
                for number in written:
                    # A line that recurs in the file may have been written by several commits.
                    may_recur = name == "changed lines" and weights[number] < 1
                    weights[number] *= 0.5 if may_recur else 0
                for number, part in _replaced(written, removed, added):
                    heirs[number] = heirs.get(number, 0) + weight * share * part
                    sought.add(number)
        signals = {name: min(value, 1) ** 0.5 for name, value in signals.items()}
        size = sum(len(removed) + len(added) for _, removed, added in commit.hunks)
        found[place] = signals | {
            "place by age": log(1 + place),
            "tidying": tidying_chance(commit.subject),
            "size": log(1 + size),
            "share of its hunks": len(hunks) / (len(commit.hunks) + 1),
            "wrote a changed line": signals.get("changed lines", 0) > 0.1,
        }
    return found


def _replaced(written: list[int], removed: list[int], added: list[int]) -> list[tuple[int, float]]:
    """Return the old lines that some of a hunk's new lines stand for, each with its share."""
    if len(removed) == len(added):
        removed = [old for old, new in zip(removed, added, strict=True) if new in written]
    return [(number, 1 / len(removed)) for number in removed] if written else []


def _add_words(
    commits: Collection[PastCommit], sums: dict[str, Signals], changed: str, task: str
) -> None:
    """Add the signals of shared words. A word counts by how few of these messages have it."""
    said, in_task, in_change = [cues(each.message) for each in commits], cues(task), cues(changed)
    fields = {}
    fields["words of the change"] = [in_change & words for words in said]
    fields["task in message"] = [in_task & words for words in said]
    fields["task in subject"] = [in_task & cues(each.subject) for each in commits]
    for name, held in fields.items():
        counts = Counter(word for words in held for word in words)
        for commit, words in zip(commits, held, strict=True):
            rarities = (log((1 + len(commits)) / counts[word]) for word in sorted(words))
            sums[commit.hash][name] = log(1 + sum(rarities) / log(2 + len(commits)))
