"""Random git operations and lore's writers lose no record, entry or staged change.

The oracle knows nothing of lore's formats. Every rule and entry carries a word of its own, such as
`rule7x`, and the oracle looks for those words in what plain git prints and in the raw files.
Set LORE_TEST_SEEDS to try more sequences.
"""

import os
import random
import re
from typing import NamedTuple

import pytest
from support import Repo

from lore import Project
from lore.errors import GitError, LoreError

SEEDS = range(int(os.environ.get("LORE_TEST_SEEDS", "5")))
STEPS = 45
BRANCHES = ("main", "left", "right")
# The file that shows an operation, and the git command that continues or aborts it.
OPERATIONS = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
    "SQUASH_MSG": "commit",
    "MERGE_MSG": "commit",
    "BISECT_START": "bisect",
}


def rules_in(text):
    return set(re.findall(r"rule\d+x", text))


def memory_in(text):
    return rules_in(text) | set(re.findall(r"This reverts commit \w+|Supersedes: \w+", text))


class Snapshot(NamedTuple):
    head: str
    messages: dict
    prepared: str
    operations: list
    staged: str
    files: dict

    @property
    def history(self):
        return "\n".join(self.messages.values())

    @property
    def entries(self):
        bank = (text for name, text in self.files.items() if name.startswith(".lore/"))
        return set(re.findall(r"entry\d+x", "\n".join(bank)))

    @property
    def work(self):
        return {name: text for name, text in self.files.items() if not name.startswith(".lore/")}


