"""`sync`: markers, trust, replies, and the way from a commit into the bank."""

import json

import pexpect
import pytest
from support import LORE, record

from lore.errors import LoreError
from lore.sync.proposal import Item, accepted_by

BANK = """# Conventions

- [CONV-2026-01-01-aaaa] Use the Pages Router. #added:2026-01-01
- [CONV-2026-01-01-bbbb] Keep state in Zustand. #added:2026-01-01
- [CONV-2026-01-01-cccc] Format with Prettier. #added:2026-01-01
- [CONV-2026-01-01-dddd] Never retry a failed payment. #added:2026-01-01
"""
FILE = ".lore/_global/CONVENTIONS.md"
REQUEST = {
    "entries": [
        {"text": "Forms go through one shared hook."},
        {"text": "Keep state in Zustand slices.", "refines": "bbbb"},
        {"text": "format with prettier"},
        {"text": "Always retry a failed payment."},
    ],
    "stale": [{"id": "aaaa", "evidence": "app/ exists"}],
    "verified": ["dddd"],
}


@pytest.fixture
def bank(repo):
    repo.commit({FILE: BANK}, "Start the bank")
    return repo


def propose(repo, request, *flags):
    return repo.json("sync", "--from", "-", *flags, stdin=json.dumps(request))


def entries(repo):
    return {entry["text"]: entry for entry in repo.json("list")}


@pytest.mark.parametrize(
    ("trust", "unasked"),
    [("high", {"new", "stale", "refined", "duplicate"}), ("medium", {"duplicate"}), ("low", set())],
)
def test_each_marker_at_each_level_of_trust(bank, trust, unasked):
    bank.write(".lore/.config.json", json.dumps({"sync_trust": trust}))
    items = propose(bank, REQUEST)["items"]
    names = ["new", "stale", "refined", "duplicate", "disputed", "alert", "notice"]
    markers = ["NEW", "STALE", "REFINED", "REFINED", "REFINED", "ALERT", "COMPRESS NOTICE"]
    assert [item["marker"] for item in items] == markers
    assert {name for name, item in zip(names, items, strict=True) if item["applied"]} == unasked
    assert (bank.read(FILE) == BANK) == (trust == "low")

    bank.out("sync", "--reply", "Accept ALL")
    found = entries(bank)
    assert "added" in found["Forms go through one shared hook."]["tags"]
    assert not found["Use the Pages Router."]["active"]
    refined = found["Keep state in Zustand slices."]
    assert refined["id"].endswith("bbbb") and {"verified", "refined"} <= refined["tags"].keys()
    assert set(found["Format with Prettier."]["tags"]) == {"added", "verified"}
    assert "Always retry a failed payment." not in found


ITEMS = [
    Item("NEW", "ARCH-2026-07-09-b4d2", "a.md", ""),
    Item("NEW", "CONV-2026-07-09-c5e1", "a.md", ""),
    Item("STALE", "ARCH-2026-01-15-d7a3", "a.md", ""),
    Item("STALE", "DEC-2026-01-15-c5e2", "a.md", ""),
    Item("REFINED", "DEC-2026-02-03-7c19", "a.md", ""),
]


@pytest.mark.parametrize(
    ("reply", "accepted"),
    [
        ("accept all", {0, 1, 2, 3, 4}),
        ('"Accept all."', {0, 1, 2, 3, 4}),
        ("accept only NEW", {0, 1}),
        ("accept NEW + REFINE", {0, 1, 4}),
        ("accept new+refined", {0, 1, 4}),
        ("accept all [STALE]", {2, 3}),
        ("drop STALE #d7a3", {0, 1, 3, 4}),
        ("drop STALE", {0, 1, 4}),
        ("accept #b4d2 #c5e1", {0, 1}),
        ("accept NEW #B4D2, DEC-2026-02-03-7c19", {0, 4}),
        ("accept all except #7c19", {0, 1, 2, 3}),
        ("accept all, drop NEW", {2, 3, 4}),
        ("reject all", set()),
    ],
)
def test_reply_forms(reply, accepted):
    assert accepted_by(reply, ITEMS) == accepted


