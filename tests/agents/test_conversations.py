"""Whole conversations, played through the files that `lore setup` installs.

Each class stands in for one agent. It sends the payloads that the agent documents, runs the
command lines that match, and hears only what that agent would put into the model's context.
"""

import json
import os
import re

import pytest
from support import LORE, record

from lore.language.prompts import states_rule

PROJECT_RULE = "Log through the logger"
AUTH_RULE = "Ten requests a second"
PAY_RULE = "Always verify webhook signatures"
JOB_RULE = "Jobs must be idempotent"
ALERT = "[ALERT]"
OLD, NEW = "a = 1", "print(1)"
PATCH = f"*** Begin Patch\n*** Update File: src/auth.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
STAMP = {"timestamp": "2026-01-01T00:00:00Z"}


def nested(answer, event):
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


class Claude:
    name, settings = "claude", ".claude/settings.json"
    # The events whose output the agent throws away.
    deaf = ()

    def __init__(self, repo, routes):
        self.repo, self.root, self.routes = repo, str(repo.path), routes
        self.subagent = {}

    def common(self):
        return {"session_id": "s", "cwd": self.root, "transcript_path": "/none/s.jsonl"}

    def commands(self, event, tool):
        for group in json.loads(self.repo.read(self.settings))["hooks"].get(event, []):
            if re.fullmatch(group.get("matcher", ".*"), tool):
                yield from (handler["command"] for handler in group.get("hooks", [group]))

    def payload(self, event, fields):
        return self.common() | self.subagent | {"hook_event_name": event} | fields

    def context(self, answer, event):
        return nested(answer, event)

    def send(self, event, **fields):
        heard, payload = "", json.dumps(self.payload(event, fields))
        path = {"PATH": os.path.dirname(LORE) + os.pathsep + os.environ["PATH"]}
        for command in self.commands(event, fields.get("tool_name", "")):
            for route in self.routes:
                result = self.repo.run("sh", "-c", command, stdin=payload, env=path | route)
                assert (result.returncode, result.stderr) == (0, "")
                if result.stdout and event not in self.deaf:
                    heard += self.context(json.loads(result.stdout), event)
        return heard

    def use(self, tool, given):
        return self.send("PostToolUse", tool_name=tool, tool_input=given, tool_response={})

    def start(self):
        return self.send("SessionStart", source="startup")

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def read(self, path):
        return self.use("Read", {"file_path": f"{self.root}/{path}"})

    def edit(self, path):
        given = {"file_path": f"{self.root}/{path}", "old_string": OLD, "new_string": NEW}
        return self.use("Edit", given)

    def delegate(self):
        self.subagent = {"agent_id": "helper", "agent_type": "Explore"}
        return self.send("SubagentStart")

    def take_back(self):
        heard, self.subagent = self.send("SubagentStop"), {}
        return heard

    def compact(self):
        return self.send("PreCompact", trigger="auto") + self.send("SessionStart", source="compact")


class Codex(Claude):
    name, settings = "codex", ".codex/hooks.json"

    def common(self):
        return super().common() | {"transcript_path": "/none/rollout-1.jsonl", "model": "gpt"}

    def read(self, path):
        return self.use("Bash", {"command": f"sed -n '1,80p' {path}"})

    def edit(self, path):
        return self.use("apply_patch", {"command": PATCH})


class Cursor(Claude):
    name, settings = "cursor", ".cursor/hooks.json"
    deaf = ("beforeSubmitPrompt", "preCompact")

    def common(self):
        return {"conversation_id": "c", "cursor_version": "2.4", "workspace_roots": [self.root]}

    def context(self, answer, event):
        return answer["additional_context"]

    def use(self, tool, given):
        return self.send("postToolUse", tool_name=tool, tool_input=given, tool_output="{}")

    def start(self):
        return self.send("sessionStart")

    def prompt(self, text):
        return self.send("beforeSubmitPrompt", prompt=text, attachments=[])

    def edit(self, path):
        return self.use("Write", {"file_path": f"{self.root}/{path}", "content": NEW})

    def delegate(self):
        heard = self.send("subagentStart", subagent_id="helper")
        self.subagent = {"conversation_id": "helper"}
        return heard

    def take_back(self):
        self.subagent = {}
        return self.send("subagentStop")

    def compact(self):
        return self.send("preCompact", trigger="auto")


