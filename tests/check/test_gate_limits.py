"""Where a gate's reach ends: other kinds of file, other repositories and other branches."""

import json

import pytest
from support import Repo


def start(repo, files, paths="src/**"):
    repo.commit(files, "Start")
    added = repo.json("add", "Never evaluate text", "--paths", paths, "--forbid", "eval($$$)")
    repo.commit([], "Add a rule")
    return added["id"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/page.php", "<?php $a = 1; ?>\n<script>eval(hash)</script>\n"),
        ("src/form.php", '<?= $a ?>\n<button onclick="eval(x)">Go</button>\n'),
        ("src/link.html", "<p>\n<a href='javascript:eval(x)'>Go</a>\n"),
        ("src/version.py.in", "VERSION = @VERSION@\neval(x)\n"),
    ],
)
def test_code_inside_a_page_or_a_template_does_not_pass(repo, name, text):
    start(repo, {"src/a.py": "a = 1\n"})
    repo.write(name, text)
    result = repo.lore("check")
    assert result.returncode == 1 and f"{name}:2" in result.stdout + result.stderr


def test_one_changed_extension_takes_the_rule_to_that_file_alone(repo):
    files = {f"src/{name}.js": f"export const {name} = 1\n" for name in "abcd"}
    start(repo, files | {"src/api.ts": "let api\n"}, "src/**/*.js")
    repo.git("mv", "src/a.js", "src/a.ts")
    repo.write("src/a.ts", files["src/a.js"] + "eval(a)\n")
    repo.write("src/api.ts", "eval(api)\n")
    found = json.loads(repo.lore("check", "--json").stdout)["violations"]
    assert [each["file"] for each in found] == ["src/a.ts"]


def test_a_review_gives_no_rule_that_the_base_has_retired_since(repo):
    retired = start(repo, {"src/a.py": "a = 1\n"})
    repo.out("add", "Never round a price", "--paths", "src/**")
    repo.commit([], "Add another rule")
    repo.git("branch", "topic")
    repo.out("retire", retired, "--reason", "The input is trusted now")
    repo.commit([], "Retire a rule")
    repo.git("switch", "-q", "topic")
    repo.commit({"src/a.py": "a = 2\n"}, "Change a")
    guidance = repo.json("review", "main")["guidance"]
    assert [each["text"] for each in guidance] == ["Never round a price"]


def test_a_clone_of_one_branch_is_told_how_to_fetch_the_base(repo, tmp_path):
    start(repo, {"src/a.py": "a = 1\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/a.py": "eval(a)\n"}, "Evaluate")
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "ci")
    clone = Repo(tmp_path / "ci")
    clone.run(*clone.lore("review", "origin/main").stderr.split("`")[1].split())
    assert "src/a.py:1" in clone.lore("review", "origin/main").stdout


def test_a_path_in_another_repository_fails_the_check_and_says_where_to_ask(repo):
    start(repo, {"src/a.py": "a = 1\n"})
    Repo.create(repo.path / "src/lib").commit({"b.py": "eval(b)\n"}, "Start")
    result = repo.lore("check", "src/lib/b.py")
    assert result.returncode == 1
    assert "`lore -C src/lib check b.py`" in result.stdout + result.stderr
