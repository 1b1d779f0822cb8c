"""A new check is tried on past commits."""

import json

import pytest
from support import Repo, partial_clone

from lore.check.backtest import backtest
from lore.check.rules import Rule
from lore.git.repo import locate
from lore.sources.bank.entry import Entry, Tag

FLAGS = ("add", "Log, never print", "--forbid", "print($$$)", "--dry-run")


@pytest.fixture
def noisy(repo):
    repo.commit({"a.py": "x = 1\n"}, "Start")
    commit = repo.commit({"a.py": "x = 1\nprint(x)\nprint(2)\n"}, "Show")
    repo.commit({"a.py": "x = 1\n# print(x)\n"}, "Be quiet")
    return commit


def test_every_way_to_give_a_check_shows_the_trial(repo, noisy):
    stop = {"commit": noisy, "file": "a.py", "line": 2, "text": "print(x)"}
    expected = {"commits": 3, "stopped": [stop], "cut_short": None}
    assert repo.json(*FLAGS)["backtest"] == expected
    assert f"stopped 1 of the last 3 commits.\n  {noisy[:7]} a.py:2 print(x)" in repo.out(*FLAGS)
    assert repo.git("status", "--porcelain") == ""
    given = json.dumps({"entries": [{"text": "Log", "forbid": "print($$$)", "advisory": True}]})
    assert repo.json("sync", "--from", "-", stdin=given)["items"][0]["backtest"] == expected
    item = repo.json("sync", "--reply", "accept all")["items"][0]
    assert item["backtest"] == expected
    assert "#advisory" in repo.read(f".lore/{item['file']}")
    assert repo.json("edit", item["id"], "--paths", "*.py")["backtest"] == expected


@pytest.mark.parametrize(
    ("flag", "value", "name", "before", "after"),
    [
        (
            "--forbid",
            "run($$$, shell=True)",
            "a.py",
            "run(\n a,\n)\n",
            "run(\n a,\n shell=True,\n)\n",
        ),
        ("--forbid-text", "^TODO", "naïve b.txt", "a\r\n", "a\r\nTODO\r\n"),
        ("--forbid-import", "requests", "a.py", "import os\n", "import os\nimport requests\n"),
        ("--forbid-dep", "Python_Dateutil", "requirements.txt", "a\n", "a\npython-dateutil\n"),
    ],
)
def test_each_kind_of_check(repo, flag, value, name, before, after):
    repo.commit({name: before}, "Start")
    commit = repo.commit({name: after}, "Break it")
    stopped = repo.json("add", "Never", flag, value, "--dry-run")["backtest"]["stopped"]
    assert [(each["commit"], each["file"]) for each in stopped] == [(commit, name)]


def test_a_clone_that_lacks_history_says_how_far_it_got(repo, noisy, tmp_path):
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "shallow")
    found = Repo(tmp_path / "shallow").json(*FLAGS)["backtest"]
    assert found == {"commits": 1, "stopped": [], "cut_short": "the clone is shallow"}
    clone = partial_clone(repo, "blob:none")
    objects = clone.git("count-objects", "-v")
    assert "never fetches" in clone.out(*FLAGS)
    assert clone.git("count-objects", "-v") == objects


def test_any_range_of_commits(repo, noisy):
    entry = Entry("CONV-1", "_global/CONVENTIONS.md", 1, "Log", ())
    rules = [Rule(entry, Tag("forbid", "print($$$)", ""), ("**",))]
    project = locate(str(repo.path))
    assert backtest(project, rules, f"{noisy}..HEAD") == (1, (), None)
    assert [stop.line for stop in backtest(project, rules, f"{noisy}~..{noisy}").stopped] == [2, 3]
    assert backtest(project, rules, seconds=0) == (0, (), "the time ran out")
