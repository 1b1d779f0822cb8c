from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.features.audit.audit_output import audit_document, audit_text
from lore.features.audit.finding import SEVERITIES
from lore.features.audit.report_file import audit_and_report
from lore.features.audit.stale_entries import DEFAULT_DAYS


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--days",
        type=whole_number,
        default=DEFAULT_DAYS,
        metavar="N",
        help="an entry is UNVERIFIED after N days (default %(default)s)",
    )
    parser.add_argument(
        "--fail-on",
        type=lambda typed: typed.upper().replace("-", "_"),
        choices=SEVERITIES,
        metavar="SEVERITY",
        help=f"exit 1 on a finding at least this severe: {', '.join(SEVERITIES)}",
    )


def run(args: Namespace, console: Console) -> int:
    found = audit_and_report(console.session, args.days)
    console.show_result(found, audit_document, audit_text)
    failing = SEVERITIES[: SEVERITIES.index(args.fail_on) + 1] if args.fail_on else ()
    return any(each.severity in failing for each in found.findings)
