"""The commit-msg hook under real git, alone and beside other hooks and their managers."""

import os
import re
import shutil
import sys

import pytest
import yaml
from support import LORE, PROJECT, Repo

HUSKY = PROJECT / ".venv/npm/node_modules/husky/bin.js"
HOOK = ".git/hooks/commit-msg"
LOOSE = ("-m", "Cache", "-m", "Constraint: stay small", "-m", "Confidence: high")
BLOCK = r"Lore-id: [0-9a-f]{8}\nConstraint: stay small\nConfidence: high"


@pytest.fixture
def tools_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(LORE) + os.pathsep + os.environ["PATH"])


@pytest.fixture
def hooked(repo):
    repo.commit("f", "Start")
    repo.out("hooks", "install")
    return repo


def commit(repo, *args, **options):
    repo.git("commit", "-q", "--allow-empty", *args, **options)
    return repo.git("log", "-1", "--format=%B")


def refusal(repo, *args, **options):
    result = repo.run("git", "commit", "--allow-empty", *args, **options)
    assert result.returncode
    return result.stdout + result.stderr


def assert_gathers(repo, **options):
    assert re.fullmatch(f"Cache\n\n{BLOCK}", commit(repo, *LOOSE, **options))
    assert re.fullmatch(BLOCK, repo.git("log", "-1", "--format=%(trailers)"))


def script(repo, name, text):
    repo.write(name, text)
    (repo.path / name).chmod(0o755)


def editor(repo, text):
    """An environment whose editor types this above what git offers."""
    repo.write("../typed", text)
    script(repo, "../editor", '#!/bin/sh\ncat ../typed "$1" >../saved && cat ../saved >"$1"\n')
    return {"GIT_EDITOR": "../editor"}


def snapshot(repo):
    paths = [*(repo.path / ".git").glob("hooks*"), *(repo.path / ".git/hooks").iterdir()]
    return repo.read(".git/config"), {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths
    }


def hook_status(repo):
    return next(c["status"] for c in repo.json("doctor")["checks"] if c["name"] == "Commit hook")


def test_install_and_uninstall(repo):
    before = snapshot(repo)
    assert [repo.json("hooks", "install")["changed"] for _ in range(2)] == [True, False]
    assert_gathers(repo)
    plain = "Plain  \n\n\nNote: a constraint\r\n# kept"
    assert commit(repo, "--cleanup=verbatim", "-m", plain) == plain.replace("\r", "")
    assert repo.read(".git/COMMIT_EDITMSG").startswith(plain)
    assert "invalid-enum" in refusal(repo, "-m", "Bad", "-m", "Constraint: x\nConfidence: total")
    assert [repo.json("hooks", "uninstall")["changed"] for _ in range(2)] == [True, False]
    assert snapshot(repo) == before


def test_the_id_written_is_the_one_lore_would_derive(repo):
    commit(repo, *LOOSE)
    derived = repo.ids("log")
    repo.out("hooks", "install")
    assert "Lore-id" in commit(repo, "--amend", "--no-edit")
    assert repo.ids("log") == derived


@pytest.mark.parametrize("kind", ["shell", "python", "dispatcher"])
def test_an_existing_hook_keeps_working(repo, kind):
    shell = '#!/bin/sh -e\necho ran >>log\n! grep -q Veto "$1"\nexit $?'
    if kind == "shell":
        script(repo, HOOK, shell)
    elif kind == "python":
        body = "print('ran', file=open('log', 'a'))\nsys.exit('Veto' in open(sys.argv[1]).read())"
        script(repo, HOOK, f"#!{sys.executable}\nimport sys\n{body}\n")
    else:
        dispatch = '#!/bin/sh\nexec "$(dirname "$0")/$(basename "$0").d/check" "$@"\n'
        script(repo, ".git/hooks/dispatch", dispatch)
        script(repo, HOOK + ".d/check", shell)
        (repo.path / HOOK).symlink_to("dispatch")
    before = snapshot(repo)
    assert [repo.json("hooks", "install")["changed"] for _ in range(2)] == [True, False]
    assert_gathers(repo)
    refusal(repo, "-m", "Veto")
    assert repo.read("log") == "ran\nran\n"
    repo.out("hooks", "uninstall")
    assert snapshot(repo) == before


def test_a_hook_that_was_off_stays_off(repo):
    repo.write(HOOK, "#!/bin/sh\nexit 1\n")
    before = snapshot(repo)
    repo.out("hooks", "install")
    assert_gathers(repo)
    repo.out("hooks", "uninstall")
    assert snapshot(repo) == before


def test_core_hooks_path(repo, tmp_path):
    repo.git("config", "core.hooksPath", "team hooks")
    repo.write("deep/f", "")
    assert "team hooks/commit-msg" in repo.out("hooks", "install", cwd="deep")
    assert_gathers(repo, cwd="deep")
    repo.git("config", "core.hooksPath", tmp_path / "shared")
    assert "outside this repository" in repo.lore("hooks", "install").stderr
    repo.git("config", "core.hooksPath", "team hooks/commit-msg")
    assert "switched off" in repo.lore("hooks", "install").stderr


