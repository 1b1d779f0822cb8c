"""A rule is neither served after it has ended, nor called ended while it holds."""

import json
import random
import re

import pytest
from support import Repo, record

from lore.config import parse_config
from lore.errors import LoreError
from lore.sources.bank.entry import Entry
from lore.sources.bank.tags import split_tags
from lore.statement import checksum_of

BANK = ".lore/_global/CONVENTIONS.md"
CONFIG = ".lore/config.toml"
INCLUDE = '[shared]\ninclude = ["org/std"]\n'
NO_EXEC = "- [CONV-2025-01-20-aaaa] Never run exec. #forbid:`exec($$$)`\n"
NO_EVAL = "- [CONV-2025-01-20-bbbb] Never run eval. #forbid:`eval($$$)`\n"
RULE = "Never print from a handler."
RULES = f"# Rules\n\n- {RULE}\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('[SHARED]\ninclude = ["std"]', 2),
        ('[shraed]\n\ninlcude = ["gone"]', 3),
        ('[shared_rules]\nfolders = ["std"]', 2),
        ('[shared]\nInclude = ["gone"]', 2),
        ('[shared]\nsets = ["gone"]', 2),
        ('[shared]\npath = "std"', 2),
        ('[shared]\ninclude = ["a"]\nincludes = ["b"]', 3),
        ('[shared.rules]\ninclude = ["gone"]', 2),
        ('[[shared]]\ninclude = ["std"]', 1),
        ('shared_include = ["gone"]', 1),
        ('shared = ["std"]', 1),
        ('[documents]\ninclude = ["a.md"]\n[stale]\ninclude = ["gone"]', 4),
        ('[documents]\ninclude = ["a.md"]\n[shared]\ninclude = "std"', 4),
        ('[documents]\n# [shared]\ninclude = ["std"]', 3),
        ('[company]\ninclude = ["std"]', 2),
    ],
)
def test_a_slip_in_the_shared_section_names_its_line(text, line):
    with pytest.raises(LoreError, match=f"line {line}:"):
        parse_config(text, lambda folder: folder == "std")


def test_unrelated_settings_are_passed_over():
    others = '[lint]\ninclude = ["src"]\n[shard]\nnames = ["a"]\n[build]\npackages = ["lib"]\n'
    text = others + '[shared]\ninclude = ["std"]\nowner = "platform"\nexclude = ["x"]\n'
    assert parse_config(text, lambda folder: folder in ("std", "lib")).shared_include == ("std",)


def test_an_include_under_another_table_stops_the_gate(repo):
    repo.commit({f"std/{BANK}": NO_EXEC, CONFIG: '[company]\ninclude = ["std"]\n'}, "Start")
    result = repo.lore("check")
    assert result.returncode == 1 and "line 2: company.include" in result.stderr


def test_a_submodule_gives_its_pinned_rules_unless_it_is_ahead(repo):
    rules = Repo.create(repo.path.with_name("rules"))
    first = rules.commit({BANK: NO_EXEC}, "One rule")
    second = rules.commit({BANK: NO_EXEC + NO_EVAL}, "Two rules")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", rules.path, "org/std")
    repo.commit({CONFIG: INCLUDE}, "Start")
    repo.write("a.py", "eval(x)\n")
    repo.git("checkout", "-q", first, cwd="org/std")
    assert "Never run eval" in repo.lore("check").stdout
    repo.git("add", "org/std")
    assert repo.lore("check").returncode == 0
    repo.git("checkout", "-q", second, cwd="org/std")
    assert "Never run eval" in repo.lore("check").stdout
    unfetched = rules.commit({BANK: NO_EXEC}, "One rule again")
    repo.git("update-index", "--cacheinfo", f"160000,{unfetched},org/std")
    result = repo.lore("check")
    assert result.returncode == 1 and "git submodule update" in result.stderr


