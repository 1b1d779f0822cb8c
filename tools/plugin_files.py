"""Write each agent's plugin and marketplace from the platform records that `lore setup` uses."""

import json
import posixpath
import shutil
import tomllib
from pathlib import Path
from typing import NamedTuple

from lore import __version__
from lore.platforms import AGENTS, HOOK_COMMAND, SERVER_NAME, START
from lore.setup.json_settings import with_part

PROJECT = Path(__file__).resolve().parents[1]
SKILL = PROJECT / "src/lore/skill"
# These folders hold nothing but what is written here.
FOLDERS = ("plugins", "skills", "hooks")
NAME = "lore"
CATEGORY = "Productivity"
NOTICE_SCRIPT = "hooks/not-installed.sh"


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


def read(path):
    return path.read_text(encoding="utf-8")


PACKAGE = tomllib.loads(read(PROJECT / "pyproject.toml"))["project"]


def command(plugin, gives_notice):
    """Reaching lore takes no file of the plugin's, since some agents leave its root unexpanded.

    It is one `sh -c`, so that it means the same in whichever shell the agent uses.
    """
    launch = f"command -v lore >/dev/null && LORE_PLUGIN=1 exec {HOOK_COMMAND}"
    if gives_notice:
        script = f"${{{plugin.root_variable}}}/{NOTICE_SCRIPT}"
        return f"""sh -c '{launch}; sh "$0" || true' "{script}\""""
    # The event is read to its end, or the agent's write would fail.
    return f"sh -c '{launch}; cat >/dev/null'"


def hooks_file(plugin, hooks):
    document = json.loads(with_part("", hooks))
    start = next(event for event, kind in hooks.kinds.items() if kind == START)
    for event, (entry,) in document["hooks"].items():
        (handler,) = [entry] if hooks.is_flat else entry["hooks"]
        handler["command"] = command(plugin, gives_notice=event == start)
    return document


def notice_script(plugin):
    reply = json.dumps(dict.fromkeys(plugin.notice_keys, "%s"))
    arguments = ' "$notice"' * len(plugin.notice_keys)
    root = posixpath.relpath(".", posixpath.dirname(f"{plugin.folder}/{NOTICE_SCRIPT}"))
    template = read(PROJECT / "tools/not-installed.sh.in")
    return template.replace("@ROOT@", root).replace("@REPLY@", f"printf '{reply}\\n'{arguments}")


def manifest(plugin):
    document = {"name": NAME, "version": __version__, "description": PACKAGE["description"]}
    if plugin.marketplace:
        document |= {"author": {"name": NAME}, "license": PACKAGE["license"]}
    if plugin.has_interface:
        document["interface"] = {
            "displayName": NAME,
            "shortDescription": "Project memory from git history",
            "longDescription": PACKAGE["description"],
            "developerName": NAME,
            "category": CATEGORY,
            "capabilities": ["Read", "Write"],
            "defaultPrompt": ["Which rules hold in the files that I changed?"],
        }
    paths = {"skills": "skills/", "hooks": plugin.hooks, "mcpServers": plugin.servers}
    return document | {key: f"./{paths[key]}" for key in plugin.pointers}


def marketplace(plugin):
    source, description = f"./{plugin.folder}", PACKAGE["description"]
    if plugin.has_policy:
        entry = {
            "name": NAME,
            "source": {"source": "local", "path": source},
            "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
            "category": CATEGORY,
        }
        return {"name": NAME, "plugins": [entry]}
    return {
        "name": NAME,
        "owner": {"name": NAME},
        "metadata": {"description": description},
        "plugins": [{"name": NAME, "source": source, "description": description}],
    }


def as_json(document):
    return json.dumps(document, indent=2) + "\n"


def plugin_files():
    """The text of each file, by its path from the repository's root."""
    skill = {
        f"skills/{path.relative_to(SKILL).as_posix()}": read(path)
        for path in SKILL.rglob("[!.]*")
        if path.is_file()
    }
    files = {}
    for name, plugin in PLUGINS.items():
        agent = AGENTS[name]
        documents = {
            plugin.manifest: manifest(plugin),
            plugin.hooks: hooks_file(plugin, agent.hooks),
        }
        # Codex documents the key `mcp_servers` for a plugin, but loads only this one.
        servers = {"mcpServers": {SERVER_NAME: agent.servers[-1].lores_entry}}
        documents.setdefault(plugin.servers, {}).update(servers)
        own = {path: as_json(document) for path, document in documents.items()}
        own |= skill | {NOTICE_SCRIPT: notice_script(plugin)}
        files |= {posixpath.normpath(f"{plugin.folder}/{path}"): own[path] for path in own}
        if plugin.marketplace:
            files[plugin.marketplace] = as_json(marketplace(plugin))
    return files


def main():
    files = plugin_files()
    for folder in FOLDERS:
        shutil.rmtree(PROJECT / folder, ignore_errors=True)
    for path, text in files.items():
        (PROJECT / path).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / path).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
