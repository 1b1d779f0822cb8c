import os
import signal
from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser


def configure(parser: Parser) -> None:
    """It takes only the common flags."""


def run(args: Namespace, console: Console) -> None:
    from lore.mcp.server import Server

    if os.isatty(0):
        console.warn(["waiting for an MCP client; run `lore setup AGENT` to connect your agent"])
    # The SDK's own handler would wait for another line of input. Writes survive a kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Server(os.path.abspath(console.folder)).run()
