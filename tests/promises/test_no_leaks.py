"""No credential, invisible text, ignored file or personal file leaves lore."""

import json
import os
import random
import re
import string

import pytest
from every_command import RULES, entry, readers, said, told_by_hook, told_by_server
from mcp_client import serving
from support import full, record

from lore import LoreError, Project

FILE = "src/a.py"
INVISIBLE = "\u200b\u200d\u2060\u00ad\u3164\ufe03\U000e0041\U000e0151"
SHARED = "std/.lore/_global/CONVENTIONS.md"
# Each source has a word of its own, which shows that its text did arrive.
MARKERS = {"subject", "plain", "intent", "body", "line", "entry", "rule", "adr", "shared", "code"}


class Planter:
    def __init__(self, seed):
        self._chance, self._secrets = random.Random(seed), []

    def __call__(self, marker):
        """A marker, and a credential with an invisible character before it and inside it."""
        chance = self._chance
        secret = "7q" + "".join(chance.choices(string.ascii_letters + string.digits, k=34))
        self._secrets.append(secret)
        shape = chance.choice(["gh" + "o_{}", "gl" + "pat-{}", "api_key={}", "ftp://me:{}@host"])
        at, (first, second) = chance.randrange(1, 36), chance.choices(INVISIBLE, k=2)
        return f"zz{marker}{first} " + shape.format(secret[:at] + second + secret[at:])

    def arrived(self, text):
        """Fails if anything leaked, in whatever spelling, and returns the markers in the text."""
        spelled = [form for each in INVISIBLE for form in (each, ascii(each), json.dumps(each))]
        assert not [form for form in spelled if form.strip("'\"") in text]
        parts = (secret[at : at + 8] for secret in self._secrets for at in range(29))
        assert not [part for part in parts if part in text]
        return set(re.findall(r"zz([a-z]+)", text))


def plant_everywhere(repo, plant):
    padding = "and so on " * 18
    repo.commit({FILE: "def pay():\n    return 1\n", "README.md": "# Shop\n"}, "Start")
    repo.commit(
        {
            RULES: entry("aaaa", f"Keep the rule {plant('entry')} in `{FILE}`", "#pin")
            + entry(
                "bbbb",
                f"Never print {padding * 2}{'a ' * 50}{plant('entry')}",
                "#forbid:`print($$$)`",
            )
            + entry("cccc", f"Keep the rule {plant('entry')} in `gone.py`"),
            SHARED: entry("dddd", f"Follow the rule {plant('shared')}", "#paths:`src/**`"),
            ".lore/config.toml": '[shared]\ninclude = ["std"]\n',
            "docs/adr/0001-pay.md": "# Pay\n\nStatus: accepted\n\n## Decision\n\n"
            f"We will use the rule {plant('adr')} in `{FILE}`.\n",
        },
        "Add rules",
    )
    fixed = "def pay():\n    check()\n    return 1\n"
    reason = f"It crashed because the rule {plant('plain')} was broken."
    repo.commit({FILE: fixed}, f"Fix {plant('subject')}\n\n{reason}")
    intent = f"Decide {plant('intent')}\n\nThe rule {plant('body')} applies."
    message = record("a", f"Constraint: `pay` must obey the rule {plant('line')}", intent=intent)
    rules = f"# Rules\n\n- Never break the rule {plant('rule')} in `{FILE}`.\n"
    repo.commit({FILE: fixed + "b = 2\n", "GEMINI.md": rules}, message)
    repo.commit({"README.md": "# The shop\n"}, record("b", "Constraint: Second rule"))
    repo.write(FILE, f"{fixed}b = 2\nprint('{padding[:160]}{plant('code')}')\n")
    repo.commit({"README.md": "# Our shop\n"}, "Print")