class Gemini(Claude):
    name, settings = "gemini", ".gemini/settings.json"
    deaf = ("BeforeTool", "PreCompress")

    def common(self):
        return super().common() | STAMP | {"transcript_path": "/none/.gemini/s.json"}

    def use(self, tool, given):
        before = self.send("BeforeTool", tool_name=tool, tool_input=given)
        return before + self.send("AfterTool", tool_name=tool, tool_input=given, tool_response={})

    def prompt(self, text):
        return self.send("BeforeAgent", prompt=text)

    def read(self, path):
        return self.use("read_file", {"file_path": path})

    def edit(self, path):
        return self.use("replace", {"file_path": path, "old_string": OLD, "new_string": NEW})

    def delegate(self):
        return self.send("BeforeTool", tool_name="invoke_agent", tool_input={"prompt": "Look"})

    def take_back(self):
        return self.send("AfterTool", tool_name="invoke_agent", tool_input={"prompt": "Look"})

    def compact(self):
        return self.send("PreCompress", trigger="manual")


class VSCode(Claude):
    name, settings = "copilot", ".github/hooks/lore.json"
    deaf = ("PreCompact", "SubagentStop")

    def common(self):
        return super().common() | STAMP

    def read(self, path):
        given = {"filePath": f"{self.root}/{path}", "startLine": 1, "endLine": 80}
        return self.use("read_file", given)

    def edit(self, path):
        given = {"filePath": f"{self.root}/{path}", "oldString": OLD, "newString": NEW}
        return self.use("replace_string_in_file", given)

    def delegate(self):
        return self.send("SubagentStart", agent_id="helper") + self.prompt("Look around")

    def take_back(self):
        return self.send("SubagentStop", agent_id="helper")

    def compact(self):
        return self.send("PreCompact", trigger="auto")


class CopilotCLI(VSCode):
    def common(self):
        return {"session_id": "s", "cwd": self.root} | STAMP

    def payload(self, event, fields):
        if event == "SubagentStart":
            return {"sessionId": "s", "timestamp": 1, "cwd": self.root, "agentName": "explore"}
        return super().payload(event, fields)

    def context(self, answer, event):
        return answer["additionalContext"]

    def use(self, tool, given):
        result = {"result_type": "success"}
        return self.send("PostToolUse", tool_name=tool, tool_input=given, tool_result=result)

    def read(self, path):
        return self.use("Read", {"path": f"{self.root}/{path}", "view_range": [1, 80]})

    def edit(self, path):
        return self.use("Edit", {"path": f"{self.root}/{path}", "old_str": OLD, "new_str": NEW})

    def delegate(self):
        return self.send("SubagentStart")

    def take_back(self):
        return self.send("SubagentStop", agent_id="helper", stop_reason="end_turn")


class Cline(Claude):
    """It runs the program that is named after the event, and has no event for subagents."""

    name = "cline"
    deaf = ("TaskStart", "UserPromptSubmit")

    def commands(self, event, tool):
        return [f".clinerules/hooks/{event}"]

    def payload(self, event, fields):
        common = {"hookName": event, "taskId": "t", "workspaceRoots": [self.root]}
        return common | {event[0].lower() + event[1:]: fields}

    def context(self, answer, event):
        assert answer["cancel"] is False
        return answer.get("contextModification", "")

    def use(self, tool, given):
        return self.send("PostToolUse", toolName=tool, parameters=given, success=True)

    def start(self):
        return self.send("TaskStart")

    def read(self, path):
        files = [{"path": f"{self.root}/{path}", "start_line": 1, "end_line": 80}]
        return self.use("read_files", {"files": json.dumps(files)})

    def edit(self, path):
        return self.use("editor", {"path": f"{self.root}/{path}", "old_text": OLD, "new_text": NEW})


@pytest.fixture
def project(repo):
    repo.commit({"src/auth.py": f"{OLD}\n"}, record("a", f"Constraint: {AUTH_RULE}"))
    repo.commit("pay.py", record("b", f"Directive: {PAY_RULE}"))
    repo.commit("jobs.py", record("c", f"Constraint: {JOB_RULE}"))
    repo.out("add", PROJECT_RULE, "--forbid", "print($$$)")
    return repo


