from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.features.read.trace import DEFAULT_DEPTH, trace
from lore.features.read.trace_output import trace_document, trace_mermaid, trace_text


def configure(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a Lore-id, or the hash of its commit")
    parser.add_argument(
        "--max-depth",
        type=whole_number,
        default=DEFAULT_DEPTH,
        metavar="N",
        help="follow references at most N steps (default %(default)s)",
    )


def run(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: trace(memory, args.id, args.max_depth))
    if args.format == "mermaid":
        console.show_result(found, trace_document, lambda found, _: trace_mermaid(found))
    else:
        console.show_result(found, trace_document, trace_text)
