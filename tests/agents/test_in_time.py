"""The warning comes with the edit, or at the latest when the agent stops."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from support import Repo, wait_for_background

from lore.git.file_log import file_log
from lore.git.path_filters import refresh_filters
from lore.git.repo import locate

START, GUARD = "def fetch(session):\n    pass\n", "    guard_sockets(session, limit, strict=1)\n"
FIX = "Fix a crash on sockets\n\nIt failed because the server limits sockets."
WARNING = "Your change undoes this: Fix a crash on sockets"
FILES = [f"{name}.py" for name in "abcde"]


@pytest.fixture
def fixed(repo):
    repo.commit(dict.fromkeys(FILES, START), "Add the clients")
    repo.commit(dict.fromkeys(FILES, START + GUARD), FIX)
    repo.out("brief")
    return repo


def lengthen(repo, commits):
    branch = repo.git("symbolic-ref", "HEAD").strip()
    step = f"commit {branch}\ncommitter A <a@example.com> 1800000000 +0000\ndata 4\nStep\n"
    repo.git("fast-import", "--quiet", stdin=f"{step}from {branch}^0\n" + step * (commits - 1))
    repo.out("brief")


def send(repo, name, env=None, **fields):
    payload = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": name} | fields
    result = repo.lore("hook", stdin=json.dumps(payload), env=env)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout or "{}")


def use(repo, tool, path, env=None):
    return str(send(repo, "PostToolUse", env, tool_name=tool, tool_input={"file_path": path}))


def prompt(repo):
    return str(send(repo, "UserPromptSubmit", prompt="go on"))


def graph(repo):
    return repo.path / ".git/lore/graph/info/commit-graph"


def git_data(repo):
    files = (each for each in (repo.path / ".git").rglob("*") if "lore" not in each.parts[-4:])
    return {each: (each.read_bytes(), each.stat().st_mtime_ns) for each in files if each.is_file()}


def subjects(repo):
    found = locate(str(repo.path))
    return [each.message.split("\n")[0] for each in file_log(found, "a.py", [found.head])[0]]


def test_each_file_read_has_its_history_read_once_and_ahead_of_the_edit(fixed, tmp_path):
    lengthen(fixed, 510)
    log, spy = tmp_path / "calls", tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$*" >>{log}\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    env = {"PATH": f"{spy.parent}{os.pathsep}{os.environ['PATH']}"}

    def histories_read():
        calls = log.read_text().splitlines()
        return sorted(each.split()[-1] for each in calls if " log " in each and " -p " in each)

    for path in FILES:
        use(fixed, "Read", path, env)
    wait_for_background(fixed)
    assert histories_read() == FILES
    fixed.write("e.py", START)
    assert WARNING in use(fixed, "Edit", "e.py", env)
    assert histories_read() == FILES


def test_a_file_whose_history_is_known_starts_no_process(fixed):
    lengthen(fixed, 510)
    fixed.write("a.py", START)
    fixed.out("brief", "--diff")
    use(fixed, "Read", "a.py")
    assert not list((fixed.path / ".git/lore").glob("reader*"))


def test_a_short_history_starts_no_process(fixed):
    use(fixed, "Read", "a.py")
    assert not list((fixed.path / ".git/lore").glob("reader*"))


def test_an_edit_waits_for_whoever_reads_its_file(fixed):
    fixed.out("brief", "a.py")
    (lock,) = (fixed.path / ".git/lore/reading").iterdir()
    fixed.write("a.py", START)
    with ThreadPoolExecutor() as pool, FileLock(lock) as held:
        answer = pool.submit(use, fixed, "Edit", "a.py")
        with pytest.raises(TimeoutError):
            answer.result(0.5)
        held.release()
        assert WARNING in answer.result()


@pytest.mark.parametrize("own_graph", [(), ("--reachable",), ("--reachable", "--split")])
def test_the_filters_leave_the_users_git_data_as_it_is(fixed, own_graph):
    if own_graph:
        fixed.git("commit-graph", "write", *own_graph)
    before = git_data(fixed)
    refresh_filters(locate(str(fixed.path)))
    assert b"BIDX" in graph(fixed).read_bytes()
    assert subjects(fixed) == ["Fix a crash on sockets", "Add the clients"]
    assert git_data(fixed) == before


def test_the_filters_are_written_again_only_when_far_behind(fixed):
    refresh_filters(locate(str(fixed.path)))
    first = graph(fixed).read_bytes()
    fixed.commit({"a.py": START}, "Drop the guard")
    refresh_filters(locate(str(fixed.path)))
    assert graph(fixed).read_bytes() == first
    assert subjects(fixed)[0] == "Drop the guard"
    lengthen(fixed, 200)
    refresh_filters(locate(str(fixed.path)))
    assert len(graph(fixed).read_bytes()) > len(first)


@pytest.mark.parametrize("change", ["shallow", "info/grafts", "replace", "damage"])
def test_the_filters_never_change_a_files_history(fixed, change):
    fixed.commit({"a.py": START}, "Drop the guard")
    refresh_filters(locate(str(fixed.path)))
    middle = fixed.git("rev-parse", "HEAD^").strip()
    if change == "replace":
        fixed.git("replace", "--graft", middle)
    elif change == "damage":
        graph(fixed).chmod(0o644)
        graph(fixed).write_bytes(graph(fixed).read_bytes()[:1200])
    else:
        fixed.write(f".git/{change}", f"{middle}\n")
    found = subjects(fixed)
    graph(fixed).unlink()
    assert found == subjects(fixed) and len(found) == (3 if change == "damage" else 1)


def test_the_filters_work_in_a_folder_with_a_separator_in_its_name(fixed):
    moved = Repo(fixed.path.rename(fixed.path.with_name(f"a{os.pathsep}b")))
    refresh_filters(locate(str(moved.path)))
    assert graph(moved).exists()


@pytest.mark.parametrize(
    ("name", "fields", "keys"),
    [
        ("Stop", {}, {"decision": "block"}),
        ("Stop", {"turn_id": "1"}, {"decision": "block"}),
        ("AfterAgent", {}, {"decision": "deny"}),
        ("stop", {"cursor_version": "2", "status": "completed"}, {}),
    ],
)
def test_a_stop_tells_once_of_an_edit_that_fired_no_event(fixed, name, fields, keys):
    prompt(fixed)
    fixed.write("a.py", START)
    answer = send(fixed, name, **fields)
    assert WARNING in answer.pop("reason" if keys else "followup_message")
    assert answer == keys
    assert send(fixed, name, **fields) == {}
    assert WARNING not in prompt(fixed)


def test_copilot_gets_the_answer_in_both_of_its_shapes(fixed):
    prompt(fixed)
    fixed.write("a.py", START)
    answer = send(fixed, "Stop", timestamp="2026-01-01T00:00:00Z")
    assert answer.pop("hookSpecificOutput") == {"hookEventName": "Stop"} | answer
    assert answer["decision"] == "block" and WARNING in answer["reason"]


def test_a_stop_does_not_blame_the_agent_for_earlier_changes(fixed):
    fixed.write("a.py", START)
    assert send(fixed, "Stop") == {}
    prompt(fixed)
    fixed.write("a.py", START + "# More.\n")
    assert send(fixed, "Stop") == {}


def test_a_stop_does_not_repeat_a_warning_even_after_compaction(fixed):
    prompt(fixed)
    fixed.write("a.py", START)
    assert WARNING in use(fixed, "Edit", "a.py")
    send(fixed, "SessionStart", source="compact")
    assert send(fixed, "Stop") == {}


@pytest.mark.parametrize("why", [{"stop_hook_active": True}, {"status": "aborted"}])
def test_an_agent_that_must_stop_is_told_in_its_next_turn(fixed, why):
    prompt(fixed)
    fixed.write("a.py", START)
    assert send(fixed, "Stop", **why) == {}
    assert WARNING in prompt(fixed)


def test_a_stop_tells_an_alert_and_holds_the_agent_only_once_in_a_turn(fixed):
    fixed.out("add", "Log through the logger", "--forbid", "print($$$)")
    fixed.commit([], "Start the bank")
    fixed.out("brief")
    prompt(fixed)
    fixed.write("new.py", "print(1)\n")
    assert "[ALERT]" in send(fixed, "Stop")["reason"]
    fixed.write("newer.py", "print(2)\n")
    assert "decision" not in send(fixed, "Stop")
    assert "newer.py:1" in prompt(fixed)


def test_an_advisory_match_is_told_at_an_edit_and_holds_up_no_stop(fixed):
    fixed.out("add", "Log through the logger", "--forbid", "print($$$)", "--advisory")
    fixed.commit([], "Start the bank")
    fixed.out("brief")
    prompt(fixed)
    fixed.write("new.py", "print(1)\n")
    assert "decision" not in send(fixed, "Stop")
    assert "[ADVISORY]" in use(fixed, "Edit", "new.py")


def test_a_stop_tells_a_warning_that_was_held_back(fixed):
    fixed.write("a.py", START)
    failed = {"tool_name": "Shell", "tool_input": {"command": "sed -i 3d a.py && false"}}
    assert send(fixed, "postToolUseFailure", **failed) == {}
    assert WARNING in send(fixed, "stop")["followup_message"]
