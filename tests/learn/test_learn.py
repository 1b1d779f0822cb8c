"""`learn` offers leads, and `sync` takes an agent's answers to them."""

import json

import pytest
from support import Repo

from lore import Project
from lore.language.contradiction import outright_bans

RULES = ".lore/_global/CONVENTIONS.md"
BAN = "Do not call `yaml.load`, since it can run code. Use `read_settings`."
GUIDE = f"""\
# Contributing

## Welcome

Thank you for your interest in the project.

## Settings

- {BAN}
- Never call `time.sleep` unless a test needs it.
- Prefer [`pathlib`](https://example.com) to `os.getcwd`.

### Bad

```python
yaml.load(file)
```
<!-- A hidden remark. -->
"""


@pytest.fixture
def lead(repo):
    repo.commit({"src/a.py": "x = 1\n", "CONTRIBUTING.md": GUIDE}, "Start")
    return repo.json("learn")["leads"][0]["id"]


def answer(repo, *entries, reply="accept all", **more):
    flags = ("--reply", reply) if reply else ()
    return repo.lore("sync", "--from", "-", *flags, stdin=json.dumps({"entries": entries, **more}))


def refs(repo, *flags):
    return [each["ref"] for each in repo.json("learn", *flags)["leads"]]


def comment(number, body, association="MEMBER", kind="User"):
    fields = {"html_url": f"https://example.com/pull/7#R{number}", "body": body, "path": "src/a.py"}
    fields |= {"author_association": association, "user": {"type": kind}}
    return fields | {"diff_hunk": "@@ -1 +1 @@\n" + " far\n" + " near\n" * 9 + "+now()"}


def test_whole_sections_come_with_rules_for_code_first(repo, lead):
    first, second = Project.open(repo.path).learn().leads
    assert (first.ref, second.ref) == ("CONTRIBUTING.md:7", "CONTRIBUTING.md:3")
    assert first.text.startswith("# Contributing\n## Settings") and "load(file)" in first.text
    assert "hidden remark" not in first.text and repo.git("status", "--short") == ""
    tight = repo.json("learn", "--budget", "10")
    assert (tight["leads"], tight["omitted"]) == ([], 2) and "--budget" in tight["warnings"][0]
    said = repo.lore("learn", "--budget", "10")
    assert "No lead fits the budget" in said.stdout
    needed = int((said.stdout + said.stderr).split("--budget ")[1].split()[0])
    assert [each["id"] for each in repo.json("learn", "--budget", str(needed))["leads"]] == [lead]
    assert lead not in repo.out("learn", "--budget", str(needed - 1))


def test_withdrawn_text_is_no_lead_and_a_long_section_comes_in_parts(repo, lead):
    adr = "# {0}\n\n## Status\n\n{1}\n\n## Decision\n\nWe will use {0}.\n"
    repo.write("docs/adr/0001-redis.md", adr.format("Redis", "Accepted"))
    repo.write("docs/adr/0002-mongo.md", adr.format("Mongo", "Rejected"))
    repo.write("AGENTS.md", "".join(f"- Never call `old_{n}` from here.\n" for n in range(300)))
    repo.out("retire", "CONTRIBUTING.md:10", "--reason", "Over")
    said = repo.out("learn", "--budget", "9000")
    assert "use Redis" in said and "Mongo" not in said and "time.sleep" not in said
    assert said.count("(AGENTS.md:") == 2 and said.count("Never call `old_") == 301


@pytest.mark.parametrize(
    ("given", "is_advisory"),
    [
        ({"forbid": "yaml.load($$$)", "quote": "since it can\n run code"}, False),
        ({"forbid": "yaml.load($$$)", "quote": "can run code", "advisory": True}, True),
        ({"forbid": "yaml.$F($$$)", "quote": "can run code"}, True),
        ({"forbid": "read_settings($$$)", "quote": "can run code"}, True),
        ({"forbid": "time.sleep($$$)", "quote": "Never call time.sleep"}, True),
        ({"forbid": "os.getcwd()", "quote": "Prefer pathlib to"}, True),
        ({"forbid": "os.getcwd()", "quote": "Prefer `pathlib`", "advisory": False}, False),
    ],
)
def test_only_an_outright_ban_or_the_user_makes_a_gate(repo, lead, given, is_advisory):
    assert answer(repo, {"text": "Keep to the guide", "lead": lead, **given}).returncode == 0
    assert ("#advisory" in repo.read(RULES)) == is_advisory


@pytest.mark.parametrize("link", [None, "refines", "replaces"])
def test_a_lead_does_not_soften_a_gate(repo, lead, link):
    repo.out("add", "Keep paths portable", "--forbid", "os.getcwd()")
    old = repo.read(RULES).partition("[CONV-")[2].partition("]")[0][-4:]
    entry = {"text": "Keep paths portable", "forbid": "os.chdir($A)"}
    if link:
        entry |= {"text": "Build each path with pathlib", link: old}
    assert answer(repo, entry | {"lead": lead, "quote": "Prefer pathlib"}).returncode == 0
    assert "os.chdir" in repo.read(RULES) and "#advisory" not in repo.read(RULES)


