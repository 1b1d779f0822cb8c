"""Define the commands that show where some lines, a record or an entry came from."""

from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.query.history import history, history_text
from lore.query.trace import DEFAULT_DEPTH, trace, trace_document, trace_mermaid, trace_text
from lore.query.why import why, why_document, why_text
from lore.text.plain import as_document


def configure_why(parser: Parser) -> None:
    parser.add_argument(
        "target", metavar="FILE:N[-M]", help="a line, a range, a whole file or FILE::NAME"
    )


def run_why(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: why(memory, args.target))
    console.show_result(found, why_document, why_text)


def configure_trace(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a Lore-id, or the hash of its commit")
    parser.add_number(
        "--max-depth", "follow references at most N steps (default %(default)s)", DEFAULT_DEPTH
    )


def run_trace(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: trace(memory, args.id, args.max_depth))
    if args.format == "mermaid":
        console.show_result(found, trace_document, lambda found, _: trace_mermaid(found))
    else:
        console.show_result(found, trace_document, trace_text)


def configure_history(parser: Parser) -> None:
    parser.add_argument("target", nargs="?", metavar="ID|PATH", help="an entry, a file or a folder")
    parser.add_argument("--scope", metavar="NAME", help="the commits to this scope's entry files")
    parser.add_argument("--since", metavar="DAY", help="the first day (default: an entry's #added)")
    parser.add_switch("--follow-superseded", "also the entries that replaced it")


def run_history(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: history(memory, args.target, args.scope, args.since, args.follow_superseded)
    )
    console.show_result(found, as_document, history_text)
