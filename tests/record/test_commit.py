"""`commit`: what is written is what is read, and a refusal changes nothing."""

import json
import os
import re
from pathlib import Path

import pexpect
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import LORE, full, record

from lore import LoreError, Project
from lore.sources.records.message import read_message

PIECES = ["\n", "\n\n", "\\n", "\r", "\u2028", "\x1b", "\0", "\u202e", "\u00a0", "\u200d", "# "]
PIECES += ["---", "```", ". ", " | ", "Supersedes: 0000000a", "Constraint: x", "Note: y", "- "]
WORDS = st.text(st.characters(categories=("L", "M", "N", "P", "S")), min_size=1, max_size=8)
TEXTS = st.lists(st.one_of(WORDS, st.sampled_from(PIECES)), max_size=3).map("".join)
VALUES = st.one_of(WORDS, st.tuples(WORDS, TEXTS).map("".join), TEXTS)
KEYS = st.sampled_from(["Constraint", "Rejected", "Directive", "Tested", "Ticket"])


def message(repo):
    return repo.git("log", "-1", "--format=%B")


def trailers(repo):
    """As git reads them, less the id."""
    first, *rest = repo.git("interpret-trailers", "--parse", stdin=message(repo) + "\n").split("\n")
    assert re.fullmatch("Lore-id: [0-9a-f]{8}", first)
    return rest


def refused(repo, *args, **options):
    before = repo.head, repo.git("write-tree")
    result = repo.lore("commit", *args, **options)
    assert result.returncode == 1, result.stdout + result.stderr
    assert (repo.head, repo.git("write-tree")) == before
    return result.stderr


@pytest.fixture
def staged(repo):
    repo.commit("old.py", record("a", "Constraint: One", "Constraint: Two"))
    repo.stage("src/new.py")
    return repo


def test_any_input_reads_back_the_same_or_changes_nothing(staged):
    project, outcomes = Project.open(staged.path), []

    @settings(max_examples=80)
    @given(VALUES, TEXTS, st.dictionaries(KEYS, VALUES, max_size=2))
    @example("修正する", "می\u200cخواهم\n\n# Title", {"Constraint": "שלום 👩\u200d💻"})
    @example("Fix", "", {"Constraint": "x\nSupersedes: 0000000a"})
    @example("Fix", "", {"Constraint": "x\\nSupersedes: 0000000a"})
    @example("Fix", "Supersedes: 0000000a", {})
    @example("Fix", "a\n---\nb", {"Tested": "x"})
    @example("Fix", "", {"Tested": "\ud800"})
    def check(intent, body, values):
        staged.stage("src/new.py")
        before = staged.head, staged.git("write-tree")
        try:
            done = project.commit(intent, body=body, trailers=values)
        except LoreError:
            outcomes.append(False)
            assert (staged.head, staged.git("write-tree")) == before
            return
        outcomes.append(True)
        expected = sorted(f"{key}: {' '.join(value.split())}" for key, value in values.items())
        assert sorted(trailers(staged)) == expected
        (read,) = read_message(message(staged)).records
        assert (read.intent.split(), read.body.split()) == (intent.split(), body.split())
        assert sorted(f"{key}: {value}" for key, value, _ in read.trailers) == sorted(
            [*expected, f"Lore-id: {done.lore_id}"]
        )

    check()
    assert min(outcomes.count(True), outcomes.count(False)) > 15
    assert staged.statuses()["a"] == "active"


def test_flags(staged):
    flags = "--intent Why --body P1 --body P2 --constraint A B --constraint C --scope-risk Wide"
    staged.out(
        "commit", *flags.split(), "--trailer", "Ticket=X=1", "--applies-to", "new.py", cwd="src"
    )
    assert message(staged).startswith("Why\n\nP1\n\nP2\n\nLore-id")
    assert trailers(staged) == [
        *(f"Constraint: {each}" for each in "ABC"),
        *("Scope-risk: wide", "Applies-to: src/new.py", "Ticket: X=1"),
    ]
    assert staged.lore("commit", "--intent", "Nothing staged").returncode == 3
    assert (
        "no file"
        in staged.lore("commit", "-m", "Note", "--constraint", "R", "--allow-empty").stderr
    )


@pytest.mark.parametrize("source", [(), ("--file", "in.json")])
def test_json(staged, source):
    values = {"Constraint": ["A", "B"], "Tested": "C", "Confidence": "high", "Ticket": "X-1"}
    text = json.dumps({"intent": "Why", "body": None, "trailers": values})
    staged.write("in.json", "\ufeff" + text)
    done = staged.json("commit", *source, stdin="" if source else text)
    assert done["hash"] == staged.head
    expected = ["Constraint: A", "Constraint: B", "Confidence: high", "Tested: C", "Ticket: X-1"]
    assert sorted(trailers(staged)) == sorted(expected)


def test_nothing_given_is_dropped(staged):
    for text, named in {
        "[]": "object",
        '{"intent": "x"': "JSON",
        '{"body": "x"}': "intent",
        '{"intent": "x", "Constraint": "y"}': "Constraint",
        '{"intent": "x", "trailers": {"Tested": [1]}}': "Tested",
        '{"intent": "x", "trailers": {"Tested": "a", "Tested": "b"}}': "twice",
        '{"intent": "x", "trailers": {"Confidence": ["low", "high"]}}': "one value",
    }.items():
        assert named in refused(staged, stdin=text)
    assert "both" in refused(staged, "--tested", "y", stdin='{"intent": "x"}')
    assert "absent.json" in refused(staged, "--file", "absent.json")
    assert "terminal" in refused(staged, "-i")


