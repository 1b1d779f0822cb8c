from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, add_allow_secret
from lore.features.curate.output import entry_change_text
from lore.features.curate.retire import retire
from lore.features.record.commit import Committed


def configure(parser: Parser) -> None:
    parser.add_argument(
        "ref",
        metavar="REF",
        help="a record (a1b2c3d4), one of its lines (a1b2c3d4.2), an entry, "
        "or a shared entry (FOLDER:ID) to opt out of",
    )
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why it no longer holds")
    add_allow_secret(parser)


def run(args: Namespace, console: Console) -> None:
    done = retire(console.session, args.ref, args.reason, args.allow_secret)
    if isinstance(done, Committed):
        console.show_commit(done, f"Retired {args.ref} with")
    else:
        document = {"success": True, **done._asdict()}
        console.show(lambda: document, lambda style: entry_change_text(done), done.warnings)
