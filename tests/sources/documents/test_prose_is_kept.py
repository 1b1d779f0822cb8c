"""No passage is dropped for its wording, and one that is no rule stays out of the way."""

import random

import pytest

from lore.sources.documents import rule_files

LAYOUT = "".join(f"- `src/part{n}/` - part {n} of the service\n" for n in range(12))
RULE = "Never call `connect` inside a handler."
NOTES = f"# Notes\n\n## Layout\n\n{LAYOUT}\n## Handlers\n\n- {RULE}\n"


def start(repo, files):
    repo.commit({"src/api.py": "x = 1\n", **files}, "Start")


def test_prose_waits_for_all_and_does_not_crowd_out_a_rule(repo):
    start(repo, {"AGENTS.md": NOTES})
    told = repo.lore("brief", "src/api.py").stdout
    assert RULE in told
    assert "of the service" not in told
    everything = repo.lore("brief", "src/api.py", "--all").stdout
    assert "part 3 of the service [AGENTS.md:8, probably not a rule]" in everything
    assert "part 7 of the service" in repo.lore("query", "part7").stdout


def test_doctor_and_review_count_only_the_rules(repo):
    start(repo, {})
    repo.commit({"AGENTS.md": NOTES}, "Add notes")
    assert "AGENTS.md: 1 rule" in repo.lore("doctor").stdout
    reviewed = repo.lore("review", "HEAD~1").stdout
    assert "inside a handler" in reviewed
    assert "of the service" not in reviewed


@pytest.mark.parametrize("bullet", ["- ", ""])
@pytest.mark.parametrize(
    "rules",
    [
        ["Paginate every list endpoint.", "Money is integer cents.", "Tabs, not spaces."],
        ["Geldbeträge werden in Cent gespeichert.", "Не логируйте токены.", "金額は整数で扱う。"],
    ],
)
def test_a_short_file_is_told_in_any_language(repo, bullet, rules):
    start(repo, {"AGENTS.md": "".join(f"{bullet}{rule}\n\n" for rule in rules)})
    told = repo.lore("brief", "src/api.py").stdout
    assert [rule for rule in rules if rule in told] == rules


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_document_is_read_in_the_usual_encodings(repo, encoding):
    start(repo, {})
    (repo.path / "AGENTS.md").write_bytes("- Never log a café’s token.\r\n".encode(encoding))
    assert "Never log a café’s token. [AGENTS.md:1]" in repo.lore("brief", "src/api.py").stdout


def test_every_item_and_paragraph_is_in_some_passage():
    shapes = ["- {}", "  - {}:", "1. {}", "\n{}.\n", "\nSee this. Use {}:\n", "\n> {}\n"]
    shapes += ["\nYou must have {}:\n", "- Thanks. Ask the user about {}", "\n## Setup\n{}.\n"]
    chance = random.Random(2)
    for _ in range(100):
        names = [f"thing{n:02}" for n in range(12)]
        lines = [chance.choice(shapes).format(name) for name in names]
        lines.insert(chance.randrange(12), "\n```\ncode\n```\n")
        reading = rule_files.read("CONTRIBUTING.md", "\n".join(lines))
        stated = " ".join(text for _, text, *_ in reading["passages"])
        assert [name for name in names if name in stated] == names
