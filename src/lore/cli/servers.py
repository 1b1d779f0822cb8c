"""Define the commands that agents and shells run."""

import os
import re
import signal
from argparse import ArgumentParser, Namespace

import shtab

from lore.agents.hook import answer_on_stdio
from lore.cli.console import Console, Parser
from lore.cli.main import COMMANDS, bare_parser, command_parser

_SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def configure_hook(parser: Parser) -> None:
    """Add no flag, since the event names its platform."""


def run_hook(args: Namespace, console: Console) -> None:
    answer_on_stdio(console.folder)


def configure_mcp(parser: Parser) -> None:
    """Add no flag besides the common ones."""


def run_mcp(args: Namespace, console: Console) -> None:
    from lore.mcp.server import Server

    if os.isatty(0):
        console.warn(["waiting for an MCP client; run `lore setup AGENT` to connect your agent"])
    # The SDK's own handler would wait for another line of input. Writes survive a kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Server(os.path.abspath(console.folder)).run()


def configure_completion(parser: Parser) -> None:
    parser.add_argument("shell", choices=_SHELLS, help="the shell that will load the script")


def run_completion(args: Namespace, console: Console) -> None:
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