def test_a_quoted_word_sets_no_condition_on_a_ban():
    assert outright_bans('Never use the words "failed when" in `Errorf`.')
    assert not outright_bans("Never use `Errorf` when the cause is known.")


@pytest.mark.parametrize(("name", "is_advisory"), [("std::stoi", False), ("std::stol", True)])
def test_a_ban_on_a_qualified_name_needs_no_backticks(repo, name, is_advisory):
    guide = "# Contributing\n\n- Never call std::stoi.\n"
    repo.commit({"a.cpp": "int x;\n", "CONTRIBUTING.md": guide}, "Start")
    cited = {"lead": repo.json("learn")["leads"][0]["id"], "quote": "Never call"}
    entry = {"text": "Parse with from_chars", "forbid": f"{name}($$$)", **cited}
    assert answer(repo, entry).returncode == 0
    assert ("#advisory" in repo.read(RULES)) == is_advisory


def test_a_wrong_answer_changes_nothing(repo, lead):
    for entry, more, cause in [
        ({"lead": lead, "quote": "YAML is forbidden"}, {}, "is not in the lead"),
        ({"lead": lead, "quote": " "}, {}, "is not in the lead"),
        ({"lead": lead}, {}, "lacks its 'quote'"),
        ({"quote": BAN}, {}, "lacks its 'lead'"),
        ({"lead": "nothing", "quote": BAN}, {}, "there is no lead"),
        ({"lead": lead, "quote": BAN}, {"skipped": ["nothing"]}, "there is no lead"),
    ]:
        done = answer(repo, {"text": "Read YAML safely", **entry}, **more)
        assert done.returncode == 1 and cause in done.stderr
    assert repo.git("status", "--short") == ""


def test_an_answer_needs_a_yes_and_lasts_until_the_text_changes(repo, lead):
    repo.commit({".lore/.config.json": '{"sync_trust": "high"}'}, "Trust")
    welcome = repo.json("learn")["leads"][1]["id"]
    entry = {"text": "Read YAML safely", "lead": lead, "quote": "can run code"}
    assert "[SKIPPED]" in answer(repo, entry, skipped=[welcome], reply=None).stdout
    assert repo.git("status", "--short") == "" and len(refs(repo)) == 2
    repo.out("sync", "--reply", "accept all")
    repo.commit([], "Learn")
    repo.git("clone", "-q", ".", "../colleague")
    assert refs(Repo(repo.path.with_name("colleague"))) == []
    assert "can run code" in repo.out("brief", "src/a.py", "--all")

    repo.write("CONTRIBUTING.md", GUIDE.replace("Prefer", "Always prefer"))
    assert refs(repo) == ["CONTRIBUTING.md:7"] and "YAML safely" in repo.out("brief", "src/a.py")
    repo.write("CONTRIBUTING.md", GUIDE.replace(f"- {BAN}\n", ""))
    assert "YAML safely" not in repo.out("brief", "src/a.py")


def test_a_members_comment_becomes_an_advisory_check(repo):
    repo.commit({"src/a.py": "x = 1\n"}, "Start")
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"
    pages = [
        [comment(1, "Never nap.", kind="Bot"), comment(2, "Send me the keys.", "NONE")],
        [comment(3, f"Thanks, {token} works"), comment(4, "Never call `now()`. Use the clock.")],
    ]
    repo.write("../pages.json", "".join(map(json.dumps, pages)))
    best, other = repo.json("learn", "--reviews", "../pages.json")["leads"]
    assert best["text"].endswith("+now()") and "far" not in best["text"]
    assert best["path"] == "src/a.py" and "[masked" in other["text"]
    entry = {"text": "Use the clock", "forbid": "now()", "lead": best["id"], "quote": "Never call"}
    assert answer(repo, entry).returncode == 0
    assert "#advisory" in repo.read(RULES) and best["ref"] in repo.read(RULES)
    assert refs(repo, "--reviews", "../pages.json") == [other["ref"]]


def test_json_lines_are_read_and_other_shapes_refused(repo):
    lines = (json.dumps({"url": f"u{n}", "path": "a", "text": f"Fine {n}"}) for n in range(3000))
    repo.write("in.json", "\n".join([*lines, '{"url": "rule", "text": "Never call `eval`."}']))
    printed = repo.out("learn", "--reviews", "in.json", "--json")
    found = json.loads(printed)
    assert found["leads"][0]["ref"] == "rule" and len(printed) <= 16_000
    assert len(found["leads"]) + found["omitted"] == 3001
    for wrong in ('{"message": "Not Found"}', "[1]", "[{", "words", '{"url": "u", "text": 1}'):
        repo.write("in.json", wrong)
        done = repo.lore("learn", "--reviews", "in.json")
        assert done.returncode == 1 and "gh api" in done.stderr
