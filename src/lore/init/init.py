"""Start a bank: draft it from the project's files, then accept or reject the draft."""

import json
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from lore.config import (
    BANK_CONFIG_FILE,
    CONFIG_FILE,
    SCHEMA_VERSION,
    Config,
    load_bank_config,
    with_setting,
)
from lore.errors import LoreError
from lore.files import is_file, is_link, read_text
from lore.index.connect import with_index
from lore.init import draft_folder
from lore.init.draft_folder import DRAFT, Draft
from lore.init.entries import (
    DraftEntry,
    DraftScope,
    detected_scopes,
    draft_entries,
    with_assignments,
)
from lore.memory.bank_edit import locked, read_only
from lore.memory.inventory import DocumentRead, documents_read
from lore.memory.session import Memory, Session
from lore.mirror.compress import compress
from lore.mirror.mirror import MirrorOutcome, mirror, real_path
from lore.platforms import AGENTS, parse_agents
from lore.project.survey import Survey
from lore.sources.bank.entry import Entry
from lore.sources.mirrors import MIRROR_TARGETS, read_layout
from lore.transaction import Transaction
from lore.tree import Tree

T = TypeVar("T")
Action = Literal["draft", "yes", "accept", "reject"]
_STATE = "lore-init.json"


class AgentChoices(NamedTuple):
    """The user's choices. None means that the question has not been answered."""

    agents: Sequence[str] | None = None
    # The files to take over. Other files that are not mirrors are preserved.
    takeover: Sequence[str] | None = None


class Initialized(NamedTuple):
    """What `init` did. `kept` means that a bank exists, and nothing was done."""

    status: Literal["drafted", "accepted", "rejected", "kept"]
    scopes: tuple[DraftScope, ...] = ()
    entries: tuple[DraftEntry, ...] = ()
    # The agent files that are, or on acceptance will be, mirrors; and those left alone.
    targets: tuple[str, ...] = ()
    preserved: tuple[str, ...] = ()
    mirrors: tuple[MirrorOutcome, ...] = ()
    # Whether acceptance replaces a bank, and afterwards the folder that holds the old one.
    replaces: bool = False
    archive: str | None = None
    warnings: tuple[str, ...] = ()
    # The ADRs, rule files and guides, which are read in place and never copied.
    documents: tuple[DocumentRead, ...] = ()


class _State(NamedTuple):
    """The progress of `init`, saved under the git directory so that a later run can resume."""

    agents: Sequence[str] | None = None
    takeover: Sequence[str] | None = None
    force: bool = False
    wrote_config: bool = False
    # The digest of the draft as it was written, which tells whether the user has edited it.
    digest: str = ""
    # The bank is in place, and its mirrors and summary are still to be written.
    is_accepted: bool = False


def init(
    session: Session,
    action: Action = "draft",
    *,
    agents: Sequence[str] | None = None,
    takeover: bool | Sequence[str] | None = None,
    scopes: Sequence[str] = (),
    force: bool = False,
    allow_secret: bool = False,
) -> Initialized:
    """Draft a bank, or accept or reject the draft.

    `takeover` is for all agent files or those named, and each scope is `NAME=PATH`.
    A choice that is None stays as an earlier call made it. This takes the write lock.
    """
    root = session.repo.root
    if scopes and action in ("accept", "reject"):
        hint = f"give it when drafting, or rename the folders in {DRAFT}/scopes/"
        raise LoreError(f"--scope does not go with --{action}", hint=hint, field="scope")
    if action == "reject":
        return _reject(session)
    if isinstance(takeover, bool):
        takeover = foreign_files(root) if takeover else ()
    choices = AgentChoices(None if agents is None else parse_agents(agents), takeover)
    if (action == "accept" or not force) and (state := _interrupted(session)):
        warning = "an earlier `lore init` was interrupted, and is now finished"
        return _finish(session, state, Initialized("accepted", warnings=(warning,)))
    if action == "accept":
        return _accept(session, choices, force, allow_secret)
    if is_kept(session, force):
        return Initialized("kept")
    survey = Survey(Tree(session.repo))
    arranged = with_assignments(root, detected_scopes(survey), scopes) if scopes else None
    drafted = draft(session, survey, choices, arranged, force)
    if action == "draft":
        return drafted
    done = _accept(session, choices, force, allow_secret)
    return done._replace(warnings=tuple(dict.fromkeys(drafted.warnings + done.warnings)))


def is_kept(session: Session, force: bool) -> bool:
    """Say whether a bank exists that `init` must leave alone. A waiting draft can join it."""
    return not force and _has_bank(session) and not has_draft(session)


