"""List the commands as data, so that only the chosen one has to be imported."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str
    example: str
    # The output formats that it offers besides text and JSON.
    formats: tuple[str, ...] = ()


GROUPS = {
    "Before you change a file": {
        "brief": Command("brief", "What to know first, cited and short", "brief src/auth.py"),
        "context": Command("context", "Every active decision for a path", "context src/auth/"),
        "constraints": Command("context", "The rules that hold there", "constraints src/auth.py"),
        "rejected": Command("context", "What was already turned down", "rejected 'src/*.py'"),
        "directives": Command("context", "Instructions left for you", "directives src/auth.py"),
        "tested": Command("context", "What was and was not verified", "tested src/auth.py"),
        "coverage": Command("context", "The same as `tested`", "coverage src/auth.py"),
    },
    "Look something up": {
        "query": Command("query", "Answer a question from both stores", "query 'why SQLite?'"),
        "history": Command("history", "The commits behind an entry", "history 7c19"),
        "why": Command("why", "The decisions behind some lines", "why src/auth.py:10-24"),
        "search": Command("search", "Decisions by text or trailer", "search --text retry"),
        "log": Command("log", "Every decision, withdrawn ones too", "log --limit 5"),
        "trace": Command(
            "trace", "References out of and into a decision", "trace a1b2c3d4", ("mermaid",)
        ),
        "report": Command("report", "One HTML page to show the team", "report --open"),
    },
    "Record a decision": {
        "commit": Command(
            "commit",
            "Commit what is staged, with its reasons",
            "commit --intent 'Refresh on demand' --rejected 'A timer | it races'",
        ),
        "retire": Command(
            "retire",
            "Withdraw a decision, a line or an entry",
            "retire a1b2c3d4.2 --reason 'Limit lifted'",
        ),
        "squash": Command("squash", "One message for a range of commits", "squash main..HEAD"),
        "hooks": Command("hooks", "Check each `git commit`", "hooks install --check"),
    },
    "Curate the bank in .lore/": {
        "init": Command("init", "Draft a bank from the project's files", "init --agents claude"),
        "add": Command("add", "Write one lasting fact or rule", "add 'Never log tokens' --pin"),
        "edit": Command("edit", "Change an entry and keep its id", "edit 7c19 --paths 'src/**'"),
        "list": Command("list", "Every entry, inactive ones too", "list --layer conv"),
        "verify": Command("verify", "Confirm that entries still hold", "verify 7c19 b1e8"),
        "sync": Command("sync", "Propose entries from what changed", "sync --reply 'accept all'"),
        "duplicates": Command("duplicates", "Entries that repeat or contradict", "duplicates"),
        "compress": Command("compress", "Write .lore/SUMMARY.md", "compress --check"),
        "mirror": Command("mirror", "Point agent files at the memory", "mirror --takeover"),
        "id": Command("id", "The hash that ends an entry's id", "id 'Never log tokens'"),
    },
    "Connect your agent and shell": {
        "setup": Command("setup", "Give an agent the hooks, server and skill", "setup claude"),
        "hook": Command("hook", "Answer an agent's event on stdin", "hook < event.json"),
        "mcp": Command("mcp", "Serve the memory over MCP on stdio", "mcp"),
        "completion": Command("completion", "Print a shell's completion script", "completion bash"),
    },
    "Keep memory true": {
        "check": Command(
            "check", "Stop a change that breaks a rule", "check --staged", ("sarif", "github")
        ),
        "review": Command("review", "One report for a pull request", "review main", ("markdown",)),
        "audit": Command("audit", "Hold the entries against the code", "audit --fail-on conflict"),
        "validate": Command("validate", "Check the records of some commits", "validate main..HEAD"),
        "doctor": Command("doctor", "Check ids, references and the set-up", "doctor --fix"),
        "stale": Command("stale", "Decisions that may be out of date", "stale --older-than 1y"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def command_list() -> str:
    lines = []
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<13}{each.summary}" for name, each in group.items())]
    return "\n".join([*lines, "", "`lore COMMAND --help` gives a command's flags and an example."])
