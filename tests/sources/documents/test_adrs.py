"""Which ADRs are found, which are in force, and what is quoted from them."""

import json
import random

import pytest

from lore.sources.documents import adr_file, adr_places, adrs
from lore.sources.documents.document import Project

OLD, NEW = "docs/adr/0001-cache.md", "docs/adr/0002-store.md"
BODY = "\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe keep sessions in Memcached.\n"
ACCEPTED = "## Status\n\nAccepted"


def record(head, body=BODY, title="1. Session cache"):
    return f"# {title}\n\n{head}{body}"


def settle(files):
    project = Project(files, (), lambda path: files.get(path, ""), {})
    readings = {path: adr_file.read(path, files[path]) for path in adr_places.find(project)}
    for path in set(adr_places.find_proposals(project)) - readings.keys():
        readings[path] = adr_file.read(path, files[path], is_proposal=True)
    return adrs.settle(json.loads(json.dumps(readings)), project)


def verdict(text, path=OLD, newer=ACCEPTED, others=None):
    files = {path: text, NEW: record(newer, title="2. Session store"), **(others or {})}
    document = settle(files)[path]
    if not document.passages:
        return "unclear" if document.problems else "nothing"
    (passage,) = document.passages
    return passage.ended or ("noted" if passage.note else "in force")


