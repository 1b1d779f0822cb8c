"""The flow of `init`: draft, edit, accept or reject, with and without a terminal."""

import json
import os

import pexpect
import pytest
from support import LORE

NOTES = "# Notes\n\n- Never log a session token.\n"
RULES = ".lore/draft/_global/CONVENTIONS.md"
DOWN, ENTER, CTRL_C = "\x1b[B", "\r", "\x03"


@pytest.fixture
def project(repo):
    root = {"name": "shop", "workspaces": ["packages/*"], "scripts": {"test": "vitest run"}}
    members = {
        f"packages/{name}/package.json": json.dumps({"name": f"@shop/{name}"})
        for name in ("api", "ui", "web")
    }
    files = {"package.json": json.dumps(root), "CLAUDE.md": NOTES, "packages/api/db/pool.js": ""}
    repo.commit(files | members, "Start")
    return repo


def snapshot(repo):
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def texts(repo):
    return [entry["text"] for entry in repo.json("list")]


def targets(repo):
    return json.loads(repo.read(".lore/.config.json")).get("mirror_targets")


def scopes(document):
    return {scope["name"]: scope["paths"] for scope in document["scopes"]}


def test_without_a_terminal_it_drafts_and_says_how_to_go_on(project):
    done = project.json("init")
    assert done["success"] and "lore init --accept" in done["message"]
    assert "intent_max_length = 72" in project.read(".lore/config.toml")
    assert project.json("list") == []
    assert "- Run the tests with `npm test`.\n  Evidence: package.json:1\n" in project.out("init")


def test_yes_gives_a_sound_bank_and_preserves_agent_files(project):
    done = project.json("init", "--yes", cwd="packages/api")
    assert texts(project) == ["Run the tests with `npm test`."]
    assert "evidence" not in project.read(".lore/_global/CONVENTIONS.md")
    assert not (project.path / ".lore/draft").exists()
    assert (done["preserved"], targets(project)) == (["CLAUDE.md"], [])
    assert project.read("CLAUDE.md") == NOTES
    for command in (["doctor"], ["compress", "--check"], ["mirror", "--check"]):
        project.out(*command)
    assert project.json("audit")["findings"] == []


def test_a_later_acceptance_keeps_edits_and_remembers_choices(project):
    project.out("init", "--agents", "Claude,cursor", "--takeover")
    assert project.read("CLAUDE.md") == NOTES
    edited = project.read(RULES).replace("the tests", "all tests") + "- Amounts are cents\n"
    project.write(RULES, "\ufeff" + edited.replace("\n", "\r\n"))
    project.out("init")
    assert "has edits" in project.lore("init", "--scope", "x=packages/ui").stderr
    project.out("init", "--accept")
    assert texts(project) == ["Run all tests with `npm test`.", "Amounts are cents"]
    assert targets(project) == ["CLAUDE.md", ".cursor/rules/lore.mdc"]
    assert project.read("CLAUDE.md").endswith("## My notes (free edit)\n\n" + NOTES)
    assert "lore brief" in project.read(".cursor/rules/lore.mdc")


def test_a_preserved_file_gets_no_mirror_even_through_a_link(project):
    os.symlink("CLAUDE.md", project.path / "AGENTS.md")
    done = project.json("init", "--yes", "--agents", "codex,gemini")
    assert "Codex gets no mirror" in done["warnings"][0]
    assert targets(project) == ["GEMINI.md"] and project.read("CLAUDE.md") == NOTES


@pytest.mark.parametrize("before", [{}, {".lore/config.toml": "[hooks]\nenforce = true\n"}])
def test_rejection_leaves_the_tree_as_it_was(project, before):
    project.commit(before, "Configure")
    tree = snapshot(project)
    project.out("init", "--takeover", "--agents", "codex")
    project.out("init")
    project.write(".lore/draft/scopes/new/CONVENTIONS.md", "- Mine\n")
    project.out("init", "--reject")
    assert snapshot(project) == tree
    project.out("init", "--yes")
    assert targets(project) == []


def test_a_bank_is_kept_unless_forced_and_then_only_on_acceptance(project):
    project.out("add", "Deploy on Tuesdays")
    tree = snapshot(project)
    assert project.json("init", "--yes")["status"] == "kept"
    project.out("init", "--force")
    project.out("init", "--reject")
    assert snapshot(project) == tree
    project.write(".lore/_global/DECISIONS.md", "<<<<<<< ours\n")
    project.out("init", "--force")
    archive = project.json("init", "--accept")["archive"]
    assert "Deploy on Tuesdays" in project.read(f"{archive}/_global/CONVENTIONS.md")
    assert "Deploy on Tuesdays" not in texts(project)


