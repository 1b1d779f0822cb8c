"""Describe each coding agent in one `Platform`, from which every other table of them derives."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from lore.errors import LoreError

# The kinds of event that the hook answers.
START, PROMPT, TOOL, COMPACTION, STOP = "start", "prompt", "tool", "compaction", "stop"
# A subagent begins or ends whose tool events cannot be told from its parent's.
DELEGATION, RETURN = "delegation", "return"
# The hook answers within 2 seconds. The rest is for a machine that is slow to start Python.
TIMEOUT_SECONDS = 10
HOOK_COMMAND = "lore hook"
# This succeeds where lore is not installed, in sh and in PowerShell 5, which has no `||`.
# Cursor cannot take it, in its own settings or in Claude Code's: it appends the event to the
# command as a here-document. Neither of those two is stopped by a missing command.
SURE_COMMAND = f"{HOOK_COMMAND} ; exit 0"
# Only cmd reads on after the `#`. It passes the words before the `&` to the hook.
SURE_COMMAND_FOR_CMD = f"{SURE_COMMAND} # & exit 0"

SERVER_NAME = "lore"
# The server's tools that change something. Each agent must ask the user before it calls one.
WRITING_TOOLS = ("add", "sync", "apply", "commit", "retire")
_PERMISSION_NAMES = tuple(f"{SERVER_NAME}_{tool}" for tool in WRITING_TOOLS)
AGENTS_FILE = "AGENTS.md"
AGENTS_OVERRIDE = "AGENTS.override.md"
CLINE_RULES = ".clinerules"
CLINE_FOLDER_RULE = f"{CLINE_RULES}/lore.md"
# OpenCode, and then Zed, read only the first of these files that exists.
FIRST_MATCH_ORDERS = (
    (AGENTS_FILE, "CLAUDE.md"),
    (
        *(".rules", ".cursorrules", ".windsurfrules", CLINE_RULES),
        *(".github/copilot-instructions.md", "AGENT.md", AGENTS_FILE, "CLAUDE.md", "GEMINI.md"),
    ),
)

# What an agent tolerates in a settings file beyond strict JSON.
Leniency = Literal["", "comments", "comments and trailing commas"]
_EDITOR_JSON: Leniency = "comments and trailing commas"


class ServerList(NamedTuple):
    """The settings file, and the key in it, where an agent lists its MCP servers."""

    file: str
    key: str
    is_typed: bool = True
    leniency: Leniency = ""

    @property
    def lores_entry(self) -> dict[str, Any]:
        entry = {"command": "lore", "args": ["mcp"]}
        return {"type": "stdio", **entry} if self.is_typed else entry


class Permissions(NamedTuple):
    """Where to make the writing tools ask, for an agent that ignores their annotations."""

    file: str
    key: str
    leniency: Leniency = ""
    # Every file of the project that the agent merges into these settings.
    merged: tuple[str, ...] = ()
    tools: tuple[str, ...] = _PERMISSION_NAMES


class Registration(NamedTuple):
    event: str
    matcher: str | None


class Hooks(NamedTuple):
    """How `lore hook` is registered with an agent, what it is sent, and how it replies."""

    file: str
    # The settings that stand beside "command" in each handler.
    fields: Mapping[str, str | int]
    # The agent's name for each event, and its kind. Nothing is told before a tool, because
    # context given then would only arrive with the tool's result anyway.
    kinds: Mapping[str, str]
    # The names of the tools that read files, edit files and run commands.
    readers: tuple[str, ...]
    editors: tuple[str, ...]
    shells: tuple[str, ...]
    command: str = HOOK_COMMAND
    # The pattern around the tools' names. With None, the hook runs after every tool.
    matcher: str | None = "{}"
    # Flat: {"version": 1, "hooks": {EVENT: [{"command", "matcher"}]}}.
    # Nested: {"hooks": {EVENT: [{"matcher", "hooks": [{"type": "command", "command"}]}]}}.
    is_flat: bool = False
    leniency: Leniency = ""
    # Most agents read context from `hookSpecificOutput`. One that reads a top-level key names it
    # here, with a test that recognises its events from their payload and name.
    reply_key: str = ""
    sent: Callable[[dict[str, Any], str], bool] | None = None
    # Set this if an agent that reads `hookSpecificOutput` can send the same start event.
    nests_start_too: bool = False
    # The tools that run a subagent, if its events look like its parent's.
    delegators: tuple[str, ...] = ()
    # The events at which the agent takes no context. Their answer waits for the next event.
    discards_answer_at: tuple[str, ...] = ()

    @property
    def events(self) -> list[Registration]:
        """Return each event to register, with its matcher if it has one."""
        every = (*self.readers, *self.editors, *self.shells, *self.delegators)
        tools = {TOOL: "|".join(every), DELEGATION: "|".join(self.delegators)}
        return [
            Registration(e, self.matcher.format(tools[k]) if self.matcher and k in tools else None)
            for e, k in self.kinds.items()
        ]


# What lore adds to one settings file.
Part = ServerList | Hooks | Permissions


class Script(NamedTuple):
    """A program that `setup` installs whole. `source` is its name in the `scripts` folder."""

    file: str
    source: str
    is_executable: bool = False


class Platform(NamedTuple):
    """An agent. `init` can give any of them a mirror, and `setup` those with parts or scripts."""

    title: str
    # Its instruction files. The first that exists becomes its mirror, or else the first listed.
    files: tuple[str, ...]
    # Older instruction files, which lore keeps up to date but does not create.
    legacy_files: tuple[str, ...] = ()
    # The front matter without which the agent loads a rule only on request, by path pattern.
    front_matter: Mapping[str, str] = {}
    # The line that keeps AGENTS.md loaded, for each file whose presence would hide it.
    agents_imports: Mapping[str, str] = {}
    skill_folder: str = ".agents/skills/lore"
    servers: tuple[ServerList, ...] = ()
    hooks: Hooks | None = None
    permissions: Permissions | None = None
    # The steps that are left for the user after `setup`.
    approval: str = ""
    # The root files that it is certain to load: of each group, the first that exists. It follows
    # a chain of so many `@` imports from there, and stops reading after so many bytes.
    loads: tuple[tuple[str, ...], ...] = ()
    import_hops: int = 0
    most_bytes: int | None = None
    scripts: tuple[Script, ...] = ()

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for part in (*self.servers, self.hooks, self.permissions) if part)


def _sent_by_copilot_cli(payload: dict[str, Any], name: str) -> bool:
    is_bare = name in ("SessionStart", "UserPromptSubmit") and "transcript_path" not in payload
    has_own_field = "tool_result" in payload or "stop_reason" in payload
    return "timestamp" in payload and (is_bare or has_own_field or name == "PostToolUseFailure")


_PROJECT_SERVERS = ServerList(".mcp.json", "mcpServers")
_CLAUDE_EVENTS = {
    "SessionStart": START,
    "SubagentStart": START,
    "UserPromptSubmit": PROMPT,
    "PostToolUse": TOOL,
    "Stop": STOP,
}
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_OPENCODE_FILES = tuple(f"{d}opencode.{e}" for d in ("", ".opencode/") for e in ("jsonc", "json"))
# Cline runs one program for each event, so it has no settings file to add to.
CLINE_HOOKS = Hooks(
    "",
    {},
    {"TaskStart": START, "UserPromptSubmit": PROMPT, "PostToolUse": TOOL},
    readers=("read_files", "read_file"),
    editors=("editor", "apply_patch", "write_to_file", "replace_in_file"),
    shells=("run_commands", "execute_command"),
    reply_key="contextModification",
    discards_answer_at=("TaskStart", "UserPromptSubmit"),
)
AGENTS = {
    "claude": Platform(
        "Claude Code",
        ("CLAUDE.md", ".claude/CLAUDE.md"),
        agents_imports={"CLAUDE.md": "@AGENTS.md", ".claude/CLAUDE.md": "@../AGENTS.md"},
        skill_folder=".claude/skills/lore",
        servers=(_PROJECT_SERVERS,),
        hooks=Hooks(
            ".claude/settings.json",
            {"type": "command", "timeout": TIMEOUT_SECONDS},
            _CLAUDE_EVENTS | {"PostToolUseFailure": TOOL},
            readers=("Read", "Grep"),
            editors=("Edit", "MultiEdit", "Write", "NotebookEdit"),
            shells=("Bash", "PowerShell"),
        ),
        approval="start a new session, trust the folder and approve the lore server",
        loads=((*_CLAUDE_FILES, AGENTS_FILE), *((file,) for file in _CLAUDE_FILES)),
        import_hops=4,
    ),
    "codex": Platform(
        "Codex",
        (AGENTS_FILE,),
        servers=(ServerList(".codex/config.toml", "mcp_servers", is_typed=False),),
        hooks=Hooks(
            ".codex/hooks.json",
            {"type": "command", "timeout": TIMEOUT_SECONDS},
            _CLAUDE_EVENTS,
            readers=(),
            editors=("apply_patch",),
            shells=("Bash",),
            command=SURE_COMMAND_FOR_CMD,
        ),
        approval="trust the project, then trust lore's hooks in /hooks; "
        "until then they are skipped",
        loads=((AGENTS_OVERRIDE, AGENTS_FILE),),
        most_bytes=32 * 1024,
    ),
    "cursor": Platform(
        "Cursor",
        (".cursor/rules/lore.mdc",),
        legacy_files=(".cursorrules",),
        front_matter={r".*\.mdc": "description: Project memory\nalwaysApply: true"},
        servers=(ServerList(".cursor/mcp.json", "mcpServers", leniency=_EDITOR_JSON),),
        hooks=Hooks(
            ".cursor/hooks.json",
            {"timeout": TIMEOUT_SECONDS},
            {
                "sessionStart": START,
                "beforeSubmitPrompt": PROMPT,
                "postToolUse": TOOL,
                "postToolUseFailure": TOOL,
                "preCompact": COMPACTION,
                "stop": STOP,
            },
            readers=("Read", "Grep"),
            editors=("Write",),
            shells=("Shell",),
            is_flat=True,
            leniency=_EDITOR_JSON,
            reply_key="additional_context",
            sent=lambda payload, name: "cursor_version" in payload or name[0].islower(),
            discards_answer_at=("beforeSubmitPrompt", "postToolUseFailure"),
        ),
        approval="trust the workspace and switch on the lore server in the MCP settings",
        loads=((AGENTS_FILE,),),
    ),
    "gemini": Platform(
        "Gemini CLI",
        ("GEMINI.md",),
        servers=(ServerList(".gemini/settings.json", "mcpServers", False, "comments"),),
        hooks=Hooks(
            ".gemini/settings.json",
            {"type": "command", "timeout": TIMEOUT_SECONDS * 1000},
            {
                "SessionStart": START,
                "BeforeAgent": PROMPT,
                "BeforeTool": DELEGATION,
                "AfterTool": TOOL,
                "PreCompress": COMPACTION,
                "AfterAgent": STOP,
            },
            readers=("read_file", "read_many_files", "grep_search"),
            editors=("replace", "write_file"),
            shells=("run_shell_command",),
            command=SURE_COMMAND,
            delegators=("invoke_agent",),
            matcher="^({})$",
            leniency="comments",
        ),
        approval="start it in the repository's root, since in a subfolder it loads no hook or "
        "server of the project's, and trust the folder",
        loads=(("GEMINI.md",),),
        import_hops=5,
    ),
    "copilot": Platform(
        "GitHub Copilot",
        (".github/copilot-instructions.md",),
        # VS Code reads the first list of servers, and the command line only the second.
        servers=(ServerList(".vscode/mcp.json", "servers", True, _EDITOR_JSON), _PROJECT_SERVERS),
        # With capitalized events, the command line and VS Code send the same fields. They name
        # their tools differently, and VS Code ignores matchers.
        hooks=Hooks(
            ".github/hooks/lore.json",
            {"type": "command", "timeoutSec": TIMEOUT_SECONDS},
            {
                "SessionStart": START,
                "UserPromptSubmit": PROMPT,
                "SubagentStart": START,
                "SubagentStop": RETURN,
                "PostToolUse": TOOL,
                "PostToolUseFailure": TOOL,
                "PreCompact": COMPACTION,
                "Stop": STOP,
            },
            readers=("view", "readFile", "read_file", "grep"),
            editors=(
                *("edit", "create", "str_replace_editor", "create_file", "editFiles"),
                *("apply_patch", "edit_notebook_file", "insert_edit_into_file"),
                *("replace_string_in_file", "multi_replace_string_in_file"),
            ),
            shells=("bash", "powershell", "run_in_terminal"),
            command=SURE_COMMAND,
            matcher=None,
            is_flat=True,
            reply_key="additionalContext",
            sent=_sent_by_copilot_cli,
            nests_start_too=True,
            discards_answer_at=("PostToolUseFailure",),
        ),
        approval="trust the folder and the lore server",
        # Only what both the command line and VS Code load, so that neither misses a rule.
        loads=((".github/copilot-instructions.md",), (AGENTS_FILE,), ("CLAUDE.md",)),
    ),
    "cline": Platform(
        "Cline",
        (CLINE_FOLDER_RULE, CLINE_RULES),
        scripts=tuple(
            script
            for event in CLINE_HOOKS.kinds
            for script in (
                Script(f"{CLINE_RULES}/hooks/{event}", "cline.sh", is_executable=True),
                Script(f"{CLINE_RULES}/hooks/{event}.ps1", "cline.ps1"),
            )
        ),
        approval="switch on hooks in the settings, and add `lore mcp` to your own MCP servers",
        loads=((AGENTS_FILE,),),
    ),
    "windsurf": Platform(
        "Windsurf",
        (".devin/rules/lore.md",),
        legacy_files=(".windsurfrules",),
        front_matter={r"\.(devin|windsurf)/rules/.*": "trigger: always_on"},
    ),
    "continue": Platform(
        "Continue",
        (".continue/rules/lore.md",),
        front_matter={r"\.continue/rules/.*": "name: Project memory\nalwaysApply: true"},
    ),
    "aider": Platform("Aider", ("CONVENTIONS.md",)),
    "opencode": Platform(
        "OpenCode",
        (AGENTS_FILE,),
        permissions=Permissions("opencode.json", "permission", _EDITOR_JSON, _OPENCODE_FILES),
        # The plugin also registers the server.
        scripts=(Script(".opencode/plugins/lore.js", "opencode.js"),),
        approval="restart it, in version 1.18.29 or later",
        loads=((AGENTS_FILE, "CLAUDE.md"),),
    ),
}


# The agents that `setup` can serve.
AGENT_FILES = {name: agent for name, agent in AGENTS.items() if agent.parts or agent.scripts}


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


def is_lores_server(entry: Any) -> bool:
    """Say whether `setup` wrote the entry. Another command, a folder or a setting is the user's."""
    return (
        isinstance(entry, dict)
        and entry.keys() <= {"type", "command", "args"}
        and entry.get("command") == "lore"
        and isinstance(args := entry.get("args", []), list)
        and not any(str(word).startswith("-C") for word in args)
    )
