"""Find the active entries that repeat or contradict each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from lore.audit.near_pairs import near_pairs
from lore.errors import LoreError
from lore.language.contradiction import (
    NEAR,
    Wording,
    claim_of,
    contradict,
    is_near,
    relation,
    similarity,
    wording,
)
from lore.memory.inventory import ListedEntry, entry_line, listed
from lore.memory.session import Memory
from lore.sources.bank.tags import split_tags
from lore.text.plain import counted, one_line
from lore.text.style import Style

CANDIDATE_ID = "CANDIDATE"


class Pair(NamedTuple):
    similarity: float
    # `duplicate`, `opposite`, `numbers differ` or `similar`.
    reason: str
    a: ListedEntry
    b: ListedEntry


class Duplicates(NamedTuple):
    # The closest first.
    pairs: tuple[Pair, ...]
    warnings: tuple[str, ...]


def duplicates(memory: Memory, threshold: float = NEAR, candidate: str | None = None) -> Duplicates:
    """Return pairs of similar entries. With a `candidate`, each pair has that text as `a`."""
    if not 0 < threshold <= 1:
        message = f"--threshold must be above 0 and at most 1, not {threshold:g}"
        raise LoreError(message, field="threshold")
    bank = memory.bank
    entries = bank.active
    worded = [wording(entry.text) for entry in entries]
    shown = cache(lambda number: listed(bank, entries[number]))
    if candidate is None:
        pairs = [
            _pair(worded[one], worded[other], shown(one), shown(other))
            for one, other in sorted(_alike(worded, threshold))
        ]
    else:
        proposed = _as_entry(candidate)
        ours = wording(proposed.text)
        pairs = [
            _pair(ours, theirs, proposed, shown(number))
            for number, theirs in enumerate(worded)
            if similarity(ours, theirs) >= threshold or is_near(ours, theirs)
        ]
    return Duplicates(tuple(sorted(pairs, key=lambda pair: -pair.similarity)), memory.warnings())


def _alike(worded: Sequence[Wording], threshold: float) -> set[tuple[int, int]]:
    """Return the positions of the pairs that share enough words, or that are opposites."""
    found = near_pairs([each.tokens for each in worded], threshold)
    # Equal texts can differ in tokens, as when Chinese is punctuated differently.
    found.update(_sharing(each.key for each in worded))
    # In a short rule, swapping "always" for "never" drops the similarity below any threshold.
    subjects = (
        each.core and each.core.union(word for word in each.tokens if word[0].isdigit())
        for each in worded
    )
    for one, other in _sharing(subjects):
        if contradict(claim_of(worded[one].text), claim_of(worded[other].text)):
            found.add((one, other))
    return found


def _sharing(keys: Iterable[Hashable]) -> Iterator[tuple[int, int]]:
    """Yield each pair of positions whose keys are equal and not empty."""
    groups = defaultdict(list)
    for number, key in enumerate(keys):
        if key:
            groups[key].append(number)
    for group in groups.values():
        yield from combinations(group, 2)


def _pair(one: Wording, other: Wording, a: ListedEntry, b: ListedEntry) -> Pair:
    return Pair(round(similarity(one, other), 3), relation(one, other), a, b)


def _as_entry(candidate: str) -> ListedEntry:
    text = split_tags(" ".join(candidate.split()))[0]
    if not text:
        raise LoreError("the candidate is empty", hint="give an entry's text", field="candidate")
    return ListedEntry(CANDIDATE_ID, "", "", "", "", 0, text, {}, None, None, active=False)


def duplicates_document(pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    return [pair._asdict() | {"a": pair.a._asdict(), "b": pair.b._asdict()} for pair in pairs]


def duplicates_text(pairs: Sequence[Pair], style: Style, *, of_candidate: bool) -> str:
    if not pairs:
        return f"No active entry is like {'that text' if of_candidate else 'another'}.\n"
    lines = []
    for pair in pairs:
        paint = style.alarm if pair.reason == "opposite" else style.strong
        lines.append(f"{paint(pair.reason)} ({pair.similarity:.0%} of their words are shared)")
        for entry in [pair.b] if of_candidate else [pair.a, pair.b]:
            lines.append(f"  {entry_line(entry, style)}  {style.faint(one_line(entry.file))}")
        lines.append("")
    total = counted(len(pairs), "match", "matches")
    return "\n".join([*lines, f"{total}. `lore retire ID` withdraws an entry.", ""])
