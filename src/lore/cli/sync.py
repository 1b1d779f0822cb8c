"""Define the command `sync`."""

from argparse import Namespace

from lore.cli.console import Console, read_json
from lore.cli.parser import Parser, add_allow_secret
from lore.sync.output import proposal_document, proposal_text
from lore.sync.proposal import FORMS, Request, accepted_by, request_from_json
from lore.sync.sync import Proposal, sync


def configure_sync(parser: Parser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        metavar="FILE",
        help="read your own proposals from a JSON file, or - for stdin",
    )
    parser.add_argument(
        "--promote",
        action="extend",
        nargs="+",
        metavar="REF",
        help="propose a record, one of its lines, or a document's FILE:LINE as an entry",
    )
    parser.add_argument(
        "--rescue",
        action="store_true",
        help="propose the lines of records that squash merges erased",
    )
    parser.add_argument("--reply", metavar="TEXT", help=f"answer the proposal: {FORMS}")
    parser.add_argument(
        "--if-needed", action="store_true", help="stay silent unless enough has changed"
    )
    add_allow_secret(parser)


def run_sync(args: Namespace, console: Console) -> None:
    session = console.session
    request = request_from_json(read_json(console, args.source)) if args.source else None
    if args.promote:
        request = (request or Request())._replace(promote=tuple(args.promote))
    if args.rescue:
        request = (request or Request())._replace(rescue=True)
    proposal = sync(
        session, request, args.reply, if_needed=args.if_needed, allow_secret=args.allow_secret
    )
    asks = proposal.pending and console.is_interactive
    _show(console, proposal, tells_how_to_reply=not asks)
    if asks:
        from lore.cli.prompts import ask_text

        print(f"\nReplies: {FORMS}.")
        items = [item for item in proposal.items if item.is_open]
        if reply := ask_text("Your reply (Enter decides later):", lambda t: accepted_by(t, items)):
            _show(console, sync(session, None, reply))


def _show(console: Console, proposal: Proposal, tells_how_to_reply: bool = True) -> None:
    console.show(
        lambda: proposal_document(proposal),
        lambda style: proposal_text(proposal, style, tells_how_to_reply=tells_how_to_reply),
        proposal.warnings,
    )
