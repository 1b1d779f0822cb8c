"""Define the command `brief`."""

from argparse import Namespace

from lore.brief.brief import brief, brief_document
from lore.brief.subject import DEFAULT_BUDGET
from lore.cli.console import Console, Parser, whole_number


def configure_brief(parser: Parser) -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="files, folders, globs, FILE:N[-M] or FILE::NAME (default: the whole project)",
    )
    parser.add_argument(
        "--diff",
        nargs="?",
        const="HEAD",
        metavar="BASE",
        help="cover the changes since HEAD, or since this branch left BASE",
    )
    parser.add_argument("--task", metavar="TEXT", help="what you are about to do")
    parser.add_switch("--all", "also show what a brief usually leaves out")
    parser.add_argument(
        "--budget",
        type=whole_number,
        default=DEFAULT_BUDGET,
        metavar="TOKENS",
        help="print at most this many tokens, of 4 bytes each (default: %(default)s)",
    )


def run_brief(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: brief(memory, args.targets, args.diff, args.task, args.budget, args.all)
    )
    console.show(lambda: brief_document(found), lambda style: found.text, found.warnings)
