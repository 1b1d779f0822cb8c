import re
from argparse import ArgumentParser, Namespace

import shtab

from lore.cli.catalogue import COMMANDS
from lore.cli.console import Console
from lore.cli.loading import bare_parser, command_parser
from lore.cli.parser import Parser

_SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def configure(parser: Parser) -> None:
    parser.add_argument("shell", choices=_SHELLS, help="the shell that will load the script")


def run(args: Namespace, console: Console) -> None:
    whole = ArgumentParser("lore", parents=[bare_parser()], add_help=False)
    commands = whole.add_subparsers(dest="command")
    for name, command in COMMANDS.items():
        parent = command_parser(name)
        commands.add_parser(name, help=command.summary, parents=[parent], add_help=False)
    for parser in (whole, *commands.choices.values()):
        for action in parser._actions:
            if action.metavar == "DIR":
                vars(action)["complete"] = shtab.DIRECTORY
            elif re.search("TARGET|FILE|PATH|GLOB", str(action.metavar)):
                vars(action)["complete"] = shtab.FILE
    script = shtab.complete(whole, args.shell) + "\n"
    console.show(lambda: {"shell": args.shell, "script": script}, lambda style: script)
