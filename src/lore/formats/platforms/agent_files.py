"""Choose agents by name, and describe the MCP server entry that `setup` writes for them."""

from collections.abc import Iterable
from typing import Any

from lore.errors import LoreError
from lore.formats.platforms.agents import AGENTS, ServerList
from lore.text.json_spans import Dialect

SERVER_NAME = "lore"
SERVER = {"command": "lore", "args": ["mcp"]}
# The agents that `setup` can serve.
AGENT_FILES = {name: agent for name, agent in AGENTS.items() if agent.parts or agent.scripts}


def dialect_of(file: str) -> Dialect:
    parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
    leniency = next((part.leniency for part in parts if part.file == file), "")
    return Dialect(comments="comments" in leniency, trailing_commas="commas" in leniency)


def lores_server(part: ServerList) -> dict[str, Any]:
    return {"type": "stdio", **SERVER} if part.is_typed else dict(SERVER)


def is_lores_server(entry: Any) -> bool:
    """Another command, a folder or any further setting makes the entry the user's own."""
    return (
        isinstance(entry, dict)
        and entry.keys() <= {"type", "command", "args"}
        and entry.get("command") == SERVER["command"]
        and isinstance(args := entry.get("args", []), list)
        and not any(str(word).startswith("-C") for word in args)
    )


def parse_agents(typed: Iterable[str], hint: str = "") -> tuple[str, ...]:
    """Read names or titles, in any case and separated by commas. `none` chooses no agent."""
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
