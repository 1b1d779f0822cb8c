"""Whatever stops a writer, every file stays whole, and the next run finishes or undoes it."""

import json
import os
import shlex
import shutil
from itertools import count

import pytest
from faults import copy_of, fault, read_only
from support import LORE, Repo, record

RULES, WEB = ".lore/_global/CONVENTIONS.md", ".lore/scopes/web/CONVENTIONS.md"
HOOK = ".git/hooks/commit-msg"
PROJECT = {"package.json": '{"dependencies": {"react": "18"}}', "CLAUDE.md": "Mine\r\n"}
BANK = {
    RULES: "\ufeff<!-- ours -->\r\n- [CONV-1] Use tabs\r\n- no id\r\n",
    WEB: "- [CONV-2] Use React\n- nor here\n",
}
REQUEST = {"entries": [{"text": "It is REST"}], "stale": [{"id": "CONV-1", "evidence": "gone"}]}
REPLACE = "add 'Use spaces' --layer conv --scope web --replaces CONV-1"
FOREIGN_HOOK = {HOOK: "#!/usr/bin/env python3\n"}
# The files at the start, the commands that set the scene, and the command that is struck.
WRITERS = {
    "add": (BANK, "add 'It is REST' --scope api"),
    "replace": (BANK, REPLACE),
    "retire": (BANK, "retire CONV-1 --reason old"),
    "sync": (
        BANK | {".lore/.config.json": '{"sync_trust": "low"}', "asked": json.dumps(REQUEST)},
        "sync --from asked",
        "sync --reply 'accept all'",
    ),
    "init": ({}, "init --yes --agents claude --takeover"),
    "force": (BANK, "init --force", "init --accept"),
    "compress": (BANK | {".lore/SUMMARY.md": "Edited\n"}, "compress"),
    "mirror": (BANK | {"AGENTS.md": "Ours\n"}, "mirror --takeover"),
    "doctor": (BANK, "doctor --fix"),
    "audit": (BANK, "audit"),
    "setup": ({".mcp.json": '{"mcpServers": {}}'}, "setup claude"),
    "unsetup": ({".mcp.json": '{"mcpServers": {}}'}, "setup claude", "setup claude --uninstall"),
    "hooks": (FOREIGN_HOOK, "hooks install"),
    "unhooks": (FOREIGN_HOOK, "hooks install", "hooks uninstall"),
}
# These have stages that are each whole, so only the same command can know what is left to do.
STAGED = ("init", "force", "hooks", "unhooks")


def scene(repo, name):
    """Returns the command to strike."""
    files, *earlier, command = WRITERS[name]
    shutil.rmtree(repo.path / ".git/hooks", ignore_errors=True)
    repo.commit(PROJECT | files, record("a", "Confidence: high"))
    if HOOK in files:
        os.chmod(repo.path / HOOK, 0o750)
    for each in (*earlier, "log"):
        repo.out(*shlex.split(each))
    return shlex.split(command)


def tree(repo):
    """The user's files with their modes, and any folder in the work tree that is empty."""
    found = {}
    for folder, folders, files in os.walk(repo.path):
        if folder.endswith(".git"):
            folders[:], files = [name for name in folders if name.startswith("hooks")], []
        elif not (folders or files or ".git" in folder):
            found[os.path.relpath(folder, repo.path)] = None
        for path in (repo.path / folder / name for name in files):
            found[str(path.relative_to(repo.path))] = path.read_bytes(), path.stat().st_mode
    return found


def outcome(repo, command):
    done = copy_of(repo, "done")
    done.lore(*command)
    assert tree(done) != tree(repo)
    return tree(repo), tree(done)


def assert_recovers(repo, name, command, before, after):
    left = tree(repo)
    for file in before.keys() & after.keys():
        assert left.get(file) in (before[file], after[file]), (repo.path, file)
    if name in STAGED:
        repo.lore(*command)
        assert tree(repo) == after, repo.path
    else:
        repo.out("log")
        assert tree(repo) in (before, after), repo.path


