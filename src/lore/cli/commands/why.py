from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.read.listing_output import why_document, why_text
from lore.features.read.why import why


def configure(parser: Parser) -> None:
    parser.add_argument(
        "target", metavar="FILE:N[-M]", help="a line, a range, a whole file or FILE::NAME"
    )


def run(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: why(memory, args.target))
    console.show_result(found, why_document, why_text)
