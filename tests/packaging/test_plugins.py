"""Each plugin, found and copied as its agent would, and run by the command lines in its files."""

import json
import os
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support import LORE, PROJECT, record

# From each platform's documents: its marketplace, manifest, hooks, servers and root variable.
LAYOUTS = {
    "claude": ".claude-plugin .claude-plugin/plugin.json hooks/hooks.json .mcp.json"
    " CLAUDE_PLUGIN_ROOT",
    "codex": ".agents/plugins .codex-plugin/plugin.json hooks/hooks.json .mcp.json PLUGIN_ROOT",
    "cursor": ".cursor-plugin .cursor-plugin/plugin.json hooks/hooks.json mcp.json"
    " CURSOR_PLUGIN_ROOT",
    "gemini": "none gemini-extension.json hooks/hooks.json gemini-extension.json extensionPath",
    "copilot": ".github/plugin plugin.json hooks.json .mcp.json PLUGIN_ROOT",
}
RULE, CHECK = "Ten requests a second", "Log through the logger"
PATCH = "*** Begin Patch\n*** Update File: src/auth.py\n@@\n+print(1)\n*** End Patch"
WITH_LORE = {"PATH": f"{Path(LORE).parent}{os.pathsep}{os.environ['PATH']}"}
each_plugin = pytest.mark.parametrize("name", LAYOUTS)


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def steps(name, project):
    """Each step of a conversation, as the event and the fields that the platform sends."""
    file = f"{project}/src/auth.py"

    def tool(event, tool_name, **given):
        return event, {"tool_name": tool_name, "tool_input": given}

    usual = {
        "start": ("SessionStart", {"source": "startup"}),
        "prompt": ("UserPromptSubmit", {"prompt": "Carry on"}),
        "read": tool("PostToolUse", "Read", file_path=file),
        "edit": tool("PostToolUse", "Edit", file_path=file),
        "subagent": ("SubagentStart", {"agent_id": "a1"}),
        "compaction": ("SessionStart", {"source": "compact"}),
    }
    own = {
        "codex": {
            "read": tool("PostToolUse", "Bash", command="cat src/auth.py"),
            "edit": tool("PostToolUse", "apply_patch", command=PATCH),
        },
        "cursor": {
            "start": ("sessionStart", {}),
            "prompt": ("beforeSubmitPrompt", {"prompt": "Carry on"}),
            "read": tool("postToolUse", "Read", file_path=file),
            "edit": tool("postToolUse", "Write", file_path=file),
            "subagent": ("subagentStart", {}),
            "compaction": ("preCompact", {}),
        },
        "gemini": {
            "prompt": ("BeforeAgent", {"prompt": "Carry on"}),
            "read": tool("AfterTool", "read_file", file_path=file),
            "edit": tool("AfterTool", "replace", file_path=file),
            "subagent": tool("BeforeTool", "invoke_agent"),
            "compaction": ("PreCompress", {"trigger": "manual"}),
        },
        "copilot": {
            "read": tool("PostToolUse", "read_file", filePath=file),
            "edit": tool("PostToolUse", "replace_string_in_file", filePath=file),
            "compaction": ("PreCompact", {}),
        },
    }
    return usual | own.get(name, {})


class Installed:
    def __init__(self, name, repo):
        self.name, self.repo = name, repo
        market, self.manifest, hooks, self.servers, self.variable = LAYOUTS[name].split()
        self.root = repo.path.parent / "Dev's plugins" / "lore"
        if market == "none":
            for folder in ("hooks", "skills"):
                shutil.copytree(PROJECT / folder, self.root / folder)
            shutil.copy(PROJECT / self.manifest, self.root)
        else:
            (entry,) = load(PROJECT / market / "marketplace.json")["plugins"]
            source = entry["source"]["path"] if name == "codex" else entry["source"]
            shutil.copytree(PROJECT / source, self.root)
        self.hooks = load(self.root / hooks)["hooks"]

    def send(self, step, env=WITH_LORE, folder=None, also=(), **more):
        """What the matching handlers print, and then the commands in `also`."""
        folder = str(folder or self.repo.path)
        event, fields = steps(self.name, folder)[step]
        common = {"session_id": "s1", "cwd": folder, "transcript_path": f"/.{self.name}/none"}
        if self.name == "cursor":
            common = {"conversation_id": "s1", "cursor_version": "3", "workspace_roots": [folder]}
        if self.name in ("gemini", "copilot"):
            common["timestamp"] = "2026-01-01T00:00:00Z"
        payload = json.dumps({"hook_event_name": event} | common | fields | more)
        commands = [
            handler["command"].replace(f"${{{self.variable}}}", str(self.root))
            for entry in self.hooks.get(event, [])
            if re.fullmatch(entry.get("matcher", ".*"), fields.get("tool_name", ""))
            for handler in entry.get("hooks", [entry])
        ]
        return "".join(self._run(command, payload, env) for command in [*commands, *also])

    def _run(self, command, payload, env):
        result = self.repo.run("/bin/sh", "-c", command, stdin=payload, cwd=self.root, env=env)
        assert (result.returncode, result.stderr) == (0, "")
        assert not result.stdout or json.loads(result.stdout)
        return result.stdout


