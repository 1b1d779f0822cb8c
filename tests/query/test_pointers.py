"""An empty answer names a command that has one, or none at all."""

import re
import shlex

import pytest


@pytest.fixture
def plain(repo):
    repo.commit({"src/a.py": "x = 1\n", "lib/b.py": "y = 1\n"}, "Start")
    why = "Pin the flush interval\n\nThe quartzdb driver drops writes when it is flushed too often."
    repo.commit({"src/a.py": "flush_interval = seconds(30)\n"}, why)
    repo.commit({"src/AGENTS.md": "- Never flush by hand in `src/a.py`.\n"}, "Add a rule")
    repo.commit({"src/a.py": "flush_interval = adaptive(30)\n"}, "Adapt the interval to the load")
    repo.revert("HEAD")
    return repo


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("search quartzdb", "Pin the flush interval"),
        ("search artzd", "Pin the flush interval"),
        ("query artzd", "Pin the flush interval"),
        ("context src/a.py", "Never flush"),
        ("rejected src/a.py", "Adapt the interval"),
        ("context lib/b.py", "Start"),
        ("context lib", "Start"),
    ],
)
def test_the_named_command_has_the_answer(plain, command, answer):
    ((program, *args),) = map(shlex.split, re.findall("`(.+)`", plain.out(*command.split())))
    assert answer in (plain.git if program == "git" else plain.out)(*args)


def test_no_command_is_named_that_would_find_nothing(plain):
    for command in (
        *("search zeppelin", "query zeppelin", "rejected lib/b.py", "context new.py"),
        *("trace abcdef12", "verify CONV-1"),
    ):
        result = plain.lore(*command.split())
        assert "`" not in result.stdout + result.stderr, command