def test_a_linked_worktree(repo):
    repo.commit("f", "Start")
    repo.git("worktree", "add", "-qb", "side", "../linked tree")
    linked = Repo(repo.path.parent / "linked tree")
    assert linked.json("hooks", "install")["warnings"] == []
    assert_gathers(linked)
    assert_gathers(repo)


def test_merges_reverts_and_fixups_pass_even_when_enforced(hooked):
    repo = hooked
    repo.git("switch", "-qc", "side")
    side = repo.commit("g", "Add g")
    repo.git("switch", "-q", "main")
    repo.write(".lore/config.toml", "[hooks]\nenforce = true\nskip_authors = ['bot@']")
    assert "hooks.enforce" in refusal(repo, "-m", "Plain")
    repo.merge("side", "Bring in g")
    repo.git("revert", "--no-commit", side)
    assert commit(repo) == f'Revert "Add g"\n\nThis reverts commit {side}.'
    assert commit(repo, "--fixup", side) == "fixup! Add g"
    assert commit(repo, "-m", "Bump", "--author=Updater <bot@example.com>") == "Bump"
    assert_gathers(repo)


@pytest.mark.parametrize("mark", ["#", ";"])
def test_verbose_commit_and_amend_in_an_editor(hooked, mark):
    repo = hooked
    repo.git("config", "core.commentChar", mark)
    repo.write("f", "Constraint: from the diff\n")
    typed = "Cache\n\nConstraint: stay small\n\nConfidence: high\n"
    first = commit(repo, "-av", env=editor(repo, typed))
    assert re.fullmatch(f"Cache\n\n{BLOCK}", first)
    assert commit(repo, "--amend", "-v", env=editor(repo, "Add a ")) == "Add a " + first
    more = commit(repo, "--amend", "-m", first, "-m", "Directive: measure")
    assert more == first + "\nDirective: measure"


def test_comment_lines_go_only_where_git_drops_them(hooked):
    typed = "Cache\n\n# Why\n\nConstraint: stay small\n\nConfidence: high\n"
    assert re.fullmatch(f"Cache\n\n# Why\n\n{BLOCK}", commit(hooked, "-m", typed))
    assert re.fullmatch(f"Cache\n\n{BLOCK}", commit(hooked, env=editor(hooked, typed)))
    plain = editor(hooked, "Plain\n\n# Constraint: an example\n")
    assert commit(hooked, env=plain) == "Plain"
    # Git edits and strips here, though the hook is told that there is no editor.
    unattended = commit(hooked, "--edit", *LOOSE, env={"GIT_EDITOR": ":"})
    assert re.fullmatch(f"Cache\n\n{BLOCK}", unattended)


def test_crlf_and_a_byte_order_mark(hooked):
    typed = "\ufeffCache\r\n\r\nConstraint: stay small\r\n\r\nConfidence: high\r\n"
    assert re.fullmatch(f"Cache\n\n{BLOCK}", commit(hooked, "-F", "-", stdin=typed))


def test_other_trailers_stay_in_the_block(hooked):
    signed = commit(hooked, "--signoff", *LOOSE)
    assert re.fullmatch(f"Cache\n\n{BLOCK}\nSigned-off-by: Dev <dev@example.com>", signed)


def test_pre_commit(repo, tools_on_path):
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    hook = next(hook for hook in hooks if hook["id"] == "lore")
    settings = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    repo.commit({".pre-commit-config.yaml": yaml.safe_dump(settings)}, "Start")
    assert repo.run("pre-commit", "install", "-t", "commit-msg").returncode == 0
    assert_gathers(repo)
    assert "invalid-enum" in refusal(repo, "-m", "Bad", "-m", "Constraint: x\nConfidence: total")
    assert hook_status(repo) == "ok"
    repo.write(".pre-commit-config.yaml", "repos: [] # explore these later\n")
    repo.git("add", "-A")
    assert hook_status(repo) == "info"
    theirs = repo.read(".git/hooks/commit-msg")
    repo.out("hooks", "install")
    assert repo.run("pre-commit", "install", "-t", "commit-msg").returncode == 0
    assert_gathers(repo)
    assert hook_status(repo) == "ok"
    repo.out("hooks", "uninstall")
    assert (repo.read(".git/hooks/commit-msg"), hook_status(repo)) == (theirs, "info")


def test_pre_commit_shows_warnings_whatever_files_it_is_limited_to(repo, tools_on_path):
    hook = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())[0]
    local = {"repo": "local", "hooks": [hook | {"language": "system"}]}
    settings = {"files": "^src/", "repos": [local]}
    repo.commit({".pre-commit-config.yaml": yaml.safe_dump(settings)}, "Start")
    assert repo.run("pre-commit", "install", "-t", "commit-msg").returncode == 0
    assert_gathers(repo)
    stray = "Add it\n\nConstraint: Ten requests a second\n\nMore prose follows.\n"
    done = repo.run("git", "commit", "--allow-empty", "-m", stray)
    assert done.returncode == 0 and "stray-guidance" in done.stderr


