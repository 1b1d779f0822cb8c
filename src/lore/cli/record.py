"""Define the commands that write records."""

import os
import select
import sys
from argparse import Namespace

from lore.cli.console import Console, Parser, json_output
from lore.cli.prompts import ask_for_draft
from lore.curate.entries import entry_change_text
from lore.curate.retire import retire
from lore.errors import LoreError
from lore.files import is_inside
from lore.git.repo import Repo
from lore.memory.targets import from_root
from lore.record.commit import (
    CommitOptions,
    Committed,
    amend_files_only,
    commit,
    require_something_to_commit,
)
from lore.record.squash import squash
from lore.sources.records.draft import Draft, draft_from_json
from lore.sources.records.vocabulary import SCALES
from lore.text.json_input import parse_json, read_json, read_stdin
from lore.text.plain import as_document, one_line
from lore.text.screen import defuse, masked, masked_data, without_invisibles

# A short wait is enough, as a pipe's writer could already write during Python's start-up.
_GRACE_SECONDS = 0.05
_LIST_FLAGS = {
    "Constraint": ("TEXT", "a rule that shaped the change"),
    "Rejected": ("TEXT", "`alternative | reason`"),
    "Directive": ("TEXT", "an instruction for whoever comes next; may start with [until:X]"),
    "Tested": ("TEXT", "what was verified"),
    "Not-tested": ("TEXT", "what was not verified"),
    "Supersedes": ("ID", "a record that this one replaces"),
    "Retires": ("ID.N", "a line of another record to withdraw"),
    "Depends-on": ("ID", "a record that this one depends on"),
    "Related": ("REF", "a related record, issue or page"),
    "Applies-to": ("PATH", "where it holds, in place of the commit's files"),
}


def configure_commit(parser: Parser) -> None:
    decision = parser.add_argument_group("the record (a flag shown with ... can be repeated)")
    decision.add_argument(
        "-m", "--intent", action="append", metavar="TEXT", help="why, in one line"
    )
    decision.add_argument("--body", action="append", metavar="TEXT", help="a paragraph of context")
    for key, (metavar, text) in _LIST_FLAGS.items():
        flag = "--" + key.lower()
        decision.add_argument(
            flag, dest=key, action="extend", nargs="+", metavar=metavar, help=text
        )
    for key, levels in SCALES.items():
        flag = "--" + key.lower()
        decision.add_argument(
            flag, dest=key, action="append", metavar="LEVEL", help=", ".join(levels)
        )
    decision.add_argument(
        "--trailer", action="extend", nargs="+", metavar="KEY=VALUE", help="any other trailer"
    )
    parser.add_argument("-i", "--interactive", action="store_true", help="ask for each part")
    parser.add_argument("--file", help="read the record as JSON from FILE, not stdin")
    parser.add_switch("--amend", "amend the last commit, with its id")
    parser.add_switch("--no-edit", "with --amend: keep the message")
    parser.add_switch("--allow-empty", "commit even if nothing is staged")
    parser.add_switch("--no-verify-refs", "allow references to unknown ids")
    parser.add_allow_secret()


def run_commit(args: Namespace, console: Console) -> int:
    session = console.session
    options = CommitOptions(
        args.amend, args.allow_empty, not args.no_verify_refs, args.allow_secret
    )
    flagged = _from_flags(args, session.repo)
    if args.no_edit and not args.amend:
        raise LoreError("--no-edit goes with --amend")
    if args.no_edit and (flagged != Draft() or args.file or args.interactive or _json_waits()):
        raise LoreError("--no-edit keeps the message, so it takes no other input", hint="drop one")
    require_something_to_commit(session.repo, options)
    if args.no_edit:
        done = amend_files_only(session)
    elif draft := _read_draft(args, console, flagged, options):
        done = commit(session, draft, options)
    else:
        raise LoreError("nothing was committed")
    _show_commit(console, done, "Amended" if args.amend else "Recorded")
    for hint in done.hints:
        print(f"lore: hint: {one_line(hint)}", file=sys.stderr)
    return 0


