"""Collect the briefs, alerts and withdrawals that the agent has not yet received."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from lore.agents.conversation import PROJECT, Conversation
from lore.agents.events import Event
from lore.brief.brief import choose, choose_for_prompt
from lore.brief.candidate import key_of
from lore.brief.render import BYTES_PER_TOKEN, Draft
from lore.brief.subject import DEFAULT_BUDGET, Request, Subject
from lore.errors import LoreError
from lore.git.commit import REBASE, REBASE_APPLY, operations_in_progress
from lore.index import statements
from lore.memory.session import Memory
from lore.memory.targets import Target
from lore.sources.records.vocabulary import split_line_ref
from lore.text.plain import shell_word

if TYPE_CHECKING:
    from lore.check.violation import Violation


def withdrawn_since(memory: Memory, told: Mapping[str, list[str]]) -> list[str] | None:
    """Return the keys of those among `told`, which gives the ref, the source and the text of each.

    The answer is None during a rebase, which has yet to bring back the branch's own rules.
    """
    ended = [
        key
        for key, (ref, source, _) in told.items()
        if not (_holds(memory, key, ref, source) or _is_in_doubt(memory, ref, source))
    ]
    if not ended:
        return []
    if not {REBASE, REBASE_APPLY}.isdisjoint(operations_in_progress(memory.repo)):
        return None
    from lore.brief.task import matching

    # The same words may hold on in another place, as when a new record carries a line forward.
    return [
        key
        for key in ended
        if all(key_of(each.statement.text) != key for each in matching(memory, told[key][2], 1))
    ]


def _is_in_doubt(memory: Memory, ref: str, source: str) -> bool:
    """Say whether the rule may be missing only because its file cannot be read for now."""
    place, bank = ref.rpartition(":")[0], memory.unchecked_bank
    if source == "document":
        return memory.status.documents.is_in_doubt(place)
    if source == "shared":
        return any(each.faults for each in bank.shared.sets if each.folder == place)
    return source == "bank" and any(problem.severity == "error" for problem in bank.problems)


def _holds(memory: Memory, key: str, ref: str, source: str) -> bool:
    if source == "commit":
        name, number = split_line_ref(ref)
        records = memory.lifecycle.settle(memory.lifecycle.resolve(name))
        return any(record.holds(number or 1) for record in records)
    # A document's ref has a line number, which changes with every edit above it.
    db, file = memory.db, ref.rpartition(":")[0]
    found = (
        statements.of_unit(db, source, file) if source == "document" else statements.named(db, ref)
    )
    return any(key_of(each.text) == key and memory.status.holds(each) for each in found)


# What is found by the deadline is told now, and the rest comes with a later event.

# Under every platform's cap, with the JSON around it.
MOST_BYTES = 9_000
_BYTES_OF_BRIEF = DEFAULT_BUDGET * BYTES_PER_TOKEN
# The time for reading one file's history, and the time left for ranking once that has given up.
_HISTORY_SECONDS = 0.9
_RANKING_SECONDS = 0.4


class Findings:
    """One thread gathers while another may stop waiting, so each result is stored whole."""

    def __init__(self, event: Event, known: Conversation, deadline: float) -> None:
        self._event, self._known, self._deadline = event, known, deadline
        # Equal while HEAD, the history behind it and the sources' files are.
        self.stamp = ""
        self.violations: dict[str, list[Violation]] = {}
        # None for a path whose brief would be what it was.
        self.briefs: dict[str, Draft | None] = {}
        # The paths whose history was not read in time.
        self.unfinished: list[str] = []
        self.for_prompt: Draft | None = None
        # The keys of the rules that were told and no longer hold, once that is known.
        self.withdrawn: list[str] | None = None
        # The paths that were begun. One with no result above failed or ran out of time.
        self.tried_checks: list[str] = []
        self.tried_briefs: list[str] = []
        self.problems: list[str] = []
        # The shared rule sets, documents and history that the briefs could not see.
        self.partial: list[str] = []

    def gather(self, memory: Memory) -> None:
        self.stamp = memory.stamp
        self.partial = _unread(memory)
        self.tried_checks = list(self._known.owed_checks)
        if self.tried_checks:
            try:
                self.violations = self._check(memory, self.tried_checks)
            except LoreError as error:
                self.problems.append(str(error))
        if self._known.rules and self._known.stamp != self.stamp:
            self.withdrawn = withdrawn_since(memory, self._known.rules)
        else:
            self.withdrawn = []
        if self._event.prompt:
            self.for_prompt = choose_for_prompt(
                Subject(memory, [], self._request()._replace(task=self._event.prompt))
            )
        size = 0
        # The file in hand matters most, and the project's brief is the slowest.
        for path in sorted(self._known.owed_briefs, key=lambda path: path == PROJECT):
            if size > MOST_BYTES:
                break
            self.tried_briefs.append(path)
            if found := self._brief(memory, path):
                self.partial = [*_unread(memory), *memory.partial_history()]
                size += min(sum(len(item.text) for item in found.items), _BYTES_OF_BRIEF)
            self.briefs[path] = found

    def _brief(self, memory: Memory, path: str) -> Draft | None:
        is_edited = path in self._known.edited
        # The event's own file comes first among those owed.
        part = self._event.part if path == self.tried_briefs[0] else None
        if self._known.briefed.get(path) == self.stamp and not (is_edited or part):
            return None
        request = self._request()._replace(
            base=self._known.check_base or memory.repo.head, part=part
        )
        request = request._replace(replaced=self._known.replaced.get(path, ()))
        if path == PROJECT:
            return choose(Subject(memory, [], request), "lore brief")
        subject = Subject(memory, [Target.of_file(path, is_changed=is_edited)], request)
        draft = choose(subject, f"lore brief {shell_word(path)}")
        if subject.ran_out_of_time:
            self.unfinished.append(path)
        return draft

    def _request(self) -> Request:
        patience = min(self._deadline - _RANKING_SECONDS, time.monotonic() + _HISTORY_SECONDS)
        return Request(deadline=patience, is_from_hook=True, agent=self._event.agent)

    def _check(self, memory: Memory, paths: list[str]) -> "dict[str, list[Violation]]":
        checked = memory.bank.enforced() if memory.has_entries else []
        ruled = [path for path in paths if any(memory.bank.applies(e, path) for e in checked)]
        if not ruled:
            return {path: [] for path in paths}
        from lore.check.check import check

        found = check(memory, ruled, base=self._known.check_base or None, finds_gaps=False)
        self.problems += [each for each in found.broken if each not in self.partial]
        return {path: [each for each in found.violations if each.file == path] for path in paths}


def _unread(memory: Memory) -> list[str]:
    return [*memory.shared_faults, *memory.status.documents.unread.values()]
