"""Define the command `query`."""

from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.query.query import DEFAULT_LIMIT, answer_text, query
from lore.text.plain import as_document


def configure_query(parser: Parser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="[SCOPE:]QUESTION", help="a keyword or a whole question"
    )
    parser.add_argument("--scope", metavar="NAME", help="only this scope, or _global")
    parser.add_argument("--layer", help="only arch, dec or conv")
    parser.add_switch("--all", "also what is no longer in force")
    parser.add_number("--limit", "at most N results (default %(default)s)", DEFAULT_LIMIT)


def run_query(args: Namespace, console: Console) -> None:
    question = " ".join(args.words)
    answer = console.ask(
        lambda memory: query(memory, question, args.scope, args.layer, args.all, args.limit)
    )
    console.show_result(answer, as_document, answer_text)