def set_up(repo, kind, routes=({},)):
    """The index and the files' histories are read first, so that no answer is put off."""
    repo.out("setup", kind.name)
    repo.commit([], "Set up the agent")
    repo.out("brief", "src/auth.py", "pay.py", "jobs.py", "--task", "webhook signatures")
    return kind(repo, routes)


def told(heard):
    """The rules in what was heard, each as often as it came."""
    return sorted(re.findall(f"{PROJECT_RULE}|{AUTH_RULE}|{PAY_RULE}|{JOB_RULE}", heard))


def play_until_the_edit(agent):
    heard = agent.start() + agent.prompt("change the webhook signatures zanzibar")
    assert AUTH_RULE not in heard
    heard += agent.read("src/auth.py")
    assert told(heard) == sorted([PROJECT_RULE, PAY_RULE, AUTH_RULE])
    assert agent.read("pay.py") == ""
    stored = (path for path in agent.repo.path.rglob("*") if path.is_file())
    assert not [path for path in stored if b"zanzibar" in path.read_bytes()]

    agent.repo.write("src/auth.py", f"{NEW}\n")
    agent.repo.out("brief", "--diff")
    heard = agent.edit("src/auth.py")
    assert (heard.count(ALERT), told(heard)) == (1, [PROJECT_RULE])


ALONE, WITH_PLUGIN = ({},), ({}, {"LORE_PLUGIN": "1"})


@pytest.mark.parametrize(
    ("kind", "routes"),
    [
        *((kind, ALONE) for kind in (Claude, Codex, Cursor, Gemini, VSCode, CopilotCLI)),
        *((kind, WITH_PLUGIN) for kind in (Claude, VSCode)),
    ],
    ids=lambda value: getattr(value, "__name__", "alone" if value == ALONE else "with a plugin"),
)
def test_a_whole_conversation(project, kind, routes):
    agent = set_up(project, kind, routes)
    play_until_the_edit(agent)

    # The subagent gets what its parent knows, and the parent what only its subagent has heard.
    heard = agent.delegate() + agent.read("pay.py") + agent.read("jobs.py")
    assert told(heard) == sorted([PROJECT_RULE, PAY_RULE, JOB_RULE])
    assert agent.take_back() + agent.read("pay.py") == ""
    assert told(agent.read("jobs.py")) == [JOB_RULE]

    assert told(agent.compact() + agent.read("pay.py")) == sorted([PROJECT_RULE, PAY_RULE])


def test_a_whole_conversation_with_cline(project):
    agent = set_up(project, Cline)
    play_until_the_edit(agent)
    commands = json.dumps(["git status", "cat jobs.py"])
    assert told(agent.use("run_commands", {"commands": commands})) == [JOB_RULE]


def test_gemini_hears_the_project_s_brief_with_the_first_prompt_after_a_clear(project):
    agent = set_up(project, Gemini)
    assert agent.send("SessionStart", source="clear") == ""
    assert told(agent.prompt("hello")) == [PROJECT_RULE]
    assert agent.prompt("hello") == ""


def test_the_next_prompt_ends_a_cancelled_subagent(project):
    agent = set_up(project, VSCode)
    assert PAY_RULE in agent.read("pay.py")
    assert JOB_RULE in agent.delegate() + agent.read("jobs.py")
    assert agent.prompt("stop that") + agent.read("pay.py") == ""
    assert told(agent.read("jobs.py")) == [JOB_RULE]


def test_a_parent_hears_of_a_rule_that_its_subagent_withdrew(project):
    agent = set_up(project, Gemini)
    assert PAY_RULE in agent.read("pay.py")
    assert JOB_RULE in agent.delegate() + agent.read("jobs.py")
    project.out("retire", "0000000b.1", "--reason", "The gateway does it")
    project.out("brief")
    assert agent.use("run_shell_command", {"command": "lore retire 0000000b.1"}) == ""
    heard = agent.take_back() + agent.use("run_shell_command", {"command": "ls"})
    assert f"Withdrawn: {PAY_RULE}" in heard


