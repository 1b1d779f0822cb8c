from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.curate.output import entry_change_text
from lore.features.curate.verify import verify


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="an entry's id, or the end of it")


def run(args: Namespace, console: Console) -> None:
    done = verify(console.session, args.ids)
    verified = [{"id": change.id, "file": change.file} for change in done]
    console.show(
        lambda: {"success": True, "verified": verified, "warnings": done[0].warnings},
        lambda style: "".join(map(entry_change_text, done)),
        done[0].warnings,
    )