def test_no_file_of_a_bank_or_a_set_is_a_document(repo):
    ended = "# Conventions\n\n- [CONV-2025-01-20-cccc] Always use Moment. #stale:2025-06-01\n"
    quoted = "# Rules\n\n- Always use Moment.\n"
    files = {
        f"org/std/{BANK}": ended,
        "org/std/.lore/SUMMARY.md": quoted,
        "org/std/.cursorrules": quoted,
        f"packages/a/b/{BANK}": ended,
        "CLAUDE.md": "@org/std/.lore/SUMMARY.md\n\n# Rules\n\n- Never use Moment in tests.\n",
        CONFIG: INCLUDE + '[documents]\ninclude = ["**/*.md"]\n',
    }
    repo.write("a.py", "")
    (repo.path / "GEMINI.md").symlink_to("org/std/.lore/SUMMARY.md")
    repo.commit(files, "Start")
    assert texts(repo, "moment") == ["Never use Moment in tests."]


def texts(repo, word):
    return [hit["text"] for hit in repo.json("query", word)["results"]]


def told(repo):
    """What the hook says after an edit."""
    repo.lore("brief", "a.py")
    event = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "PostToolUse"}
    event |= {"tool_name": "Write", "tool_input": {"file_path": "a.py"}}
    return repo.lore("hook", stdin=json.dumps(event)).stdout


def in_conflict(text):
    return f"{text}<<<<<<< HEAD\n- One\n=======\n- Two\n>>>>>>> topic\n"


ENTRY = f"- [CONV-2025-01-20-dddd] {RULE}\n"


@pytest.mark.parametrize(
    ("files", "damaged", "holder"),
    [
        ({"AGENTS.md": RULES, "CLAUDE.md": "# Notes\n"}, "AGENTS.md", "AGENTS.md"),
        ({"GEMINI.md": "@docs/x.md\n", "docs/x.md": RULES}, "GEMINI.md", "docs/x.md"),
        ({BANK: ENTRY}, BANK, BANK),
        ({f"org/std/{BANK}": ENTRY + NO_EXEC, CONFIG: INCLUDE}, f"org/std/{BANK}", CONFIG),
        ({f"org/std/{BANK}": ENTRY, CONFIG: INCLUDE}, CONFIG, CONFIG),
    ],
)
@pytest.mark.parametrize("damage", [in_conflict, lambda text: b"\x81\x00" + text.encode()])
def test_a_file_that_cannot_be_read_withdraws_nothing(repo, files, damaged, holder, damage):
    repo.commit(files | {"a.py": "a = 1\n"}, "Start")
    assert RULE in told(repo)
    repo.write(damaged, damage(files[damaged]))
    assert "Withdrawn" not in told(repo)
    assert damaged in repo.lore("brief", "a.py").stderr
    repo.write(damaged, files[damaged])
    repo.write(holder, "")
    assert f"Withdrawn: {RULE}" in told(repo)


def test_a_stopped_rebase_withdraws_nothing(repo):
    start = repo.commit({"a.py": "a = 1\n"}, "Start")
    repo.commit({"a.py": "a = 2\n"}, "Two")
    repo.git("switch", "-qc", "topic", start)
    repo.commit({"a.py": "a = 3\n"}, record("a", f"Constraint: {RULE}"))
    assert RULE in told(repo)
    assert repo.run("git", "rebase", "main").returncode == 1
    assert "Withdrawn" not in told(repo)
    repo.git("rebase", "--skip")
    assert f"Withdrawn: {RULE}" in told(repo)


def copied(repo, file="AGENTS.md"):
    """Copy the rule into the bank, and give it a check."""
    repo.commit({file: RULES, "a.py": "a = 1\n"}, "Start")
    repo.out("sync", "--promote", f"{file}:3", "--reply", "accept all")
    assert f"#source:{file}@{checksum_of(RULE)}" in repo.read(BANK).replace("`", "")
    repo.commit({BANK: repo.read(BANK).rstrip() + " #forbid:`print($$$)`\n"}, "Copy")
    repo.git("switch", "-qc", "topic")
    repo.write("a.py", "print(1)\n")


