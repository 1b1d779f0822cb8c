import os
import sys
from argparse import Namespace

from lore.cli.console import Console
from lore.cli.parser import Parser
from lore.errors import LoreError
from lore.features.record.git_hooks import install, uninstall
from lore.git.programs import find_program
from lore.text.plain import one_line


def configure(parser: Parser) -> None:
    parser.add_argument("action", choices=("install", "uninstall"), help="what to do with the hook")
    parser.add_argument(
        "--check", action="store_true", help="also stop a commit whose code breaks a rule"
    )


def run(args: Namespace, console: Console) -> None:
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
