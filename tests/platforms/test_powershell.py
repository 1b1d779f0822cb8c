"""The hook finds files in PowerShell commands, where a backslash separates folders."""

import json
import os
from types import SimpleNamespace

import pytest

from lore.agents import tool_use
from lore.agents.events import read_event


def touched(tool, command):
    payload = {"hook_event_name": "PostToolUse", "tool_name": tool}
    return read_event(json.dumps(payload | {"tool_input": {"command": command}}).encode()).touched[
        :2
    ]


@pytest.mark.parametrize(
    ("tool", "command", "read", "edited"),
    [
        ("Bash", r"Get-Content src\a.py", ["src/a.py"], []),
        ("Shell", r'get-content -Path "C:\my repo\a.py"', ["C:/my repo/a.py"], []),
        ("Bash", "Set-Location src\\\nGet-Content a.py", ["src/a.py"], []),
        ("Bash", r'pwsh -NoProfile -Command "cat src\a.py"', ["src/a.py"], []),
        ("PowerShell", r"cat .\src\a.py > out\b.py", ["./src/a.py"], ["out/b.py"]),
        ("PowerShell", "gc `\r\n src\\my` file.py; type b.py", ["src/my file.py", "b.py"], []),
        ("Bash", r"cat my\ file.py; type ls", ["my file.py"], []),
        ("Bash", r"\cat docs/get-content\ notes.md", ["docs/get-content notes.md"], []),
        ("Bash", "python > a\\ b.ps1 <<E\nGet-Content c.py\nE", [], ["a b.ps1"]),
    ],
)
def test_each_shell_keeps_its_own_quoting(tool, command, read, edited):
    assert touched(tool, command) == (read, edited)


def test_on_windows_any_shell_tool_may_be_given_backslash_paths(monkeypatch):
    monkeypatch.setattr(tool_use, "os", SimpleNamespace(name="nt", path=os.path))
    assert touched("run_shell_command", r"cat src\a.py")[0] == ["src/a.py"]
    assert touched("Bash", r"cat my\ file.py")[0] == ["my file.py"]