def _read_draft(
    args: Namespace, console: Console, flagged: Draft, options: CommitOptions
) -> Draft | None:
    has_flags = flagged != Draft()
    if (args.file and (has_flags or args.interactive)) or (has_flags and _json_waits()):
        raise LoreError("the decision is given both as JSON and by flags", hint="give only one")
    if args.file:
        return draft_from_json(read_json(console.folder, args.file))
    if args.interactive or (console.can_ask and not has_flags):
        if not console.can_ask:
            raise LoreError("-i needs a terminal", hint="give --intent and flags, or JSON")
        return ask_for_draft(console, flagged, options)
    if has_flags:
        return flagged
    if not os.isatty(0) and (raw := read_stdin()).strip():
        return draft_from_json(parse_json(raw, "standard input"))
    if args.amend:
        return flagged
    hint = "give --intent TEXT with trailer flags, JSON on standard input, or -i on a terminal"
    raise LoreError("there is no decision to record", hint=hint, field="intent")


def _json_waits() -> bool:
    """Say whether JSON is piped in, without blocking on a pipe that is open but silent."""
    if os.name == "nt" or not sys.stdin or sys.stdin.isatty():
        return False
    if not select.select([sys.stdin], [], [], _GRACE_SECONDS)[0]:
        return False
    start = os.read(sys.stdin.fileno(), 4096)
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))


def _from_flags(args: Namespace, repo: Repo) -> Draft:
    if len(args.intent or ()) > 1:
        raise LoreError("--intent is given twice", hint="put the rest in --body", field="intent")
    trailers = [
        (key, _placed(repo, value) if key == "Applies-to" else value)
        for key in (*_LIST_FLAGS, *SCALES)
        for value in getattr(args, key) or ()
    ]
    for pair in args.trailer or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise LoreError(f"--trailer takes KEY=VALUE, not {pair!r}", field="trailer")
        trailers.append((key, value))
    body = None if args.body is None else "\n\n".join(args.body)
    return Draft(args.intent[0] if args.intent else None, body, tuple(trailers))


def _placed(repo: Repo, typed: str) -> str:
    """Convert a path typed from the current folder to one from the repository's root."""
    is_root_pattern = typed.startswith("/") and not is_inside(f"{typed}/", repo.root)
    if is_root_pattern or not (repo.prefix or typed.startswith(("/", ".."))):
        return typed
    return from_root(repo, typed) or "."


def configure_squash(parser: Parser) -> None:
    parser.add_argument("range", metavar="RANGE", help="the commits, such as main..HEAD")
    parser.add_argument(
        "--intent", metavar="TEXT", help="the subject (default: the newest record's)"
    )
    parser.add_argument(
        "--body", metavar="TEXT", help="the body (default: the records' own bodies)"
    )
    parser.add_allow_secret()


def run_squash(args: Namespace, console: Console) -> None:
    done = squash(console.session, args.range, args.intent, args.body, args.allow_secret)
    # The message is meant for git, so it is not masked. Its credentials were refused or allowed.
    output = without_invisibles(done.message)
    if console.format == "json":
        output = json_output(masked_data(as_document(done)) | {"message": output})
    console.write(defuse(output) if sys.stdout.isatty() else output, done.warnings)


def configure_retire(parser: Parser) -> None:
    parser.add_argument(
        "ref",
        metavar="REF",
        help="a record (a1b2c3d4), one of its lines (a1b2c3d4.2), an entry, "
        "a plain commit, a document's rule (FILE:LINE), "
        "or a shared entry (FOLDER:ID) to opt out of",
    )
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why it no longer holds")
    parser.add_allow_secret()


def run_retire(args: Namespace, console: Console) -> None:
    done = retire(console.session, args.ref, args.reason, args.allow_secret)
    if isinstance(done, Committed):
        _show_commit(console, done, f"Retired {args.ref} with")
    else:
        document = {"success": True, **done._asdict()}
        console.show(lambda: document, lambda style: entry_change_text(done), done.warnings)


def _show_commit(console: Console, done: Committed, verb: str) -> None:
    if done.hook_output:
        print(masked(done.hook_output), file=sys.stderr)
    message = f"{verb} {done.lore_id or 'a plain message'} in commit {done.hash[:7]}"
    document = {
        "success": True,
        "message": message,
        "hash": done.hash,
        "loreId": done.lore_id,
        "lore_id": done.lore_id,
        "warnings": done.warnings,
        "hints": done.hints,
    }
    console.show(lambda: document, lambda style: message + "\n", done.warnings)
