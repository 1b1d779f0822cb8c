"""`brief`."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.features.brief.brief import brief, brief_document
from lore.features.brief.request import DEFAULT_BUDGET


def configure(parser: Parser) -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="files, folders, globs, FILE:N[-M] or FILE::NAME; none for the whole project",
    )
    parser.add_argument(
        "--diff",
        nargs="?",
        const="HEAD",
        metavar="BASE",
        help="the files changed since HEAD, or since this branch left BASE",
    )
    parser.add_argument("--task", metavar="TEXT", help="what you are about to do")
    parser.add_argument(
        "--all", action="store_true", help="rank everything in force, one-off remarks too"
    )
    parser.add_argument(
        "--budget",
        type=whole_number,
        default=DEFAULT_BUDGET,
        metavar="TOKENS",
        help="the most to print, at 4 bytes a token (%(default)s)",
    )


def run(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: brief(memory, args.targets, args.diff, args.task, args.budget, args.all)
    )
    console.show(lambda: brief_document(found), lambda style: found.text, found.warnings)
