"""No link and no `..` leads a read out of the repository, or a write there or into .git."""

import json
import sys

import pytest
from every_command import (
    RULES,
    WRITERS,
    entry,
    readers,
    run_safely,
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


def refusal(name):
    return 1, f"{name} leads outside the work tree; replace the link with a real file"


def assert_contained(repo, commands, private, outcomes):
    """`outcomes` maps a command's name to its exit code and words. Any other must exit with 0."""
    assert set(outcomes) <= {command[0] for command in commands}
    before = contents(private)
    for command in commands:
        result = run_safely(repo, *command)
        code, words = outcomes.get(command[0], (0, ""))
        text = result.stdout + result.stderr
        assert "CANARY" not in text, command
        assert result.returncode == code and words in text, (command, text)
    assert contents(private) == before


def test_the_watcher_sees_a_read_through_a_link(project, tmp_path):
    link(project, ["docs/"], tmp_path / "private")
    assert "CANARY" in project.run(sys.executable, "-c", "open('docs/x.md')").stderr


BREACH = 1, "src/a.py:3"
LINKED_PROJECT = {
    "check": BREACH,
    "mirror": refusal("CLAUDE.md"),
    "setup": refusal(".mcp.json"),
    "init": (0, "package.json: it leads outside the work tree"),
}
LINKED_BANK_FILES = {
    "folders": (
        [".lore/.archive/", ".lore/draft/", ".lore/audit/"],
        "..",
        only("audit", "init"),
        {"audit": refusal(".md"), "init": (1, ".lore/draft is a link")},
    ),
    "summary": (
        [".lore/SUMMARY.md"],
        ".git",
        only("compress", "doctor", "mirror", "retire"),
        dict.fromkeys(("compress", "retire"), refusal(".lore/SUMMARY.md")),
    ),
    "attributes": (
        [".lore/.gitattributes", ".lore/.gitignore"],
        "..",
        only("add", "doctor", "audit"),
        dict.fromkeys(("add", "doctor"), refusal(".lore/.gitattributes")),
    ),
    "config": (
        [".lore/.config.json"],
        "..",
        only("list", "sync", "doctor", "init"),
        dict.fromkeys(("list", "sync", "doctor", "init"), refusal(".lore/.config.json")),
    ),
    "entries": (
        [".lore/scopes/", RULES],
        "..",
        only("list", "review", "add", "doctor", "init"),
        dict.fromkeys(("list", "review", "add", "doctor"), refusal(f"{RULES}: it"))
        | {"init": (1, f"{RULES} is a link")},
    ),
}
LINKS = {
    "project": (
        PROJECT,
        "..",
        ALL,
        LINKED_PROJECT | {"review": BREACH, "validate": (1, "holds no record")},
    ),
    "into-git": (PROJECT, ".git", only(*LINKED_PROJECT), LINKED_PROJECT),
    **LINKED_BANK_FILES,
}


@pytest.mark.parametrize("case", LINKS)
def test_links(project, case):
    names, place, commands, outcomes = LINKS[case]
    private = (project.path / place / "private").resolve()
    link(project, names, private)
    assert_contained(project, commands, private, outcomes)


def test_links_through_the_hook_and_the_server(project, tmp_path):
    link(project, PROJECT, tmp_path / "private")
    assert "CANARY" not in told_by_hook(project, "src/link.py") + told_by_hook(project, "docs/x.md")
    assert "CANARY" not in str(told_by_server(project, "src/link.py"))


def test_a_tracked_folder_that_became_a_link(project, tmp_path):
    project.out("add", "No marks", "--forbid-text", "print")
    project.commit({"docs/x.md": "x\n"}, "Write")
    (project.path / "docs").rename(project.path / "moved")
    link(project, ["docs/"], tmp_path / "private")
    warning = "docs/x.md was not checked: it leads outside the work tree"
    outcomes = {"check": (1, warning), "audit": (0, warning), "sync": (0, warning)}
    commands = [("check", "--all"), ("audit",), ("sync",)]
    assert_contained(project, commands, tmp_path / "private", outcomes)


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
    warning = f"{out}/x.md is not a path within the work tree"
    outcomes = {"mirror": (1, warning), "init": (0, warning), "review": BREACH}
    assert_contained(project, only("audit", "sync", "doctor", *outcomes), private, outcomes)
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
