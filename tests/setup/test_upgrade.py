"""A set-up made by release 0.1.0 keeps working, and running `setup` again brings it up to date."""

import json
import os
from pathlib import Path

from support import LORE, Repo, record

OLD = json.loads(Path(__file__).with_name("hooks_of_0_1_0.json").read_text())
AGENTS = ("claude", "codex", "cursor", "gemini", "copilot")


def test_the_hooks_of_0_1_0_work_and_are_upgraded(repo, tmp_path):
    path = {"PATH": os.path.dirname(LORE) + os.pathsep + os.environ["PATH"]}

    def hook_checks():
        checks = json.loads(repo.run(LORE, "doctor", "--json", env=path).stdout)["checks"]
        return [c for c in checks if c["name"] == "Agent hook"]

    repo.commit("a.py", record("a", "Constraint: no globals"))
    assert hook_checks() == []
    for file, settings in OLD.items():
        repo.write(file, json.dumps(settings, indent=2) + "\n")
    command = OLD[".claude/settings.json"]["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(repo.path)}
    event |= {"tool_name": "Read", "tool_input": {"file_path": "a.py"}, "transcript_path": "t"}
    assert "no globals" in repo.run("sh", "-c", command, stdin=json.dumps(event), env=path).stdout
    assert [check["details"] for check in hook_checks()] == [
        [f"{file} is out of date; run `lore setup {agent}`"]
        for file, agent in zip(OLD, AGENTS, strict=True)
    ]

    fresh = Repo.create(tmp_path / "fresh")
    for each in (repo, fresh):
        each.out("setup", *AGENTS)
    for file in OLD:
        assert json.loads(repo.read(file)) == json.loads(fresh.read(file))
    assert [check["status"] for check in hook_checks()] == ["ok", *["info"] * 4]
    repo.out("setup", *AGENTS, "--uninstall")
    assert repo.git("status", "--porcelain") == ""
    assert [check["message"][:23] for check in hook_checks()] == ["Claude Code last ran it"]
