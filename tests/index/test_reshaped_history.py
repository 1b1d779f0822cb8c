"""Replacements that come and go, the edges of a history, and an old SQLite."""

import sqlite3

import pytest
from every_command import told_by_hook
from support import Repo, record

from lore.index.schema import Database


def test_a_joined_history_is_read_for_as_long_as_git_shows_it(repo):
    old = repo.commit({"a.py": "x = 1\n"}, record("a", "Directive: Never count in dozens"))
    repo.git("checkout", "-q", "--orphan", "fresh")
    repo.commit("b.py", record("b", "Constraint: Keep b"))
    assert repo.ids("log") == ["b"]
    repo.git("replace", "--graft", "HEAD", old)
    repo.git("pack-refs", "--all")
    assert repo.ids("why", "a.py:1") == ["a"] and repo.json("log")["warnings"] == []
    assert "dozens" in told_by_hook(repo, "a.py")
    assert repo.ids("log", env={"GIT_NO_REPLACE_OBJECTS": "1"}) == ["b"]
    assert repo.ids("log") == ["b", "a"]
    repo.git("config", "core.useReplaceRefs", "false")
    assert repo.ids("log") == ["b"]
    repo.git("config", "core.useReplaceRefs", "true")
    assert repo.ids("log") == ["b", "a"]
    repo.git("replace", "-d", "HEAD")
    assert repo.ids("log") == ["b"]


def test_a_replaced_message_is_the_one_that_every_cache_gives(repo):
    repo.commit("a.py", "Start")
    first = repo.commit("a.py", record("a", "Directive: Never count in dozens"))
    message = record("a", "Directive: Never count in scores")
    other = repo.git("commit-tree", "-p", "HEAD~", "-m", message, "HEAD^{tree}")
    repo.commit("b.py", "Go on")

    def words():
        texts = [repo.out("brief", "a.py"), repo.out("query", "dozens scores"), repo.out("log")]
        return [[word for word in ("in dozens", "in scores") if word in text] for text in texts]

    assert words() == [["in dozens"]] * 3
    repo.git("replace", first, other)
    assert words() == [["in scores"]] * 3
    repo.git("replace", "-d", first)
    assert words() == [["in dozens"]] * 3


@pytest.mark.parametrize("cut", ["shallow", "graft", "replacement"])
def test_the_commit_at_a_cut_is_the_reason_for_no_line(repo, tmp_path, cut):
    repo.commit({"a.py": "x = 1\n\n\n\ny = 1\n"}, "Start")
    edge = repo.commit("mail.py", record("e", "Directive: Never resend accepted mail"))
    repo.commit({"a.py": "x = 1\n\n\n\ny = 2\n"}, record("a", "Directive: Keep y even"))
    if cut == "shallow":
        repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "clone")
        repo = Repo(tmp_path / "clone")
    elif cut == "graft":
        repo.write(".git/info/grafts", f"{edge}\n")
    else:
        repo.git("replace", "--graft", edge)
    assert repo.ids("why", "a.py") == repo.ids("context", "--all", "a.py:1-5") == ["a"]
    assert "does not tell which commit wrote a.py:1" in repo.out("why", "a.py:1")
    repo.write("a.py", "x = 3\n\n\n\ny = 3\n")
    briefs = [repo.out("brief", "--diff"), repo.out("brief", "a.py:1-5", "--all")]
    for text in (*briefs, told_by_hook(repo, "a.py")):
        assert "Keep y even" in text and "accepted mail" not in text


def test_lines_older_than_a_files_first_record_belong_to_no_record(repo):
    repo.commit({"a.py": "x = 1\n\n\n\ny = 1\n"}, "Start")
    repo.commit("mail.py", record("e", "Directive: Never resend accepted mail"))
    repo.commit({"a.py": "x = 1\n\n\n\ny = 2\n"}, record("a", "Directive: Keep y even"))
    repo.write("a.py", "x = 3\n\n\n\ny = 3\n")
    briefs = [repo.out("brief", "--diff", base) for base in ("HEAD", "HEAD~")]
    for text in (*briefs, told_by_hook(repo, "a.py")):
        assert "Keep y even" in text and "accepted mail" not in text


@pytest.mark.parametrize("limit", [30, 999])
def test_rows_are_inserted_within_the_connections_limit(limit):
    db = sqlite3.connect(":memory:", factory=Database)
    db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, limit)
    db.execute(f"CREATE TABLE wide ({', '.join(f'c{n}' for n in range(28))})")
    rows = [tuple(range(first, first + 28)) for first in range(120)]
    db.insert_all("wide", rows)
    assert db.execute("SELECT * FROM wide").fetchall() == rows
    db.close()
