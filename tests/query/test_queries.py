"""The read commands and the library."""

import pytest
from support import full, record

import lore

EVERYTHING = [
    *("Constraint: c1", "Rejected: r1 | why", "Directive: d1", "Tested: t1", "Not-tested: n1"),
    *("Confidence: low", "Scope-risk: wide", "Reversibility: clean", "Related: #4", "Bug-Id: 7"),
]


def test_the_shape_of_a_result(repo):
    commit = repo.commit("a.py", record("a", *EVERYTHING, intent="Decide\n\nThe body."))
    found = repo.json("context", "a.py")
    (atom,) = found.pop("results")
    date = "2026-01-01T00:03:00.000Z"
    assert found == {
        "lore_version": "1.0",
        "command": "context",
        "target": "a.py",
        "target_type": "file",
        "meta": {"total_atoms": 1, "filtered_atoms": 1, "oldest": date, "newest": date},
        "warnings": [],
    }
    expected = {
        "lore_id": full("a"),
        "commit": commit,
        "date": date,
        "author": "dev@example.com",
        "intent": "Decide",
        "body": "The body.",
        "files_changed": ["a.py"],
        "status": "active",
        "superseded": False,
        "superseded_by": None,
        "id_source": "trailer",
        "trailers": {
            "lore_id": full("a"),
            "constraint": ["c1"],
            "rejected": ["r1 | why"],
            "directive": ["d1"],
            "tested": ["t1"],
            "not_tested": ["n1"],
            "confidence": "low",
            "scope_risk": "wide",
            "reversibility": "clean",
            "related": ["#4"],
            "bug_id": ["7"],
        },
    }
    assert {key: atom[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("command", "keys", "line"),
    [
        ("constraints", {"constraint"}, "Constraint: c1 [0000000a.1]"),
        ("rejected", {"rejected"}, "Rejected: r1 | why [0000000a.2]"),
        ("directives", {"directive"}, "Directive: d1 [0000000a.3]"),
        ("tested", {"tested", "not_tested"}, "Not-tested: n1"),
        ("coverage", {"tested", "not_tested"}, "Tested: t1"),
    ],
)
def test_narrow_commands_keep_their_own_keys(repo, command, keys, line):
    repo.commit("a.py", record("a", *EVERYTHING))
    repo.commit("a.py", record("b"))
    bare, atom = repo.json(command, "a.py")["results"]
    assert set(atom["trailers"]) == keys | {"lore_id", "bug_id"}
    assert set(bare["trailers"]) == {"lore_id"}
    text = repo.out(command, "a.py")
    assert line in text
    assert "Confidence" not in text


def test_filters(repo):
    first = repo.commit("a.py", record("a", "Confidence: low", intent="fix(auth): STRASSE café"))
    repo.clock += 5 * 86_400
    repo.commit("a.py", record("b", "Ticket: 100%_x"), "--author=Other <other@example.com>")
    for _ in range(3):
        repo.commit("plain.py", "Plain")
    for args, ids in [
        (["context", "--scope", "auth"], ["a"]),
        (["context", "a.py", "--author", "OTHER"], ["b"]),
        (["context", "a.py", "--since", first], ["b"]),
        (["context", "a.py", "--since", "2026-01-01"], ["b", "a"]),
        (["context", "a.py", "--since", "2026-01-02"], ["b"]),
        (["context", "a.py", "--limit", "1"], ["b"]),
        (["context", "a.py", "--max-commits", "1"], ["b"]),
        (["log", "--max-commits", "4"], ["b"]),
        (["log", "plain.py", "a.py"], ["b", "a"]),
        (["search", "--text", "straße CAFE\u0301"], ["a"]),
        (["search", "--text", "%_"], ["b"]),
        (["search", "--confidence", "low"], ["a"]),
        (["search", "--has", "ticket"], ["b"]),
        (["search", "--until", "2026-01-06"], ["a"]),
    ]:
        assert repo.ids(*args) == ids, args
    found = repo.json("search", "--text", "cache", "--confidence", "low")
    assert found["target"] == 'confidence=low, text="cache"'


def test_limit_counts_results_after_the_lifecycle(repo):
    for name in "abcd":
        repo.commit("a.py", record(name, "Constraint: rule"))
    repo.commit("b.py", record("e", *(f"Supersedes: {full(name)}" for name in "bcd")))
    found = repo.json("search", "--text", "rule", "--limit", "1")
    assert [atom["lore_id"] for atom in found["results"]] == [full("a")]
    assert (found["meta"]["total_atoms"], found["meta"]["filtered_atoms"]) == (4, 1)


def chain(repo):
    repo.commit("a.py", record("a", "Related: see the wiki"))
    repo.commit("b.py", record("b", f"Depends-on: {full('a')}", intent='Say "hi" <b>'))
    repo.commit("c.py", record("c", f"Related: {full('b')}", "Squashes: 000000ff"))


def test_follow_goes_as_deep_as_the_config_says(repo):
    chain(repo)
    assert repo.ids("context", "c.py", "--follow") == ["c", "b", "a"]
    repo.write(".lore/config.toml", "[follow]\nmax_depth = 1\n")
    assert repo.ids("context", "c.py", "--follow") == ["c", "b"]


def test_trace(repo):
    chain(repo)
    found = repo.json("trace", full("b"))
    assert [(e["from"], e["relationship"], e["to"], e["resolved"]) for e in found["edges"]] == [
        (full("b"), "Depends-on", full("a"), True),
        (full("a"), "Related", "see the wiki", False),
    ]
    assert [edge["from"] for edge in found["incoming"]] == [full("c")]
    assert len(repo.json("trace", full("b"), "--max-depth", "1")["edges"]) == 1
    assert repo.json("trace", "000000ff")["root"]["lore_id"] == full("c")
    assert "Depends-on → 0000000a  Decide a" in repo.out("trace", full("b"))
    diagram = repo.out("trace", full("b"), "--format", "mermaid")
    assert 'n0["0000000b: Say #34;hi#34; #60;b#62;"]' in diagram
    assert "n0 -->|Depends-on| n1" in diagram
    unknown = repo.lore("trace", "0000000d")
    assert (unknown.returncode, "did you mean" in unknown.stderr) == (1, True)


def test_why_sees_through_reformatting_and_moves(repo):
    moved = "def a_function_with_a_long_enough_name():\n    return 'to be noticed when it moves'\n"
    repo.commit({"a.py": moved + "x = 'one'\n"}, record("a"))
    repo.commit({"a.py": moved.replace("    ", "\t") + "x = 'one'\n"}, "Use tabs")
    quotes = repo.commit({"a.py": moved.replace("    ", "\t") + 'x = "one"\n'}, "Use other quotes")
    repo.commit({"a.py": 'x = "one"\n', "b.py": moved}, "Split the file")
    repo.commit("c.py", record("c", f"Supersedes: {full('a')}"))
    assert repo.json("why", "a.py:1")["plain_commits"][0]["subject"] == "Use other quotes"
    repo.write(".git-blame-ignore-revs", f"\ufeff# formatting\r\n{quotes}\r\n{'f' * 40}\r\n")
    for target in ("a.py:1", "b.py:1-2"):
        found = repo.json("why", target)
        assert [(a["lore_id"], a["status"]) for a in found["results"]] == [
            (full("a"), "superseded")
        ]
        assert found["plain_commits"] == []


def test_why_names_uncommitted_and_missing_lines(repo):
    repo.commit({"a.py": "one\n"}, "Start\n\nBecause.")
    repo.write("a.py", "one\ntwo\n")
    repo.write("new.py", "one\n")
    result = repo.lore("why", "a.py:1-2")
    assert "Start" in result.stdout
    assert "line 2 not committed" in result.stderr
    assert repo.json("why", "new.py:1")["uncommitted_lines"] == [[1, 1]]
    beyond = repo.lore("why", "a.py:9")
    assert (beyond.returncode, beyond.stderr) == (1, "lore: a.py has only 2 lines\n")


def signals(repo, *args):
    atoms = repo.json("stale", *args)["stale_atoms"]
    return {a["lore_id"][-1]: [reason["signal"] for reason in a["reasons"]] for a in atoms}


def test_stale_signals(repo):
    repo.write(".lore/config.toml", '[stale]\nolder_than = "99y"\ndrift_threshold = 2\n')
    repo.commit([], "Configure")
    repo.commit("busy.py", record("a"))
    repo.commit("b.py", record("b", "Confidence: low", "Directive: [until:2020-01] wait"))
    repo.commit("old.py", record("c"))
    repo.commit("d.py", record("d", f"Depends-on: {full('c')}"))
    repo.commit("e.py", record("e", f"Supersedes: {full('c')}"))
    repo.commit("gone.py", record("f"))
    repo.git("rm", "-q", "gone.py", "e.py")
    repo.rename("busy.py", "moved.py")
    repo.commit("moved.py", "Edit")
    repo.commit({"moved.py": "all new\n"}, "Rewrite")
    assert signals(repo) == {
        "a": ["drift"],
        "b": ["low-confidence", "expired-hint"],
        "d": ["orphaned-dep"],
        "f": ["code-gone"],
    }
    assert signals(repo, "moved.py") == {"a": ["drift", "code-gone"]}
    assert signals(repo, "--low-confidence") == {"b": ["low-confidence"]}
    assert signals(repo, "--drift", "3") == {}
    assert signals(repo, "b.py", "--older-than", "1d") == {"b": ["age"]}


def test_the_library_sees_commits_made_after_opening(repo):
    project = lore.Project.open(repo.path)
    assert project.log().atoms == ()
    repo.commit("a.py", record("a", "Constraint: rule", "Confidence: low"))
    (atom,) = project.context(repo.path / "a.py").atoms
    assert [(line.ref, line.text) for line in atom.guidance] == [("0000000a.1", "rule")]
    assert project.search("RULE", limit=1).atoms == project.why("a.py:1").atoms == (atom,)
    assert project.brief("a.py").text == repo.out("brief", "a.py")
    assert project.trace(full("a")).root.commit == repo.head
    assert len(project.stale(low_confidence=True).atoms) == 1
    with pytest.raises(lore.LoreError, match="limit"):
        project.log(limit=0)
    with pytest.raises(lore.GitError):
        lore.Project.open(repo.path.parent)