@pytest.mark.parametrize(("seed", "flags"), [(1, ()), (2, ("--json",))])
def test_no_command_repeats_what_was_planted(repo, seed, flags):
    plant_everywhere(repo, plant := Planter(seed))
    writers = [("audit",), ("compress",), ("mirror", "--takeover"), ("verify", "aaaa")]
    refused = [("sync", "--promote", full("a")), ("sync", "--promote", "GEMINI.md:3")]
    commands = [*readers(), *refused, ("sync",), *writers]
    found = said(repo, commands, *flags, refusals=["appears to hold a credential"])
    arrived = {command: plant.arrived(text) for command, text in found.items()}
    assert set().union(*arrived.values()) == MARKERS
    assert {"code", "entry", "rule", "line"} <= arrived["review", "HEAD~3"]
    assert all("appears to hold a credential" in found[command] for command in refused)
    for file in (repo.path / ".lore/SUMMARY.md", *repo.path.glob(".lore/audit/*")):
        assert "entry" in plant.arrived(file.read_text(encoding="utf-8"))


def test_no_other_front_end_repeats_what_was_planted(repo):
    plant_everywhere(repo, plant := Planter(3))
    for form in ("sarif", "github"):
        text = repo.lore("check", "--all", "--format", form).stdout
        assert plant.arrived(text) == {"entry", "code"}
    assert json.loads(repo.lore("check", "--all", "--format", "sarif").stdout)["runs"]

    repo.write(FILE, repo.read(FILE) + f"print('{plant('code')}')\n")
    assert {"code", "entry", "line"} <= plant.arrived(told_by_hook(repo, FILE))
    assert plant.arrived(" ".join(told_by_server(repo, FILE).values())) == MARKERS

    project = Project.open(repo.path)
    results = [project.query("rule", all=True), project.why(FILE), project.check(all=True)]
    results += [project.entries(), project.audit(), project.review("HEAD~3"), project.log()]
    assert plant.arrived(repr(results)) == MARKERS
    with pytest.raises(LoreError) as raised:
        project.log(since=plant("body"))
    assert "[masked: " in str(raised.value)

    with open(project.report().path, encoding="utf-8") as page:
        assert plant.arrived(page.read()) >= MARKERS - {"subject", "plain", "code"}


def test_the_documents_of_the_server_are_screened_like_its_text(repo):
    plant = Planter(4)
    repo.commit(FILE, record("a", f"Constraint: Turn \u202e the rule {plant('line')}"))
    with serving(repo.path) as agent:
        document = agent("query", question="rule")
    assert plant.arrived(json.dumps(document)) == {"line"}
    assert document["results"][0]["text"].startswith("Turn \\u202e the rule")


def test_a_brief_keeps_its_budget_though_a_mask_is_longer_than_its_secret(repo):
    rules = [entry(f"{n:04}", f"Rule {n} has pwd=abcdefg{n}") for n in range(30)]
    repo.commit({FILE: "a = 1\n", RULES: "".join(rules)}, "Start")
    text = repo.out("brief", FILE, "--all", "--budget", "100")
    assert "pwd=[masked: Password or Key]" in text and len(text.encode()) <= 400


def test_an_allowed_secret_is_stored_and_squashed_as_it_was_written(repo):
    repo.commit(FILE, "Start")
    rule = "The tests use password=example123"
    repo.out("commit", "--allow-empty", "-m", "Note", "--constraint", rule, "--allow-secret")
    assert rule in repo.git("log", "-1")
    assert rule in repo.out("squash", "HEAD~1..HEAD", "--allow-secret")
    assert "password=[masked: Password or Key]" in repo.out("log")


PRIVATE = entry("eeee", "Always use the zzprivate account")


