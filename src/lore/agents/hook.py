"""One run of `lore hook`: an event in, at most one answer out, and never a failure."""

import gc
import os
import sys
import time
from contextlib import suppress
from typing import NoReturn

from lore.agents.answer import before
from lore.agents.events import read_event, reply
from lore.errors import LoreError, NoRepositoryError, library_error
from lore.text.plain import one_line

# A hook has 2 seconds. The rest is for starting Python and saving the conversation.
_SECONDS = 1.5
# An event may quote a whole file, before and after its edit.
_LARGEST_EVENT = 32 << 20


def answer_on_stdio(folder: str = ".") -> NoReturn:
    """Exits with 0: another code can block the agent, or show an error at every step."""
    deadline = time.monotonic() + _SECONDS
    gc.disable()
    try:
        if event := read_event(before(deadline, _read_stdin)):
            from lore.agents.answer import answer

            if text := answer(event, folder, deadline, _warn):
                sys.stdout.buffer.write(reply(event, text).encode(errors="replace"))
                sys.stdout.buffer.flush()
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


def _read_stdin() -> bytes:
    if os.isatty(0):
        raise LoreError(
            "an agent runs this with its event on stdin", hint="see `lore setup --help`"
        )
    chunks, size = [], 0
    # Read to the end even so, or the agent's write fails.
    while chunk := os.read(0, 1 << 16):
        if (size := size + len(chunk)) <= _LARGEST_EVENT:
            chunks.append(chunk)
    if size > _LARGEST_EVENT:
        raise LoreError("the event is over the limit of 32 MiB")
    return b"".join(chunks)


def _warn(problem: str) -> None:
    with suppress(OSError):
        os.write(2, f"lore hook: {one_line(problem)[:1000]}\n".encode(errors="replace"))
