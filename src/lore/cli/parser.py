"""List the commands, and build the parser of the one that was chosen."""

import argparse
import sys
from argparse import Namespace
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from lore import __version__
from lore.errors import LoreError
from lore.memory.filters import Filters


class Command(NamedTuple):
    # `MODULE:NAME` stands for `configure_NAME` and `run_NAME` in that module of this package.
    code: str
    summary: str
    example: str
    # The output formats that it offers besides text and JSON.
    formats: tuple[str, ...] = ()


GROUPS = {
    "Start with these": {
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
    },
    "Look something up": {
        "why": Command(
            "lookup:why", "Show the commits and records behind some lines", "why src/auth.py:10-24"
        ),
        "context": Command(
            "lookup:context", "List every decision in force for a path", "context src/auth/"
        ),
        "constraints": Command(
            "lookup:context", "List the constraints for a path", "constraints src/auth.py"
        ),
        "rejected": Command(
            "lookup:context", "List what was rejected for a path", "rejected 'src/*.py'"
        ),
        "directives": Command(
            "lookup:context", "List the instructions left for a path", "directives src/auth.py"
        ),
        "tested": Command(
            "lookup:context", "List what was and was not tested for a path", "tested src/auth.py"
        ),
        "coverage": Command("lookup:context", "Do the same as `tested`", "coverage src/auth.py"),
        "search": Command(
            "lookup:search", "Find records by their text or trailers", "search --text retry"
        ),
        "log": Command("lookup:log", "List every record, withdrawn ones too", "log --limit 5"),
        "trace": Command(
            "lookup:trace",
            "Follow the references to and from a record",
            "trace a1b2c3d4",
            ("mermaid",),
        ),
        "history": Command("lookup:history", "Show the commits behind an entry", "history 7c19"),
        "report": Command("audit:report", "Write one HTML page for the team", "report --open"),
    },
    "Enforce rules": {
        "review": Command(
            "audit:review",
            "Review a branch against the project's rules",
            "review main",
            ("markdown", "sarif", "github"),
        ),
        "hooks": Command(
            "validate:hooks", "Install or remove the commit hook", "hooks install --check"
        ),
        "audit": Command(
            "audit:audit", "Find entries that no longer fit the code", "audit --fail-on conflict"
        ),
        "doctor": Command(
            "setup:doctor", "Find faults in the memory and the set-up", "doctor --fix"
        ),
    },
    "Record decisions in commits": {
        "commit": Command(
            "record:commit",
            "Commit what is staged, with a record of why",
            "commit --intent 'Refresh on demand' --rejected 'A timer | it races'",
        ),
        "retire": Command(
            "record:retire",
            "Withdraw a record, one of its lines, or an entry",
            "retire a1b2c3d4.2 --reason 'Limit lifted'",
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
            "sync:sync", "Propose entries from recent changes", "sync --reply 'accept all'"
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


def command_list() -> str:
    lines = []
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<13}{each.summary}" for name, each in group.items())]
    return "\n".join([*lines, "", "`lore COMMAND --help` gives a command's flags and an example."])


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # With a width given, argparse does not import shutil and its compression modules.
        super().__init__(prog, width=100, max_help_position=30)


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str) -> None:
        super().__init__(
            prog, description=description, formatter_class=_Formatter, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise LoreError(message, hint=self._hint(message) or f"see `{self.prog} --help`")

    def _hint(self, message: str) -> str | None:
        from difflib import get_close_matches

        _, is_extra, words = message.partition("unrecognized arguments: ")
        if not is_extra:
            return None
        flags = [word.partition("=")[0] for word in words.split() if word.startswith("-")]
        if not flags:
            return f"put quotes around a text of several words, or see `{self.prog} --help`"
        near = get_close_matches(flags[0], self._option_string_actions, n=1, cutoff=0.7)
        return f"did you mean {near[0]}?" if near else None

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        sys.stdout.flush()
        super().exit(status, message)


def add_common_flags(parser: Parser, formats: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("in every command")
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


def add_allow_secret(parser: Parser) -> None:
    parser.add_argument(
        "--allow-secret", action="store_true", help="write text that only looks like a credential"
    )


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number") from None


_SUMMARY = "Before you change a file, lore says which rules hold there and what was rejected."


def command_parser(name: str) -> Parser:
    if name not in COMMANDS:
        from difflib import get_close_matches

        near = get_close_matches(name.lower(), COMMANDS, n=1)
        hint = f"did you mean `lore {near[0]}`?" if near else "see `lore --help`"
        if name == "status":
            hint = "`lore` alone shows how the memory stands"
        raise LoreError(f"there is no command {name!r}", hint=hint, field="command")
    command = COMMANDS[name]
    module_name, function = command.code.split(":")
    module = import_module(f"lore.cli.{module_name}")
    parser = Parser(f"lore {name}", command.summary + ".")
    parser.epilog = f"example:\n  lore {command.example}"
    getattr(module, f"configure_{function}")(parser)
    parser.set_defaults(run=getattr(module, f"run_{function}"))
    add_common_flags(parser, command.formats)
    return parser


def bare_parser() -> Parser:
    """Return the parser for `lore` with no command."""
    parser = Parser("lore", f"{_SUMMARY}\n{command_list()}")
    parser.usage = "lore [--json] [-C DIR] COMMAND [...]"
    parser.add_argument("-V", "--version", action="version", version=__version__)
    add_common_flags(parser)
    return parser


_FLAGS: dict[str, dict[str, Any]] = {
    "all": {"action": "store_true", "help": "also what was superseded, reverted or retired"},
    "scope": {"metavar": "NAME", "help": "only this conventional-commit scope"},
    "author": {"metavar": "EMAIL", "help": "only authors whose e-mail contains this"},
    "since": {"metavar": "DATE|REF", "help": "only from this day on, or after this commit"},
    "until": {"metavar": "DATE|REF", "help": "only before this day, or up to this commit"},
    "limit": {"type": whole_number, "metavar": "N", "help": "at most N results"},
    "max_commits": {"type": whole_number, "metavar": "N", "help": "only the newest N commits"},
}


def add_filter_flags(parser: Parser, *names: str) -> None:
    for name in names or _FLAGS:
        parser.add_argument("--" + name.replace("_", "-"), **_FLAGS[name])


def read_filters(args: Namespace) -> Filters:
    return Filters(**{name: value for name, value in vars(args).items() if name in _FLAGS})
