"""`setup` joins the user's own settings, and leaves them as it found them."""

import hashlib
import json
import os
import random
import re
import tomllib
from importlib import resources

import json5
import pytest
from support import LORE, Repo, record

from lore import Project
from lore.platforms import AGENT_FILES
from lore.text.json_spans import Dialect

HOOK_PLATFORMS = {name: agent.hooks for name, agent in AGENT_FILES.items() if agent.hooks}

AGENTS = list(HOOK_PLATFORMS)
SKILL = (resources.files("lore") / "skill/lore/SKILL.md").read_text(encoding="utf-8")
CLAUDE, CLAUDE_SKILL = ".claude/settings.json", ".claude/skills/lore/SKILL.md"
SHARED_SKILL, CODEX = ".agents/skills/lore/SKILL.md", ".codex/config.toml"
SERVERS = {
    "claude": {".mcp.json": "mcpServers"},
    "codex": {CODEX: "mcp_servers"},
    "cursor": {".cursor/mcp.json": "mcpServers"},
    "gemini": {".gemini/settings.json": "mcpServers"},
    "copilot": {".vscode/mcp.json": "servers", ".mcp.json": "mcpServers"},
}
LINT = {"type": "command", "command": "make lint"}


def dialect_of(file):
    parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
    leniency = next(part.leniency for part in parts if part.file == file)
    return Dialect("comments" in leniency, "commas" in leniency)


def tree(repo):
    """Every file, folder and link, with its content and mode."""
    return {
        str(path.relative_to(repo.path)): (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in repo.path.rglob("*")
        if ".git" not in path.parts
    }


def load(repo, file):
    """Through a parser that is not lore's, and no more lenient than the file's owner."""
    text = repo.read(file).removeprefix("\ufeff")
    if file.endswith(".toml"):
        return tomllib.loads(text)
    return json5.loads(text) if dialect_of(file).comments else json.loads(text)


def commands(repo, agent, event):
    entries = load(repo, HOOK_PLATFORMS[agent].file)["hooks"][event]
    return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]


def assert_set_up(repo, agent):
    for file, key in SERVERS[agent].items():
        server = load(repo, file)[key]["lore"]
        assert (server["command"], server["args"]) == ("lore", ["mcp"])
    hooks = json.dumps(load(repo, HOOK_PLATFORMS[agent].file)["hooks"])
    assert hooks.count('"lore hook') == len(HOOK_PLATFORMS[agent].events)
    assert repo.read(CLAUDE_SKILL if agent == "claude" else SHARED_SKILL) == SKILL


@pytest.mark.parametrize("agent", AGENTS)
def test_setup_twice_then_uninstall_leaves_nothing(repo, agent):
    repo.commit("src/a.py", record("a", "Constraint: no globals"))
    before = tree(repo)
    assert "Left for you to do" in repo.out("setup", agent, cwd="src")
    assert_set_up(repo, agent)
    assert repo.index_file.exists() and not (repo.path / ".lore").exists()
    installed = tree(repo)
    assert repo.out("setup", agent) == "Already set up; nothing to change\n"
    assert tree(repo) == installed
    assert repo.json("setup", agent, "--uninstall")["changed"]
    assert tree(repo) == before
    assert repo.out("setup", agent, "--uninstall") == "Nothing to remove\n"


@pytest.mark.parametrize("agent", AGENTS)
def test_setup_twice_then_uninstall_leaves_the_users_settings(repo, agent):
    platform = HOOK_PLATFORMS[agent]
    own = {file: {key: {"db": {"command": "db"}}} for file, key in SERVERS[agent].items()}
    hooks = {platform.events[0].event: [LINT if platform.is_flat else {"hooks": [LINT]}]}
    own.setdefault(platform.file, {})["hooks"] = hooks
    for file, settings in own.items():
        toml = '# ours\n[mcp_servers.db]\ncommand = "db"\n'
        repo.write(file, toml if file == CODEX else json.dumps(settings, indent=4))
    before = tree(repo)
    assert [repo.json("setup", agent)["changed"] for _ in range(2)] == [True, False]
    assert_set_up(repo, agent)
    assert commands(repo, agent, platform.events[0].event) == ["make lint", platform.command]
    repo.out("setup", agent, "--uninstall")
    assert tree(repo) == before


