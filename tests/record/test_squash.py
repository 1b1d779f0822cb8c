"""`squash` keeps what a branch decided, and revives nothing."""

import pytest
from support import full, record

from lore import LoreError, Project


@pytest.fixture
def branch(repo):
    repo.commit("old.py", record("a", "Constraint: Old one", "Constraint: Old two"))
    repo.git("switch", "-qc", "side")
    return repo


def rules(repo, *paths):
    atoms = [a for a in Project.open(repo.path).log(*paths).atoms if a.status == "active"]
    return sorted(line.text for atom in atoms for line in atom.guidance if not line.withdrawn)


def land(repo):
    """Squash-merge from main, and check that the same rules are in force as on the branch."""
    before = rules(repo)
    repo.git("switch", "-q", "main")
    text = repo.out("squash", "main..side")
    repo.git("merge", "-q", "--squash", "side")
    repo.commit([], text)
    repo.git("branch", "-qD", "side")
    assert rules(repo) == before
    return text


def test_the_union_with_the_most_cautious_levels(branch):
    first = ("Confidence: low", "Scope-risk: narrow", "Reversibility: irreversible", "Ticket: X-1")
    second = ("Confidence: high", "Scope-risk: wide", "Reversibility: clean")
    branch.commit("b.py", record("b", "Constraint: B", *first, f"Depends-on: {full('a')}"))
    branch.commit("c.py", record("c", "Constraint: C", *second, f"Related: {full('b')}"))
    land(branch)
    assert branch.git("log", "-1", "--format=%(trailers)").split("\n")[1:] == [
        *("Constraint: B", "Constraint: C", "Confidence: low", "Scope-risk: wide"),
        *("Reversibility: irreversible", f"Depends-on: {full('a')}"),
        *(f"Squashes: {full('b')}", f"Squashes: {full('c')}", "Ticket: X-1"),
    ]
    assert "Decide c" in branch.out("trace", full("b"))
    refusal = branch.lore("commit", "--allow-empty", "--intent", "x", "--supersedes", full("b"))
    assert refusal.returncode == 1 and "lore retire" in refusal.stderr


def test_what_the_range_withdrew_of_its_own_is_left_out(branch):
    branch.commit("b.py", record("b", "Constraint: Gone B"))
    branch.commit("c.py", record("c", "Constraint: Gone C", "Constraint: Kept"))
    branch.commit([], record("d", f"Supersedes: {full('b')}", f"Retires: {full('c')}.1"))
    branch.revert(branch.commit("e.py", record("e", "Constraint: Gone E")))
    assert "Gone" not in land(branch)
    assert rules(branch) == ["Kept", "Old one", "Old two"]


@pytest.mark.parametrize(
    ("link", "left"),
    [(f"Supersedes: {full('a')}", []), (f"Retires: {full('a')}.1", ["Old two"])],
)
def test_a_withdrawal_outlives_the_atom_that_made_it(branch, link, left):
    branch.commit("b.py", record("b", "Constraint: B", link))
    branch.commit("c.py", record("c", f"Supersedes: {full('b')}"))
    land(branch)
    assert rules(branch) == left


def test_a_reverted_withdrawal_is_not_carried(branch):
    branch.revert(branch.commit("b.py", record("b", f"Supersedes: {full('a')}")))
    branch.commit("c.py", record("c", "Constraint: C"))
    assert "Supersedes" not in land(branch)


@pytest.mark.parametrize("with_record", [True, False])
def test_a_revert_of_an_older_commit_is_carried(branch, with_record):
    branch.revert("main")
    branch.commit("b.py", record("b", "Constraint: B") if with_record else "Plain")
    land(branch)
    assert rules(branch) == ["B"] * with_record


def test_a_revert_of_a_revert_is_not_carried(branch):
    branch.revert(branch.revert("main"))
    branch.commit("b.py", record("b", "Constraint: B"))
    assert "reverts" not in land(branch)


def test_what_main_withdrew_before_it_was_merged_in_stays_withdrawn(branch):
    branch.commit("b.py", record("b", "Constraint: B"))
    branch.git("switch", "-q", "main")
    branch.commit([], record("c", f"Retires: {full('a')}.1"))
    branch.git("switch", "-q", "side")
    branch.merge("main")
    land(branch)


def test_applies_to_brings_the_other_atoms_files(branch):
    branch.commit("b.py", record("b", "Constraint: B"))
    branch.rename("b.py", "src/b.py")
    branch.commit([], record("c", "Constraint: C", "Applies-to: old.py"))
    land(branch)
    assert "B" in rules(branch, "src/b.py")
    assert "C" in rules(branch, "old.py")


def test_intent_body_and_refusals(branch):
    project = Project.open(branch.path)
    branch.commit("b.py", "Plain")
    for revisions, words in [("main..side", "no record"), ("side", "no range")]:
        with pytest.raises(LoreError, match=words):
            project.squash(revisions)
    branch.commit("b.py", record("b", "Constraint: B"))
    done = branch.json("squash", "main..", "--intent", "Why", "--body", "More")
    assert done["message"].startswith(f"Why\n\nMore\n\nLore-id: {done['lore_id']}\n")
