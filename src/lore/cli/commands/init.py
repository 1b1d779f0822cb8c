"""`init`."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, add_allow_secret
from lore.features.setup.init import init, is_kept
from lore.features.setup.init_output import init_document, init_text
from lore.formats.platforms.agents import AGENTS

_ACTIONS = {
    "yes": "draft and accept, with no question",
    "accept": "move the draft into the bank, with your edits",
    "reject": "discard the draft",
}


def configure(parser: Parser) -> None:
    actions = parser.add_mutually_exclusive_group()
    for action, summary in _ACTIONS.items():
        flags = [f"--{action}", *(["-y"] if action == "yes" else [])]
        actions.add_argument(
            *flags, dest="action", action="store_const", const=action, help=summary
        )
    parser.add_argument(
        "--agents",
        action="append",
        metavar="A,B",
        help=f"the agents to write mirrors for: {', '.join(AGENTS)}; or none",
    )
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument(
        "--takeover",
        action="store_const",
        const=True,
        help="make mirrors of existing agent files, keeping their text under My notes",
    )
    existing.add_argument(
        "--preserve",
        dest="takeover",
        action="store_const",
        const=False,
        help="leave existing agent files alone (the default)",
    )
    parser.add_argument(
        "--scope",
        dest="scopes",
        action="append",
        default=[],
        metavar="NAME=PATH",
        help="add, rename or merge scopes; may repeat",
    )
    parser.add_argument(
        "--force", action="store_true", help="replace an existing bank, and archive its entries"
    )
    add_allow_secret(parser)


def run(args: Namespace, console: Console) -> None:
    session = console.session
    asks = args.action is None and console.is_interactive and not is_kept(session, args.force)
    if asks:
        from lore.cli.guided_init import guide

        done = guide(args, console)
    else:
        done = init(
            session,
            args.action or "draft",
            agents=args.agents,
            takeover=args.takeover,
            scopes=args.scopes,
            force=args.force,
            allow_secret=args.allow_secret,
        )
    shows_draft = not asks and args.action != "accept"
    console.show(
        lambda: init_document(done),
        lambda style: init_text(done, style, shows_draft=shows_draft),
        done.warnings,
    )