LAYOUTS = [
    "## Status\n\n{}",
    "## 1. 🚦 **Status:**\n\n**{}** on 3 May 2024",
    "STATUS\n------\n{}",
    "## Status: {}",
    "**Status:**\n{}",
    "**Status**\n\n{}",
    "_Status_: `{}`",
    "- Date: 2024-05-02\n- Status: ✅ {}\n- Deciders: the team",
    "**Date:** 2024-05-02 | **Status:** {} | **Review:** 2025-05-02",
    "| Status | Date |\n|-|-|\n| {} | 2024-05-02 |",
    "| Date | Status |\n|-|-|\n| 2024-05-02 | {} |",
    "| Status | {} |\n|-|-|\n| Date | 2024-05-02 |",
    "| | |\n|-|-|\n| **Status** | {} |\n| Superseded by: | N/A |",
    "![status](https://img.shields.io/badge/status-{}-green)",
    "<table><tr><th>Status</th><td>{}</td></tr></table>",
    "## Status\n\n- [ ] Proposed\n- [x] {}\n- [ ] Deprecated",
    "## Status\n\n~~Proposed~~ {}",
    "## Status\n\n- 2024-03-01: {}\n- 2023-01-01: Withdrawn\n- 2022-01-01: Accepted",
    "## Status\n\n| Date | Status |\n|-|-|\n| 2022-01-01 | Deprecated |\n| 2024-01-01 | {} |",
    "## Status\n\nProposed → {}",
    "> **Status**: {}",
    "## Status\n\n<!-- Proposed, Accepted or Deprecated -->\n{}",
    "## Metadata\n\n* Status: {}",
    "Status: {}\n\n## Options\n\n### Redis\n\nStatus: Deprecated",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_status_is_read_in_any_layout_and_spelling(layout):
    for word, expected in (("Accepted", "in force"), ("Rejected", "rejected")):
        text = record(layout.format(word))
        assert verdict(text) == expected
        assert verdict(text.replace("\n", "\r\n")) == expected
        assert verdict(record(layout.format(word.upper()))) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("## Status\nAccepted\nRolled out when the deprecated form was removed.", "in force"),
        ("Status: Accepted, pending implementation", "in force"),
        ("Status: Accepted (replaces the deprecated login form)", "in force"),
        ("Status: Accepted\nSuperseded by: —", "in force"),
        ("## Status\nAccepted\n\nSuperseded by: none", "in force"),
        ("Status: Accepted, partially superseded by ADR-0002", "noted"),
        ("## Status\nPartially superseded by [ADR\n2](0002-store.md)", "noted"),
        ("> The retry section is superseded by ADR 2.\n\n" + ACCEPTED, "noted"),
        ("Status: Accepted, later superseded by ADR 2", "superseded"),
        ("Status: Accepted but now obsolete", "deprecated"),
        ("Status: Superseded by ADR 2, which is partially implemented", "superseded"),
        ("## Status\nAccepted\n\nSuperceded by [2. Store](0002-store.md)", "superseded"),
        ("## Status\nAccepted\n\nThis decision no longer applies.", "deprecated"),
        ("## Status\nAccepted\n\nThis ADR is no longer in force.", "deprecated"),
        ("## Status\nAccepted\n\nUpdate (May 2024): reverted, see ADR 2.", "withdrawn"),
        (ACCEPTED + "\n\n## Superseded by\n\n[ADR 2](0002-store.md)", "superseded"),
        (ACCEPTED + "\n\n## Links\n\n- Superseded by [ADR 2](0002-store.md)", "superseded"),
        ("> ⚠️ **DEPRECATED**: see ADR 2.\n\n" + ACCEPTED, "deprecated"),
        ('!!! warning "Superseded"\n    See ADR 2.\n\n' + ACCEPTED, "superseded"),
        (":::caution\nThis ADR is obsolete.\n:::\n\n" + ACCEPTED, "deprecated"),
        ("> **Update 2024-05-02:** Replaced by ADR 2.\n\n" + ACCEPTED, "superseded"),
        ("> Kept for history, superseded by ADR 2.\n\n" + ACCEPTED, "superseded"),
        ("> Do not follow this any more.\n\n" + ACCEPTED, "unclear"),
        ("> We no longer use Memcached, see ADR 2.\n\n" + ACCEPTED, "unclear"),
        ("Status: ~~Accepted~~ Mothballed", "withdrawn"),
        ("Status: **Superseded** by ADR 2", "superseded"),
        ("Status: Accepted\nDeprecated: 2024-05-02", "deprecated"),
        ("Status: Accepted\nDeprecated: no", "in force"),
        ("Status: Accepted\nSuperseded by: N.A.", "in force"),
        ("Status: Proposed\nSupersedes: This proposal replaces the paper.", "proposed"),
        (ACCEPTED + "\n\n## Links\n\n- [ADR 9](0009-a.md) — superseded: loops", "in force"),
        (ACCEPTED + "\n\n## Tools\n\nStructopt:\n\n- ❌ Deprecated", "in force"),
        ("Status: Accepted\n\n*No longer in effect.*", "deprecated"),
        ("## Status\nAccepted\n\nADR-2 supersedes this decision.", "superseded"),
        ("## Status\nAccepted\n\nThis was later reversed.", "withdrawn"),
        ("## Status\nAccepted\n\nThe team has since abandoned this approach.", "withdrawn"),
        ("## Status\nAccepted in 2021 and superseded in 2023.", "superseded"),
        ("## Status\nRejected (2023-01-10), Accepted (2024-03-18)", "in force"),
        ("## Status\n- Accepted, March 2024\n- Rejected, January 2023", "in force"),
        ("## Status\nAccepted\n\nRejected alternatives are listed below.", "in force"),
        ("## Status\nAccepted (Redis was rejected)", "in force"),
        ("## Status\nTo be accepted", "unclear"),
        ("## Status\n\n### Superseded\n", "superseded"),
        ("## Status\n\nWe are yet to agree.\n\nDone: the trial.", "unclear"),
        ("<div class='warning'>This ADR was <b>withdrawn</b>.</div>\n\n" + ACCEPTED, "withdrawn"),
        ("Status: ~~Accepted~~", "withdrawn"),
        ("Status: Not accepted", "rejected"),
        ("Status: Proposed (accepted once the trial ends)", "proposed"),
        ("Status: Proposed; approved by security", "proposed"),
        ("Status: On hold", "proposed"),
        ("Status: Proposed | Accepted | Deprecated", "unclear"),
        ("Status: Simmering", "unclear"),
        ("## Status\n- 2022-01-01: Accepted\n- 2024-01-01: Mothballed", "unclear"),
        ("Status: Proposed\n\n" + ACCEPTED, "unclear"),
        ("", "unclear"),
        ("## Statut\nRemplacée par ADR 2", "superseded"),
        ("## Status\nDurch ADR 2 ersetzt", "superseded"),
        ("## Estado\nAceptada", "in force"),
        ("## Статус\nОтклонено", "rejected"),
        ("## ステータス\n承認済み", "in force"),
        ("## ステータス\n承認済み（ADR-2 により廃止）", "deprecated"),
        ("状态：已被 ADR-2 取代", "superseded"),
        ("## 상태\n승인됨", "in force"),
    ],
)
def test_what_a_record_says_of_itself(head, expected):
    assert verdict(record(head)) == expected


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Accepted\n\nSupersedes ADR-0007 and ADR-0001", "superseded"),
        ("Accepted, replaces [the cache](./0001-cache.md)", "superseded"),
        ("Accepted\n\nSupersedes:\n\n- ADR-9\n- ADR-1", "superseded"),
        ("Accepted\n\n**Supersedes:** 7, 1", "superseded"),
        ("Accepted\n\nSupersedes: Session cache", "superseded"),
        ("Accepted\n\nSupersedes ADR-1 (Memcached for sessions)", "superseded"),
        ("Accepted\n\nSupersedes ADR-1: Memcached for sessions", "superseded"),
        ("Accepted\n\n## Notes\n\nThis decision supersedes 0001-cache.md.", "superseded"),
        ("Accepted\n\nSupersedes ADR-1 in part.", "noted"),
        ("Accepted\n\nSupersedes section 3 of ADR-1.", "noted"),
        ("Accepted\n\nSupersedes ADR-1 (the lifetime only).", "noted"),
        ("Accepted\n\nAmends ADR-1.", "noted"),
        ("Accepted\n\nSupersedes: ADR-1 decision 4", "noted"),
        ("Accepted\n\nSupersedes: ADR-7 decision 1", "in force"),
        ("Accepted\n\nSupersedes ADR-7, see also ADR-1.", "in force"),
        ("Accepted\n\nThis does not supersede ADR-1.", "in force"),
        ("Accepted\n\nSupersedes [ADR 1](../../other/adr/0001-cache.md)", "in force"),
        ("Proposed\n\nSupersedes ADR-1", "in force"),
        ("Rejected\n\nSupersedes ADR-1", "in force"),
        ("Deprecated\n\nSupersedes ADR-1", "superseded"),
        ("Simmering\n\nSupersedes ADR-1", "unclear"),
    ],
)
def test_what_another_record_says(claim, expected):
    assert verdict(record(ACCEPTED), newer=f"## Status\n\n{claim}") == expected


