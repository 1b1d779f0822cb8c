"""`retire` dismisses a plain commit or a document's rule for the whole team."""

import json

import pytest
from mcp_client import serving
from support import full, record, wait_for_background

from lore import Project

RULES = "# Notes\n\n- Never round in `pay.py`.\n- Never log a card number in `pay.py`.\n"
PLAIN = "def total(order):\n    return order.sum\n"
FIXED = "def total(order):\n    order.refresh_from_warehouse(force=True)\n    return order.sum\n"
FIX = "Fix stale totals\n\nThe warehouse changes an order after we load it, so the total was wrong."


@pytest.fixture
def shop(repo):
    repo.commit({"pay.py": PLAIN, "AGENTS.md": RULES}, "Start")
    repo.commit({"pay.py": FIXED}, FIX)
    return repo


def dismiss(repo, ref, reason="Outdated", **options):
    return ".lore/" + repo.json("retire", ref, "--reason", reason, **options)["file"]


def save(repo):
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Save")


def refusal(repo, ref):
    result = repo.lore("retire", ref, "--reason", "Outdated")
    assert result.returncode == 1
    return result.stderr


def test_a_commit_is_silent_until_its_dismissal_is_deleted(shop):
    shop.write("pay.py", PLAIN)
    commands = ("brief", "--diff"), ("brief", "--diff", "--all"), ("query", "stale totals order")
    assert all("Fix stale" in shop.out(*each) for each in commands)
    file = dismiss(shop, shop.head[:7])
    assert not any("Fix stale" in shop.out(*each) for each in commands)
    assert file in refusal(shop, "HEAD")
    shop.write("pay.py", FIXED)
    assert "dismissed: Outdated" in shop.out("why", "pay.py:2")
    (shop.path / file).unlink()
    assert "Fix stale" in shop.out("brief", "pay.py:2")


def test_a_revert_leaves_the_brief_and_the_report(shop):
    shop.revert("HEAD")

    def told():
        shop.out("report", "-o", "report.html")
        texts = shop.out("brief", "pay.py", "--all"), shop.read("report.html")
        return ["Fix stale totals" in text for text in texts]

    assert told() == [True, True]
    assert Project.open(shop.path).retire("HEAD", "An accident").action == "dismissed"
    assert told() == [False, False]


def test_a_dismissal_follows_the_rule_and_ends_with_its_words(shop):
    assert "Never round" in shop.out("brief", "pay.py")
    shop.write("sub/a.py", "")
    dismiss(shop, "../AGENTS.md:3", cwd="sub")
    shop.write("AGENTS.md", "\n\n" + RULES)
    shop.write("CLAUDE.md", RULES)
    told = shop.out("brief", "pay.py", "--all")
    assert "card number" in told
    assert "Never round" not in told
    assert "already dismissed" in refusal(shop, "AGENTS.md:5")
    assert shop.json("query", "round")["results"] == []
    assert "dismissed: Outdated" in shop.out("query", "round", "--all")
    assert "without effect" not in shop.lore("doctor").stdout
    (shop.path / "CLAUDE.md").unlink()
    shop.write("AGENTS.md", RULES.replace("round", "round down"))
    assert "without effect" in shop.lore("doctor").stdout
    assert "Never round down" in shop.out("brief", "pay.py")


def test_the_same_words_for_another_folder_stay(repo):
    rule = "- Never use floats for money.\n"
    repo.commit({"a/AGENTS.md": rule, "b/AGENTS.md": rule}, "Start")
    dismiss(repo, "a/AGENTS.md:1")
    assert ["floats" in repo.out("brief", f"{each}/x.py") for each in "ab"] == [False, True]


def test_review_lists_dismissals_and_branches_merge(shop):
    fix = shop.head
    shop.git("switch", "-qc", "side")
    dismiss(shop, fix)
    dismiss(shop, "AGENTS.md:3")
    save(shop)
    review = shop.json("review", "main")
    assert [(each["ref"], each["note"]) for each in review["retired"]] == [
        (fix[:7], "dismissed: Outdated")
    ]
    assert [each["note"] for each in review["documents_withdrawn"]] == ["dismissed: Outdated"]
    shop.git("switch", "-q", "main")
    dismiss(shop, fix, "Another reason")
    save(shop)
    shop.merge("side")
    assert refusal(shop, fix).count(".lore/retired/") == 2


def test_what_cannot_be_dismissed_is_refused(shop):
    shop.git("switch", "-qc", "side")
    shop.commit("b.py", "Elsewhere")
    elsewhere = shop.head
    shop.git("switch", "-q", "main")
    shop.commit("a.py", record("a", "Constraint: Stay small"))
    for ref, expected in {
        "AGENTS.md:1": "nearest is AGENTS.md:3",
        "pay.py:2": "not among the documents",
        elsewhere: "not in this branch's history",
        "0123456": "no commit has that hash",
        "HEAD": f"lore retire {full('a')}",
    }.items():
        assert expected in refusal(shop, ref)
    assert shop.git("status", "--porcelain") == ""


def test_an_ambiguous_hash_is_refused(repo):
    header = "commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata 0\n"
    repo.git("fast-import", "--quiet", stdin=header * 1500)
    starts = sorted(each[:4] for each in repo.git("rev-list", "HEAD").split())
    assert "give one of" in refusal(repo, next(s for s in starts if starts.count(s) > 1))


def test_an_agent_proposes_and_the_user_accepts(shop):
    with serving(shop.path) as agent:
        for ref, text in {shop.head[:7]: "Fix stale totals", "AGENTS.md:3": "Never round"}.items():
            name = agent("retire", ref=ref, reason="Outdated")["proposal"]
            assert text in agent.text
            assert text in shop.out("brief", "pay.py:2")
            agent("apply", proposal=name, reply="accept all")
            assert text not in shop.out("brief", "pay.py:2")


def test_the_hook_leaves_out_what_was_dismissed(shop):
    shop.commit({".cursorrules": "- Never cache a total in `pay.py`.\n"}, "Add a rule")
    shop.write("pay.py", PLAIN)

    def told(conversation):
        event = {"hook_event_name": "PostToolUse", "session_id": conversation, "tool_name": "Edit"}
        event |= {"cwd": str(shop.path), "tool_input": {"file_path": str(shop.path / "pay.py")}}
        text = shop.out("hook", stdin=json.dumps(event))
        wait_for_background(shop)
        text += shop.out("hook", stdin=json.dumps(event | {"tool_name": "Read"}))
        return ["Fix stale" in text, "Never cache" in text]

    assert told("before") == [True, True]
    dismiss(shop, "HEAD~1")
    dismiss(shop, ".cursorrules:1")
    assert told("after") == [False, False]