def test_hooks_have_each_platforms_shape_and_unit(repo):
    repo.out("setup", *AGENTS)
    handler = {"type": "command", "command": "lore hook"}
    assert load(repo, CLAUDE)["hooks"]["Stop"] == [{"hooks": [handler | {"timeout": 10}]}]
    (group,) = load(repo, ".gemini/settings.json")["hooks"]["AfterTool"]
    assert group["hooks"] == [handler | {"command": "lore hook ; exit 0", "timeout": 10_000}]
    assert "read_file" in group["matcher"]
    cursor, copilot = load(repo, ".cursor/hooks.json"), load(repo, ".github/hooks/lore.json")
    assert cursor["version"] == copilot["version"] == 1
    assert cursor["hooks"]["stop"] == [{"command": "lore hook", "timeout": 10}]
    assert copilot["hooks"]["Stop"] == [
        handler | {"command": "lore hook ; exit 0", "timeoutSec": 10}
    ]


def test_additions_follow_the_files_style(repo):
    old = '\ufeff{\r\n\t"servers": {\r\n\t\t"db": {}, // ours\r\n\t},\r\n}'
    repo.write(".vscode/mcp.json", old)
    repo.write(".mcp.json", '{"a":1}')
    repo.out("setup", "copilot")
    lines = ['"lore": {', '\t"type": "stdio",', '\t"command": "lore",', '\t"args": [']
    added = "".join(f"\r\n\t\t{line}" for line in [*lines, '\t\t"mcp"', "\t]", "},"])
    assert repo.read(".vscode/mcp.json") == old.replace("// ours", "// ours" + added)
    server = '{"type":"stdio","command":"lore","args":["mcp"]}'
    assert repo.read(".mcp.json") == '{"a":1,"mcpServers":{"lore":' + server + "}}"


def saved_json(dice, file):
    """Settings in one of the many ways that people and their editors write them."""
    dialect, step = dialect_of(file), dice.choice(["  ", "    ", "\t", None, None])
    mess = dice.choice([0, 0, 0.3])
    comments = ["/* } */", '// "x", \n', "/* a\n// b */"] if dialect.comments else []

    def gap(usual=""):
        return dice.choice(["", " ", "\n", " \n\n", *comments]) if dice.random() < mess else usual

    def spell(value, depth):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        inner, outer = ("\n" + step * n if step else "" for n in (depth + 1, depth))
        is_list = isinstance(value, list)
        pairs = [("", v) for v in value] if is_list else [(f'"{k}":', v) for k, v in value.items()]
        items = [gap(inner) + key + gap() + spell(v, depth + 1) + gap() for key, v in pairs]
        comma = "," * bool(items and dialect.trailing_commas and dice.random() < 0.5)
        inside = ",".join(items) + comma + gap(outer if items else "") + gap()
        return f"[{inside}]" if is_list else f"{{{inside}}}"

    def some(choices):
        return dict(dice.sample(list(choices.items()), dice.randint(0, len(choices))))

    choices = {"note": "é // not /* a comment"}
    for platform in HOOK_PLATFORMS.values():
        if platform.file == file:
            entry = LINT if platform.is_flat else {"matcher": "Edit", "hooks": [LINT]}
            events = [platform.events[0].event, platform.events[-1].event, "Other"]
            choices["hooks"] = some({event: [entry] * dice.randint(0, 2) for event in events})
            choices |= {"version": 1} if platform.is_flat else {}
    for servers in SERVERS.values():
        choices |= {servers[file]: some({"db": {"command": "db"}})} if file in servers else {}
    return gap() + (spell(some(choices), 0) if dice.random() < 0.85 else "") + gap()


def saved_toml(dice):
    top = ["# [mcp_servers.lore]", 'model = "m"  # why', "", 'x = """\n[mcp_servers.lore]\n"""']
    servers = [
        "",
        "[mcp_servers]",
        '[mcp_servers.db]\ncommand = "db"\n\n[tui]\n# last',
        'mcp_servers.db.command = "db"',
        'mcp_servers = { db = { command = "db" } }',
        "mcp_servers = {}",
    ]
    return "\n".join([*dice.sample(top, dice.randint(0, 4)), dice.choice(servers)])


def is_within(old, new):
    """Whether every character but white space is still there, in order."""
    rest = iter(new)
    return all(character in rest for character in "".join(old.split()))