@pytest.mark.parametrize(
    "reply",
    ["", "sure", "accept", "accept some", "drop NEW #d7a3", "accept #ffff", "do not accept all"],
)
def test_unclear_replies(reply):
    with pytest.raises(LoreError, match="unclear"):
        accepted_by(reply, ITEMS)


def test_an_unclear_reply_or_a_changed_entry_writes_nothing(bank):
    assert bank.lore("sync", "--from", "-", "--reply", "ok", stdin=json.dumps(REQUEST)).returncode
    assert bank.read(FILE) == BANK
    propose(bank, {"stale": REQUEST["stale"]})
    bank.write(FILE, edited := BANK.replace("Pages", "App"))
    assert "has changed" in bank.lore("sync", "--reply", "accept all").stderr
    assert bank.read(FILE) == edited


@pytest.mark.parametrize("reply", ["accept all", "accept only STALE"])
def test_a_successor_is_named_only_if_it_was_written(bank, reply):
    request = {"entries": [{"text": "Use the App Router.", "replaces": "aaaa"}]}
    propose(bank, request, "--reply", reply)
    found = entries(bank)
    successor = found.get("Use the App Router.", {}).get("id")
    assert (successor is not None) == (reply == "accept all")
    assert found["Use the Pages Router."]["replaced_by"] == successor
    assert not found["Use the Pages Router."]["active"]


def test_what_was_rejected_returns_only_with_new_evidence(bank):
    def markers(evidence, *flags):
        items = propose(bank, {"stale": [{"id": "aaaa", "evidence": evidence}]}, *flags)["items"]
        return [item["marker"] for item in items if item["id"]]

    assert markers("app/ exists", "--reply", "reject all") == ["STALE"]
    assert markers("app/ exists") == []
    assert markers("pages/ is gone") == ["STALE"]
    assert bank.json("sync")["items"][0]["marker"] == "STALE"
    assert bank.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "request_",
    [
        [],
        {"entry": []},
        {"entries": ["text"]},
        {"entries": [{"text": "x", "layer": "rule"}]},
        {"entries": [{"text": "x", "scope": "../up"}]},
        {"entries": [{"text": "The key is AKIA" + "QW3RT5Y7U9I2O4P6"}]},
        {"stale": [{"id": "aaaa"}]},
        {"stale": [{"id": "aaaa", "evidence": "e"}], "verified": ["aaaa"]},
    ],
)
def test_bad_input_is_refused(bank, request_):
    result = bank.lore("sync", "--from", "-", "--reply", "accept all", stdin=json.dumps(request_))
    assert result.returncode == 1
    assert bank.git("status", "--porcelain") == ""


def test_only_recurring_or_weighty_guidance_is_proposed_and_ten_at_most(bank):
    bank.commit("a.py", record("a", "Constraint: Stay offline", "Constraint: A passing remark"))
    bank.commit("b.py", record("b", "Constraint: stay offline."))
    rules = (f"Constraint: Table {n} is append-only" for n in range(11))
    bank.commit("c.py", record("c", *rules, "Reversibility: irreversible"))
    proposal = bank.json("sync")
    new = [item for item in proposal["items"] if item["marker"] == "NEW"]
    assert (len(new), proposal["omitted"]) == (10, 2)
    assert (new[0]["text"], new[0]["paths"]) == ("stay offline.", ["/a.py", "/b.py"])
    assert bank.json("sync")["items"] == proposal["items"]
    bank.out("sync", "--reply", "reject all")
    assert not bank.json("sync")["pending"]


def test_the_baseline_belongs_to_the_branch_and_to_the_proposal(bank):
    bank.commit("a.py", record("a", "Constraint: First rule", "Scope-risk: wide"))
    bank.out("sync")
    bank.commit("b.py", record("b", "Constraint: Made while it waited", "Scope-risk: wide"))
    bank.git("switch", "-qc", "other")
    assert "no proposal" in bank.lore("sync", "--reply", "accept all").stderr
    bank.git("switch", "-q", "main")
    bank.out("sync", "--reply", "accept all")
    assert bank.json("sync")["items"][0]["text"] == "Made while it waited"