def test_numbers_do_not_reach_into_another_log():
    path = "services/billing/docs/adr/0001-cache.md"
    newer = record(ACCEPTED + "\n\nSupersedes ADR-1")
    found = settle({path: record(ACCEPTED), OLD: record(ACCEPTED), NEW: newer})
    assert found[OLD].passages[0].successor == f"{NEW}:1"
    assert found[path].passages[0].ended is None
    assert found[path].passages[0].paths == ("/services/billing/",)


def test_titles_places_front_matter_and_indexes_can_end_a_record():
    for title in ("[SUPERSEDED] 1. Cache", "1. Cache (deprecated)", "~~1. Cache~~"):
        assert verdict(record(ACCEPTED, title=title)) not in ("in force", "noted"), title
    for title in ("1. Remove deprecated calls", "Draft orders", "1. Storage: archived orders"):
        assert verdict(record(ACCEPTED, title=title)) == "in force"
    for name in ("Archive/0001-a.md", "drafts/0001-a.md", "0001-a.superseded.md"):
        assert verdict(record(ACCEPTED), f"docs/adr/{name}") not in ("in force", "noted"), name
    for front in ("Status: 'Superseded'", "superseded_by: [2]", "supersededBy: ADR-2"):
        assert verdict(f"---\n{front}\n---\n" + record("")) == "superseded"
    assert verdict('+++\nstatus = "superseded"\n+++\n' + record("")) == "superseded"
    assert verdict("---\nstatus: accepted\nsuperseded_by: null\n---\n" + record("")) == "in force"
    index = {"docs/adr/README.md": "| ADR | Status |\n|-|-|\n| [1](0001-cache.md) | Deprecated |"}
    assert verdict(record(ACCEPTED), others=index) == "deprecated"


