from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.errors import LoreError
from lore.features.mirror.mirror import mirror
from lore.features.mirror.output import mirror_document, mirror_text


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if a mirror is out of date"
    )
    parser.add_argument(
        "--takeover",
        action="store_true",
        help="add a mirror to rule files that have none, and keep their text under My notes",
    )
    parser.add_argument(
        "--wipe-notes", metavar="FILE", help="empty a mirror's notes, saving them in .lore/.archive"
    )


def run(args: Namespace, console: Console) -> int:
    session = console.session
    if args.check and args.wipe_notes is not None:
        raise LoreError("--check writes nothing", hint="drop it to wipe notes", field="wipe-notes")
    takeover = args.takeover
    if console.is_interactive and not (args.check or takeover):
        takeover = _ask_which_to_take_over(console)
    done = mirror(session, check=args.check, takeover=takeover, wipe_notes=args.wipe_notes)
    console.show(lambda: mirror_document(done), lambda style: mirror_text(done), done.warnings)
    return 0 if done.success else 1


def _ask_which_to_take_over(console: Console) -> list[str]:
    from lore.cli.prompts import ask_yes

    outcomes = mirror(console.session, check=True).files
    console.end_progress()
    question = "{} is no mirror. Take it over, keeping its text under My notes?"
    others = [outcome.file for outcome in outcomes if outcome.status == "unstructured"]
    return [file for file in others if ask_yes(question.format(file), default=False)]
