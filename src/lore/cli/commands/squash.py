from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, add_allow_secret
from lore.features.record.squash import squash


def configure(parser: Parser) -> None:
    parser.add_argument("range", metavar="RANGE", help="the commits, such as main..HEAD")
    parser.add_argument(
        "--intent", metavar="TEXT", help="the subject (default: the newest record's)"
    )
    parser.add_argument(
        "--body", metavar="TEXT", help="the body (default: the records' own bodies)"
    )
    add_allow_secret(parser)


def run(args: Namespace, console: Console) -> None:
    done = squash(console.session, args.range, args.intent, args.body, args.allow_secret)
    console.show_message(done)
