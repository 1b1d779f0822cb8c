"""A check may be a file of whole ast-grep rules."""

import pytest
from checking import check, places, rule

TAG = "#forbid-rule:rules/r.yml"
SLEEP = """language: Python
utils:
  looping: {inside: {kind: while_statement, stopBy: end}}
rule:
  pattern: sleep($A)
  matches: looping
  not: {regex: jitter}
constraints:
  A: {not: {regex: ^0$}}
ignores: ["tests/**"]
"""
GO = "language: go\nrule: {kind: go_statement}\nfiles: [./cmd/*.go]\n"
LOOP = "sleep(1)\nwhile a:\n    sleep(0)\n    sleep(jitter)\n    sleep(5)\n"


def test_a_file_of_several_rules(repo):
    repo.write("rules/r.yml", f"{SLEEP}---\n{GO}")
    go = "package a\nfunc f() { go g() }\n"
    files = {"a.py": LOOP, "tests/a.py": LOOP, "cmd/a.go": go, "lib/a.go": go, "a.R": LOOP}
    repo.commit(files, "Start")
    added = repo.json("add", "Never poll", "--forbid-rule", "r.yml", cwd="rules")
    assert added["matches"][0]["value"] == "rules/r.yml"
    assert [each["line"] for each in added["backtest"]["stopped"]] == [5]
    assert places(repo, "--all") == ["a.py:5", "cmd/a.go:2"]


def test_each_gate_reads_its_own_copy(repo):
    rule(repo, TAG, {"rules/r.yml": SLEEP, "a.py": ""})
    repo.git("switch", "-qc", "topic")
    repo.write("a.py", LOOP)
    repo.git("add", "a.py")
    repo.write("rules/r.yml", SLEEP.replace("while_", "for_"))
    assert (places(repo), places(repo, "--staged")) == ([], ["a.py:5"])
    repo.commit([], "Poll")
    review = repo.lore("review", "main")
    assert review.returncode == 1 and "narrows the rule" in review.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "it is missing"),
        ("", "holds no rule"),
        ("rule: [", "not valid YAML"),
        ("rule: {kind: call}", "needs the keys"),
        ("language: cobol\nrule: {kind: call}", "cannot parse the language cobol"),
        ("language: python\nrule: {kind: nonsense}", "nonsense"),
        ("language: python\nrule: {patern: f()}", "patern"),
        ("language: python\nrule: {matches: nothing}", "nothing"),
        ("language: python\nrule: 3", "ast-grep refuses"),
        ("language: python\nrule: &a {not: *a}", "alias"),
    ],
)
def test_a_bad_file_is_refused_and_fails_the_gate(repo, text, cause):
    repo.commit({"a.py": ""} | ({} if text is None else {"rules/r.yml": text}), "Start")
    refused = repo.lore("add", "Never poll", "--forbid-rule", "rules/r.yml", "--allow-unmatched")
    assert (refused.returncode, repo.git("status", "--porcelain")) == (1, "")
    assert cause in refused.stderr
    rule(repo, TAG)
    assert cause in check(repo)["broken"][0]


def test_a_file_outside_the_repository_is_not_read(repo):
    outside = repo.path.with_name("r.yml")
    outside.write_text(SLEEP)
    (repo.path / "link.yml").symlink_to(outside)
    (repo.path / "up").symlink_to(outside.parent)
    repo.commit({"a.py": ""}, "Start")
    for name, cause in {"../r.yml": "outside", "up/r.yml": "outside", "link.yml": "a link"}.items():
        assert cause in repo.lore("add", "Never poll", "--forbid-rule", name).stderr
        assert repo.git("status", "--porcelain") == ""
        rule(repo, f"#forbid-rule:{name}")
        assert cause in check(repo)["broken"][0]
