"""Build the parser of one command, importing only that command."""

from importlib import import_module

from lore import __version__
from lore.cli.catalogue import COMMANDS, command_list
from lore.cli.parser import Parser, add_common_flags
from lore.errors import LoreError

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
    module = import_module(f"lore.cli.commands.{command.module}")
    parser = Parser(f"lore {name}", command.summary + ".")
    parser.epilog = f"example:\n  lore {command.example}"
    module.configure(parser)
    parser.set_defaults(run=module.run)
    add_common_flags(parser, command.formats)
    return parser


def bare_parser() -> Parser:
    """Return the parser for `lore` with no command."""
    parser = Parser("lore", f"{_SUMMARY}\n{command_list()}")
    parser.usage = "lore [--json] [-C DIR] COMMAND [...]"
    parser.add_argument("-V", "--version", action="version", version=__version__)
    add_common_flags(parser)
    return parser
