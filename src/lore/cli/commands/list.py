from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.curate.output import entry_list_text
from lore.memory.entry_list import list_entries


def configure(parser: Parser) -> None:
    parser.add_argument("--scope", metavar="NAME", help="only this scope, or _global")
    parser.add_argument("--layer", help="only arch, dec or conv")


def run(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: list_entries(memory, args.scope, args.layer))
    console.show(
        lambda: [entry._asdict() for entry in found.entries],
        lambda style: entry_list_text(found.entries, style),
        found.warnings,
    )
