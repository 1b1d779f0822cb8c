"""List the commands, run the chosen one, and turn whatever goes wrong into one message."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise, takewhile
from typing import NamedTuple

from lore import __version__, errors
from lore.cli.console import Console, Parser
from lore.errors import LoreError, describe_os_error, library_error
from lore.text.plain import nearest

_SUMMARY = "lore warns when you undo a fix, keeps a correction, and enforces it for every agent."
# These are the exit codes that a shell reports after SIGINT and SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141
# `history` has the exit codes of the tool that it replaces. A class comes before its base class.
_HISTORY_EXIT_CODES = {
    errors.UnknownEntryError: 3,
    errors.NoRepositoryError: 4,
    errors.GitMissingError: 5,
    errors.UnknownScopeError: 6,
    errors.GitError: 7,
    LoreError: 2,
}


class Command(NamedTuple):
    # `MODULE:NAME` stands for `configure_NAME` and `run_NAME` in that module of this package.
    code: str
    summary: str
    example: str
    # The output formats that it offers besides text and JSON.
    formats: tuple[str, ...] = ()


_EVERYDAY = "Everyday commands"
GROUPS = {
    _EVERYDAY: {
        "brief": Command(
            "brief:brief", "Show what to know before you change a file", "brief src/auth.py"
        ),
        "query": Command(
            "query:query", "Ask the project's memory a question", "query 'why SQLite?'"
        ),
        "setup": Command(
            "setup:setup", "Let your coding agent get briefs by itself", "setup claude"
        ),
        "add": Command(
            "bank:add",
            "Write down a rule, with a check if you like",
            "add 'Never log tokens' --pin",
        ),
        "check": Command(
            "check:check",
            "Find the new lines that break a rule",
            "check --staged",
            ("sarif", "github"),
        ),
        "learn": Command(
            "learn:learn",
            "Have your agent turn guides and reviews into rules",
            "learn --reviews comments.json",
        ),
        "review": Command(
            "audit:review",
            "Review a branch against the project's rules",
            "review main",
            ("markdown", "sarif", "github"),
        ),
        "why": Command(
            "history:why", "Show the commits behind some lines", "why src/auth.py:10-24"
        ),
        "retire": Command(
            "record:retire",
            "Withdraw a rule, or dismiss a line that misleads",
            "retire a1b2c3d4.2 --reason 'Limit lifted'",
        ),
        "doctor": Command(
            "setup:doctor", "Find faults in the memory and the set-up", "doctor --fix"
        ),
    },
    "Look something up": {
        "context": Command(
            "listing:context", "List every decision in force for a path", "context src/auth/"
        ),
        "constraints": Command(
            "listing:context", "List the constraints for a path", "constraints src/auth.py"
        ),
        "rejected": Command(
            "listing:context", "List what was rejected for a path", "rejected 'src/*.py'"
        ),
        "directives": Command(
            "listing:context", "List the instructions left for a path", "directives src/auth.py"
        ),
        "tested": Command(
            "listing:context", "List what was and was not tested for a path", "tested src/auth.py"
        ),
        "coverage": Command("listing:context", "Do the same as `tested`", "coverage src/auth.py"),
        "search": Command(
            "listing:search", "Find records by their text or trailers", "search --text retry"
        ),
        "log": Command("listing:log", "List every record, withdrawn ones too", "log --limit 5"),
        "trace": Command(
            "history:trace",
            "Follow the references to and from a record",
            "trace a1b2c3d4",
            ("mermaid",),
        ),
        "history": Command("history:history", "Show the commits behind an entry", "history 7c19"),
        "report": Command("audit:report", "Write one HTML page for the team", "report --open"),
    },
    "Enforce rules": {
        "hooks": Command(
            "validate:hooks", "Install or remove the commit hook", "hooks install --check"
        ),
        "audit": Command(
            "audit:audit", "Find entries that no longer fit the code", "audit --fail-on conflict"
        ),
    },
    "Record decisions in commits": {
        "commit": Command(
            "record:commit",
            "Commit what is staged, with a record of why",
            "commit --intent 'Refresh on demand' --rejected 'A timer | it races'",
        ),
        "squash": Command(
            "record:squash", "Write a squash message that keeps the records", "squash main..HEAD"
        ),
        "validate": Command(
            "validate:validate", "Check the records in some commits", "validate main..HEAD"
        ),
        "stale": Command(
            "audit:stale", "List records that may be out of date", "stale --older-than 1y"
        ),
    },
    "Keep the bank in .lore/": {
        "init": Command(
            "init:init", "Draft a bank from the project's files", "init --agents claude"
        ),
        "edit": Command(
            "bank:edit", "Change an entry and keep its id", "edit 7c19 --paths 'src/**'"
        ),
        "list": Command("bank:list", "List every entry, withdrawn ones too", "list --layer conv"),
        "verify": Command("bank:verify", "Confirm that entries still hold", "verify 7c19 b1e8"),
        "sync": Command(
            "bank:sync", "Propose entries from recent changes", "sync --reply 'accept all'"
        ),
        "duplicates": Command(
            "audit:duplicates", "Find entries that repeat or contradict others", "duplicates"
        ),
        "compress": Command("bank:compress", "Write a summary of the bank", "compress --check"),
        "mirror": Command(
            "bank:mirror", "Point agents' rule files at the memory", "mirror --takeover"
        ),
        "id": Command("bank:id", "Print the hash that ends an entry's id", "id 'Never log tokens'"),
    },
    "For agents and shells": {
        "hook": Command("servers:hook", "Answer an agent's event on stdin", "hook < event.json"),
        "mcp": Command("servers:mcp", "Serve the memory over MCP on stdio", "mcp"),
        "completion": Command(
            "servers:completion", "Print a shell's completion script", "completion bash"
        ),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The format is detected before parsing, so that a usage error is printed as JSON too.
    console = Console("json" if _asks_for_json(words) else None)
    name, words = _split_command(words)
    try:
        return _run(name, words, console)
    except LoreError as error:
        return _fail(error, name, console)
    except ImportError as error:
        return _fail(library_error(error), name, console)
    except BrokenPipeError:
        # Python flushes stdout again at exit, which would raise a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        return _fail(LoreError(describe_os_error(error)), name, console)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        console.end_progress()


def command_parser(name: str) -> Parser:
    """Return a command's parser. Only the module of that command is imported."""
    if name not in COMMANDS:
        raise LoreError(f"there is no command {name!r}", hint=_hint_for(name), field="command")
    command = COMMANDS[name]
    module_name, function = command.code.split(":")
    module = import_module(f"lore.cli.{module_name}")
    parser = Parser(f"lore {name}", command.summary + ".")
    parser.epilog = f"example:\n  lore {command.example}"
    getattr(module, f"configure_{function}")(parser)
    parser.set_defaults(run=getattr(module, f"run_{function}"))
    parser.add_common_flags(command.formats)
    return parser


