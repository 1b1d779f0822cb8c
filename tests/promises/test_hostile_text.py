"""Text, names and revisions that look like something else stay text."""

import json

import pytest
from every_command import (
    ATOM,
    RULES,
    WRITERS,
    entry,
    readers,
    said,
    tell_story,
    told_by_hook,
    told_by_server,
)
from support import record

from lore.cli.main import COMMANDS
from lore.sources.mirrors import START

ESCAPES = "\x1b[2J\x9b\u202e\u2066\x07"
FILE = f"--output={ESCAPES}/-a'\"{ESCAPES}.py"
SYNTAX = "x'); DROP TABLE entries;-- \"NEAR(a b) OR* ^c:{d} %_ $(touch made) {0} %s \\1"


@pytest.fixture
def hostile(repo):
    text = f"rule {ESCAPES} {SYNTAX}"
    repo.git("config", "user.name", f"D{ESCAPES}v")
    repo.git("config", "user.email", f"d{ESCAPES}v")
    tell_story(repo, FILE)
    manifest = json.dumps({"name": text, "scripts": {"test": text}, "dependencies": {text: text}})
    files = {
        RULES: repo.read(RULES)
        + entry("bbbb", f"Old {text}", f"#superseded-by:{ESCAPES}")
        + entry("cccc", f"Keep `gone/{ESCAPES}.py` {text}", f"#pin #source:{ESCAPES}"),
        f".lore/scopes/--all{ESCAPES}'/CONVENTIONS.md": entry("dddd", text),
        "AGENTS.md": f"- Never break the {text}\n",
        "package.json": manifest,
        FILE: repo.read(FILE) + f"print('{ESCAPES}')\n",
    }
    keys = ("Constraint", "Rejected", "Related", "Confidence", "Supersedes", "Retires")
    trailers = [f"{key}: {text}" for key in keys]
    repo.commit(files, record("c", *trailers, f"Depends-on: {ATOM}", intent=f"fix({text}): {text}"))
    return repo


def test_the_sweep_leaves_no_command_out():
    swept = {COMMANDS[name].code for name, *_ in readers() + WRITERS}
    left = {name for name, command in COMMANDS.items() if command.code not in swept}
    assert left <= {"hook", "mcp", "id", "completion"}


# The run in text starts every command afresh, so a fork cannot hide a missing import.
@pytest.mark.parametrize(
    "flags", [pytest.param((), marks=pytest.mark.no_fork), ("--json",)], ids=["text", "json"]
)
def test_no_command_prints_or_obeys_it(hostile, flags):
    found = said(
        hostile,
        [*readers(FILE), ("id", ESCAPES), *WRITERS],
        *flags,
        refusals=("control character", "no proposal waits"),
    )
    for command, text in found.items():
        if command[0] in ("context", "why", "query", "search", "log", "list"):
            assert "\\u001b[2J" in text and "DROP TABLE" in text, command
    assert not (hostile.path / "made").exists()


def test_nor_does_a_report_a_hook_or_the_server(hostile):
    reports = [("check", "--all", "--format", form) for form in ("sarif", "github")]
    reports += [("review", "HEAD~3", "--format", "markdown"), ("trace", ATOM, "--format=mermaid")]
    assert all("u001b" in text for text in said(hostile, reports).values())
    assert "DROP TABLE" in told_by_hook(hostile, FILE)
    assert "DROP TABLE" in told_by_server(hostile, FILE)["brief"]


def test_a_revision_is_never_an_option(repo):
    tell_story(repo)
    word = "--output=made"
    flags = ["brief --diff", "check --base", "log --since", "search --until", "validate --since"]
    commands = [f"{flag}={word}".split() for flag in flags]
    commands += [(name, "--", word) for name in ("review", "squash", "validate", "trace")]
    commands += [("squash", f"HEAD..{word}"), ("retire", "--reason=Gone", "--", word)]
    for command in commands:
        result = repo.lore(*command)
        assert result.returncode and word in result.stderr, command
    repo.write(".lore/.config.json", json.dumps({"last_sync_sha": word}))
    repo.out("sync")
    assert not list(repo.path.glob("made*"))


def test_query_syntax_is_searched_for_as_text(repo):
    repo.commit({RULES: entry("aaaa", SYNTAX)}, record("a", f"Constraint: {SYNTAX}"))
    repo.commit("b.py", record("b", "Constraint: Other words"))
    assert repo.ids("search", "--text", SYNTAX) == repo.ids("search", "--text", "%_") == ["a"]
    assert repo.ids("search", "--author", "%") == repo.ids("search", "--scope", "' OR 1--") == []
    assert "DROP TABLE" in repo.out("query", SYNTAX)
    for ref in ("%", "____", "' OR 1--"):
        assert repo.lore("verify", ref).returncode == repo.lore("trace", ref).returncode == 1


@pytest.mark.parametrize("mark", [START, "<!--", "#stale:2026-01-01", "#pin #paths:none/**"])
def test_a_marker_or_tag_in_guidance_does_not_act_in_the_bank(repo, mark):
    repo.write(".lore/.config.json", '{"mirror_targets": ["AGENTS.md"]}')
    repo.commit("a.py", record("a", f"Constraint: Write {mark}"))
    repo.out("add", "Never sleep")
    if not repo.lore("sync", "--promote", ATOM).returncode:
        repo.lore("sync", "--reply", "accept all")
    entries = repo.json("list")
    assert "Never sleep" in [each["text"] for each in entries]
    assert all(each["active"] and "pin" not in each["tags"] for each in entries)
    assert mark in repo.out("brief", "a.py")
    for command in (["compress"], ["mirror"], ["mirror", "--check"]):
        repo.out(*command)


def test_names_and_messages_that_are_not_utf8(repo):
    folder, file, shown = "s\udce9", "s\udce9/caf\udce9.py", "s\\xe9/caf\\xe9.py"
    repo.git("config", "i18n.commitEncoding", "latin1")
    repo.write(f"{folder}/package.json", '{"name": "web"}')
    repo.write(".lore/scopes/w\udce9b/CONVENTIONS.md", entry("bbbb", "A scoped rule"))
    tell_story(repo, file)
    repo.commit({file: repo.read(file) + "c = 4\n"}, record("c", "Constraint: Caf\udce9 rule"))
    assert repo.ids("context", folder) == repo.ids("context", shown) == ["c", "a"]
    assert len(repo.json("history", file)["commits"]) == 4
    assert f"{shown}:3" in repo.lore("check", "--all", file).stdout
    assert "Café rule" in told_by_hook(repo, file)
    assert "Café rule" in told_by_server(repo, shown)["why"]
    found = said(repo, readers(file) + WRITERS)
    assert f"{shown}:3" in found["check", "--base", "HEAD~3"]
    assert not any("no regular file" in text for text in found.values())