@pytest.mark.parametrize(
    "links",
    [
        {"AGENTS.md": "secrets/notes.md"},
        {"AGENTS.md": "middle", "middle": "secrets/notes.md"},
        {"AGENTS.md": "folder/notes.md", "folder": "secrets"},
        {"docs/adr/0001-use.md": "../../secrets/notes.md"},
        {"docs/more.md": "../secrets/notes.md"},
        {".lore/_global/DECISIONS.md": "../../secrets/notes.md"},
        {".lore/scopes/pay": "../../secrets"},
        {".lore/scopes/pay": "../../docs"},
        {".lore/retired": "../secrets"},
        {".lore/SUMMARY.md": "../secrets/notes.md"},
        {".lore/config.toml": "../secrets/settings.toml"},
        {"requirements.txt": "secrets/notes.md"},
    ],
    ids=lambda links: " ".join(f"{name}:{to}" for name, to in links.items()),
)
def test_no_link_leads_to_an_ignored_file(repo, links):
    files = {".gitignore": "secrets/\n*.local.md\n", "CLAUDE.md": "@docs/more.md\n", FILE: "a\n"}
    repo.commit(files | {RULES: entry("aaaa", "Keep the zzpublic rule"), "docs/a.txt": ""}, "Start")
    repo.write("secrets/notes.md", PRIVATE)
    repo.write("docs/mine.local.md", PRIVATE)
    repo.write("secrets/settings.toml", '[shared]\ninclude = ["zzprivate"]\n')
    for name, target in links.items():
        (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
        os.symlink(target, repo.path / name)
    repo.commit([], "Link")
    commands = [("query", "account rule"), ("review", "HEAD~1"), ("mirror", "--takeover")]
    results = [repo.lore(*command) for command in (*commands, ("compress",))]
    text = "".join(each.stdout + each.stderr for each in results)
    assert "zzprivate" not in text
    assert "zzpublic" in text or "leads to a file that git ignores" in text
    assert repo.read("secrets/notes.md") == PRIVATE
    assert repo.run("git", "grep", "--untracked", "-l", "zzprivate").stdout == ""


def test_a_branch_that_stops_ignoring_a_file_still_cannot_link_to_it(repo):
    repo.commit({".gitignore": "notes.md\n", RULES: entry("aaaa", "Keep it")}, "Start")
    (repo.path / ".gitignore").unlink()
    os.symlink("../../notes.md", repo.path / ".lore/_global/DECISIONS.md")
    repo.commit([], "Link")
    repo.write("notes.md", PRIVATE)
    result = repo.lore("review", "HEAD~1")
    assert "does not track" in result.stderr and "zzprivate" not in result.stdout + result.stderr


def test_a_link_may_lead_to_a_tracked_file_that_a_rule_would_ignore(repo):
    repo.write("build/rules.md", "# Rules\n\n- Never round a price.\n")
    os.symlink("build/rules.md", repo.path / "AGENTS.md")
    repo.commit([], "Start")
    repo.commit({".gitignore": "build/\n"}, "Ignore")
    assert "Never round a price" in repo.out("query", "price")


def test_outputs_for_others_have_new_entries_but_no_personal_file(repo):
    repo.commit({FILE: "a\n", ".gitignore": ".lore/scopes/mine/\n"}, "Start")
    repo.commit({"AGENTS.md": "# Rules\n\n- Never skip the zzteam step.\n"}, "Add rules")
    repo.out("add", "Never skip the zznew step")
    repo.write("[id]/CLAUDE.local.md", "# Mine\n\n- Always use the zzpersonal account.\n")
    repo.write(".lore/scopes/mine/CONVENTIONS.md", PRIVATE)
    done = repo.json("report")
    with open(done["path"], encoding="utf-8") as file:
        page = file.read()
    (repo.path / ".lore/scopes/mine/CONVENTIONS.md").unlink()
    for text in (page, repo.out("review", "HEAD~1")):
        assert set(re.findall(r"zz[a-z]{3,}", text)) == {"zzteam", "zznew"}
        assert "CLAUDE.local" not in text
    assert len([each for each in done["warnings"] if "left out of the page" in each]) == 2
    assert "zzpersonal" in repo.out("query", "account")


@pytest.mark.parametrize("content", ["<!doctype html>\n<title>Shop</title>\n", "a = 1\n", ""])
def test_a_report_replaces_only_a_report(repo, content):
    repo.commit({"kept.py": content}, "Start")
    result = repo.lore("report", "-o", "kept.py")
    assert (result.returncode, repo.read("kept.py")) == (1, content)
    assert "is no report" in result.stderr


def test_a_report_replaces_an_empty_temporary_file_and_then_itself(repo):
    repo.commit(FILE, "Start")
    (target := repo.path.with_name("tmp.page")).touch()
    repo.out("report", "-o", target)
    repo.commit(FILE, record("a", "Constraint: A later rule"))
    repo.out("report", "-o", target)
    assert "A later rule" in target.read_text(encoding="utf-8")
