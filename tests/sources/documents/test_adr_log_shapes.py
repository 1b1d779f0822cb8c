"""Logs whose headings group records, and whose entries replace one another."""

import pytest

from lore.sources.documents import adr_file, adrs
from lore.sources.documents.blocks import parse_document
from lore.sources.documents.document import Project

TABLE = "| ID | Decision | Why |\n|---|---|---|\n| D-1 | Use Redis | Fast |\n"


def passages(text, path="DECISIONS.md"):
    project = Project({path: text}, (), lambda _: text, {})
    return adrs.settle({path: adr_file.read(path, text)}, project)[path].passages


def in_force(text, path="DECISIONS.md"):
    return [passage.title for passage in passages(text, path) if not passage.ended]


def test_a_grouping_heading_gives_way_to_the_records_under_it():
    log = (
        "# Log\n\n## ADR-1: Record decisions\n\nStatus: Accepted\n\n## Sprint ADRs\n\n"
        "### ADR-2: Use Go\n\nStatus: Accepted\n\n### ADR-3: Use Rust\n\nStatus: Rejected\n"
    )
    assert in_force(log) == ["Record decisions", "Use Go"]
    assert in_force("# Log\n\n## Use Go\n\nWe use Go.\n\n## Sprint ADRs\n\nWe add more.\n") == [
        "Use Go"
    ]


@pytest.mark.parametrize(
    "cells",
    [
        "Reverses D-1: use Valkey | Licence",
        "Use Valkey (replaces #1) | Licence",
        "Use Valkey | D-1 is replaced.",
        "Use Valkey. Supersedes D-1. | Licence",
    ],
)
def test_a_later_row_ends_the_row_that_it_names(cells):
    old, new = passages(f"{TABLE}| D-2 | {cells} |\n")
    assert (old.ended, old.successor, new.ended) == ("superseded", "DECISIONS.md:4", None)


@pytest.mark.parametrize("why", ["See D-1.", "Partly corrects D-1.", "Corrects a slow start."])
def test_a_mention_or_a_partial_correction_ends_nothing(why):
    assert in_force(f"{TABLE}| D-2 | Use Go | {why} |\n") == ["Use Redis", "Use Go"]


def test_a_title_can_name_what_it_supersedes_in_words():
    titles = ["In-memory tokens", "Use Go", "Cookies (supersedes in-memory guidance)"]
    log = "".join(f"## {title}\n\nWe do so from now on.\n\n" for title in titles)
    assert in_force(log) == titles[1:]


def test_questions_and_wishes_are_no_decisions():
    for aside in ("Open questions, for later", "Ideas considered and rejected"):
        log = f"## 1. Use Go\n\nWe use Go.\n\n## 2. {aside}\n\nWe could use Rust.\n"
        assert in_force(log) == ["Use Go"]
    log = "## Fixes\n\n### 1. Use Go\n\nWe use Go.\n\n## With more time\n\n### 2. Rust\n\nTry it.\n"
    assert in_force(log) == ["Use Go"]


def test_statuses():
    text = "# Use Go\n\nStatus: Accepted\n\n## Context\n\n### Current State\n\n- It is slow.\n"
    assert in_force(text, "docs/adr/0001-go.md") == ["Use Go"]
    assert in_force("| # | 決定 | 狀態 |\n|---|---|---|\n| 1 | Go | 生效 |\n") == ["Go"]


def test_deeply_nested_front_matter_keeps_its_other_fields():
    for brackets in ("[" * 5000, "[" * 50 + "]" * 50):
        front = parse_document("a.md", f"---\nstatus: rejected\nx: {brackets}\n---\n")[0]
        assert front == {"status": "rejected", "x": brackets}


FIRST = "## ADR-1: Use Kafka\n\n**Status:** Accepted\n\n**Decision:** We use Kafka.\n\n"
SECOND = "## ADR-2: Use NATS\n\n**Status:** Accepted\n\n**Decision:** We use NATS.\n\n"