class Story:
    def __init__(self, repo, seed):
        self.repo, self.random, self.count = repo, random.Random(seed), 0
        self.project = Project.open(repo.path)
        repo.commit({"common": "start\n"}, "Start")
        self.project.add("The entry0x holds", layer="conv")
        repo.commit([], "Add the bank")
        for branch in BRANCHES[1:]:
            repo.git("branch", branch)
        for branch in BRANCHES * 2:
            repo.git("switch", "-q", branch)
            self.git_commit()
        self.now = self.snapshot()

    def git(self, *args, **options):
        """Git may refuse or stop at a conflict. Both are part of the story."""
        print("git", *args)
        return self.repo.run("git", *args, **options).stdout

    def snapshot(self):
        root = self.repo.path
        log = self.repo.git("log", "-z", "--format=%H%n%B").split("\0")
        messages = dict(each.split("\n", 1) for each in log if each)
        prepared = "".join(path.read_text() for path in root.glob(".git/[SM]*_MSG"))
        operations = [name for name in OPERATIONS if (root / ".git" / name).exists()]
        paths = [*root.glob("[!.]*"), *root.glob(".lore/**/*.md")]
        files = {path.relative_to(root).as_posix(): path.read_text() for path in paths}
        staged = self.repo.git("ls-files", "--stage")
        return Snapshot(next(iter(messages)), messages, prepared, operations, staged, files)

    def word(self, kind):
        self.count += 1
        return f"{kind}{self.count}x"

    def sentence(self, word):
        return f"Keep {word}" + " for a rather long time" * self.random.choice([0, 0, 6])

    def stage(self):
        self.repo.write(self.word("note"), f"{self.count}\n")
        if self.random.random() < 0.5:
            self.repo.write("common", f"{self.count}\n")
        self.git("add", "-A")

    def git_commit(self):
        """The file named after the rule shows later where its record has to be."""
        word = self.word("rule")
        self.repo.write(word, word)
        self.stage()
        written_id = self.random.choice(["", f"Lore-id: {self.count:08x}\n"])
        message = f"Change {self.count}\n\n{written_id}Constraint: {self.sentence(word)}"
        self.git("commit", "-m", message)

    def some_commits(self, revisions, most):
        # Undoing a revert elsewhere would bring a rule's file back where its record never was.
        found = self.repo.git(
            "rev-list", "--no-merges", "--grep=everts commit", "--grep=^Start", "--grep=^Add the",
            "--invert-grep", revisions,
        ).split()  # fmt: skip
        return self.random.sample(found, min(len(found), self.random.randint(1, most)))

    def start_something(self):
        choose, other = self.random.choice, self.random.choice(BRANCHES)
        patches = ["format-patch", "--stdout", f"..{other}"]
        pause = {"GIT_SEQUENCE_EDITOR": "sed -i.bak 1s/^pick/edit/"}
        choose(
            [
                self.git_commit,
                self.stage,
                lambda: self.git("switch", other),
                lambda: self.git("switch", other),
                lambda: self.git("merge", choose(["--no-commit", "--no-edit"]), "--no-ff", other),
                lambda: self.git("merge", "--squash", other),
                lambda: self.git("merge", "--squash", other),
                lambda: self.git("revert", "-n", *self.some_commits("HEAD", 1)),
                lambda: self.git("revert", "--no-edit", *self.some_commits("HEAD", 2)),
                lambda: self.git("cherry-pick", "-n", *self.some_commits(f"..{other}", 1)),
                lambda: self.git("cherry-pick", *self.some_commits(f"..{other}", 2)),
                lambda: self.git("rebase", choose(["--merge", "--apply"]), other),
                lambda: self.git("rebase", "-i", other, env=pause),
                lambda: self.git("am", "-3", stdin=self.git(*patches)),
                lambda: self.git("bisect", "start", "HEAD", "HEAD~3"),
                lambda: self.git("stash", choose(["push", "pop"])),
            ]
        )()

    def go_on(self):
        command = OPERATIONS[self.now.operations[0]]
        choice = self.random.choice(["resolve", "resolve", "continue", "continue", "abort"])
        if command == "bisect":
            self.git("reset", "--hard")
            self.git("bisect", "reset")
        elif choice == "abort":
            self.git("reset", "--hard")
            self.git(*(["status"] if command == "commit" else [command, "--abort"]))
        else:
            self.git("add", "-A")
            if choice == "continue":
                self.git(command, "--no-edit" if command == "commit" else "--continue")

    def lore_commit(self):
        word, amend = self.word("rule"), self.random.random() < 0.25
        # An amendment replaces the keys that it is given, so it gets one that nothing else uses.
        trailers = {"Tested": "Unit"} if amend else {"Directive": self.sentence(word)}
        done = self.project.commit(
            f"Step {self.count}", body="Words.", trailers=trailers, amend=amend, allow_empty=True
        )
        assert done.hash == self.repo.head
        assert amend or word in self.repo.git("log", "-1", "--format=%(trailers)")
        assert not self.repo.git("diff", "--cached", "--name-only")
        is_rebasing = "rebase-merge" in self.now.operations
        assert is_rebasing or self.repo.git("for-each-ref", "--contains=HEAD", "refs/heads")

    def lore_retire(self):
        active = [a for a in self.project.log().atoms if a.status == "active" and a.guidance]
        if active:
            active.sort(key=lambda atom: atom.guidance[0].text)
            self.project.retire(self.random.choice(active).lore_id, "It is over")
            assert not self.now.operations
            assert not self.repo.git("diff", "--name-only", "HEAD~", "HEAD")

    def lore_edit_bank(self):
        word = self.word("entry")
        text = f"The {word} {self.random.getrandbits(64):x} {self.random.getrandbits(64):x} holds"
        known = sorted(entry.id for entry in self.project.entries().entries)
        old = self.random.choice(known or ["CONV-none"])
        choice = self.random.choice(["add", "replace", "verify", "retire", "sync"])
        print(choice)
        if choice == "verify":
            self.project.verify(old)
        elif choice == "retire":
            self.project.retire(old, "It is over")
        elif choice == "sync":
            if self.project.sync({"entries": [{"text": text, "layer": "conv"}]}).pending:
                self.project.sync(reply="accept")
        else:
            self.project.add(text, layer="conv", replaces=old if choice == "replace" else None)
        assert choice in ("verify", "retire") or word in self.snapshot().entries

    def run_lore(self):
        write = self.random.choice([self.lore_commit] * 2 + [self.lore_retire, self.lore_edit_bank])
        print(write.__name__)
        before = self.now
        try:
            write()
        except LoreError as error:
            print("refused:", error)
            assert not isinstance(error, GitError)
            assert self.snapshot() == before
            return
        self.now = after = self.snapshot()
        assert (after.staged, after.work) == (before.staged, before.work)
        assert after.entries >= before.entries
        kept = memory_in(after.history + after.prepared)
        assert kept >= memory_in(before.history + before.prepared)
        if write != self.lore_commit:
            assert (after.operations, after.prepared) == (before.operations, before.prepared)

    def check_history(self):
        now, atoms = self.now, self.project.log().atoms
        recorded = rules_in(now.history)
        assert rules_in(self.repo.git("ls-tree", "--name-only", "HEAD")) <= recorded
        status = {
            word: atom.status
            for atom in atoms
            for line in atom.guidance
            for word in rules_in(line.text)
        }
        assert set(status) == recorded
        reverted = set(re.findall(r"This reverts commit (\w+)", now.history))
        for commit in reverted.intersection(now.messages):
            for word in rules_in(now.messages[commit]):
                # A later copy of a record brings it back.
                assert status[word] != "active" or now.history.count(word) > 1

    def step(self):
        before = self.now
        if self.random.random() < 0.45:
            self.run_lore()
        else:
            (self.go_on if before.operations else self.start_something)()
            self.now = self.snapshot()
        if self.now.head != before.head:
            self.check_history()


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost(tmp_path, seed):
    story = Story(Repo.create(tmp_path / "project"), seed)
    for _ in range(STEPS):
        story.step()
