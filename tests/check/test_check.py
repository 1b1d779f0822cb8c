"""`check`, and the checks that `add` writes."""

import json
import os
import sys

import pytest
import yaml
from checking import BANK, FILLER, ID, PRINT, check, places, rule
from support import LORE, PROJECT


def test_alert(repo):
    tags = "#paths:src/**,!src/lib/api.ts #forbid:`fetch($$$)`"
    rule(repo, tags, text="All API calls go through `lib/api.ts`.")
    assert "No violations" in repo.out("check")
    for name in ("src/users.ts", "src/lib/api.ts", "tools/seed.ts"):
        repo.write(name, '\nconst users = await fetch("/users");\n')
    result = repo.lore("check", cwd="src")
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout == (
        "[ALERT] Conflict detected:\n"
        f'  Memory [_global/CONVENTIONS.md#{ID}]: "All API calls go through `lib/api.ts`."\n'
        '  Current code: src/users.ts:2 fetch("/users")\n'
        "  Action: follow the rule. Only the user may override or retire it.\n"
    )
    (found,) = check(repo)["violations"]
    assert (found["id"], found["text"]) == (ID, 'fetch("/users")')
    repo.out("retire", ID, "--reason", "Gone")
    assert "No entry has a check" in repo.out("check")


@pytest.mark.parametrize(
    ("name", "pattern", "code", "frame"),
    [
        ("a.py", "print($$$)", "print(1)", "# §\nx = '§'\n§\n"),
        ("a.py", "shell=True", "shell=True", "# §\nx = '§'\nrun(x, §)\n"),
        ("a.py", "except: $$$", "except: pass", "# §\ntry: x = '§'\n§\n"),
        ("a.ts", "fetch($$$)", "fetch<A>(1)", "// §\ninterface A { fetch(a): '§' }\n§;\n"),
        ("a.ts", "any", "any", "// §\nlet a = '§';\nlet b: §;\n"),
        ("a.tsx", "style={$A}", "style={s}", "// §\nlet a = <p>§</p>;\nlet b = <p § />;\n"),
        ("a.js", 'import $$$ from "a"', "import a from 'a'", "// §\nlet b = `§`;\n§;\n"),
        ("a.vue", "fetch($$$)", "fetch(1)", '<p>§</p>\n<script lang="ts">\n§\n</script>\n'),
        ("a.go", "fmt.Println($$$)", "fmt.Println(1)",
         "package a // §\nvar a = `§`\nfunc f() { § }\n"),
        ("a.go", '"io/ioutil"', '"io/ioutil"', "package a // §\nimport (\n§\n)\n"),
        ("a.rs", "$A.unwrap()", "a.unwrap()", '// §\nconst A: &str = "§";\nfn f() { §; }\n'),
        ("a.rs", "dbg!($$$)", "dbg!(1)", '// §\nconst A: &str = r"§";\nfn f() { g(§, r""); }\n'),
        ("A.java", "System.out.println($$$)", "System.out.println(1)",
         '// §\nclass A { String a = "§";\nvoid f() { §; } }\n'),
        ("A.java", "@Autowired", "@Autowired", '// §\nclass A { String a = "§";\n§ B b; }\n'),
        ("a.c", "printf($$$)", "printf(a)", '// §\nchar *a = "§";\nint f() { §; }\n'),
        ("a.cs", "Console.Write($$$)", "Console.Write(1)",
         '// §\nclass A { string a = "§";\nvoid F() { §; } }\n'),
        ("a.kt", "$A!!", "b!!", '// §\nval a = "§"\nval c = §\n'),
        ("a.php", "var_dump($$$)", "var_dump($a)", "<p>§</p>\n<?php $a = '?> §' ?>\n<?= § ?>\n"),
        ("a.rb", "binding.pry", "binding.pry", "# §\na = '§'\n§\n"),
        ("a.sh", "sudo", "sudo", "# §\necho §\n§ ls\n"),
        ("a.yml", "root: true", "root: true", "# §\na: '§'\n§\n"),
    ],
)  # fmt: skip
def test_only_code_matches(repo, name, pattern, code, frame):
    rule(repo, f"#forbid:`{pattern}`")
    repo.write(name, frame.replace("§", code))
    for other, content in {"b.py": "a = 1\n", "b.go": "package b\n", "b.md": code}.items():
        repo.write(other, content)
    repo.write("b.json", json.dumps([code]))
    assert places(repo) == [f"{name}:3"]


