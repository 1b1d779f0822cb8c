"""Define the commands that check commit messages."""

import os
import sys
from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.config import load_config
from lore.errors import LoreError
from lore.git.commit import is_merging
from lore.git.process import find_program
from lore.git.repo import locate
from lore.record.git_hooks import install, uninstall
from lore.record.validate import (
    Selection,
    check_message_file,
    validate,
    validation_document,
    validation_text,
)
from lore.sources.records.rules import Validation
from lore.text.plain import one_line

_ONLY_WARNINGS = 2


def configure_validate(parser: Parser) -> None:
    parser.add_argument("range", nargs="?", metavar="RANGE", help="by default, the last commit")
    parser.add_argument("--since", "--from", metavar="REF", help="the commits after this one")
    parser.add_number("--last", "the newest N commits")
    parser.add_argument(
        "--commit-msg-file",
        nargs="?",
        const=True,
        metavar="FILE",
        help="a message not yet committed (default: that of the commit in progress)",
    )
    parser.add_switch("--fix", "gather that message's record into one block, with an id")
    parser.add_switch("--strict", "count warnings as errors")


def run_validate(args: Namespace, console: Console) -> int:
    judge = _of_commits if args.commit_msg_file is None else _of_file
    found, warnings_fail = judge(args, console)
    console.show_result(found, validation_document, validation_text)
    if not found.valid:
        return 1
    return _ONLY_WARNINGS if warnings_fail and found.count_of("warning") else 0


def _of_commits(args: Namespace, console: Console) -> tuple[Validation, bool]:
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


def configure_hooks(parser: Parser) -> None:
    parser.add_argument("action", choices=("install", "uninstall"), help="what to do with the hook")
    parser.add_switch("--check", "also stop a commit whose code breaks a rule")


def run_hooks(args: Namespace, console: Console) -> None:
    repo = console.session.repo
    if args.action == "install":
        command = find_program("lore", [os.path.dirname(os.path.abspath(sys.argv[0]))])
        done = install(repo, command, args.check)
        outcome = "Installed the commit-msg hook in" if done.changed else "The hook is already in"
    elif args.check:
        raise LoreError("--check goes with install", hint="uninstall removes the whole hook")
    else:
        done = uninstall(repo)
        outcome = "Removed lore's hook from" if done.changed else "There is no hook of lore's in"
    message = f"{outcome} {one_line(done.file.removeprefix(repo.root + os.sep))}"
    console.show(
        lambda: {"success": True, "message": message, **done._asdict()},
        lambda style: message + "\n",
        done.warnings,
    )
