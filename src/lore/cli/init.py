"""Define the command `init`, and its questions on a terminal."""

from argparse import Namespace

from lore.cli.console import Console, Parser
from lore.cli.prompts import ask_choice, ask_several, ask_text
from lore.errors import LoreError
from lore.init.entries import DraftScope, detected_scopes, with_assignments, with_scope
from lore.init.init import (
    AgentChoices,
    Initialized,
    agents_in_use,
    draft,
    foreign_files,
    has_draft,
    init,
    is_kept,
    is_untouched,
)
from lore.init.output import init_document, init_text, scopes_text
from lore.platforms import AGENTS, parse_agents
from lore.project.survey import Survey
from lore.text.plain import fold
from lore.tree import Tree

_ACTIONS = {
    "yes": "draft and accept, with no question",
    "accept": "move the draft into the bank, with your edits",
    "reject": "discard the draft",
}
_FOR_A_FILE = {
    "preserve": "Preserve it: leave it alone",
    "takeover": "Take it over: add lore's index, and keep its text under My notes",
    "abort": "Abort",
}
_FOR_SCOPES = {
    "keep": "Keep them",
    "rename": "Rename one",
    "merge": "Merge some",
    "split": "Split a folder off as a scope of its own",
}
_FOR_THE_DRAFT = {
    "accept": "Accept it, with any edits that you have saved",
    "later": "Decide later",
    "reject": "Reject it",
}


def configure_init(parser: Parser) -> None:
    actions = parser.add_mutually_exclusive_group()
    for action, summary in _ACTIONS.items():
        flags = [f"--{action}", *(["-y"] if action == "yes" else [])]
        actions.add_argument(
            *flags, dest="action", action="store_const", const=action, help=summary
        )
    parser.add_argument(
        "--agents",
        action="append",
        metavar="A,B",
        help=f"the agents to write mirrors for: {', '.join(AGENTS)}; or none",
    )
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument(
        "--takeover",
        action="store_const",
        const=True,
        help="make mirrors of existing agent files, keeping their text under My notes",
    )
    existing.add_argument(
        "--preserve",
        dest="takeover",
        action="store_const",
        const=False,
        help="leave existing agent files alone (the default)",
    )
    parser.add_argument(
        "--scope",
        dest="scopes",
        action="append",
        default=[],
        metavar="NAME=PATH",
        help="add, rename or merge scopes; may repeat",
    )
    parser.add_switch("--force", "replace an existing bank, and archive its entries")
    parser.add_allow_secret()


def run_init(args: Namespace, console: Console) -> None:
    session = console.session
    asks = args.action is None and console.is_interactive and not is_kept(session, args.force)
    if asks:
        done = _guide(args, console)
    else:
        done = init(
            session,
            args.action or "draft",
            agents=args.agents,
            takeover=args.takeover,
            scopes=args.scopes,
            force=args.force,
            allow_secret=args.allow_secret,
        )
    shows_draft = not asks and args.action != "accept"
    console.show(
        lambda: init_document(done),
        lambda style: init_text(done, style, shows_draft=shows_draft),
        done.warnings,
    )


def _guide(args: Namespace, console: Console) -> Initialized:
    session = console.session
    root, survey = session.repo.root, Survey(Tree(session.repo))
    # A waiting draft has its answers already.
    is_new = not has_draft(session)
    agents = None if args.agents is None else parse_agents(args.agents)
    scopes = with_assignments(root, detected_scopes(survey), args.scopes)
    console.end_progress()
    if args.takeover is None:
        takeover = _ask_takeover(root) if is_new else None
    else:
        takeover = foreign_files(root) if args.takeover else []
    if is_new and agents is None:
        labels = {name: f"{agent.title} ({agent.files[0]})" for name, agent in AGENTS.items()}
        ticked = agents_in_use(root, takeover or ())
        agents = tuple(ask_several("Which agents do you use here?", labels, ticked))
    if is_new and scopes and not args.scopes:
        scopes = _ask_scopes(root, scopes, console)
    choices = AgentChoices(agents, takeover)
    drafted = draft(session, survey, choices, scopes if is_new or args.scopes else None, args.force)
    try:
        console.end_progress()
        print("\n" + init_text(drafted, console.style, tells_how_to_go_on=False), flush=True)
        console.warn(drafted.warnings)
        answer = ask_choice("What about the draft?", _FOR_THE_DRAFT)
    except KeyboardInterrupt:
        # Keep a draft that the user has edited in another window.
        if is_new and is_untouched(session):
            init(session, "reject")
        raise
    if answer == "later":
        return drafted._replace(warnings=())
    done = init(
        session, "accept" if answer == "accept" else "reject", allow_secret=args.allow_secret
    )
    return done._replace(warnings=tuple(w for w in done.warnings if w not in drafted.warnings))


def _ask_takeover(root: str) -> list[str]:
    taken = []
    for file in foreign_files(root):
        answer = ask_choice(f"{file} exists and is no mirror.", _FOR_A_FILE)
        if answer == "abort":
            raise LoreError("aborted", hint="nothing was written")
        if answer == "takeover":
            taken.append(file)
    return taken


def _ask_scopes(root: str, scopes: list[DraftScope], console: Console) -> list[DraftScope]:
    while True:
        print(scopes_text(scopes, console.style), flush=True)
        action = ask_choice("Are these the right scopes?", _FOR_SCOPES)
        if action == "keep":
            return scopes
        scopes = _changed(root, scopes, action)


def _changed(root: str, scopes: list[DraftScope], action: str) -> list[DraftScope]:
    """Ask how to change the scopes. An empty answer leaves them as they are."""
    labels = {scope.name: scope.name for scope in scopes}
    if action == "split":
        chosen = []
        folder = ask_text("Which folder?", lambda typed: with_scope(root, [], "new", [typed]))
        folders = [folder] if folder else []
    else:
        is_merge = action == "merge"
        chosen = ask_several("Which?", labels) if is_merge else [ask_choice("Which?", labels)]
        folders = [path for scope in scopes if scope.name in chosen for path in scope.paths]

    def named(name: str) -> list[DraftScope]:
        if fold(name.strip()) in {fold(other) for other in labels if other not in chosen}:
            raise LoreError(f"another scope is called {name.strip()}")
        # A scope nested in these folders was not chosen, and stays.
        others = [s for s in scopes if s.name not in chosen and s.paths != tuple(folders)]
        ours = [scope for scope in scopes if scope not in others]
        return sorted(others + with_scope(root, ours, name, folders))

    name = ask_text("Its name?", named) if folders else ""
    return named(name) if name else scopes
