"""Where each agent that `setup` knows keeps its skills, servers and hooks."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.formats.platforms.agents import AGENTS, parse_agents
from lore.formats.platforms.hook_events import HOOK_PLATFORMS, HookPlatform
from lore.text.json_spans import Dialect

SERVER_NAME = "lore"
SERVER = {"command": "lore", "args": ["mcp"]}

_SHARED_SKILL = ".agents/skills/lore"
_EDITOR_JSON = Dialect(comments=True, trailing_commas=True)
_DIALECTS = {
    ".cursor/hooks.json": _EDITOR_JSON,
    ".cursor/mcp.json": _EDITOR_JSON,
    ".gemini/settings.json": Dialect(comments=True),
    ".vscode/mcp.json": _EDITOR_JSON,
}


class ServerList(NamedTuple):
    file: str
    key: str
    is_typed: bool = True

    @property
    def entry(self) -> dict[str, Any]:
        return {"type": "stdio", **SERVER} if self.is_typed else dict(SERVER)


# What lore adds to one settings file.
Part = ServerList | HookPlatform


class AgentFiles(NamedTuple):
    skill_folder: str
    parts: tuple[Part, ...]
    # What only the user can do.
    approval: str


_PROJECT_SERVERS = ServerList(".mcp.json", "mcpServers")
AGENT_FILES = {
    "claude": AgentFiles(
        ".claude/skills/lore",
        (_PROJECT_SERVERS, HOOK_PLATFORMS["claude"]),
        "start a new session, trust the folder and approve the lore server",
    ),
    "codex": AgentFiles(
        _SHARED_SKILL,
        (ServerList(".codex/config.toml", "mcp_servers", False), HOOK_PLATFORMS["codex"]),
        "trust the project, then trust lore's hooks in /hooks; until then they are skipped",
    ),
    "cursor": AgentFiles(
        _SHARED_SKILL,
        (ServerList(".cursor/mcp.json", "mcpServers"), HOOK_PLATFORMS["cursor"]),
        "trust the workspace and switch on the lore server in the MCP settings",
    ),
    "gemini": AgentFiles(
        _SHARED_SKILL,
        (ServerList(".gemini/settings.json", "mcpServers", False), HOOK_PLATFORMS["gemini"]),
        "start a new session and trust the folder",
    ),
    # VS Code reads the first list of servers, and the command line only the second.
    "copilot": AgentFiles(
        _SHARED_SKILL,
        (ServerList(".vscode/mcp.json", "servers"), _PROJECT_SERVERS, HOOK_PLATFORMS["copilot"]),
        "trust the folder and the lore server",
    ),
}


def dialect_of(file: str) -> Dialect:
    return _DIALECTS.get(file, Dialect())


def is_lores_server(entry: Any) -> bool:
    """Another command, a folder or any further setting makes the entry the user's own."""
    return (
        isinstance(entry, dict)
        and entry.keys() <= {"type", "command", "args"}
        and entry.get("command") == SERVER["command"]
        and isinstance(args := entry.get("args", []), list)
        and not any(str(word).startswith("-C") for word in args)
    )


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
