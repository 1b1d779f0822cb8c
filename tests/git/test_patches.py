"""The patches that are read from git rebuild the files, whatever the user's settings."""

import random

import pytest

from lore.git.diff import commit_patches, working_patches
from lore.memory.session import Session

NAMES = ["a.py", "b/with space.py", "é長.py", 'quo"te é.py', "tab\there", "back\\slash"]
LINES = ["x", "y", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "f" * 40]
LINES += ["\\ No newline at end of file", "cr\r", "a\rb", "\f", "é\u2028"]
SETTINGS = """\
[color]\nui = always\n[core]\nquotePath = false\nabbrev = 5
[diff]\nnoprefix = true\nmnemonicPrefix = true\ncontext = 9\ninterHunkContext = 9
external = false\nalgorithm = patience\nrelative = true\nsuppressBlankEmpty = true
[diff "shout"]\ntextconv = false\n[log]\nshowSignature = true\n[format]\npretty = oneline
"""


def applied(files, patches):
    result = dict(files)
    for patch in patches:
        lines = list(result.pop(patch.old_path, []))
        for start, removed, added, _ in reversed(patch.hunks()):
            at = start - bool(removed)
            assert lines[at : at + len(removed)] == removed
            lines[at : at + len(removed)] = added
        result[patch.path] = lines
    return result


@pytest.mark.parametrize("seed", range(4))
def test_the_hunks_turn_each_version_into_the_next(repo, monkeypatch, seed):
    rng, files = random.Random(seed), {}
    if seed % 2:
        repo.write(".git/config", repo.read(".git/config") + SETTINGS)
        repo.write(".git/info/attributes", "* diff=shout\n")
        monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=4")
    repo.commit([], "Start")
    opened = Session(str(repo.path)).repo
    for _ in range(5):
        before = dict(files)
        for name in rng.sample(NAMES, 4):
            lines = files[name] = list(files.get(name, []))
            for _ in range(3):
                at = rng.randint(0, len(lines))
                lines[at : at + rng.randint(0, 2)] = rng.choices(LINES, k=rng.randint(1, 4))
            repo.write(name, "".join(f"{line}\n" for line in lines))
        repo.git("add", "-A")
        assert applied(before, working_patches(opened, "HEAD")) == files
        commit = repo.commit([], "Edit")
        assert applied(before, commit_patches(opened, [commit])[commit]) == files


def test_a_name_that_is_not_utf_8_is_read(repo):
    commit = repo.commit({"caf\udce9.py": "x", "plain.py": "y"}, "Start")
    patches = commit_patches(Session(str(repo.path)).repo, [commit])[commit]
    assert [patch.hunks()[0].added for patch in patches] == [["x"], ["y"]]
