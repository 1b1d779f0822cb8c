from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.features.mirror.compress import Compressed, compress
from lore.features.mirror.mirror import mirror
from lore.features.mirror.output import compress_document, compress_text


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing; exit 1 if the summary is out of date"
    )


def run(args: Namespace, console: Console) -> int:
    done = compress(console.session, check=args.check)
    if not args.check and done.mirrors is None:
        done = _offer_mirrors(done, console)
    console.show(lambda: compress_document(done), lambda style: compress_text(done), done.warnings)
    return 0 if done.success else 1


def _offer_mirrors(done: Compressed, console: Console) -> Compressed:
    behind = [each.file for each in mirror(console.session, check=True).files if each.is_change]
    if not behind:
        return done
    if not console.is_interactive:
        reminder = f"`lore mirror` would update {', '.join(behind)}"
        return done._replace(warnings=(*done.warnings, reminder))
    from lore.cli.prompts import ask_yes

    console.end_progress()
    if ask_yes(f"The summary is written. Update {', '.join(behind)} too?"):
        return done.with_mirrors(mirror(console.session, targets=behind))
    return done
