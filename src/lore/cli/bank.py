"""Define the commands that edit and show the bank."""

from argparse import Namespace

from lore.check.result import backtest_text, tallies_text
from lore.cli.console import Console, Parser
from lore.cli.prompts import ask_text, ask_yes
from lore.curate.edit import Amendment, edit, edit_in_editor
from lore.curate.entries import (
    EntryChange,
    add,
    entry_change_text,
    entry_list_text,
    verify,
)
from lore.errors import LoreError
from lore.memory.inventory import list_entries
from lore.mirror.compress import Compressed, compress, compress_document, compress_text
from lore.mirror.mirror import mirror, mirror_document, mirror_text
from lore.sources.bank.entry import CHECK_TAGS, text_hash
from lore.sources.bank.tags import split_tags
from lore.sources.bank.writer import Candidate, tidy_text
from lore.sync.output import proposal_document, proposal_text
from lore.sync.proposal import FORMS, Request, accepted_by, request_from_json
from lore.sync.sync import Proposal, sync
from lore.text.json_input import read_json
from lore.text.plain import as_document

_CHECK_FLAGS = {
    "forbid": ("PATTERN", "code that breaks the rule, as an ast-grep pattern"),
    "forbid-text": ("REGEX", "text that breaks it"),
    "forbid-dep": ("NAME", "a dependency that breaks it"),
    "forbid-import": ("NAME", "a module whose import breaks it"),
    "forbid-rule": ("FILE", "a YAML file of ast-grep rules for code that breaks it"),
}
_ADVISORY = "report what its checks match, but fail no gate"


def configure_add(parser: Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="one lasting fact, reason or rule")
    parser.add_argument(
        "--layer", help="arch (what exists), dec (why) or conv (what to do); guessed if left out"
    )
    parser.add_argument("--scope", metavar="NAME", help="the package that it concerns")
    parser.add_argument(
        "--paths", action="append", metavar="GLOB", help="where it holds, as in a root .gitignore"
    )
    parser.add_switch("--pin", "put it first in briefs and the summary")
    parser.add_argument("--replaces", metavar="ID", help="the entry that this one supersedes")
    for name, (metavar, text) in _CHECK_FLAGS.items():
        parser.add_argument(f"--{name}", dest=name, action="append", metavar=metavar, help=text)
    parser.add_switch("--advisory", _ADVISORY)
    parser.add_switch("--dry-run", "try its checks on the code and its history, and write nothing")
    parser.add_switch("--allow-unmatched", "accept a check that can match nothing yet")
    parser.add_allow_secret()


def run_add(args: Namespace, console: Console) -> None:
    tags = [("pin", "")] if args.pin else []
    tags += [(name, value) for name in CHECK_TAGS for value in getattr(args, name) or ()]
    tags += [("advisory", "")] if args.advisory else []
    paths = tuple(args.paths or ())
    candidate = Candidate(args.text, args.layer, args.scope, paths, args.replaces, tags=tuple(tags))
    allowances = args.allow_secret, args.allow_unmatched
    done = add(console.session, candidate, *allowances, dry_run=args.dry_run)
    _show_change(console, done)


def _show_change(console: Console, done: EntryChange) -> None:
    lead = "That is known already. " if done.action == "verified" else ""
    trial = tallies_text(done.matches) + backtest_text(done.backtest)
    console.show(
        lambda: as_document(done), lambda _: lead + entry_change_text(done) + trial, done.warnings
    )


def configure_edit(parser: Parser) -> None:
    parser.add_argument(
        "id", metavar="ID", help="the entry; with no other argument, it opens in your editor"
    )
    parser.add_argument("text", metavar="TEXT", nargs="?", help="its new text")
    for name, (metavar, text) in {"paths": ("GLOB", "where it holds"), **_CHECK_FLAGS}.items():
        either = parser.add_mutually_exclusive_group()
        text = f"{text}; replaces the old ones"
        either.add_argument(f"--{name}", dest=name, action="append", metavar=metavar, help=text)
        text = f"remove its #{name} tags"
        either.add_argument(f"--no-{name}", dest=name, action="store_const", const=[], help=text)
    pin = parser.add_mutually_exclusive_group()
    text = "put it first in briefs and the summary"
    pin.add_argument("--pin", action="store_const", const=True, help=text)
    pin.add_argument("--unpin", dest="pin", action="store_const", const=False, help="undo --pin")
    force = parser.add_mutually_exclusive_group()
    force.add_argument("--advisory", action="store_const", const=True, help=_ADVISORY)
    text = "let its checks fail a gate"
    force.add_argument(
        "--no-advisory", dest="advisory", action="store_const", const=False, help=text
    )
    parser.add_switch("--allow-unmatched", "accept a check that can match nothing yet")
    parser.add_allow_secret()


