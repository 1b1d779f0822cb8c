from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.formats.bank.candidate import tidy_text
from lore.formats.bank.entry import text_hash
from lore.formats.bank.entry_tags import split_tags


def configure(parser: Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="an entry's text; its tags do not count")


def run(args: Namespace, console: Console) -> None:
    digest = text_hash(split_tags(tidy_text(args.text, "text"))[0])
    console.show(lambda: {"hash": digest}, lambda style: digest + "\n")
