"""The official client drives `lore mcp` over stdio. A start takes a second, so tests are long."""

import json

import pytest
from mcp_client import serving
from support import record

READERS = {"brief", "query", "why", "check", "history", "audit", "learn"}
WRITERS = {"add", "sync", "apply", "commit", "retire"}
LIMIT = "Ten requests a second"


@pytest.fixture
def rule(repo):
    """The id of a checked entry, in a project that also has a decision."""
    trailers = (f"Constraint: {LIMIT}", "Rejected: A timer | it races")
    repo.commit({"src/a.py": "a = 1\n"}, record("a1b2c3d4", *trailers))
    repo.out("add", "Never print", "--layer", "conv", "--paths", "src/**", "--forbid", "print($$$)")
    repo.commit([], "Start a bank")
    return repo.json("query", "print")["results"][0]["ref"]


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_every_tool(repo, rule, mode, version):
    with serving(repo.path, mode=mode) as agent:
        assert agent.client.protocol_version == version
        tools = agent.tools.values()
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READERS
        assert all(tool.output_schema for tool in tools)
        # An agent reads this much in every conversation.
        keys = {"name", "description", "input_schema"}
        sent = [tool.model_dump(by_alias=True, include=keys) for tool in tools]
        assert len(json.dumps(sent)) <= 6000

        repo.write("src/a.py", "a = 1\nprint(a)\n")
        for tool, arguments, words, expected in [
            ("brief", {"targets": "src/a.py"}, ["src/a.py"], LIMIT),
            ("query", {"question": "requests print"}, ["requests print"], "Never print"),
            ("why", {"target": "src/a.py"}, ["src/a.py"], "warning: src/a.py: line 2"),
            ("check", {}, [], "[ALERT]"),
            ("history", {"target": rule}, [rule], "Start a bank"),
        ]:
            assert agent(tool, **arguments) == json.loads(repo.lore(tool, *words, "--json").stdout)
            assert expected in agent.text
        assert [(f["severity"], f["id"]) for f in agent("audit")["findings"]] == [
            ("CONFLICT", rule)
        ]
        assert repo.git("status", "--short") == "M src/a.py"

        repo.write("src/a.py", "a = 2\n")
        assert "nothing is staged" in agent.error("commit", intent="Count from two")
        repo.git("add", "-A")
        done = agent("commit", intent="Count from two", trailers={"Constraint": "One is taken"})
        assert done["hash"] == repo.head and "One is taken" in agent.rules()

        proposed = agent("sync", entries=[{"text": "Indent with tabs", "layer": "conv"}])
        assert proposed["proposal"] in agent.text and proposed["next_step"] in agent.text
        assert repo.git("status", "--short") == ""
        applied = agent("apply", proposal=proposed["proposal"], reply="accept all")
        assert not applied["pending"] and "Indent with tabs" in agent.rules()

        name = agent("retire", ref="a1b2c3d4.1", reason="The limit was lifted")["proposal"]
        assert LIMIT in agent.rules()
        assert agent("apply", proposal=name, reply="accept all")["hash"] == repo.head
        assert LIMIT not in agent.rules()

        repo.commit("src/a.py", record("b", "Constraint: Made meanwhile"))
        bank = ".lore/_global/CONVENTIONS.md"
        repo.write(bank, repo.read(bank).replace("with tabs", "with gaps"))
        assert {"Made meanwhile", "Indent with gaps"} <= agent.rules()
        repo.git("reset", "-q", "HEAD~")
        assert "Made meanwhile" not in agent.rules()

        agent("add", text="Never nap", forbid="nap($$$)", dry_run=True)
        assert "Never nap" not in agent.rules()
        agent("add", text="Never nap", paths=str(repo.path / "src"), forbid="nap($$$)")
        assert "Never nap" in agent.rules()
        repo.write("AGENTS.md", "# Time\n\nNever call `now`.\n\n# Thanks\n\nWe thank you all.\n")
        ban, thanks = (lead["id"] for lead in agent("learn")["leads"])
        entry = {"text": "Use the clock", "forbid": "now()", "lead": ban, "quote": "Never call"}
        name = agent("sync", entries=[entry], skipped=[thanks])["proposal"]
        agent("apply", proposal=name, reply="accept all")
        assert agent("learn")["leads"] == [] and "Use the clock" in agent.rules()
        assert agent.answered == set(agent.tools) == READERS | WRITERS


