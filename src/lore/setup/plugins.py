"""Describe what `setup` and the plugins give each agent."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.platforms import AGENTS, ServerList
from lore.text.json_spans import Dialect


class Plugin(NamedTuple):
    # The plugin's folder in lore's repository. Each agent has its own, because several of them
    # load the same default paths but read other events and units of time there.
    folder: str
    # The file that lists the plugin, from the repository's root.
    marketplace: str | None
    # The variable that the agent replaces with the installed plugin's folder.
    root_variable: str
    # These three files are named from the plugin's folder.
    manifest: str
    hooks: str = "hooks/hooks.json"
    servers: str = ".mcp.json"
    # The keys by which the manifest points to the parts. Claude Code finds them unaided, and
    # reports a default path that is also named as a duplicate.
    pointers: tuple[str, ...] = ()
    # The keys of a reply that the agent shows to the user, or else to its model, at a start.
    notice_keys: tuple[str, ...] = ("systemMessage",)
    # Codex's marketplace has no owner, and says for each plugin how it may be installed.
    has_policy: bool = False
    # Codex's manifest also describes the plugin's page in its directory.
    has_interface: bool = False


PLUGINS = {
    "claude": Plugin(
        "plugins/claude",
        ".claude-plugin/marketplace.json",
        "CLAUDE_PLUGIN_ROOT",
        ".claude-plugin/plugin.json",
    ),
    "codex": Plugin(
        "plugins/codex",
        ".agents/plugins/marketplace.json",
        "PLUGIN_ROOT",
        ".codex-plugin/plugin.json",
        pointers=("skills", "mcpServers"),
        has_policy=True,
        has_interface=True,
    ),
    "cursor": Plugin(
        "plugins/cursor",
        ".cursor-plugin/marketplace.json",
        "CURSOR_PLUGIN_ROOT",
        ".cursor-plugin/plugin.json",
        servers="mcp.json",
        pointers=("skills", "hooks", "mcpServers"),
        notice_keys=("additional_context",),
    ),
    # Gemini CLI installs only a whole repository.
    "gemini": Plugin(
        ".", None, "extensionPath", "gemini-extension.json", servers="gemini-extension.json"
    ),
    "copilot": Plugin(
        "plugins/copilot",
        ".github/plugin/marketplace.json",
        "PLUGIN_ROOT",
        "plugin.json",
        hooks="hooks.json",
        pointers=("skills", "hooks", "mcpServers"),
        # VS Code reads the first, and the command line the second.
        notice_keys=("systemMessage", "additionalContext"),
    ),
}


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
