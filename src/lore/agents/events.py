"""Read the event that an agent sends on stdin, and write a reply in that agent's shape."""

import json
import os
import re
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from lore.agents.tool_use import ALL_HOOKS, Touched, files_touched, part_read, replaced_lines
from lore.errors import LoreError
from lore.platforms import (
    AGENTS,
    CLINE_HOOKS,
    COMPACTION,
    DELEGATION,
    PROMPT,
    RETURN,
    START,
    STOP,
    TOOL,
    Hooks,
)
from lore.text.screen import screened

_KINDS = {event.lower(): kind for hooks in ALL_HOOKS for event, kind in hooks.kinds.items()}
_DELEGATORS = {tool for hooks in ALL_HOOKS for tool in hooks.delegators}
# Gemini CLI puts the hooks' earlier answers in front of what the user typed.
_EARLIER_ANSWERS = r"(?s)\A(?:\s*<hook_context>.*?</hook_context>)+\s*"
_CLINE_COMMAND_LINE = {
    "agent_start": "TaskStart",
    "prompt_submit": "UserPromptSubmit",
    "tool_result": "PostToolUse",
}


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
    # Whether the agent would discard an answer to this event.
    discards_answer: bool = False
    # The lines that an edit took out or put in, if the tool says.
    replaced: tuple[str, ...] = ()
    # Equal for the two calls that one event makes when lore is registered twice.
    checksum: int = 0
    # Whether a subagent's task will follow as a prompt in its parent's session, as in VS Code.
    prompts_subagents: bool = False
    # False for the subagents that Claude Code starts without the project's instruction files.
    has_instructions: bool = True
    # Whether the event names a subagent as its sender.
    is_from_subagent: bool = False
    # False if Claude Code is only assumed: its own events all name a transcript.
    is_agent_known: bool = True

    @property
    def shows_notices(self) -> bool:
        """Say whether the agent can show a notice when it stops, and not only be told to go on."""
        return self.shape is None and self.agent != "opencode"


def read_event(raw: bytes) -> Event | None:
    """Parse an event. Return None if lore has no answer to its kind."""
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise LoreError("stdin holds no JSON object", hint="an agent's hook sends its event there")
    if "hookName" in payload:
        payload = _from_cline(payload)
    name = _text(payload, "hook_event_name", "hookEventName")
    # Copilot CLI documents this event only in a form that does not name it.
    if not name and "agentName" in payload and "stopReason" not in payload:
        name = "SubagentStart"
    sender, shape = _sender(payload, name) if name else ("", None)
    if not (kind := _kind(payload, name, sender)):
        return None
    session = _text(payload, "conversation_id", "session_id", "sessionId", "transcript_path")
    subagent = "" if kind in (DELEGATION, RETURN) else _text(payload, "agent_id")
    given = payload.get("tool_input")
    touched = files_touched(_text(payload, "tool_name"), given) if kind == TOOL else Touched([], [])
    # A command may fail after it has written, but an editing tool that fails has changed nothing.
    if name.endswith("Failure") and not touched.command:
        touched = Touched([*touched.read, *touched.edited], [])
    is_afresh = kind == START and (payload.get("source") in ("compact", "clear") or not session)
    # Gemini CLI sends this before each turn, and only then looks whether to compress.
    is_unsure = name == "PreCompress" and payload.get("trigger") == "auto"
    # After `/clear`, Gemini CLI discards the context. VS Code's events look the same.
    is_cleared = "timestamp" in payload and payload.get("source") == "clear"
    is_discarded = bool(shape and name in shape.discards_answer_at)
    # An agent that a hook has already kept going, or that the user cut short, is left to stop.
    was_kept = bool(payload.get("stop_hook_active") or payload.get("loop_count"))
    is_final = kind == STOP and (was_kept or payload.get("status") in ("aborted", "error"))
    return Event(
        shape=shape,
        name=name,
        kind=kind,
        conversation=f"{session} {subagent}" if subagent else session,
        folder=_native(_text(payload, "cwd")) or _workspace(payload, touched),
        touched=touched,
        forgets=kind == COMPACTION or is_afresh,
        transcript_if_unsure=_text(payload, "transcript_path") if is_unsure else "",
        prompt=re.sub(_EARLIER_ANSWERS, "", _text(payload, "prompt")) if kind == PROMPT else "",
        part=part_read(given, touched.command) if touched.read else None,
        agent=sender,
        discards_answer=is_discarded or is_cleared or is_final or name == "BeforeTool",
        replaced=replaced_lines(given) if touched.edited else (),
        checksum=zlib.crc32(raw),
        prompts_subagents=kind == DELEGATION and "agent_id" in payload,
        has_instructions=_text(payload, "agent_type") not in ("Explore", "Plan"),
        is_from_subagent=bool(subagent),
        is_agent_known=sender != "claude" or "transcript_path" in payload,
    )