def without_idle_space(files):
    """Uninstalling keeps no white space in an empty container, or in a file with no settings."""

    def plain(text):
        return re.sub(rb"([{[])\s+([]}])", rb"\1\2", text) if b"{" in text else text.rstrip()

    return {name: (mode, text and plain(text)) for name, (mode, text) in files.items()}


@pytest.mark.parametrize("seed", range(30))
def test_any_settings_come_back_as_they_were(repo, seed):
    dice = random.Random(seed)
    files = {f for each in SERVERS.values() for f in each}
    files |= {platform.file for platform in HOOK_PLATFORMS.values()}
    saved = {}
    for file in dice.sample(sorted(files), 8):
        text = saved_toml(dice) if file == CODEX else saved_json(dice, file)
        text = dice.choice(["", "", "\ufeff"]) + text + dice.choice(["", "\n"])
        saved[file] = text.replace("\n", dice.choice(["\n", "\r\n"]))
        repo.write(file, saved[file])
    before, project = tree(repo), Project.open(repo.path)
    project.setup(*dice.sample(AGENTS, 2))
    project.setup(*dice.sample(AGENTS, 5))
    assert not project.setup(*AGENTS).changed
    for agent in AGENTS:
        assert_set_up(repo, agent)
    for file, text in saved.items():
        assert is_within(text, repo.read(file))
        assert "\r" not in text or "\n" not in repo.read(file).replace("\r\n", "")
    for agent in dice.sample(AGENTS, 5):
        project.setup(agent, uninstall=True)
    assert without_idle_space(tree(repo)) == without_idle_space(before)
    assert tree(repo).get(CODEX) == before.get(CODEX)


@pytest.mark.parametrize(
    ("entry", "rest"),
    [
        ('[mcp_servers.lore] # a\ncommand = "lore"\n# b\nargs = ["mcp"]\n', "# a\n# b\n"),
        ('[mcp_servers]\nlore = {command = "lore"}\n# b\n', "[mcp_servers]\n# b\n"),
        ('[mcp_servers]\nlore.command = "lore"\n# b\n', "[mcp_servers]\n# b\n"),
    ],
)
def test_the_comments_and_formatting_of_toml_settings_stay(repo, entry, rest):
    above, below = "# Ours\nmodel   = 'm'  # why\n", "\n# The screen\n  [ tui ]\nsize = [ 1,2, ]\n"
    repo.out("setup", "codex")
    repo.write(CODEX, above + entry + below)
    repo.out("setup", "codex", "--uninstall")
    assert repo.read(CODEX) == above + rest + below
    repo.out("setup", "codex")
    added = '\n[mcp_servers.lore]\ncommand = "lore"\nargs = ["mcp"]\n'
    assert repo.read(CODEX) == above + rest + below + added


def test_notes_that_hold_white_space_still_open(repo):
    repo.out("setup", "claude")
    repo.write(".lore/setup.json", json.dumps({CLAUDE: {"/hooks": " "}, ".mcp.json": {"/": "\n"}}))
    repo.out("setup", "claude", "--uninstall")
    assert (load(repo, CLAUDE), load(repo, ".mcp.json")) == ({"hooks": {}}, {})
    assert not (repo.path / ".lore").exists()


def test_uninstall_in_a_fresh_clone(repo, tmp_path):
    own = {CLAUDE: '{"hooks": {}}', ".mcp.json": "", CODEX: "", ".cursor/hooks.json": "{}\n"}
    start = repo.commit(own, "Start")
    repo.out("setup", *AGENTS)
    repo.commit([], "Set up")
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.out("setup", *AGENTS, "--uninstall")
    assert clone.git("diff", start) == ""
    assert tree(clone).keys() == {*own, ".claude", ".codex", ".cursor"}


