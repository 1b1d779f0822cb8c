"""Partial clones, submodules, SHA-256 and unusual settings, under every command."""

import shutil

import pytest
from every_command import WRITERS, readers, said, tell_story, told_by_hook, told_by_server
from support import Repo, partial_clone, record

SETTINGS = [
    *("diff.noprefix=true", "diff.orderFile=missing", "diff.renames=copies", "diff.relative=true"),
    *("diff.ignoreSubmodules=all", "diff.submodule=log", "diff.external=false", "core.abbrev=4"),
    *("log.showRoot=false", "log.abbrevCommit=true", "log.decorate=full", "log.date=relative"),
    *("log.diffMerges=first-parent", "log.showSignature=true", "format.pretty=oneline"),
    *("blame.showEmail=true", "blame.blankBoundary=true", "blame.markIgnoredLines=true"),
    *("color.ui=always", "color.diff=always", "status.showUntrackedFiles=no", "core.quotePath=on"),
    *("i18n.logOutputEncoding=UTF-16", "grep.patternType=perl", "core.commentChar=;"),
]


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_no_object_arrives_in_a_partial_clone(repo, kind):
    clone = partial_clone(tell_story(repo), kind)
    listing = ("cat-file", "--batch-all-objects", "--batch-check")
    before = clone.git(*listing)
    found = said(clone, [*readers(), ("audit",), ("sync",)], refusals=["partial clone lacks"])
    told_by_hook(clone, "src/a.py")
    assert "partial clone lacks" in told_by_server(clone, "src/a.py")["why"]
    assert clone.git(*listing) == before
    assert not any("promisor" in text for text in found.values())
    assert "partial clone lacks" in found["brief", "--", "src/a.py"]
    expected = "First rule" if kind == "blob:none" else "Never print"
    assert expected in found["brief", "--", "src/a.py"]
    # The origin was within reach all along.
    clone.git("blame", "src/a.py")
    assert clone.git(*listing) != before


def test_check_uses_the_old_files_that_a_partial_clone_has(repo):
    names = [f"{n}.py" for n in range(8)]
    repo.out("add", "Never print", "--forbid", "print($$$)")
    repo.commit({name: f"print('{name}')\n" for name in names}, "Start")
    repo.commit({name: f"print('{name}')\na = 1\n" for name in names}, "Go on")
    clone = partial_clone(repo, "blob:none")
    clone.git("show", *(f"HEAD~:{name}" for name in names[1:]))
    result = clone.lore("check", "--base", "HEAD~")
    assert [name for name in names if name in result.stdout] == ["0.py"]
    assert "0.py is judged whole" in result.stderr


def test_a_submodule_is_one_name_with_a_memory_of_its_own(repo, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    inner.commit({"x.py": "print(1)\n"}, record("f", "Constraint: Inner rule"))
    tell_story(repo).git("-c", "protocol.file.allow=always", "submodule", "add", inner.path, "lib")
    repo.commit([], record("c", "Constraint: Pin the library"))
    repo.write("lib/new.py", "print(2)\n")
    assert repo.ids("context", "lib") == ["c"]
    assert repo.ids("-C", "lib", "context", "x.py") == ["f"]
    inside = said(
        repo, [(name, "lib/x.py") for name in ("brief", "context", "why")], refusals=["ask there"]
    )
    assert all("belongs to the repository in lib" in text for text in inside.values())
    for command, text in said(repo, readers("lib") + WRITERS, refusals=["why takes FILE"]).items():
        assert not any(word in text for word in ("Inner", "lib/x", "lib/new", "failed")), command
    assert repo.git("-C", "lib", "status", "--short") == "?? new.py"


def test_sha256_and_the_users_settings_change_no_answer(tmp_path):
    repo = tell_story(Repo.create(tmp_path / "project", "--object-format=sha256"))
    commands = [each for each in [*readers(), ("audit",)] if each[0] not in ("squash", "doctor")]
    before = said(repo, commands)
    assert "First rule" in before["why", "--", "src/a.py"]
    assert "src/a.py:3" in before["review", "HEAD~3"]
    shutil.rmtree(repo.index_file.parent)
    shutil.rmtree(repo.path / ".lore/audit")
    for setting in SETTINGS:
        repo.git("config", *setting.split("="))
    assert said(repo, commands) == before
    repo.git("config", "--unset", "diff.orderFile")
    for command in WRITERS[1:]:
        result = repo.lore(*command)
        assert "failed" not in result.stderr, command
