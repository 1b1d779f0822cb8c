"""A gate either judges or says that it did not."""

import json

import pytest
from checking import BANK, FILLER, ID, PRINT, check, places, rule


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.js", "let a;\n/*\nprint(a);\n*/\n", "let a;\nprint(a);\n"),
        ("a.py", 'a = 1\n"""\nprint(a)\n"""\n', "a = 1\nprint(a)\n"),
        ("a.py", f"a = 1\n# lore-allow: {ID} for now\nprint(a)\n", "a = 1\nprint(a)\n"),
        ("a.js", "let a = `\nprint(a);\n`;\n", "let a = '';\nprint(a);\n"),
    ],
)
def test_a_line_that_comes_to_life_is_new(repo, name, before, after):
    rule(repo, PRINT, {name: before + "print(0);\n"})
    repo.write(name, after + "print(0);\n")
    assert places(repo) == [f"{name}:2"]
    repo.commit([], "Bring it back")
    assert [each["line"] for each in json.loads(review(repo).stdout)["violations"]] == [2]


def review(repo):
    return repo.lore("review", "HEAD~", "--json")


def test_an_allowance_after_code_is_for_its_own_line(repo):
    rule(repo, f"{PRINT} #forbid-text:`DROP`")
    allow = f"lore-allow: {ID} it is meant"
    repo.write("a.py", f"print(1)  # {allow}\nprint(2)\nf(\n)  # {allow}\nprint(5)\n")
    repo.write("a.sql", f"DROP a; -- {allow}\nDROP b;\n-- {allow}\nDROP c;\n")
    repo.write("a.md", f"# DROP <!-- {allow} -->\nDROP\n")
    repo.write("a.tsx", f"let a = <p>\n  {{/* {allow} */}}\n  {{print(1)}}\n</p>;\n")
    assert places(repo) == ["a.md:2", "a.py:2", "a.py:5", "a.sql:2"]


def test_vendored_folders(repo):
    files = dict.fromkeys(["src/vendor/a.py", "src/vendor/node_modules/b.py", "src/c.py"], "")
    rule(repo, f"#paths:src/vendor/** {PRINT}", files)
    for name in files:
        repo.write(name, "print(1)\n")
    document = check(repo)
    assert [each["file"] for each in document["violations"]] == ["src/vendor/a.py"]
    assert "1 file in src/vendor/node_modules/ was not checked" in document["warnings"][0]
    repo.write(BANK, f"- [{ID}] Log. #paths:src/** {PRINT}\n")
    assert "2 files in src/vendor/ were not checked" in check(repo)["warnings"][0]
    repo.write(BANK, f"- [{ID}] Log. #paths:src/**,!src/vendor {PRINT}\n")
    assert places(repo) == ["src/c.py:1"]


def test_a_path_that_names_no_file_fails(repo):
    repo.commit({"gone.py": "a = 1\n", ".gitignore": "built/\n"}, "Start")
    assert "scr names no file" in repo.lore("check", "scr").stderr
    rule(repo, PRINT, {"src/a.py": ""})
    for typed in (["scr"], ["src", "scr/*.py"], ["--all", "src/b.py"]):
        result = repo.lore("check", *typed)
        assert (result.returncode, result.stdout) == (1, "") and "names no file" in result.stderr
    repo.git("rm", "-q", "gone.py")
    assert places(repo, "gone.py") == []
    repo.write("built/a.py", "print(1)\n")
    assert "built/a.py was not checked" in check(repo, "built/a.py")["warnings"][0]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            ("--paths", "scr/**", "--forbid", "print($$$)"),
            "no file is in scr/**; did you mean src?",
        ),
        (("--paths", "src/*.rs", "--forbid-text", "TODO"), "no file is in src/*.rs"),
        (("--paths", "stats/**", "--forbid", "print($$$)"), "cannot parse .R files"),
        (("--paths", "stats/**", "--forbid-import", "dplyr"), "cannot parse .R files"),
        (("--paths", "lib/**", "--forbid", "print($$$)"), "lib/vendor/"),
        (("--paths", "*.R", "--forbid-dep", "moment"), "no manifest"),
        (("--forbid", "print($msg)"), "print($MSG)"),
        (("--forbid-text", "print($$$)"), "is the end of a line"),
        (("--forbid", "print(...)"), "print($$$)"),
    ],
)
def test_a_dead_check_is_refused_and_named(repo, flags, cause):
    repo.commit(dict.fromkeys(["src/a.py", "stats/a.R", "lib/vendor/a.py"], "print(1)\n"), "Start")
    refused = repo.lore("add", "Never do it", *flags)
    assert (refused.returncode, repo.git("status", "--porcelain")) == (1, "")
    assert cause in refused.stderr
    added = repo.json("add", "Never do it", *flags, "--allow-unmatched")["id"]
    repo.commit([], "Set a rule")
    checked = repo.lore("check")
    assert "1 check had nothing to judge" in checked.stdout
    for said in (checked.stderr, review(repo).stdout, repo.lore("doctor").stdout):
        assert f"{added} checks nothing" in said and cause in said


