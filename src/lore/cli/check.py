"""Define the command `check`."""

import sys
from argparse import Namespace

from lore.check.check import check
from lore.check.result import Check, annotations, by_rule_text, check_document, check_text, sarif
from lore.cli.console import Console, Parser
from lore.errors import LoreError

# Only people see this advice. An agent is told to follow the rule.
_WAYS_OUT = "A comment `lore-allow: ID reason` lets one case pass; `lore retire ID` ends the rule."


def configure_check(parser: Parser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files or folders")
    parser.add_switch("--staged", "judge the staged lines")
    parser.add_argument(
        "--base", metavar="REV", help="judge the lines added since this branch left REV"
    )
    parser.add_switch("--all", "judge every line, old ones too")


def run_check(args: Namespace, console: Console) -> int:
    found = console.ask(
        lambda memory: check(
            memory, args.paths, staged=args.staged, base=args.base, everything=args.all
        )
    )
    # With a JSON error, stderr may hold nothing else. The warnings are in the document anyway.
    warnings = () if found.broken and console.format == "json" else found.warnings
    console.show(
        lambda: check_document(found), lambda _: _text(found, console.format, args.all), warnings
    )
    if found.broken:
        raise LoreError("\n".join(found.broken))
    if console.format in (None, "text") and found.checks and not (found.files or args.all):
        print("Only added lines are judged; --all judges every line.")
    if not found.passed and console.is_interactive:
        print(_WAYS_OUT, file=sys.stderr)
    return 0 if found.passed else 1


def _text(found: Check, form: str | None, counts_by_rule: bool) -> str:
    if form == "sarif":
        return sarif(found)
    if form == "github":
        return annotations(found)
    return check_text(found) + (by_rule_text(found) if counts_by_rule else "")
