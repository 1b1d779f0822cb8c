"""Define the commands that look up records and commits."""

from argparse import Namespace

from lore import errors
from lore.cli.console import Console
from lore.cli.parser import Parser, add_filter_flags, read_filters, whole_number
from lore.query.history import history, history_document, history_text
from lore.query.listing import Criteria, context, log, search
from lore.query.output import listing_document, listing_text, why_document, why_text
from lore.query.trace import DEFAULT_DEPTH, trace, trace_document, trace_mermaid, trace_text
from lore.query.why import why
from lore.sources.records.vocabulary import KEYS, SCALES


def configure_why(parser: Parser) -> None:
    parser.add_argument(
        "target", metavar="FILE:N[-M]", help="a line, a range, a whole file or FILE::NAME"
    )


def run_why(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: why(memory, args.target))
    console.show_result(found, why_document, why_text)


_VIEWS = {
    "context": (None, "decisions"),
    "constraints": (("Constraint",), "constraints"),
    "rejected": (("Rejected",), "rejections"),
    "directives": (("Directive",), "directives"),
    "tested": (("Tested", "Not-tested"), "tests"),
}


def configure_context(parser: Parser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a file, a folder, a glob, FILE:N[-M] or FILE::NAME",
    )
    parser.add_argument(
        "--follow", action="store_true", help="also show the records that these refer to"
    )
    add_filter_flags(parser, "all", "scope", "author", "since", "limit", "max_commits")


def run_context(args: Namespace, console: Console) -> None:
    command = "tested" if args.command == "coverage" else args.command
    keys, noun = _VIEWS[command]
    found = console.ask(
        lambda memory: context(memory, args.target, read_filters(args), args.follow)
    )
    console.show(
        lambda: listing_document(command, found, keys or KEYS),
        lambda style: listing_text(found, style, keys, noun),
        found.warnings,
    )


def configure_log(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files or folders")
    add_filter_flags(parser, "since", "limit", "max_commits")


def run_log(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: log(memory, args.paths, read_filters(args)))
    console.show_result(found, lambda listing: listing_document("log", listing), listing_text)


def configure_search(parser: Parser) -> None:
    parser.add_argument("words", nargs="*", metavar="TEXT", help="the same as --text")
    parser.add_argument("--text", help="in the intent, body or trailers, in any letter case")
    for key, levels in SCALES.items():
        parser.add_argument("--" + key.lower(), metavar="LEVEL", help=", ".join(levels))
    parser.add_argument("--has", metavar="KEY", help="only records with this trailer")
    add_filter_flags(parser)


def run_search(args: Namespace, console: Console) -> None:
    args.text = " ".join(filter(None, [args.text, *args.words])) or None
    criteria = Criteria(*(getattr(args, name) for name in Criteria._fields))
    found = console.ask(lambda memory: search(memory, criteria, read_filters(args)))
    console.show_result(found, lambda listing: listing_document("search", listing), listing_text)


def configure_trace(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="a Lore-id, or the hash of its commit")
    parser.add_argument(
        "--max-depth",
        type=whole_number,
        default=DEFAULT_DEPTH,
        metavar="N",
        help="follow references at most N steps (default %(default)s)",
    )


def run_trace(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: trace(memory, args.id, args.max_depth))
    if args.format == "mermaid":
        console.show_result(found, trace_document, lambda found, _: trace_mermaid(found))
    else:
        console.show_result(found, trace_document, trace_text)


_USAGE = 2
# The first match wins, so each error is listed before its base class.
_EXIT_CODES = {
    errors.UnknownEntryError: 3,
    errors.NoRepositoryError: 4,
    errors.GitMissingError: 5,
    errors.UnknownScopeError: 6,
    errors.GitError: 7,
}


def configure_history(parser: Parser) -> None:
    parser.add_argument("target", nargs="?", metavar="ID|PATH", help="an entry, a file or a folder")
    parser.add_argument("--scope", metavar="NAME", help="the commits to this scope's entry files")
    parser.add_argument("--since", metavar="DAY", help="the first day (default: an entry's #added)")
    parser.add_argument(
        "--follow-superseded", action="store_true", help="also the entries that replaced it"
    )


def run_history(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: history(memory, args.target, args.scope, args.since, args.follow_superseded)
    )
    console.show_result(found, history_document, history_text)


def exit_code(error: errors.LoreError) -> int:
    """Return this command's own exit code, which scripts written for the older tool expect."""
    return next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), _USAGE)
