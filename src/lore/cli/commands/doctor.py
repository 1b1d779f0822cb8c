from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.doctor.doctor import doctor
from lore.features.doctor.output import diagnosis_document, diagnosis_text


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="list every detail, and check withdrawn records too"
    )
    parser.add_argument("--fix", action="store_true", help="make the safe repairs to the bank")


def run(args: Namespace, console: Console) -> int:
    found = doctor(console.lenient_session, inactive_too=args.all, fix=args.fix)
    console.show(
        lambda: diagnosis_document(found), lambda style: diagnosis_text(found, style, args.all)
    )
    return 1 if found.count_of("error") else 0
