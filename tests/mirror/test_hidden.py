"""A new mirror does not switch off the user's own instructions."""

import pytest


@pytest.mark.parametrize(
    ("own", "agent", "new"),
    [
        ("CLAUDE.md", "opencode", "AGENTS.md"),
        ("CLAUDE.md", "copilot", ".github/copilot-instructions.md"),
        ("GEMINI.md", "claude", "CLAUDE.md"),
    ],
)
def test_a_new_mirror_points_to_the_file_that_it_hides(repo, own, agent, new):
    repo.commit({own: "Always run make check.\n"}, "Start")
    repo.out("init", "--yes", "--agents", agent)
    created = repo.read(new)
    assert f"See `{own}`" in created
    repo.write(new, created + "A note.\n")
    repo.out("mirror", "--wipe-notes", new)
    assert repo.read(new) == created
    assert "rest of this project" not in repo.out("query", "rest of the project instructions")


@pytest.mark.parametrize(("own", "text"), [("CLAUDE.md", "@AGENTS.md\n"), (".rules", "Be kind.\n")])
def test_there_is_no_pointer_when_nothing_is_hidden(repo, own, text):
    repo.commit({own: text}, "Start")
    repo.out("init", "--yes", "--agents", "opencode")
    assert "See `" not in repo.read("AGENTS.md")


def test_windsurf_gets_a_rule_and_its_older_mirror_is_kept_up(repo):
    repo.commit("a.py", "Start")
    repo.out("init", "--yes", "--agents", "windsurf")
    front, _, mirror = repo.read(".devin/rules/lore.md").rpartition("always_on\n---\n")
    assert front == "---\ntrigger: " and not (repo.path / ".windsurfrules").exists()
    repo.write(".lore/.config.json", "{}")
    repo.write(".windsurfrules", mirror.replace("lore brief", "older"))
    repo.out("mirror")
    assert repo.read(".windsurfrules") == mirror
