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
        "Corrects D-1: use Valkey | Licence",
        "Use Valkey (replaces #1) | Licence",
        "Use Valkey | Correction of row 1.",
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
        front = parse_document("a.md", f"---\nstatus: rejected\nx: {brackets}\n---\n").front
        assert front == {"status": "rejected", "x": brackets}
