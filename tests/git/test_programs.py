"""No program is taken from the repository, and the editor needs no shell on PATH."""

import os
import shutil
import sys

import pytest
from support import ahead_on_python_path, record


def program(file, script):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


@pytest.mark.parametrize("entry", ["", ".", "tools"])
def test_a_program_in_the_repository_is_never_run(repo, tmp_path, entry):
    repo.commit("a.py", record("a", "Constraint: Keep it"))
    name = repo.json("add", "Never sleep")["id"]
    log = tmp_path / "ran"
    for each in ("git", "my-editor", "my-browser"):
        program(repo.path / entry / each, f"echo planted >> {log}")
    for each in ("my-editor", "my-browser"):
        program(tmp_path / "bin" / each, f"echo {each} >> {log}")
    path = os.pathsep.join([entry, str(tmp_path / "bin"), os.environ["PATH"]])
    env = {"PATH": path, "GIT_EDITOR": "my-editor", "BROWSER": "my-browser"}
    assert repo.ids("log", env=env) == ["a"]
    repo.lore("edit", name, env=env)
    repo.out("report", "--open", env=env)
    assert log.read_text().split() == ["my-editor", "my-browser"]
    assert "cannot run git" in repo.lore("log", env={"PATH": entry}).stderr


def test_an_editor_with_arguments_runs_with_only_git_on_path(repo, tmp_path):
    name = repo.json("add", "Never sleep")["id"]
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    script = tmp_path / "my editor.py"
    script.write_text(
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[2])\n"
        "file.write_text(file.read_text().replace('sleep', sys.argv[1]))\n"
    )
    editor = f"{sys.executable} '{script}' 'wait idly'"
    repo.out("edit", name, env={"PATH": str(tmp_path / "bin"), "GIT_EDITOR": editor})
    assert "Never wait idly" in repo.out("list")


@pytest.mark.no_fork
def test_a_native_library_that_does_not_load_is_named(repo, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/ast_grep_py.so").write_text("built for another system")
    env = {"PYTHONPATH": ahead_on_python_path(tmp_path / "site")}
    result = repo.lore("add", "Never print", "--forbid", "print($$$)", env=env)
    assert result.returncode == 1 and "cannot load the library ast_grep_py" in result.stderr
