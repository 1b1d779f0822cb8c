"""Which ordinary commits the hook tells unasked."""

import json
import os
import shutil
import sys

from filelock import FileLock
from support import wait_for_background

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
    repo.write(FILE, text)
    return event(repo, "Edit")


def test_neither_a_read_nor_a_rewrite_in_place_tells_a_past_fix(repo):
    fixed_three_times(repo)
    assert "Past fixes" in repo.out("brief", FILE)
    assert event(repo, "Read") == ""
    whole = repo.read(FILE)
    assert edit(repo, whole + "    return session\n") == ""
    assert edit(repo, whole.replace("strict=1", "strict=2")) == ""
    assert "Why these lines" in repo.out("brief", "--diff")


def test_what_is_not_ready_comes_with_a_later_event(repo, tmp_path):
    fixed_three_times(repo)
    repo.write(FILE, repo.read(FILE).replace(FIXES["sockets"], ""))
    # The real git, which cannot read the file's history while the test holds a lock.
    gate, slow = tmp_path / "gate", tmp_path / "bin" / "git"
    wait = f"import fcntl; fcntl.flock(open('{gate}', 'a'), fcntl.LOCK_SH)"
    slow.parent.mkdir()
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *" log "*{FILE})\n'
        f'  "{sys.executable}" -c "{wait}" >/dev/null 2>&1;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    env = {"PATH": f"{slow.parent}{os.pathsep}{os.environ['PATH']}", "LORE_HOOK_SECONDS": ""}
    with FileLock(gate):
        assert event(repo, "Edit", env) == ""
    wait_for_background(repo)
    assert "Your change undoes this: Fix a crash on sockets" in event(repo, "Read")


def test_a_time_limit_that_is_no_number_is_named(repo):
    result = repo.lore("hook", stdin="{}", env={"LORE_HOOK_SECONDS": "soon"})
    assert result.returncode == 0 and "LORE_HOOK_SECONDS must be a number" in result.stderr