def test_compress_notices(bank):
    def notice():
        return "".join(item["text"] for item in bank.json("sync")["items"])

    assert "no SUMMARY.md" in notice()
    bank.out("compress")
    assert notice() == ""
    bank.write(".lore/SUMMARY.md", "# .lore SUMMARY\n\n> Last compressed: 2020-01-01\n")
    bank.write(".lore/.config.json", '{"compress_thresholds": {"max_entries": 3}}')
    assert "4 active entries" in notice() and "days old" in notice()


def test_on_a_terminal_it_asks(bank):
    bank.write("request.json", json.dumps(REQUEST))
    terminal = pexpect.spawn(LORE, ["sync", "--from", "request.json"], cwd=bank.path, timeout=60)
    terminal.expect("Your reply")
    terminal.sendline("accept only NEW")
    terminal.expect("Applied 1 change")
    terminal.expect(pexpect.EOF)
    found = entries(bank)
    assert "Forms go through one shared hook." in found and found["Use the Pages Router."]["active"]


def test_the_whole_way(repo):
    repo.commit("src/pay.py", "Start")
    rule = repo.json("add", "Amounts are whole cents", "--paths", "src/pay.py")["id"]
    repo.stage("src/pay.py")
    decision = ["--constraint", "Charges carry an idempotency key", "--scope-risk", "wide"]
    rejection = ["--rejected", "Polling the gateway | it is rate-limited"]
    atom = repo.json("commit", "--intent", "Make charges safe", *decision, *rejection)["lore_id"]

    first, second, _ = repo.json("sync")["items"]
    repo.out("sync", "--reply", f"accept #{first['id'][-4:]}")
    assert second["text"] not in entries(repo)
    assert repo.out("brief", "src/pay.py").count("idempotency") == 1
    (hit,) = repo.json("query", "which key do charges need?")["results"]
    assert first["id"] in hit["ref"]

    repo.out("retire", first["id"], "--reason", "The gateway removes repeats")
    assert "idempotency" not in repo.out("brief", "src/pay.py") + repo.out("context", "src/pay.py")
    repo.out("sync", "--promote", f"{atom}.2", "--reply", "accept all")
    repo.out("retire", f"{atom}.2", "--reason", "The limit is gone")
    assert "Polling" not in repo.out("brief", "src/pay.py")
    assert repo.json("sync")["items"][0]["marker"] == "STALE"

    repo.out("compress")
    summary = repo.read(".lore/SUMMARY.md")
    assert rule in summary and "idempotency" not in summary and "Polling" not in summary
    repo.write("AGENTS.md", "Be kind.\n")
    repo.out("mirror", "--takeover")
    assert "lore brief" in repo.read("AGENTS.md") and "Be kind." in repo.read("AGENTS.md")
    history = repo.json("history", rule)
    subjects = [commit["subject"] for commit in history["commits"] + history["earlier"]]
    assert "Make charges safe" in subjects


def test_accepting_what_is_not_there_keeps_the_proposal(bank):
    propose(bank, {"entries": [{"text": "Forms go through one shared hook."}]})
    assert bank.json("sync", "--reply", "accept only STALE")["pending"]
    assert bank.json("sync", "--reply", "apply only STALE")["pending"]
    assert bank.json("sync", "--reply", "accept all")["items"][0]["applied"]


def test_guidance_for_many_files_does_not_become_global(bank):
    bank.commit([f"part{n}/a.py" for n in range(8)], record("a", "Constraint: Be slow"))
    bank.out("sync", "--promote", "0000000a", "--reply", "accept all")
    assert "Be slow" not in bank.out("brief", "part0/../LICENSE")


def test_warnings_keep_their_order_when_mirrors_follow(bank):
    config = {"sync_trust": "high", "sync_updates_mirror": True}
    bank.write(".lore/.config.json", json.dumps(config))
    scopes = ["alpha", "beta", "delta", "gamma", "kappa"]
    request = {"entries": [{"text": f"Owned by team {name}.", "scope": name} for name in scopes]}
    warnings = propose(bank, request)["warnings"]
    assert [warning.split(",")[0].split()[-1] for warning in warnings] == scopes


@pytest.mark.parametrize("state", ["{", "[]", '{"branches": 1}'])
def test_a_damaged_state_is_named(bank, state):
    bank.write(".git/lore-sync.json", state)
    assert "lore-sync.json is damaged; delete it" in bank.lore("sync").stderr
