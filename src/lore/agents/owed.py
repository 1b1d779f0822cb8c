"""Work out which files an event touched, and note in its conversation what the agent is owed."""

import os
from contextlib import suppress

from lore.agents.conversation import PROJECT, Conversation, opened
from lore.agents.events import Event
from lore.errors import LoreError
from lore.files import is_folder, is_inside, name_in, true_case
from lore.git.repo import Repo, locate
from lore.platforms import COMPACTION, DELEGATION, PROMPT, RETURN, START, STOP
from lore.sources.bank.layout import BANK, GLOBAL

_MOST_NAMED, _MOST_SEARCHED = 200, 10
# A longer list would slow every event of the conversation.
_MOST_UNCOMMITTED = 500
# Less than a conversation holds when Gemini CLI compresses it, so the rules come early, not late.
_BYTES_BETWEEN_COMPACTIONS = 1 << 20
_MOST_CUES = 3
_CUE = (
    "Project memory: the user may have just stated a lasting rule. If so, offer to keep it for "
    'the whole team with `lore add "RULE"`, and add it only if they agree.\n'
)
_PLUGIN_VARIABLES = ("LORE_PLUGIN", "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT")


def repository_of(event: Event, folder: str) -> Repo:
    """Return the agent's repository, or the worktree or nested one in which it touched a file."""
    paths = [*event.touched.edited, *event.touched.read][:_MOST_NAMED]
    files = filter(os.path.isfile, (os.path.join(folder, path) for path in paths))
    theirs = _nearest_root(os.path.dirname(next(files, "")) or folder)
    own = _nearest_root(folder)
    is_elsewhere = theirs not in (own, "")
    is_nested = is_elsewhere and is_inside(theirs, own or os.path.realpath(folder))
    repo = locate(theirs if is_nested else folder)
    if is_elsewhere and not is_nested:
        # A stranger's repository, such as a dependency's checkout, has no say in this conversation.
        with suppress(LoreError):
            if (other := locate(theirs)).common_dir == repo.common_dir:
                repo = other
    # A conversation's paths are named from the root, wherever the agent stands.
    return repo._replace(prefix="")


def note_what_is_owed(event: Event, repo: Repo, folder: str) -> Conversation | None:
    """Record the event. Return its conversation, or None if the memory can have no news for it."""
    if event.kind == STOP:
        return _note_stop(event, repo)
    # Whatever is uncommitted when a turn begins may be the user's work. A compaction begins none.
    begins_turn = event.kind == PROMPT or (event.kind == START and not event.forgets)
    uncommitted = _uncommitted_files(repo) if begins_turn else None
    touched = event.touched
    read = _files_of_project(touched.read, event, repo, folder)
    edited = _files_of_project(touched.edited, event, repo, folder)
    base, committed = _just_committed(repo, touched.commits)
    with opened(repo.git_dir, event.conversation) as known:
        has_moved = known.head != repo.head
        if has_moved:
            known.head, known.replaced = repo.head, {}
        project = [PROJECT] if _follow_listener(event, known) else []
        known.owe(briefs=[*edited, *read, *project], checks=edited)
        for path in edited:
            known.note_edit(path, event.replaced)
            known.edit_times[path] = _time_of(repo, path)
        if begins_turn:
            known.begin_turn(uncommitted)
        if event.prompt and _earns_cue(event, known):
            known.cues += 1
            known.owed_notice += _CUE
        if base and has_moved:
            known.owe_committed(base, committed)
    # No platform takes context along with its notice of compaction, or of a subagent's end.
    if event.kind in (COMPACTION, RETURN):
        return None
    is_owed = known.owed_briefs or known.owed_checks or known.owed_notice or known.held
    may_be_withdrawn = known.rules and (has_moved or touched.edited or "lore" in touched.command)
    return known if is_owed or event.prompt or may_be_withdrawn else None


def _earns_cue(event: Event, known: Conversation) -> bool:
    # A subagent's prompt was written by its parent, and not by the user.
    if known.cues >= _MOST_CUES or known.subagents or event.is_from_subagent:
        return False
    from lore.language.prompts import states_rule

    return states_rule(event.prompt) and not _is_echo(event, known)


