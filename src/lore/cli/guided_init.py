"""`init` on a terminal: agent files, agents, scopes, the draft, and the question."""

from argparse import Namespace

from lore.cli.console import Console
from lore.cli.prompts import ask_choice, ask_several, ask_text
from lore.errors import LoreError
from lore.features.setup.init import Initialized, draft, has_draft, init, is_untouched
from lore.features.setup.init_agents import AgentChoices, agents_in_use, foreign_files
from lore.features.setup.init_output import init_text, scopes_text
from lore.features.setup.init_scopes import (
    DraftScope,
    detected_scopes,
    with_assignments,
    with_scope,
)
from lore.formats.platforms.agent_files import parse_agents
from lore.formats.platforms.agents import AGENTS
from lore.scan.survey import Survey
from lore.scan.tree import Tree
from lore.text.plain import fold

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


def guide(args: Namespace, console: Console) -> Initialized:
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
        taken += [file] if answer == "takeover" else []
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
