"""An agent's event as it comes on stdin, and our answer in that agent's shape."""

import json
import os
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.formats.platforms.hook_tools import Touched, files_touched

START, TOOL, COMPACTION, STOP = "start", "tool", "compaction", "stop"
_KINDS = {
    "sessionstart": START,
    "subagentstart": START,
    "posttooluse": TOOL,
    "aftertool": TOOL,
    "precompact": COMPACTION,
    "precompress": COMPACTION,
    "stop": STOP,
    "afteragent": STOP,
}
# Claude Code, Codex, Gemini CLI and Copilot in VS Code all take the first.
_NESTED, _CURSOR, _COPILOT_CLI = "nested", "cursor", "copilot-cli"


class Event(NamedTuple):
    shape: str
    # As the agent spells it.
    name: str
    kind: str
    # A subagent has its own context, so it is a conversation of its own.
    conversation: str
    folder: str
    touched: Touched
    # What was said before is no longer in the agent's context.
    forgets: bool
    # Set if this may be a false alarm of compaction: the file that tells how long the talk is.
    transcript_if_unsure: str

    @property
    def shows_notices(self) -> bool:
        """The others take nothing at a stop but an order to carry on."""
        return self.shape == _NESTED


def read_event(raw: bytes) -> Event | None:
    """None for an event that lore has no answer to."""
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
        _shape(payload, name),
        name,
        kind,
        f"{session} {agent}" if agent else session,
        _text(payload, "cwd") or _workspace(payload, touched),
        touched,
        kind == COMPACTION or is_afresh,
        _text(payload, "transcript_path") if is_unsure else "",
    )


def reply(event: Event, text: str) -> str:
    """No shape holds a decision, so none can grant a permission or keep the agent going."""
    nested = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    document: dict[str, Any] = nested
    if event.kind == STOP:
        document = {"systemMessage": text}
    elif event.shape == _CURSOR:
        document = {"additional_context": text}
    elif event.shape == _COPILOT_CLI:
        # At a start, VS Code with no transcript yet sends the same fields.
        document = {"additionalContext": text, **(nested if event.kind == START else {})}
    return json.dumps(document, ensure_ascii=False) + "\n"


def size_in_reply(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


def _shape(payload: dict[str, Any], name: str) -> str:
    if "cursor_version" in payload or name[0].islower():
        return _CURSOR
    is_bare_start = name == "SessionStart" and "transcript_path" not in payload
    if "timestamp" in payload and (is_bare_start or {"tool_result", "stop_reason"} & {*payload}):
        return _COPILOT_CLI
    return _NESTED


def _workspace(payload: dict[str, Any], touched: Touched) -> str:
    """Of Cursor's open folders, the one that holds the file."""
    listed = payload.get("workspace_roots")
    roots = [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    paths = [*touched.edited, *touched.read]
    holding = (root for root in roots if paths and paths[0].startswith(os.path.join(root, "")))
    return next(holding, roots[0] if roots else "")


def _text(payload: dict[str, Any], *names: str) -> str:
    return next((text for name in names if isinstance(text := payload.get(name), str) and text), "")
