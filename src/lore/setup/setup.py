"""Give coding agents the skill, the server and the hooks, or take them away."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from difflib import unified_diff
from typing import Any, Literal, NamedTuple

from lore.errors import LoreError
from lore.files import contained, nearest_above, relative_path
from lore.git.process import find_program
from lore.git.repo import Repo
from lore.memory.bank_edit import locked
from lore.memory.session import Session
from lore.platforms import AGENT_FILES, AGENTS, CLINE_RULES, Part, Script, parse_agents
from lore.setup.settings import Settings
from lore.setup.shipped import (
    has_stamp,
    install_script,
    install_skill,
    make_executable,
    remove_script,
    remove_skill,
)
from lore.text.plain import as_document
from lore.text.screen import screened
from lore.transaction import Transaction

Status = Literal["created", "updated", "removed", "unchanged", "kept"]

# Git carries no empty folder, so which ones the user had is noted for this clone alone.
_EMPTY_FOLDERS = "lore-setup-folders"
_DONE = {"created": "Created", "updated": "Updated", "removed": "Removed", "kept": "Kept"}
_PLANNED = {
    "created": "Would create",
    "updated": "Would update",
    "removed": "Would remove",
    "kept": "Would keep",
}


class SetupFile(NamedTuple):
    """`detail` is why it was kept. `diff` is the change to a file, as a unified diff."""

    file: str
    status: Status
    detail: str = ""
    diff: str = ""

    @property
    def is_change(self) -> bool:
        return self.status in ("created", "updated", "removed")


class SetUp(NamedTuple):
    """After a dry run, `files` is what a run would do. `approvals` are left for the user."""

    agents: tuple[str, ...]
    uninstall: bool
    dry_run: bool
    files: tuple[SetupFile, ...]
    approvals: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def changed(self) -> bool:
        return any(file.is_change for file in self.files)


class _Plan(Transaction):
    """Collects changes without saving them. A linked file keeps the first name it was given."""

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo.root, repo.git_dir)
        self._names: dict[str, str] = {}
        self.before: dict[str, str | None] = {}

    def read(self, relative: str) -> str | None:
        path = contained(self._root, relative)
        if os.path.exists(path) and not os.path.isfile(path):
            raise LoreError(f"{relative} is not a regular file", hint="move it away")
        return super().read(relative)

    def write(self, relative: str, text: str | None) -> bool:
        path = contained(self._root, relative)
        name = self._names.setdefault(path, relative)
        self.before.setdefault(name, self.read(name))
        if text is not None and not os.path.isdir(blocker := nearest_above(path)):
            where = relative_path(blocker, self._root)
            hint = "move it away"
            if where == CLINE_RULES:
                hint = f"make it a folder, with this file in it as {where}/rules.md"
            raise LoreError(f"cannot write {name}: {where} is no folder", hint=hint)
        return super().write(name, text)


def setup(
    session: Session, agents: Iterable[str], *, uninstall: bool = False, dry_run: bool = False
) -> SetUp:
    """Set the agents up, or undo that. This takes the write lock, so call it outside `locked`."""
    names, repo = parse_setup_agents(agents), session.repo
    # First, so that a history that cannot be read leaves nothing written.
    warnings = [] if uninstall or dry_run else list(session.ask(lambda memory: memory.warnings()))
    folders: list[str] = []
    with nullcontext() if dry_run else locked(session) as files:
        plan = _Plan(repo)
        settings = Settings(repo.root, plan)
        kept = (_uninstall if uninstall else _install)(plan, settings, names)
        settings.save_notes()
        outcomes = _outcomes(plan, names, kept)
        if files:
            folders = _note_empty_folders(repo.root, files, outcomes)
            if uninstall and not any(map(settings.is_set_up, AGENT_FILES)):
                files.write_state(_EMPTY_FOLDERS, None)
            for outcome in outcomes:
                if outcome.is_change:
                    files.write(outcome.file, plan.read(outcome.file))
    for folder in folders:
        os.makedirs(folder, exist_ok=True)
    created = {each.file for each in outcomes if each.status == "created" and not dry_run}
    for script in _scripts(names):
        # Only a new one, since Cline switches a hook off by clearing this permission.
        if script.is_executable and script.file in created:
            make_executable(repo.root, script)
    if uninstall:
        return SetUp(names, uninstall, dry_run, outcomes, (), ())
    approvals = tuple(f"{AGENTS[name].title}: {AGENTS[name].approval}" for name in names)
    warnings += _warnings(repo, outcomes)
    return SetUp(names, uninstall, dry_run, outcomes, approvals, tuple(warnings))


def setup_text(done: SetUp) -> str:
    text = "".join(_file_text(file, done) for file in done.files if file.status != "unchanged")
    if not done.changed:
        text += "Nothing to remove\n" if done.uninstall else "Already set up; nothing to change\n"
    elif done.approvals and not done.dry_run:
        text += "\nLeft for you to do\n" + "".join(f"- {step}\n" for step in done.approvals)
        text += "- Commit these files to share them\n"
    return screened(text)


def _file_text(file: SetupFile, done: SetUp) -> str:
    verb = (_PLANNED if done.dry_run else _DONE)[file.status]
    line = f"{verb} {file.file}" + (f": {file.detail}" if file.detail else "") + "\n"
    # The skill and the scripts are long, and the same in every project.
    is_stock = "/skills/" in file.file or has_stamp(file.diff)
    if done.dry_run and not is_stock and file.status != "removed":
        line += "".join(f"  {change}\n" for change in file.diff.splitlines())
    return line


def setup_document(done: SetUp) -> dict[str, Any]:
    return {"success": True, "changed": done.changed, **as_document(done)}


def parse_setup_agents(typed: Iterable[str]) -> tuple[str, ...]:
    hint = f"choose from {', '.join(AGENT_FILES)}"
    names = parse_agents(typed, hint)
    for name in names:
        if name not in AGENT_FILES:
            hint += f"; `lore init --agents {name}` gives it a mirror"
            raise LoreError(f"setup cannot serve {AGENTS[name].title}", hint=hint, field="agents")
    if not names:
        raise LoreError("no agent is named", hint=hint, field="agents")
    return names


def _install(plan: _Plan, settings: Settings, names: Sequence[str]) -> dict[str, str]:
    """Return what was kept, and why."""
    kept: dict[str, str] = {}
    for part in _parts(names):
        kept |= settings.add(part)
    for script in _scripts(names):
        kept |= install_script(plan, script)
    for folder in _skill_folders(names):
        reason = "it is your own or edited; delete it to get lore's"
        kept |= dict.fromkeys(install_skill(plan, folder), reason)
    return kept


def _uninstall(plan: _Plan, settings: Settings, names: Sequence[str]) -> dict[str, str]:
    """Return what was kept, and why."""
    staying = [name for name in AGENT_FILES if name not in names and settings.is_set_up(name)]
    users = {
        place: f"{AGENTS[name].title} still uses it"
        for name in reversed(staying)
        for place in (
            settings.real_name(AGENTS[name].skill_folder),
            *map(settings.place, AGENTS[name].parts),
        )
    }
    kept = {}
    for part in _parts(names):
        if reason := users.get(settings.place(part)):
            kept[part.file] = reason
        else:
            kept |= settings.remove(part)
    for script in _scripts(names):
        kept |= remove_script(plan, script)
    for folder in _skill_folders(names):
        if reason := users.get(settings.real_name(folder)):
            kept[folder] = reason
        else:
            kept |= dict.fromkeys(remove_skill(plan, folder), "it is your own or edited")
    return kept


def _parts(names: Iterable[str]) -> list[Part]:
    return [part for name in names for part in AGENTS[name].parts]


def _scripts(names: Iterable[str]) -> list[Script]:
    return [script for name in names for script in AGENTS[name].scripts]


def _skill_folders(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(AGENTS[name].skill_folder for name in names))


def _outcomes(plan: _Plan, names: Sequence[str], kept: dict[str, str]) -> tuple[SetupFile, ...]:
    outcomes = {file: SetupFile(file, "kept", reason) for file, reason in kept.items()}
    for file, old in plan.before.items():
        if (new := plan.read(file)) != old:
            status: Status = "created" if old is None else "removed" if new is None else "updated"
            outcomes[file] = SetupFile(file, status, kept.get(file, ""), _diff(old, new))
    skills = [f"{folder}/SKILL.md" for folder in _skill_folders(names) if folder not in kept]
    scripts = (script.file for script in _scripts(names))
    for file in (*(part.file for part in _parts(names)), *scripts, *skills):
        if file not in outcomes and plan.read(file) is not None:
            outcomes[file] = SetupFile(file, "unchanged")
    return tuple(sorted(outcomes.values()))


def _diff(old: str | None, new: str | None) -> str:
    # The diff has no context, since nearby lines may hold the user's tokens.
    lines = unified_diff((old or "").splitlines(), (new or "").splitlines(), n=0, lineterm="")
    return "".join(line + "\n" for line in list(lines)[2:])


def _note_empty_folders(root: str, files: Transaction, outcomes: Iterable[SetupFile]) -> list[str]:
    """Remember and return the folders that were empty before, so that uninstalling keeps them."""
    noted = set((files.read_state(_EMPTY_FOLDERS) or "").splitlines())
    created = (contained(root, each.file) for each in outcomes if each.status == "created")
    above = map(nearest_above, created)
    noted |= {relative_path(folder, root) for folder in above if not os.listdir(folder)}
    files.write_state(_EMPTY_FOLDERS, "\n".join(sorted(noted)) or None)
    return [path for name in noted if os.path.isdir(path := os.path.join(root, name))]


def _warnings(repo: Repo, outcomes: Sequence[SetupFile]) -> list[str]:
    warnings = []
    if not find_program("lore"):
        warnings.append(
            "`lore` is not on PATH, so agents cannot start its hooks or its server; "
            "install it with pipx or `uv tool install`"
        )
    if ignored := sorted(repo.ignored([outcome.file for outcome in outcomes])):
        warnings.append(f"git ignores {', '.join(ignored)}; share them with `git add --force`")
    return warnings
