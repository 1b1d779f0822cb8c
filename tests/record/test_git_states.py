"""Every command that commits, in every state in which git can be left."""

import os
import shlex
import shutil
import subprocess

import pytest
from filelock import FileLock
from support import LORE, Repo, full, record

from lore import Project
from lore.errors import LoreError

# `side` changes f and then adds g. Main adds h and then changes f twice, so f conflicts.
RESOLVE = "; echo both > f; git add f"
EDITING = "GIT_SEQUENCE_EDITOR='sed -i.bak {}' git rebase -i HEAD~{}"
ON_SIDE = "git switch -q side; "
# How to get there, what `commit` must leave active and reverted (None if it refuses), and the end.
STATES = {
    "merge": ("git merge --no-commit -X ours side", "bc", "", ""),
    "merge resolved": ("git merge side" + RESOLVE, "bc", "", ""),
    "merge with a record": (
        "git merge --no-commit -X ours side -m 'Join\n\nLore-id: 00000009'",
        "9bc",
        "",
        "",
    ),
    "squash": ("git merge --squash -X ours side", "bc", "", ""),
    "squash resolved": ("git merge --squash side" + RESOLVE, "bc", "", ""),
    "squash and revert": ("git merge --squash -X ours side; git revert -n HEAD~2", "bc", "d", ""),
    "revert -n": ("git revert -n HEAD~2", "", "d", ""),
    "revert resolved": ("git revert HEAD~1" + RESOLVE, "", "e", ""),
    "reverts": ("git revert HEAD~1 HEAD~2" + RESOLVE, "", "de", "git revert --continue"),
    "pick -n": ("git cherry-pick -n side", "c", "", ""),
    "pick resolved": ("git cherry-pick -x side~1" + RESOLVE, "b", "", ""),
    "pick, scissors": (
        "git -c core.commentChar=';' cherry-pick --cleanup=scissors side~1" + RESOLVE,
        "b",
        "",
        "",
    ),
    "picks": ("git cherry-pick ..side" + RESOLVE, "bc", "", "git cherry-pick --continue"),
    "rebase resolved": (ON_SIDE + "git rebase main" + RESOLVE, "bc", "", "git rebase --continue"),
    "rebase fixup": (EDITING.format("-e 2d -e 3s/pick/fixup/", 3) + RESOLVE, None, "", ""),
    "rebase --apply": (ON_SIDE + "git rebase --apply main" + RESOLVE, None, "", ""),
    "am": ("git format-patch --stdout ..side | git am -3" + RESOLVE, None, "", ""),
    "bisect": ("git bisect start HEAD HEAD~3; echo 1 > n; git add n", None, "", ""),
    "merge conflict": ("git merge side", None, "", ""),
    "squash conflict": ("git merge --squash side", None, "", ""),
    "revert conflict": ("git revert HEAD~1", None, "", ""),
    "pick conflict": ("git cherry-pick side~1", None, "", ""),
    "rebase conflict": (ON_SIDE + "git rebase main", None, "", ""),
    "stash conflict": ("echo 1 > f; git stash; git switch -q side; git stash pop", None, "", ""),
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return tmp_path_factory.mktemp("template") / "project"


@pytest.fixture
def forked(template, tmp_path):
    if not template.exists():
        repo = Repo.create(template)
        repo.commit("f", record("a", "Constraint: First"))
        repo.git("switch", "-qc", "side")
        repo.commit("f", record("b", "Constraint: Second"), "--author", "Side <side@example.com>")
        repo.commit("g", record("c", "Constraint: Third"))
        repo.git("switch", "-q", "main")
        repo.commit("h", record("d", "Constraint: Fourth"))
        repo.commit("f", record("e", "Constraint: Fifth"))
        repo.commit("f", "Change f again")
    repo = Repo(shutil.copytree(template, tmp_path / "project"))
    repo.clock += 3600
    repo.git("status")
    return repo


def git_state(repo):
    folder = repo.path / ".git"
    names = ("*HEAD", "*_MSG", "BISECT*", "sequencer/*", "rebase-*/*", "refs/heads/*")
    files = {path: path.read_bytes() for name in names for path in folder.glob(name)}
    return files, repo.git("ls-files", "--stage")


def assert_refused(repo, write):
    before = git_state(repo)
    with pytest.raises(LoreError, match=r"nothing was committed.*; .*(`git |commit it)"):
        write()
    assert git_state(repo) == before


def statuses(repo):
    return {a.lore_id.lstrip("0"): a.status for a in Project.open(repo.path).log().atoms}


def hook(repo, name, script):
    repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    (repo.path / ".git/hooks" / name).chmod(0o755)


@pytest.mark.parametrize("state", STATES)
def test_an_operation_is_carried_through_or_left_alone(forked, state):
    script, active, reverted, ending = STATES[state]
    forked.run("sh", "-c", script)
    project = Project.open(forked.path)
    assert_refused(forked, lambda: project.retire(full("a"), "Gone"))
    assert_refused(forked, lambda: project.commit("Reworded", amend=True))
    if active is None:
        assert_refused(forked, lambda: project.commit("Mine"))
        return
    done = project.commit("Mine", trailers={"Directive": "Own line"})
    assert forked.git("log", "-1", "--format=%(trailers)").endswith("Directive: Own line")
    assert not [issue for verdict in project.validate().results for issue in verdict.issues]
    assert "Conflicts" not in done.message
    if state == "pick resolved":
        assert forked.git("log", "-1", "--format=%an") == "Side"
    if not ending:
        project.commit("Reworded", body="New words.", amend=True)
    assert forked.run("sh", "-c", ending).returncode == 0
    assert forked.git("status").endswith("working tree clean")
    expected = dict.fromkeys([*"ade", *active, done.lore_id.lstrip("0")], "active")
    assert statuses(forked) == expected | dict.fromkeys(reverted, "reverted")
    (own,) = project.search("Own line").atoms
    assert [line.text for line in own.guidance] == ["Own line"]


@pytest.mark.parametrize("edit", ["1s/pick/edit/", "1s/$/\\\\nbreak/"])
def test_a_paused_rebase_takes_commits_and_amendments_but_no_retirement(forked, edit):
    forked.run("sh", "-c", EDITING.format(edit, 2))
    project = Project.open(forked.path)
    assert_refused(forked, lambda: project.retire(full("a"), "Gone"))
    assert project.commit("Reworded", amend=True).lore_id == full("e")
    forked.stage("new")
    done = project.commit("Mine")
    forked.git("rebase", "--continue")
    assert not done.warnings
    assert set(statuses(forked)) == {*"ade", done.lore_id.lstrip("0")}


def test_the_command_and_the_mcp_tools_leave_a_pending_revert_alone(forked):
    from lore.mcp.writers import Writers

    tools = Writers(str(forked.path))
    name = tools.retire(full("a"), "Gone").structured_content["proposal"]
    forked.git("revert", "-n", "HEAD~2")
    assert_refused(forked, lambda: tools.apply(name, "accept all"))
    assert_refused(forked, lambda: tools.retire(full("e"), "Gone"))
    assert_refused(forked, lambda: tools.commit("Reworded", amend=True))
    assert "git revert --continue" in forked.lore("commit", "--amend", "--no-edit").stderr
    tools.commit(trailers={"Rejected": "Having h | it broke"})
    assert forked.git("log", "-1", "--format=%B").startswith('Revert "Decide d"\n\nThis reverts')
    tools.apply(name, "accept all")
    assert [statuses(forked)[each] for each in "ad"] == ["superseded", "reverted"]


def test_a_reworded_revert_still_withdraws_after_a_rebase(forked):
    forked.revert("HEAD~2")
    Project.open(forked.path).commit("Drop h", body="It broke.", amend=True)
    forked.git("rebase", "-q", "-X", "theirs", "side")
    assert statuses(forked)["d"] == "reverted"


def test_unborn_and_detached_heads(forked):
    project = Project.open(forked.path)
    forked.git("switch", "-q", "--detach")
    done = project.retire(full("a"), "Gone")
    assert done.hash == forked.head and "on no branch" in done.warnings[0]
    forked.git("switch", "-q", "--orphan", "fresh")
    forked.git("cherry-pick", "-n", "side")
    assert project.commit("Begin again").hash == forked.head
    assert statuses(forked)["c"] == "active"


def start_held_commit(repo, monkeypatch):
    """Start a commit that stays in its commit-msg hook until this process asks for the lock."""
    entered, go = repo.path / ".git/entered", repo.path / ".git/go"
    os.mkfifo(entered)
    os.mkfifo(go)
    hook(repo, "commit-msg", 'rm "$0"; echo > .git/entered; read word < .git/go')
    command = [LORE, "commit", "--allow-empty", "--intent", "One", "--tested", "One"]
    process = subprocess.Popen(command, cwd=repo.path, stdout=-1, stderr=-1, text=True)
    entered.read_text()
    acquire = FileLock.acquire

    def release_the_hook_and_acquire(lock, *args, **options):
        if lock.lock_file.endswith("lore-commit.lock"):
            go.write_text("go\n")
        return acquire(lock, *args, **options)

    monkeypatch.setattr(FileLock, "acquire", release_the_hook_and_acquire)
    return process


def test_overlapping_commits_each_keep_their_own_record(forked, monkeypatch):
    first = start_held_commit(forked, monkeypatch)
    second = Project.open(forked.path).commit("Two", allow_empty=True)
    assert forked.git("rev-parse", "--short=7", "HEAD~") in first.communicate()[0]
    assert forked.git("log", "-2", "--format=%s").split() == ["Two", "One"]
    assert second.hash == forked.head


def test_an_amendment_does_not_overwrite_a_commit_that_it_waited_for(forked, monkeypatch):
    first = start_held_commit(forked, monkeypatch)
    with pytest.raises(LoreError, match="another commit landed"):
        Project.open(forked.path).commit("Two", amend=True)
    first.communicate()
    assert forked.git("log", "-1", "--format=%s") == "One"


def test_a_record_that_plain_git_overwrote_is_saved_and_reported(forked):
    # This is what a second `git commit` does to the message file while the first is in a hook.
    hook(forked, "commit-msg", 'echo "Another message" > "$1"')
    result = forked.lore("commit", "--allow-empty", "--intent", "Keep me")
    assert result.returncode == 2 and "does not hold the record" in result.stderr
    (saved,) = forked.path.glob(".git/LORE_MESSAGE*")
    assert saved.read_text().startswith("Keep me")


@pytest.mark.parametrize("program", ["git", shlex.quote(LORE)])
def test_the_hash_is_that_of_our_commit_when_a_hook_commits_too(forked, program):
    hook(forked, "post-commit", f'rm "$0"; {program} commit --allow-empty -m Later </dev/null')
    assert Project.open(forked.path).retire(full("a"), "Gone").hash == forked.git("rev-parse", "@~")
    hook(forked, "post-commit", f'rm "$0"; {program} commit --allow-empty -m Later </dev/null')
    forked.stage("new")
    assert forked.json("commit", "--amend", "--no-edit")["hash"] == forked.git("rev-parse", "@~")


@pytest.mark.parametrize("command", [("rebase", "main", "topic"), ("cherry-pick", "-x", "topic")])
def test_a_picked_commit_keeps_its_author_and_its_message(repo, command):
    repo.commit({"a.py": "a = 1\n"}, "Start")
    repo.git("switch", "-qc", "topic")
    message = "Raise a\n\nOne was too low.\n\nSigned-off-by: Other <other@example.com>\n"
    repo.commit({"a.py": "a = 2\n"}, message, "--author=Other <other@example.com>")
    repo.git("switch", "-q", "main")
    repo.commit({"a.py": "a = 3\n"}, "Raise it further")
    assert repo.run("git", *command).returncode == 1
    repo.stage("a.py")
    repo.out("commit", "--constraint", "Keep a above one")
    made = repo.git("log", "-1", "--format=%an%n%B")
    assert made.startswith("Other\nRaise a\n\nOne was too low.")
    assert "Signed-off-by: Other" in made and "Constraint: Keep a above one" in made
    assert ("cherry picked from" in made) == ("-x" in command)
