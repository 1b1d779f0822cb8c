"""Which files an atom applies to, and how targets name them."""

import os

import pytest
from support import record


def test_an_atom_follows_its_file_through_renames(repo):
    repo.commit("old/a.py", record("a"))
    repo.commit("old/stays.py", "Add another")
    repo.rename("old/a.py", "mid/a.py")
    repo.rename("mid/a.py", "new/b.py")
    assert repo.ids("context", "new/b.py") == repo.ids("context", "new") == ["a"]
    assert repo.ids("context", "old") == []
    assert repo.ids("context", "old", "--all") == ["a"]
    assert repo.json("context", "old/a.py")["warnings"] == ["old/a.py was renamed to new/b.py"]


def test_a_new_file_under_an_old_name_starts_clean(repo):
    repo.commit("a.py", record("a"))
    repo.rename("a.py", "b.py")
    repo.commit("a.py", record("c"))
    assert repo.ids("context", "a.py") == ["c"]
    assert repo.ids("context", "b.py") == ["a"]


def test_files_can_swap_names(repo):
    repo.commit("a.py", record("a"))
    repo.commit("b.py", record("b"))
    for old, new in (("a.py", "tmp.py"), ("b.py", "a.py"), ("tmp.py", "b.py")):
        repo.rename(old, new)
    assert (repo.ids("context", "a.py"), repo.ids("context", "b.py")) == (["b"], ["a"])


@pytest.mark.parametrize(("into", "merged"), [("main", "topic"), ("topic", "main")])
def test_a_record_made_beside_a_rename_follows_it(repo, into, merged):
    repo.commit({"a.py": "".join(f"line {n}\n" for n in range(40))}, "Start")
    repo.git("branch", "topic")
    repo.rename("a.py", "b.py")
    repo.commit("other.py", "Go on")
    repo.git("switch", "-q", "topic")
    for _ in range(4):
        repo.commit("side.py", "Work")
    repo.commit("a.py", record("a"))
    repo.git("switch", "-q", into)
    repo.merge(merged)
    assert repo.ids("context", "b.py") == ["a"]


def test_a_rename_made_in_a_merge_is_followed(repo):
    repo.commit("a.py", record("a"))
    repo.git("switch", "-qc", "topic")
    repo.commit("t.py", "Work")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "topic")
    repo.rename("a.py", "b.py", "Merge and move")
    assert repo.ids("context", "b.py") == ["a"]


def test_applies_to_takes_the_place_of_the_file_list(repo):
    repo.commit(["src/db/a.sql", "src/x.py", "lib/deep/y.py", "one.py"], "Start")
    for name, pattern in zip("abcd", ["*.sql", "src/*.py", "lib/", "./one.py"], strict=True):
        repo.commit("notes.md", record(name, f"Applies-to: {pattern}"))
    repo.rename("one.py", "two.py")
    expected = {"notes.md": "", "src/db/a.sql": "a", "src/x.py": "b", "src/db/new.py": ""}
    expected |= {"lib/deep/y.py": "c", "two.py": "d", "src": "ba", "lib/deep": "c"}
    assert {path: "".join(repo.ids("context", path)) for path in expected} == expected


def test_targets_are_relative_to_the_current_folder(repo):
    repo.commit("src/app/[id].tsx", record("a"))
    repo.commit("src/app/i.tsx", record("b"))
    repo.commit("src/apple.py", record("c"))
    for target, kind, ids in [
        ("app/[id].tsx", "file", ["a"]),
        ("app", "directory", ["b", "a"]),
        ("*.tsx", "glob", ["b", "a"]),
        ("**/*.py", "glob", ["c"]),
        ("../src/apple.py:1", "line-range", ["c"]),
        (str(repo.path / "src/apple.py"), "file", ["c"]),
        (".", "directory", ["c", "b", "a"]),
    ]:
        found = repo.json("context", target, cwd="src")
        assert (found["target"], found["target_type"], found["warnings"]) == (target, kind, [])
        assert [atom["lore_id"][-1] for atom in found["results"]] == ids


@pytest.mark.parametrize(
    "name",
    ["with space.py", "naïve/文件.py", "-rf", "a\nb", ":(top)x", "x:1", os.fsdecode(b"\xff.py")],
)
def test_odd_file_names(repo, name):
    repo.commit("plain.py", "Start")
    repo.commit(name, record("a"))
    assert repo.ids("context", "--", name) == ["a"]
    assert repo.ids("why", "--", f"{name}:1") == ["a"]


def test_a_line_range_with_all_includes_who_wrote_it_before(repo):
    repo.commit({"a.py": "one\nkept\n"}, record("a"))
    repo.commit({"a.py": "two\nkept\n"}, record("b"))
    assert repo.ids("context", "a.py:1") == ["b"]
    assert repo.ids("context", "a.py:1", "--all") == ["b", "a"]


def test_a_missing_path_is_not_mistaken_for_one_without_rules(repo):
    repo.commit("plain.py", "Start")
    repo.commit("gone.py", record("a"))
    repo.git("rm", "-q", "gone.py")
    repo.commit([], "Remove it")
    assert repo.json("context", "plain.py")["warnings"] == []
    assert repo.json("context", "gone.py")["warnings"] == []
    result = repo.lore("context", "typo.py", "--json")
    assert result.returncode == 0
    assert "typo.py does not exist" in result.stdout
    assert "typo.py does not exist" in result.stderr
    assert repo.json("context", "*.rs")["warnings"] == ["*.rs matches no file"]


def test_a_staged_rename_is_followed(repo):
    repo.commit("old.py", record("a", "Constraint: keep it"))
    repo.git("mv", "old.py", "new.py")
    assert repo.ids("context", "new.py") == ["a"]
    assert "keep it" in repo.out("brief", "new.py")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("_auth.py", "src/http/_auth.py"),
        ("http/_auth.py", "src/http/_auth.py"),
        ("src/http/auth.py", "src/http/_auth.py"),
        ("src/http/cookies.py", None),
        ("index.py", None),
    ],
)
def test_a_mistyped_path_gets_a_suggestion(repo, typed, meant):
    repo.commit(["src/http/_auth.py", "src/http/index.py", "src/index.py"], "Start")
    told = repo.json("brief", typed)["warnings"][0]
    assert told.partition("; ")[2] == (f"did you mean {meant}?" if meant else "")
