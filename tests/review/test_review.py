"""`review`, and the GitHub Action around it."""

import json
import shlex

import pytest
from markdown_it import MarkdownIt
from support import Repo, full, record

ID = "CONV-2026-01-20-b1e8"
BANK = ".lore/scopes/src/CONVENTIONS.md"
RULE = f"- [{ID}] Use the logger. #forbid:`print($$$)`"


@pytest.fixture
def branch(repo):
    repo.commit({BANK: RULE + "\n", "src/a.py": "print(0)\n"}, "Start")
    repo.git("switch", "-qc", "topic")
    return repo


def review(repo, *args):
    result = repo.lore("review", "--json", *args)
    assert result.stdout, result.stderr
    document = json.loads(result.stdout)
    assert result.returncode == bool(document["violations"] or document["broken"])
    return document


def refs(items):
    return [item["ref"].lstrip("0") for item in items]


def test_a_clean_branch(branch):
    branch.commit({"src/b.py": "log(1)\n"}, "Log")
    assert branch.out("review") == (
        "## Project memory: no violations\n\n1 file changed since `main`.\n"
    )
    assert branch.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({}, None),
        ({BANK: RULE + " #paths:src/b.py"}, None),
        ({BANK: ""}, "deletes"),
        ({BANK: RULE + " #stale:2026-02-01"}, "retires"),
        ({BANK: RULE + " #paths:!src/b.py"}, "narrows"),
        ({BANK: RULE.replace("$$$", "0")}, "narrows"),
        ({".lore/scopes/src/ARCHITECTURE.md": "<!-- paths: lib -->\n"}, "narrows"),
    ],
)
def test_the_base_has_its_say(branch, files, note):
    branch.commit({"src/b.py": "print(1)\n", **files}, "Print")
    document = review(branch)
    (found,) = document["violations"]
    assert (found["id"], found["file"], found["line"]) == (ID, "src/b.py", 1)
    assert branch.lore("check", "--base", "main").returncode == (note is None)
    if note:
        assert f"this branch {note} the rule that it breaks" in branch.lore("review").stdout
        assert refs(document["retired"] + document["changed"]) == [ID]
    else:
        assert "note" not in found


def test_a_branch_that_deletes_the_bank(branch):
    branch.git("rm", "-rq", ".lore")
    branch.commit({"src/b.py": "print(1)\n"}, "Print")
    assert "deletes" in review(branch)["violations"][0]["note"]


def test_a_branch_that_retires_the_source_of_a_rule(repo):
    repo.commit("f", record("a", "Constraint: Use the logger."))
    repo.commit({BANK: f"{RULE} #source:{full('a')}.1\n"}, "Promote")
    repo.git("switch", "-qc", "topic")
    repo.commit({"src/b.py": "print(1)\n"}, record("b", f"Retires: {full('a')}.1"))
    assert "its source was withdrawn" in review(repo)["violations"][0]["note"]


def test_rules_hold_as_they_will_after_the_merge(branch):
    own = "- [CONV-2026-02-01-0001] Never exit. #forbid:`exit()`\n"
    branch.commit({"src/b.py": "print(1)\neval(a)\nexit()\n", BANK: f"{RULE}\n{own}"}, "Work")
    branch.git("switch", "-q", "main")
    branch.commit({BANK: "- [CONV-2026-02-01-0002] No eval. #forbid:`eval($A)`\n"}, "Swap rules")
    branch.git("switch", "-q", "topic")
    document = review(branch)
    assert [(each["line"], each.get("note")) for each in document["violations"]] == [
        (2, "main gained this check after the branch left it"),
        (3, None),
    ]
    assert (refs(document["added"]), document["retired"]) == (["CONV-2026-02-01-0001"], [])


def test_a_broken_check_fails_only_the_branch_that_has_it(branch):
    branch.commit({BANK: RULE.replace("$$$)", "")}, "Break it")
    assert ID in review(branch)["broken"][0]
    branch.commit({BANK: RULE}, "Mend it")
    document = review(branch, "HEAD~")
    assert not document["broken"] and ID in document["warnings"][0]


def test_knowledge_and_what_a_squash_would_lose(repo):
    repo.commit("f", record("a", "Constraint: Stay small", "Directive: Poll the queue"))
    repo.git("switch", "-qc", "topic")
    lines = ("Constraint: Stay small", "Rejected: A timer | it races", f"Supersedes: {full('a')}")
    repo.commit("f", record("b", *lines))
    repo.commit("f", record("c", "Constraint: Retry twice"))
    document = review(repo)
    assert (refs(document["added"]), refs(document["retired"])) == (["b.2", "c.1"], ["a.2"])
    assert [atom["withdraws"] for atom in document["at_risk"]] == [[full("a")], []]
    assert document["promote"] in repo.out("review")
    repo.out(*shlex.split(document["promote"])[1:], "--reply", "accept all")
    saved = review(repo)
    assert ([atom["lore_id"] for atom in saved["at_risk"]], saved["promote"]) == ([full("b")], None)


def test_only_the_drift_that_the_branch_causes(repo):
    entries = (
        "- [ARCH-2026-01-20-0001] Requests go through `lib/http.py`.\n"
        "- [ARCH-2026-01-20-0002] Settings live in `lib/gone.py`.\n"
    )
    files = {".lore/_global/ARCHITECTURE.md": entries, "lib/http.py": "a\n", "lib/gone.py": "b\n"}
    repo.commit(files | {"lib/c.py": "c\n"}, "Start")
    repo.git("rm", "-q", "lib/gone.py")
    repo.commit([], "Drop the settings")
    repo.git("switch", "-qc", "topic")
    repo.rename("lib/http.py", "lib/client.py")
    (stale,) = review(repo)["stale"]
    assert stale["ref"] == "ARCH-2026-01-20-0001" and "lib/http.py" in stale["note"]


def test_default_base(repo, tmp_path):
    assert "no commit" in repo.lore("review").stderr
    repo.commit("f", "Start")
    repo.git("branch", "-m", "trunk")
    assert "lore review BASE" in repo.lore("review").stderr
    repo.git("branch", "master")
    assert review(repo)["base"] == "master"
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.write("f", "Work in progress\n")
    assert review(clone)["base"] == "origin/trunk"


def test_memory_stays_text(branch):
    text = "<img src=x> ![a](b) **b** ``c` `<d>` \\`e`` @team https://example.com \x1b[2J"
    bank = f"- [{ID}] {text} #forbid-text:`print`\n"
    code = f"print('`<b>`')\nprint()  # lore-allow: {ID} <i>why</i>\n"
    branch.commit({BANK: bank, "src/`<b>.py": code}, record("a", intent="# <h1>"))
    report = branch.lore("review", "--format", "markdown").stdout
    inline = [child for token in MarkdownIt().parse(report) for child in token.children or ()]
    assert {token.type for token in inline} == {"text", "code_inline"}
    prose = "".join(token.content for token in inline if token.type == "text")
    assert "<img src=x> ![a](b) **b**" in prose and "<i>why</i>" in prose
    assert not any(live in prose for live in ("@team", "https://", "\x1b"))


def test_a_stale_entry_is_listed_once_and_is_no_guidance(repo):
    files = {"src/a.py": "a = 1\n", "src/b.py": "b = 2\n"}
    repo.commit({BANK: f"- [{ID}] See `src/a.py` and `src/b.py`.\n", "src/c.py": "", **files}, "Go")
    repo.git("switch", "-qc", "topic")
    repo.git("rm", "-q", *files)
    assert repo.out("review").count(ID) == 1