def test_other_markups():
    rst = "Cache\n=====\n\n:Status: {}\n\nDecision\n--------\n\nWe cache.\n"
    adoc = "= Cache\n\n|===\n|Status\n|{}\n|===\n\n== Decision\n\nWe cache.\n"
    for text, path in ((rst, "doc/adr/1-a.rst"), (adoc, "doc/adr/1-a.adoc")):
        assert verdict(text.format("Accepted"), path) == "in force"
        assert verdict(text.format("Retired"), path) == "deprecated"


def test_where_records_are_found():
    wanted = ["Docs/ADRs/a.MD", "x/ADR-004-a.md", "DECISIONS.md", "notes/why/0001-a.md"]
    unwanted = ["vendor/x/adr/1-a.md", "tests/adr/1-a.md", "docs/adr/0000-template.md", "a.md"]
    wanted += ["docs/adr/0005-email-template.md", "docs/adr/tests/0006-a.md"]
    files = dict.fromkeys(wanted + unwanted, "") | {".adr-dir": "notes/why\r\n"}
    assert set(settle(files)) == set(wanted)


def test_a_repository_of_records_sorted_by_topic():
    path, template = "security/001-isolation.md", {"templates/adr-template.md": ""}
    assert verdict(record(ACCEPTED), path, others=template) == "in force"
    assert verdict(record(""), path, others=template) == "nothing"


def test_a_log_in_one_file():
    log = (
        "# Decisions\n\n## ADR-1: Memcached\n\nStatus: Accepted\n\nWe cache in Memcached.\n\n"
        "## ADR-2: Store\n\n**Status:** Accepted\n**Supersedes:** ADR-1\n"
        "**Decision:** We use Valkey.\n**Why:** It persists.\n"
    )
    old, new = settle({"DECISIONS.md": log})["DECISIONS.md"].passages
    assert (old.line, old.ended) == (3, "superseded")
    assert (new.line, new.ended, new.text) == (9, None, "Store. We use Valkey.")


def test_a_log_without_statuses_is_in_force():
    assert verdict(record(""), newer="") == "in force"
    assert verdict(record("", BODY.replace("Decision", "Decision Outcome"))) == "in force"


@pytest.mark.parametrize(
    ("section", "quoted"),
    [
        ("> Note: measured once.\n\nWe use [Valkey](https://x.test).", ". We use Valkey."),
        ("We agreed:\n\n- Sign them\n- Rotate keys", ". We agreed: Sign them; Rotate keys"),
        ("Keep `__init__.py` and `a/**`.", ". Keep `__init__.py` and `a/**`."),
        ("We met twice.\n\nWe use Valkey.", ". We met twice. We use Valkey."),
        ("We agreed:\n\n> Sign them.", ". We agreed: Sign them."),
        ("### Store\n\nValkey.\n\n### Consequences\n\nIt costs.", ". Store: Valkey."),
        ("Use:\n\n| A | B |\n|-|-|\n| **Reads** | Valkey |", ". Use: Reads: Valkey"),
        ("Run:\n\n```\nmake store\n```", ". Run: `make store`"),
        ("We use it " + "and more " * 80 + "too.", ". We use it " + "and more " * 80 + "too."),
        ("We use it. Then:\n\n- " + "more " * 200, ". We use it. …"),
    ],
)
def test_a_decision_is_quoted_in_whole_sentences(section, quoted):
    (passage,) = settle({OLD: record(ACCEPTED, f"\n\n## Decision\n\n{section}")})[OLD].passages
    assert passage.text == "Session cache" + quoted


