"""Where each agent looks for the parts of a plugin. Its events and tools are in `AGENTS`."""

from typing import NamedTuple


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
