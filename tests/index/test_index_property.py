"""After any history rewriting, the refreshed index answers like a fresh one."""

import os
import random

import pytest
from support import full, record

from lore import Project
from lore.index import refresh

FILES = ["a.py", "b.py", "pkg/c.py", "pkg/d.py", "lib/e.py"]
BRANCHES = ["main", "one", "two"]


class Story:
    def __init__(self, repo, seed):
        self.repo = repo
        self.random = random.Random(seed)
        self.count = 0
        repo.commit({name: f"{name} starts\n" * 30 for name in FILES[:3]}, "Start")
        for branch in BRANCHES[1:]:
            repo.git("branch", branch)
        # Conflicting lines are both kept, so that most merges, rebases and reverts go through.
        repo.write(".git/info/attributes", "* merge=union\n")

    def message(self):
        self.count += 1
        earlier = full(f"{self.random.randint(1, self.count + 1):x}")
        extra = [f"Supersedes: {earlier}", f"Retires: {earlier}.1", "Applies-to: pkg", "Tested: x"]
        rule = f"Constraint: rule {self.count}"
        atom = record(f"{self.count:x}", rule, self.random.choice(extra))
        return self.random.choice([atom, atom, f"Derive\n\n{rule}", "Plain", "Plain"])

    def some_commit(self):
        return self.random.choice(self.repo.git("rev-list", "-8", "HEAD").split())

    def attempt(self, command, *args):
        if self.repo.run("git", command, *args).returncode:
            self.repo.run("git", command, "--abort")
            self.repo.git("reset", "-q", "--hard")

    def commit(self, *options):
        self.repo.commit(self.random.sample(FILES, 2), self.message(), *options)

    def amend(self):
        self.commit("--amend")

    def rename(self):
        present = [name for name in FILES if (self.repo.path / name).exists()]
        if present:
            old = self.random.choice(present)
            self.repo.git("rm", "-q", "--ignore-unmatch", new := self.other_than(old))
            self.repo.commit([], "Make room")
            self.repo.rename(old, new, self.message())

    def other_than(self, name):
        return self.random.choice([other for other in FILES if other != name])

    def switch(self):
        self.repo.git("switch", "-q", self.random.choice(BRANCHES))

    def reset(self):
        self.repo.git("reset", "-q", "--hard", self.some_commit())

    def merge(self):
        self.attempt("merge", "--no-ff", "-m", self.message(), self.random.choice(BRANCHES))

    def rebase(self):
        self.attempt("rebase", self.random.choice(BRANCHES))

    def revert(self):
        self.attempt("revert", "--no-edit", "-m", "1", self.some_commit())

    def pick(self):
        self.attempt("cherry-pick", "-m", "1", self.random.choice(BRANCHES))

    def step(self):
        # Clocks go wrong, too.
        self.repo.clock += self.random.choice([0, 0, 0, -90_000])
        steps = [self.commit] * 4 + [self.switch, self.merge, self.rename, self.revert] * 2
        self.random.choice([*steps, self.amend, self.reset, self.rebase, self.pick])()


def answers(project):
    found = [project.log(), project.search(), project.brief(), project.stale(drift=1)]
    found.append(project.query("rule 3"))
    for target in (*FILES, "pkg", "*.py"):
        found += [project.context(target), project.brief(target)]
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("LORE_TEST_SEEDS", "3"))))
def test_a_refreshed_index_answers_like_a_fresh_one(repo, seed):
    story = Story(repo, seed)
    project = Project.open(repo.path)
    index, kept = repo.index_file, repo.path.parent / "kept"
    atoms_seen = 0
    for _ in range(25):
        for _ in range(story.random.randint(1, 3)):
            story.step()
        refreshed = answers(project)
        index.replace(kept)
        assert refreshed == answers(project)
        kept.replace(index)
        atoms_seen += len(refreshed[0].atoms)
    assert atoms_seen


@pytest.mark.parametrize("seed", range(2))
def test_a_history_read_in_several_walks_answers_alike(repo, seed, monkeypatch):
    story = Story(repo, seed)
    for _ in range(60):
        story.step()
    project = Project.open(repo.path)
    at_once = answers(project)
    assert len(at_once[0].atoms) > 3
    repo.index_file.unlink()
    monkeypatch.setattr(refresh, "_LONGEST_WALK", 2)
    assert answers(project) == at_once
