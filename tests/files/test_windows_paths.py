"""The real functions run on Windows paths, with `ntpath` standing in for `os.path`."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from lore import files, transaction
from lore.agents import conversation
from lore.doctor import doctor
from lore.errors import LoreError
from lore.git import repo as git_repo
from lore.init import entries
from lore.memory import targets
from lore.mirror import mirror as mirror_targets

ROOT = r"C:\repo"
REPO = git_repo.Repo(ROOT, "", r"C:\repo\.git", r"C:\repo\.git", "")


def windows_os(**changes):
    return SimpleNamespace(**vars(os) | {"name": "nt"} | changes)


@pytest.fixture
def windows(monkeypatch):
    for module in (git_repo, files, files, targets, mirror_targets, entries):
        monkeypatch.setattr(module, "os", windows_os(path=ntpath, sep="\\"))


def test_the_root_that_git_prints_gets_backslashes(repo, windows, monkeypatch, tmp_path):
    # Here a name with backslashes is one file name, so a link can lead git to the repository.
    spelled = ntpath.realpath(repo.path)
    (tmp_path / spelled).symlink_to(repo.path)
    monkeypatch.chdir(tmp_path)
    assert git_repo.locate(spelled).root == spelled


def test_the_root_is_compared_however_it_is_spelled(windows):
    for path in (r"C:\repo\src\a.py", "c:/Repo/src/a.py"):
        assert files.is_inside(path, ROOT)
        assert files.name_in(ROOT, path) == targets.from_root(REPO, path) == "src/a.py"
    for path in (ROOT, r"C:\repository\a.py", r"D:\repo\a.py"):
        assert not files.is_inside(path, ROOT)
        assert files.name_in(ROOT, path) == ""


@pytest.mark.parametrize("path", [r"D:\repo\a.md", r"\\server\share\a.md", r"C:\other\a.md"])
def test_a_path_outside_the_root_gets_the_usual_message(windows, monkeypatch, path):
    with pytest.raises(LoreError, match="outside the repository"):
        targets.from_root(REPO, path)
    with pytest.raises(LoreError, match="outside the work tree"):
        files.contained(ROOT, path)
    with pytest.raises(LoreError, match="no mirror target"):
        mirror_targets.wipe_target(ROOT, path, ["AGENTS.md"])
    monkeypatch.setattr(entries, "is_folder", lambda *_: True)
    with pytest.raises(LoreError, match="no folder of the project"):
        entries._folder(ROOT, path)
    assert entries._folder(ROOT, r"C:\repo\apps\web") == "apps/web"


def test_doctor_names_a_hook_on_another_drive(windows, monkeypatch):
    monkeypatch.setattr(doctor, "installed_in", lambda _: r"D:\hooks\commit-msg")
    assert "in D:/hooks/commit-msg" in doctor._hook(REPO)


def test_every_writer_waits_for_a_file_that_is_open_elsewhere(tmp_path, monkeypatch):
    refusals = []

    def replace(source, target):
        if target.endswith("a.md") and refusals:
            raise refusals.pop()
        os.replace(source, target)

    def in_transaction():
        with transaction.writing(str(tmp_path), str(tmp_path / ".git")) as change:
            change.write("a.md", "three")

    monkeypatch.setattr(transaction, "os", windows_os(replace=replace))
    monkeypatch.setattr(transaction, "time", SimpleNamespace(sleep=lambda _: None))
    (tmp_path / ".git").mkdir()
    file = tmp_path / "a.md"
    for text, write in {
        "one": lambda: transaction.replace_file(str(file), b"one"),
        "two": lambda: conversation._save(str(file), "two"),
        "three": in_transaction,
    }.items():
        refusals += [PermissionError()] * 2
        write()
        assert (file.read_text(), refusals) == (text, [])
    refusals += [PermissionError()] * 100
    with pytest.raises(PermissionError):
        transaction.replace_file(str(file), b"four")
    assert file.read_text() == "three"
