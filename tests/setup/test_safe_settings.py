"""What `setup` writes lets no tool write unasked, and stops nobody who lacks lore."""

import json
import subprocess

import pytest

from lore import Project
from lore.platforms import AGENTS

ASKS = {f"lore_{tool}": "ask" for tool in ("add", "sync", "apply", "commit", "retire")}


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        ({}, ASKS, {}),
        ({"*": "allow"}, {"*": "allow"} | ASKS, {"*": "allow"}),
        ("allow", {"*": "allow"} | ASKS, {"*": "allow"}),
        ("deny", "deny", "deny"),
        ({"lore_*": "deny"}, {"lore_*": "deny"}, {"lore_*": "deny"}),
        ({"lore_add": "deny"}, ASKS | {"lore_add": "deny"}, {"lore_add": "deny"}),
        ({"lore_add": "ask", "*": "allow"}, {"*": "allow"} | ASKS, {"*": "allow"}),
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


def test_doctor_names_missing_permissions_and_geminis_folder(repo):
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
