"""Findings that `audit` infers from the words of an entry."""

RULES = ".lore/_global/CONVENTIONS.md"


def test_a_contradiction_is_found_and_outlasts_verifying_another_entry(repo):
    texts = ("Never retry a failed payment.", "Always retry a failed payment.", "Log as JSON.")
    lines = (f"- [CONV-{n}] {text} #added:2026-01-0{n}\n" for n, text in enumerate(texts, 1))
    repo.commit({RULES: "".join(lines)}, "Start")
    repo.out("verify", "CONV-3")
    findings = repo.json("audit")["findings"]
    assert [each["id"] for each in findings if each["severity"] == "CONFLICT"] == ["CONV-1"]


def test_a_path_in_the_scope_is_present_outside_a_sparse_checkout(repo):
    repo.commit(["src/pay.py", "web/main.py", "api/main.py"], "Start")
    repo.rename("src/pay.py", "web/src/pay.py")
    bank = "<!-- paths: web -->\n- [ARCH-1] Payments go through `src/pay.py`.\n"
    repo.commit({".lore/scopes/web/ARCHITECTURE.md": bank}, "Describe")
    repo.git("sparse-checkout", "set", ".lore", "api")
    assert [each for each in repo.json("audit")["findings"] if "pay.py" in each["evidence"]] == []
