from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.review.output import review_document, review_markdown
from lore.features.review.review import review


def configure(parser: Parser) -> None:
    parser.add_argument(
        "base", nargs="?", metavar="BASE", help="origin's default branch, else main or master"
    )


def run(args: Namespace, console: Console) -> int:
    found = review(console.session, args.base)
    console.show(lambda: review_document(found), lambda _: review_markdown(found), found.warnings)
    return 0 if found.passed else 1
