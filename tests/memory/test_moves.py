"""A rule follows its code, and every command agrees on where it holds."""

import json
import re

import pytest
from checking import BANK, ID, PRINT, rule


def code(name):
    return "".join(f"{name}_{n} = {n}\n" for n in range(10))


def files_in(folder, names="abc", extension="py"):
    return {f"{folder}/{name}.{extension}": code(name) for name in names}


def holds(repo, path, line="print(1)\n"):
    """Whether the rule holds in a file. `brief` and `check` must say the same."""
    file = repo.path / path
    before = file.read_text() if file.exists() else None
    repo.write(path, (before or "") + line)
    is_briefed = "Use the logger" in repo.out("brief", path, "--all")
    found = json.loads(repo.lore("check", "--json").stdout)
    file.unlink() if before is None else file.write_text(before)
    assert is_briefed == (path in [each["file"] for each in found["violations"]])
    return is_briefed


def move(repo, pairs, how="committed"):
    for old, new in pairs.items():
        (repo.path / new).parent.mkdir(parents=True, exist_ok=True)
        (repo.path / old).rename(repo.path / new)
    if how != "on disk":
        repo.git("add", "-A")
    if how == "committed":
        repo.commit([], "Move")


@pytest.mark.parametrize("how", ["committed", "staged", "on disk"])
@pytest.mark.parametrize("stray", ["NOTES.md", "shim.py"])
def test_a_stray_file_does_not_hold_a_rule_back(repo, how, stray):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib/deep") | {f"lib/{stray}": code("stray")})
    assert not holds(repo, "core/deep/new.py")
    move(repo, {f"lib/deep/{name}.py": f"core/deep/{name}.py" for name in "abc"}, how)
    assert holds(repo, "core/new.py") and holds(repo, "lib/new.py")
    assert not holds(repo, "tools/new.py")
    assert repo.json("list")[0]["moved_to"] == ["lib/**", "core/**"]


def test_the_hook_alerts_in_the_new_place(repo):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib"))
    repo.rename("lib", "core")
    repo.write("core/a.py", "print(1)\n")
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write"}
    event |= {"cwd": str(repo.path), "tool_input": {"file_path": str(repo.path / "core/a.py")}}
    assert "[ALERT]" in repo.out("hook", stdin=json.dumps(event))


def test_files_that_leave_one_by_one_take_the_rule_once_most_have_left(repo):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib", "abcd"))
    for name, is_followed in zip("abc", [False, False, True], strict=True):
        repo.rename(f"lib/{name}.py", f"core/{name}.py")
        assert holds(repo, "core/a.py") == is_followed


def test_notes_that_leave_do_not_take_the_rule(repo):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib", "a") | files_in("lib", "x", "md"))
    repo.rename("lib/x.md", "docs/x.md")
    assert holds(repo, "lib/a.py") and not holds(repo, "docs/conf.py")


def test_a_folder_with_code_of_its_own_is_not_taken_over(repo):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib", "a") | files_in("core", "xyz"))
    repo.rename("lib/a.py", "core/a.py")
    assert holds(repo, "core/a.py") and not holds(repo, "core/x.py")


def test_a_move_from_before_the_rule_does_not_count(repo):
    repo.commit({BANK: "- [CONV-1] Be kind.\n", **files_in("lib", "abcd")}, "Start")
    move(repo, {f"lib/{name}.py": f"core/{name}.py" for name in "abc"})
    repo.write(BANK, f"- [{ID}] Use the logger. #paths:lib/** {PRINT}\n")
    for _ in ("uncommitted", "committed"):
        assert holds(repo, "lib/d.py") and not holds(repo, "core/a.py")
        repo.commit([], "Set a rule")


def test_moves_are_followed_however_old_and_however_many(repo):
    rule(repo, f"#paths:lib/**,!lib/a.py,!*_test.py {PRINT}", files_in("lib"))
    repo.rename("lib", "core")
    repo.rename("core", "packages/shop/core")
    commit = "commit refs/heads/main\ncommitter D <d@example.com> 2000000000 +0000\ndata 1\nx\n"
    repo.git("fast-import", "--quiet", stdin=f"{commit}from {repo.head}\n" + commit * 600)
    assert holds(repo, "packages/shop/core/b.py")
    assert not holds(repo, "packages/shop/core/a.py")
    assert not holds(repo, "packages/shop/core/b_test.py")


def test_a_move_that_is_undone_or_on_another_branch_leaves_no_trace(repo):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib"))
    repo.git("switch", "-qc", "topic")
    repo.rename("lib", "core")
    assert holds(repo, "core/a.py")
    repo.git("switch", "-q", "main")
    assert not holds(repo, "core/a.py")
    repo.git("switch", "-q", "topic")
    repo.rename("core", "lib")
    assert holds(repo, "lib/a.py") and repo.json("list")[0]["moved_to"] is None


@pytest.mark.parametrize(
    ("glob", "old", "new", "sibling"),
    [
        ("*.js", "web/a.js", "web/a.ts", "web/b.ts"),
        ("web/**/*.jsx", "web/ui/a.jsx", "site/ui/a.tsx", "site/b.tsx"),
        ("apps/*/src/**", "apps/x/src/a.js", "apps/x/lib/a.js", "apps/x/lib/b.js"),
        ("**/api/**", "x/api/a.js", "x/rest/a.js", "x/rest/b.js"),
        ("web/a.js", "web/a.js", "web/[id].js", "web/[id].js"),
    ],
)
def test_each_kind_of_glob_follows(repo, glob, old, new, sibling):
    rule(repo, f"#paths:`{glob}` {PRINT}", {old: code("a")})
    repo.rename(old, new)
    assert holds(repo, new) and holds(repo, sibling)
    assert not holds(repo, "other/a.py")


def test_a_file_that_is_rewritten_under_another_extension_is_followed(repo):
    rule(repo, f"#paths:web/*.js {PRINT}", {"web/a.js": code("a")})
    repo.git("rm", "-q", "web/a.js")
    repo.commit({"web/a.ts": code("typed")}, "Port it")
    assert holds(repo, "web/a.ts")


@pytest.mark.parametrize("is_copied_first", [False, True])
def test_a_method_follows_its_class(repo, is_copied_first):
    cart = "class Cart:\n    def total(self):\n        return sum(self.items)\n"
    rule(repo, f"#paths:shop/all.py::Cart.total {PRINT}", {"shop/all.py": code("a") + cart})
    if is_copied_first:
        repo.commit({"shop/cart.py": cart}, "Copy the class")
    repo.commit({"shop/all.py": code("a"), "shop/cart.py": cart}, "Move the class")
    assert holds(repo, "shop/cart.py", "        print(1)\n")
    assert not holds(repo, "shop/all.py")
    repo.write("shop/cart.py", cart + "print(1)\n")
    assert repo.json("check")["violations"] == []


def test_a_warm_brief_only_asks_git_for_head(repo, tmp_path):
    rule(repo, f"#paths:lib/** {PRINT}", files_in("lib"))
    repo.rename("lib", "core")
    for _ in range(2):
        repo.out("brief", "core/a.py")
    trace = tmp_path / "trace"
    assert "Use the logger" in repo.out("brief", "core/a.py", env={"GIT_TRACE": str(trace)})
    assert re.findall(r"built-in: git (\S+)", trace.read_text()) == ["rev-parse"]
