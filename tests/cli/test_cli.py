"""What every command does alike."""

import json
import sys

import pexpect
import pytest
from support import LORE, PROJECT, record

from lore.cli.main import COMMANDS


def test_common_flags_work_on_either_side_of_the_command(repo, tmp_path):
    repo.commit("a.py", record("a"))
    expected = repo.out("log", "--json")
    for args in (
        ["--json", "-C", repo.path, "log"],
        ["--format", "json", "--no-color", "log", "-C", repo.path],
        ["-C", tmp_path, "log", "-C", "project", "--format=json"],
    ):
        assert repo.out(*args, cwd=tmp_path) == expected


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["contxt"], 1, "did you mean `lore context`?"),
        (["context"], 1, "no target"),
        (["context", "a.py", "--bogus"], 1, "--bogus"),
        (["context", "../outside"], 1, "outside the repository"),
        (["context", "a.py:3-1"], 1, "no line range"),
        (["log", "--limit", "ten"], 1, "'ten' is not a whole number"),
        (["log", "--limit", "-1"], 1, "--limit must be 1 or more"),
        (["log", "--since", "2026-13-45"], 1, "neither a date nor a revision"),
        (["log", "--since=--output=x"], 1, "neither a date nor a revision"),
        (["search", "--confidence", "sure"], 1, "high, medium, low"),
        (["stale", "--older-than", "soon"], 1, "30d"),
        (["brief", "--diff", "nope"], 2, "no such revision: nope"),
        (["log", "-C", "nope"], 1, "no such folder"),
        (["log", "-C", ".."], 2, "not in a git repository"),
    ],
)
def test_errors_are_one_message_with_their_exit_code(repo, args, code, cause):
    repo.commit("a.py", record("a"))
    result = repo.lore(*args)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (code, "", 1)
    assert cause in result.stderr
    error = json.loads(repo.lore(*args, "--json").stderr)
    assert (error["lore_version"], error["error"], error["code"]) == ("1.0", True, code)
    assert cause in error["messages"][0]["message"]


def test_without_git(repo):
    result = repo.lore("log", env={"PATH": ""})
    assert (result.returncode, "install git" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[stale]\nolder_than = \n", "line 2"),
        ('[stale]\nolder_than = "6m', "line 2"),
        ('# note\n[stale]\ndrift_threshold = "many"\n', "line 3: stale.drift_threshold must be"),
        ('[output]\ndefault_format = "xml"\n', "line 2: output.default_format must be"),
        ("stale = 3\n", "line 1: stale must be a [stale] section"),
        (b"\n# caf\xe9\n", "line 2: not UTF-8"),
    ],
)
def test_a_broken_config_is_an_error_that_names_the_line(repo, content, cause):
    repo.write(".lore/config.toml", content)
    result = repo.lore("log")
    assert result.returncode == 1
    assert ".lore/config.toml" in result.stderr
    assert cause in result.stderr


def test_a_config_as_windows_saves_it(repo):
    repo.write(
        ".lore/config.toml", '\ufeff[output]\r\ndefault_format = "json"\r\n[theirs]\r\nx = 1\r\n'
    )
    assert json.loads(repo.out("log"))["results"] == []
    assert repo.out("log", "--format", "text") == "No decisions recorded.\n"