def test_references(staged):
    assert full("a") in refused(staged, "--intent", "x", "--supersedes", full("b"))
    assert "has 2 lines" in refused(staged, "--intent", "x", "--retires", full("a") + ".3")
    staged.out("commit", "--intent", "x", "--supersedes", staged.head, "--related", "#12")
    assert trailers(staged) == [f"Supersedes: {full('a')}", "Related: #12"]
    staged.out("commit", "--amend", "--depends-on", full("b"), "--no-verify-refs")


def test_amend_keeps_what_is_not_given(staged):
    staged.commit([], record("b", "Constraint: Old", "Tested: Unit", "Ticket: X-1"))
    staged.out("commit", "--amend", "--constraint", "New", "--body", "More")
    text = message(staged)
    assert text.startswith(f"Decide b\n\nMore\n\nLore-id: {full('b')}\n")
    assert trailers(staged) == ["Constraint: New", "Tested: Unit", "Ticket: X-1"]
    staged.stage("more.py")
    refused(staged, "--amend", "--no-edit", "--intent", "x")
    refused(staged, "--amend", "--supersedes", full("b"))
    staged.out("commit", "--amend", "--no-edit")
    assert (message(staged), staged.git("status", "--porcelain")) == (text, "")


def test_amend_writes_out_a_derived_id(staged):
    staged.commit([], "Why\n\nConstraint: Loose\n\nTested: Unit")
    before = staged.ids("log")
    staged.out("commit", "--amend", "--intent", "Reworded")
    assert staged.ids("log") == before
    assert trailers(staged) == ["Constraint: Loose", "Tested: Unit"]


def test_amend_makes_a_record_of_a_plain_commit_or_a_revert(staged):
    staged.commit([], "Plain\n\nSome words.\n\nSigned-off-by: Dev <dev@example.com>")
    staged.out("commit", "--amend", "--constraint", "New")
    assert message(staged).startswith("Plain\n\nSome words.\n\nLore-id")
    assert trailers(staged) == ["Signed-off-by: Dev <dev@example.com>", "Constraint: New"]
    staged.revert("HEAD~1")
    staged.out("commit", "--amend", "--rejected", "That | it broke")
    assert staged.statuses()["a"] == "reverted"


def test_the_message_is_saved_when_a_hook_refuses(staged):
    staged.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed\nexit 1\n")
    (staged.path / ".git/hooks/pre-commit").chmod(0o755)
    result = staged.lore("commit", "--intent", "Keep me")
    assert result.returncode and "lint failed" in result.stderr
    assert Path(re.search(r"saved in (.+)", result.stderr)[1]).read_text().startswith("Keep me")


def converse(repo, *exchanges):
    # This terminal never reports its cursor, which each prompt would wait a second for.
    env = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1"}
    terminal = pexpect.spawn(
        LORE, ["commit", "-i"], cwd=repo.path, env=env, encoding="utf-8", dimensions=(40, 160)
    )
    for expected, keys in exchanges:
        terminal.expect_exact(expected)
        terminal.send(keys)
    assert "Traceback" not in terminal.read()
    terminal.close()
    return terminal.exitstatus


def test_guided_prompts(staged):
    status = converse(
        staged,
        *[("Intent,", "\r"), ("is empty", "Réessayer\r"), ("Body,", "\r")],
        *[("Constraint,", "Ten a second\r"), ("Another Constraint", "\r")],
        *[("Rejected,", "A timer\r"), ("Why not?", "it races\r"), ("Another Rejected", "\r")],
        *[(key, "\r") for key in ("Directive,", "Tested,", "Not-tested,", "Supersedes,")],
        *[("Confidence:", "\x1b[B\r"), ("Scope-risk:", "\r"), ("Reversibility:", "\r")],
        ("Commit this?", "\r"),
    )
    assert status == 0
    assert message(staged).startswith("Réessayer\n")
    expected = ["Constraint: Ten a second", "Rejected: A timer | it races", "Confidence: high"]
    assert trailers(staged) == expected


@pytest.mark.parametrize("key", ["\x03", "\x04"], ids=["ctrl-c", "ctrl-d"])
def test_leaving_the_prompts_writes_nothing(staged, key):
    before = staged.head, staged.git("write-tree")
    assert converse(staged, ("Intent,", "Why\r"), ("Body,", key)) == 130
    assert (staged.head, staged.git("write-tree")) == before


def test_amending_with_an_empty_list_removes_the_key(repo):
    repo.stage("a.py")
    repo.out("commit", "--intent", "Why", "--constraint", "keep", "--directive", "drop")
    repo.out("commit", "--amend", stdin='{"trailers": {"Directive": []}}')
    assert [item["text"] for item in repo.json("brief", "a.py")["items"]] == ["keep"]
    assert "new numbers" in repo.lore("commit", "--amend", "--constraint", "new", "keep").stderr


def test_a_misspelled_key_is_pointed_out(repo):
    repo.stage("a.py")
    result = repo.lore("commit", stdin='{"intent": "Why", "trailers": {"constraints": ["x"]}}')
    assert "did you mean Constraint?" in result.stderr


def test_a_pattern_may_begin_with_the_letters_of_the_root(staged):
    """In a checkout at /app, `/apps/web` is a pattern from the root."""
    pattern = f"{staged.path.resolve()}s/web"
    staged.out("commit", "-m", "Why", "--applies-to", pattern)
    assert trailers(staged) == [f"Applies-to: {pattern}"]
