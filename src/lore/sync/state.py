"""Remember between runs where `sync` left off, and say whether enough has changed since."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from lore.config import load_bank_config
from lore.errors import LoreError
from lore.git.commit import as_ancestor, current_branch, last_to_change
from lore.git.diff import lines_changed_since
from lore.git.repo import Repo
from lore.memory.session import Session
from lore.platforms import AGENTS
from lore.project.manifests import is_manifest, read_manifest
from lore.sources.bank.layout import BANK, GLOBAL
from lore.sources.mirrors import MIRROR_TARGETS
from lore.sync.proposal import Item, item_from_state
from lore.text.plain import counted
from lore.transaction import Transaction
from lore.tree import Tree, is_vendored

_FILE = "lore-sync.json"


class Baseline(NamedTuple):
    """Where the last sync ended. `commit` is None if all of the history is new."""

    commit: str | None
    # False if the commit is a guess, in which case its own records were never examined.
    was_synced: bool


class SyncState:
    def __init__(self, repo: Repo, files: Transaction) -> None:
        self._repo, self._files = repo, files
        branch = current_branch(repo)

        def parse(state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
            return state, state.setdefault("branches", {}).setdefault(branch, {})

        self._state, self._branch = files.load_state(_FILE, parse, {})

    def baseline(self, shared: str) -> Baseline:
        """Return where the last sync ended. `shared` is another tool's `last_sync_sha`."""
        for revision in (self._branch.get("baseline", ""), shared):
            if commit := as_ancestor(self._repo, revision):
                return Baseline(commit, True)
        return Baseline(last_to_change(self._repo, f"{BANK}/{GLOBAL}", f"{BANK}/scopes"), False)

    @property
    def rejected(self) -> set[str]:
        return set(self._state.get("rejected", ()))

    @property
    def waiting(self) -> list[Item]:
        return list(map(item_from_state, self._branch.get("items", ())))

    def keep(self, items: Sequence[Item]) -> None:
        """Store a proposal for a later reply, with the last commit that it covers."""
        self._branch.update(items=[item._asdict() for item in items], head=self._repo.head)
        self._save()

    def settle(self, rejected: Iterable[Item]) -> None:
        self._branch.pop("items", None)
        self._branch["baseline"] = self._branch.pop("head", "")
        self._state["rejected"] = sorted(self.rejected | {item.fingerprint for item in rejected})
        self._save()

    def _save(self) -> None:
        self._files.write_state(_FILE, json.dumps(self._state))


def why_sync_is_due(session: Session) -> str | None:
    repo = session.repo
    config = load_bank_config(repo.root)
    state = SyncState(repo, Transaction(repo.root, repo.git_dir))
    start = state.baseline(config.last_sync_sha).commit or repo.head
    agents = AGENTS.values()
    own_folders = (f"{BANK}/", ".clinerules/", *(f"{agent.skill_folder}/" for agent in agents))
    settings = (part.file for agent in agents for part in agent.parts)
    scripts = (script.file for agent in agents for script in agent.scripts)
    own_files = {*MIRROR_TARGETS, *(config.mirror_targets or ()), *settings, *scripts}
    changed = {
        path: lines
        for path, lines in lines_changed_since(repo, start).items()
        if not (path.startswith(own_folders) or path in own_files or is_vendored(path))
    }
    lines, folders = sum(changed.values()), len({path.rpartition("/")[0] for path in changed})
    if changed and lines >= config.min_lines_changed and folders >= config.min_directories_changed:
        return f"{counted(lines, 'line')} changed in {counted(folders, 'folder')}"
    if not changed or not start:
        return None
    before, now = Tree(repo, start), Tree(repo)
    for top in sorted({path.partition("/")[0] for path in changed if "/" in path}):
        if (top in before.folders) != (top in now.folders) and not top.startswith("."):
            return f"the folder {top} " + ("is new" if top in now.folders else "is gone")
    for path in filter(is_manifest, changed):
        if differing := sorted({*_dependencies(before, path)} ^ {*_dependencies(now, path)}):
            return f"the dependency {differing[0]} came or went in {path}"
    return None


def _dependencies(tree: Tree, path: str) -> Collection[str]:
    """Return a manifest's dependencies. A malformed one has none, which makes a sync due."""
    try:
        found = read_manifest(tree, path).dependencies if path in tree else ()
    except LoreError:
        return ()
    return [each.name for each in found if each.group != "indirect"]
