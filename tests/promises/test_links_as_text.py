"""With core.symlinks=false, a link is checked out as a text file. It is still a link."""

from support import Repo


def test_writers_follow_the_links_that_git_records(repo, tmp_path):
    links = {
        "CLAUDE.md": "AGENTS.md",
        ".claude": "tools/claude",
        ".mcp.json": "tools/mcp.json",
        ".lore/_global/CONVENTIONS.md": "../../tools/rules.md",
        "GEMINI.md": "../outside.md",
    }
    (repo.path / ".lore/_global").mkdir(parents=True)
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    files = {
        "AGENTS.md": "Our notes.\n",
        "tools/claude/settings.json": "{}\n",
        "tools/mcp.json": "{}\n",
        "tools/rules.md": "- [CONV-1] Log, never print.\n",
    }
    repo.commit(files, "Start")
    repo.git("clone", "-q", "-c", "core.symlinks=false", ".", tmp_path / "plain")
    plain = Repo(tmp_path / "plain")

    assert "never print" in plain.out("list")
    plain.out("add", "Never sleep in a request", "--layer", "conv")
    assert "GEMINI.md leads outside" in plain.lore("mirror", "--takeover").stderr
    plain.out("setup", "claude", env={"HOME": str(tmp_path)})
    assert {name: plain.read(name) for name in links} == links
    assert "Never sleep" in plain.read("tools/rules.md")
    assert "lore brief" in plain.read("AGENTS.md") and "Our notes." in plain.read("AGENTS.md")
    assert "lore" in plain.read("tools/mcp.json")
    assert "lore" in plain.read("tools/claude/settings.json")
