"""Answer one event of an agent: read it, note what is owed, gather findings, and tell the news."""

import gc
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from lore.agents.conversation import note_call
from lore.agents.events import notice, read_event, reply
from lore.agents.owed import note_what_is_owed, repository_of
from lore.errors import LoreError, NoRepositoryError, library_error
from lore.git.repo import is_switched_off
from lore.text.plain import one_line

if TYPE_CHECKING:
    from lore.agents.findings import Findings

# A hook has 2 seconds. The rest is for starting Python and saving the conversation.
_SECONDS = "1.5"
# An event may quote a whole file, before and after its edit.
_LARGEST_EVENT = 32 << 20


def answer_on_stdio(folder: str = ".") -> NoReturn:
    """Answer the event on stdin, and exit with 0 whatever happens.

    Another code can block the agent, or show an error at every step.
    """
    gc.disable()
    try:
        _Call(folder).run()
    except NoRepositoryError:
        pass
    except (LoreError, OSError) as error:
        _warn(str(error))
    except ImportError as error:
        _warn(str(library_error(error)))
    except Exception as error:
        _warn(f"unexpected {error!r}")
    finally:
        # An ordinary exit would wait for work that ran out of time.
        os._exit(0)


class _Call:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._deadline = time.monotonic() + _allowed_seconds()
        self._findings: Findings | None = None

    def run(self) -> None:
        """Prepare the answer until the deadline, and then give as much of it as there is."""
        is_in_time = _run_until(self._deadline, self._prepare)
        if not is_in_time:
            _warn("the memory is still being read; what is missing comes with a later event")
        if not (findings := self._findings):
            return
        from lore.agents.news import sync_notice, tell

        if findings.unfinished or not is_in_time:
            findings.continue_in_background()
        else:
            findings.read_ahead()
        answer = ""
        if text := tell(findings):
            answer = reply(findings.event, text)
        elif text := sync_notice(findings):
            answer = notice(text)
        for problem in findings.problems:
            _warn(problem)
        if answer:
            sys.stdout.buffer.write(answer.encode(errors="replace"))
            sys.stdout.buffer.flush()

    def _prepare(self) -> None:
        event = read_event(_read_stdin())
        if not event:
            return
        folder = os.path.join(self._folder, event.folder)
        repo = repository_of(event, folder)
        if is_switched_off(repo):
            return
        if event.is_agent_known:
            note_call(repo.common_dir, event.agent)
        known = note_what_is_owed(event, repo, folder)
        if not known:
            return
        # Most events owe nothing, and so need not load the index and the briefs.
        from lore.agents.findings import Findings

        self._findings = Findings(event, repo, known, self._deadline)
        self._findings.gather()


def _allowed_seconds() -> float:
    given = os.environ.get("LORE_HOOK_SECONDS") or _SECONDS
    try:
        return float(given)
    except ValueError:
        raise LoreError(f"LORE_HOOK_SECONDS must be a number, not {given!r}") from None


def _run_until(deadline: float, work: Callable[[], None]) -> bool:
    """Say whether the work ended by that `time.monotonic()`. If not, it goes on until the exit."""
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(deadline - time.monotonic())
    has_ended = not thread.is_alive()
    if errors:
        raise errors[0]
    return has_ended


def _read_stdin() -> bytes:
    if os.isatty(0):
        hint = "see `lore setup --help`"
        raise LoreError("an agent runs this with its event on stdin", hint=hint)
    chunks, size = [], 0
    # An event that is too large is still read to its end, or the agent's write would fail.
    while chunk := os.read(0, 1 << 16):
        size += len(chunk)
        if size <= _LARGEST_EVENT:
            chunks.append(chunk)
    if size > _LARGEST_EVENT:
        raise LoreError("the event is over the limit of 32 MiB")
    return b"".join(chunks)


def _warn(problem: str) -> None:
    with suppress(OSError):
        os.write(2, f"lore hook: {one_line(problem)[:1000]}\n".encode(errors="replace"))
