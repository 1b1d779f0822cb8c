"""What lore says to one event of an agent."""

import os
from collections.abc import Callable
from contextlib import suppress

from lore.errors import LoreError
from lore.formats.bank.layout import BANK, GLOBAL
from lore.formats.platforms.agents import COMPACTION, START, STOP
from lore.formats.platforms.hook_payload import Event
from lore.git.repo import Repo
from lore.git.switch import is_switched_off
from lore.hooks import background
from lore.hooks.conversation import PROJECT, Conversation, all_is_saved, opened
from lore.hooks.deadline import before
from lore.hooks.findings import Findings
from lore.hooks.telling import tell
from lore.memory.session import Session
from lore.store.files import is_inside
from lore.store.places import is_folder, name_in
from lore.text.plain import one_line

# Less than a conversation holds when Gemini CLI compresses it, so the rules come early, not late.
_BYTES_BETWEEN_COMPACTIONS = 1 << 20
_MOST_NAMED = 200


def answer(event: Event, folder: str, deadline: float, warn: Callable[[str], None]) -> str:
    """Return the text for the agent, which is empty if there is nothing new."""
    folder = os.path.join(folder, event.folder)
    session = before(deadline, lambda: _open(folder, [*event.touched.edited, *event.touched.read]))
    # A conversation's paths are named from the root, wherever the agent stands.
    repo = session.repo = session.repo._replace(prefix="")
    if is_switched_off(repo):
        return ""
    if event.kind == STOP:
        return _notice(event, session, deadline)

    read, edited = (_in_project(repo, folder, paths) for paths in event.touched)
    with opened(repo.git_dir, event.conversation) as known:
        forgets = event.forgets and _has_compacted(event, known)
        if forgets:
            known.forget()
        project = [PROJECT] if forgets or event.kind == START else []
        known.owe(briefs=[*edited, *read, *project], checks=edited)
    # No platform takes context along with its notice of compaction.
    if event.kind == COMPACTION or not (
        known.owed_briefs or known.owed_checks or known.owed_notice or event.prompt
    ):
        return ""

    findings = Findings(event, known, deadline)
    files = [path for path in known.owed_briefs if path != PROJECT]
    try:
        before(deadline, lambda: background.ask_when_ready(session, findings.gather, files))
    except TimeoutError:
        warn("the memory is still being read; what is missing comes with a later event")
        with suppress(OSError):
            background.start(repo, files)
    except LoreError as error:
        warn(str(error))
    else:
        if rough := [path for path, found in findings.briefs.items() if found and found.is_rough]:
            with suppress(OSError):
                background.start(repo, rough)
    for problem in findings.problems:
        warn(problem)
    with opened(repo.git_dir, event.conversation) as conversation:
        if findings.partial and not conversation.knows_partial:
            conversation.knows_partial = True
            for warning in findings.partial:
                warn(warning)
                conversation.owed_notice += f"Project memory: {one_line(warning)}.\n"
        return tell(conversation, findings)


def _open(folder: str, paths: list[str]) -> Session:
    """The agent's repository, or the worktree or nested repository in which it touched a file."""
    named = (os.path.join(folder, path) for path in paths[:_MOST_NAMED])
    theirs = _nearest_root(os.path.dirname(next(filter(os.path.isfile, named), "")) or folder)
    own = _nearest_root(folder)
    if theirs in (own, ""):
        return Session(folder)
    if is_inside(theirs, own or os.path.realpath(folder)):
        return Session(theirs)
    session = Session(folder)
    # A stranger's repository, such as a dependency's checkout, has no say in this conversation.
    with suppress(LoreError):
        if (other := Session(theirs)).repo.common_dir == session.repo.common_dir:
            return other
    return session


def _nearest_root(folder: str) -> str:
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return ""
    return folder


def _in_project(repo: Repo, folder: str, paths: list[str]) -> list[str]:
    """Return the paths that are files of the project, named from its root."""
    named = (os.path.join(folder, path) for path in paths[:_MOST_NAMED])
    found = (name_in(repo.root, os.path.realpath(full)) for full in named if os.path.isfile(full))
    return [path for path in found if path.partition("/")[0] not in ("", ".git", BANK)]


def _has_compacted(event: Event, conversation: Conversation) -> bool:
    if os.path.isfile(event.transcript_if_unsure):
        size = os.path.getsize(event.transcript_if_unsure)
        if abs(size - conversation.transcript_size) < _BYTES_BETWEEN_COMPACTIONS:
            return False
        conversation.transcript_size = size
    return True


def _notice(event: Event, session: Session, deadline: float) -> str:
    """Suggest `lore sync` once per conversation, if there is a bank and it is out of date."""
    if not any(is_folder(session.repo.root, f"{BANK}/{f}") for f in (GLOBAL, "scopes")):
        return ""
    with opened(session.repo.git_dir, event.conversation) as conversation:
        if conversation.had_notice:
            return ""
    from lore.features.sync.need import why_sync_is_due

    if not (reason := before(deadline, lambda: why_sync_is_due(session))):
        return ""
    reason = one_line(reason)[:200]
    notice = f"Project memory may be out of date: {reason}. `lore sync` proposes updates.\n"
    with opened(session.repo.git_dir, event.conversation) as conversation:
        if conversation.had_notice:
            return ""
        conversation.had_notice = True
        conversation.owed_notice = "" if event.shows_notices else notice
    # A notice that is not noted as given would come at every stop.
    return notice if event.shows_notices and all_is_saved() else ""
