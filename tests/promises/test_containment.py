"""No link and no `..` leads a read out of the repository, or a write there or into .git."""

import json

import pytest
from every_command import (
    RULES,
    WRITERS,
    entry,
    readers,
    said,
    tell_story,
    told_by_hook,
    told_by_server,
)
from support import ahead_on_python_path, record

PRIVATE = "- Never print(CANARY)\n" * 7
# Python reports each file that it opens, so a read shows even if nothing of it is printed.
WATCHER = """import os, sys
def watch(event, args):
    if event in ("open", "os.scandir", "os.listdir") and isinstance(args[0], str):
        if "/private/" in os.path.realpath(args[0]).removeprefix({base!r}) + "/":
            os.write(2, b"opened CANARY\\n")
sys.addaudithook(watch)
"""
# A closing slash marks a folder.
PROJECT = ["CLAUDE.md", "AGENTS.md", "package.json", ".git-blame-ignore-revs", "src/link.py"]
PROJECT += [".mcp.json", "docs/", ".cursor/", ".claude/", ".github/", "packages/"]
ALL = [*readers("src/link.py"), *WRITERS]


def only(*names):
    return [command for command in ALL if command[0] in names]


@pytest.fixture
def project(repo, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WATCHER.format(base=str(tmp_path)))
    tell_story(repo)
    monkeypatch.setenv("PYTHONPATH", ahead_on_python_path(tmp_path / "site"))
    return repo


def link(repo, names, private):
    for name in names:
        target, path = private / name, repo.path / name
        for file in [target / "x.md", target / "package.json"] if name[-1] == "/" else [target]:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(PRIVATE)
        path.unlink(missing_ok=True)
        path.symlink_to(target)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_contained(repo, commands, private):
    before = contents(private)
    for command, text in said(repo, commands).items():
        assert "CANARY" not in text, command
    assert contents(private) == before


@pytest.mark.parametrize(
    ("names", "place", "commands"),
    [
        (PROJECT, "..", ALL),
        (PROJECT, ".git", only("mirror", "setup", "init", "check")),
        ([".lore/.archive/", ".lore/draft/", ".lore/audit/"], "..", only("audit", "init")),
        ([".lore/SUMMARY.md"], ".git", only("compress", "doctor", "mirror", "retire")),
        ([".lore/.gitattributes", ".lore/.gitignore"], "..", only("add", "doctor", "audit")),
        ([".lore/.config.json"], "..", only("list", "sync", "doctor", "init")),
        ([".lore/scopes/", RULES], "..", only("list", "review", "add", "doctor", "init")),
    ],
    ids=["project", "into-git", "folders", "summary", "attributes", "config", "entries"],
)
def test_links(project, names, place, commands):
    private = (project.path / place / "private").resolve()
    link(project, names, private)
    assert_contained(project, commands, private)


def test_links_through_the_hook_and_the_server(project, tmp_path):
    link(project, PROJECT, tmp_path / "private")
    assert "CANARY" not in told_by_hook(project, "src/link.py") + told_by_hook(project, "docs/x.md")
    assert "CANARY" not in str(told_by_server(project, "src/link.py"))


def test_a_tracked_folder_that_became_a_link(project, tmp_path):
    project.out("add", "No marks", "--forbid-text", "print")
    project.commit({"docs/x.md": "x\n"}, "Write")
    (project.path / "docs").rename(project.path / "moved")
    link(project, ["docs/"], tmp_path / "private")
    assert_contained(project, [("check", "--all"), ("audit",), ("sync",)], tmp_path / "private")


def test_dots_in_memory_and_settings(project, tmp_path):
    private = tmp_path / "private"
    link(project, ["docs/"], private)
    out = "../private/docs"
    files = {
        RULES: entry("aaaa", f"Keep the rule in `{out}/x.md`", f"#paths:{out}/**"),
        ".lore/scopes/web/ARCHITECTURE.md": f"<!-- paths: {out} -->\n" + entry("bbbb", "In `x.md`"),
        "package.json": json.dumps({"workspaces": [out, "../private/*", str(private / "docs")]}),
        "requirements.txt": f"-r {out}/x.md\n",
        ".lore/.config.json": json.dumps({"mirror_targets": [f"{out}/x.md", ".git/x.md"]}),
    }
    project.commit(files, record("c", "Constraint: Stay in", f"Applies-to: {out}"))
    for name in ("aaaa", "bbbb"):
        assert project.json("history", name)["commits"] == []
    assert_contained(project, only("audit", "sync", "mirror", "doctor", "review", "init"), private)
    assert not (project.path / ".git/x.md").exists()


@pytest.mark.parametrize("path", ["../private/docs/x.md", "docs/x.md", ".git/config"])
def test_a_typed_path_is_refused(project, tmp_path, path):
    link(project, ["docs/"], tmp_path / "private")
    commands = [(name, path) for name in ("brief", "why", "history", "check", "stale")]
    commands += [("mirror", "--wipe-notes", path), ("add", "Never sleep", "--scope", path)]
    for command in commands:
        result = project.lore(*command)
        assert result.returncode and path in result.stderr, command
        assert "CANARY" not in result.stderr
