"""What `setup` writes lets no tool write unasked, and stops nobody who lacks lore."""

import json
import os
import shutil
import subprocess

import pytest
from support import LORE

from lore import Project
from lore.platforms import AGENTS

ASKS = {f"lore_{tool}": "ask" for tool in ("add", "sync", "apply", "commit", "retire")}


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        ({}, ASKS, {}),
        ({"*": "allow"}, {"*": "allow"} | ASKS, {"*": "allow"}),
        ("allow", {"*": "allow"} | ASKS, "allow"),
        ("deny", "deny", "deny"),
        ({"lore_*": "deny"}, {"lore_*": "deny"}, {"lore_*": "deny"}),
        ({"lore_add": "deny"}, ASKS | {"lore_add": "deny"}, {"lore_add": "deny"}),
        ({"lore_add": "allow"}, ASKS | {"lore_add": "allow"}, {"lore_add": "allow"}),
        ({"lore_add": "ask"}, ASKS, {"lore_add": "ask"}),
    ],
)
def test_opencode_asks_unless_the_user_is_stricter(repo, before, after, left):
    repo.commit({"opencode.json": json.dumps({"permission": before})}, "Start")
    project = Project.open(repo.path)
    project.setup("opencode")
    # The order matters, since the last pattern that matches decides.
    assert json.dumps(json.loads(repo.read("opencode.json"))["permission"]) == json.dumps(after)
    assert not project.setup("opencode").changed
    project.setup("opencode", uninstall=True)
    assert json.loads(repo.read("opencode.json")) == {"permission": left}


@pytest.mark.parametrize("file", ["opencode.jsonc", ".opencode/opencode.json"])
@pytest.mark.parametrize("deny", ['"permission": {"*": "deny"}', '"tools": {"lore_*": false}'])
@pytest.mark.parametrize("beside", [{}, {"opencode.json": "{}"}])
def test_a_deny_in_any_file_stands(repo, file, deny, beside):
    repo.commit({file: f"// Ours\n{{{deny}}}", **beside}, "Start")
    project = Project.open(repo.path)
    project.setup("opencode")
    assert "opencode.json" not in repo.git("status", "--porcelain", "-uall")
    assert "is out of date;" not in str(project.doctor())


def test_permissions_go_into_the_file_in_use(repo):
    repo.commit({"opencode.jsonc": '{"permission": {"lore_add": "allow"}}'}, "Start")
    assert "Updated opencode.jsonc: your own rule still allows" in repo.out("setup", "opencode")
    assert not (repo.path / "opencode.json").exists()
    repo.out("setup", "opencode", "--uninstall")
    assert repo.git("status", "--porcelain") == ""


def test_a_server_that_the_user_listed_stays(repo):
    servers = json.dumps({"mcpServers": {"lore": AGENTS["claude"].servers[0].lores_entry}})
    toml = '[mcp_servers.lore]\ncommand = "lore"\n'
    own = {".mcp.json": servers, ".gemini/settings.json": servers, ".codex/config.toml": toml}
    repo.commit(own, "Start")
    project, agents = Project.open(repo.path), ("claude", "copilot", "gemini", "codex")
    assert [project.setup(*agents).changed for _ in range(2)] == [True, False]
    for _ in range(2):
        project.setup(*agents, uninstall=True)
        assert repo.git("status", "--porcelain") == ""


def test_doctor_names_what_stops_the_hook(repo, tmp_path):
    def check(folder):
        done = repo.run(LORE, "doctor", "--json", env={"PATH": f"{folder}:{tmp_path}/bin"})
        return str([c for c in json.loads(done.stdout)["checks"] if c["name"] == "Agent hook"])

    (tmp_path / "bin").mkdir(exist_ok=True)
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    repo.commit({".claude/settings.json": '{"disableAllHooks": true}'}, "Start")
    repo.out("setup", "claude")
    repo.run(LORE, "hook", stdin='{"hook_event_name": "SessionStart", "session_id": "try"}')
    repo.git("config", "lore.enabled", "false")
    said = check(tmp_path)
    assert all(word in said for word in ("warning", "on PATH", "lore.enabled", "disableAllHooks"))
    assert "trust" not in said
    repo.git("config", "lore.enabled", "true")
    repo.write(".claude/settings.local.json", '{"disableAllHooks": false}')
    said = check(os.path.dirname(LORE))
    assert "warning" not in said and "has not run it" in said


def test_doctor_names_missing_permissions_and_geminis_folder(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(LORE), prepend=os.pathsep)
    repo.commit({"a.py": "a = 1\n"}, "Start")
    Project.open(repo.path).setup("opencode", "gemini")
    (repo.path / "opencode.json").unlink()
    said = str(Project.open(repo.path).doctor())
    assert "opencode.json is out of date" in said and "in a subfolder" in said


@pytest.mark.parametrize("agent", ["gemini", "codex", "copilot"])
def test_the_hook_succeeds_without_lore(agent):
    command = ["/bin/sh", "-c", AGENTS[agent].hooks.command]
    done = subprocess.run(command, env={"PATH": "/nowhere"}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize("agent", ["cursor", "claude"])
def test_the_event_that_cursor_appends_reaches_the_hook(agent):
    script = f"lore() {{ cat; }}; {AGENTS[agent].hooks.command} <<'END'\nevent\nEND"
    done = subprocess.run(["sh", "-c", script], input=b"", capture_output=True)
    assert done.stdout == b"event\n"
