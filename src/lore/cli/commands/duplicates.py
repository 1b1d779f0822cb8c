from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.audit.duplicates import duplicates
from lore.features.audit.duplicates_output import duplicates_document, duplicates_text
from lore.text.likeness import NEAR


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        default=NEAR,
        metavar="SHARE",
        help=f"the share of words that two entries must have in common (default {NEAR})",
    )
    parser.add_argument(
        "--candidate", metavar="TEXT", help="show only the entries that resemble this text"
    )


def run(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: duplicates(memory, args.threshold, args.candidate))
    console.show(
        lambda: duplicates_document(found.pairs),
        lambda style: duplicates_text(found.pairs, style, of_candidate=args.candidate is not None),
        found.warnings,
    )
