"""A gate does not pass because it had nothing to judge."""

import json

import pytest
from checking import BANK, FILLER, ID, PRINT, rule
from support import Repo, full, record

GATES = [("check", "--base", "main"), ("review", "main")]
SHARED = {
    "std/.lore/_global/CONVENTIONS.md": f"- [CONV-1] Log it. #paths:lib/** {PRINT}\n",
    ".lore/config.toml": '[shared]\ninclude = ["std"]\n',
    "lib/a.py": FILLER,
}


def broken(repo, *command):
    result = repo.lore(*command, "--json")
    found = json.loads(result.stdout)["broken"]
    assert result.returncode == bool(found)
    return " ".join(found)


@pytest.fixture
def topic(repo):
    rule(repo, f"#paths:lib/** {PRINT}", {"lib/a.py": FILLER, "core/b.py": "b = 1\n"})
    repo.git("switch", "-qc", "topic")
    return repo


@pytest.mark.parametrize(
    "way_on", [("retire", ID, "--reason", "gone"), ("edit", ID, "--paths", "core/**")]
)
def test_a_change_that_empties_a_check_fails_until_the_rule_is_dealt_with(topic, way_on):
    topic.git("rm", "-qr", "lib")
    for gate in [*GATES, ("check", "--staged"), ("check", "--all")]:
        assert f"lore retire {ID}" in broken(topic, *gate)
    topic.out(*way_on)
    assert "git add" in broken(topic, "check", "--staged")
    topic.commit([], "Remove the library")
    assert [broken(topic, *gate) for gate in GATES] == ["", ""]


def test_a_check_that_was_empty_before_blocks_no_other_change(topic):
    topic.git("rm", "-qr", "lib")
    topic.commit([], "Remove the library")
    topic.rename("core/b.py", "core/c.py")
    assert f"{ID} checks nothing" in topic.json("review", "HEAD~1")["warnings"][0]
    assert f"{ID} checks nothing" in broken(topic, "check", "--all")


def test_a_check_that_waits_for_its_files_blocks_nothing(repo):
    rule(repo, f"#paths:later/** {PRINT}", {"lib/a.py": FILLER})
    repo.git("rm", "-qr", "lib")
    assert repo.json("check")["idle"] == repo.json("check", "--all")["idle"] == 1


@pytest.mark.parametrize(
    ("tags", "is_hidden"),
    [
        (f"#paths:core/** {PRINT}", True),
        (f"#paths:lib/**,!lib/a.py {PRINT}", True),
        ("#paths:lib/** #forbid:`exec($$$)`", True),
        (f"{PRINT} #forbid:`exec($$$)`", False),
    ],
)
def test_an_unstaged_edit_does_not_hide_a_staged_check(topic, tags, is_hidden):
    topic.write(BANK, f"- [{ID}] Use the logger. {tags}\n")
    assert (ID in broken(topic, "check", "--staged")) == is_hidden


@pytest.mark.parametrize("file", [".lore/config.toml", "std/.lore/_global/CONVENTIONS.md"])
def test_an_unstaged_edit_does_not_hide_a_shared_check(repo, file):
    repo.commit(SHARED, "Start")
    repo.write(file, "\n")
    assert f"git add {file}" in broken(repo, "check", "--staged")


@pytest.mark.parametrize("is_detached", [False, True])
def test_a_clone_of_the_branch_is_compared_with_main(topic, tmp_path, is_detached):
    topic.commit({"lib/new.py": "print(1)\n"}, "Print")
    topic.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    if is_detached:
        clone.git("switch", "-q", "--detach")
    for command in [("review",), *GATES]:
        assert "lib/new.py" in clone.lore(*command).stdout
    assert "::error file=lib/new.py" in clone.lore("review", "--format", "github").stdout
    clone.write("report.md", "")
    for base in ("topic", "origin/topic", "HEAD", clone.head):
        result = clone.lore("review", base)
        assert result.returncode == 1 and "nothing was reviewed" in result.stderr


def test_uncommitted_work_and_a_new_branch_can_be_reviewed(topic):
    assert topic.json("review")["files"] == []
    topic.git("switch", "-q", "main")
    assert "nothing was reviewed" in topic.lore("review").stderr
    topic.write("lib/new.py", "x = 1\n")
    assert topic.json("review")["files"] == ["lib/new.py"]


@pytest.mark.parametrize("is_on_base", [True, False])
def test_a_squash_that_would_revive_a_rule_is_a_loss(repo, is_on_base):
    repo.commit("a.py", "Start")
    old = record("a", "Constraint: Poll every minute")
    if is_on_base:
        repo.commit("a.py", old)
    repo.git("switch", "-qc", "topic")
    if not is_on_base:
        repo.commit("a.py", old)
    repo.commit("a.py", record("b", f"Supersedes: {full('a')}"))
    result = repo.lore("review", "--fail-on-loss", "--json")
    assert result.returncode == is_on_base
    assert json.loads(result.stdout)["revived"] == ([f"{full('a')}.1"] if is_on_base else [])


def test_list_and_audit_cover_shared_rules_where_they_hold(repo):
    repo.commit(SHARED | {"lib/a.py": FILLER + "print(1)\n"}, "Start")
    repo.rename("lib", "core")
    (listed,) = repo.json("list")
    assert (listed["id"], listed["moved_to"]) == ("std:CONV-1", ["core/**"])
    (finding,) = repo.json("audit")["findings"]
    assert finding["id"] == "std:CONV-1" and "core/a.py:11" in finding["evidence"]