@pytest.mark.parametrize(
    "files",
    [
        {".cursorrules": "# Rules\n\n- Keep it small.\n- Never print\n  from a handler\n"},
        {".cursorrules": "# Rules\n", "AGENTS.md": RULES},
        {".cursorrules": in_conflict("# Rules\n")},
    ],
)
def test_a_copy_follows_its_rule(repo, files):
    copied(repo, ".cursorrules")
    for name, text in files.items():
        repo.write(name, text)
    assert [hit["source"] for hit in repo.json("query", "handler")["results"]] == ["bank"]
    assert RULE in repo.lore("check").stdout


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "# Rules\n"},
        {"AGENTS.md": "# Rules\n", "web/AGENTS.md": RULES.replace("# Rules", "# Web")},
        {CONFIG: '[documents]\nexclude = ["AGENTS.md"]\n'},
    ],
)
def test_a_copy_ends_with_its_rule_but_not_in_silence(repo, files):
    copied(repo)
    repo.commit(files, "Drop the rule")
    assert RULE not in repo.out("brief", "a.py", "--all")
    assert "its source was withdrawn" in repo.out("list")
    checked = repo.lore("check", "--all")
    assert checked.returncode == 0 and "is no longer checked" in checked.stderr
    (finding,) = repo.json("audit")["findings"]
    assert "AGENTS.md, which no longer states it" in finding["evidence"]
    reviewed = repo.lore("review", "main")
    assert reviewed.returncode == 1 and "retires the rule that it breaks" in reviewed.stdout
    repo.write(BANK, re.sub(r" #source:\S+", "", repo.read(BANK)))
    assert RULE in repo.lore("check", "--all").stdout


def test_a_proposed_copy_is_not_written_once_the_rule_is_gone(repo):
    repo.commit({"AGENTS.md": RULES}, "Start")
    repo.out("sync", "--promote", "AGENTS.md:3")
    repo.write("AGENTS.md", "# Rules\n")
    assert "nothing was written" in repo.lore("sync", "--reply", "accept all").stderr


def test_sync_tags_only_plain_older_copies(repo):
    bank = ENTRY + NO_EXEC
    repo.commit({"AGENTS.md": RULES + "- Never run exec.\n", BANK: bank}, "Start")
    repo.out("sync")
    assert repo.read(BANK) == bank.replace(RULE, f"{RULE} #source:AGENTS.md@{checksum_of(RULE)}")
    repo.write("AGENTS.md", "# Rules\n")
    assert (texts(repo, "handler"), texts(repo, "exec")) == ([], ["Never run exec."])


def test_a_source_tag_reads_back_for_any_path():
    chance = random.Random(21)
    for _ in range(300):
        path = "".join(chance.choices("aZé._-/ #@*[`", k=chance.randint(1, 12))).strip() + "x.md"
        entry = Entry("", "", 0, RULE, ()).with_tag("source", f"{path}@{checksum_of(path)}")
        assert split_tags(entry.written) == (RULE, entry.tags)


def test_the_mark_is_a_stored_format():
    assert checksum_of("Never  **print** from a `handler`") == checksum_of(RULE) == "f319af33"


WRONG = record("c", "Directive: Always count in dozens")


@pytest.mark.parametrize(
    "rewrite",
    [
        [("commit", "--amend", "-m", "Charge")],
        [("branch", "backup"), ("commit", "--amend", "-m", "Charge")],
        [("reset", "--soft", "HEAD~"), ("commit", "-m", "Charge")],
        [("commit", "--amend", "-m", "Charge"), ("rebase", "main")],
        [
            ("commit", "--amend", "-m", "Charge"),
            ("commit", "--allow-empty", "-m", WRONG),
            ("reset", "--hard", "HEAD~"),
        ],
        [("commit", "--amend", "-m", "Charge"), ("switch", "-d", "HEAD@{1}")],
    ],
)
def test_a_record_that_was_rewritten_away_is_not_rescued(repo, rewrite):
    start = repo.commit("a.py", "Start")
    repo.commit("b.py", "Main moves")
    repo.git("switch", "-qc", "topic", start)
    repo.commit("log.py", record("b", "Directive: Never log card numbers"))
    repo.commit("a.py", WRONG)
    for command in rewrite:
        repo.git(*command)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "topic")
    repo.commit([], "Payments")
    repo.git("branch", "-D", "topic")
    proposal = repo.out("sync", "--rescue")
    assert "Never log card numbers" in proposal and "dozens" not in proposal


def test_a_squash_that_was_stashed_and_amended_is_still_rescued(repo):
    repo.commit("a.py", "Start")
    repo.git("switch", "-qc", "topic")
    repo.commit("a.py", WRONG)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "topic")
    repo.git("stash")
    repo.git("stash", "pop")
    repo.commit([], "Paymnets")
    repo.git("commit", "--amend", "-m", "Payments")
    assert "dozens" in repo.out("sync", "--rescue")
