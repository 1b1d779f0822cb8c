"""Targets that lie in another repository, or are spelled as another system would spell them."""

import os
import shlex

import pytest
from support import Repo, record

from lore.git.repo import locate
from lore.memory.targets import from_root


@pytest.mark.parametrize("kind", ["worktree", "repository", "submodule"])
def test_a_target_in_a_nested_repository_gets_the_command_that_asks_there(repo, tmp_path, kind):
    inner = Repo.create(tmp_path / "inner")
    for each in (repo, inner):
        each.commit("src/a.py", record("a", "Directive: Never count in dozens"))
    if kind == "worktree":
        repo.git("worktree", "add", "-q", "--detach", "deps/my lib")
    else:
        adding = ["clone"] if kind == "repository" else ["submodule", "add"]
        repo.git("-c", "protocol.file.allow=always", *adding, inner.path, "deps/my lib")
    for target in ("", "/src", "/src/a.py", "/src/a.py:1", "/src/new.py"):
        result = repo.lore("brief", f"../deps/my lib{target}", cwd="src")
        assert (result.returncode, result.stdout) == (1, ""), target
        assert "dozens" in repo.out(*shlex.split(result.stderr.split("`")[1])[1:], cwd="src")

    repo.out("add", "Never edit a dependency", "--paths", "deps/**", "--allow-unmatched")
    result = repo.lore("brief", "deps/my lib/src/a.py")
    assert "Never edit a dependency" in result.stdout and "ask there" in result.stderr


def test_a_tracked_folder_stays_ours_with_a_stray_repository_in_it(repo):
    repo.commit("src/a.py", record("a", "Directive: Never count in dozens"))
    repo.git("init", "-q", "src")
    found = repo.json("why", "src/a.py")
    assert len(found["results"]) == 1 and found["warnings"] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("SRC/pay/api.PY", "src/Pay/API.py"), ("src\\Pay\\API.py", "src/Pay/API.py"), ("Src", "src")],
)
def test_another_systems_spelling_gets_the_right_name(repo, typed, meant):
    repo.commit("src/Pay/API.py", record("a", "Directive: Never count in dozens"))
    result = repo.lore("brief", typed)
    if os.path.exists(repo.path / typed):
        assert "dozens" in result.stdout
    else:
        assert f"did you mean {meant}?" in result.stderr


def test_a_file_system_that_ignores_case_leads_to_gits_name(repo, monkeypatch):
    repo.commit(["src/Pay/API.py", "src/old.py"], "Start")
    repo.write("src/New.py", "")
    (repo.path / "src/old.py").rename(repo.path / "src/Old.py")
    opened = locate(str(repo.path))
    on_disk = {str(each).lower() for each in (*repo.path.rglob("*"), repo.path)}
    monkeypatch.setattr(os.path, "lexists", lambda path: path.lower() in on_disk)
    typed = ["SRC/pay/api.py", "src/PAY", "src/new.py", "src/old.py", "SRC/Absent.py"]
    names = ["src/Pay/API.py", "src/Pay", "src/New.py", "src/old.py", "src/Absent.py"]
    assert [from_root(opened, each) for each in typed] == names
    assert from_root(opened, str(repo.path.with_name("PROJECT") / "src/pay")) == "src/Pay"
