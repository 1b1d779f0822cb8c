from argparse import Namespace

from lore.cli.console import Console
from lore.cli.filter_flags import add_filter_flags, read_filters
from lore.cli.parser import Parser
from lore.features.read.listing import log
from lore.features.read.listing_output import listing_document, listing_text


def configure(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files or folders")
    add_filter_flags(parser, "since", "limit", "max_commits")


def run(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: log(memory, args.paths, read_filters(args)))
    console.show_result(found, lambda listing: listing_document("log", listing), listing_text)
