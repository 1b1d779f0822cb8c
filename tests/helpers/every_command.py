"""Every command and front end once, for the tests that hold them all to one promise."""

import json
import re

from mcp_client import serving
from support import full, record

RULES = ".lore/_global/CONVENTIONS.md"
ATOM = full("a")
RAW = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def entry(name, text, tags=""):
    return f"- [CONV-2026-01-01-{name}] {text} #added:2026-01-01 {tags}\n"


def tell_story(repo, file="src/a.py"):
    """A bank with a check, two decisions, a rename with an edit, and a breach in `file`."""
    old = "".join(f"n{n} = {n}\n" for n in range(20))
    repo.commit({"README.md": "# Shop\n", "old.py": old, file: "a = 1\n"}, "Start")
    repo.write(RULES, entry("aaaa", "Keep the rule in `old.py`"))
    repo.out("add", "Never print", "--forbid", "print($$$)")
    repo.commit({file: "a = 1\nb = 2\n"}, record("a", "Constraint: First rule"))
    repo.git("mv", "old.py", "new.py")
    repo.commit({"new.py": old + "m = 0\n"}, record("b", "Constraint: Second rule"))
    repo.commit({file: "a = 1\nb = 2\nprint(3)\n"}, "Print")
    return repo


def readers(file="src/a.py"):
    return [
        ("brief", "--diff", "HEAD~3", "--task", "rule"),
        ("brief", "--", file),
        ("context", "--all", "--", file),
        ("why", "--", file),
        ("history", "--", file),
        ("history", "aaaa", "--follow-superseded"),
        ("query", "rule", "--all"),
        ("search", "rule"),
        ("log",),
        ("trace", ATOM),
        ("squash", "HEAD~3..HEAD"),
        ("list",),
        ("learn",),
        ("duplicates", "--threshold", "0.1"),
        ("check", "--base", "HEAD~3"),
        ("review", "HEAD~3"),
        ("validate", "HEAD~3..HEAD"),
        ("doctor", "--all"),
        ("stale", "--drift", "1"),
        ("sync", "--if-needed"),
    ]


WRITERS = [
    ("audit",),
    ("report",),
    ("verify", "aaaa"),
    ("sync", "--promote", ATOM),
    ("sync", "--reply", "accept all"),
    ("add", "Never sleep"),
    ("edit", "aaaa", "--pin"),
    ("compress",),
    ("mirror", "--takeover"),
    ("doctor", "--fix"),
    ("retire", ATOM, "--reason", "Gone"),
    ("commit", "-m", "Go on", "--constraint", "Stay small", "--allow-empty"),
    ("hooks", "install"),
    ("setup", "claude"),
    ("init", "--force", "--yes", "--agents", "claude,cursor"),
]


# The story holds a breach and a plain commit, so these commands may report them and exit with 1.
GATES = ("check", "review", "validate")


def run_safely(repo, *command):
    """The command may not crash, or print what a terminal would obey."""
    result = repo.lore(*command)
    assert not RAW.search(result.stdout + result.stderr), command
    if "--json" in command and result.stdout:
        json.loads(result.stdout)
    return result


def said(repo, commands, *flags, refusals=()):
    """All that each command prints. Each must do its work, or give one of `refusals`."""
    found = {}
    for command in commands:
        result = run_safely(repo, *flags, *command)
        found[command] = result.stdout + result.stderr
        has_findings = command[0] in GATES and result.returncode == 1 and result.stdout
        has_refused = any(words in found[command] for words in refusals)
        assert not result.returncode or has_findings or has_refused, (command, result)
    return found


def told_by_hook(repo, file):
    """What it says after an edit of the file."""
    event = {"session_id": "../../s", "cwd": str(repo.path), "hook_event_name": "PostToolUse"}
    event |= {"tool_name": "Edit", "tool_input": {"file_path": str(repo.path / file)}}
    result = repo.lore("hook", stdin=json.dumps(event))
    assert result.returncode == 0 and not RAW.search(result.stdout + result.stderr)
    # The agent shows the text once it has decoded it.
    text = result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]
    assert not RAW.search(text)
    return text


def told_by_server(repo, file):
    calls = {"brief": {"targets": [file]}, "why": {"target": file}, "query": {"question": "rule"}}
    calls |= {"history": {"target": "aaaa"}, "check": {"base": "HEAD~3"}, "audit": {}, "sync": {}}
    found = {}
    with serving(repo.path) as agent:
        for tool, arguments in calls.items():
            agent._call(tool, arguments)
            found[tool] = agent.text
            assert agent.text and not RAW.search(agent.text), tool
            assert "Error executing tool" not in agent.text, tool
    return found
