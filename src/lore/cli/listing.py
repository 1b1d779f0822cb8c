"""Define the commands that list records."""

from argparse import Namespace
from typing import Any

from lore.cli.console import Console, Parser, whole_number
from lore.memory.records import Filters
from lore.query.listing import Criteria, context, listing_document, listing_text, log, search
from lore.sources.records.vocabulary import KEYS, SCALES

# For each command, the trailers that it shows and what it calls them.
_VIEWS = {
    "context": (None, "decisions"),
    "constraints": (("Constraint",), "constraints"),
    "rejected": (("Rejected",), "rejections"),
    "directives": (("Directive",), "directives"),
    "tested": (("Tested", "Not-tested"), "tests"),
}
_FILTERS: dict[str, dict[str, Any]] = {
    "all": {"action": "store_true", "help": "also what was superseded, reverted or retired"},
    "scope": {"metavar": "NAME", "help": "only this conventional-commit scope"},
    "author": {"metavar": "EMAIL", "help": "only authors whose e-mail contains this"},
    "since": {"metavar": "DATE|REF", "help": "only from this day on, or after this commit"},
    "until": {"metavar": "DATE|REF", "help": "only before this day, or up to this commit"},
    "limit": {"type": whole_number, "metavar": "N", "help": "at most N results"},
    "max_commits": {"type": whole_number, "metavar": "N", "help": "only the newest N commits"},
}


def configure_context(parser: Parser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a file, a folder, a glob, FILE:N[-M] or FILE::NAME",
    )
    parser.add_switch("--follow", "also show the records that these refer to")
    _add_filters(parser, "all", "scope", "author", "since", "limit", "max_commits")


def run_context(args: Namespace, console: Console) -> None:
    command = "tested" if args.command == "coverage" else args.command
    keys, noun = _VIEWS[command]
    found = console.ask(
        lambda memory: context(memory, args.target, _read_filters(args), args.follow)
    )

    def pointer() -> str:
        if found.total or args.target is None or command == "tested":
            return ""
        from lore.cli.pointers import for_target

        return console.ask(lambda memory: for_target(memory, args.target, command == "rejected"))

    console.show(
        lambda: listing_document(command, found, keys or KEYS),
        lambda style: listing_text(found, style, keys, noun) + pointer(),
        found.warnings,
    )


def configure_log(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files or folders")
    _add_filters(parser, "since", "limit", "max_commits")


def run_log(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: log(memory, args.paths, _read_filters(args)))
    console.show_result(found, lambda listing: listing_document("log", listing), listing_text)


def configure_search(parser: Parser) -> None:
    parser.add_argument("words", nargs="*", metavar="TEXT", help="the same as --text")
    parser.add_argument("--text", help="in the intent, body or trailers, in any letter case")
    for key, levels in SCALES.items():
        parser.add_argument("--" + key.lower(), metavar="LEVEL", help=", ".join(levels))
    parser.add_argument("--has", metavar="KEY", help="only records with this trailer")
    _add_filters(parser)


def run_search(args: Namespace, console: Console) -> None:
    args.text = " ".join(filter(None, [args.text, *args.words])) or None
    criteria = Criteria(*(getattr(args, name) for name in Criteria._fields))
    found = console.ask(lambda memory: search(memory, criteria, _read_filters(args)))

    def pointer() -> str:
        if found.total or not criteria.needle:
            return ""
        from lore.cli.pointers import for_words

        return console.ask(lambda memory: for_words(memory, criteria.needle))

    console.show(
        lambda: listing_document("search", found),
        lambda style: listing_text(found, style) + pointer(),
        found.warnings,
    )


def _add_filters(parser: Parser, *names: str) -> None:
    for name in names or _FILTERS:
        parser.add_argument("--" + name.replace("_", "-"), **_FILTERS[name])


def _read_filters(args: Namespace) -> Filters:
    return Filters(**{name: value for name, value in vars(args).items() if name in _FILTERS})
