"""An advisory check reports a match, and fails no gate."""

import json

from checking import ID, PRINT, rule

import lore


def test_every_output_marks_the_match_and_passes(repo):
    rule(repo, f"{PRINT} #advisory", {"a.py": ""})
    repo.write("a.py", "print(1)\n")
    repo.write("b.R", "print(1)\n")
    assert repo.out("check").startswith("[ADVISORY]")
    assert "no violations, 1 advisory match" in repo.out("review", "main")
    for gate in (["check"], ["review", "main"]):
        assert [each["advisory"] for each in repo.json(*gate)["violations"]] == [True]
        assert repo.out(*gate, "--format", "github").startswith("::warning file=a.py")
        (run,) = json.loads(repo.out(*gate, "--format", "sarif"))["runs"]
        assert [each["level"] for each in run["results"]] == ["warning"]
    assert "breaks its check" not in repo.out("audit", "--fail-on", "CONFLICT")


def test_a_branch_cannot_make_the_bases_check_advisory(repo):
    rule(repo, PRINT, {"a.py": ""})
    repo.git("switch", "-qc", "topic")
    repo.out("edit", ID, "--advisory")
    repo.write("a.py", "print(1)\n")
    assert "turns off or narrows" in repo.lore("check", "--staged").stderr
    repo.commit([], "Print")
    repo.out("check", "--base", "main")
    review = repo.lore("review", "main")
    assert review.returncode == 1 and "makes the rule that it breaks advisory" in review.stdout
    assert lore.Project.open(repo.path).edit(ID, advisory=False).backtest.stopped
    assert repo.lore("check", "--base", "main").returncode == 1


def test_add_refuses_what_it_would_get_wrong(repo):
    rule(repo, PRINT, {"a.py": ""})
    assert "with a check" in repo.lore("add", "Be kind", "--advisory").stderr
    again = repo.lore("add", "Use the logger.", "--forbid", "pprint($$$)", "--advisory")
    assert f"lore edit {ID} --advisory" in again.stderr
    assert repo.git("status", "--porcelain") == ""