def test_which_lines_are_judged(repo):
    rule(repo, PRINT, {"a.py": "print(0)\n", ".gitignore": "built/\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": "print(0)\nprint(1)\n"}, "Commit")
    repo.write("a.py", "print(0)\nprint(1)\nprint(2)\n")
    repo.git("add", "a.py")
    repo.write("a.py", "print(0)\nprint(1)\npass\nprint(3)\n")
    for name in ("src/new.py", "built/a.py"):
        repo.write(name, "print(4)\n")
    assert places(repo) == ["a.py:4", "src/new.py:1"]
    assert places(repo, "--staged") == ["a.py:3"]
    assert places(repo, "--base", "main") == ["a.py:2", "a.py:4", "src/new.py:1"]
    assert places(repo, "--all", "a.py") == ["a.py:1", "a.py:2", "a.py:4"]
    for typed in (".", "*.py", repo.path / "src/new.py"):
        assert places(repo, typed, cwd="src") == ["src/new.py:1"]
    assert "choose one" in repo.lore("check", "--all", "--staged").stderr
    assert repo.lore("check", "--base", "nowhere").returncode == 2


def test_any_added_line_of_a_match_counts(repo):
    rule(repo, PRINT, {"a.py": "print(\n    1,\n)\nprint(\n    2,\n)\n"})
    repo.write("a.py", "print(\n    1,\n)\nprint(\n    2,\n    3,\n)\n")
    (found,) = check(repo)["violations"]
    assert (found["line"], found["end_line"], found["text"]) == (4, 7, "print( 2, 3, )")


@pytest.mark.parametrize("is_staged", [True, False])
def test_renames(repo, is_staged):
    moves = {"src/a.py": "src/b.py", "tools/c.py": "src/c.py", "src/d.py": "src/e.py"}
    files = {old: "print(1)\n" + FILLER.replace("value", old[-4]) for old in moves}
    rule(repo, f"#paths:src/ {PRINT}", files)
    for old, new in moves.items():
        (repo.path / old).rename(repo.path / new)
    repo.write("src/e.py", files["src/d.py"] + "print(2)\n")
    if is_staged:
        repo.git("add", "-A")
    assert places(repo, *["--staged"] * is_staged) == ["src/c.py:1", "src/e.py:12"]


def test_a_merge_answers_only_for_its_own_lines(repo):
    rule(repo, PRINT)
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.py": "print(1)\n"}, "Print")
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "topic")
    repo.write("a.py", "print(1)\nprint(2)\n")
    repo.git("add", "-A")
    assert places(repo, "--staged") == ["a.py:2"]


def test_files_as_saved_and_settings_as_set(repo):
    name = "naïve 名.py"
    rule(repo, f"{PRINT} #forbid-text:`^x = 1$`", {name: "print(0)\nprint(1)"})
    settings = {"noprefix": "true", "relative": "true", "external": "false", "orderFile": "none"}
    for key, value in settings.items():
        repo.git("config", f"diff.{key}", value)
    repo.write(".gitattributes", "*.py -diff\n")
    repo.write(name, "\ufeffprint(0)\r\nprint(1)\r\nx = 1\r\né = '😀'; print(é)")
    repo.git("add", "-A")
    for flags in ([], ["--staged"]):
        found = check(repo, *flags, cwd=".lore")["violations"]
        spots = [(each["file"], each["line"], each["column"], each["text"]) for each in found]
        assert spots == [(name, 3, 1, "x = 1"), (name, 4, 10, "print(é)")]


def test_no_commit_yet(repo):
    repo.write(BANK, f"- [{ID}] Use the logger. {PRINT}\n")
    repo.write("a.py", "print(1)\n")
    assert (places(repo), places(repo, "--staged")) == (["a.py:1"], [])
    repo.git("add", "-A")
    assert places(repo) == places(repo, "--staged") == places(repo, "--all") == ["a.py:1"]


