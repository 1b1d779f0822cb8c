"""`context`, and the commands that show one kind of its trailers."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.filter_flags import add_filter_flags, read_filters
from lore.cli.parser import Parser
from lore.features.read.listing import context
from lore.features.read.listing_output import listing_document, listing_text
from lore.formats.records.vocabulary import KEYS

_VIEWS = {
    "context": (None, "decisions"),
    "constraints": (("Constraint",), "constraints"),
    "rejected": (("Rejected",), "rejections"),
    "directives": (("Directive",), "directives"),
    "tested": (("Tested", "Not-tested"), "tests"),
}


def configure(parser: Parser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a file, a folder, a glob, FILE:N[-M] or FILE::NAME",
    )
    parser.add_argument(
        "--follow", action="store_true", help="also show the records that these refer to"
    )
    add_filter_flags(parser, "all", "scope", "author", "since", "limit", "max_commits")


def run(args: Namespace, console: Console) -> None:
    command = "tested" if args.command == "coverage" else args.command
    keys, noun = _VIEWS[command]
    found = console.ask(
        lambda memory: context(memory, args.target, read_filters(args), args.follow)
    )
    console.show(
        lambda: listing_document(command, found, keys or KEYS),
        lambda style: listing_text(found, style, keys, noun),
        found.warnings,
    )