@pytest.mark.parametrize("name", WRITERS)
def test_a_kill_at_each_step(repo, tmp_path, name):
    """Each copy also lies in another folder than the one where the change began."""
    command, copies = scene(repo, name), tmp_path / "copies"
    before = tree(repo)
    copies.mkdir()
    repo.lore(*command, env=fault("copies", copies))
    after, states = tree(repo), {}
    for killed in map(Repo, sorted(copies.iterdir())):
        notes = [path.read_bytes() for path in sorted(killed.path.glob(".git/lore-*.json"))]
        # Files are staged alike for every writer, so only one is tried in the midst of that.
        files = [
            (file, content)
            for file, content in sorted(tree(killed).items())
            if name in ("add", "hooks") or (content and not file.endswith(".lore-new"))
        ]
        states[str((files, notes))] = killed
    assert after != before and len(states) > 1
    for killed in states.values():
        assert_recovers(killed, name, command, before, after)


@pytest.mark.parametrize("name", ["add", "compress", "hooks"])
def test_a_disk_that_fills_at_each_step(repo, name):
    command = scene(repo, name)
    before, after = outcome(repo, command)
    for step in count(1):
        full = copy_of(repo, step)
        result = full.lore(*command, env=fault("full", step))
        assert not list(full.path.rglob("*.lore-new"))
        if not result.returncode:
            assert step > 1 and tree(full) == after
            break
        assert "No space left" in result.stderr
        assert_recovers(full, name, command, before, after)


@pytest.mark.parametrize("name", WRITERS)
def test_a_writer_that_cannot_write_says_so_and_changes_nothing(repo, name):
    command = scene(repo, name)
    before = tree(repo)
    with read_only(repo) as lore:
        refused = lore(*command)
    assert "Permission denied" in refused.stdout + refused.stderr
    # Moving a hook back needs no room.
    if name != "unhooks":
        cut_short = repo.lore(*command, env=fault("limit", 10))
        assert cut_short.returncode or "was not written" in cut_short.stderr
    assert tree(repo) == before
    assert not list(repo.path.rglob("*.lore-new"))


@pytest.mark.parametrize("meddling", ["git clean -fdq .lore/.archive", f"echo '- Mine' >> {RULES}"])
def test_what_the_user_does_after_a_kill_loses_no_text(repo, meddling):
    command = scene(repo, "force")
    repo.write(WEB, "- [CONV-3] Never committed\n")
    repo.write(".lore/draft/_global/CONVENTIONS.md", "- Typed into the draft\n")
    first_move = f"os.rename ('{repo.path}/.lore"
    assert repo.lore(*command, env=fault("kill", first_move)).returncode == -9
    repo.run("sh", "-c", meddling)
    repo.out("log")
    kept = str(tree(repo))
    assert "Never committed" in kept and "Typed into the draft" in kept and ".lore-new" not in kept
    assert ("- Mine" in repo.read(RULES)) == ("Mine" in meddling)


@pytest.mark.parametrize("content", ["", "\0" * 99, "[]", '{"ready": true, "steps": [[1]]}'])
def test_a_damaged_journal_is_named(repo, content):
    repo.write(".git/lore-journal.json", content)
    assert "lore-journal.json is damaged" in repo.lore("log").stderr


def test_a_reader_sees_no_half_of_a_change_made_while_it_reads(repo):
    scene(repo, "replace")
    meanwhile = {"MEANWHILE": f"{shlex.quote(LORE)} {REPLACE}"}
    assert repo.json("list", env=fault("between", WEB) | meanwhile) == repo.json("list")


@pytest.mark.parametrize("struck", [("kill", "'commit'"), ("limit", 10)])
def test_a_commit_that_is_stopped_keeps_what_is_staged(repo, struck):
    head = repo.commit("a.py", "Start")
    repo.stage("a.py")
    command = ("commit", "--intent", "Poll", "--constraint", "No webhooks")
    assert repo.lore(*command, env=fault(*struck)).returncode
    assert (repo.head, repo.git("status", "--porcelain")) == (head, "M  a.py")
    assert all("No webhooks" in p.read_text() for p in repo.path.glob(".git/LORE_MESSAGE*"))
    repo.out(*command)
    assert "No webhooks" in repo.out("constraints", "a.py")