@pytest.mark.parametrize("flags", [[], ["--staged"]])
def test_odd_files_are_judged(repo, flags):
    rule(repo, f"{PRINT} #forbid-text:`TODO`")
    odd = {
        "broken.py": "a = 1\ndef f(:\n    pass\n",
        "huge.py": "a = 1\n" * 900_000,
        "latin.py": b"# caf\xe9\nprint(1)\n",
        "nul.py": b"\0\1",
        "wide.py": "print(1)\n".encode("utf-16"),
    }
    quiet = {"a.png": b"\x89PNG\0TODO", "b.mp4": bytes(6 << 20), "a.sql": "((", "a.sh": "(("}
    for name, content in (odd | quiet).items():
        repo.write(name, content)
    (repo.path / "link.py").symlink_to("latin.py")
    repo.git("add", "-A")
    assert places(repo, *flags) == ["latin.py:2", "wide.py:1"]


def test_text_checks(repo):
    rule(repo, r"#forbid-text:`^[^#]*TODO` #forbid-text:`BEGIN\n\s*END` #forbid-text:`(a+)+$`")
    repo.write("notes.txt", "fine\n# TODO\nTODO\nBEGIN\n  END\n" + "a" * 5000 + "!\n")
    repo.write("AGENTS.md", "TODO\n")
    repo.write("docs/agent.md", "<!-- LORE:START -->\nTODO\n<!-- LORE:END -->\n")
    assert places(repo, "--all") == ["notes.txt:3", "notes.txt:4"]


def test_dependency_checks(repo):
    names = ("moment", "Python_Dateutil", "pkg/errors", "guava")
    old = '{"dependencies": {\n"moment": "2"}}\n'
    rule(repo, " ".join(f"#forbid-dep:{name}" for name in names), {"old/package.json": old})
    repo.write(
        "package.json", '{"name": "moment", "devDependencies": {\n"moment-x": "1",\n"moment": "2"}}'
    )
    repo.write("requirements.txt", "# python-dateutil\npython-dateutil>=2\n")
    repo.write("go.mod", "module a\n\nrequire github.com/pkg/errors v0.9.1\n")
    repo.write("build.gradle", 'dependencies {\n  implementation "com.google.guava:guava:33"\n}\n')
    assert places(repo) == ["build.gradle:2", "go.mod:3", "package.json:3", "requirements.txt:2"]
    repo.write("constraints/requirements.txt", "python-dateutil\n")
    repo.write("constraints/constraints.txt", "python-dateutil==2.9\n")
    assert places(repo, "constraints") == ["constraints/requirements.txt:1"]
    repo.write("package.json", "{")
    (warning,) = check(repo)["warnings"]
    assert "package.json" in warning


def test_overrides(repo):
    rule(repo, PRINT)
    lines = [
        f"print(1)  # lore-allow: {ID} the banner",
        "",
        f"# lore-allow: {ID} the usage",
        "print(4)",
        "print(5)",
        "print(6)  # lore-allow: CONV-2026-01-20-0000 another rule",
        f"print('# lore-allow: {ID} in a string')",
        f"print(8)  # lore-allow: {ID}",
    ]
    repo.write("a.py", "\n".join(lines))
    document = check(repo)
    assert [each["line"] for each in document["violations"]] == [5, 6, 7, 8]
    assert [each["allowed"] for each in document["allowed"]] == ["the banner", "the usage"]
    assert document["warnings"] == [f"a.py:8: `lore-allow: {ID}` counts only with a reason"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("forbid", "fetch("), ("forbid", "$A"), ("forbid-text", "(?=a)"), ("forbid-dep", "a>=1")],
)
def test_broken_checks(repo, name, value):
    refused = repo.lore("add", "Never do it", f"--{name}", value)
    assert (refused.returncode, repo.git("status", "--porcelain")) == (1, "")
    assert value in refused.stderr
    rule(repo, f"{PRINT} #{name}:`{value}`")
    result = repo.lore("check")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{BANK}, line 1: {ID} cannot be checked" in result.stderr
    repo.write("a.py", "print(1)\n")
    assert "[ALERT]" in repo.lore("check").stdout


