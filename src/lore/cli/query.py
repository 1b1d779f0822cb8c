"""Define the command `query`."""

from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.query.query import DEFAULT_LIMIT, Answer, answer_text, query
from lore.text.plain import as_document
from lore.text.style import Style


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

    def as_text(answer: Answer, style: Style) -> str:
        if answer.results:
            return answer_text(answer, style)
        from lore.cli.pointers import for_words

        return answer_text(answer, style) + console.ask(lambda m: for_words(m, answer.question))

    console.show_result(answer, as_document, as_text)
