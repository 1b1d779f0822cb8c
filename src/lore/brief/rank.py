"""Put the judged candidates in one order, and hide those that repeat another or have no room."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import sqrt

from lore.brief.candidate import Candidate, Evidence, wording_of
from lore.brief.subject import Subject
from lore.language.contradiction import repeats
from lore.statement import Statement
from lore.text.markdown import without_code

# How many lines a brief has room for with each kind of evidence. Only the budget limits the rest.
_MOST = {
    Evidence.EXPLAINS_THE_LINES: 2,
    Evidence.NAMES_THE_CHANGE: 3,
    Evidence.NAMES_THE_FILE: 3,
    Evidence.MATCHES_THE_TASK: 4,
    Evidence.REVERTED_HERE: 3,
}
# A review lists only what has one of these kinds of evidence.
_WEAKEST_IN_REVIEW = Evidence.COMMITTED_WITH_THE_FILE
# A file gets at most this many of its records' lines. Once those shown are likely to hold enough
# wanted ones, a further line must be surer.
_MOST_LINES, _ENOUGH_WANTED, _SURE = 9, 4, 0.55


def rank(candidates: Iterable[Candidate], subject: Subject) -> list[Candidate]:
    """Sort by evidence and then by score. The hidden ones come last, in that order too."""
    by_wording: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=_order):
        # A statement that was copied into the bank is told as its entry.
        if entry := subject.memory.status.entry_for(candidate.statement):
            candidate = candidate._replace(statement=entry)
        by_wording.setdefault(wording_of(candidate.statement.text), candidate)
    room = _Room(subject)
    for candidate in by_wording.values():
        room.admit(candidate)
    return sorted(room.lines(), key=_order)


def _order(candidate: Candidate) -> tuple[bool, Evidence, float]:
    # Whoever asks for all still wants the best commits behind the lines first, reason or none.
    is_late = bool(candidate.hidden_because) and candidate.evidence != Evidence.EXPLAINS_THE_LINES
    return is_late, candidate.evidence, -candidate.score


class _Room:
    """Holds the lines that a brief has so far."""

    def __init__(self, subject: Subject) -> None:
        # Each further file makes room for a quarter more lines.
        self._scale = (max(len(subject.targets), 1) + 3) / 4
        self._request = subject.request
        self._taken: Counter[Evidence] = Counter()
        self._likely_wanted = 0.0
        self._shown: list[Candidate] = []
        self._left_out: list[Candidate] = []

    def admit(self, candidate: Candidate) -> None:
        """Take a candidate, hidden if it does not get in. The best must come first."""
        if candidate.hidden_because:
            self._left_out.append(candidate)
        elif repeat := self._merged(candidate):
            self._left_out.append(repeat)
        elif not self._has_room_for(candidate):
            self._left_out.append(candidate.hidden("others fit better"))
        else:
            self._taken[candidate.evidence] += not candidate.statement.is_added
            if candidate.evidence == Evidence.COMMITTED_WITH_THE_FILE:
                self._likely_wanted += min(candidate.score, 1)
            self._shown.append(candidate)

    def lines(self) -> Iterator[Candidate]:
        """Return all. What the agent has loaded took up its place, so that nothing weaker did."""
        for line in self._shown:
            is_loaded = self._request.agent in line.statement.known_to.split()
            is_due_again = line.evidence == Evidence.NAMES_THE_CHANGE
            yield line.hidden("the agent has it") if is_loaded and not is_due_again else line
        yield from self._left_out

    def _has_room_for(self, candidate: Candidate) -> bool:
        evidence, taken = candidate.evidence, self._taken[candidate.evidence]
        if self._request.is_for_review and evidence > _WEAKEST_IN_REVIEW:
            return False
        if evidence == Evidence.COMMITTED_WITH_THE_FILE:
            has_enough = self._likely_wanted >= _ENOUGH_WANTED * self._scale
            is_sure = candidate.score >= _SURE
            return taken < _MOST_LINES * self._scale and (is_sure or not has_enough)
        if candidate.statement.is_added or evidence not in _MOST:
            return True
        return taken < round(_MOST[evidence] * sqrt(self._scale))

    def _merged(self, candidate: Candidate) -> Candidate | None:
        """If a line above says the same, put the fuller wording there, and return the other."""
        own = candidate.statement
        if own.is_added or candidate.evidence <= Evidence.EXPLAINS_THE_LINES:
            return None
        for place, line in enumerate(self._shown):
            other = line.statement
            may_give_way = not other.is_added and line.evidence > Evidence.EXPLAINS_THE_LINES
            if may_give_way and repeats(other, own) and _fullness(own) > _fullness(other):
                self._shown[place] = line._replace(statement=own)
                return candidate._replace(statement=other).hidden(f"repeats {own.ref}")
            if repeats(own, other):
                return candidate.hidden(f"repeats {other.ref}")
        return None


def _fullness(statement: Statement) -> float:
    """Measure how much it says about each piece of code that it names."""
    return len(without_code(statement.text, "")) / (statement.names.count("\n") + 1)
