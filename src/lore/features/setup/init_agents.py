"""Which agent files become mirrors."""

from collections.abc import Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.mirror.targets import real_path
from lore.formats.platforms.agents import AGENTS
from lore.formats.platforms.mirror import MIRROR_TARGETS, read_layout
from lore.store.files import read_text
from lore.store.places import is_file, is_link


class AgentChoices(NamedTuple):
    """The user's choices. None means that the question has not been answered."""

    agents: Sequence[str] | None = None
    # The files to take over. Other files that are not mirrors are preserved.
    takeover: Sequence[str] | None = None


class Targets(NamedTuple):
    files: list[str]
    preserved: list[str]
    warnings: list[str]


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


def choose_targets(root: str, choices: AgentChoices, configured: Sequence[str] | None) -> Targets:
    present = _present(root)
    preserved = [name for name in foreign_files(root) if name not in (choices.takeover or ())]
    untouchable = {real_path(root, name) for name in preserved}
    wanted = [*(present if configured is None else configured), *(choices.takeover or ())]
    warnings = []
    for agent in (AGENTS[name] for name in choices.agents or ()):
        file = next((file for file in agent.files if file in present), agent.files[0])
        wanted.append(file)
        if real_path(root, file) in untouchable:
            warnings.append(
                f"{file} is preserved, so {agent.title} gets no mirror; to change that, choose "
                "--takeover, or later add it to mirror_targets and run `lore mirror --takeover`"
            )
    files = [name for name in dict.fromkeys(wanted) if real_path(root, name) not in untouchable]
    return Targets(files, preserved, warnings)


def _present(root: str) -> list[str]:
    return [name for name in MIRROR_TARGETS if is_file(root, name)]


def _is_mirror(root: str, name: str) -> bool:
    try:
        return not read_layout(read_text(root, name) or "").fault
    except LoreError:
        return False
