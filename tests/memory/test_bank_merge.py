"""Two branches that both change the bank."""

import pytest

FILE = ".lore/_global/DECISIONS.md"
BASE = """# Decisions

- [DEC-2026-01-01-000a] Chose SQLite #added:2026-01-01
- [DEC-2026-01-01-000b] Chose REST #added:2026-01-01
- [DEC-2026-01-01-000c] Chose polling,
  every minute #added:2026-01-01
- [DEC-2026-01-01-000d] Chose tabs #added:2026-01-01
"""


def refine(repo, old, new, day):
    repo.write(FILE, repo.read(FILE).replace(old, f"{new} #refined:{day}"))


def state(repo):
    return {e["text"]: (e["active"], "verified" in e["tags"]) for e in repo.json("list")}


@pytest.mark.parametrize(
    ("style", "ending"), [("union", "\n"), ("union", "\r\n"), ("merge", "\r\n"), ("diff3", "\n")]
)
def test_branches_that_add_verify_refine_and_retire(repo, style, ending):
    def commit(message):
        if style != "union":
            (repo.path / ".lore/.gitattributes").unlink()
        repo.commit({}, message)

    repo.commit({FILE: BASE.replace("\n", ending)}, "Start")
    repo.git("switch", "-qc", "topic")
    repo.out("add", "Chose Redis for queues")
    repo.out("verify", "000a", "000b", "000c")
    refine(repo, "Chose tabs", "Chose tabs, four wide", "2026-03-01")
    commit("Theirs")
    repo.git("switch", "-q", "main")
    repo.out("add", "Chose Vite as the bundler")
    repo.out("retire", "000a", "--reason", "too slow")
    refine(repo, "Chose REST", "Chose REST with JSON", "2026-02-01")
    refine(repo, "Chose tabs", "Chose tabs in code", "2026-02-01")
    commit("Ours")
    expected = {
        "Chose SQLite": (False, True),
        "Chose REST with JSON": (True, True),
        "Chose polling, every minute": (True, True),
        "Chose tabs, four wide": (True, False),
        "Chose Vite as the bundler": (True, False),
        "Chose Redis for queues": (True, False),
    }
    if style == "union":
        repo.merge("topic")
        assert state(repo) == expected
    else:
        merge = repo.run("git", "-c", f"merge.conflictStyle={style}", "merge", "topic")
        assert "CONFLICT" in merge.stdout
        assert f"{FILE}, line 3: a merge conflict" in repo.lore("add", "More").stderr
        assert repo.lore("doctor").returncode == 1
    report = repo.json("doctor", "--fix")
    assert "folded 4 entries" in report["fixed"][0]
    assert (report["summary"]["errors"], report["summary"]["warnings"]) == (0, 0)
    assert state(repo) == expected
    text = repo.read(FILE)
    assert text.count("\n") == text.count(ending) == 2 + len(expected)
    assert text.count("#reason:`too slow`") == 1


def test_both_branches_start_the_bank(repo):
    repo.commit("web/a.ts", "Start")
    for branch, text in (("one", "Never use var"), ("two", "Always name exports")):
        repo.git("switch", "-qc", branch, "main")
        repo.out("add", text, "--scope", "web")
        repo.commit({}, "Record")
    repo.merge("one")
    assert state(repo).keys() == {"Never use var", "Always name exports"}
    assert repo.read(".lore/scopes/web/CONVENTIONS.md").count("# Conventions") == 1
