"""Put the judged candidates in one order, and hide those that repeat another or have no room."""

from collections import Counter
from collections.abc import Iterable

from lore.brief.candidate import Candidate, Evidence, wording_of
from lore.brief.subject import Subject
from lore.language.contradiction import repeats

# How many lines a brief has room for with each kind of evidence. Only the budget limits the rest.
_MOST = {
    Evidence.FITS_THE_TASK: 4,
    Evidence.RULE_IN_SCOPE: 3,
    Evidence.DECISION_IN_SCOPE: 2,
    Evidence.REVERTED_HERE: 3,
}
_FEW_RULES = 5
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
    room = _Room(list(by_wording.values()), subject)
    return sorted(map(room.admit, by_wording.values()), key=_order)


def _order(candidate: Candidate) -> tuple[bool, Evidence, float]:
    return bool(candidate.hidden_because), candidate.evidence, -candidate.score


class _Room:
    """Counts the lines that a brief has so far."""

    def __init__(self, candidates: list[Candidate], subject: Subject) -> None:
        self._most = dict(_MOST)
        guidance = (each for each in candidates if each.statement.is_guidance)
        rules = sum(each.evidence == Evidence.RULE_IN_SCOPE for each in guidance)
        if rules <= _FEW_RULES or not subject.targets:
            self._most[Evidence.RULE_IN_SCOPE] = _FEW_RULES
        # Each further file makes room for a quarter more lines.
        self._scale = (max(len(subject.targets), 1) + 3) / 4
        self._agent = subject.request.agent
        self._taken: Counter[Evidence] = Counter()
        self._likely_wanted = 0.0
        self._shown: list[Candidate] = []

    def admit(self, candidate: Candidate) -> Candidate:
        """Return the candidate, hidden if it does not get in. The best must come first."""
        if candidate.hidden_because:
            return candidate
        if not self._has_room_for(candidate):
            return candidate.hidden("others fit better")
        if original := self._repeated_by(candidate):
            return candidate.hidden(f"repeats {original.statement.ref}")
        self._taken[candidate.evidence] += 1
        if candidate.evidence == Evidence.COMMITTED_WITH_THE_FILE:
            self._likely_wanted += min(candidate.score, 1)
        self._shown.append(candidate)
        # What the agent has loaded takes up its place all the same, so that nothing weaker does.
        if self._agent in candidate.statement.known_to.split():
            return candidate.hidden("the agent has it")
        return candidate

    def _has_room_for(self, candidate: Candidate) -> bool:
        taken = self._taken[candidate.evidence]
        if candidate.evidence == Evidence.COMMITTED_WITH_THE_FILE:
            has_enough = self._likely_wanted >= _ENOUGH_WANTED * self._scale
            return taken < _MOST_LINES * self._scale and (
                candidate.score >= _SURE or not has_enough
            )
        return candidate.evidence not in self._most or taken < self._most[candidate.evidence]

    def _repeated_by(self, candidate: Candidate) -> Candidate | None:
        """Find a line above that says the same. Only a guessed tie may give way to one."""
        if candidate.statement.is_added or candidate.evidence < Evidence.MATCHES_THE_TASK:
            return None
        own = candidate.statement
        return next((each for each in self._shown if repeats(own, each.statement)), None)