def has_draft(session: Session) -> bool:
    return bool(draft_folder.draft_files(session.repo.root))


def is_untouched(session: Session) -> bool:
    """Say whether the draft is as `init` wrote it."""
    with locked(session) as files:
        waiting = draft_folder.read_draft(session.repo.root, files)
        return draft_folder.digest(waiting) == _load(files).digest


def draft(
    session: Session,
    survey: Survey,
    choices: AgentChoices,
    scopes: Sequence[DraftScope] | None,
    force: bool,
) -> Initialized:
    """Write a draft. A waiting one is kept with the user's edits, unless the scopes changed."""
    root = session.repo.root
    with locked(session) as files:
        waiting = draft_folder.read_draft(root, files)
        state = _load(files)
        if not waiting:
            # The choices made for a draft that was since deleted by hand are void.
            state = _State(wrote_config=state.wrote_config)
        state = _chosen(state, choices, force)
        warnings: tuple[str, ...] = ()
        if waiting and scopes is not None and draft_folder.digest(waiting) != state.digest:
            hint = "`lore init --reject` discards it, and then the scopes can change"
            raise LoreError(f"the draft in {DRAFT}/ has edits", hint=hint, field="scope")
        texts = waiting
        if not waiting or scopes is not None:
            arranged = detected_scopes(survey) if scopes is None else scopes
            texts, warnings = _ask(session, state.force, lambda m: _new_draft(m, survey, arranged))
            for file in {*waiting, *texts}:
                files.write(f"{DRAFT}/{file}", texts.get(file))
            state = state._replace(digest=draft_folder.digest(texts))
        if files.read(CONFIG_FILE) is None:
            files.write(CONFIG_FILE, _default_config_text())
            state = state._replace(wrote_config=True)
        files.write_state(_STATE, json.dumps(state._asdict()))
        replaces = state.force and _has_bank(session)
        drafted = _result(root, texts, state, warnings)._replace(replaces=replaces)
    return _with_documents(session, drafted)


def foreign_files(root: str) -> list[str]:
    """List the agent files that are not mirrors. A file with several names is listed once."""
    names = sorted(_present(root), key=lambda name: is_link(root, name))
    by_file: dict[str, str] = {}
    for name in names:
        if not _is_mirror(root, name):
            by_file.setdefault(real_path(root, name), name)
    return list(by_file.values())


def agents_in_use(root: str, takeover: Sequence[str]) -> list[str]:
    """Guess the agents from their files. Where several read one file, the first is chosen."""
    readers = {file: name for name, agent in reversed(AGENTS.items()) for file in agent.files}
    files = [file for file in _present(root) if file in takeover or _is_mirror(root, file)]
    return [readers[file] for file in files if file in readers]


def _default_config_text() -> str:
    """List every setting at its default, for the user to change."""
    sections: dict[str, list[str]] = {}
    for field, default in Config._field_defaults.items():
        section, _, key = field.partition("_")
        # These values are spelled alike in JSON and TOML.
        sections.setdefault(section, []).append(f"{key} = {json.dumps(default)}\n")
    tables = (f"\n[{section}]\n{''.join(lines)}" for section, lines in sections.items())
    return "# Settings for lore. Each is optional.\n" + "".join(tables)


def _present(root: str) -> list[str]:
    return [name for name in MIRROR_TARGETS if is_file(root, name)]


def _is_mirror(root: str, name: str) -> bool:
    try:
        return not read_layout(read_text(root, name) or "").fault
    except LoreError:
        return False


def _interrupted(session: Session) -> _State | None:
    if not _has_bank(session) or has_draft(session):
        return None
    state = _load(read_only(session))
    return state if state.is_accepted else None


def _with_documents(session: Session, done: Initialized) -> Initialized:
    documents = session.ask(documents_read)
    unread = [f"{d.file}: {problem}" for d in documents if not d.genre for problem in d.problems]
    warnings = tuple(dict.fromkeys((*done.warnings, *unread)))
    return done._replace(documents=documents, warnings=warnings)


def _new_draft(
    memory: Memory, survey: Survey, scopes: Sequence[DraftScope]
) -> tuple[Draft, tuple[str, ...]]:
    memory.bank.require_writable()
    texts = draft_folder.draft_of(scopes, draft_entries(memory, survey, scopes))
    return texts, (*survey.warnings, *memory.warnings())


