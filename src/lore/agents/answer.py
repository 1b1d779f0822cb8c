"""Decide what lore says to one event of an agent."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lore.agents.conversation import PROJECT, Conversation, all_is_saved, opened
from lore.agents.events import Event
from lore.errors import LoreError
from lore.files import is_folder, is_inside, name_in
from lore.git.repo import Repo, is_switched_off, locate
from lore.platforms import COMPACTION, DELEGATION, PROMPT, RETURN, START, STOP
from lore.setup.heartbeat import note_call
from lore.sources.bank.layout import BANK, GLOBAL
from lore.text.plain import one_line

T = TypeVar("T")


def before(deadline: float, work: Callable[[], T]) -> T:
    """Raises TimeoutError at that `time.monotonic()`. The work goes on until the process ends."""
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(max(deadline - time.monotonic(), 0))
    if errors:
        raise errors[0]
    if not results:
        raise TimeoutError("out of time")
    return results[0]


_MOST_NAMED = 200


def repository_of(folder: str, paths: list[str]) -> Repo:
    """The agent's repository, or the worktree or nested repository in which it touched a file."""
    named = (os.path.join(folder, path) for path in paths[:_MOST_NAMED])
    theirs = _nearest_root(os.path.dirname(next(filter(os.path.isfile, named), "")) or folder)
    own = _nearest_root(folder)
    if theirs in (own, ""):
        return locate(folder)
    if is_inside(theirs, own or os.path.realpath(folder)):
        return locate(theirs)
    repo = locate(folder)
    # A stranger's repository, such as a dependency's checkout, has no say in this conversation.
    with suppress(LoreError):
        if (other := locate(theirs)).common_dir == repo.common_dir:
            return other
    return repo


def _nearest_root(folder: str) -> str:
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return ""
    return folder


def in_project(repo: Repo, folder: str, event: Event, paths: list[str]) -> list[str]:
    """Those of the paths that are files of the project, named from its root."""
    found, missing = [], []
    for path in paths[:_MOST_NAMED]:
        readings = (
            os.path.join(folder, p) for p in (path, event.touched.otherwise.get(path, path))
        )
        if full := next(filter(os.path.isfile, readings), None):
            found.append(name_in(repo.root, os.path.realpath(full)))
        elif os.path.splitext(path)[1][1:].isalnum() and not os.path.isabs(path):
            missing.append("/" + path.removeprefix("./"))
    # Codex does not say in which folder it ran a command.
    if missing and event.agent == "codex":
        files = [f"/{path}" for path in repo.paths("ls-files", "-z")]
        alike = ([file for file in files if file.endswith(ending)] for ending in missing[:10])
        found += [same[0][1:] for same in alike if len(same) == 1]
    return [path for path in found if path.partition("/")[0] not in ("", ".git", BANK)]


def just_committed(repo: Repo, count: int) -> tuple[str, list[str]]:
    """The commit before the last `count`, and the files that those added or changed."""
    if not (repo.head and (base := repo.find_commit(f"{repo.head}~{count}"))):
        return "", []
    flags = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
    paths = repo.paths("diff-tree", *flags, base, repo.head)
    return base, [
        p for p in paths if not p.startswith(f"{BANK}/") and os.path.isfile(repo.on_disk(p))
    ]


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
    from lore.config import load_config
    from lore.memory.session import open_sources
    from lore.statement import stamp_of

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
    from lore.agents import background
    from lore.agents.findings import Findings
    from lore.agents.telling import tell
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
        if findings.unfinished:
            with suppress(OSError):
                background.start(repo, findings.unfinished)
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
    from lore.memory.session import Session
    from lore.sync.state import why_sync_is_due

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