def _is_echo(event: Event, known: Conversation) -> bool:
    return known.is_echo(event.checksum, is_plugin=any(map(os.getenv, _PLUGIN_VARIABLES)))


def _note_stop(event: Event, repo: Repo) -> Conversation | None:
    """Owe the edits of this turn that no event told of, such as those of a script."""
    changed = _uncommitted_files(repo) or []
    with opened(repo.git_dir, event.conversation) as known:
        for path in sorted({*changed} - {*known.changed_before}) if known.knows_before else ():
            if (time := _time_of(repo, path)) != known.edit_times.get(path, 0):
                known.edit_times[path] = time
                known.owe(briefs=[path], checks=[path])
                known.note_edit(path, ())
    has_bank = any(is_folder(repo.root, f"{BANK}/{name}") for name in (GLOBAL, "scopes"))
    return known if known.may_owe_warning or (has_bank and not known.had_notice) else None


def _uncommitted_files(repo: Repo) -> list[str] | None:
    """List the files that are changed or new. None if there are too many, or git cannot say."""
    shape = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    with suppress(LoreError):
        paths = [entry[3:] for entry in repo.paths("status", *shape)]
        if len(paths) <= _MOST_UNCOMMITTED:
            return [path for path in paths if not path.startswith(f"{BANK}/")]
    return None


def _time_of(repo: Repo, path: str) -> int:
    file = repo.on_disk(path)
    return os.stat(file).st_mtime_ns if os.path.isfile(file) else 0


def _nearest_root(folder: str) -> str:
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return ""
        folder = parent
    return folder


def _files_of_project(paths: list[str], event: Event, repo: Repo, folder: str) -> list[str]:
    """Return those of the paths that are files of the project, as git names them."""
    found, missing = [], []
    for path in paths[:_MOST_NAMED]:
        readings = [path, event.touched.without_cd.get(path, path)]
        on_disk = (os.path.join(folder, each) for each in readings)
        if file := next(filter(os.path.isfile, on_disk), None):
            found.append(name_in(repo.root, true_case(repo.root, os.path.realpath(file))))
        elif os.path.splitext(path)[1][1:].isalnum() and not os.path.isabs(path):
            missing.append("/" + path.removeprefix("./"))
    # Codex does not say in which folder it ran a command.
    if missing and event.agent == "codex":
        tracked = [f"/{path}" for path in repo.paths("ls-files", "-z")]
        for ending in missing[:_MOST_SEARCHED]:
            if len(alike := [path for path in tracked if path.endswith(ending)]) == 1:
                found.append(alike[0].removeprefix("/"))
    return [path for path in found if path.partition("/")[0] not in ("", ".git", BANK)]


def _just_committed(repo: Repo, count: int) -> tuple[str, list[str]]:
    """Return the commit before the last `count`, and the files that those added or changed."""
    if not (count and repo.head and (base := repo.find_commit(f"{repo.head}~{count}"))):
        return "", []
    flags = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=AM")
    changed = repo.paths("diff-tree", *flags, base, repo.head)
    present = [path for path in changed if os.path.isfile(repo.on_disk(path))]
    return base, [path for path in present if not path.startswith(f"{BANK}/")]


def _follow_listener(event: Event, known: Conversation) -> bool:
    """Note who is listening now and what they still know, and say whether they start afresh."""
    is_amid_subagents = event.kind in (PROMPT, START) and known.subagents
    if not (event.forgets or event.kind in (DELEGATION, RETURN) or is_amid_subagents):
        return event.kind == START
    if _is_echo(event, known):
        return False
    if event.kind == DELEGATION:
        known.delegate()
        if event.prompts_subagents:
            known.prompts_due += 1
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


def _has_compacted(event: Event, known: Conversation) -> bool:
    if os.path.isfile(event.transcript_if_unsure):
        size = os.path.getsize(event.transcript_if_unsure)
        if abs(size - known.transcript_size) < _BYTES_BETWEEN_COMPACTIONS:
            return False
        known.transcript_size = size
    return True
