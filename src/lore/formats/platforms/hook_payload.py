"""Read the event that an agent sends on stdin, and write a reply in that agent's shape."""

import json
import os
import re
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.formats.platforms.agents import AGENTS, COMPACTION, PROMPT, START, STOP, TOOL, Hooks

# An event rarely says which agent sent it, so the names of all agents are accepted from any.
_HOOKS = [agent.hooks for agent in AGENTS.values() if agent.hooks]
_KINDS = {event.lower(): kind for hooks in _HOOKS for event, kind in hooks.kinds.items()}
_READERS = {tool.lower() for hooks in _HOOKS for tool in hooks.readers}
_EDITORS = {tool.lower() for hooks in _HOOKS for tool in hooks.editors}
_SHELLS = {tool.lower() for hooks in _HOOKS for tool in hooks.shells}
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("paths", "include", "files", "replacements"),
)
_PATCH_FIELDS = ("command", "input", "patch")
_FOLDER_FIELDS = ("workdir", "working_directory", "dir_path", "cwd")


class Touched(NamedTuple):
    """Paths as the agent gave them. A word from a shell command may not be a file at all."""

    read: list[str]
    edited: list[str]


class Event(NamedTuple):
    # The sender's record, or None for an agent that takes the usual nested reply.
    shape: Hooks | None
    # The event's name as the agent spells it.
    name: str
    kind: str
    # A subagent has its own context, so it is a conversation of its own.
    conversation: str
    folder: str
    touched: Touched
    # Whether earlier briefs are no longer in the agent's context.
    forgets: bool
    # If compaction may not really follow, this names the transcript, whose size will tell.
    transcript_if_unsure: str
    # What the user asked for. It is never stored.
    prompt: str = ""
    # The first and last line, if a file was read only in part.
    part: tuple[int, int] | None = None
    # The key in `AGENTS` of the agent that most likely sent it.
    agent: str = ""

    @property
    def shows_notices(self) -> bool:
        """Whether the agent can show a notice when it stops. Others can only be told to go on."""
        return self.shape is None


def read_event(raw: bytes) -> Event | None:
    """Return None for an event that lore has no answer to."""
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise LoreError("stdin holds no JSON object", hint="an agent's hook sends its event there")
    name = _text(payload, "hook_event_name", "hookEventName")
    if not (kind := _KINDS.get(name.lower())):
        return None
    session = _text(payload, "conversation_id", "session_id", "sessionId", "transcript_path")
    agent = _text(payload, "agent_id")
    if name.lower() == "subagentstart" and not agent:
        return None
    touched = Touched([], [])
    if kind == TOOL:
        touched = files_touched(_text(payload, "tool_name"), payload.get("tool_input"))
    is_afresh = kind == START and (payload.get("source") in ("compact", "clear") or not session)
    # Gemini CLI sends this before each turn, and only then looks whether to compress.
    is_unsure = name == "PreCompress" and payload.get("trigger") == "auto"
    return Event(
        next((hooks for hooks in _HOOKS if hooks.sent and hooks.sent(payload, name)), None),
        name,
        kind,
        f"{session} {agent}" if agent else session,
        _text(payload, "cwd") or _workspace(payload, touched),
        touched,
        kind == COMPACTION or is_afresh,
        _text(payload, "transcript_path") if is_unsure else "",
        _text(payload, "prompt") if kind == PROMPT else "",
        _part_read(payload.get("tool_input")) if touched.read else None,
        _sender(payload, name),
    )


def _sender(payload: dict[str, Any], name: str) -> str:
    """Claude Code, Codex and Gemini CLI send the same shape, and differ only in small things."""
    for key, agent in AGENTS.items():
        if agent.hooks and agent.hooks.sent and agent.hooks.sent(payload, name):
            return key
    transcript, tool = _text(payload, "transcript_path"), _text(payload, "tool_name")
    if ".gemini" in transcript or name in ("BeforeAgent", "AfterTool", "AfterAgent"):
        return "gemini"
    if "turn_id" in payload or re.search(r"\.codex|rollout-", transcript):
        return "codex"
    if "timestamp" in payload:
        return "gemini" if "GEMINI_PROJECT_DIR" in os.environ else "copilot"
    return "codex" if tool == "apply_patch" else "claude"


def _part_read(given: Any) -> tuple[int, int] | None:
    fields = dict(given) if isinstance(given, dict) else {}
    if isinstance(shown := fields.get("view_range"), list):
        fields.update(zip(("start_line", "end_line"), shown, strict=False))
    numbers = {name: value for name, value in fields.items() if type(value) is int and value > 0}
    first = numbers.get("offset") or numbers.get("start_line") or numbers.get("startLine")
    last = numbers.get("end_line") or numbers.get("endLine")
    if count := numbers.get("limit"):
        last = (first or 1) + count - 1
    return (first or 1, last or 1 << 30) if first or last else None


def reply(event: Event, text: str) -> str:
    """Wrap the text for the agent. A reply never grants a permission or keeps the agent going."""
    nested = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    document: dict[str, Any] = nested
    if event.kind == STOP:
        document = {"systemMessage": text}
    elif event.shape:
        is_nested_too = event.kind == START and event.shape.nests_start_too
        document = {event.shape.reply_key: text, **(nested if is_nested_too else {})}
    return json.dumps(document, ensure_ascii=False) + "\n"


def size_in_reply(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


def files_touched(tool: str, given: Any) -> Touched:
    tool = tool.lower()
    fields = given if isinstance(given, dict) else {"command": given}
    if tool in _READERS or (tool in _EDITORS and fields.get("command") == "view"):
        return Touched(_paths(fields), [])
    if tool in _EDITORS:
        patches = "\n".join(_strings(fields, _PATCH_FIELDS))
        return Touched([], _paths(fields) + patched_files(patches))
    if tool in _SHELLS:
        from lore.formats.platforms.hook_shell import files_in_command

        command = "\n".join(_strings(fields, ("command",)))
        folder = next(iter(_strings(fields, _FOLDER_FIELDS)), "")
        read, edited = files_in_command(command, folder, is_powershell=tool == "powershell")
        # Codex also takes a patch as a shell command.
        return Touched(read, edited + (patched_files(command) if "apply_patch" in command else []))
    return Touched([], [])


def patched_files(patch: str) -> list[str]:
    if "*** " not in patch:
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [name.strip() for name in named]


def _paths(fields: dict[str, Any]) -> list[str]:
    lists = (value for name in _PATH_FIELDS if isinstance(value := fields.get(name), list))
    parts = [fields, *(each for listed in lists for each in listed if isinstance(each, dict))]
    return [path for part in parts for path in _strings(part, _PATH_FIELDS)]


def _strings(fields: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    values = (value if isinstance(value := fields.get(name), list) else [value] for name in names)
    return [each for listed in values for each in listed if isinstance(each, str)]


def _workspace(payload: dict[str, Any], touched: Touched) -> str:
    """Return the one of Cursor's open folders that holds the file, or else the first."""
    listed = payload.get("workspace_roots")
    roots = [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    paths = [*touched.edited, *touched.read]
    first = os.path.normcase(paths[0]) if paths else ""
    holding = (root for root in roots if first.startswith(os.path.normcase(os.path.join(root, ""))))
    return next(holding, roots[0] if roots else "")


def _text(payload: dict[str, Any], *names: str) -> str:
    return next((text for name in names if isinstance(text := payload.get(name), str) and text), "")
