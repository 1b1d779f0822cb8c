"""The events on which each agent runs `lore hook`. `setup` registers them, and `hook` answers."""

from typing import NamedTuple

HOOK_COMMAND = "lore hook"
# The hook answers within 2 seconds. The rest is for a machine that is slow to start Python.
TIMEOUT_SECONDS = 10


class Registration(NamedTuple):
    event: str
    # A regular expression for the tool's name, or None on an event that has no tool.
    matcher: str | None = None


class HookPlatform(NamedTuple):
    file: str
    # Flat: {"version": 1, "hooks": {EVENT: [{"command", "matcher"}]}}.
    # Nested: {"hooks": {EVENT: [{"matcher", "hooks": [{"type": "command", "command"}]}]}}.
    is_flat: bool
    # Beside "command" in each handler.
    fields: dict[str, str | int]
    events: tuple[Registration, ...]


# Context that is given before a tool arrives with its result all the same, so no agent is asked
# to run the hook twice for one call.
HOOK_PLATFORMS = {
    "claude": HookPlatform(
        ".claude/settings.json",
        False,
        {"type": "command", "timeout": TIMEOUT_SECONDS},
        (
            Registration("SessionStart"),
            Registration("SubagentStart"),
            Registration("PostToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit|Bash"),
            Registration("Stop"),
        ),
    ),
    "codex": HookPlatform(
        ".codex/hooks.json",
        False,
        {"type": "command", "timeout": TIMEOUT_SECONDS},
        (
            Registration("SessionStart"),
            Registration("SubagentStart"),
            Registration("PostToolUse", "apply_patch|Bash"),
            Registration("Stop"),
        ),
    ),
    "cursor": HookPlatform(
        ".cursor/hooks.json",
        True,
        {"timeout": TIMEOUT_SECONDS},
        (
            Registration("sessionStart"),
            Registration("postToolUse", "Read|Write|Shell"),
            Registration("preCompact"),
            Registration("stop"),
        ),
    ),
    "gemini": HookPlatform(
        ".gemini/settings.json",
        False,
        {"type": "command", "timeout": TIMEOUT_SECONDS * 1000},
        (
            Registration("SessionStart"),
            Registration(
                "AfterTool", "^(read_file|read_many_files|replace|write_file|run_shell_command)$"
            ),
            Registration("PreCompress"),
            Registration("AfterAgent"),
        ),
    ),
    # With capitalized events, its command line and VS Code send the same fields. They name
    # their tools differently, and VS Code ignores matchers.
    "copilot": HookPlatform(
        ".github/hooks/lore.json",
        True,
        {"type": "command", "timeoutSec": TIMEOUT_SECONDS},
        (
            Registration("SessionStart"),
            Registration("PostToolUse"),
            Registration("PreCompact"),
            Registration("Stop"),
        ),
    ),
}