def test_add_says_how_often_a_check_matches(repo):
    repo.commit({"web/a.py": "print(1)\nprint(2)\n", "web/b.py": "", "c.py": "print(3)\n"}, "Start")
    said = repo.out("add", "Use the logger", "--scope", "web", "--forbid", "print($$$)")
    assert "2 matches today, first at web/a.py:1 (2 files read)" in said
    assert places(repo, "--all") == ["web/a.py:1", "web/a.py:2"]
    added = repo.json("add", "Start no goroutine", "--forbid", "go func() { $$$ }()")
    assert (added["matches"][0]["lines"], added["matches"][0]["files"]) == (0, 0)
    assert "reads no file yet" in added["warnings"][0]


def test_add_tries_a_check_in_a_new_scope_named_after_its_package(repo):
    repo.commit({"site/package.json": '{"name": "shop"}', "site/a.py": "print(1)\n"}, "Start")
    said = repo.out("add", "Use the logger", "--scope", "shop", "--forbid", "print($$$)")
    assert "first at site/a.py:1" in said


def test_sarif_and_annotations(repo):
    rule(repo, PRINT, text="100% [a](b) \x1b[2J")
    repo.write("a, b.py", "x = print(1)\n(")
    repo.write("vendor/a.py", "")
    assert repo.lore("check", "--format", "github").stdout.splitlines() == [
        f"::error file=a%2C b.py,line=1,endLine=1,col=5,endColumn=13,title=lore {ID}::"
        "100%25 [a](b) \\u001b[2J%0AFound: print(1)%0A"
        "Action: follow the rule. Only the user may override or retire it.",
        "::warning title=lore::1 file in vendor/ was not checked: the folder counts as vendored "
        "code; name it in the entry's #paths to check it, or as !vendor to leave it out",
    ]
    result = repo.lore("check", "--format", "sarif")
    document = json.loads(result.stdout)
    assert (result.returncode, document["version"]) == (1, "2.1.0")
    assert "sarif-2.1.0" in document["$schema"]
    (run,) = document["runs"]
    (described,), (found,) = run["tool"]["driver"]["rules"], run["results"]
    assert all(described[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert (described["id"], found["ruleId"], found["level"]) == (ID, ID, "error")
    assert found["message"]["text"].startswith(r"100% \[a\](b)") and found["partialFingerprints"]
    assert found["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.py"},
        "region": {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 13},
    }
    assert run["invocations"][0]["toolExecutionNotifications"][0]["level"] == "warning"


def test_without_checks_no_engine_is_loaded(repo):
    rule(repo, "#pin", {"a.py": ""})
    # The first call looks for documents.
    repo.out("check")
    imports = repo.run(sys.executable, "-X", "importtime", "-m", "lore", "check", "a.py").stderr
    assert "lore.check.check" in imports
    assert not any(name in imports for name in ("ast_grep", "re2", "lore.project"))


def test_pre_commit(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(LORE) + os.pathsep + os.environ["PATH"])
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    (hook,) = (each | {"language": "system"} for each in hooks if each["id"] == "lore-check")
    settings = yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})
    rule(repo, PRINT, {".pre-commit-config.yaml": settings, "a.py": "print(0)\n"})
    assert repo.run("pre-commit", "install").returncode == 0
    repo.commit({"a.py": "print(0)\nlog(1)\n"}, "Log")
    repo.write("a.py", "print(0)\nprint(1)\n")
    refused = repo.run("git", "commit", "-am", "Print")
    assert refused.returncode == 1 and "a.py:2 print(1)" in refused.stderr


def test_lore_commit_warns_of_the_rule_that_it_breaks(repo):
    rule(repo, PRINT)
    repo.write("a.py", "print(1)\nprint(2)\n")
    repo.git("add", ".")
    warnings = repo.json("commit", "--intent", "Show the count")["warnings"]
    assert warnings == [f'a.py:1 breaks {ID}: "Use the logger."']
    assert "--all judges every line" in repo.out("check")


@pytest.mark.parametrize(
    ("typed", "meant"), [("exec(...)", "exec($$$)"), ("exec($A, ...)", "exec($A, $$$)")]
)
def test_dots_taken_for_a_wildcard(repo, typed, meant):
    repo.commit({"a.py": "exec(code, names)\nField(...)\n"}, "Start")
    refused = repo.lore("add", "No exec", "--forbid", typed)
    assert refused.returncode == 1 and f"`{meant}`" in refused.stderr
    assert repo.json("add", "Name each default", "--forbid", "Field(...)")["warnings"] == []
