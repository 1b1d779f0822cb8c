"""Guidance that a squash would lose or has lost, and checks that are proposed through `sync`."""

import json

from support import record

LINES = [f"line {number}\n" for number in range(12)]


def rule(name, *more):
    return record(name, f"Directive: {RULES[name]}", *more)


RULES = {
    "a": "Always send an idempotency key with a charge",
    "b": "Never log card numbers",
    "c": "Always count in dozens",
    "d": "Never store passwords in plain text",
    "e": "Always use UTC for timestamps",
}


def squash(repo, branch, message="Squashed (#7)"):
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", branch)
    return repo.commit([], message)


def rescued(repo, *options):
    items = repo.json("sync", "--rescue", *options)["items"]
    return {i["text"]: i["paths"] for i in items if "squash" in i.get("evidence", "")}


def start(repo):
    repo.commit({"src/pay.py": "".join(LINES)}, "Start")
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/pay.py": "".join(["first\n", *LINES])}, rule("a"))


def test_only_what_was_merged_and_still_stands_is_rescued(repo):
    start(repo)
    repo.commit("src/log.py", rule("b"))
    repo.git("switch", "-q", "main")
    repo.commit("other.txt", "Main moves")
    repo.git("switch", "-q", "topic")
    repo.merge("main")
    repo.commit([], record("f", "Retires: 0000000b.1"))
    repo.git("switch", "-q", "main")
    repo.commit({"src/pay.py": "".join([*LINES, "last\n"])}, "Main edits the same file")
    squash(repo, "topic")
    repo.git("switch", "-q", "topic")
    repo.commit([], rule("e"))
    repo.commit("src/late.py", rule("c"))
    repo.git("switch", "-qc", "undone", "main")
    repo.commit("src/auth.py", rule("d"))
    repo.revert(squash(repo, "undone"))
    repo.commit("src/auth.py", "Start again")
    repo.rename("src/pay.py", "src/billing.py")
    repo.git("branch", "-qD", "topic")
    repo.git("reflog", "expire", "--expire=now", "--all")

    assert rescued(repo) == {RULES["a"]: ["src/billing.py"]}
    assert not (repo.path / ".lore").exists()
    repo.out("sync", "--reply", "accept all")
    assert RULES["a"] in repo.out("brief", "src/billing.py")
    assert rescued(repo) == {}


def test_an_amended_message_and_a_stacked_branch(repo):
    start(repo)
    repo.commit([], rule("b"), "--amend")
    repo.git("switch", "-qc", "stacked")
    repo.commit("src/time.py", rule("e"))
    squash(repo, "topic")
    squash(repo, "stacked")
    assert rescued(repo) == {RULES["b"]: ["src/pay.py"], RULES["e"]: ["src/time.py"]}


def test_review_fails_on_loss_and_its_trailers_keep_the_record(repo):
    start(repo)
    failed = repo.lore("review", "main", "--fail-on-loss")
    assert failed.returncode == 1
    assert "lore sync --promote 0000000a.1" in failed.stdout
    block = repo.out("review", "main").split("```text\n")[1].split("```")[0]
    squash(repo, "topic", f"Payments (#7)\n\n{block}")
    assert RULES["a"] in repo.out("brief", "src/pay.py")
    assert rescued(repo) == {}
    repo.git("switch", "-q", "topic")
    repo.out("sync", "--promote", "0000000a.1", "--reply", "accept all")
    repo.out("review", "main", "--fail-on-loss")


def test_a_proposed_check_is_tried_and_never_written_on_trust(repo):
    config = '{"sync_trust": "high"}'
    repo.commit({"src/a.py": "print(1)\n" * 4, ".lore/.config.json": config}, "Start")

    def propose(**fields):
        entry = {"text": "Never print", "paths": ["src/**"]} | fields
        return repo.lore("--json", "sync", "--from", "-", stdin=json.dumps({"entries": [entry]}))

    assert propose(forbid=["print($$$)"], paths=["nowhere/**"]).returncode != 0
    item = json.loads(propose(forbid=["print($$$)"]).stdout)["items"][0]
    assert (item["applied"], item["violations"], len(item["examples"])) == (False, 4, 3)
    assert "4 lines break it today" in repo.out("sync", "--reply", "accept all")
    item = json.loads(propose(forbid_import=["pprint"]).stdout)["items"][0]
    assert (item["marker"], item["applied"]) == ("REFINED", False)
    repo.out("sync", "--reply", "accept all")
    repo.write("src/b.py", "import pprint\nprint(2)\n")
    assert len(json.loads(repo.lore("--json", "check").stdout)["violations"]) == 2


def test_a_withdrawal_that_was_squashed_away_is_honoured_or_reported(repo):
    repo.commit("src/old.py", rule("d"))
    start(repo)
    repo.commit("src/log.py", rule("b", f"Directive: {RULES['e']}"))
    repo.git("switch", "-qc", "stacked")
    repo.commit("src/new.py", record("f", "Retires: 0000000b.1", "Supersedes: 0000000d"))
    squash(repo, "topic")
    squash(repo, "stacked")
    assert set(rescued(repo)) == {RULES["a"], RULES["e"]}
    assert "lore retire 0000000d" in repo.lore("sync", "--rescue").stderr
