"""What lore says to one event of an agent. An event with no news loads none of the memory."""

import os
from collections.abc import Callable
from contextlib import suppress

from lore.errors import LoreError
from lore.formats.bank.layout import BANK, GLOBAL
from lore.formats.platforms.agents import COMPACTION, DELEGATION, PROMPT, RETURN, START, STOP
from lore.formats.platforms.hook_payload import Event
from lore.git.repo import Repo
from lore.git.switch import is_switched_off
from lore.hooks.conversation import PROJECT, Conversation, all_is_saved, opened
from lore.hooks.deadline import before
from lore.hooks.files import in_project, just_committed, repository_of
from lore.store.heartbeat import note_call
from lore.store.places import is_folder
from lore.text.plain import one_line

# Less than a conversation holds when Gemini CLI compresses it, so the rules come early, not late.
_BYTES_BETWEEN_COMPACTIONS = 1 << 20
_PLUGIN_VARIABLES = ("LORE_PLUGIN", "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT")


def answer(event: Event, folder: str, deadline: float, warn: Callable[[str], None]) -> str:
    """Return the text for the agent, which is empty if there is nothing new."""
    folder, touched = os.path.join(folder, event.folder), event.touched
    repo = before(deadline, lambda: repository_of(folder, [*touched.edited, *touched.read]))
    # A conversation's paths are named from the root, wherever the agent stands.
    repo = repo._replace(prefix="")
    if is_switched_off(repo):
        return ""
    note_call(repo.common_dir, event.agent)
    if event.kind == STOP:
        return _notice(event, repo, deadline)

    read, edited = (in_project(repo, folder, event, paths) for paths in touched[:2])
    base, committed = just_committed(repo, touched.commits) if touched.commits else ("", [])
    with opened(repo.git_dir, event.conversation) as known:
        has_moved, known.head = known.head != repo.head, repo.head
        project = [PROJECT] if _follow(event, known) else []
        known.owe(briefs=[*edited, *read, *project], checks=edited)
        known.replaced = {} if has_moved else known.replaced
        for path in edited:
            known.note_edit(path, event.replaced)
        if base and has_moved:
            known.owe_committed(base, committed)
    is_owed = known.owed_briefs or known.owed_checks or known.owed_notice or known.held
    may_be_withdrawn = known.rules and (has_moved or touched.edited or "lore" in touched.command)
    # No platform takes context along with its notice of compaction, or of a subagent's end.
    if event.kind in (COMPACTION, RETURN) or not (is_owed or event.prompt or may_be_withdrawn):
        return ""
    if _is_briefed(event, known) and _is_current(repo, known, deadline):
        with opened(repo.git_dir, event.conversation) as conversation:
            for path in set(known.owed_briefs).difference(conversation.edited):
                conversation.owed_briefs.pop(path, None)
        return ""
    return _news(event, repo, known, deadline, warn)


def _is_briefed(event: Event, known: Conversation) -> bool:
    """Whether all that is owed is the briefs of files that were briefed whole before."""
    is_more = known.owed_checks or known.edited or known.owed_notice or known.held
    stamps = {known.briefed.get(path) for path in known.owed_briefs}
    return stamps == {known.stamp} and not (
        is_more or event.prompt or event.part or known.knows_partial
    )


def _is_current(repo: Repo, known: Conversation, deadline: float) -> bool:
    """Whether HEAD and the sources' files are as they were, which needs no index to tell."""
    from lore.formats.statement import stamp_of
    from lore.memory.sources.registry import open_sources
    from lore.store.config import load_config

    def stamp() -> str:
        sources = open_sources(repo, load_config(repo.root))
        return stamp_of({name: source.versions() for name, source in sources.items()})

    with suppress(TimeoutError, LoreError):
        return known.stamp.startswith(f"{repo.head} {before(deadline, stamp)} ")
    return False


def _follow(event: Event, known: Conversation) -> bool:
    """Note who is listening now and what they still know. True if they start afresh."""
    is_amid_subagents = event.kind in (PROMPT, START) and known.subagents
    if not (event.forgets or event.kind in (DELEGATION, RETURN) or is_amid_subagents):
        return event.kind == START
    if known.is_echo(event.checksum, is_plugin=any(map(os.getenv, _PLUGIN_VARIABLES))):
        return False
    if event.kind == DELEGATION:
        known.delegate()
        known.prompts_due += event.prompts_subagents
    elif event.kind == RETURN:
        known.take_back()
    elif event.forgets:
        if not _has_compacted(event, known):
            return False
        known.forget()
    elif event.kind == PROMPT and known.prompts_due:
        known.prompts_due -= 1
    else:
        # A subagent that was cancelled never reports its end.
        known.take_back(from_all=True)
    return event.kind in (START, DELEGATION, COMPACTION)


def _news(
    event: Event, repo: Repo, known: Conversation, deadline: float, warn: Callable[[str], None]
) -> str:
    from lore.hooks import background
    from lore.hooks.findings import Findings
    from lore.hooks.telling import tell
    from lore.memory.session import Session

    session = before(deadline, lambda: Session(repo))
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
        return tell(conversation, findings, is_deaf=event.is_deaf)


def _has_compacted(event: Event, conversation: Conversation) -> bool:
    if os.path.isfile(event.transcript_if_unsure):
        size = os.path.getsize(event.transcript_if_unsure)
        if abs(size - conversation.transcript_size) < _BYTES_BETWEEN_COMPACTIONS:
            return False
        conversation.transcript_size = size
    return True


def _notice(event: Event, repo: Repo, deadline: float) -> str:
    """Suggest `lore sync` once per conversation, if there is a bank and it is out of date."""
    if not any(is_folder(repo.root, f"{BANK}/{f}") for f in (GLOBAL, "scopes")):
        return ""
    with opened(repo.git_dir, event.conversation) as conversation:
        if conversation.had_notice:
            return ""
    from lore.features.sync.need import why_sync_is_due
    from lore.memory.session import Session

    if not (reason := before(deadline, lambda: why_sync_is_due(Session(repo)))):
        return ""
    reason = one_line(reason)[:200]
    notice = f"Project memory may be out of date: {reason}. `lore sync` proposes updates.\n"
    with opened(repo.git_dir, event.conversation) as conversation:
        if conversation.had_notice:
            return ""
        conversation.had_notice = True
        conversation.owed_notice = "" if event.shows_notices else notice
    # A notice that is not noted as given would come at every stop.
    return notice if event.shows_notices and all_is_saved() else ""
