"""A server that stands outside the repository, and answers that would be too long."""

import json

from mcp_client import serving
from support import record

from lore.mcp.results import LARGEST_ANSWER
from lore.platforms import WRITING_TOOLS


def test_from_outside(repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    rule = "- [CONV-2026-01-20-0001] Never print #forbid-text:`print`\n"
    rules = [f"Constraint: Rule {n} " + "holds firmly " * 20 for n in range(150)]
    files = {"a.py": "a = 1\n", ".lore/_global/CONVENTIONS.md": rule}
    repo.commit(files, record("a1b2c3d4", *rules))
    start = repo.head
    tree = outside / "tree"
    repo.git("worktree", "add", "-qb", "feature", tree)
    with serving(outside) as agent:

        def ask(tool, **arguments):
            found = agent(tool, cwd="tree", **arguments)
            assert max(len(json.dumps(found)), len(agent.text.encode())) <= LARGEST_ANSWER
            return found

        assert all("cwd" in tool.input_schema["properties"] for tool in agent.tools.values())
        assert [name for name, tool in agent.tools.items() if tool.meta] == ["add", "apply"]
        assert "`cwd`" in agent.error("brief")
        assert "is no folder" in agent.error("brief", cwd="gone")

        (tree / "b.py").write_text("print(1)\n" * 230)
        repo.git("-C", tree, "add", "b.py")
        pages = [ask("check")]
        while offset := pages[-1].get("next_offset"):
            assert f"offset={offset}" in agent.text
            pages.append(ask("check", offset=offset))
        assert [v["line"] for page in pages for v in page["violations"]] == list(range(1, 231))
        assert pages[1]["by_rule"][0]["violations"] == 230
        assert "0 to 229" in agent.error("check", cwd="tree", offset=230)

        assert "shortened" in ask("why", target="a.py")["rest"] and "shortened" in agent.text
        assert "shortened" in ask("brief", targets="a.py", budget=90_000, all=True)["rest"]
        name = ask("retire", ref="a1b2c3d4", reason="It is over")["proposal"]
        assert name in agent.text

        assert ask("commit", intent="Add b")["branch"] == "feature"
        assert "On branch feature" in agent.text and repo.git("rev-parse", "main") == start
        assert [c["subject"] for c in ask("history", target=".", offset=1)["commits"]] != ["Add b"]
        assert "2 to 2 of 2" in agent.text


def test_a_plugins_server_never_answers_for_its_own_folder(repo, tmp_path_factory, monkeypatch):
    repo.commit({"a.py": "a = 1\n"}, record("a1b2c3d4", "Constraint: Keep a small"))
    clone = tmp_path_factory.mktemp("clone")
    repo.git("init", "-q", clone)
    (plugin := clone / "plugin").mkdir()
    monkeypatch.setenv("PLUGIN_ROOT", str(plugin))
    with serving(plugin) as agent:
        assert "absolute path as `cwd`" in agent.error("check")
        assert "absolute path as `cwd`" in agent.error("add", text="Never print", cwd=".")
        agent("brief", targets="a.py", cwd=str(repo.path))
        assert "Keep a small" in agent.text
        writing = {n: t for n, t in agent.tools.items() if not t.annotations.read_only_hint}
        assert tuple(writing) == WRITING_TOOLS
        assert all(tool.annotations.destructive_hint for tool in writing.values())
