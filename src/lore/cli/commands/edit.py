from argparse import Namespace

from lore.cli.commands.add import CHECK_FLAGS
from lore.cli.console import Console
from lore.cli.parser import Parser, add_allow_secret
from lore.features.check.output import tallies_text
from lore.features.curate.edit import Amendment, edit
from lore.features.curate.editor import edit_in_editor
from lore.features.curate.output import entry_change_document, entry_change_text


def configure(parser: Parser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="the entry; with no other argument, it opens in your editor"
    )
    parser.add_argument("text", metavar="TEXT", nargs="?", help="its new text")
    for name, (metavar, text) in {"paths": ("GLOB", "where it holds"), **CHECK_FLAGS}.items():
        either = parser.add_mutually_exclusive_group()
        text = f"{text}; replaces the old ones"
        either.add_argument(f"--{name}", dest=name, action="append", metavar=metavar, help=text)
        text = f"remove its #{name} tags"
        either.add_argument(f"--no-{name}", dest=name, action="store_const", const=[], help=text)
    pin = parser.add_mutually_exclusive_group()
    text = "put it first in briefs and the summary"
    pin.add_argument("--pin", action="store_const", const=True, help=text)
    pin.add_argument("--unpin", dest="pin", action="store_const", const=False, help="undo --pin")
    parser.add_argument(
        "--allow-unmatched", action="store_true", help="accept a check that can match nothing yet"
    )
    add_allow_secret(parser)


def run(args: Namespace, console: Console) -> None:
    given = vars(args)
    checks = {name: tuple(given[name]) for name in CHECK_FLAGS if given[name] is not None}
    paths = None if args.paths is None else tuple(args.paths)
    amendment = Amendment(args.text, paths, checks, args.pin)
    allowances = args.allow_secret, args.allow_unmatched
    if amendment == Amendment():
        done = edit_in_editor(console.session, args.id, console.can_ask, *allowances)
    else:
        done = edit(console.session, args.id, amendment, *allowances)
    console.show(
        lambda: entry_change_document(done),
        lambda style: entry_change_text(done) + tallies_text(done.matches),
        done.warnings,
    )
