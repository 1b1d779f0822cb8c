"""Print a command's results, warnings and progress, and read its JSON input."""

import os
import select
import sys
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from lore.errors import LoreError
from lore.text.json_input import LARGEST_INPUT, parse_json
from lore.text.plain import json_text
from lore.text.screen import defuse, masked, masked_data, screened, without_invisibles
from lore.text.style import Style

if TYPE_CHECKING:
    from rich.status import Status

    from lore.memory.session import Memory, Session
    from lore.record.commit import Committed
    from lore.record.squash import Squash

_SECONDS_BEFORE_PROGRESS = 1.0


class _Result(Protocol):
    @property
    def warnings(self) -> Iterable[str]: ...


T = TypeVar("T")
R = TypeVar("R", bound=_Result)


class Console:
    def __init__(self) -> None:
        self.folder = "."
        # None until a flag or the config chooses.
        self.format: str | None = None
        self.allows_colour = True
        self._started = time.monotonic()
        self._status: Status | None = None

    @cached_property
    def session(self) -> "Session":
        from lore.memory.session import Session

        session = Session(self.folder, self._show_progress)
        self.format = self.format or session.config.output_default_format
        return session

    @property
    def lenient_session(self) -> "Session":
        """Return a session that opens even if the config is broken."""
        from lore.config import Config
        from lore.memory.session import Session

        try:
            return self.session
        except LoreError:
            return Session(self.folder, self._show_progress, Config())

    @property
    def can_ask(self) -> bool:
        return os.isatty(0) and sys.stdout.isatty()

    @property
    def is_interactive(self) -> bool:
        """Whether a person is at the terminal and has not asked for JSON."""
        return self.can_ask and self.format != "json"

    @property
    def style(self) -> Style:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return Style(self.allows_colour and wanted and sys.stdout.isatty())

    def ask(self, query: "Callable[[Memory], T]") -> T:
        return self.session.ask(query)

    def show(
        self,
        document: Callable[[], dict[str, Any] | list[Any]],
        text: Callable[[Style], str],
        warnings: Iterable[str] = (),
    ) -> None:
        """Print a result in the chosen format; only that one is rendered."""
        if self.format == "json":
            output = _as_json(masked_data(document()))
        elif self.format == "sarif":
            # It was masked before it became JSON, which a mask could now break.
            output = text(self.style)
        elif self.style.coloured:
            output = masked(text(self.style))
        else:
            output = screened(text(self.style))
        self._print(output, warnings)

    def show_message(self, done: "Squash") -> None:
        """Print a message that is meant for git. Its credentials were refused, or else allowed."""
        message = without_invisibles(done.message)
        if self.format == "json":
            message = _as_json(masked_data(done._asdict()) | {"message": message})
        self._print(defuse(message) if sys.stdout.isatty() else message, done.warnings)

    def _print(self, output: str, warnings: Iterable[str]) -> None:
        self.end_progress()
        sys.stdout.write(output)
        sys.stdout.flush()
        self.warn(warnings)

    def show_result(
        self, found: R, document: Callable[[R], dict[str, Any]], text: Callable[[R, Style], str]
    ) -> None:
        self.show(lambda: document(found), lambda style: text(found, style), found.warnings)

    def show_commit(self, done: "Committed", verb: str) -> None:
        if done.hook_output:
            print(masked(done.hook_output), file=sys.stderr)
        message = f"{verb} {done.lore_id or 'a plain message'} in commit {done.hash[:7]}"
        document = {"success": True, "message": message, "hash": done.hash}
        ids = {"loreId": done.lore_id, "lore_id": done.lore_id, "warnings": done.warnings}
        ids["hints"] = done.hints
        self.show(lambda: document | ids, lambda style: message + "\n", done.warnings)

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            print(f"lore: warning: {screened(warning)}", file=sys.stderr)

    def fail(self, error: LoreError) -> int:
        self.end_progress()
        if self.format == "json":
            message = {"severity": "error", "field": error.field, "message": str(error)}
            document = {"error": True, "code": error.exit_code, "messages": [message]}
            sys.stderr.write(_as_json(masked_data(document)))
        else:
            print(f"lore: {screened(str(error))}", file=sys.stderr)
        return error.exit_code

    def end_progress(self) -> None:
        if self._status:
            self._status.stop()
            self._status = None

    def _show_progress(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._started < _SECONDS_BEFORE_PROGRESS or not sys.stderr.isatty():
            return
        if self._status is None:
            from rich.console import Console as RichConsole

            self._status = RichConsole(stderr=True, no_color=not self.allows_colour).status("")
            self._status.start()
        self._status.update(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""))


def _as_json(document: dict[str, Any] | list[Any]) -> str:
    # Indenting needs Python's slow encoder, so it is done only for a terminal.
    indent = 2 if sys.stdout.isatty() else None
    whole = document if isinstance(document, list) else {"lore_version": "1.0", **document}
    return json_text(whole, indent)


# A short wait is enough, as a pipe's writer could already write during Python's start-up.
_GRACE_SECONDS = 0.05


def read_json(console: Console, name: str) -> Any:
    """Parse the named JSON file, or standard input if the name is `-`."""
    if name == "-":
        return parse_json(read_stdin(), "standard input")
    with open(os.path.join(console.folder, name), "rb") as file:
        return parse_json(file.read(LARGEST_INPUT + 1), name)


def read_stdin() -> bytes:
    return sys.stdin.buffer.read(LARGEST_INPUT + 1) if sys.stdin else b""


def waiting_input() -> bytes:
    """Return the first piped bytes, without blocking on a pipe that is open but silent."""
    if os.name == "nt" or not sys.stdin or sys.stdin.isatty():
        return b""
    is_ready = select.select([sys.stdin], [], [], _GRACE_SECONDS)[0]
    return os.read(sys.stdin.fileno(), 4096) if is_ready else b""