@pytest.fixture
def project(repo):
    repo.commit({"src/auth.py": "a = 1\n"}, record("a", f"Constraint: {RULE}"))
    repo.out("add", CHECK, "--forbid", "print($$$)")
    repo.commit([], "Start the bank")
    repo.out("brief", "src/auth.py")
    return repo


@pytest.fixture
def without_lore(tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("sh", "cat", "tr", "sed", "dirname", "git"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    return {"PATH": str(tmp_path / "bin")}


def test_the_committed_files_are_current():
    generator = runpy.run_path(str(PROJECT / "tools/plugin_files.py"))
    wanted = generator["plugin_files"]()
    present = {path for folder in generator["FOLDERS"] for path in (PROJECT / folder).rglob("*")}
    found = {
        path.relative_to(PROJECT).as_posix(): path.read_text(encoding="utf-8")
        for path in present | {PROJECT / name for name in wanted}
        if path.is_file()
    }
    assert found == wanted, "run `make docs`"


@each_plugin
def test_a_plugin_has_its_manifest_server_and_skill(repo, name):
    plugin = Installed(name, repo)
    manifest = load(plugin.root / plugin.manifest)
    assert manifest["name"] == "lore" and manifest["version"] in repo.out("--version")
    pointers = [value for value in manifest.values() if str(value).startswith("./")]
    assert all((plugin.root / pointer).exists() for pointer in pointers)
    server = load(plugin.root / plugin.servers)["mcpServers"]["lore"]
    assert [server["command"], *server["args"]] == ["lore", "mcp"]
    validator = Path(sys.executable).with_name("agentskills")
    result = repo.run(validator, "validate", plugin.root / "skills/lore")
    assert result.returncode == 0, result.stderr


def test_the_server_answers_from_the_plugins_folder(project):
    plugin = Installed("codex", project)
    entry = load(plugin.root / plugin.servers)["mcpServers"]["lore"]
    server = StdioServerParameters(**entry, cwd=plugin.root, env=os.environ | WITH_LORE)

    async def brief():
        async with Client(server, read_timeout_seconds=60) as client:
            return await client.call_tool(
                "brief", {"targets": ["src/auth.py"], "cwd": str(project.path)}
            )

    assert RULE in str(anyio.run(brief).structured_content)


@each_plugin
def test_a_whole_conversation(project, name):
    send = Installed(name, project).send
    assert CHECK in send("start")
    assert send("prompt") == ""
    assert RULE in send("read")
    assert send("read") == ""
    project.write("src/auth.py", "a = 1\nprint(1)\n")
    assert "[ALERT]" in send("edit")
    assert RULE in send("compaction") + send("read")
    # A subagent has heard nothing. Only some platforms mark its events.
    marks = {"claude": "agent_id", "codex": "agent_id", "cursor": "conversation_id"}
    mark = {marks[name]: "a1"} if name in marks else {}
    assert RULE in send("subagent") + send("read", **mark)


@each_plugin
def test_nothing_is_told_twice_beside_setup_and_nothing_when_off(project, name, tmp_path):
    send = Installed(name, project).send
    for story in (("start", "read"), ("compaction", "read")):
        told = "".join(send(step, also=["lore hook"]) for step in story)
        assert (told.count(CHECK), told.count(RULE)) == (1, 1)
    assert send("start", folder=tmp_path) == ""
    project.git("config", "lore.enabled", "false")
    assert send("compaction") + send("read") == ""


@each_plugin
def test_without_lore_it_says_once_how_to_install_it(repo, name, without_lore, tmp_path):
    plugin = Installed(name, repo)
    told = {step: plugin.send(step, without_lore) for step in steps(name, repo.path)}
    key = {"cursor": "additional_context", "copilot": "additionalContext"}.get(name)
    assert "`pipx install .` in a clone" in json.loads(told.pop("start"))[key or "systemMessage"]
    assert not any(told.values())
    assert plugin.send("start", without_lore, source="resume") == ""
    assert plugin.send("start", without_lore, folder=tmp_path) == ""
    repo.git("config", "lore.enabled", "off")
    assert plugin.send("start", without_lore) == ""


def test_the_notice_names_the_checkout_that_the_plugin_is_in(repo, without_lore):
    plugin = Installed("gemini", repo)
    (plugin.root / "src/lore").mkdir(parents=True)
    (plugin.root / "pyproject.toml").touch()
    notice = json.loads(plugin.send("start", without_lore))["systemMessage"]
    assert shlex.split(notice.split("`")[1]) == ["pipx", "install", str(plugin.root)]


def test_a_root_that_the_agent_leaves_unexpanded_stops_nothing(project, without_lore):
    plugin = Installed("copilot", project)
    command = plugin.hooks["SessionStart"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s1"})
    assert CHECK in plugin._run(f"cd {shlex.quote(str(project.path))}; {command}", event, WITH_LORE)
    assert project.run("/bin/sh", "-c", command, stdin=event, env=without_lore).returncode == 0
