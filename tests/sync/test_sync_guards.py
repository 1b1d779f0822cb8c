"""What a reply may apply, and what counts as new."""

import json

RULES = ".lore/_global/CONVENTIONS.md"
BANK = "- [CONV-2026-01-01-dddd] Never retry a failed payment. #added:2026-01-01\n"


def test_a_dependency_that_was_there_is_not_proposed(repo):
    def go_mod(*lines):
        return "module example.com/x\n\n" + "".join(f"require {line}\n" for line in lines)

    cobra, chi = "github.com/spf13/cobra v1.8.0", "github.com/go-chi/chi v1.5.0"
    repo.commit({RULES: BANK, "go.mod": go_mod(cobra, f"{chi} // indirect")}, "Start")
    repo.commit({"go.mod": go_mod(cobra, chi)}, "Route")
    texts = " ".join(item["text"] for item in repo.json("sync")["items"])
    assert "chi" in texts and "cobra" not in texts


def test_an_alert_about_a_changed_entry_does_not_block_the_reply(repo):
    repo.commit({RULES: BANK}, "Start")
    texts = ("Always retry a failed payment.", "Forms go through one shared hook.")
    request = json.dumps({"entries": [{"text": text} for text in texts]})
    assert "ALERT" in {
        i["marker"] for i in repo.json("sync", "--from", "-", stdin=request)["items"]
    }
    repo.write(RULES, BANK.replace("payment.", "card payment."))
    items = repo.json("sync", "--reply", "accept all")["items"]
    assert texts[1] in repo.read(RULES) + repo.out("list")
    assert not any(item["applied"] for item in items if item["marker"] == "ALERT")
