"""The index is a cache: nothing that happens to it, or to the clone, changes an answer."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import LORE, Repo, record


@pytest.fixture
def history(repo):
    repo.commit("a.py", record("a", "Constraint: één"))
    repo.rename("a.py", "é.py")
    repo.commit("é.py", record("b"))
    return repo


def other_version(path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DELETE FROM copies; PRAGMA user_version = 9999")


def unwritable(path):
    shutil.rmtree(path.parent)
    path.parent.write_text("a file where the folder should be")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"not a database" * 999),
        lambda path: os.truncate(path, 9000),
        lambda path: os.truncate(path, 0),
        lambda path: path.write_bytes(
            path.read_bytes()[:16384].ljust(path.stat().st_size, b"\xff")
        ),
        other_version,
        unwritable,
    ],
)
def test_a_damaged_index_changes_no_answer(history, damage):
    before = history.json("context", "é.py")
    damage(history.index_file)
    assert history.json("context", "é.py") == before
    assert len(before["results"]) == 2
    assert history.git("status", "--porcelain", "--ignored") == ""


def test_git_settings_change_no_answer(history):
    asked = [("context", "é.py"), ("why", "é.py:1-2"), ("stale",), ("brief", "--diff", "HEAD~2")]
    before = [history.json(*args) for args in asked]
    history.index_file.unlink()
    history.git("notes", "add", "-m", "Constraint: only a note")
    for setting in [
        *("log.date=relative", "log.showSignature=true", "log.decorate=full", "log.showRoot=false"),
        *("core.quotePath=true", "diff.renames=false", "diff.renameLimit=1", "diff.external=false"),
        *("color.ui=always", "core.pager=false", "format.pretty=oneline", "diff.relative=true"),
        *("i18n.logOutputEncoding=latin1", "blame.ignoreRevsFile=missing", "log.follow=true"),
    ]:
        history.git("config", *setting.split("="))
    assert [history.json(*args) for args in asked] == before


def test_sha256_repositories(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    repo.commit("a.py", record("a"))
    repo.commit("a.py", record("b"))
    repo.revert("HEAD")
    assert repo.ids("context", "a.py") == repo.ids("why", "a.py:1") == ["a"]


def test_each_worktree_answers_for_its_own_head(history, tmp_path):
    assert history.ids("log") == ["b", "a"]
    history.git("worktree", "add", "-q", "--detach", tmp_path / "other", "HEAD~1")
    other = Repo(tmp_path / "other")
    other.commit("é.py", record("c", "Supersedes: 0000000a"))
    assert other.ids("context", "é.py") == ["c"]
    assert history.ids("context", "é.py") == ["b", "a"]


def test_a_shallow_clone_says_so_until_it_is_deepened(history, tmp_path):
    history.git("clone", "-q", "--depth=1", history.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    found = clone.json("context", "é.py")
    assert (found["results"], "shallow" in found["warnings"][0]) == ([], True)
    assert clone.ids("log") == ["b"]
    clone.git("fetch", "-q", "--unshallow")
    assert clone.json("context", "é.py") == history.json("context", "é.py")


def test_a_repository_with_no_commit(repo):
    repo.write("a.py", "one\n")
    for args in (["log"], ["search"], ["context", "a.py"], ["why", "a.py:1"]):
        assert repo.ids(*args) == []
    assert repo.json("stale")["stale_atoms"] == repo.json("brief", "--diff")["items"] == []
    repo.commit("a.py", record("a"))
    assert repo.ids("log") == ["a"]
    repo.git("switch", "-q", "--orphan", "empty")
    assert repo.ids("log") == []


def test_the_indexed_head_may_have_been_pruned(history):
    assert history.ids("log") == ["b", "a"]
    history.commit("é.py", record("c"), "--amend")
    history.git("reflog", "expire", "--expire=now", "--all")
    history.git("gc", "-q", "--prune=now")
    assert history.ids("context", "é.py") == ["c", "a"]


def test_an_oversized_message_is_skipped_with_a_warning(history):
    history.commit("é.py", record("c", "Constraint: " + "x" * (3 << 20)))
    history.commit("é.py", record("d"))
    found = history.json("context", "é.py")
    assert [atom["lore_id"][-1] for atom in found["results"]] == ["d", "b", "a"]
    assert "over 1 MiB" in found["warnings"][0]


def test_many_first_readers_at_once(history):
    command = [LORE, "context", "é.py", "--json"]
    running = [
        subprocess.Popen(command, cwd=history.path, stdout=subprocess.PIPE) for _ in range(8)
    ]
    assert {p.communicate()[0].decode() for p in running} == {history.out(*command[1:])}


def test_a_warm_query_only_locates_the_repository_and_imports_no_library(history, tmp_path):
    history.out("log")
    script = (
        "import sys; before = set(sys.modules); from lore.cli.main import main;"
        "main(['constraints', 'é.py']); print(*set(sys.modules) - before)"
    )
    trace = tmp_path / "trace"
    output = history.run(sys.executable, "-c", script, env={"GIT_TRACE": str(trace)}).stdout
    modules = set(output.splitlines()[-1].split())
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"lore"}
    assert not modules & {"dataclasses", "lore.index.refresh", "lore.sources.records.message"}
    (call,) = trace.read_text().splitlines()
    assert "rev-parse --show-toplevel" in call