def test_a_config_cannot_link_out_of_the_repository(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/config.toml").write_text("")
    (repo.path / ".lore").symlink_to(tmp_path / "elsewhere")
    assert "leads outside" in repo.lore("log").stderr


def test_recorded_text_cannot_drive_the_terminal(repo):
    hostile = "\x1b[2J\x9b\u202e\x07"
    repo.commit(
        "a.py", record("a", f"Constraint: x{hostile}", f"Related: {hostile}", intent=hostile)
    )
    for args in (
        ["brief", "--all"],
        ["log"],
        ["why", "a.py:1"],
        ["stale", "--older-than", "1d"],
        ["trace", "0000000a"],
    ):
        for text in (repo.out(*args), repo.out(*args, "--json")):
            assert "\\u001b" in text
            assert not set(text) & set("\x1b\x9b\u202e\x07")
    assert repo.json("log")["results"][0]["intent"] == hostile


def test_a_closed_pipe_is_no_error_message(repo):
    repo.commit("a.py", record("a", *(f"Constraint: {'long ' * 200}{n}" for n in range(300))))
    result = repo.run("sh", "-c", f"'{LORE}' log | head -1")
    assert (result.stdout, result.stderr) == ("0000000a  Decide a\n", "")


def test_colour_is_only_for_a_terminal_that_wants_it(repo, monkeypatch):
    repo.commit("a.py", record("a"))
    assert b"\x1b[" in pexpect.run(f"{LORE} log", cwd=repo.path)
    assert b"\x1b[" not in pexpect.run(f"{LORE} log --no-color", cwd=repo.path)
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b[" not in pexpect.run(f"{LORE} log", cwd=repo.path)


def test_help_names_every_command_and_shows_an_example(repo):
    everyday, overview = repo.out("--help"), repo.out("--help", "--all")
    listed = [name for name in COMMANDS if f"\n  {name} " in everyday]
    assert len(listed) == 10 and "brief" in listed and "--help --all" in everyday
    assert overview == repo.out("help", "--all")
    for name in COMMANDS:
        assert f"\n  {name} " in overview
        assert f"example:\n  lore {name}" in repo.out(name, "--help")


def test_the_command_reference_is_current(repo):
    written = repo.run(sys.executable, PROJECT / "tools/command_reference.py").stdout
    assert written == (PROJECT / "docs/commands.md").read_text("utf-8"), "run `make docs`"


def test_bare_lore_shows_the_state_and_leads_on(repo, tmp_path):
    def step():
        return repo.json()["next"]["command"]

    assert "Everyday commands:" in repo.out(cwd=tmp_path)
    assert step() == "lore init"
    repo.commit({"go.mod": "module a\ngo 1.22\n"}, record("a", "Constraint: Old"))
    repo.commit("a.go", record("b", "Constraint: New", "Supersedes: 0000000a"))
    assert repo.out().startswith(
        "Memory of project\n  Decisions  1 in force, 1 withdrawn, from 2 commits\n"
        "  Bank       none\n  Agents     none set up\n\nNext: lore setup claude  ("
    )
    assert repo.git("status", "--short") == ""
    repo.out("setup", "claude")
    for expected in ("lore init", "lore init --accept"):
        assert step() == expected
        repo.out(*expected.split()[1:])
    assert step() == "lore brief --diff"
    repo.commit([], "Start the bank")
    assert step() == "lore brief FILE"
    assert "Agents     Claude Code" in repo.out()
    repo.stage("jobs/a.go")
    assert step() == "lore sync"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("lore bri", "brief"), ("lore brief --ta", "--task"), ("lore context a", "auth.py")],
)
def test_bash_completes_commands_flags_and_files(repo, typed, offered):
    repo.write("auth.py", "")
    script = f"""source <('{LORE}' completion bash)
        COMP_WORDS=({typed}) COMP_CWORD={typed.count(" ")}
        _shtab_lore
        echo "${{COMPREPLY[@]}}"
    """
    assert repo.run("bash", "-c", script).stdout.split() == [offered]


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("status", "`lore` alone"),
        ("brief --taks retry", "did you mean --task?"),
        ("add Never use eval", "put quotes around"),
        ("setup claud", "there is no agent 'claud'"),
    ],
)
def test_a_slip_gets_a_hint(repo, words, hint):
    result = repo.lore(*words.split())
    assert result.returncode == 1 and hint in result.stderr


def test_bare_lore_offers_a_newcomer_a_brief_before_any_set_up(repo):
    repo.commit("a.go", "Start the project")
    assert "Next: lore brief FILE  (" in repo.out()
    repo.out("setup", "claude")
    assert repo.json()["next"]["command"] == "lore init"
