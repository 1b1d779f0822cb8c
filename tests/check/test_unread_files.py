"""A gate judges every changed source file, or fails."""

import hashlib
import os

import pytest
from checking import ID, PRINT, check, places, rule


def test_a_file_behind_a_linked_folder_is_named_and_not_opened(repo, tmp_path):
    rule(repo, "#forbid-text:`TODO`", {"assets/data.txt": "clean\n"})
    outside = (repo.path / "assets").rename(tmp_path / "outside")
    (repo.path / "assets").symlink_to(outside)
    # Whether the file outside is text or an image must not show in the answer.
    for content in (b"TODO\n", b"\0\1\2\3" * 50):
        (outside / "data.txt").write_bytes(content)
        found = check(repo, "--all")
        assert found["violations"] == []
        assert any("assets/data.txt was not checked" in each for each in found["warnings"])


def test_a_nul_a_large_file_and_wide_text_are_judged(repo):
    rule(repo, f"{PRINT} #forbid-text:`DROP`")
    repo.write("a.go", "package a // \0\nfunc f() { print(1) }\n")
    repo.write("b.py", f"# {'a' * (6 << 20)}\nprint(1)\n")
    repo.write("c.sql", "-- é\nDROP a;\n".encode("utf-16-be"))
    repo.write("d.py", "a = 1\nprint(a)\n".encode("utf-32"))
    repo.write("e.dat", b"\x89\0\1DROP print(1)\xff\xfe")
    repo.git("add", "-A")
    assert places(repo) == places(repo, "--staged") == ["a.go:2", "b.py:2", "c.sql:2", "d.py:2"]


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.html", "<p>print(1)</p>\n<head><SCRIPT defer>print(2)</SCRIPT>\n", [2]),
        ("a.htm", '<!-- <script>print(1)</script> -->\n<a onclick="print(2)">x</a>\n', [2]),
        ("a.html", '<script type="text/template">print(1)</script>\n<script>print(2)', [2]),
        ("a.vue", '<p @click="print(1)">\nprint(2)\n{{ print(3) }}</p>\n', [1, 3]),
        ("a.svelte", "{#if print(1)}\nprint(2)\n<a on:click={() => { print(3) }}/>{/if}\n", [1, 3]),
        ("a.c", "#define A 1 /* print(1) */\n#define B(a) do { \\\n print(a); } while (0)\n", [3]),
        (
            "a.h",
            "int a;\n#define A print(2) // b\n// #define B print(3)\n#define print(a) a\n",
            [2],
        ),
        ("a.astro", "---\nprint(2)\n---\nprint(4)\n<script>print(5)</script>\n", [2, 5]),
    ],
)
def test_code_in_markup_and_macros_is_judged(repo, name, text, lines):
    rule(repo, PRINT)
    repo.write(name, text)
    assert places(repo) == [f"{name}:{line}" for line in lines]


def test_an_import_in_a_page_is_judged(repo):
    rule(repo, "#forbid-import:moment", {"a.js": ""})
    repo.write("a.html", '<p>moment</p>\n<script type="module">import m from "moment"</script>\n')
    assert places(repo) == ["a.html:2"]


@pytest.mark.parametrize("attribute", ["filter=pack", "working-tree-encoding=IBM037"])
def test_only_new_lines_count_behind_a_filter_or_an_encoding(repo, attribute):
    repo.git("config", "filter.pack.clean", "gzip -n")
    repo.git("config", "filter.pack.smudge", "gzip -d")
    encoding = "utf-8" if "filter" in attribute else "cp037"
    repo.write(".gitattributes", f"*.py {attribute}\n")
    rule(repo, PRINT, {"a.py": "print(1)\n".encode(encoding)})
    repo.write("a.py", "print(1)\nprint(2)\n".encode(encoding))
    repo.git("add", "-A")
    assert places(repo) == places(repo, "--staged") == ["a.py:2"]