def test_any_mix_of_markup_is_read_and_a_withdrawn_record_stays_withdrawn():
    rng = random.Random(15)
    pieces = [*"[]()|*`~#>:-\n\n ", "Status", "Accepted", "ADR-1", "Supersedes ", "|-|-|\n", "2024"]
    for _ in range(150):
        noise = "".join(rng.choices(pieces, k=40))
        assert verdict(record("Status: Rejected") + "\n" + noise) not in ("in force", "noted")
        settle({"DECISIONS.md": noise, "adr/README.md": noise, "adr/1-a.adoc": noise})


def test_a_record_with_its_own_folder_speaks_for_its_attachments():
    main = "adr/0003-cache/README.md"
    found = settle({main: record("Status: Rejected"), "adr/0003-cache/notes.md": record("")})
    assert list(found) == [main]
    assert found[main].passages[0].ended == "rejected"


def test_a_log_that_cannot_be_split_is_reported():
    assert verdict("# Decisions\n\nWe like Valkey.\n", "DECISIONS.md") == "unclear"


def served(files):
    return [p.text for d in settle(files).values() for p in d.passages if not p.ended]


def test_an_index_with_a_section_for_each_file_never_puts_one_in_force():
    index = "# ADRs\n\nStatus: see below\n\n## ADR-1: Cache [{}]\n\nA.\n\n## ADR-2: Store\n\nB.\n"
    for own, listed in (("Proposed", "Accepted"), ("Accepted", "Superseded")):
        files = {OLD: record(f"Status: {own}"), NEW: record(ACCEPTED, title="2. Store")}
        found = served(files | {"docs/adr/README.md": index.format(listed)})
        assert found == ["Store. We keep sessions in Memcached."]


def test_a_log_of_tables_under_headings_is_read_by_row():
    table = "| Date | Decision | Why |\n|-|-|-|\n"
    log = (
        f"# Log\n\n## Storage\n\n{table}| 2026-01-02 | Keep one file | Simple |\n"
        "| 2026-01-03 | Write by rename | Safe |\n\n"
        f"## Rejected\n\n### Caches\n\n{table}| 2026-01-04 | Add Redis | Fast |\n\n"
        "## Open / later work\n\nCookies are not read yet.\n"
    )
    assert served({"DECISIONS.md": log}) == ["Keep one file. Simple.", "Write by rename. Safe."]


def test_numbered_entries_with_a_title_below_or_no_text():
    log = "# Log\n\n## D-001\n\n### Use podman\n\n## D-002: Three packages\n"
    log = log.replace("podman\n", "podman\n\nIt needs no daemon.\n")
    assert served({"DECISIONS.md": log}) == ["Use podman. It needs no daemon.", "Three packages"]


def test_a_heading_over_rejected_options_does_not_reject_the_record():
    options = "\n\n## Links\n\nNone.\n\n## Alternatives Considered and Rejected\n\nRedis.\n"
    assert verdict(record(ACCEPTED, BODY + options)) == "in force"


def test_a_plainly_numbered_entry_is_a_decision_unless_it_asks_questions():
    table = "| A | B |\n|-|-|\n| x | y |\n"
    log = f"# Log\n\n## 1. Flat files, not OData\n\n{table}\n## 2. Questions to ask\n\n{table}"
    assert served({"DECISIONS.md": log}) == ["Flat files, not OData. x: y"]


@pytest.mark.parametrize(
    "options",
    [
        "## Options\n\n- A. Memcached\n- B. Valkey on disk",
        "## Options\n\n- Memcached\n- Valkey on disk",
        "## Option A: Memcached\n\nFast.\n\n## Option B: Valkey on disk\n\nSafe.",
        "## Options\n\n### Option A\n\nMemcached\n\n### Option B\n\nValkey on disk",
        "**Options:** A) Memcached; B) Valkey on disk",
    ],
)
def test_a_decision_that_names_an_option_gets_its_text(options):
    text = record(ACCEPTED, f"\n\n{options}\n\n## Decision\n\nOption B.\n")
    assert served({OLD: text}) == ["Session cache. Option B. Option B: Valkey on disk"]


