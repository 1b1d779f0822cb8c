"""lore leaves git's index alone, obeys git's refusals, and never hides a failure of git's."""

import os
import shutil
import tempfile

import pytest
from every_command import readers, said, tell_story, told_by_hook, told_by_server
from support import record

from lore.git.diff import changed_since
from lore.git.repo import locate


def touch_all(repo):
    for name in repo.git("ls-files").splitlines():
        os.utime(repo.path / name, (1e9, 1e9))


def test_no_reader_writes_the_index_or_minds_its_lock(repo):
    tell_story(repo).commit({"logo.png": b"\x89PNG\0\0"}, "Add a logo")
    repo.write("src/a.py", "a = 1\nb = 3\nprint(3)\nprint(4)\n")
    # An audit's report would count as a change of its own.
    repo.write(".git/info/exclude", ".lore/audit/\n")
    commands = [*readers(), ("brief", "--diff"), ("check",), ("audit",), ("report",)]
    expected = said(repo, [("brief", "--diff"), ("check",), ("review", "HEAD~3")])
    touch_all(repo)
    index, lock = repo.path / ".git/index", repo.path / ".git/index.lock"
    before = index.read_bytes(), index.stat().st_ino, index.stat().st_mtime_ns
    for is_locked in (False, True):
        if is_locked:
            lock.write_text("held")
        assert expected.items() <= said(repo, commands).items()
        assert "Never print" in told_by_server(repo, "src/a.py")["brief"]
        assert "rule" in told_by_hook(repo, "new.py" if is_locked else "src/a.py")
        assert (index.read_bytes(), index.stat().st_ino, index.stat().st_mtime_ns) == before
    assert lock.read_text() == "held"


@pytest.mark.parametrize("setting", ["core.splitIndex true", "diff.autoRefreshIndex false"])
def test_a_touched_file_is_no_change(repo, setting):
    repo.git("config", *setting.split())
    repo.commit({"a.py": "a\n", "b.py": "b\n", "c.bin": b"\0"}, "Start")
    touch_all(repo)
    repo.write("b.py", "c\n")
    before = sorted(os.listdir(repo.path / ".git"))
    assert changed_since(locate(str(repo.path)), "HEAD") == ["b.py"]
    assert sorted(os.listdir(repo.path / ".git")) == before


def test_with_no_temporary_folder_the_index_is_still_left_alone(repo, monkeypatch, tmp_path):
    repo.commit(["a.py", "b.py"], "Start")
    touch_all(repo)
    repo.write("b.py", "changed\n")
    before = (repo.path / ".git/index").read_bytes()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert "b.py" in changed_since(locate(str(repo.path)), "HEAD")
    assert (repo.path / ".git/index").read_bytes() == before


def test_a_repository_of_another_owner_is_read_only_if_git_allows_it(repo):
    repo.commit("a.py", record("a", "Constraint: Keep it"))
    assert repo.ids("log") == ["a"]
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    if not repo.run("git", "status", env=foreign).returncode:
        pytest.skip("this git does not look at a repository's owner")
    refused = repo.lore("log", env=foreign)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert f"git config --global --add safe.directory {repo.path}" in refused.stderr
    repo.git("config", "--global", "--add", "safe.directory", repo.path)
    assert repo.ids("log", env=foreign) == ["a"]


@pytest.mark.parametrize(
    ("broken", "command"),
    [
        ("blame", "brief src/a.py"),
        ("cat-file", "brief src/a.py"),
        ("diff", "check"),
        ("diff", "brief --diff"),
        ("diff-index", "brief --diff"),
        ("merge-base", "check --base HEAD~2"),
        ("check-ignore", "setup claude"),
    ],
)
def test_a_failure_of_git_stops_the_command_with_its_reason(repo, tmp_path, broken, command):
    tell_story(repo).write("src/a.py", "a = 2\n")
    wrapper = tmp_path / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\ncase " $* " in *" {broken} "*) echo "fatal: out of memory" >&2; exit 128;;'
        f' esac\nexec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    path = f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"
    result = repo.lore(*command.split(), env={"PATH": path})
    assert result.returncode and f"git {broken} failed: out of memory" in result.stderr


def test_a_path_that_git_cannot_track_hides_no_ignored_path(repo):
    repo.commit({".gitignore": "build/\n", "real/a.py": ""}, "Start")
    (repo.path / "link").symlink_to("real")
    asked = ["link/a.py", "../outside", "link", "build", "real"]
    assert locate(str(repo.path)).ignored(asked) == {"build"}
