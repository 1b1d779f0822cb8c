"""Define the command `query`."""

from typing import TYPE_CHECKING, Any

from lore.cli.console import Console
from lore.query.query import DEFAULT_LIMIT, answer_document, answer_text, query

if TYPE_CHECKING:
    from argparse import Namespace

    from lore.cli.parser import Parser


def configure_query(parser: "Parser") -> None:
    from lore.cli.parser import whole_number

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


def run_query(args: "Namespace", console: Console) -> None:
    options = {name: getattr(args, name) for name in ("scope", "layer", "all", "limit")}
    run_plain(args.words, console, **options)


def run_plain(words: list[str], console: Console, **options: Any) -> None:
    answer = console.ask(lambda memory: query(memory, " ".join(words), **options))
    console.show_result(answer, answer_document, answer_text)
