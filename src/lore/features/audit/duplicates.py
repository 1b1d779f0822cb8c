"""`duplicates`: active entries that repeat or contradict each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.bank.entry_tags import split_tags
from lore.memory.entry_list import ListedEntry, listed
from lore.memory.session import Memory
from lore.text.likeness import NEAR, Wording, is_near, relation, similarity, wording
from lore.text.near_pairs import near_pairs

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
            for one, other in sorted(alike(worded, threshold))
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


def alike(worded: Sequence[Wording], threshold: float) -> set[tuple[int, int]]:
    found = near_pairs([each.tokens for each in worded], threshold)
    # Equal texts can differ in tokens, as when Chinese is punctuated differently.
    found.update(_sharing(each.key for each in worded))
    # In a short rule, swapping "always" for "never" drops the similarity below any threshold.
    subjects = (
        each.core and each.core.union(word for word in each.tokens if word[0].isdigit())
        for each in worded
    )
    found.update(
        (one, other)
        for one, other in _sharing(subjects)
        if relation(worded[one], worded[other]) == "opposite"
    )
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