def test_one_dead_path_among_live_ones(repo):
    rule(repo, f"#paths:src/*.{{py,pyi}},tset/**,*.R {PRINT}", {"src/a.py": "", "a.R": ""})
    document = check(repo)
    assert [warning.split(": ")[1].split(";")[0] for warning in document["warnings"]] == [
        "no file is in tset/**",
        "lore cannot parse .R files",
    ]
    assert document["idle"] == 0


def test_a_damaged_tag_fails_every_gate(repo):
    repo.commit({"a.py": ""}, "Start")
    rule(repo, "#forbid:`print($$$)")
    for result in (repo.lore("check"), review(repo), repo.lore("doctor")):
        assert result.returncode == 1 and f"{ID} cannot be checked" in result.stdout + result.stderr


@pytest.mark.parametrize("start", ["-", "", "• "])
def test_a_mistyped_bullet_fails_the_gate(repo, start):
    lines = f"- [CONV-2026-01-01-aaaa] Be kind\n{start}[{ID}] Log. #added:2026-01-20 {PRINT}\n"
    repo.commit({BANK: lines, "a.py": ""}, "Start")
    result = repo.lore("check")
    assert result.returncode == 1 and "line 2: this line cannot be checked" in result.stderr


def test_a_check_that_is_off_by_accident_is_named(repo):
    rule(repo, PRINT, {"a.py": ""})
    repo.write("a.py", "print(1)  # lore-allow: b1e8 it is meant\n")
    assert f"needs the whole id, {ID}" in check(repo)["warnings"][0]
    repo.write(BANK, f"- [{ID}] Log. {PRINT} #superseded-by:CONV-2026-01-01-ffff\n")
    assert "which is no entry" in check(repo)["warnings"][0]
    (repo.path / BANK).unlink()
    assert f"turns off or narrows a check of {ID}" in repo.lore("check", "--staged").stderr
    repo.git("restore", BANK)
    replaced = repo.json("add", "Log more", "--replaces", ID, "--forbid", "pprint($$$)")
    assert f"the check {PRINT} ends with {ID}" in replaced["warnings"]


def test_code_that_lore_cannot_parse_is_named(repo):
    rule(repo, PRINT, {"a.py": ""})
    for name in ("a.R", "b.R", "notes.md", "LICENSE"):
        repo.write(name, "print(1)\n")
    repo.write("quiet.jl", "x = 1\n")
    repo.write("bin/tool", "#!/usr/bin/env python3\nprint(1)\n")
    repo.write("bin/other", "#!/usr/bin/perl\nprint(1)\n")
    document = check(repo)
    assert [each["file"] for each in document["violations"]] == ["bin/tool"]
    assert [fault.split()[0] for fault in document["broken"]] == ["a.R:1", "b.R:1", "bin/other:2"]


def test_only_lores_own_block_of_a_mirror_is_skipped(repo):
    rule(repo, "#forbid-text:`TODO`")
    repo.write("notes.md", "<!-- LORE:START -->\nTODO\n<!-- LORE:END -->\nTODO\n")
    assert places(repo) == ["notes.md:4"]


def test_a_moved_file_explains_one_copy(repo):
    files = {f"old/{n}/a.py": f"print({n})\n{FILLER}" for n in range(30)}
    rule(repo, PRINT, files)
    (repo.path / "old").rename(repo.path / "new")
    repo.write("new/7/a.py", f"print(7)\n{FILLER}print('more')\n")
    repo.write("new/8/copy.py", files["old/8/a.py"])
    assert places(repo) == ["new/7/a.py:12", "new/8/copy.py:1"]
