"""What a command is given to talk to its user: a parser of arguments, and a console."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

from lore.config import Config
from lore.errors import LoreError
from lore.memory.session import Memory, Session
from lore.text.plain import Document, json_text, nearest
from lore.text.screen import masked, masked_data, screened
from lore.text.style import Style

if TYPE_CHECKING:
    from rich.status import Status

_SECONDS_BEFORE_PROGRESS = 1.0


class _Result(Protocol):
    @property
    def warnings(self) -> Iterable[str]: ...


T = TypeVar("T")
R = TypeVar("R", bound=_Result)


class Parser(argparse.ArgumentParser):
    """Parses a command's arguments, and raises a `LoreError` with a hint for a slip."""

    def __init__(self, prog: str, description: str) -> None:
        layout = partial(argparse.RawDescriptionHelpFormatter, width=100, max_help_position=30)
        super().__init__(prog, description=description, formatter_class=layout, allow_abbrev=False)

    def add_switch(self, flag: str, help: str) -> None:
        self.add_argument(flag, action="store_true", help=help)

    def add_number(self, flag: str, help: str, default: int | None = None) -> None:
        self.add_argument(flag, type=whole_number, default=default, metavar="N", help=help)

    def add_allow_secret(self) -> None:
        self.add_switch("--allow-secret", "write text that only looks like a credential")

    def add_common_flags(self, formats: tuple[str, ...] = ()) -> None:
        """Add the flags of every command. `formats` are offered besides text and JSON."""
        group = self.add_argument_group("in every command")
        group.add_argument(
            "--json",
            dest="format",
            action="store_const",
            const="json",
            help="the same as --format json",
        )
        group.add_argument(
            "--format", choices=("text", "json", *formats), help="the form of the output"
        )
        group.add_argument("--no-color", action="store_true", help="never use colour")
        group.add_argument(
            "-C", dest="folders", action="append", metavar="DIR", help="run as if started in DIR"
        )

    def error(self, message: str) -> NoReturn:
        raise LoreError(message, hint=self._hint(message) or f"see `{self.prog} --help`")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        sys.stdout.flush()
        super().exit(status, message)

    def _hint(self, message: str) -> str | None:
        _, is_extra, words = message.partition("unrecognized arguments: ")
        if not is_extra:
            return None
        flags = [word.partition("=")[0] for word in words.split() if word.startswith("-")]
        if not flags:
            return f"put quotes around a text of several words, or see `{self.prog} --help`"
        near = nearest(flags[0], self._option_string_actions, cutoff=0.7)
        return f"did you mean {near[0]}?" if near else None


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number") from None


class Console:
    """Opens the session of one command, and prints its results, warnings and progress."""

    def __init__(self, format: str | None) -> None:
        self.folder = "."
        # None until a flag or the config chooses.
        self.format = format
        self.allows_colour = True
        self._started = time.monotonic()
        self._status: Status | None = None

    @cached_property
    def session(self) -> Session:
        session = Session(self.folder, self._show_progress)
        self.format = self.format or session.config.output_default_format
        return session

    @property
    def lenient_session(self) -> Session:
        """Return a session that opens even if the config is broken."""
        try:
            return self.session
        except LoreError:
            return Session(self.folder, self._show_progress, Config())

    @property
    def can_ask(self) -> bool:
        return os.isatty(0) and sys.stdout.isatty()

    @property
    def is_interactive(self) -> bool:
        """Say whether a person is at the terminal and has not asked for JSON."""
        return self.can_ask and self.format != "json"

    @property
    def style(self) -> Style:
        wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return Style(self.allows_colour and wanted and sys.stdout.isatty())

    def ask(self, query: Callable[[Memory], T]) -> T:
        return self.session.ask(query)

    def show(
        self,
        document: Callable[[], Document | list[Any]],
        text: Callable[[Style], str],
        warnings: Iterable[str] = (),
    ) -> None:
        """Print a result in the chosen format; only that one is rendered."""
        if self.format == "json":
            output = json_output(masked_data(document()))
        elif self.format == "sarif":
            # It was masked before it became JSON, which a mask could now break.
            output = text(self.style)
        elif self.style.coloured:
            output = masked(text(self.style))
        else:
            output = screened(text(self.style))
        self.write(output, warnings)

    def show_result(
        self, found: R, document: Callable[[R], Document], text: Callable[[R, Style], str]
    ) -> None:
        self.show(lambda: document(found), lambda style: text(found, style), found.warnings)

    def show_error(self, error: LoreError) -> None:
        self.end_progress()
        if self.format == "json":
            message = {"severity": "error", "field": error.field, "message": str(error)}
            document = {"error": True, "code": error.exit_code, "messages": [message]}
            sys.stderr.write(json_output(masked_data(document)))
        else:
            print(f"lore: {screened(str(error))}", file=sys.stderr)

    def write(self, output: str, warnings: Iterable[str]) -> None:
        """Print an output exactly as it is. The caller must have screened it."""
        self.end_progress()
        sys.stdout.write(output)
        sys.stdout.flush()
        self.warn(warnings)

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            print(f"lore: warning: {screened(warning)}", file=sys.stderr)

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


def json_output(document: Document | list[Any]) -> str:
    """Return a document as a command prints it, with the version of the format."""
    # Indenting needs Python's slow encoder, so it is done only for a terminal.
    indent = 2 if sys.stdout.isatty() else None
    whole = document if isinstance(document, list) else {"lore_version": "1.0", **document}
    return json_text(whole, indent)
