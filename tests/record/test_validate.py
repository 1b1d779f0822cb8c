"""`validate`, on commits and on a message file."""

import json

import pytest
from support import full, record

CONFIG = ".lore/config.toml"
ERROR, WARNING = "error", "warning"


def verdicts(repo, *args):
    result = repo.lore("validate", "--json", *args)
    return result.returncode, json.loads(result.stdout)["results"][::-1]


def rules(verdict):
    return [(issue["severity"], issue["rule"]) for issue in verdict["issues"]]


def check_file(repo, message, *args):
    repo.write("message", message)
    return repo.lore("validate", "--commit-msg-file", "message", *args)


def test_each_rule(repo):
    cases = [
        (record("a", "Constraint: x", "Confidence: high"), None),
        ("Plain", (ERROR, "lore-id-present")),
        ("No id\n\nConstraint: x", (ERROR, "lore-id-present")),
        ("Bad id\n\nLore-id: xyz\nConstraint: x", (ERROR, "lore-id-format")),
        (record("b", "Confidence: total"), (ERROR, "invalid-enum")),
        (record("c", "Constraint:"), (ERROR, "trailer-format")),
        (record("d", f"Supersedes: {full('d')}"), (ERROR, "trailer-format")),
        (record("e", "Confidence: low", "Confidence: high"), (ERROR, "trailer-format")),
        (record("f", intent="x" * 73), (WARNING, "intent-length")),
        (record("1a", intent="Long\n" + "\nprose" * 50), (WARNING, "message-length")),
        (record("1b", "Depends-on: the cache"), (WARNING, "reference-format")),
        (record("1c", f"Retires: {full('a')}"), (WARNING, "reference-format")),
        (record("1d", "Depends-on: deadbeef"), (WARNING, "reference-exists")),
        (record("1e", f"Retires: {full('a')}.2"), (WARNING, "reference-exists")),
        (record("1f", *(f"Constraint: {n}" for n in range(6))), (WARNING, "trailer-count")),
        (record("2a", "", "Constraint: x"), (WARNING, "hidden-from-git")),
        (record("2b", "Constraint: one", "  and two", f"Related: {full('a')}"), None),
    ]
    for message, _ in cases:
        repo.commit({}, message)
    code, found = verdicts(repo, "--last", "99")
    assert code == 1
    for (message, issue), verdict in zip(cases, found, strict=True):
        assert rules(verdict) == ([issue] if issue else []), message


def test_exit_codes_and_selections(repo):
    assert repo.out("validate") == "0 commits: 0 errors, 0 warnings.\n"
    first = repo.commit("f", "Plain")
    repo.commit("f", record("a", intent="x" * 73))
    warned = repo.lore("validate")
    assert warned.returncode == 2 and "[intent-length]" in warned.stdout
    assert repo.lore("validate", "--strict").returncode == 1
    repo.commit("f", record("b"))
    assert repo.json("validate")["summary"] == {"errors": 0, "warnings": 0, "commits_checked": 1}
    for args in (["--since", first], ["--from", first], [f"{first}..HEAD"]):
        code, found = verdicts(repo, *args)
        assert (code, [each["lore_id"] for each in found]) == (2, [full("a"), full("b")])
    assert "nowhere" in repo.lore("validate", "nowhere").stderr
    for args in (
        ["HEAD", "--last", "1"],
        ["--fix"],
        ["--commit-msg-file", "absent"],
        ["HEAD", "--commit-msg-file", "f"],
    ):
        result = repo.lore("validate", *args)
        assert (result.returncode, result.stdout) == (1, ""), args


def test_required_trailers_spare_a_retirement(repo):
    repo.commit("f", record("a", "Constraint: x"))
    repo.commit({}, record("b", f"Supersedes: {full('a')}"))
    for strict, code, severity in (("false", 2, WARNING), ("true", 1, ERROR)):
        repo.write(CONFIG, f'[trailers]\nrequired = ["Tested"]\n[validation]\nstrict = {strict}')
        status, found = verdicts(repo, "--last", "2")
        assert (status, *map(rules, found)) == (code, [(severity, "required-trailer")], [])


def test_exemptions(repo):
    first = repo.commit("f", record("a"))
    repo.git("switch", "-qc", "side")
    repo.commit("g", "Change g", "--author=Updater <bot@example.com>")
    repo.git("switch", "-q", "main")
    repo.merge("side", "Bring in the side")
    repo.revert(first)
    repo.commit("h", "fixup! Decide a")
    repo.commit("h", "Release 1.2")
    settings = "[hooks]\nskip_authors = ['bot@']\nskip_patterns = ['^Release \\d']\n"
    repo.write(CONFIG, settings)
    code, found = verdicts(repo, "--since", first)
    assert code == 0
    assert [each["exempt"] for each in found] == ["author", "merge", "revert", "fixup", "pattern"]
    repo.write(CONFIG, settings + "allow_fixup = false")
    assert repo.lore("validate", "--since", first).returncode == 1


@pytest.mark.parametrize(
    ("message", "lenient", "enforced"),
    [
        ("Plain\n", 0, 1),
        ("No id\n\nConstraint: x\n", 0, 1),
        (record("a", "Depends-on: deadbeef"), 0, 2),
        (record("a", "Confidence: total"), 1, 1),
        ("fixup! Anything\n", 0, 0),
    ],
)
def test_a_message_file_is_judged_and_left_alone(repo, message, lenient, enforced):
    assert check_file(repo, message).returncode == lenient
    repo.write(CONFIG, "[hooks]\nenforce = true")
    assert check_file(repo, message).returncode == enforced
    assert repo.read("message") == message


def test_fix_loses_nothing(repo):
    below = "# ------------------------ >8 ------------------------\nKept by git -F\n"
    assert check_file(repo, "Cache\n\nConstraint: x\n" + below, "--fix").returncode == 0
    assert "Lore-id: " in repo.read("message") and repo.read("message").endswith(below)
    repo.write(CONFIG, "[hooks]\nskip_patterns = ['^Release']")
    latin = b"Caf\xe9\n\nConstraint: x\n"
    assert check_file(repo, latin, "--fix").returncode == 0
    assert (repo.path / "message").read_bytes() == latin


def test_a_credential_in_a_record_is_refused_and_not_repeated(repo):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    result = check_file(repo, f"Deploy\n\nConstraint: use {token}\n", "--fix")
    assert result.returncode == 1 and "[credential]" in result.stdout
    assert token not in result.stdout + result.stderr


def test_a_rule_that_prose_follows_is_pointed_out(repo):
    repo.write("message", "Fix\n\nConstraint: never log cookies\n\nSome more words.\n")
    assert "put it last" in repo.out("validate", "--commit-msg-file", "message")
