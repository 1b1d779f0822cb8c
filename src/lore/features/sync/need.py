"""Whether enough has changed to be worth a sync. An agent's hook asks at every stop."""

from collections.abc import Collection

from lore.errors import LoreError
from lore.features.sync.state import SyncState
from lore.formats.bank.layout import BANK
from lore.formats.platforms.agents import AGENTS
from lore.formats.platforms.mirror import MIRROR_TARGETS
from lore.git.work_tree import lines_changed_since
from lore.memory.session import Session
from lore.scan.manifests import is_manifest, read_manifest
from lore.scan.tree import Tree, is_vendored
from lore.store.config import load_bank_config
from lore.store.transaction import Transaction
from lore.text.plain import counted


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
    """A malformed manifest has none, so it makes a sync due, which then names the fault."""
    try:
        found = read_manifest(tree, path).dependencies if path in tree else ()
    except LoreError:
        return ()
    return [each.name for each in found if each.group != "indirect"]
