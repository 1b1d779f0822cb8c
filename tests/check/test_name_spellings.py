"""A check holds however the code spells a name, and however its author typed the check."""

import json

import pytest
from checking import PRINT, check, places, rule

from lore.syntax.patterns import Code, is_readable, why_dead

# The lines that end with § must match, and no other.
SPELLINGS = [
    ("cpp", "memcpy($$$)", "void f() {\n::std::memcpy(a);§\n::memcpy(a);§\nmine::memcpy(a);\n}"),
    ("rust", "mem::forget($A)", "fn f() {\ncore::mem::forget(a);§\nmy::mem::forget(a);\n}"),
    ("rust", "println!($$$)", 'fn f() {\nstd::println!("a");§\n}'),
    ("javascript", "eval($$$)", "globalThis.eval(a);§\nwindow?.eval(a);§\nredis.eval(a);"),
    ("python", "print($$$)", "builtins.print(1)§\nconsole.print(1)"),
    ("java", "new Date()", "class A { Object a =\nnew java.util.Date();§\n}"),
    ("java", "System.exit($A)", "class A { void f() {\njava.lang.System.exit(1);§\n} }"),
    ("csharp", "DateTime.Now", "class A { object a =\nSystem.DateTime.Now;§\n}"),
    ("csharp", "Console.Write($$$)", "global::System.Console.Write(1);§\nMy.Console.Write(1);"),
    ("ruby", "exit($$$)", "Kernel.exit(1)§\nthread.exit(1)"),
    ("c", "errno", 'int f() {\nreturn errno;§\nputs("errno"); // errno\nmy_errno = 1;\n}'),
    ("go", "unsafe", "package a\nvar a = unsafe.Pointer(b)§"),
    ("csharp", "Thread", "class A {\nThread a;§\nobject b = Thread.Current;§\n}"),
    ("lua", "loadstring", "local a = loadstring§"),
    ("dart", "stdout", "void f() {\ng(stdout);§\n}"),
    ("java", "@Value", 'class A {\n@Value("a") int a;§\n@b.Value int b;§\n@MyValue int c;\n}'),
    ("java", "@Value($$$)", "class A {\n@Value int a;§\n}"),
    ("kotlin", "@Inject", "class A {\n@field:Inject val a: B§\n@Inject(a = 1) val b: B§\n}"),
    ("csharp", "[Obsolete]", '[A, System.ObsoleteAttribute("a")]§\nclass A {}'),
    ("python", "@lru_cache", "@functools.lru_cache(1)§\n@other(lru_cache)\ndef f(): pass"),
    ("typescript", "@Input", "class A {\n@Input() a;§\n@Output() b;\n}"),
    ("rust", "#[allow($$$)]", "#![allow(a)]§\n#[deny(a)]\nfn f() {}"),
    ("php", "#[Route]", '<?php\n#[A, \\App\\Route("/")]§\nfunction f() {}'),
    ("swift", "@available", "@available(*, deprecated)§\nclass A {}"),
    ("scala", "@nowarn", '@nowarn("a")§\nclass A {}'),
    ("dart", "@Deprecated", '@Deprecated("a")§\nclass A {}'),
    ("cpp", "[[deprecated]]", '[[nodiscard, deprecated("a")]]§\nint f();'),
]


@pytest.mark.parametrize(("language", "pattern", "text"), SPELLINGS)
def test_spellings(language, pattern, text):
    marked = {n for n, line in enumerate(text.split("\n"), start=1) if line.endswith("§")}
    assert is_readable(pattern, language) and not why_dead(pattern, [language])
    assert {hit.line for hit in Code("", text.replace("§", ""), language).find(pattern)} == marked


@pytest.mark.parametrize(
    ("typed", "line"), [("/drop table/gi", 1), ("/^DROP/", 1), ("/tmp/", 2), ("/tmp/a", 2)]
)
def test_an_expression_between_slashes(repo, typed, line):
    rule(repo, f"#forbid-text:`{typed}`")
    repo.write("a.sql", "DROP TABLE tmp;\nCOPY a TO '/tmp/a';\n")
    assert places(repo) == [f"a.sql:{line}"]


def test_slashes_that_may_be_text_are_refused(repo):
    repo.commit({"a.js": ""}, "Start")
    refused = repo.lore("add", "Use the logger", "--forbid-text", r"/console\.log/")
    assert refused.returncode == 1 and r"write `console\.log`" in refused.stderr
    rule(repo, r"#forbid-text:`/console\.log/`")
    repo.write("a.js", "console.log(1)\n")
    assert r"write `console\.log`" in check(repo)["warnings"][0]


@pytest.mark.parametrize("command", ["add", "edit", "sync"])
@pytest.mark.parametrize(
    "typed", [r"src\app\*.py", r".\src\app", "ROOT/src/app/**", "LINK/src/app"]
)
def test_paths_as_people_type_them(repo, tmp_path, command, typed):
    repo.commit({"src/app/a.py": "", "b.py": ""}, "Start")
    (tmp_path / "link").symlink_to(repo.path)
    typed = typed.replace("ROOT", str(repo.path)).replace("LINK", str(tmp_path / "link"))
    entry = repo.json("add", "Keep the output tidy")["id"]
    if command == "sync":
        wanted = {"text": "Use the logger", "paths": [typed], "forbid": ["print($$$)"]}
        (tmp_path / "in.json").write_text(json.dumps({"entries": [wanted]}))
        repo.out("sync", "--from", str(tmp_path / "in.json"), "--reply", "accept all")
    else:
        subject = entry if command == "edit" else "Use the logger"
        repo.out(command, subject, "--paths", typed, "--forbid", "print($$$)")
    for name in ("src/app/a.py", "b.py"):
        repo.write(name, "print(1)\n")
    assert places(repo) == ["src/app/a.py:1"]


def test_a_dot_is_the_folder_of_the_caller(repo):
    repo.commit({"src/a.py": "", "a.py": ""}, "Start")
    repo.out("add", "Use the logger", "--paths", "./*.py", "--forbid", "print($$$)", cwd="src")
    for name in ("src/a.py", "a.py"):
        repo.write(name, "print(1)\n")
    assert places(repo) == ["src/a.py:1"]


def test_a_path_outside_the_repository_is_refused(repo, tmp_path):
    repo.commit({"a.py": ""}, "Start")
    for typed in (r"C:\code\src\**", f"{tmp_path}/other/**", "~/code/src"):
        refused = repo.lore("add", "Use the logger", "--paths", typed)
        assert refused.returncode == 1 and "outside the repository" in refused.stderr


@pytest.mark.parametrize("stored", [r"src\**", "C:/code/src/**"])
def test_a_stored_path_that_can_never_match_fails_the_gate(repo, stored):
    rule(repo, f"#paths:`{stored}` {PRINT}", {"src/a.py": ""})
    assert "cannot be checked" in check(repo)["broken"][0]
