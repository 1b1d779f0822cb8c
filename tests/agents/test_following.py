"""How the hook follows what an agent reads and changes, and what stops holding meanwhile."""

import json
import os
import shutil

import pytest
from support import LORE, Repo, record

from lore.agents.events import read_event
from lore.agents.owed import note_what_is_owed
from lore.git.repo import locate

RULE = "Ten requests a second"
ADR = "# 1. Store money as integers\n\n## Status\n\n{}\n\n## Decision\n\n{}\n"


@pytest.fixture
def project(repo):
    repo.commit({"src/auth.py": "a = 1\n"}, record("a", f"Constraint: {RULE}"))
    repo.out("brief", "src/auth.py")
    return repo


def send(repo, name, **fields):
    payload = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": name} | fields
    result = repo.lore("hook", stdin=json.dumps(payload))
    assert (result.returncode, result.stderr) == (0, "")
    answer = json.loads(result.stdout or "{}")
    nested = answer.get("hookSpecificOutput", {})
    return nested.get("additionalContext") or answer.get("additional_context", "")


def tool(repo, name, given, **fields):
    return send(repo, "PostToolUse", tool_name=name, tool_input=given, **fields)


def shell(repo, command, **fields):
    return tool(repo, "Bash", {"command": command}, **fields)


def read(repo, path="src/auth.py"):
    return tool(repo, "Read", {"file_path": path})


def test_a_cd_is_read_from_the_old_folder_and_from_the_new(project):
    for folder in (".", "src"):
        where = {"cwd": str(project.path / folder), "session_id": folder}
        assert RULE in shell(project, "cd src && cat auth.py", **where)


def test_codex_s_hidden_folder_is_found_only_if_one_file_fits(project):
    assert shell(project, "cat auth.py") == ""
    assert shell(project, "cat th.py", turn_id="1") == ""
    assert RULE in shell(project, "cat auth.py", turn_id="1")
    project.commit("lib/auth.py", "Add a namesake")
    assert shell(project, "cat auth.py", turn_id="1", session_id="later") == ""


def test_a_search_or_a_mention_briefs_the_file_that_it_names(project):
    assert shell(project, "grep -rn limit src") + tool(project, "Grep", {"path": "src"}) == ""
    for command in ("grep -n 'a =' src/auth.py", "rg -C3 limit src/auth.py | head"):
        assert RULE in shell(project, command, session_id=command)
    assert RULE in tool(project, "Grep", {"pattern": "a", "path": "src/auth.py"})
    assert RULE in send(project, "UserPromptSubmit", prompt="see @src/auth.py.", session_id="p")


def test_a_search_briefs_the_file_that_its_filter_names(project):
    assert tool(project, "grep_search", {"dir_path": "src", "include_pattern": "*.py"}) == ""
    for name, given in (
        ("grep_search", {"include_pattern": "src/auth.py"}),
        ("grep_search", {"dir_path": "src", "include_pattern": "auth.py"}),
        ("grep_search", {"dir_path": "src/auth.py"}),
        ("grep", {"path": "src", "include": "auth.py"}),
    ):
        assert RULE in tool(project, name, given, session_id=str(given))


def test_cursor_s_windows_roots_lose_their_slash():
    payload = {"hook_event_name": "postToolUse", "workspace_roots": ["/c:/other", "/c:/shop"]}
    payload |= {"tool_name": "Read", "tool_input": {"file_path": "c:/shop/a.py"}}
    assert read_event(json.dumps(payload).encode()).folder == "c:/shop"


def test_sed_reads_some_lines_and_gets_the_rule_behind_them(repo):
    rule = "Directive: Never expose the secret of tenant{}".format
    repo.commit({"a.py": "first = 1\n"}, record("a", rule(99)))
    repo.commit({"a.py": "first = 1\nsecond = 2\n"}, record("b", *map(rule, range(20))))
    assert "tenant99" not in read(repo, "a.py")
    assert "tenant99" not in shell(repo, "sed -n '2,2p' a.py")
    assert "tenant99" in shell(repo, "nl -ba a.py | sed -n '1,1p'")


def test_a_change_that_the_user_left_is_not_taken_for_the_agent_s(repo):
    gap = "".join(f"step_{n}()\n" for n in range(9))
    guard = "guard_tokens(session, token_limit, strict=1)\n"
    repo.commit({"a.py": f"{gap}last = 1\n"}, "Add the client")
    fix = "Fix a crash on tokens\n\nIt failed because the server limits tokens."
    repo.commit({"a.py": f"{guard}{gap}last = 1\n"}, fix)
    repo.write("a.py", f"{gap}last = 2\n")
    repo.out("brief", "--diff")
    given = {"file_path": "a.py", "old_string": "last = 1", "new_string": "last = 2"}
    assert tool(repo, "Edit", given) == ""
    assert "crash on tokens" in tool(repo, "Edit", given | {"old_string": guard, "new_string": ""})


def test_an_edit_that_the_same_command_commits_raises_its_alert_once(project):
    project.out("add", "Log through the logger", "--forbid", "print($$$)")
    project.commit({"old.py": "print(0)\n"}, "Start the bank")
    project.out("brief")
    send(project, "SessionStart", source="startup")
    assert shell(project, "git commit -am 'Nothing to commit'") == ""
    project.commit({"src/auth.py": "print(1)\n"}, "Print")
    project.out("brief")
    heard = shell(project, "python rewrite.py && git commit -am Print")
    assert heard.count("[ALERT]") == 1 and "src/auth.py" in heard and "old.py" not in heard
    assert shell(project, "git commit --amend --no-edit") == ""