def test_an_lfs_file_is_read_from_the_local_store_or_fails(repo):
    content = b"print(1)\n"
    name = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 9\n"
    rule(repo, f"{PRINT} #forbid-text:`TODO`")
    repo.write("a.py", pointer)
    repo.write("a.png", pointer)
    found = check(repo)
    assert [each.split()[0] for each in found["broken"] + found["warnings"]] == ["a.py"]
    assert "git lfs pull" in found["broken"][0]
    repo.write(f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}", content)
    assert places(repo) == ["a.py:1"]


def test_the_line_that_the_message_gives_lets_a_locked_file_pass_and_no_violation(repo):
    rule(repo, PRINT, {".gitattributes": "*key*.py filter=git-crypt\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"my keys.py": b"\0GITCRYPT\0\x01\xff\xfe\x02\x9c"}, "Add keys")
    refused = repo.lore("review", "main")
    assert refused.returncode == 1 and "Unlock the repository" in refused.stdout
    line = check(repo, "--base", "main")["broken"][0].split("`")[1].replace("REASON", "encrypted")
    repo.commit({".gitattributes": f"*key*.py filter=git-crypt\n{line}\n"}, "Let them pass")
    passed = repo.lore("review", "main")
    assert passed.returncode == 0 and "lore-unjudged=encrypted" in passed.stdout
    repo.commit({".gitattributes": "* lore-unjudged=all\n", "a.py": "print(1)\n"}, "Print")
    assert [each["file"] for each in check(repo, "--base", "main")["violations"]] == ["a.py"]


def test_a_foreign_language_fails_only_for_a_new_line_with_the_rules_words(repo):
    rule(repo, f"{PRINT} #forbid-import:requests", {"a.pl": "print(1);\n", "a.py": ""})
    quiet = "print(1);\n# print(2)\nsprint(a.print(3)); # print(3)\nget requests;\n<b>print</b>\n"
    repo.write("a.pl", quiet)
    assert places(repo) == []
    repo.write("a.pl", f'{quiet}print "a";\n')
    assert check(repo)["broken"][0].startswith(f"a.pl:6 was not checked, and may break {ID}")
    repo.write("a.pl", f'{quiet}print "a"; # lore-allow: {ID} it is the output\n')
    assert [each["line"] for each in check(repo)["allowed"]] == [6]


def test_a_syntax_error_fails_only_where_it_could_hide_a_match(repo):
    rule(repo, PRINT)
    macros = "API(int) f(void) BEGIN\n  return 1;\nEND\n"
    repo.write("a.c", f"{macros}// print(1)\nvoid g(void) {{ out.print(1); }}\n")
    assert places(repo) == []
    repo.write("b.py", "a = 1\nprint(a, [\n")
    assert "b.py:2 was not checked" in check(repo)["broken"][0]


def test_a_manifest_that_does_not_parse_fails_if_it_names_the_dependency(repo):
    rule(repo, "#forbid-dep:moment", {"package.json": "{}"})
    repo.write("package.json", '{"dependencies": {\n"moment": "2"')
    assert "package.json:2 was not checked" in check(repo)["broken"][0]


def test_no_attribute_hides_a_file_that_can_be_read(repo):
    rule(repo, PRINT)
    repo.write(".gitattributes", "*.py binary filter=none working-tree-encoding=UTF-16LE\n")
    repo.write("a.py", "print(10)\n")
    assert places(repo) == ["a.py:1"]


def test_only_code_fails_for_its_size(repo):
    rule(repo, "#forbid-text:`TODO`")
    for name, start in (("a.c", b"a"), ("b.sql", b"a"), ("c.csv", b"a"), ("d.onnx", b"\0")):
        repo.write(name, start * 10_000)
        os.truncate(repo.path / name, 51 << 20)
    found = check(repo)
    assert [each.split()[0] for each in found["broken"]] == ["a.c", "b.sql"]
    assert found["warnings"] == ["c.csv was not checked: it is over 50 MiB"]