@pytest.mark.skipif(
    not (HUSKY.exists() and shutil.which("node")),
    reason="needs husky: install Node.js with npm, and `make test` fetches it",
)
def test_husky(repo):
    theirs = "echo ran >>log\n"
    repo.write(".husky/commit-msg", theirs)
    assert repo.run("node", HUSKY).returncode == 0
    assert repo.json("hooks", "install")["manager"] == "husky"
    assert repo.run("node", HUSKY).returncode == 0
    assert_gathers(repo)
    assert (repo.read("log"), hook_status(repo)) == ("ran\n", "ok")
    repo.out("hooks", "uninstall")
    assert repo.read(".husky/commit-msg") == theirs


def test_lefthook(repo, tools_on_path):
    theirs = "# Ours\ncommit-msg:\n    commands:\n        note:\n            run: echo ran >>log\n"
    repo.commit({"lefthook.yml": theirs}, "Start")
    assert "lefthook install" in repo.lore("hooks", "install").stderr
    assert repo.run("lefthook", "install").returncode == 0
    assert_gathers(repo)
    assert (repo.read("log"), hook_status(repo)) == ("ran\n", "ok")
    repo.commit([], "Share the hook")
    repo.out("hooks", "uninstall")
    assert repo.read("lefthook.yml") == theirs


def test_lefthook_where_the_path_has_a_space(tmp_path, tools_on_path):
    repo = Repo.create(tmp_path / "my project")
    repo.write("lefthook.yml", "")
    repo.out("hooks", "install")
    repo.commit([], "Start")
    assert repo.run("lefthook", "install").returncode == 0
    repo.git("worktree", "add", "-q", "../linked")
    assert_gathers(Repo(tmp_path / "linked"))


def test_lefthook_commands_added_under_lores_keys_survive(repo):
    repo.write("lefthook.yml", "colors: false\r\n")
    repo.out("hooks", "install")
    added = "      skip: merge\r\n    note:\r\n      run: echo\r\ncolors"
    repo.write("lefthook.yml", repo.read("lefthook.yml").replace("colors", added))
    assert not repo.json("hooks", "install")["changed"]
    repo.out("hooks", "uninstall")
    left = "commit-msg:\r\n  commands:\r\n    note:\r\n      run: echo\r\ncolors: false\r\n"
    assert repo.read("lefthook.yml") == left


def test_lefthook_settings_that_cannot_be_edited(repo):
    repo.write("lefthook.yml", "commit-msg: {commands: {}}\n")
    result = repo.lore("hooks", "install")
    assert result.returncode == 1 and "--commit-msg-file" in result.stderr
    assert repo.read("lefthook.yml") == "commit-msg: {commands: {}}\n"


def forbid_print(repo):
    repo.commit({"src/a.py": "a = 1\n"}, "Start")
    repo.out("add", "Never print", "--forbid", "print($$$)")
    repo.git("add", ".")
    commit(repo, "-m", "Set a rule")


@pytest.mark.parametrize("manager", ["git", "wrapped", "lefthook"])
def test_the_hook_can_stop_code_that_breaks_a_rule(repo, tools_on_path, manager):
    forbid_print(repo)
    if manager == "wrapped":
        script(repo, HOOK, f"#!{sys.executable}\n")
    if manager == "lefthook":
        repo.write("lefthook.yml", "colors: false\n")
    repo.out("hooks", "install")
    assert repo.json("hooks", "install", "--check")["changed"]
    assert not repo.json("hooks", "install")["changed"]
    if manager == "lefthook":
        assert repo.run("lefthook", "install").returncode == 0
    repo.write("src/a.py", "print(1)\n")
    assert_gathers(repo)
    for staging in (["--all"], ["a.py"]):
        assert "src/a.py:1 print(1)" in refusal(repo, "-m", "Print", *staging, cwd="src")
    repo.git("add", "src")
    assert "[ALERT]" in repo.lore("commit", "--intent", "Print").stderr
    assert repo.git("log", "-1", "--format=%s") == "Cache"
    repo.out("hooks", "uninstall")
    assert commit(repo, "-m", "Print") == "Print"


def test_the_checking_hook_is_silent_and_works_in_a_linked_worktree(repo, tmp_path):
    repo.out("hooks", "install", "--check")
    forbid_print(repo)
    repo.git("worktree", "add", "-q", "../linked")
    linked = Repo(tmp_path / "linked")
    linked.write("src/a.py", "a = 2\n")
    result = linked.run("git", "commit", "-qam", "Change")
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
    linked.write("src/a.py", "print(1)\n")
    assert "[ALERT]" in refusal(linked, "-am", "Print")


def test_lefthook_settings_with_comments_are_named_and_no_hook_is_written(repo):
    repo.commit({"lefthook.jsonc": "{\n  // Shared hooks\n}\n"}, "Start")
    assert "lefthook.jsonc" in repo.lore("hooks", "install").stderr
    assert not (repo.path / ".git/hooks/commit-msg").exists()