def test_a_retired_line_is_announced_once_unless_its_words_hold_on(project):
    kept = "Directive: Keep the broad handler"
    project.commit("src/auth.py", record("b", kept, "Directive: Refresh tokens early"))
    assert "broad handler" in read(project)
    project.commit("src/auth.py", record("c", kept, "Supersedes: 0000000b"))
    project.out("retire", "0000000a.1", "--reason", "The limit is gone")
    project.out("brief")
    assert sorted(shell(project, "git pull").splitlines()[1:]) == [
        "- Withdrawn: Refresh tokens early [0000000b.2]",
        f"- Withdrawn: {RULE} [0000000a.1]",
    ]
    assert read(project) == ""
    project.git("reset", "-q", "--hard", "HEAD~2")
    heard = read(project)
    assert RULE in heard and "Withdrawn" not in heard


def withdraw_and_restore(repo, rule, withdraw, restore):
    assert rule in read(repo)
    withdraw()
    repo.out("brief")
    assert f"- Withdrawn: {rule}" in send(repo, "UserPromptSubmit", prompt="go on")
    restore()
    heard = read(repo)
    assert rule in heard and "Withdrawn" not in heard


def test_a_withdrawn_entry_is_announced_and_told_again_if_restored(project):
    rule = "Log through the logger"
    entry = project.json("add", rule, "--paths", "src/**")["id"]
    project.commit([], "Start the bank")
    withdraw_and_restore(
        project,
        rule,
        lambda: project.out("retire", entry, "--reason", "No logger"),
        lambda: project.git("checkout", "--", ".lore"),
    )


def test_a_deprecated_adr_is_announced_and_told_again_if_restored(project):
    file, rule = "docs/adr/0001-money.md", "We will store money as integers in `src/auth.py`."
    project.commit({file: ADR.format("Accepted", rule)}, "Decide on money")
    withdraw_and_restore(
        project,
        f"Store money as integers. {rule}",
        lambda: project.write(file, ADR.format("Deprecated", rule)),
        lambda: project.git("checkout", "--", file),
    )


def test_a_withdrawn_shared_rule_is_announced_and_told_again_if_restored(project, tmp_path):
    file, rule = ".lore/_global/CONVENTIONS.md", "Never call eval"
    rules = Repo.create(tmp_path / "rules")
    first = rules.commit({file: f"- [CONV-2025-01-01-aaaa] {rule} #paths:`**/*.py`\n"}, "Rules")
    project.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", rules.path, "rules")
    project.commit({".lore/config.toml": '[shared]\ninclude = ["rules"]\n'}, "Share rules")
    shared = Repo(project.path / "rules")
    withdraw_and_restore(
        project,
        rule,
        lambda: shared.commit({file: "# Conventions\n"}, "Allow eval"),
        lambda: shared.git("reset", "-q", "--hard", first),
    )


def test_answers_that_were_held_come_whole_and_within_the_limit(repo):
    names = [f"part{n}.py" for n in range(12)]
    for n, name in enumerate(names):
        rules = (f"Directive: Never expose key{n}x{m} " + "to anyone " * 20 for m in range(5))
        repo.commit(name, record(f"{n + 1:x}", *rules))
    repo.out("brief", *names)
    cursor = {"cursor_version": "2.4", "tool_name": "Shell"}
    for name in names:
        failed = {"command": f"cat {name} && false"}
        assert send(repo, "postToolUseFailure", tool_input=failed, **cursor) == ""
    heard = [send(repo, "postToolUse", tool_input={"command": "ls"}, **cursor) for _ in range(3)]
    assert heard[1] and not heard[2] and max(map(len, heard)) < 10_000
    assert ["".join(heard).count(f"memory for {name}") for name in names] == [1] * len(names)


def test_an_event_with_nothing_new_opens_no_index_and_reads_no_history(project, tmp_path):
    assert RULE in read(project)
    log = tmp_path / "calls"
    (tmp_path / "git").write_text(f'#!/bin/sh\necho >> "{log}"\nexec {shutil.which("git")} "$@"\n')
    (tmp_path / "git").chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "PYTHONPROFILEIMPORTTIME": "1"}
    payload = {"session_id": "s", "cwd": str(project.path), "hook_event_name": "PostToolUse"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "make test | tail -5"}}
    result = project.run("sh", "-c", f'"{LORE}" hook', stdin=json.dumps(payload), env=env)
    assert "lore.agents.owed" in result.stderr and "sqlite3" not in result.stderr
    # Git is asked only where the repository is, and whether the hook is on.
    assert (result.stdout, log.read_text()) == ("", "\n\n")


def test_a_path_in_other_letter_case_is_owed_under_its_true_name(project, monkeypatch):
    repo, typed = locate(str(project.path)), str(project.path / "SRC" / "Auth.py")
    payload = {"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Read"}
    event = read_event(json.dumps(payload | {"tool_input": {"file_path": typed}}).encode())
    # A disk that ignores case.
    on_disk = {str(project.path / name).lower() for name in ("src", "src/auth.py")}
    lexists, isfile = os.path.lexists, os.path.isfile
    monkeypatch.setattr(os.path, "lexists", lambda path: path.lower() in on_disk or lexists(path))
    monkeypatch.setattr(
        os.path, "isfile", lambda path: path.lower() == typed.lower() or isfile(path)
    )
    assert list(note_what_is_owed(event, repo, repo.root).owed_briefs) == ["src/auth.py"]