def reply(event: Event, text: str) -> str:
    """Wrap the text for the agent. A reply never grants or denies a permission."""
    text = screened(text)
    nested = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    document: dict[str, Any] = nested
    if event.kind == STOP:
        document = _keep_going(event, text)
    elif event.kind == DELEGATION:
        # Copilot's command line reads the first key, and VS Code the second.
        document = {"additionalContext": text, **nested}
    elif event.shape:
        is_nested_too = event.kind == START and event.shape.nests_start_too
        document = {event.shape.reply_key: text, **(nested if is_nested_too else {})}
        if event.shape is CLINE_HOOKS:
            document["cancel"] = False
    return json.dumps(document, ensure_ascii=False) + "\n"


def notice(text: str) -> str:
    """Wrap a text for the user, which lets the agent stop."""
    return json.dumps({"systemMessage": screened(text)}, ensure_ascii=False) + "\n"


def size_in_reply(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


def _keep_going(event: Event, text: str) -> dict[str, Any]:
    if event.agent == "cursor":
        return {"followup_message": text}
    block = {"decision": "deny" if event.agent == "gemini" else "block", "reason": text}
    # Copilot's command line reads the top level, and VS Code the nested copy.
    nested = {"hookSpecificOutput": {"hookEventName": event.name, **block}}
    return {**block, **nested} if event.agent == "copilot" else block


def _kind(payload: dict[str, Any], name: str, sender: str) -> str | None:
    kind = _KINDS.get(name.lower())
    if _text(payload, "tool_name") in _DELEGATORS:
        return RETURN if kind == TOOL else kind
    if name.lower() in ("subagentstart", "subagentstop"):
        # Only Copilot leaves a subagent's id out of its tool events.
        if sender == "copilot":
            return DELEGATION if kind == START else kind
        return kind if kind == START and _text(payload, "agent_id") else None
    return None if kind == DELEGATION else kind


def _sender(payload: dict[str, Any], name: str) -> tuple[str, Hooks | None]:
    """Return the agent, and its record if its reply has a shape of its own."""
    if (named := _text(payload, "lore_agent")) in AGENTS:
        return named, CLINE_HOOKS if named == "cline" else None
    for key, agent in AGENTS.items():
        if agent.hooks and agent.hooks.sent and agent.hooks.sent(payload, name):
            return key, agent.hooks
    transcript, tool = _text(payload, "transcript_path"), _text(payload, "tool_name")
    if ".gemini" in transcript or name.startswith(("Before", "After")) or name == "PreCompress":
        return "gemini", None
    if "turn_id" in payload or ".codex" in transcript or "rollout-" in transcript:
        return "codex", None
    if "timestamp" in payload:
        return "gemini" if "GEMINI_PROJECT_DIR" in os.environ else "copilot", None
    return "codex" if tool == "apply_patch" else "claude", None


def _from_cline(payload: dict[str, Any]) -> dict[str, Any]:
    """Flatten an event of Cline, which also gives each of a tool's parameters as a string."""
    name = _text(payload, "hookName")
    parts = (payload.get(key) for key in ("postToolUse", "userPromptSubmit"))
    inner = next((part for part in parts if isinstance(part, dict)), {})
    given = dict(inner["parameters"]) if isinstance(inner.get("parameters"), dict) else {}
    for key, value in given.items():
        if key in ("files", "commands", "paths") and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                given[key] = json.loads(value)
    return {
        "lore_agent": "cline",
        "hook_event_name": _CLINE_COMMAND_LINE.get(name, name),
        "session_id": payload.get("taskId"),
        "workspace_roots": payload.get("workspaceRoots"),
        "prompt": inner.get("prompt"),
        "tool_name": inner.get("toolName"),
        "tool_input": given,
    }


def _workspace(payload: dict[str, Any], touched: Touched) -> str:
    """Return the one of Cursor's open folders that holds the file, or else the first."""
    listed = payload.get("workspace_roots")
    if not isinstance(listed, list):
        return ""
    roots = [_native(root) for root in listed if isinstance(root, str)]
    paths = [*touched.edited, *touched.read]
    first = os.path.normcase(paths[0]) if paths else ""
    holding = (root for root in roots if first.startswith(os.path.normcase(os.path.join(root, ""))))
    return next(holding, roots[0] if roots else "")


def _native(folder: str) -> str:
    """Drop the first slash of `/c:/shop`, which is how Cursor spells a folder on Windows."""
    return folder[1:] if folder[2:3] == ":" and re.match(r"/[A-Za-z]:[/\\]", folder) else folder


def _text(payload: dict[str, Any], *names: str) -> str:
    return next((text for name in names if isinstance(text := payload.get(name), str) and text), "")
