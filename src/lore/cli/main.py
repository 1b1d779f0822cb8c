"""Find the command, run it, and turn whatever goes wrong into one message."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from lore.errors import LoreError, describe_os_error, library_error

if TYPE_CHECKING:
    from lore.cli.console import Console

# These are the exit codes that a shell reports after SIGINT and SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words == ["hook"]:
        # The hook runs at each step of an agent, so it skips loading the parser and console.
        from lore.agents.hook import answer_on_stdio

        answer_on_stdio()
    from lore.cli.console import Console

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    console = Console()
    try:
        return _run(words.copy(), console)
    except LoreError as error:
        return _fail(error, words, console)
    except ImportError as error:
        return _fail(library_error(error), words, console)
    except BrokenPipeError:
        # Python flushes stdout again at exit, which would raise a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        return _fail(LoreError(describe_os_error(error)), words, console)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        console.end_progress()


def _fail(error: LoreError, words: list[str], console: "Console") -> int:
    name = _take_command(words)
    if name == "hook":
        # A mistyped flag in an agent's settings must not block the agent.
        error.exit_code = 0
    elif name == "history":
        from lore.cli.lookup import exit_code

        error.exit_code = exit_code(error)
    return console.fail(error)


def _run(words: list[str], console: "Console") -> int:
    if words[1:] and words[0] in ("brief", "query") and not any(w[:1] == "-" for w in words):
        # With no flag there is nothing to parse, and building a parser takes a tenth of the call.
        import_module(f"lore.cli.{words[0]}").run_plain(words[1:], console)
        return 0
    from argparse import Namespace

    from lore.cli.parser import bare_parser, command_parser

    # The format is detected before parsing, so that a usage error is printed as JSON too.
    flags = list(takewhile(lambda word: word != "--", words))
    if {"--json", "--format=json"} & set(flags) or ("--format", "json") in pairwise(flags):
        console.format = "json"
    name = _take_command(words)
    if name == "help":
        name, words = _take_command(words), ["--help"]
    parser = bare_parser() if name is None else command_parser(name)
    # Intermixed parsing loses a `--`, and plain parsing cannot resume a list after a flag.
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    args = parse(words, Namespace(command=name))
    console.format = args.format
    console.allows_colour = not args.no_color
    console.folder = os.path.join(".", *args.folders or ())
    if name is None:
        from lore.cli import setup

        setup.run_overview(console)
        return 0
    code: int | None = args.run(args, console)
    return code or 0


def _take_command(words: list[str]) -> str | None:
    """Remove and return the first word that is no flag. The flags before it then apply to it."""
    for position, (before, word) in enumerate(pairwise(["", *words])):
        if not word.startswith("-") and before not in ("-C", "--format"):
            return words.pop(position)
    return None
