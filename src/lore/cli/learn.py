"""Define the command `learn`."""

import os
from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.learn.learn import LEARN_BUDGET, leads_document, leads_text, learn

_FOR_A_PERSON = '\nThis is for an agent. Tell yours: "Run `lore learn` and do what it says."\n'


def configure_learn(parser: Parser) -> None:
    parser.add_argument(
        "--reviews",
        metavar="FILE",
        help="also read the output of `gh api --paginate repos/OWNER/REPO/pulls/comments`",
    )
    parser.add_number("--budget", "at most about N tokens (default %(default)s)", LEARN_BUDGET)


def run_learn(args: Namespace, console: Console) -> None:
    reviews = args.reviews and os.path.join(console.folder, args.reviews)
    found = console.ask(lambda memory: learn(memory, reviews, args.budget))
    closing = _FOR_A_PERSON if found.leads and console.is_interactive else ""
    console.show_result(found, leads_document, lambda found, style: leads_text(found) + closing)
