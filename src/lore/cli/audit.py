"""Define the commands that hold the whole memory against the code."""

import os
import webbrowser
from argparse import Namespace
from pathlib import Path

from lore.audit.audit import audit_and_report, audit_document, audit_text
from lore.audit.duplicates import duplicates, duplicates_document, duplicates_text
from lore.audit.finding import SEVERITIES
from lore.audit.stale import DEFAULT_DAYS, stale, stale_document, stale_text
from lore.check.result import Check, annotations, sarif
from lore.cli.console import Console, Parser, whole_number
from lore.git.process import search_variables
from lore.language.contradiction import NEAR
from lore.report.html import write_report
from lore.review.output import review_document, review_markdown
from lore.review.review import Review, review
from lore.text.plain import one_line


def configure_audit(parser: Parser) -> None:
    parser.add_number(
        "--days", "an entry is UNVERIFIED after N days (default %(default)s)", DEFAULT_DAYS
    )
    parser.add_argument(
        "--fail-on",
        type=lambda typed: typed.upper().replace("-", "_"),
        choices=SEVERITIES,
        metavar="SEVERITY",
        help=f"exit 1 on a finding at least this severe: {', '.join(SEVERITIES)}",
    )


def run_audit(args: Namespace, console: Console) -> int:
    found = audit_and_report(console.session, args.days)
    console.show_result(found, audit_document, audit_text)
    failing = SEVERITIES[: SEVERITIES.index(args.fail_on) + 1] if args.fail_on else ()
    return any(each.severity in failing for each in found.findings)


def configure_review(parser: Parser) -> None:
    parser.add_argument(
        "base",
        nargs="?",
        metavar="BASE",
        help="the branch to compare with (default: origin's default branch, main or master)",
    )
    parser.add_switch(
        "--fail-on-loss",
        "also fail if a squash that keeps only the title would lose a record's lasting lines, "
        "or bring back a withdrawn rule",
    )


def run_review(args: Namespace, console: Console) -> int:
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


def configure_stale(parser: Parser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help="a file, a folder or a glob")
    parser.add_number(
        "--days",
        "list entries not verified for more than N days (default %(default)s)",
        DEFAULT_DAYS,
    )
    group = parser.add_argument_group("signals (all of them, unless you name some)")
    group.add_argument("--older-than", metavar="SPAN", help="older than 30d, 2w, 6m, 1y, ...")
    group.add_argument(
        "--drift",
        type=whole_number,
        metavar="N",
        help="more than N commits since to one of its files",
    )
    group.add_argument("--low-confidence", action="store_true", help="recorded with low confidence")


def run_stale(args: Namespace, console: Console) -> None:
    found = console.ask(
        lambda memory: stale(
            memory, args.target, args.older_than, args.drift, args.low_confidence, args.days
        )
    )
    console.show_result(found, stale_document, stale_text)


def configure_duplicates(parser: Parser) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        default=NEAR,
        metavar="SHARE",
        help=f"the share of words that two entries must have in common (default {NEAR})",
    )
    parser.add_argument(
        "--candidate", metavar="TEXT", help="show only the entries that resemble this text"
    )


def run_duplicates(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: duplicates(memory, args.threshold, args.candidate))
    console.show(
        lambda: duplicates_document(found.pairs),
        lambda style: duplicates_text(found.pairs, style, of_candidate=args.candidate is not None),
        found.warnings,
    )


def configure_report(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="where to write the page (.git/lore/report.html)"
    )
    parser.add_switch("--open", "also show it in your browser")


def run_report(args: Namespace, console: Console) -> None:
    written = write_report(console.session, args.output)
    console.show(
        lambda: written._asdict() | {"counts": written.counts._asdict()},
        lambda style: one_line(written.path) + "\n",
        written.warnings,
    )
    # Without these, Windows would look for the browser in the current folder.
    os.environ.update(search_variables())
    if args.open and not webbrowser.open(Path(written.path).as_uri()):
        console.warn(["found no browser to start; open the file yourself, or set BROWSER"])
