"""An agent's sandbox may leave the work tree writable and the git directory not."""

import os

import pytest
from support import LORE, record

_MOUNT = 'mount --bind .git .git && mount -o remount,ro,bind .git && exec "$@"'
_CHMOD = 'chmod -R a-w .git; "$@"; status=$?; chmod -R u+w .git; exit $status'


def test_readers_and_add_work_and_other_writers_name_the_sandbox(repo):
    # Root ignores modes, so it gets a mount that only the one command sees.
    shell = ["unshare", "-m", "sh", "-c", _MOUNT] if os.geteuid() == 0 else ["sh", "-c", _CHMOD]
    if repo.run(*shell, "sh", "true").returncode:
        pytest.xfail("root may not mount here, so nothing can be made read-only")
    repo.commit("a.py", record("a1b2c3d4", "Constraint: Ten a second"))
    assert "Ten a second" in repo.run(*shell, "sh", LORE, "brief", "a.py").stdout
    for words in (
        ["sync"],
        ["commit", "-m", "Note it", "--allow-empty"],
        ["hooks", "install"],
    ):
        done = repo.run(*shell, "sh", LORE, *words)
        assert done.returncode and "outside the sandbox" in done.stderr, done.stderr
    assert repo.git("status", "--short") == ""
    done = repo.run(*shell, "sh", LORE, "add", "Never print", "--forbid", "print($$$)")
    assert done.returncode == 0, done.stderr
    assert "Never print" in repo.out("list") and repo.git("status", "--short") == "?? .lore/"
