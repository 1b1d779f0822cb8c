"""Hints on guidance that would make briefs worse. They never fail a command."""

import json

from mcp_client import serving

ONE_OFF = "No new dependencies in this pass"
LASTING = "Never log a session token"


def test_a_one_off_line_gets_one_hint_and_fails_nothing(repo):
    repo.out("hooks", "install")
    repo.stage("a.py")
    done = repo.lore("commit", "-m", "Tidy", "--constraint", ONE_OFF, "--directive", LASTING)
    assert done.returncode == 0
    assert done.stderr.count("hint:") == 1 and ONE_OFF in done.stderr
    for source in ([], ["--commit-msg-file", ".git/COMMIT_EDITMSG"]):
        assert f'hint: "Constraint: {ONE_OFF}"' in repo.out("validate", "--strict", *source)
        document = json.loads(repo.out("validate", "--json", *source))
        assert document["summary"]["warnings"] == 0
        assert [len(document["results"][0][key]) for key in ("hints", "issues")] == [1, 0]
    typed = repo.run("git", "commit", "--allow-empty", "-m", "Tidy", "-m", f"Constraint: {ONE_OFF}")
    assert typed.returncode == 0 and "lore: hint:" in typed.stderr


def test_guidance_in_a_wide_commit_is_asked_for_its_place(repo):
    for number in range(8):
        repo.stage(f"src/m{number}.py")
    repo.stage("tests/test_m.py")
    assert repo.lore("commit", "-m", "Start", "--directive", LASTING).stderr == ""
    repo.stage("src/ninth.py")
    assert "all 9 source files" in repo.lore("commit", "--amend", "-m", "Begin").stderr
    placed = repo.lore("commit", "--amend", "--applies-to", "src/m1.py")
    assert (placed.returncode, placed.stderr) == (0, "")


def test_the_mcp_tool_passes_hints_on(repo):
    repo.stage("a.py")
    with serving(repo.path) as agent:
        done = agent("commit", intent="Tidy", trailers={"Constraint": ONE_OFF})
        assert ONE_OFF in done["hints"][0] and "hint:" in agent.text
