"""Remember, under the git directory, what an agent has received and what is still to be told."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lore.locks import locked
from lore.transaction import move_into_place

# Among the paths to brief, this one stands for the whole project.
PROJECT = ""
_KEPT_SECONDS = 14 * 86_400
_LOCK_WAIT_SECONDS = 0.3
_MOST_OWED = 20
_MOST_TRIES = 3
_MOST_REPLACED_BYTES = 4_000
_KNOWLEDGE = ("told", "briefed", "alerted", "rules", "warned", "held", "head", "stamp", "had_note")
_MOST_ECHOES = 8

# By file: those that could not be saved. They last for this one event.
_unsaved: dict[str, "Conversation"] = {}


class Conversation:
    def __init__(self) -> None:
        # The keys of statements, in the order told.
        self.told: list[str] = []
        # By path: the memory's stamp at its last brief.
        self.briefed: dict[str, str] = {}
        # By path: the violations that it had when it was last checked.
        self.alerted: dict[str, list[str]] = {}
        # By path, the most urgent first: how often the work has failed or run out of time.
        self.owed_briefs: dict[str, int] = {}
        self.owed_checks: dict[str, int] = {}
        # Those of `owed_briefs` that were edited, and so get the reasons behind their changes.
        self.edited: list[str] = []
        # By path: the lines that the agent replaced since HEAD moved. Empty if an edit did not say.
        self.replaced: dict[str, list[str]] = {}
        # The commit against which `owed_checks` are judged, if it is not HEAD.
        self.check_base = ""
        # The files that were uncommitted when the turn began, and whether that is known.
        self.changed_before: list[str] = []
        self.knows_before = False
        # By path: the file's time when this turn last noted an edit of it.
        self.edit_times: dict[str, int] = {}
        # Whether the agent was kept from stopping in this turn.
        self.was_kept = False
        # The warnings given of what the briefs could not see.
        self.warned: list[str] = []
        self.had_notice = False
        self.owed_notice = ""
        # How often the agent was told that a prompt may state a rule.
        self.cues = 0
        # Whether it was told how to add to the memory.
        self.had_note = False
        self.transcript_size = 0
        # The answers that wait for an event at which the agent takes context.
        self.held: list[str] = []
        self.holds_warning = False
        # By key: the ref, the source and the text of each rule told, in case it is withdrawn.
        self.rules: dict[str, list[str]] = {}
        # HEAD at the last event, and the memory's stamp when `rules` were last found to hold.
        self.head = self.stamp = ""
        # What the parent knew when its subagents began, and how many are at work.
        self.parent: dict[str, Any] = {}
        self.subagents = 0
        # How many of the subagents will yet send their task as a prompt.
        self.prompts_due = 0
        # The latest events that must not count twice: a checksum, and whether a plugin sent it.
        self.heard: list[list[int]] = []

    @property
    def may_owe_warning(self) -> bool:
        return bool(self.owed_checks or self.holds_warning or {*self.edited} & {*self.owed_briefs})

    def is_echo(self, checksum: int, *, is_plugin: bool) -> bool:
        """Say whether the event came already, as each does with both a plugin and `setup`."""
        if (first := [checksum, not is_plugin]) in self.heard:
            self.heard.remove(first)
            return True
        self.heard = [*self.heard, [checksum, is_plugin]][-_MOST_ECHOES:]
        return False

    def forget(self) -> None:
        self.told, self.briefed, self.alerted, self.rules = [], {}, {}, {}
        self.warned, self.held, self.holds_warning = [], [], False
        self.had_note = False

    def delegate(self) -> None:
        """Hand over to a subagent, which knows nothing of what its parent was told."""
        self.parent = self.parent or {name: vars(self)[name] for name in _KNOWLEDGE}
        self.subagents += 1
        self.forget()

    def take_back(self, *, from_all: bool = False) -> None:
        """Return to the parent, which knows nothing of what its subagents were told."""
        self.subagents = 0 if from_all else max(self.subagents - 1, 0)
        self.forget()
        if not self.subagents:
            vars(self).update(self.parent)
            self.parent, self.prompts_due = {}, 0

    def owe(self, briefs: list[str], checks: list[str]) -> None:
        self.owed_briefs = _put_first(briefs, self.owed_briefs)
        self.owed_checks = _put_first(checks, self.owed_checks)
        self.edited = [path for path in self.owed_briefs if path in (*checks, *self.edited)]

    def begin_turn(self, uncommitted: list[str] | None) -> None:
        self.changed_before, self.knows_before = uncommitted or [], uncommitted is not None
        self.edit_times, self.was_kept = {}, False

    def note_edit(self, path: str, lines: tuple[str, ...]) -> None:
        """Note what the agent replaced, so that the user's changes are not taken for its own."""
        earlier = self.replaced.get(path)
        every = sorted({*lines, *(earlier or ())}) if lines and earlier != [] else []
        self.replaced[path] = every if sum(map(len, every)) <= _MOST_REPLACED_BYTES else []

    def owe_committed(self, base: str, paths: list[str]) -> None:
        """Owe checks against `base`, for lines that were written and committed in one command."""
        self.owed_checks = _put_first(paths, self.owed_checks)
        self.check_base = base


