"""The skill is valid, and every command that it shows works."""

import os
import re
from importlib.resources import files
from pathlib import Path

from support import LORE, record

FOLDER = files("lore") / "skill" / "lore"
SKILL = (FOLDER / "SKILL.md").read_text(encoding="utf-8")
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# One command: its continued lines, and its here-document if it has one.
COMMAND = re.compile(r"(?:.*\\\n)*(?:.*<<'(\w+)'\n(?:.*\n)*?\1\n|.+\n)")


def commands():
    blocks = [code for language, code in FENCE.findall(SKILL) if language == "sh"]
    return [found[0] for block in blocks for found in COMMAND.finditer(block)]


def test_the_validator_passes_it(repo):
    result = repo.run(Path(LORE).with_name("agentskills"), "validate", FOLDER)
    assert result.returncode == 0, result.stdout + result.stderr


def test_commands_stand_only_where_they_are_run():
    elsewhere = FENCE.sub(lambda found: "" if found[1] == "sh" else found[0], SKILL)
    assert not re.findall(r"(?m)`lore [^`]+`|^\s*\$? ?lore [a-z]+ -.*", elsewhere)


def test_every_command_runs_in_the_order_shown(repo):
    limit = "Constraint: The provider allows 10 requests a second"
    repo.commit({"src/auth.py": "a = 1\nb = 2\n"}, record("a1b2c3d4", limit))
    repo.commit("src/client.py", record("e5f6a7b8", "Constraint: Use TLS", "Directive: Keep v1"))
    repo.out("add", "Sessions live in Redis", "--layer", "arch")
    path = {"PATH": f"{Path(LORE).parent}{os.pathsep}{os.environ['PATH']}"}
    said = {}
    for command in commands():
        name = command.split()[1]
        if name == "commit":
            repo.stage("src/auth.py")
        if name == "init" and name not in said:
            # That section is about a project with no bank.
            said["bank"] = repo.out("list")
            repo = type(repo).create(repo.path.with_name("fresh"))
            repo.commit({"AGENTS.md": "# Code\n", "go.mod": "module a\ngo 1.22\n"}, "Start")
        result = repo.run("sh", "-c", command, env=path)
        assert result.returncode == 0, command + result.stdout + result.stderr
        said[name] = said.get(name, "") + result.stdout

    assert "10 requests a second" in said["brief"] and "Redis" in said["query"]
    assert "Retired e5f6a7b8.2" in said["retire"]
    assert re.search(r"Sessions live in Redis +\[superseded by", said["bank"])
    assert "Go 1.22" in repo.read(".lore/SUMMARY.md")
