"""Without flags, `main` skips this module and calls `run_hook` directly."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.hooks.run import run_hook


def configure(parser: Parser) -> None:
    """The event names the platform, so there is nothing to choose."""


def run(args: Namespace, console: Console) -> None:
    run_hook(console.folder)