def test_only_a_reply_to_what_was_shown_writes(repo, rule):
    with serving(repo.path) as agent:

        def propose(text):
            return agent("sync", entries=[{"text": text, "layer": "conv"}])["proposal"]

        def retire(ref):
            return agent("retire", ref=ref, reason="It is over")["proposal"]

        def refusal(name, reply="accept all"):
            return agent.error("apply", proposal=name, reply=reply)

        head = repo.head
        older, newer = propose("Indent with tabs"), propose("Sort the imports")
        assert "no proposal" in refusal(older) and "unclear" in refusal(newer, "hmm")
        assert not agent("apply", proposal=newer, reply="reject all")["pending"]
        assert "no proposal" in refusal(newer)

        name = retire("a1b2c3d4")
        assert LIMIT in agent.text and "A timer" in agent.text
        for reply in ("accept only NEW", "drop NEW"):
            assert agent("apply", proposal=name, reply=reply)["pending"]
        repo.git("switch", "-qc", "other")
        assert "on this branch" in refusal(name)
        repo.git("switch", "-q", "main")
        assert not agent("apply", proposal=name, reply="reject all")["pending"]
        assert "no proposal" in refusal(name)
        assert repo.head == head and repo.git("status", "--short") == ""

        name, bank = retire(rule), ".lore/_global/CONVENTIONS.md"
        repo.write(bank, repo.read(bank).replace("Never print", "Never print tokens"))
        assert "has changed since" in refusal(name)

        repo.write(".lore/.config.json", '{"sync_trust": "high"}')
        assert propose("Name things in English") is None
        name = retire(rule)
        assert {"Name things in English", "Never print tokens"} <= agent.rules()
        agent("apply", proposal=name, reply="accept all")
        assert "Never print tokens" not in agent.rules()

        hook = repo.path / ".git/hooks/pre-commit"
        repo.write(hook, "#!/bin/sh\ncat\necho from the hook\ntest -e .git/open\n")
        hook.chmod(0o755)
        name = retire("a1b2c3d4")
        assert "from the hook" in refusal(name)
        repo.write(".git/open", "")
        assert "from the hook" in agent("apply", proposal=name, reply="accept all")["hook_output"]
        assert LIMIT not in agent.rules()


def test_errors_say_why_and_the_server_goes_on(repo, tmp_path):
    folder = tmp_path / "later"
    folder.mkdir()
    with serving(folder) as agent:
        assert "git repository" in agent.error("brief")
        repo = type(repo)(folder)
        repo.git("init", "-q")
        repo.commit("src/a.py", record("a", "Constraint: Keep \x1b[31mcalm"))
        token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"
        for tool, arguments, cause in [
            ("why", {}, "target: Field required"),
            ("why", {"target": "src/a.py:9"}, "has only 1 line"),
            ("brief", {"target": "src/a.py"}, "it takes targets"),
            ("brief", {"budget": "lots"}, "budget: "),
            ("brief", {"task": "x" * 6_000_000}, "5 MiB"),
            ("audit", {}, "lore init"),
            ("retire", {"ref": "deadbeef", "reason": "Gone"}, "deadbeef"),
            ("sync", {"entries": [{"text": "A", "lair": "conv"}]}, "entries.0.lair"),
            ("commit", {"intent": f"Use {token}", "allow_empty": True}, "leave it to the user"),
        ]:
            assert cause in agent.error(tool, **arguments) and token not in agent.text
        assert agent.rules() and "\x1b" not in agent.text

        place = {"Applies-to": str(folder / "src"), "Constraint": "Stay small"}
        agent("commit", intent="Bound the size", trailers=place, allow_empty=True)
        assert "Stay small" in agent.rules() and str(folder) not in repo.git("log", "-1")