def run_edit(args: Namespace, console: Console) -> None:
    given = vars(args)
    checks = {name: tuple(given[name]) for name in _CHECK_FLAGS if given[name] is not None}
    paths = None if args.paths is None else tuple(args.paths)
    amendment = Amendment(args.text, paths, checks, args.pin, args.advisory)
    allowances = args.allow_secret, args.allow_unmatched
    if amendment == Amendment():
        done = edit_in_editor(console.session, args.id, console.can_ask, *allowances)
    else:
        done = edit(console.session, args.id, amendment, *allowances)
    _show_change(console, done)


def configure_verify(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="an entry's id, or the end of it")


def run_verify(args: Namespace, console: Console) -> None:
    done = verify(console.session, args.ids)
    verified = [{"id": change.id, "file": change.file} for change in done]
    console.show(
        lambda: {"success": True, "verified": verified, "warnings": done[0].warnings},
        lambda style: "".join(map(entry_change_text, done)),
        done[0].warnings,
    )


def configure_list(parser: Parser) -> None:
    parser.add_argument("--scope", metavar="NAME", help="only this scope, or _global")
    parser.add_argument("--layer", help="only arch, dec or conv")


def run_list(args: Namespace, console: Console) -> None:
    found = console.ask(lambda memory: list_entries(memory, args.scope, args.layer))
    console.show(
        lambda: [entry._asdict() for entry in found.entries],
        lambda style: entry_list_text(found.entries, style),
        found.warnings,
    )


def configure_id(parser: Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="an entry's text; its tags do not count")


def run_id(args: Namespace, console: Console) -> None:
    digest = text_hash(split_tags(tidy_text(args.text, "text"))[0])
    console.show(lambda: {"hash": digest}, lambda style: digest + "\n")


def configure_sync(parser: Parser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        metavar="FILE",
        help="read your own proposals from a JSON file, or - for stdin",
    )
    parser.add_argument(
        "--promote",
        action="extend",
        nargs="+",
        metavar="REF",
        help="propose a record, one of its lines, or a document's FILE:LINE as an entry",
    )
    parser.add_switch("--rescue", "propose the lines of records that squash merges erased")
    parser.add_argument("--reply", metavar="TEXT", help=f"answer the proposal: {FORMS}")
    parser.add_switch("--if-needed", "stay silent unless enough has changed")
    parser.add_allow_secret()


def run_sync(args: Namespace, console: Console) -> None:
    session = console.session
    request = request_from_json(read_json(console.folder, args.source)) if args.source else None
    if args.promote:
        request = (request or Request())._replace(promote=tuple(args.promote))
    if args.rescue:
        request = (request or Request())._replace(rescue=True)
    proposal = sync(
        session, request, args.reply, if_needed=args.if_needed, allow_secret=args.allow_secret
    )
    asks = proposal.pending and console.is_interactive
    _show_proposal(console, proposal, tells_how_to_reply=not asks)
    if asks:
        print(f"\nReplies: {FORMS}.")
        items = [item for item in proposal.items if item.is_open]
        if reply := ask_text("Your reply (Enter decides later):", lambda t: accepted_by(t, items)):
            _show_proposal(console, sync(session, None, reply))


def _show_proposal(console: Console, proposal: Proposal, tells_how_to_reply: bool = True) -> None:
    console.show(
        lambda: proposal_document(proposal),
        lambda style: proposal_text(proposal, style, tells_how_to_reply=tells_how_to_reply),
        proposal.warnings,
    )


def configure_mirror(parser: Parser) -> None:
    parser.add_switch("--check", "write nothing; exit 1 if a mirror is out of date")
    parser.add_switch(
        "--takeover",
        "add a mirror to rule files that have none, and keep their text under My notes",
    )
    parser.add_argument(
        "--wipe-notes", metavar="FILE", help="empty a mirror's notes, saving them in .lore/.archive"
    )


def run_mirror(args: Namespace, console: Console) -> int:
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
    outcomes = mirror(console.session, check=True).files
    console.end_progress()
    question = "{} is no mirror. Take it over, keeping its text under My notes?"
    others = [outcome.file for outcome in outcomes if outcome.status == "unstructured"]
    return [file for file in others if ask_yes(question.format(file), default=False)]


def configure_compress(parser: Parser) -> None:
    parser.add_switch("--check", "write nothing; exit 1 if the summary is out of date")


def run_compress(args: Namespace, console: Console) -> int:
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
    console.end_progress()
    if ask_yes(f"The summary is written. Update {', '.join(behind)} too?"):
        return done.with_mirrors(mirror(console.session, targets=behind))
    return done