def test_what_the_user_added_meanwhile_stays(repo):
    repo.out("setup", "claude", "codex", "cursor")
    settings = load(repo, CLAUDE)
    settings["hooks"]["Stop"][0]["hooks"].append(LINT)
    repo.write(CLAUDE, json.dumps(settings | {"model": "m"}, indent=4))
    repo.write(CODEX, repo.read(CODEX) + '\n# mine\n[mcp_servers.db]\ncommand = "db"\n')
    servers = repo.read(".cursor/mcp.json").replace('"lore": {', '// mine\n"lore": {')
    repo.write(".cursor/mcp.json", servers.replace("\n    }", '\n    }, "db": {}'))
    repo.write(".claude/skills/lore/notes.md", "mine")
    repo.out("setup", "claude", "codex", "cursor", "--uninstall")
    mine = {"hooks": {"Stop": [{"hooks": [LINT]}]}, "model": "m"}
    assert repo.read(CLAUDE) == json.dumps(mine, indent=4)
    assert repo.read(CODEX).lstrip() == '# mine\n[mcp_servers.db]\ncommand = "db"\n'
    assert load(repo, ".cursor/mcp.json") == {"mcpServers": {"db": {}}}
    assert "// mine" in repo.read(".cursor/mcp.json")
    assert os.listdir(repo.path / ".claude/skills/lore") == ["notes.md"]


def test_shared_files_stay_while_an_agent_uses_them(repo):
    repo.out("setup", "claude", "codex", "copilot")
    assert "Claude Code still uses it" in repo.out("setup", "copilot", "--uninstall")
    assert_set_up(repo, "claude")
    assert_set_up(repo, "codex")
    repo.out("setup", "codex", "--uninstall")
    assert not (repo.path / ".agents").exists()


def test_older_entries_are_updated_not_doubled(repo):
    old = {"type": "command", "command": "lore hook --old", "timeout": 1}
    hooks = {
        "PreToolUse": [{"hooks": [old]}],
        "PostToolUse": [{"matcher": "Edit", "hooks": [old, LINT]}],
        "Stop": [{"matcher": "x", "hooks": [old]}, {"hooks": [old]}],
    }
    for file in (CLAUDE, ".codex/hooks.json"):
        repo.write(file, json.dumps({"hooks": hooks}))
    repo.write(".mcp.json", '{"mcpServers": {"lore": {"command": "lore", "args": ["serve"]}}}')
    repo.write(CODEX, "[mcp_servers.'lore']\ncommand = 'lore'\nargs = [\n  'serve',\n]\n[tui]\n")
    repo.write(CLAUDE_SKILL, "older\r\n")
    digest = hashlib.sha256(b"older\n").hexdigest()
    repo.write(".claude/skills/lore/.lore-digests", f"{digest}  SKILL.md\r\n")
    repo.out("setup", "claude", "codex")
    assert_set_up(repo, "claude")
    assert_set_up(repo, "codex")
    hooks = load(repo, CLAUDE)["hooks"]
    assert "--old" not in repo.read(CLAUDE) and "PreToolUse" not in hooks
    assert hooks["PostToolUse"][0] == {"matcher": "Edit", "hooks": [LINT]}
    assert "matcher" not in hooks["Stop"][0]
    assert not repo.json("setup", "claude", "codex")["changed"]


def test_the_users_own_lore_is_not_lost(repo):
    wrapped = {"hooks": {"Stop": [{"hooks": [{"command": "uv run lore hook"}]}]}}
    repo.write(CLAUDE, json.dumps(wrapped))
    repo.write(".mcp.json", '{"mcpServers": {"lore": {"command": "node", "args": ["lore.js"]}}}')
    repo.write(CODEX, '[mcp_servers.lore]\ncommand = "lore"\nargs = ["mcp"]\nenabled = false\n')
    repo.write(CLAUDE_SKILL, "another skill of this name\n")
    before = tree(repo)
    files = repo.json("setup", "claude", "codex")["files"]
    assert {f["file"] for f in files if f["status"] == "kept"} == {".mcp.json", CODEX, CLAUDE_SKILL}
    assert commands(repo, "claude", "Stop") == ["uv run lore hook"]
    repo.out("setup", "claude", "codex", "--uninstall")
    assert tree(repo) == before


def test_an_edited_skill_is_kept(repo):
    repo.out("setup", "gemini")
    repo.write(SHARED_SKILL, SKILL + "Our own rule.\n")
    for flags in ([], ["--uninstall"]):
        assert f"Kept {SHARED_SKILL}" in repo.out("setup", "gemini", *flags)
        assert repo.read(SHARED_SKILL) == SKILL + "Our own rule.\n"


