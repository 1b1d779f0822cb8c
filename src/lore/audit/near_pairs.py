"""Find the sets that overlap much, without comparing every pair.

Order all tokens from rare to common. Two sets that overlap enough can each pass over only a few
tokens before their first shared one, and no more than that before their second, and so on. So
sets are grouped by their first shared token, and a group that is still large, as with a small
vocabulary, is split by the next. No pair is lost.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

# A set's number, and how many of its tokens, in order, are used up.
_Member = tuple[int, int]
# Placing a set in a group takes about as long as this many comparisons.
_PLACING_COST = 5
_SKETCH_BITS = 512
_ROUNDING = 1e-9


def near_pairs(sets: Sequence[frozenset[str]], threshold: float) -> set[tuple[int, int]]:
    """Return the index pairs, lower first, whose Jaccard index reaches a threshold above 0."""
    return set(_Join(sets, threshold).pairs())


class _Join:
    def __init__(self, sets: Sequence[frozenset[str]], threshold: float) -> None:
        self._sets, self._threshold = sets, threshold
        counts = Counter(token for tokens in sets for token in tokens)
        ranks = {token: rank for rank, token in enumerate(sorted(counts, key=counts.__getitem__))}
        self._ordered = [sorted(map(ranks.__getitem__, tokens)) for tokens in sets]
        self._sizes = list(map(len, sets))
        # Two sets differ in at least as many tokens as their sketches do in bits.
        self._sketches = [sum({1 << rank % _SKETCH_BITS for rank in r}) for r in self._ordered]
        # How many tokens a set may leave unshared. The smaller of a pair may leave fewer.
        self._spare = [_spare(size, threshold) for size in self._sizes]
        share = 2 * threshold / (1 + threshold)
        self._spare_as_smaller = [_spare(size, share) for size in self._sizes]

    def pairs(self) -> Iterator[tuple[int, int]]:
        everything = [(number, 0) for number, size in enumerate(self._sizes) if size]
        waiting = [(everything, everything, 0)]
        while waiting:
            smaller, group, shared = waiting.pop()
            # Sets that may already share enough tokens are compared now, not split further.
            done: list[_Member] = []
            rest: list[_Member] = []
            for member in smaller:
                needed = self._sizes[member[0]] - self._spare_as_smaller[member[0]]
                (done if shared >= needed else rest).append(member)
            parts = self._split(rest, group, shared)
            if parts is None:
                done = smaller
            else:
                waiting += [(few, many, shared + 1) for few, many in parts]
            yield from self._compare(done, group)

    def _split(
        self, smaller: list[_Member], group: list[_Member], shared: int
    ) -> list[tuple[list[_Member], list[_Member]]] | None:
        """Split a group by the next shared token. Return None if comparing is less work."""
        outright = len(smaller) * len(group)
        placings = sum(self._spare[number] + shared + 1 - used for number, used in group)
        if outright <= _PLACING_COST * placings:
            return None
        few = self._by_next_token(smaller, self._spare_as_smaller, shared)
        many = self._by_next_token(group, self._spare, shared)
        parts = [(members, many[token]) for token, members in few.items() if len(many[token]) > 1]
        # Sets that really are alike would land together in part after part, so the parts must
        # be less work than the whole. The first steps may cost more, since later ones repay it.
        allowance = max(1, 4 - shared)
        is_apart = sum(len(one) * len(other) for one, other in parts) <= allowance * outright
        return parts if is_apart else None

    def _by_next_token(
        self, members: list[_Member], spare: list[int], shared: int
    ) -> dict[int, list[_Member]]:
        found: dict[int, list[_Member]] = defaultdict(list)
        for number, used in members:
            reach = self._ordered[number][used : spare[number] + shared + 1]
            for position, token in enumerate(reach, used + 1):
                found[token].append((number, position))
        return found

    def _compare(self, smaller: list[_Member], group: list[_Member]) -> Iterator[tuple[int, int]]:
        sets, sizes, sketches, threshold = self._sets, self._sizes, self._sketches, self._threshold
        others = [(other, sketches[other]) for other, _ in group] if smaller else []
        for one, _ in smaller:
            size, sketch = sizes[one], sketches[one]
            most_differing = size / threshold - size + _ROUNDING
            for other in [n for n, bits in others if (sketch ^ bits).bit_count() <= most_differing]:
                if (sizes[other], other) > (size, one):
                    common = len(sets[one] & sets[other])
                    if common / (size + sizes[other] - common) >= threshold:
                        yield min(one, other), max(one, other)


def _spare(size: int, share: float) -> int:
    return size - max(1, ceil(size * share - _ROUNDING))