def _accept(
    session: Session, choices: AgentChoices, force: bool, allow_secret: bool
) -> Initialized:
    root = session.repo.root
    with locked(session) as files:
        if not has_draft(session):
            raise LoreError("there is no draft to accept", hint="`lore init` writes one")
        state = _chosen(_load(files), choices, force)
        texts = draft_folder.read_draft(root, files)
        if not allow_secret:
            draft_folder.refuse_secrets(texts)
        existing, today = _ask(session, state.force, _bank_to_join)
        texts = draft_folder.with_ids(texts, today, {entry.id for entry in existing})
        archive = draft_folder.archive_bank(root, files, today) if state.force else None
        draft_folder.move_in(files, texts, existing)
        strays = [name for name in draft_folder.files_under(root, DRAFT) if name not in texts]
        done = _result(
            root, texts, state, [f"{DRAFT}/{s} is no entry file, and stays" for s in strays]
        )
        settings = files.read(BANK_CONFIG_FILE) or f'{{\n  "schema_version": {SCHEMA_VERSION}\n}}\n'
        if done.targets or done.preserved or state.agents is not None:
            settings = with_setting(settings, "mirror_targets", list(done.targets))
        files.write(BANK_CONFIG_FILE, settings)
        state = _State(takeover=state.takeover, is_accepted=True)
        files.write_state(_STATE, json.dumps(state._asdict()))
    return _finish(session, state, done._replace(replaces=archive is not None, archive=archive))


def _finish(session: Session, state: _State, done: Initialized) -> Initialized:
    """Write the mirrors and summary. They read the bank from disk, so it must be saved first."""
    mirrored = mirror(session, takeover=state.takeover or ())
    warnings = (*done.warnings, *mirrored.warnings, *compress(session).warnings)
    with locked(session) as files:
        files.write_state(_STATE, None)
    done = done._replace(status="accepted", mirrors=mirrored.files, warnings=warnings)
    return _with_documents(session, done)


def _bank_to_join(memory: Memory) -> tuple[list[Entry], str]:
    memory.bank.require_writable()
    return memory.bank.entries, memory.today


def _reject(session: Session) -> Initialized:
    root, warnings = session.repo.root, []
    with locked(session) as files:
        names = draft_folder.files_under(root, DRAFT)
        if not names and files.read_state(_STATE) is None:
            raise LoreError("there is no draft to reject", hint="nothing was changed")
        for name in names:
            files.write(f"{DRAFT}/{name}", None)
        if _load(files).wrote_config:
            if files.read(CONFIG_FILE) in (None, _default_config_text()):
                files.write(CONFIG_FILE, None)
            else:
                warnings.append(f"{CONFIG_FILE} has your edits, and stays")
        files.write_state(_STATE, None)
    return Initialized("rejected", warnings=tuple(warnings))


def _result(root: str, texts: Draft, state: _State, warnings: Sequence[str]) -> Initialized:
    """Describe the draft, and work out which agent files become mirrors and which are preserved."""
    present, takeover = _present(root), state.takeover or ()
    preserved = tuple(name for name in foreign_files(root) if name not in takeover)
    untouchable = {real_path(root, name) for name in preserved}
    configured = load_bank_config(root).mirror_targets
    wanted = [*(present if configured is None else configured), *takeover]
    warnings = list(warnings)
    for agent in (AGENTS[name] for name in state.agents or ()):
        file = next((file for file in agent.files if file in present), agent.files[0])
        wanted.append(file)
        if real_path(root, file) in untouchable:
            warnings.append(
                f"{file} is preserved, so {agent.title} gets no mirror; to change that, choose "
                "--takeover, or later add it to mirror_targets and run `lore mirror --takeover`"
            )
    targets = [name for name in dict.fromkeys(wanted) if real_path(root, name) not in untouchable]
    return Initialized(
        "drafted",
        tuple(draft_folder.scopes_in(texts)),
        tuple(draft_folder.entries_in(texts)),
        tuple(targets),
        preserved,
        warnings=tuple(warnings),
    )


def _has_bank(session: Session) -> bool:
    return session.ask(lambda memory: memory.unchecked_bank.exists)


def _ask(session: Session, force: bool, query: Callable[[Memory], T]) -> T:
    """Run the query. With `force`, ignore the bank, which is about to be archived."""
    if not force:
        return session.ask(query)
    repo, config = session.repo, session.config
    return with_index(repo, {}, lambda db: query(Memory(repo, config, db)), lambda *_: None)


def _load(files: Transaction) -> _State:
    return files.load_state(_STATE, lambda fields: _State(**fields), {})


def _chosen(state: _State, choices: AgentChoices, force: bool) -> _State:
    return state._replace(
        agents=state.agents if choices.agents is None else choices.agents,
        takeover=state.takeover if choices.takeover is None else choices.takeover,
        force=force or state.force,
    )