def test_links_modes_and_empty_folders_survive(repo):
    repo.write("config/servers.json", "{}\n")
    (repo.path / "config/servers.json").chmod(0o600)
    for folder in (".agents/skills", ".claude", ".cursor", ".vscode", ".gemini"):
        (repo.path / folder).mkdir(parents=True)
    (repo.path / ".claude/skills").symlink_to("../.agents/skills")
    for link in (".cursor/mcp.json", ".vscode/mcp.json"):
        (repo.path / link).symlink_to("../config/servers.json")
    before = tree(repo)
    repo.out("setup", *AGENTS)
    assert tree(repo)["config/servers.json"][0] == before["config/servers.json"][0]
    for agent in AGENTS:
        assert_set_up(repo, agent)
        repo.out("setup", agent, "--uninstall")
    assert tree(repo) == before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (CLAUDE, '{\n"a": 1\n"b": 2}', "line 2: not valid JSON: expected a comma"),
        (CLAUDE, "{\n// why\n}", "line 2: not valid JSON: this file cannot hold comments"),
        (".mcp.json", '{\n"a": 1,\n}', "line 2: not valid JSON: this file cannot hold a trailing"),
        (CLAUDE, "[" * 5000, "line 1: not valid JSON: it nests too deeply"),
        (CLAUDE, "\n[]", "line 2: the file must be an object"),
        (CLAUDE, '{\n"hooks": null}', "line 2: hooks must be an object"),
        (CLAUDE, '{"hooks": {\n\n"Stop": {}}}', "line 3: hooks.Stop must be a list"),
        (CLAUDE, '{"hooks": {"Stop": [\n"x"]}}', "line 2: hooks.Stop[0] must be an object"),
        (CLAUDE, '{"hooks": {},\n"hooks": {}}', "line 2: hooks is given twice"),
        (CLAUDE, "{}".encode("utf-16"), "line 1: not UTF-8"),
        (".vscode/mcp.json", '{\n"servers": []}', "line 2: servers must be an object"),
        (CODEX, "a = 1\nb = \n", "line 2: not valid TOML"),
        (CODEX, "# a\n[[mcp_servers]]\n", "line 2: mcp_servers must be a table"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_named_and_nothing_is_written(repo, file, content, message):
    repo.write(file, content)
    before = tree(repo)
    result = repo.lore("setup", *AGENTS)
    assert result.returncode == 1 and f"{file}, {message}" in result.stderr
    assert tree(repo) == before


def test_nothing_is_written_outside_or_through_a_file(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".claude").symlink_to(tmp_path / "elsewhere")
    repo.write(".codex", "")
    before = tree(repo)
    assert "leads outside the work tree" in repo.lore("setup", "cursor", "claude").stderr
    assert ".codex is no folder" in repo.lore("setup", "cursor", "codex").stderr
    assert tree(repo) == before and not os.listdir(tmp_path / "elsewhere")
    repo.out("setup", "cursor")
    repo.out("setup", "cursor", "--uninstall")
    assert tree(repo) == before


def test_a_dry_run_shows_the_change_and_writes_nothing(repo):
    repo.commit({CODEX: 'model = "m"\n'}, "Start")
    before, git_files = tree(repo), sorted(os.listdir(repo.path / ".git"))
    shown = repo.out("setup", "codex", "--dry-run")
    assert f"Would update {CODEX}\n" in shown and "+[mcp_servers.lore]" in shown
    planned = repo.json("setup", "codex", "--dry-run")["files"]
    assert tree(repo) == before and sorted(os.listdir(repo.path / ".git")) == git_files
    assert repo.json("setup", "codex")["files"] == planned
    assert "Would remove" in repo.out("setup", "codex", "--uninstall", "--dry-run")
    assert_set_up(repo, "codex")


def test_warnings_and_unknown_agents(repo, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(repo.run("which", "git").stdout.strip())
    path = {"PATH": str(tmp_path / "bin")}
    assert "not on PATH" in repo.lore("setup", "claude", env=path).stderr
    (tmp_path / "bin/lore").symlink_to(LORE)
    assert repo.lore("setup", "claude", env=path).stderr == ""
    repo.write(".gitignore", ".vscode/\n")
    assert "git ignores .vscode/mcp.json" in repo.lore("setup", "copilot").stderr
    for name in ("aider", "clod", "none"):
        result = repo.lore("setup", name)
        assert result.returncode == 1 and "choose from claude, codex, cursor" in result.stderr
