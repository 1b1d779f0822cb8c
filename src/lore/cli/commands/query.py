"""`query`."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.features.read.query import DEFAULT_LIMIT, query
from lore.features.read.query_output import answer_document, answer_text


def configure(parser: Parser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="[SCOPE:]QUESTION", help="a keyword or a whole question"
    )
    parser.add_argument("--scope", metavar="NAME", help="only this scope, or _global")
    parser.add_argument("--layer", help="only arch, dec or conv")
    parser.add_argument("--all", action="store_true", help="also what is no longer in force")
    parser.add_argument(
        "--limit",
        type=whole_number,
        default=DEFAULT_LIMIT,
        metavar="N",
        help=f"at most N results (default {DEFAULT_LIMIT})",
    )


def run(args: Namespace, console: Console) -> None:
    options = {name: getattr(args, name) for name in ("scope", "layer", "all", "limit")}
    answer = console.ask(lambda memory: query(memory, " ".join(args.words), **options))
    console.show_result(answer, answer_document, answer_text)
