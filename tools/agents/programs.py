"""How each agent is installed, configured and started, and what it calls its tools.

Each is allowed to edit, to run commands and to call the MCP tools named in `approved`. Any other
tool is left to the agent's own policy. With no terminal, a tool that would ask is refused.
"""

import json

from scripted_model import URL
from seal import SERVER_PORT


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


class Agent:
    name = package = version = program = ""
    # Where lore offers a plugin to install in the agent, a method gives the commands for that.
    plugin_commands = None
    # The steps after which the MCP tools can be called.
    finds_tools = ()
    # For an agent that ends its command before it goes idle: the arguments of its own server,
    # which outlives a turn as it does behind the terminal interface, and those that join it.
    server = joins_server = ()

    def unseen_command(self, command):
        """Run a command whose edit no hook event tells of."""
        return self.shell(command)


class Codex(Agent):
    name, package, version, program = "codex", "@openai/codex", "0.177.4", ".bin/codex"
    # Codex does not wait for a server to start, and offers its tools only through a search.
    finds_tools = ({"search": "lore", "wait": 4},)

    def configure(self, home, repo, route, approved):
        config = home / ".codex/config.toml"
        if not config.exists():
            _write(config, _CODEX_CONFIG.format(url=URL, plugins=json.dumps(route == "plugin")))
        if f'"{repo}"' not in (text := config.read_text()):
            config.write_text(f'{text}\n[projects."{repo}"]\ntrust_level = "trusted"\n')
        return {"MOCK_KEY": "dummy"}

    def plugin_commands(self, source):
        return [["plugin", "marketplace", "add", source], ["plugin", "add", "lore@lore"]]

    def arguments(self, prompt, route, approved):
        server = "mcp_servers.lore" if route == "setup" else "plugins.lore@lore.mcp_servers.lore"
        approvals = [f'--config={server}.tools.{tool}.approval_mode="approve"' for tool in approved]
        # This flag stands for the user's trust in /hooks, which needs a terminal.
        trust = "--dangerously-bypass-hook-trust"
        return ["exec", "--sandbox", "workspace-write", trust, *approvals, prompt]

    def shell(self, command):
        return {"tool": "exec_command", "args": {"cmd": command}}

    def unseen_command(self, command):
        """Run a command that outlives its wait and is never polled."""
        args = {"cmd": f"sleep 1; {command}", "yield_time_ms": 250}
        return {"tool": "exec_command", "args": args}

    def read(self, file):
        return self.shell(f"cat {file}")

    def search(self, file):
        return self.shell(f"grep return {file}")

    def edit(self, file, old, new):
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{new.rstrip()}"]
        patch = ["*** Begin Patch", f"*** Update File: {file}", "@@", *lines, "*** End Patch\n"]
        return {"tool": "apply_patch", "input": "\n".join(patch)}

    def mcp(self, tool, args):
        return {"tool": tool, "args": args, "namespace": "mcp__lore"}


class Gemini(Agent):
    name, package, version, program = "gemini", "@google/gemini-cli", "0.72.0", ".bin/gemini"

    def configure(self, home, repo, route, approved):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        _write(home / ".gemini/settings.json", json.dumps(settings))
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def plugin_commands(self, source):
        return [["extensions", "install", source, "--consent"]]

    def arguments(self, prompt, route, approved):
        allowed = ",".join(["run_shell_command", *(f"mcp_lore_{tool}" for tool in approved)])
        policy = ["--approval-mode", "auto_edit", "--allowed-tools", allowed]
        return ["-m", "gemini-2.5-pro", *policy, "-p", prompt]

    def shell(self, command):
        return {"tool": "run_shell_command", "args": {"command": command}}

    def read(self, file):
        return {"tool": "read_file", "args": {"file_path": str(file)}}

    def search(self, file):
        args = {"pattern": "return", "dir_path": file.parent.name, "include_pattern": file.name}
        return {"tool": "grep_search", "args": args}

    def edit(self, file, old, new):
        args = {"file_path": str(file), "instruction": "Tidy", "old_string": old, "new_string": new}
        return {"tool": "replace", "args": args}

    def mcp(self, tool, args):
        return {"tool": f"mcp_lore_{tool}", "args": args}


class OpenCode(Agent):
    name, package, version = "opencode", "opencode-ai", "1.19.5"
    program = "opencode-linux-x64/bin/opencode"
    server = ("serve", "--hostname", "127.0.0.1", "--port", str(SERVER_PORT))
    joins_server = ("--attach", f"http://127.0.0.1:{SERVER_PORT}")

    def configure(self, home, repo, route, approved):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"scripted": {}},
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
        }
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "enabled_providers": ["mock"],
            "model": "mock/scripted",
            "provider": {"mock": provider},
            # Otherwise the first refusal would end the story.
            "experimental": {"continue_loop_on_deny": True},
        }
        _write(home / ".config/opencode/opencode.json", json.dumps(settings))
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
        return {f"OPENCODE_DISABLE_{each}": "1" for each in off} | {
            "npm_config_offline": "true",
            # Only this outranks the project's settings, in which `setup` makes the tools ask.
            "OPENCODE_PERMISSION": json.dumps({f"lore_{tool}": "allow" for tool in approved}),
        }

    def arguments(self, prompt, route, approved):
        return ["run", prompt]

    def shell(self, command):
        return {"tool": "bash", "args": {"command": command, "description": "Run"}}

    def read(self, file):
        return {"tool": "read", "args": {"filePath": str(file)}}

    def search(self, file):
        args = {"pattern": "return", "path": str(file.parent), "include": file.name}
        return {"tool": "grep", "args": args}

    def edit(self, file, old, new):
        return {"tool": "edit", "args": {"filePath": str(file), "oldString": old, "newString": new}}

    def mcp(self, tool, args):
        return {"tool": f"lore_{tool}", "args": args}


class Copilot(Agent):
    name, package, version, program = "copilot", "@github/copilot", "1.0.102", ".bin/copilot"

    def configure(self, home, repo, route, approved):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "gpt-4.1",
        }

    def plugin_commands(self, source):
        return [["plugin", "marketplace", "add", source], ["plugin", "install", "lore@lore"]]

    def arguments(self, prompt, route, approved):
        allowed = ["write", "shell", *(f"lore({tool})" for tool in approved)]
        return ["--trust-folder", *(f"--allow-tool={each}" for each in allowed), "-p", prompt]

    def shell(self, command):
        return {"tool": "bash", "args": {"command": command, "description": "Run"}}

    def read(self, file):
        return {"tool": "view", "args": {"path": str(file)}}

    def search(self, file):
        return {"tool": "grep", "args": {"pattern": "return", "paths": str(file)}}

    def edit(self, file, old, new):
        return {"tool": "edit", "args": {"path": str(file), "old_str": old, "new_str": new}}

    def mcp(self, tool, args):
        return {"tool": f"lore-{tool}", "args": args}


AGENTS = {agent.name: agent for agent in (Codex(), Gemini(), OpenCode(), Copilot())}

_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
allow_login_shell = false
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", metrics_exporter = "none", trace_exporter = "none" }}
[features]
apps = false
remote_plugin = false
plugins = {plugins}
api_key_model_discovery = false
daemon_auto_start = false
daemon_updates = false
skill_mcp_dependency_install = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
