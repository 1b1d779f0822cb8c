"""Define the commands that set lore up and say how it stands."""

from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.cli.main import bare_parser
from lore.doctor.doctor import diagnosis_document, diagnosis_text, doctor
from lore.doctor.overview import overview, overview_document, overview_text
from lore.errors import NoRepositoryError
from lore.platforms import AGENT_FILES
from lore.setup.setup import setup, setup_document, setup_text


def run_overview(args: Namespace, console: Console) -> None:
    try:
        found = overview(console.session)
    except NoRepositoryError:
        if console.format == "json":
            raise
        print(bare_parser().format_help(), end="", flush=True)
        console.warn(["this folder is in no git repository"])
    else:
        console.show_result(found, overview_document, overview_text)


def configure_doctor(parser: Parser) -> None:
    parser.add_switch("--all", "list every detail, and check withdrawn records too")
    parser.add_switch("--fix", "make the safe repairs to the bank")


def run_doctor(args: Namespace, console: Console) -> int:
    found = doctor(console.lenient_session, inactive_too=args.all, fix=args.fix)
    console.show(
        lambda: diagnosis_document(found), lambda style: diagnosis_text(found, style, args.all)
    )
    return 1 if found.count_of("error") else 0


def configure_setup(parser: Parser) -> None:
    parser.add_argument(
        "agents", nargs="+", metavar="AGENT", help=f"any of {', '.join(AGENT_FILES)}"
    )
    parser.add_switch("--uninstall", "remove only what lore added")
    parser.add_switch("--dry-run", "show what would change, and write nothing")


def run_setup(args: Namespace, console: Console) -> None:
    done = setup(console.session, args.agents, uninstall=args.uninstall, dry_run=args.dry_run)
    console.show(lambda: setup_document(done), lambda style: setup_text(done), done.warnings)
