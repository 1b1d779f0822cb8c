from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.check.output import annotations
from lore.features.check.sarif import sarif
from lore.features.check.violation import Check
from lore.features.review.output import review_document, review_markdown
from lore.features.review.review import Review, review


def configure(parser: Parser) -> None:
    parser.add_argument(
        "base",
        nargs="?",
        metavar="BASE",
        help="the branch to compare with (default: origin's default branch, main or master)",
    )
    parser.add_argument(
        "--fail-on-loss",
        action="store_true",
        help="also fail if a squash that keeps only the title would lose a record's lasting lines, "
        "or bring back a withdrawn rule",
    )


def run(args: Namespace, console: Console) -> int:
    found = review(console.session, args.base, fail_on_loss=args.fail_on_loss)
    console.show(
        lambda: review_document(found), lambda _: _text(found, console.format), found.warnings
    )
    return 0 if found.passed else 1


def _text(found: Review, form: str | None) -> str:
    if form not in ("sarif", "github"):
        return review_markdown(found)
    checked = Check(
        found.violations, found.allowed, found.broken, 0, len(found.files), found.warnings
    )
    return sarif(checked) if form == "sarif" else annotations(checked)
