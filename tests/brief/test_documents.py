"""Documents in a brief: read in place, cited by line, and few."""

import json
import os

import pytest

ADR = "# 4. Store money as cents\n\nStatus: accepted\n\n## Decision\n\n{}\n"
CENTS = "Amounts in `src/billing/` are integer cents."
TAX = "src/billing/tax.py"


def texts(repo, *args):
    return {item["ref"]: item["text"] for item in repo.json("brief", *args)["items"]}


def test_a_document_is_followed_through_its_making_an_edit_and_its_removal(repo):
    repo.commit({TAX: "def tax(cents): ...\n", "src/page.py": ""}, "Start")
    assert texts(repo, TAX) == {}
    (repo.path / "docs/adr").mkdir(parents=True)
    assert texts(repo, TAX) == {}
    repo.write("docs/adr/0004-money.md", ADR.format(CENTS))
    repo.write("src/billing/AGENTS.md", "\ufeff# Billing\r\n\r\n- Never round a tax line.\r\n")
    told = texts(repo, TAX)
    assert CENTS in told["docs/adr/0004-money.md:1"]
    assert told["src/billing/AGENTS.md:3"] == "Never round a tax line."
    assert texts(repo, "src/page.py") == {}

    # The same size and the same time as before.
    before = os.stat(adr := repo.path / "docs/adr/0004-money.md")
    adr.write_text(ADR.format(CENTS).replace("accepted", "rejected"))
    os.utime(adr, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert list(texts(repo, TAX)) == ["src/billing/AGENTS.md:3"]
    (repo.path / "src/billing/AGENTS.md").unlink()
    assert texts(repo, TAX) == {}


def test_an_edit_reads_only_that_document_and_still_withdraws_another(repo, monkeypatch):
    from lore import Project
    from lore.sources.documents import adr_file

    later = "# 5. Use decimals\n\nStatus: accepted\n\n{}\n\n## Decision\n\nWe will use decimals.\n"
    files = {"docs/adr/0004-money.md": ADR.format(CENTS), "docs/adr/0005-d.md": later.format("")}
    repo.commit({TAX: "", **files}, "Start")
    assert "docs/adr/0004-money.md:1" in texts(repo, TAX)
    repo.write("docs/adr/0005-d.md", later.format("Supersedes ADR-0004"))
    read, real = [], adr_file.read
    monkeypatch.setattr(adr_file, "read", lambda p, t, **how: read.append(p) or real(p, t, **how))
    assert "cents" not in Project.open(repo.path).brief(TAX).text
    assert read == ["docs/adr/0005-d.md"]


def test_of_many_rules_only_those_that_the_change_or_the_task_calls_for_are_told(repo):
    rules = [f"- Never call `helper_{n}` from a view.\n" for n in range(40)]
    rules.append("- Always escape uploads before storing them.\n")
    repo.commit({"AGENTS.md": "".join(rules), "a.py": "helper_7()\n", "b.py": "x = 1\n"}, "Start")
    assert texts(repo, "a.py") == texts(repo, "b.py") == {}
    assert list(texts(repo, "b.py", "--task", "store the uploads")) == ["AGENTS.md:41"]
    assert repo.json("brief", "b.py")["omitted"] == 41
    assert len(texts(repo, "b.py", "--all", "--budget=5000")) == 41
    assert next(iter(texts(repo, "a.py", "--all"))) == "AGENTS.md:8"
    repo.write("b.py", "x = helper_3()\n# helper_5()\n")
    repo.write("new.py", "helper_9(1)\n")
    notes = {each["ref"]: each["note"] for each in repo.json("brief", "--diff")["items"]}
    assert notes == {"AGENTS.md:4": "you added `helper_3`", "AGENTS.md:10": "you added `helper_9`"}


def test_the_config_adds_and_removes_documents(repo):
    files = {"wiki/traps.md": "- Never call `reindex()` twice.\n", "HACKING.md": "- Never log.\n"}
    repo.commit({"a.py": "reindex()\n", **files}, "Start")
    assert "wiki/traps.md:1" not in texts(repo, "a.py")
    repo.write(".lore/config.toml", '[documents]\ninclude = ["wiki/"]\nexclude = ["HACKING.md"]\n')
    assert list(texts(repo, "a.py")) == ["wiki/traps.md:1"]


@pytest.mark.parametrize(
    ("sent", "told"),
    [
        ({}, {"cursor", "nested"}),
        ({"turn_id": "1"}, {"cursor", "nested", "claude"}),
        ({"cursor_version": "2"}, {"cursor", "nested", "claude"}),
    ],
)
def test_the_hook_leaves_out_what_its_agent_loads(repo, sent, told):
    files = {
        "CLAUDE.md": "- Never touch `claude_part`.\n@AGENTS.md\n",
        "AGENTS.md": "- Never touch `root_part`.\n",
        "src/AGENTS.md": "- Never touch `nested_part`.\n",
        ".cursor/rules/a.mdc": "---\nglobs: src/**\n---\n- Never touch `cursor_part`.\n",
        ".cursor/rules/b.mdc": "---\ndescription: Spikes\n---\n- Never touch `asked_part`.\n",
    }
    repo.commit({"src/a.py": "x = 1\n", **files}, "Start")
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Read", **sent}
    event["tool_input"] = {"file_path": str(repo.path / "src/a.py")}
    assert len(texts(repo, "src/a.py")) == 4
    answer = repo.lore("hook", stdin=json.dumps(event)).stdout
    assert {
        n for n in ("claude", "root", "nested", "cursor", "asked") if f"{n}_part" in answer
    } == told
    assert "asked_part" in repo.lore("query", "asked_part").stdout


def test_a_statement_holds_in_the_place_that_its_words_limit_it_to(repo):
    rules = "## Rules\n\n- In `api/`, never print.\n- In `web/app.ts`, never cast.\n"
    rules += "\n## Clients\n\n- ~~Always use requests.~~ Use httpx for every request.\n"
    adr = ADR.format("We will store orders in PostgreSQL in `db/`, because GraphQL cannot.")
    files = dict.fromkeys(["api/a.py", "db/a.py", "web/app.ts"], "x = 1\n")
    repo.commit({"AGENTS.md": rules, "docs/adr/0004-a.md": adr, **files}, "Start")
    assert {*texts(repo, "api/a.py")} == {"AGENTS.md:3", "AGENTS.md:8"}
    assert {*texts(repo, "web/app.ts")} == {"AGENTS.md:4", "AGENTS.md:8"}
    assert {*texts(repo, "db/a.py")} == {"docs/adr/0004-a.md:1", "AGENTS.md:8"}
    assert "docs/adr/0004-a.md:1" in texts(repo, "--task", "add a GraphQL endpoint")


def test_in_a_large_project_a_deep_document_is_found_once_it_is_added(repo):
    repo.commit({f"src/part{n}/a.py": "x = 1\n" for n in range(250)}, "Start")
    assert texts(repo, "src/part99/a.py") == texts(repo, "src/part99/a.py") == {}
    repo.write("src/part99/AGENTS.md", "- Never round a tax line.\n")
    repo.git("add", ".")
    assert list(texts(repo, "src/part99/a.py")) == ["src/part99/AGENTS.md:1"]


def test_a_new_file_at_the_root_shows_in_the_next_call(repo):
    repo.commit({TAX: "x = 1\n"}, "Start")
    assert texts(repo, TAX) == texts(repo, TAX) == {}
    repo.write("AGENTS.md", "- Never round a tax line.\n")
    assert list(texts(repo, TAX)) == ["AGENTS.md:1"]


def test_a_rule_that_names_the_file_is_told_if_no_other_file_has_that_name(repo):
    rules = [f"- Never call `helper_{n}` from a view.\n" for n in range(20)]
    rules += ["- Never round in tariff.py.\n", "- Never log in util.py.\n"]
    files = dict.fromkeys(["a/tariff.py", "a/util.py", "b/util.py"], "x = 1\n")
    repo.commit({"AGENTS.md": "".join(rules), **files}, "Start")
    assert list(texts(repo, "a/tariff.py")) == ["AGENTS.md:21"]
    assert texts(repo, "a/util.py") == {}


def test_removing_a_call_brings_the_rule_that_demands_it_and_not_the_one_that_bans_it(repo):
    rules = [f"- Never call `helper_{n}` from a view.\n" for n in range(20)]
    rules += ["- Avoid adding `# pragma: no cover`.\n", "- Always call `close_all()` last.\n"]
    before = "def view():  # pragma: no cover\n    close_all()\n    return page\n"
    repo.commit({"AGENTS.md": "".join(rules), "a.py": before}, "Start")
    repo.write("a.py", "def view():\n    return page\n")
    assert list(texts(repo, "--diff")) == ["AGENTS.md:22"]


def test_a_heading_does_not_hide_that_two_rules_are_opposites(repo):
    rule = "## Web modules\n\n- {} use default exports.\n"
    files = {"AGENTS.md": rule.format("Never"), "CLAUDE.md": rule.format("Always")}
    repo.commit({"a.ts": "let x = 1\n", **files}, "Start")
    assert {*texts(repo, "a.ts")} == {"AGENTS.md:3", "CLAUDE.md:3"}


def test_a_label_is_not_told_for_its_name_but_a_rule_that_ends_in_names_is(repo):
    rules = [f"- Never call `helper_{n}` from a view.\n" for n in range(20)]
    rules += ["- Assert with our helpers: use `must_equal()` and `must_fail()`\n"]
    rules += [
        "\n## Layout\n\n- `make_request()` — HTTP request builder\n- Test file: `a_test.py`\n"
    ]
    repo.commit({"AGENTS.md": "".join(rules), "a_test.py": "x = 1\n"}, "Start")
    repo.write("a_test.py", "must_equal(make_request(), 1)\n")
    assert list(texts(repo, "--diff")) == ["AGENTS.md:21"]
