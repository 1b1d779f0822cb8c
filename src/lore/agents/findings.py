"""Ask the memory for the briefs, alerts and withdrawals that a conversation is owed."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from lore.agents.conversation import PROJECT, Conversation
from lore.agents.errands import INDEXER, LONG_HISTORY, READERS, hand_over, is_indexer_at_work
from lore.agents.events import Event
from lore.brief.brief import choose, choose_for_prompt
from lore.brief.candidate import key_of
from lore.brief.render import BYTES_PER_TOKEN, Draft
from lore.brief.subject import DEFAULT_BUDGET, Request, Subject
from lore.errors import LoreError
from lore.git.commit import REBASE, REBASE_APPLY, operations_in_progress
from lore.git.path_filters import has_filters
from lore.git.repo import Repo
from lore.index import commits, record_rows
from lore.index.connect import NotReadyError
from lore.index.file_history import has_past
from lore.memory.session import Memory, Session
from lore.memory.targets import Target
from lore.platforms import AGENT_FILES, START, STOP
from lore.text.plain import shell_word
from lore.transaction import Transaction

if TYPE_CHECKING:
    from lore.check.result import Violation

# This is under every platform's cap, with the JSON around it.
MOST_BYTES = 9_000
_BYTES_OF_BRIEF = DEFAULT_BUDGET * BYTES_PER_TOKEN
# Reading a file's history gives up this long before the deadline, so that ranking has time.
_RANKING_SECONDS = 0.4
_POLL_SECONDS = 0.02


class Findings:
    """What has been found so far. The deadline may come at any time, so each result is whole."""

    def __init__(self, event: Event, repo: Repo, known: Conversation, deadline: float) -> None:
        self.event, self.repo, self._known = event, repo, known
        self._request = Request(
            deadline=deadline - _RANKING_SECONDS,
            is_from_hook=True,
            agent=event.agent if event.has_instructions else "",
        )
        # It is equal while HEAD, the history behind it and the sources' files are.
        self.stamp = ""
        self.violations: dict[str, list[Violation]] = {}
        # A path whose brief would be what it was has None.
        self.briefs: dict[str, Draft | None] = {}
        # The paths whose history was not read in time.
        self.unfinished: list[str] = []
        # In a long history: the owed files whose past has never been read.
        self._unvisited: list[str] = []
        self._is_history_long = False
        self.for_prompt: Draft | None = None
        # The keys of the rules that were told and no longer hold, once that is known.
        self.withdrawn: list[str] | None = None
        # The paths that were begun. One with no result above failed or ran out of time.
        self.tried_checks: list[str] = []
        self.tried_briefs: list[str] = []
        self.why_sync_is_due = ""
        # Whether a conversation with the user starts, in a project that keeps a memory.
        self.invites_records = False
        # The warnings for stderr.
        self.problems: list[str] = []
        # The shared rule sets, documents and history that the briefs could not see.
        self.partial: list[str] = []

    def gather(self) -> None:
        session = Session(self.repo)
        try:
            if self.event.kind != STOP or self._known.may_owe_warning:
                self._gather_when_indexed(session)
            if self.event.kind == STOP and not self._known.had_notice:
                from lore.sync.state import why_sync_is_due

                self.why_sync_is_due = why_sync_is_due(session) or ""
        except LoreError as error:
            self.problems.append(str(error))

    def continue_in_background(self) -> bool:
        """Start the background process unless it is at work, and say whether it was started."""
        files = [path for path in self._known.owed_briefs if path != PROJECT]
        return hand_over(self.repo, reversed(files), [INDEXER])

    def read_ahead(self) -> None:
        """Start on the histories of the files that were first read, so that an edit finds them."""
        # At a start there is no file yet, but the worker then prepares the path filters.
        is_first_start = self.event.kind == START and not has_filters(self.repo)
        if self._is_history_long and (self._unvisited or is_first_start):
            hand_over(self.repo, reversed(self._unvisited), READERS)

    def _gather_when_indexed(self, session: Session) -> None:
        """Leave the indexing to the background, since the deadline would undo a build in here."""
        has_started = False
        while True:
            with suppress(NotReadyError):
                return session.ask(self._gather, waits=False)
            has_started = has_started or self.continue_in_background()
            if not is_indexer_at_work(self.repo):
                # It failed or could not start, and only this process can say why.
                return session.ask(self._gather)
            time.sleep(_POLL_SECONDS)

    def _gather(self, memory: Memory) -> None:
        self.stamp = memory.stamp
        self._is_history_long = commits.count(memory.db) > LONG_HISTORY
        unread = memory.status.unread_warnings([path for path in self._known.owed_briefs if path])
        self.partial = [*memory.shared_faults, *unread]
        self.tried_checks = list(self._known.owed_checks)
        try:
            self.violations = self._check(memory, self.tried_checks)
        except LoreError as error:
            self.problems.append(str(error))
        self.withdrawn = self._withdrawn(memory)
        is_with_user = not (self._known.subagents or self.event.is_from_subagent)
        if is_with_user and PROJECT in self._known.owed_briefs:
            self.invites_records = _keeps_memory(memory)
        if self.event.prompt:
            request = self._request._replace(task=self.event.prompt)
            self.for_prompt = choose_for_prompt(Subject(memory, [], request))
        size = 0
        # The file in hand matters most, and the project's brief is the slowest.
        for path in sorted(self._known.owed_briefs, key=lambda path: path == PROJECT):
            if self.event.kind == STOP and path not in self._known.edited:
                continue
            if size > MOST_BYTES and self.event.kind != STOP:
                break
            self.tried_briefs.append(path)
            if found := self._brief(memory, path):
                self.partial = [*memory.shared_faults, *unread, *memory.partial_history()]
                size += min(sum(len(item.text) for item in found.items), _BYTES_OF_BRIEF)
            self.briefs[path] = found
        if self._is_history_long:
            files = [path for path in self._known.owed_briefs if path != PROJECT]
            self._unvisited = [path for path in files if not has_past(memory.repo, memory.db, path)]

    def _check(self, memory: Memory, paths: list[str]) -> "dict[str, list[Violation]]":
        checked = memory.bank.enforced() if paths and memory.has_entries else []
        ruled = [path for path in paths if any(memory.bank.applies(e, path) for e in checked)]
        if not ruled:
            return {path: [] for path in paths}
        from lore.check.check import check

        found = check(memory, ruled, base=self._known.check_base or None, finds_gaps=False)
        self.problems += [each for each in found.broken if each not in self.partial]
        return {path: [each for each in found.violations if each.file == path] for path in paths}

    def _withdrawn(self, memory: Memory) -> list[str] | None:
        """Return the keys of the rules that were told and no longer hold, or None if unknown."""
        if self._known.stamp == self.stamp:
            return []
        ended = {
            key: text
            for key, (ref, source, text) in self._known.rules.items()
            if not memory.status.may_still_hold(ref, source, text)
        }
        if not ended:
            return []
        # A rebase has yet to bring back the branch's own rules.
        if {REBASE, REBASE_APPLY}.intersection(operations_in_progress(memory.repo)):
            return None
        from lore.brief.task import matching

        # The same words may hold on in another place, as when a new record carries a line forward.
        return [
            key
            for key, text in ended.items()
            if all(key_of(each.statement.text) != key for each in matching(memory, text, 1))
        ]

    def _brief(self, memory: Memory, path: str) -> Draft | None:
        known = self._known
        is_edited = path in known.edited
        # The event's own file comes first among those owed.
        part = self.event.part if path == self.tried_briefs[0] else None
        if known.briefed.get(path) == self.stamp and not (is_edited or part):
            return None
        request = self._request._replace(
            base=known.check_base or memory.repo.head,
            part=part,
            replaced=known.replaced.get(path, ()),
        )
        if path == PROJECT:
            return choose(Subject(memory, [], request), "lore brief")
        subject = Subject(memory, [Target.of_file(path, is_changed=is_edited)], request)
        draft = choose(subject, f"lore brief {shell_word(path)}")
        if subject.ran_out_of_time:
            self.unfinished.append(path)
        return draft


def _keeps_memory(memory: Memory) -> bool:
    """Say whether the project has a bank, records or lore's set-up. A plugin runs in any other."""
    if memory.has_entries or record_rows.has_any(memory.db) or memory.unchecked_bank.exists:
        return True
    from lore.setup.settings import Settings

    files = Transaction(memory.repo.root, memory.repo.git_dir)
    with suppress(LoreError):
        return any(map(Settings(memory.repo.root, files).is_set_up, AGENT_FILES))
    return False
