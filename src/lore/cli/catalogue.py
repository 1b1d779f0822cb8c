"""List the commands as data, so that only the chosen one has to be imported."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str
    example: str
    # The output formats that it offers besides text and JSON.
    formats: tuple[str, ...] = ()


GROUPS = {
    "Start with these": {
        "brief": Command(
            "brief", "Show what to know before you change a file", "brief src/auth.py"
        ),
        "query": Command("query", "Ask the project's memory a question", "query 'why SQLite?'"),
        "setup": Command("setup", "Let your coding agent get briefs by itself", "setup claude"),
        "add": Command(
            "add", "Write down a rule, with a check if you like", "add 'Never log tokens' --pin"
        ),
        "check": Command(
            "check", "Find the new lines that break a rule", "check --staged", ("sarif", "github")
        ),
    },
    "Look something up": {
        "why": Command(
            "why", "Show the commits and records behind some lines", "why src/auth.py:10-24"
        ),
        "context": Command(
            "context", "List every decision in force for a path", "context src/auth/"
        ),
        "constraints": Command(
            "context", "List the constraints for a path", "constraints src/auth.py"
        ),
        "rejected": Command("context", "List what was rejected for a path", "rejected 'src/*.py'"),
        "directives": Command(
            "context", "List the instructions left for a path", "directives src/auth.py"
        ),
        "tested": Command(
            "context", "List what was and was not tested for a path", "tested src/auth.py"
        ),
        "coverage": Command("context", "Do the same as `tested`", "coverage src/auth.py"),
        "search": Command(
            "search", "Find records by their text or trailers", "search --text retry"
        ),
        "log": Command("log", "List every record, withdrawn ones too", "log --limit 5"),
        "trace": Command(
            "trace", "Follow the references to and from a record", "trace a1b2c3d4", ("mermaid",)
        ),
        "history": Command("history", "Show the commits behind an entry", "history 7c19"),
        "report": Command("report", "Write one HTML page for the team", "report --open"),
    },
    "Enforce rules": {
        "review": Command(
            "review",
            "Review a branch against the project's rules",
            "review main",
            ("markdown", "sarif", "github"),
        ),
        "hooks": Command("hooks", "Install or remove the commit hook", "hooks install --check"),
        "audit": Command(
            "audit", "Find entries that no longer fit the code", "audit --fail-on conflict"
        ),
        "doctor": Command("doctor", "Find faults in the memory and the set-up", "doctor --fix"),
    },
    "Record decisions in commits": {
        "commit": Command(
            "commit",
            "Commit what is staged, with a record of why",
            "commit --intent 'Refresh on demand' --rejected 'A timer | it races'",
        ),
        "retire": Command(
            "retire",
            "Withdraw a record, one of its lines, or an entry",
            "retire a1b2c3d4.2 --reason 'Limit lifted'",
        ),
        "squash": Command(
            "squash", "Write a squash message that keeps the records", "squash main..HEAD"
        ),
        "validate": Command("validate", "Check the records in some commits", "validate main..HEAD"),
        "stale": Command("stale", "List records that may be out of date", "stale --older-than 1y"),
    },
    "Keep the bank in .lore/": {
        "init": Command("init", "Draft a bank from the project's files", "init --agents claude"),
        "edit": Command("edit", "Change an entry and keep its id", "edit 7c19 --paths 'src/**'"),
        "list": Command("list", "List every entry, withdrawn ones too", "list --layer conv"),
        "verify": Command("verify", "Confirm that entries still hold", "verify 7c19 b1e8"),
        "sync": Command("sync", "Propose entries from recent changes", "sync --reply 'accept all'"),
        "duplicates": Command(
            "duplicates", "Find entries that repeat or contradict others", "duplicates"
        ),
        "compress": Command("compress", "Write a summary of the bank", "compress --check"),
        "mirror": Command("mirror", "Point agents' rule files at the memory", "mirror --takeover"),
        "id": Command("id", "Print the hash that ends an entry's id", "id 'Never log tokens'"),
    },
    "For agents and shells": {
        "hook": Command("hook", "Answer an agent's event on stdin", "hook < event.json"),
        "mcp": Command("mcp", "Serve the memory over MCP on stdio", "mcp"),
        "completion": Command("completion", "Print a shell's completion script", "completion bash"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def command_list() -> str:
    lines = []
    for title, group in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<13}{each.summary}" for name, each in group.items())]
    return "\n".join([*lines, "", "`lore COMMAND --help` gives a command's flags and an example."])
