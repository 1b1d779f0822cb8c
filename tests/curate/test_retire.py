"""`retire` withdraws what it names, and nothing else."""

import pytest
from support import full, record

from lore import LoreError, Project

A = full("a")
RULES = ("alpha", "bravo", "charlie")


@pytest.fixture
def ruled(repo):
    repo.commit("a.py", record("a", *(f"Constraint: Rule {rule}" for rule in RULES)))
    return repo


def in_force(repo, *command):
    text = repo.out(*(command or ("brief", "a.py")))
    return [rule for rule in RULES if rule in text]


def test_one_line_goes_from_every_command_and_two_stay(ruled):
    ruled.stage("staged.py")
    ruled.out("retire", f"{A}.2", "--reason", "The limit is gone")
    assert ruled.git("status", "--porcelain") == "A  staged.py"
    assert ruled.git("show", "--format=", "--name-only") == ""
    for command in (
        *("brief a.py", "context a.py", "constraints a.py", "why a.py:1"),
        *("search --text Rule", "--json context a.py", "--json why a.py:1"),
    ):
        assert in_force(ruled, *command.split()) == ["alpha", "charlie"], command
    assert "bravo" not in in_force(ruled, "stale", "--older-than", "1d")
    assert ruled.ids("search", "--text", "bravo") == []
    assert ruled.json("log", "a.py")["results"][-1]["withdrawn"] == [2]


def test_two_branches_merge_to_both_lines_retired(ruled):
    ruled.git("branch", "side")
    ruled.out("retire", f"{A}.1", "--reason", "Gone")
    ruled.git("switch", "-q", "side")
    ruled.out("retire", f"{A}.3", "--reason", "Gone")
    ruled.merge("main")
    assert in_force(ruled) == ["bravo"]


def test_a_whole_atom_with_a_long_reason(ruled):
    ruled.out("retire", ruled.head, "--reason", "It is gone. " * 10)
    assert ruled.git("log", "-1", "--format=%s") == f"Retire {A}"
    assert in_force(ruled) == []
    ruled.out("validate")


def test_refusals_change_nothing(ruled):
    project = Project.open(ruled.path)
    head = project.retire(f"{A}.1", "Gone").hash
    for ref, reason, words in [
        (f"{A}.1", "Again", "already retired"),
        (f"{A}.4", "Gone", "has 3 lines"),
        (full("b"), "Gone", full("b")),
        (A, " ", "empty"),
    ]:
        with pytest.raises(LoreError, match=words):
            project.retire(ref, reason)
    assert ruled.head == head


def test_the_same_words_elsewhere_are_pointed_out(ruled):
    ruled.commit("a.py", record("b", "Constraint: Rule alpha"))
    assert f"{full('b')}.1" in ruled.lore("retire", f"{A}.1", "--reason", "Gone").stderr


def test_a_retirement_counts_as_no_decision(repo):
    repo.commit("a", record("aaaa0001", "Constraint: one", "Constraint: two"))
    repo.commit("b", record("aaaa0002", "Constraint: three"))
    repo.commit("b", record("aaaa0003", "Supersedes: aaaa0002"))
    repo.out("retire", "aaaa0001.1", "--reason", "It is done")
    assert repo.json()["decisions"] == repo.json("report")["counts"]["decisions"] == 2
    assert "2 active decisions" in repo.out("stale")