def test_entries_added_while_the_draft_waits_survive(project):
    project.out("init")
    project.out("add", "Never log a session token")
    project.out("init", "--accept")
    assert texts(project) == ["Never log a session token", "Run the tests with `npm test`."]


def test_scopes_are_renamed_merged_and_split(project):
    flags = ["front=packages/ui", "front=./packages/web/", "server=packages/api"]
    flags += ["db=packages/api/db"]
    done = project.json("init", "--yes", *(f"--scope={flag}" for flag in flags))
    assert scopes(done) == {
        "db": ["packages/api/db"],
        "front": ["packages/ui", "packages/web"],
        "server": ["packages/api"],
    }
    project.out("add", "Never block the pool", "--scope", "db")
    assert "Never block" in project.out("brief", "packages/api/db/pool.js")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--accept", "no draft"),
        ("--reject", "no draft"),
        ("--agents=clod", "no agent 'clod'"),
        ("--scope=web", "NAME=PATH"),
        ("--scope=web=nowhere", "no folder"),
        ("--scope=web=..", "no folder"),
        ("--scope=../x=packages", "cannot name a scope"),
        ("--takeover --preserve", "not allowed with"),
    ],
)
def test_bad_usage_writes_nothing(project, flags, cause):
    result = project.lore("init", *flags.split())
    assert result.returncode == 1 and cause in result.stderr
    assert not (project.path / ".lore").exists()


def test_a_credential_typed_into_the_draft_is_refused(project):
    project.out("init")
    project.write(RULES, "- Deploy with ghp_" + "a1B2" * 9 + "\n")
    assert "CONVENTIONS.md, line 1" in project.lore("init", "--accept").stderr
    assert project.json("list") == []
    project.out("init", "--accept", "--allow-secret")


def test_a_link_in_the_draft_never_costs_its_target(project):
    project.out("init")
    os.symlink("../../CLAUDE.md", project.path / ".lore/draft/notes.md")
    assert "is a link" in project.lore("init", "--reject").stderr
    assert project.read("CLAUDE.md") == NOTES


def test_an_empty_repository_gets_an_empty_bank(repo):
    assert repo.json("init", "--yes")["entries"] == []
    assert targets(repo) is None and repo.json("init")["status"] == "kept"


def converse(repo, *steps):
    terminal = pexpect.spawn(LORE, ["init"], cwd=repo.path, timeout=60, dimensions=(50, 160))
    for question, keys in steps:
        terminal.expect_exact(question)
        terminal.send(keys)
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert b"Traceback" not in terminal.before
    return terminal.exitstatus


TO_THE_DRAFT = [("is no mirror", DOWN + ENTER), ("Which agents", ENTER), ("right scopes", ENTER)]


def test_the_guided_way(project):
    status = converse(
        project,
        ("is no mirror", DOWN + ENTER),
        ("Which agents", DOWN + " " + ENTER),
        ("right scopes", DOWN + ENTER),
        ("Which?", ENTER),
        ("Its name?", "server" + ENTER),
        ("right scopes", DOWN * 2 + ENTER),
        ("Which?", DOWN + " " + DOWN + " " + ENTER),
        ("Its name?", "front" + ENTER),
        ("right scopes", DOWN * 3 + ENTER),
        ("Which folder?", "packages/api/d" + ENTER),
        ("is no folder", "b" + ENTER),
        ("Its name?", "db" + ENTER),
        ("db      packages/api/db", ""),
        ("right scopes", ENTER),
        ("Evidence: package.json:1", ""),
        ("What about the draft", ENTER),
    )
    assert status == 0 and targets(project) == ["CLAUDE.md", "AGENTS.md"]
    assert sorted(os.listdir(project.path / ".lore/scopes")) == ["db", "front", "server"]


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([("is no mirror", DOWN * 2 + ENTER)], 1),
        ([*TO_THE_DRAFT[:1], ("Which agents", CTRL_C)], 130),
        ([*TO_THE_DRAFT, ("What about the draft", CTRL_C)], 130),
        ([*TO_THE_DRAFT, ("What about the draft", DOWN * 2 + ENTER)], 0),
    ],
)
def test_each_way_out_leaves_the_tree_as_it_was(project, steps, status):
    tree = snapshot(project)
    assert converse(project, *steps) == status
    assert snapshot(project) == tree


def test_a_draft_left_for_later_is_resumed_and_outlives_ctrl_c(project):
    assert converse(project, *TO_THE_DRAFT, ("What about the draft", DOWN + ENTER)) == 0
    project.write(RULES, "- Amounts are cents\n")
    assert converse(project, ("What about the draft", CTRL_C)) == 130
    assert converse(project, ("What about the draft", ENTER)) == 0
    assert texts(project) == ["Amounts are cents"] and targets(project) == ["CLAUDE.md"]
