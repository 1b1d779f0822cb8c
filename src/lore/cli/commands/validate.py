import os
from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser, whole_number
from lore.errors import LoreError
from lore.features.record.message_file import check_message_file
from lore.features.record.output import validation_document, validation_text
from lore.formats.records.verdict import Validation
from lore.git.commit import is_merging
from lore.git.repo import locate
from lore.store.config import load_config

_ONLY_WARNINGS = 2


def configure(parser: Parser) -> None:
    parser.add_argument("range", nargs="?", metavar="RANGE", help="by default, the last commit")
    parser.add_argument("--since", "--from", metavar="REF", help="the commits after this one")
    parser.add_argument("--last", type=whole_number, metavar="N", help="the newest N commits")
    parser.add_argument(
        "--commit-msg-file",
        nargs="?",
        const=True,
        metavar="FILE",
        help="a message not yet committed (default: that of the commit in progress)",
    )
    parser.add_argument(
        "--fix", action="store_true", help="gather that message's record into one block, with an id"
    )
    parser.add_argument("--strict", action="store_true", help="count warnings as errors")


def run(args: Namespace, console: Console) -> int:
    judge = _of_commits if args.commit_msg_file is None else _of_file
    found, warnings_fail = judge(args, console)
    console.show_result(found, validation_document, validation_text)
    if not found.valid:
        return 1
    return _ONLY_WARNINGS if warnings_fail and found.count_of("warning") else 0


def _of_commits(args: Namespace, console: Console) -> tuple[Validation, bool]:
    from lore.features.record.validate import Selection, validate

    if args.fix:
        raise LoreError("--fix goes with --commit-msg-file", hint="history is never rewritten")
    selection = Selection(args.range, args.since, args.last)
    return console.ask(lambda memory: validate(memory, selection, args.strict)), True


def _of_file(args: Namespace, console: Console) -> tuple[Validation, bool]:
    if (args.range, args.since, args.last) != (None, None, None):
        raise LoreError("--commit-msg-file goes with no RANGE, --since or --last")
    repo = locate(console.folder)
    config = load_config(repo.root)
    if args.commit_msg_file is True:
        # pre-commit passes no file if its top-level `files:` leaves the message out.
        path = os.path.join(repo.git_dir, "MERGE_MSG" if is_merging(repo) else "COMMIT_EDITMSG")
    else:
        path = os.path.join(console.folder, args.commit_msg_file)
    found = check_message_file(repo, config, path, fix=args.fix, strict=args.strict)
    return found, config.hooks_enforce and not args.fix
