from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, add_allow_secret
from lore.features.check.output import tallies_text
from lore.features.curate.entries import add
from lore.features.curate.output import entry_change_document, entry_change_text
from lore.formats.bank.candidate import Candidate
from lore.formats.bank.entry import CHECK_TAGS

CHECK_FLAGS = {
    "forbid": ("PATTERN", "code that breaks the rule, as an ast-grep pattern"),
    "forbid-text": ("REGEX", "text that breaks it"),
    "forbid-dep": ("NAME", "a dependency that breaks it"),
    "forbid-import": ("NAME", "a module whose import breaks it"),
}


def configure(parser: Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="one lasting fact, reason or rule")
    parser.add_argument(
        "--layer", help="arch (what exists), dec (why) or conv (what to do); guessed if left out"
    )
    parser.add_argument("--scope", metavar="NAME", help="the package that it concerns")
    parser.add_argument(
        "--paths", action="append", metavar="GLOB", help="where it holds, as in a root .gitignore"
    )
    parser.add_argument("--pin", action="store_true", help="put it first in briefs and the summary")
    parser.add_argument("--replaces", metavar="ID", help="the entry that this one supersedes")
    for name, (metavar, text) in CHECK_FLAGS.items():
        parser.add_argument(f"--{name}", dest=name, action="append", metavar=metavar, help=text)
    parser.add_argument(
        "--allow-unmatched", action="store_true", help="accept a check that can match nothing yet"
    )
    add_allow_secret(parser)


def run(args: Namespace, console: Console) -> None:
    tags = [("pin", "")] * args.pin
    tags += [(name, value) for name in CHECK_TAGS for value in getattr(args, name) or ()]
    paths = tuple(args.paths or ())
    candidate = Candidate(args.text, args.layer, args.scope, paths, args.replaces, tags=tuple(tags))
    done = add(console.session, candidate, args.allow_secret, args.allow_unmatched)
    lead = "That is known already. " if done.action == "verified" else ""
    console.show(
        lambda: entry_change_document(done),
        lambda style: lead + entry_change_text(done) + tallies_text(done.matches),
        done.warnings,
    )