def test_in_an_unknown_language_the_parts_are_found_by_their_places():
    body = "## Háttér\n\nA rendszer túl lassú lett.\n\n## Döntés\n\nMostantól Valkey kell.\n\n"
    body += "## Hatások\n\nTöbb memória kell hozzá.\n"
    for head in ("", "Status: Accepted\n\n", "## Állapot\n\nAccepted\n\n"):
        assert served({OLD: record(head, body)}) == ["Session cache. Mostantól Valkey kell."]
    for head in ("## Állapot\n\nElutasítva\n\n", "Állapot: Elutasítva\n\n"):
        assert "Elutasítva" in settle({OLD: record(head, body)})[OLD].problems[0]


def test_proposals_are_served_under_their_own_names():
    rfc = "# Meta\n- Name: {}\n- Status: {}\n\n# Summary\n\nWe sign.\n\n# Motivation\n\nSafety.\n"
    pep = "PEP: 8\nTitle: Style\nStatus: Active\n\nAbstract\n========\n\nUse ``spaces``.\n"
    files = {"proposals/rfc-1.md": rfc.format("Signing", "Approved"), "peps/pep-0008.rst": pep}
    files |= {"text/0002-b.md": rfc.format("Mirrors", "Draft"), "text/0003-c.md": record("")}
    assert sorted(served(files)) == ["Signing. We sign.", "Style. Use `spaces`."]


def test_links_and_strokes_of_other_markups_end_a_record():
    rst = "=====\nStore\n=====\n\nStatus\n======\n\nAccepted\n\nSupersedes :doc:`0001-cache`\n"
    adoc = "= Store\n\nStatus:: Accepted\n\nSupersedes xref:0001-cache.md[the cache].\n"
    for name, text in (("0002-store.rst", rst), ("0002-store.adoc", adoc)):
        found = settle({OLD: record(ACCEPTED), f"docs/adr/{name}": text})
        assert found[OLD].passages[0].successor.startswith(f"docs/adr/{name}:")
    assert verdict("= A\n\nStatus: [line-through]#Accepted#\n", "adr/1-a.adoc") == "withdrawn"


@pytest.mark.parametrize(
    "head",
    [
        "Status: Angenommen\n\n> Hinweis: Diese Entscheidung gilt nicht mehr.",
        "## Statut\n\nAccepté, puis abandonné en 2024",
        "Estado: Aceptado\n\n> Esta decisión ya no está vigente.",
    ],
)
def test_a_later_status_in_another_language_ends_a_record(head):
    assert verdict(record(head)) in ("deprecated", "withdrawn")


def test_a_cross_before_its_title_ends_a_record():
    log = "# Log\n\n## D7: Use Go\nWe do.\n\n## ❌ D8: Use Moment\nWe do.\n"
    found = settle({"DECISIONS.md": log})["DECISIONS.md"].passages
    assert [each.ended for each in found] == [None, "withdrawn"]


def test_each_option_that_a_decision_names_is_quoted():
    body = "\n\n## Options\n### Option A\nUse JWT.\n### Option B\nUse cookies.\n## Decision\n"
    text = record(ACCEPTED, body + "We reject Option A and choose Option B.")
    (passage,) = settle({OLD: text})[OLD].passages
    assert passage.text.endswith("Option A: Use JWT. Option B: Use cookies.")


def test_doctor_all_names_the_records_that_are_not_in_force(repo):
    repo.commit({OLD: record("Status: Rejected")}, "Start")
    assert f"{OLD}:1 is not in force (rejected)" in repo.out("doctor", "--all")
    assert "is not in force" not in repo.out("doctor")
