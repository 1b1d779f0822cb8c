from argparse import Namespace

from lore.cli.console import Console
from lore.cli.filter_flags import add_filter_flags, read_filters
from lore.cli.parser import Parser
from lore.features.read.listing_output import listing_document, listing_text
from lore.features.read.search import Criteria, search
from lore.formats.records.vocabulary import SCALES


def configure(parser: Parser) -> None:
    parser.add_argument("words", nargs="*", metavar="TEXT", help="the same as --text")
    parser.add_argument("--text", help="in the intent, body or trailers, in any letter case")
    for key, levels in SCALES.items():
        parser.add_argument("--" + key.lower(), metavar="LEVEL", help=", ".join(levels))
    parser.add_argument("--has", metavar="KEY", help="only records with this trailer")
    add_filter_flags(parser)


def run(args: Namespace, console: Console) -> None:
    args.text = " ".join(filter(None, [args.text, *args.words])) or None
    criteria = Criteria(*(getattr(args, name) for name in Criteria._fields))
    found = console.ask(lambda memory: search(memory, criteria, read_filters(args)))
    console.show_result(found, lambda listing: listing_document("search", listing), listing_text)