def bare_parser(shows_all: bool = False) -> Parser:
    """Return the parser for `lore` with no command. Its help lists the everyday ones, or all."""
    lines = [_SUMMARY]
    for title in GROUPS if shows_all else [_EVERYDAY]:
        group = GROUPS[title].items()
        lines += ["", f"{title}:", *(f"  {name:<13}{each.summary}" for name, each in group)]
    lines += ["", "`lore COMMAND --help` gives a command's flags and an example."]
    lines += [] if shows_all else ["`lore --help --all` lists the other commands."]
    parser = Parser("lore", "\n".join(lines))
    parser.usage = "lore [--json] [-C DIR] COMMAND [...]"
    parser.add_argument("-V", "--version", action="version", version=__version__)
    parser.add_common_flags()
    return parser


def _run(name: str | None, words: list[str], console: Console) -> int:
    shows_all = "--all" in words
    if name == "help":
        name, words = _split_command(words)[0], ["--help"]
    parser = bare_parser(shows_all) if name is None else command_parser(name)
    # Intermixed parsing loses a `--`, and plain parsing cannot resume a list after a flag.
    parse = parser.parse_args if "--" in words else parser.parse_intermixed_args
    args = parse(words, Namespace(command=name))
    console.format = args.format
    console.allows_colour = not args.no_color
    console.folder = os.path.join(".", *args.folders or ())
    run = args.run if name else import_module("lore.cli.setup").run_overview
    return run(args, console) or 0


def _asks_for_json(words: list[str]) -> bool:
    flags = list(takewhile(lambda word: word != "--", words))
    return "--json" in flags or "--format=json" in flags or ("--format", "json") in pairwise(flags)


def _split_command(words: list[str]) -> tuple[str | None, list[str]]:
    """Return the first word that is no flag, and the other words. Flags before it apply to it."""
    for position, (before, word) in enumerate(pairwise(["", *words])):
        if not word.startswith("-") and before not in ("-C", "--format"):
            return word, words[:position] + words[position + 1 :]
    return None, words


def _hint_for(unknown: str) -> str:
    if unknown == "status":
        return "`lore` alone shows how the memory stands"
    near = nearest(unknown.lower(), COMMANDS)
    return f"did you mean `lore {near[0]}`?" if near else "see `lore --help --all`"


def _fail(error: LoreError, name: str | None, console: Console) -> int:
    if name == "hook":
        # A mistyped flag in an agent's settings must not block the agent.
        error.exit_code = 0
    elif name == "history":
        codes = (code for kind, code in _HISTORY_EXIT_CODES.items() if isinstance(error, kind))
        error.exit_code = next(codes)
    console.show_error(error)
    return error.exit_code
