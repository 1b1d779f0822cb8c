"""OpenCode and Cline get programs, which are run here as those agents would run them."""

import json
import os
import shutil
import zlib
from pathlib import Path

import pytest
from support import LORE, PROJECT, record

PLUGIN, HOOKS = ".opencode/plugins/lore.js", ".clinerules/hooks"
MODULES = PROJECT / ".venv/npm/node_modules"
NODE = shutil.which("node")
WITH_LORE = {"PATH": os.path.dirname(LORE) + os.pathsep + os.environ["PATH"]}
needs_node = pytest.mark.skipif(not NODE, reason="Node is not installed")


@pytest.fixture
def ruled(repo):
    for name, rule in {"a": "no globals", "b": "no threads", "c": "no sockets"}.items():
        repo.commit(f"src/{name}.py", record(name, f"Constraint: {rule}"))
    return repo


def test_setup_twice_then_uninstall_leaves_only_the_users_hooks(repo):
    own = {f"{HOOKS}/TaskStart": "#!/bin/sh\necho mine\n", f"{HOOKS}/TaskStart.ps1": b"\xff\xfe"}
    for file, content in own.items():
        repo.write(file, content)
    repo.commit([], "Start")
    assert "node:" not in repo.out("setup", "opencode", "--dry-run")
    assert f"Kept {HOOKS}/TaskStart: it is your own" in repo.out("setup", "opencode", "cline")
    assert (repo.path / ".agents/skills/lore/SKILL.md").exists()
    assert not repo.json("setup", "opencode", "cline")["changed"]
    assert "OpenCode still uses it" in repo.out("setup", "cline", "--uninstall")
    repo.out("setup", "opencode", "--uninstall")
    assert repo.git("status", "--porcelain") == ""
    assert sorted(os.listdir(repo.path)) == [".clinerules", ".git"]


def test_an_older_script_is_updated_and_an_edited_one_is_kept(repo):
    repo.out("setup", "opencode")
    current = repo.read(PLUGIN)
    stamp = current.partition("\n")[0][:-8]
    checksum = zlib.crc32(b"older\n")
    repo.write(PLUGIN, f"{stamp}{checksum:08x}\r\nolder\r\n")
    assert f"{PLUGIN} is out of date" in repo.lore("doctor").stdout
    repo.out("setup", "opencode")
    assert repo.read(PLUGIN) == current
    repo.write(PLUGIN, current + "// mine\n")
    for flags in ([], ["--uninstall"]):
        assert f"Kept {PLUGIN}" in repo.out("setup", "opencode", *flags)
    assert repo.read(PLUGIN) == current + "// mine\n"


def test_a_clinerules_file_is_named_and_nothing_is_written(repo):
    repo.commit(".clinerules", "Start")
    assert ".clinerules/rules.md" in repo.lore("setup", "cline").stderr
    assert repo.git("status", "--porcelain") == ""


def test_a_conversation_with_cline(ruled, tmp_path):
    def send(event, task="t", env=WITH_LORE, **fields):
        payload = {"hookName": event, "taskId": task, "workspaceRoots": [str(ruled.path)], **fields}
        done = ruled.run(str(ruled.path / HOOKS / event), stdin=json.dumps(payload), env=env)
        reply = json.loads(done.stdout)
        assert (done.returncode, reply["cancel"]) == (0, False)
        return reply.get("contextModification", "")

    def use(tool, parameters, **options):
        used = {"toolName": tool, "parameters": parameters}
        return send("PostToolUse", postToolUse=used, **options)

    ruled.out("setup", "cline")
    assert "Cline is set up, but has not run it" in ruled.out("doctor")
    assert send("TaskStart") == send("UserPromptSubmit", userPromptSubmit={"prompt": "Hi"}) == ""
    read = {"files": json.dumps([{"path": "src/a.py"}])}
    assert "no globals" in use("read_files", read)
    assert "no globals" not in use("read_files", {"files": '["src/a.py"]'})
    assert "no threads" in use("editor", {"path": "src/b.py"})
    assert "no globals" in use("read_files", read, task="subtask")
    assert use("read_files", read, task="other", env={"PATH": str(tmp_path)}) == ""
    assert "Cline last ran it in this clone on 20" in ruled.out("doctor")
    (ruled.path / HOOKS / "PostToolUse").chmod(0o644)
    assert "PostToolUse is switched off" in ruled.lore("doctor").stdout


@needs_node
@pytest.mark.parametrize("version", ["1", "2"])
def test_a_conversation_with_opencode(ruled, tmp_path, version):
    def play(*events, env=WITH_LORE):
        player = Path(__file__).with_name("play_opencode.mjs")
        done = ruled.run(NODE, player, module.as_uri(), version, stdin=json.dumps(events), env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    ruled.out("setup", "opencode")
    # Older versions of Node read a .js file as CommonJS.
    module = Path(shutil.copy(ruled.path / PLUGIN, tmp_path / "lore.mjs"))
    path, patch = ("filePath", "apply_patch") if version == "1" else ("path", "patch")
    read = ("read", {path: str(ruled.path / "src/a.py")})
    played = play(
        ("main", "prompt", "Tidy @src/c.py"),
        ("main", *read),
        ("main", *read),
        ("main", patch, {"patchText": "*** Begin Patch\n*** Update File: src/b.py\n*** End Patch"}),
        ("subagent", *read),
        ("main", "compaction", None),
        ("main", *read),
    )
    prompt, first, again, edit, subagent, _, compacted = played["shown"]
    assert played["servers"] == {"lore": {"type": "local", "command": ["lore", "mcp"]}}
    assert prompt.startswith("Tidy @src/c.py") and "no sockets" in prompt
    assert again == "done" and "no threads" in edit
    for text in (first, subagent, compacted):
        assert text.startswith("done") and "no globals" in text
    assert "OpenCode last ran it" in ruled.out("doctor")
    without_lore = play(("new", *read), ("new", "read", None), env={"PATH": str(tmp_path)})
    assert without_lore["shown"] == ["done", "done"]

    ruled.out("add", "Never print", "--forbid-text", "print")
    turn, idle = ("last", "prompt", "Go on"), ("last", "idle", None)
    _, warning, once_more = play(turn, ("script", "src/b.py", "print(1)\n"), idle, idle)["shown"]
    assert "Before you stop" in warning and "src/b.py:1" in warning and once_more == ""
    if version == "1":
        cancelled = turn, ("script", "src/c.py", "print(1)\n"), ("last", "error", None), idle
        assert play(*cancelled)["shown"][-1] == ""


@needs_node
@pytest.mark.skipif(not (MODULES / "@opencode").exists(), reason="`make test` installs the types")
def test_the_plugin_fits_opencodes_published_types(repo):
    repo.out("setup", "opencode")
    (repo.path / "node_modules").symlink_to(MODULES)
    text = repo.read(PLUGIN)
    repo.write("right.mjs", text)
    repo.write("wrong1.mjs", text.replace('"chat.message"', '"chat.massage"'))
    repo.write("wrong2.mjs", text.replace("event.prompt.text", "event.prompt.words"))
    flags = "--noEmit --allowJs --checkJs --strict --skipLibCheck --module preserve --target es2022"
    files = ("right.mjs", "wrong1.mjs", "wrong2.mjs")
    found = repo.run(NODE, MODULES / "typescript/bin/tsc", *flags.split(), *files).stdout
    assert {line.partition("(")[0] for line in found.splitlines() if line[0] != " "} == {
        "wrong1.mjs",
        "wrong2.mjs",
    }, found
