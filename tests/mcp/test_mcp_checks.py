"""An agent turns a correction into a check."""

from mcp_client import serving


def test_a_check_is_proposed_and_then_applied(repo):
    repo.commit({"src/a.py": "import requests\n"}, "Start")
    entry = {"text": "Never use requests", "paths": ["src/**"], "forbid_import": ["requests"]}
    with serving(repo.path) as agent:
        shown = agent("sync", entries=[entry], rescue=True)
        assert shown["items"][0]["examples"] == ["src/a.py:1: import requests"]
        assert not (repo.path / ".lore").exists()
        agent("apply", proposal=shown["proposal"], reply="accept all")
    assert repo.lore("check", "--all").returncode == 1
