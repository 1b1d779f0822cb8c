import json

import pytest
from support import Repo, record

BANK = """\
- [DEC-2026-01-05-aaaa] `retry` lives in `src/old.py:3` #source:0000000a.1
- [DEC-2026-01-05-bbbb] Web #paths:web/,!*.md #superseded-by:DEC-2026-01-05-aaaa
"""


def subjects(commits):
    return [commit["subject"] for commit in commits]


@pytest.fixture
def story(repo):
    first = record("a", "Constraint: Retry once", intent="First")
    repo.commit("src/first.py", first, "--date=2026-01-01T12:00:00Z")
    repo.rename("src/first.py", "src/old.py", "Move in")
    # In UTC these two fall on the other side of midnight.
    repo.commit("src/old.py", "Eve", "--date=2026-01-04T23:30:00-0800")
    repo.commit("src/old.py", "Dawn\n\nCloses #12", "--date=2026-01-05T00:30:00+0900")
    repo.clock += 10 * 86_400
    scoped = {".lore/scopes/web/CONVENTIONS.md": "- [CONV-2026-01-05-cccc] Use hooks\n"}
    repo.commit({".lore/_global/DECISIONS.md": BANK, **scoped}, "Remember")
    repo.rename("src/old.py", "lib/new.py", "Move out")
    repo.commit("lib/new.py", "Later")
    repo.commit("web/app.js", "App")
    repo.commit("web/notes.md", "Notes")
    return repo


def test_an_entry_through_renames_by_the_authors_calendar(story):
    found = story.json("history", "#aaaa")
    assert (found["code_file"], found["since"]) == ("src/old.py", "2026-01-05")
    assert subjects(found["commits"]) == ["Later", "Move out", "Dawn"]
    assert subjects(found["earlier"]) == ["Eve", "Move in", "First"]
    assert (found["commits"][-1]["refs"], found["chain"]) == (["#12"], None)
    assert (found["added_in"]["subject"], found["source"]["intent"]) == ("Remember", "First")
    assert "Just before" in story.out("history", "aaaa")


def test_paths_scopes_and_chains(story):
    def listed(*args, **options):
        return subjects(story.json("history", *args, **options)["commits"])

    assert listed("bbbb") == ["App"]
    assert listed("cccc") == ["Notes", "App"]
    assert listed("--scope=web") == ["Remember"]
    assert listed("new.py", cwd="lib") == ["Later", "Move out", "Dawn", "Eve", "Move in", "First"]
    assert listed("src/old.py", "--since=2026-01-06") == ["Later", "Move out"]
    assert listed("*.js") == ["App"]
    found = story.json("history", "bbbb", "--follow-superseded")
    assert [link["entry_id"][-4:] for link in found["chain"]] == ["bbbb", "aaaa"]
    assert subjects(found["commits"]) == ["App", "Later", "Move out", "Dawn"]


def test_more_renames_take_no_more_processes(story, tmp_path):
    def processes(name):
        story.out("log")
        story.out("history", "aaaa", env={"GIT_TRACE": str(tmp_path / name)})
        return (tmp_path / name).read_text().count("built-in: git")

    before = processes("before")
    story.rename("lib/new.py", "lib/newer.py")
    story.rename("lib/newer.py", "newest.py")
    assert processes("after") == before > 0


def test_a_partial_clone_fetches_nothing(story, tmp_path):
    story.commit({".lore/_global/DECISIONS.md": BANK + "\n"}, "Tidy")
    story.git("config", "uploadpack.allowFilter", "true")
    story.git("clone", "-q", "--filter=blob:none", story.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    found = clone.json("history", "aaaa")
    assert subjects(found["commits"]) == ["Later", "Move out", "Dawn"]
    assert "partial clone" in found["warnings"][0]
    assert clone.git("count-objects", "-v") == objects


def test_exit_codes(story, tmp_path):
    def code(*args, **options):
        result = story.lore("--json", "history", *args, **options)
        assert json.loads(result.stderr)["code"] == result.returncode
        return result.returncode

    assert code() == code("--nope") == code("aaaa", "--since=2026-02-31") == 2
    assert code("aaaa", cwd=Repo.create(tmp_path / "bare").path) == 2
    assert code("DEC-2026-01-05-ffff") == code("nonsense") == 3
    assert code("aaaa", cwd=tmp_path) == 4
    assert code("aaaa", env={"PATH": str(tmp_path)}) == 5
    assert code("--scope=nope") == 6
    tree = story.git("rev-parse", "HEAD~3^{tree}")
    (story.path / ".git" / "objects" / tree[:2] / tree[2:]).unlink()
    # A missing tree leaves a partial answer, and a missing commit leaves none.
    partial = story.lore("history", "aaaa")
    assert partial.returncode == 0 and "is partial" in partial.stderr
    commit = story.git("rev-parse", "HEAD~3")
    story.index_file.unlink()
    (story.path / ".git" / "objects" / commit[:2] / commit[2:]).unlink()
    assert code("aaaa") == 7