@pytest.mark.parametrize(
    "line",
    [
        "**Superseded:** 2024-07-01, by ADR-2",
        "**Update 2024-05-01:** Reversed. We moved on, see ADR-2.",
        "**Update:** We no longer do this.",
        "**Update (May 2024):** we dropped Kafka for NATS.",
        "**Status:** Deprecated",
        "**Status (2024-05-01):** Withdrawn",
        "**Withdrawn:** it cost too much.",
        "**Reverted** on 2024-05-01.",
        "**Replaced by:** ADR-2",
        "**Outcome:** Abandoned.",
        "**Note:** superseded by ADR-2.",
        "> ⚠️ OBSOLETE",
        "_No longer applies._",
        "- 2024-05-01: Rolled back after the outage.",
        "This decision was reversed in May.",
        "We have since abandoned this approach.",
        "→ Superseded by ADR-2",
        "### Update\n\nRetired, as nobody ran it.",
        "### Superseded\n\nSee ADR-2.",
        "### Consequences\n\nIt costs.\n\n**Status:** Superseded",
        "**Alternatives:** SQS.\n\n**Superseded:** by ADR-2",
        "### Alternatives\n\nSQS.\n\n**Update 2024-05-01:** Reversed.",
    ],
)
def test_a_later_line_ends_an_entry(line):
    assert in_force(f"{FIRST}{line}\n\n{SECOND}") == ["Use NATS"]


@pytest.mark.parametrize(
    "line",
    [
        "**Rejected:** SQS, which is slow.",
        "**Superseded by:** none",
        "**Alternatives:**\n- SQS: rejected.\n- Pulsar. Dropped.",
        "**Update 2024-05-01:** We now run three brokers.",
        "Deprecated topics are deleted after a week.",
        "**Superseded in part:** by ADR-2",
    ],
)
def test_a_line_about_something_else_ends_nothing(line):
    assert in_force(f"{FIRST}{line}\n\n{SECOND}") == ["Use Kafka", "Use NATS"]


@pytest.mark.parametrize(
    "words", ["We use Kafka.", "**Decision:** We use Kafka.", "ADR-1: Use Kafka", "Use Kafka"]
)
def test_a_stroke_ends_an_entry(words):
    for struck in (f"~~{words}~~", f"<del>{words}</del>"):
        assert in_force(FIRST.replace(words, struck) + SECOND) == ["Use NATS"]


@pytest.mark.parametrize(
    "line",
    [
        "This reverses ADR-1.",
        "ADR-1 is withdrawn.",
        "**Supersedes:** Use Kafka",
        "Supersedes the entry above.",
        "Corrects ADR-1.",
        "## ADR-1: Use Kafka (withdrawn)\n\nIt cost too much.",
        "## ADR-3: Revert ADR-1\n\nStatus: Accepted",
    ],
)
def test_a_later_entry_ends_an_earlier_one(line):
    found = in_force(f"{FIRST}{SECOND}{line}\n")
    assert "Use NATS" in found
    assert "Use Kafka" not in found


def test_a_log_that_is_a_list_is_read_by_item():
    log = (
        "# Decisions\n\n- 2024-01-01: ~~Use Redis now.~~\n- 2024-02-01: Use Valkey. It is free.\n"
        "- **2024-03-01: Use Grunt.** Superseded by Vite.\n\n## Proposed\n\n- Use Rust for it.\n"
    )
    assert [each.text for each in passages(log) if not each.ended] == ["Use Valkey. It is free."]


def test_marks_in_some_titles_do_not_put_the_other_entries_in_doubt():
    titles = ["D-1: Use Go 2 · LOCKED", "D-2: Use C · LOCKED", "D-3: Use D · OPEN", "D-4: Use Zig"]
    log = "".join(f"## {title}\n\nWe do so from now on.\n\n" for title in titles)
    assert in_force(log) == ["Use Go 2", "Use C", "Use Zig"]


def test_a_section_with_only_rejected_options_is_no_decision():
    table = "| Alternative | Why not |\n|-|-|\n| A public bucket for all | It leaks the data |\n"
    assert in_force(f"## Use Go\n\nWe use Go.\n\n## Storage\n\n{table}") == ["Use Go"]
