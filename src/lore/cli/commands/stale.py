from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.features.audit.stale import stale
from lore.features.audit.stale_entries import DEFAULT_DAYS
from lore.features.audit.stale_output import stale_document, stale_text


def configure(parser: Parser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a file, a folder or a glob")
    parser.add_argument(
        "--days",
        type=whole_number,
        default=DEFAULT_DAYS,
        metavar="N",
        help=f"list entries not verified for more than N days (default {DEFAULT_DAYS})",
    )
    group = parser.add_argument_group("signals (all of them, unless you name some)")
    group.add_argument("--older-than", metavar="SPAN", help="older than 30d, 2w, 6m, 1y, ...")
    group.add_argument(
        "--drift",
        type=whole_number,
        metavar="N",
        help="more than N commits since to one of its files",
    )
    group.add_argument("--low-confidence", action="store_true", help="recorded with low confidence")


def run(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: stale(
            memory, args.target, args.older_than, args.drift, args.low_confidence, args.days
        )
    )
    console.show_result(found, stale_document, stale_text)
