"""Define the command `brief`."""

from typing import TYPE_CHECKING, Any

from lore.brief.brief import brief, brief_document
from lore.brief.subject import DEFAULT_BUDGET
from lore.cli.console import Console

if TYPE_CHECKING:
    from argparse import Namespace

    from lore.cli.parser import Parser


def configure_brief(parser: "Parser") -> None:
    from lore.cli.parser import whole_number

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
    parser.add_argument(
        "--all", action="store_true", help="also show what a brief usually leaves out"
    )
    parser.add_argument(
        "--budget",
        type=whole_number,
        default=DEFAULT_BUDGET,
        metavar="TOKENS",
        help="print at most this many tokens, of 4 bytes each (default: %(default)s)",
    )


def run_brief(args: "Namespace", console: Console) -> None:
    run_plain(args.targets, console, args.diff, args.task, args.budget, args.all)


def run_plain(targets: list[str], console: Console, *options: Any) -> None:
    found = console.ask(lambda memory: brief(memory, targets, *options))
    console.show(lambda: brief_document(found), lambda style: found.text, found.warnings)
