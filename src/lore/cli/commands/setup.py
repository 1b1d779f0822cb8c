"""`setup`."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.setup.setup import setup
from lore.features.setup.setup_output import setup_document, setup_text
from lore.formats.platforms.agent_files import AGENT_FILES


def configure(parser: Parser) -> None:
    parser.add_argument(
        "agents", nargs="+", metavar="AGENT", help=f"any of {', '.join(AGENT_FILES)}"
    )
    parser.add_argument("--uninstall", action="store_true", help="remove only what lore added")
    parser.add_argument(
        "--dry-run", action="store_true", help="show what would change, and write nothing"
    )


def run(args: Namespace, console: Console) -> None:
    done = setup(console.session, args.agents, uninstall=args.uninstall, dry_run=args.dry_run)
    console.show(lambda: setup_document(done), lambda style: setup_text(done), done.warnings)
