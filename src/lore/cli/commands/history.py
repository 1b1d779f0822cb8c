from argparse import Namespace

from lore import errors
from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.read.history import history
from lore.features.read.history_output import history_document, history_text

_USAGE = 2
# The first match wins, so each error is listed before its base class.
_EXIT_CODES = {
    errors.UnknownEntryError: 3,
    errors.NoRepositoryError: 4,
    errors.GitMissingError: 5,
    errors.UnknownScopeError: 6,
    errors.GitError: 7,
}


def configure(parser: Parser) -> None:
    parser.add_argument("target", nargs="?", metavar="ID|PATH", help="an entry, a file or a folder")
    parser.add_argument("--scope", metavar="NAME", help="the commits to this scope's entry files")
    parser.add_argument("--since", metavar="DAY", help="the first day (default: an entry's #added)")
    parser.add_argument(
        "--follow-superseded", action="store_true", help="also the entries that replaced it"
    )


def run(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: history(memory, args.target, args.scope, args.since, args.follow_superseded)
    )
    console.show_result(found, history_document, history_text)


def exit_code(error: errors.LoreError) -> int:
    """Return this command's own exit code, which scripts written for the older tool expect."""
    return next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), _USAGE)