@pytest.mark.parametrize(
    ("kind", "event", "shell"),
    [
        (Claude, "PostToolUseFailure", "Bash"),
        (Cursor, "postToolUseFailure", "Shell"),
        (CopilotCLI, "PostToolUseFailure", "Bash"),
    ],
)
def test_a_command_that_edits_and_then_fails_raises_its_alert(project, kind, event, shell):
    agent = set_up(project, kind)
    project.write("src/auth.py", f"{NEW}\n")
    project.out("brief", "--diff")

    def fail(tool, given):
        heard = agent.send(event, tool_name=tool, tool_input=given, error="failed")
        if kind is not Claude:
            assert heard == ""
            heard = agent.use(shell, {"command": "ls"})
        return heard

    heard = fail("Write", {"file_path": f"{agent.root}/src/auth.py"})
    assert AUTH_RULE in heard and ALERT not in heard
    assert ALERT in fail(shell, {"command": "sed -i 's/a = 1/print(1)/' src/auth.py && false"})


NOTE, CUE = "`lore commit`", "may have just stated a lasting rule"
RULE = "No. We never call zanzibar directly in this codebase."


class PluginUser(Claude):
    """It runs the hook in any repository, whether lore is set up there or not."""

    def commands(self, event, tool):
        return ["lore hook"]


def set_up_only(repo, kind, routes=ALONE):
    repo.commit("a.py", "Start")
    repo.out("setup", kind.name)
    repo.out("brief", "a.py")
    return kind(repo, routes)


@pytest.mark.parametrize("memory", ["none", "bank", "records", "set-up"])
def test_only_a_project_with_a_memory_gets_the_note(repo, memory):
    repo.commit("a.py", record("a", "Constraint: Be quick") if memory == "records" else "Start")
    if memory == "bank":
        repo.out("add", "Amounts are integer cents", "--paths", "a.py")
    if memory == "set-up":
        repo.out("setup", "codex")
    repo.out("brief")
    heard = PluginUser(repo, ALONE).start()
    assert (NOTE in heard, "`lore add" in heard) == (memory != "none",) * 2
    assert len(heard.encode()) <= 300


@pytest.mark.parametrize("kind", [Claude, VSCode])
def test_the_note_comes_again_only_after_compaction_and_never_to_a_subagent(repo, kind):
    agent = set_up_only(repo, kind)
    assert NOTE in agent.start()
    assert agent.delegate() + agent.take_back() + agent.send("SessionStart", source="resume") == ""
    assert (agent.compact() + agent.read("a.py")).count(NOTE) == 1


@pytest.mark.parametrize("kind", [Claude, Codex, Cursor, Gemini, VSCode, CopilotCLI, Cline])
def test_every_agent_hears_the_note_and_the_cue_once(repo, kind):
    agent = set_up_only(repo, kind)
    heard = agent.start() + agent.prompt(RULE) + agent.read("a.py")
    assert (heard.count(NOTE), heard.count(CUE)) == (1, 1)
    stored = (path for path in repo.path.rglob("*") if path.is_file())
    assert not [path for path in stored if b"zanzibar" in path.read_bytes()]


def test_three_prompts_get_the_cue_even_if_lore_is_registered_twice(repo):
    agent = set_up_only(repo, Claude, WITH_PLUGIN)
    assert agent.prompt("Find out why the upload never finishes") == ""
    assert [agent.prompt(RULE).count(CUE) for _ in range(4)] == [1, 1, 1, 0]


def test_a_subagent_s_task_gets_no_cue(repo):
    agent = set_up_only(repo, VSCode)
    assert agent.send("SubagentStart", agent_id="helper") + agent.prompt(RULE) == ""


def test_lore_does_not_answer_its_own_text(repo):
    agent = set_up_only(repo, Gemini)
    repo.out("add", "Keep this module free of threads", "--paths", "a.py")
    repo.out("brief", "a.py")
    earlier = f"<hook_context>Rules for a.py\n{RULE}\n</hook_context>\n\n"
    assert agent.prompt(f"{earlier}Say hello") == ""
    assert CUE in agent.prompt(earlier + RULE)


def test_a_rule_is_found_in_a_long_prompt_but_not_in_what_was_pasted():
    task = "Fix the failing test. " * 1000
    assert states_rule(f"{task}{RULE} Tell me what you find.")
    assert not states_rule(task)
    for pasted in (f"```\n{RULE}\n```", f"> {RULE}", f"    {RULE}", f"// {RULE}"):
        assert not states_rule(f"What does this mean?\n{pasted}")