def all_is_saved() -> bool:
    return not _unsaved


def count_failure(owed: dict[str, int], path: str) -> None:
    """Count a failed try, and in the end give up, lest the work slow every later event."""
    if path in owed:
        owed[path] += 1
        if owed[path] >= _MOST_TRIES:
            del owed[path]


@contextmanager
def opened(git_dir: str, name: str) -> Iterator[Conversation]:
    """Lock and load a conversation, and save it on leaving if the git directory can be written."""
    file = os.path.join(git_dir, "lore", "conversations", _file_name(name))
    with locked(git_dir, "conversations", _LOCK_WAIT_SECONDS):
        conversation = _unsaved.get(file) or _load(file)
        before = json.dumps(vars(conversation))
        yield conversation
        if (after := json.dumps(vars(conversation))) != before:
            try:
                _save(file, after)
            except OSError:
                _unsaved[file] = conversation
                with suppress(OSError):
                    os.remove(file + ".new")


def note_call(common_dir: str, agent: str) -> None:
    """Note that this agent ran the hook in this clone, so that `doctor` can say that it works."""
    folder = os.path.join(common_dir, "lore", "fired")
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        open(os.path.join(folder, agent), "ab").close()
        os.utime(os.path.join(folder, agent))


def last_calls(common_dir: str) -> dict[str, float]:
    """Return when each agent last ran the hook, in seconds since 1970."""
    with suppress(OSError), os.scandir(os.path.join(common_dir, "lore", "fired")) as found:
        return {each.name: each.stat().st_mtime for each in found}
    return {}


def _put_first(paths: list[str], owed: dict[str, int]) -> dict[str, int]:
    merged = dict.fromkeys(paths, 0) | owed
    kept = {*list(merged)[:_MOST_OWED], PROJECT}
    return {path: tries for path, tries in merged.items() if path in kept}


def _file_name(name: str) -> str:
    """Return a safe file name for a conversation, whose id may hold anything."""
    raw = name.encode(errors="backslashreplace")
    return f"{raw[:16].hex()}{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}.json"


def _load(file: str) -> Conversation:
    """Read a conversation. A damaged file, or one of another version, gives a new one."""
    conversation = Conversation()
    with suppress(OSError, ValueError, AttributeError), open(file, "rb") as stream:
        kept = json.load(stream)
        if all(type(kept.get(name)) is type(new) for name, new in vars(conversation).items()):
            vars(conversation).update(kept)
    return conversation


def _save(file: str, content: str) -> None:
    if not os.path.exists(file):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        _prune(os.path.dirname(file))
    # `replace_file` flushes to disk, which can take longer than the rest of the hook.
    with open(file + ".new", "w", encoding="ascii") as stream:
        stream.write(content)
    move_into_place(file + ".new", file)


def _prune(folder: str) -> None:
    oldest = time.time() - _KEPT_SECONDS
    for found in list(os.scandir(folder)):
        with suppress(OSError):
            if found.stat().st_mtime < oldest:
                os.remove(found)
