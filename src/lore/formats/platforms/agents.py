"""The coding agents that `init` knows, and the file that each one reads."""

from collections.abc import Iterable
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.platforms.mirror import AGENTS_FILE, CLINE_FOLDER_RULE, CLINE_RULES


class Agent(NamedTuple):
    title: str
    # The first that exists is its mirror, or else the first.
    files: tuple[str, ...]


AGENTS = {
    "claude": Agent("Claude Code", ("CLAUDE.md", ".claude/CLAUDE.md")),
    "codex": Agent("Codex", (AGENTS_FILE,)),
    "cursor": Agent("Cursor", (".cursor/rules/lore.mdc",)),
    "copilot": Agent("GitHub Copilot", (".github/copilot-instructions.md",)),
    "gemini": Agent("Gemini CLI", ("GEMINI.md",)),
    "cline": Agent("Cline", (CLINE_FOLDER_RULE, CLINE_RULES)),
    "windsurf": Agent("Windsurf", (".windsurfrules",)),
    "continue": Agent("Continue", (".continue/rules/lore.md",)),
    "aider": Agent("Aider", ("CONVENTIONS.md",)),
    "opencode": Agent("OpenCode", (AGENTS_FILE,)),
}


def parse_agents(typed: Iterable[str], hint: str = "") -> tuple[str, ...]:
    """Names or titles, in any case and with commas between. `none` chooses no agent."""
    known = {agent.title.lower().replace(" ", "-"): name for name, agent in AGENTS.items()}
    names = []
    for word in filter(None, (w.strip().lower() for value in typed for w in value.split(","))):
        name = known.get(word.replace(" ", "-"), word)
        if name in AGENTS:
            names.append(name)
        elif name != "none":
            hint = hint or f"choose from {', '.join(AGENTS)}, or none"
            raise LoreError(f"there is no agent {word!r}", hint=hint, field="agents")
    return tuple(dict.fromkeys(names))
