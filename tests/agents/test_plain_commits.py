"""Which ordinary commits the hook tells unasked."""

import json
import os
import shutil
import time

FILE = "src/client.py"
START = "def fetch(session):\n    pass\n"
FIXES = {
    name: f"    guard_{name}(session, {name}_limit, strict=1)\n"
    for name in ("tokens", "sockets", "cookies")
}


def fixed_three_times(repo):
    repo.commit({FILE: START}, "Add the client")
    for name, line in FIXES.items():
        message = f"Fix a crash on {name}\n\nIt failed because the server limits {name}."
        repo.commit({FILE: repo.read(FILE) + line}, message)
    repo.out("brief")


def event(repo, tool, env=None):
    payload = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "PostToolUse"}
    payload |= {"tool_name": tool, "tool_input": {"file_path": str(repo.path / FILE)}}
    result = repo.lore("hook", stdin=json.dumps(payload), env=env)
    assert result.returncode == 0
    return result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


def edit(repo, text):
    """The history is read beforehand, so that a busy machine cannot put the answer off."""
    repo.write(FILE, text)
    repo.out("brief", "--diff")
    return event(repo, "Edit")


def test_a_read_tells_none_and_a_rewrite_at_most_two(repo):
    fixed_three_times(repo)
    assert "Past fixes" in repo.out("brief", FILE)
    assert event(repo, "Read") == ""
    whole = repo.read(FILE)
    assert edit(repo, whole + "    return session\n") == ""
    told = edit(repo, whole.replace("strict=1", "strict=2"))
    assert told.count("[commit ") == 2 and "undoes" not in told
    assert event(repo, "Edit") == ""


def test_rewriting_a_feature_or_a_fix_without_a_reason_tells_nothing(repo):
    repo.commit({FILE: START}, "Add the client")
    repo.commit({FILE: START + FIXES["tokens"]}, "Fix the token guard")
    repo.commit({FILE: repo.read(FILE) + FIXES["cookies"]}, "Add cookies\n\nUsers asked for them.")
    assert edit(repo, repo.read(FILE).replace("strict=1", "strict=2")) == ""


def test_what_is_not_ready_comes_with_a_later_event(repo, tmp_path):
    fixed_three_times(repo)
    repo.write(FILE, repo.read(FILE).replace(FIXES["sockets"], ""))
    # The real git, held up as it is by a long history.
    slow = tmp_path / "bin" / "git"
    slow.parent.mkdir()
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *" log "*{FILE}) sleep 1.2 >/dev/null 2>&1;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    assert event(repo, "Edit", {"PATH": f"{slow.parent}{os.pathsep}{os.environ['PATH']}"}) == ""
    give_up = time.monotonic() + 15
    while not (told := event(repo, "Read")) and time.monotonic() < give_up:
        time.sleep(0.2)
    assert "Your change undoes this: Fix a crash on sockets" in told
