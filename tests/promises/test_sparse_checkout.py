"""What is tracked but not checked out still exists."""

import json
import re
import shlex
import shutil

import pytest
from support import Repo

RULES = ".lore/_global/CONVENTIONS.md"
PROJECT = {
    RULES: "- [CONV-1] Log, never print; see `api/b.py`. #added:2999-01-01 #forbid:`print($$$)`\n",
    ".lore/scopes/api/CONVENTIONS.md": "- [CONV-2] No eval. #forbid:`eval($$$)`\n",
    ".lore/.config.json": '{"mirror_targets": [".github/copilot-instructions.md"]}\n',
    ".github/copilot-instructions.md": "Our notes.\n",
    ".claude/settings.json": '{"model": "ours"}\n',
    "web/a.py": "x = 1\n",
    "api/b.py": "y = 1\n",
}
WAYS = {
    "cone": ("--cone", "web"),
    "sparse index": ("--cone", "--sparse-index", "web"),
    "patterns": ("--no-cone", "/web/"),
    "part of the bank": ("--no-cone", "/web/", "/.lore/", "!/.lore/_global/"),
}


def violations(repo, *command):
    found = json.loads(repo.lore(*command, "--json").stdout)["violations"]
    return [(each["file"], each["id"]) for each in found]


@pytest.mark.parametrize("way", WAYS)
def test_readers_see_it_and_a_writer_names_the_way_out(repo, way):
    repo.commit(PROJECT, "Start")
    repo.git("switch", "-qc", "topic")
    repo.commit({"api/b.py": "print(y)\neval(y)\n"}, "Debug")
    findings = repo.json("audit")["findings"]
    shutil.rmtree(repo.path / ".lore/audit")
    repo.git("sparse-checkout", "set", *WAYS[way])

    assert "never print" in repo.out("brief", "web/a.py")
    both = [("api/b.py", "CONV-1"), ("api/b.py", "CONV-2")]
    assert violations(repo, "review", "main") == violations(repo, "check", "--all") == both
    refused = repo.lore("add", "Never sleep in a request", "--layer", "conv")
    assert refused.returncode == 1 and not repo.git("status", "--porcelain")
    assert repo.json("audit")["findings"] == findings

    repo.run(*shlex.split(re.search("`(git sparse-checkout add .*?)`", refused.stderr)[1]))
    repo.out("add", "Never sleep in a request", "--layer", "conv")
    repo.commit([], "Add a rule")
    assert re.search("(?s)never print.*Never sleep", repo.git("show", f"HEAD:{RULES}"))


def test_no_writer_replaces_a_file_that_is_left_out(repo):
    repo.commit(PROJECT, "Start")
    repo.git("sparse-checkout", "set", "--cone", "web")
    for command in (
        "verify CONV-1",
        "retire CONV-1 --reason Outdated",
        "add Cache --scope web",
        "compress",
        "init --force --yes",
        "mirror --takeover",
        "setup claude",
    ):
        result = repo.lore(*command.split())
        assert result.returncode and "git sparse-checkout add" in result.stderr, command
        assert sorted(path.name for path in repo.path.iterdir()) == [".git", "web"], command
    assert "git sparse-checkout add .lore" in repo.lore("audit").stderr


def test_the_configs_are_read_in_a_linked_work_tree(repo, tmp_path):
    repo.commit(PROJECT | {".lore/.config.json": '{"schema_version": 99}\n'}, "Start")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.git("sparse-checkout", "set", "--cone", "web")
    assert "99" in linked.lore("list").stderr
    linked.git("merge", "-q", repo.commit({".lore/config.toml": "[broken\n"}, "Break"))
    assert "config.toml" in linked.lore("log").stderr


def test_a_bank_that_a_partial_clone_lacks_fails_the_gate(repo, tmp_path):
    repo.commit(PROJECT, "Start")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--sparse", "--filter=blob:none", repo.path.as_uri(), tmp_path / "thin")
    result = Repo(tmp_path / "thin").lore("check", "--all")
    assert result.returncode == 1 and "git sparse-checkout add .lore" in result.stderr


def test_only_a_sparse_checkout_asks_git_what_was_left_out(repo, tmp_path):
    def asks(name):
        repo.out("brief", "web/a.py", env={"GIT_TRACE": str(tmp_path / name)})
        return "-- .lore" in (tmp_path / name).read_text()

    repo.commit(PROJECT, "Start")
    repo.git("sparse-checkout", "set", "--cone", "web")
    repo.out("brief", "web/a.py")
    assert asks("sparse")
    repo.git("sparse-checkout", "disable")
    repo.out("brief", "web/a.py")
    assert not asks("whole")
