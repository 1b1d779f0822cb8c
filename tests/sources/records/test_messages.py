"""Every shape in which people write trailers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore.sources.records.message import read_message
from lore.sources.records.vocabulary import may_hold_memory

RULE = "Constraint: Uploads stay under 5 MB"
TURNED_DOWN = "Rejected: Chunked upload | the proxy buffers it"
RISK = "Scope-risk: narrow"
BLOCK = f"{RULE}\n{TURNED_DOWN}\n{RISK}"


def read(message):
    records = read_message(message).records
    assert may_hold_memory(message) or not records
    return [(r.intent, [f"{key}: {value}" for key, value, _ in r.trailers]) for r in records]


@pytest.mark.parametrize(
    "message",
    [
        f"Cap uploads\n\n{BLOCK}\n",
        f"Cap uploads\n{BLOCK}",
        f"\ufeffCap uploads\n\n{BLOCK}",
        f"Cap uploads\n\n{BLOCK}\n".replace("\n", "\r\n"),
        f"Cap uploads\n\n{RULE}\n\n{TURNED_DOWN}\n\n{RISK}",
        f"Cap uploads\n\n{RULE}\n\nSome prose between.\n\n{TURNED_DOWN}\n{RISK}",
        f"Cap uploads\n\nProse right above.\n{BLOCK}",
        f"Cap uploads\n\n{BLOCK}\n\nFixes #9",
        f"Cap uploads\n\n{RULE}\nCloses #9\n{TURNED_DOWN}\n{RISK}",
        f"Cap uploads\n\n{RULE}\n{TURNED_DOWN}\n(cherry picked from commit abc1234)\n{RISK}",
        f"Cap uploads\n\n{BLOCK}\nA closing remark",
        "Cap uploads\n\n" + BLOCK.replace("\n", "\\n"),
        f"Cap uploads\n\nWhy.\n\n{BLOCK}".replace("\n", "\\n"),
        f"Cap uploads\n\n{BLOCK}".replace("\n", "\\r\\n"),
        "Cap uploads\n\n" + BLOCK.replace(" under", "\n   under"),
        "Cap uploads\n\n" + BLOCK.replace(" under", "\nunder").replace("| ", "|\n"),
        "Cap uploads\n\n" + BLOCK.replace("Constraint", "CONSTRAINT").replace("Scope-r", "scope-R"),
        "Cap uploads\n\n  " + BLOCK.replace("\n", "\n  "),
        "Cap uploads\n\n" + BLOCK.replace("Constraint: ", "Constraint:\n- "),
        f"Cap uploads\n\n* check size\n* reject early\n\n{BLOCK}",
        f"Cap uploads\n\n* check size\n\n* reject early\n\n{BLOCK}",
        f"Cap uploads\n\nNotes\n\n---\n\n{BLOCK}",
        f"Cap uploads\n\n```\nDirective: only an example\n```\n\n{BLOCK}",
        f"Cap uploads\n\n```\nnever closed\n\n{BLOCK}",
        f"Cap uploads\n\nLike so:\n\n    Directive: only an example\n\n{BLOCK}",
        f"Cap uploads\n\nNote: this is prose\n\n{BLOCK}",
    ],
)
def test_shapes_of_one_record(message):
    assert read(message) == [("Cap uploads", BLOCK.split("\n"))]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Confidence: High.", ["Confidence: high"]),
        ("Confidence: low, as it is a guess", ["Confidence: low"]),
        ("Confidence: medium-high", ["Confidence: medium-high"]),
        ("Scope-risk: broad", ["Scope-risk: wide"]),
        ("Reversibility: painful", ["Reversibility: painful"]),
        ("Lore-id: ABCDEF12", ["Lore-id: abcdef12"]),
        ("Tested: echo 'a\\nb'", ["Tested: echo 'a\\nb'"]),
        ("Tested: by hand. Confidence: low.", ["Tested: by hand.", "Confidence: low"]),
        ("Tested:\n- unit\n- load", ["Tested: unit", "Tested: load"]),
        ("Tested: see\nhttps://example.com/run", ["Tested: see https://example.com/run"]),
        ("Directive: go on\n  Rejected: indented", ["Directive: go on Rejected: indented"]),
        ("Directive: 上限を変えないこと", ["Directive: 上限を変えないこと"]),
        ("Related: #12\nTicket: X-1", ["Related: #12", "Ticket: X-1"]),
        ("\nSigned-off-by: Dev <d@example.com>", ["Signed-off-by: Dev <d@example.com>"]),
    ],
)
def test_values(typed, meant):
    assert read(f"Cap uploads\n\n{RULE}\n{typed}") == [("Cap uploads", [RULE, *meant])]


@pytest.mark.parametrize(
    "body",
    [
        "Tested: on staging",
        "Tested: yes\nRelated: #1\nDepends-On: I0abc",
        "Confidence: high",
        "Constraint:",
        "Supersedes: the old wiki page",
        "Constraint: alone, and not at the end\n\nMore prose.",
        "Both were weighed and\nrejected: too slow.",
        "Add a Constraint: line to your commits.",
        f"~~~\n{BLOCK}\n~~~",
        "Limit: 5\nWarn: no marker, so no dialect",
    ],
)
def test_other_conventions_make_no_record(body):
    assert read(f"Tidy up\n\n{body}") == []


@pytest.mark.parametrize(
    "body",
    [
        "Lore-id: 0000000a",
        "Not-tested: Windows",
        "Supersedes: 0000000a",
        "Retires: 0000000a.2",
        "Tested: yes\nConfidence: high",
        "Directive: keep it\n\nCloses #3\n\nCo-authored-by: Dev <d@example.com>",
        "rejected(api): polling\n\nProse follows.",
    ],
)
def test_the_least_that_makes_a_record(body):
    assert len(read(f"Tidy up\n\n{body}")) == 1


def quoted(message):
    header = f"commit {'a' * 40}\nAuthor: Dev <d@example.com>\nDate:   today\n\n"
    return header + "".join(f"    {line}\n" for line in message.split("\n")) + "\n"


FIRST = f"Cap uploads\n\nWhy.\n\n{BLOCK}"
SECOND = "fix: scan uploads\n\nDirective: Scan before storing\nScope-risk: wide"


@pytest.mark.parametrize(
    "message",
    [
        f"Uploads (#7)\n\n* {FIRST}\n\n* Typo\n\n* {SECOND}\n\n---------\n",
        f"A title typed by hand\n\n* {FIRST}\n\n* {SECOND}",
        "Squashed commit of the following:\n\n" + quoted(SECOND) + quoted(FIRST),
        "Outer\n\n" + quoted(f"Uploads (#7)\n\n* {FIRST}\n\n* {SECOND}"),
        f"{FIRST}\n\n{SECOND}",
        f"{FIRST}\n\n# This is the commit message #2:\n\n{SECOND}",
    ],
)
def test_squashes_hold_an_atom_each(message):
    records = read_message(message).records
    alone = read_message(FIRST).records + read_message(SECOND).records
    assert [(r.intent, r.trailers, r.lore_id) for r in records] == [
        (r.intent, r.trailers, r.lore_id) for r in alone
    ]


def test_a_squash_can_revert_its_own_section():
    undo = '* Revert "Cap uploads"\n\nThis reverts commit 1234567.'
    message = read_message(f"Uploads (#7)\n\n* {FIRST}\n\n* {SECOND}\n\n{undo}")
    assert [record.undone for record in message.records] == [True, False]
    assert message.reverts == []


def test_commitlore_dialect():
    body = "Record-Id: r-cap1\nLimit: 5 MB\nRuled-out: chunks | buffered\nWarn: keep\nExpires: v2"
    body += "\nVerified: a\nUnverified: b\nFollows: r-old\nCertainty: guess"
    body += "\nBlast: system\nUndo: costly"
    ((_, trailers),) = read(f"Cap uploads\n\n{body}")
    assert trailers == [
        *("Lore-id: r-cap1", "Constraint: 5 MB", "Rejected: chunks | buffered"),
        *("Directive: [until:v2] keep", "Tested: a", "Not-tested: b", "Related: r-old"),
        *("Confidence: low", "Scope-risk: wide", "Reversibility: migration-needed"),
    ]


def test_contextual_commits_dialect():
    body = (
        "intent(up): be safe\nconstraint(up): 5 MB\nrejected(up): chunks\nlearned(up): it buffers"
    )
    ((_, trailers),) = read(f"feat(up): cap\n\n{body}")
    assert trailers == [
        "Intent: be safe",
        "Constraint: 5 MB",
        "Rejected: chunks",
        "Learned: it buffers",
    ]


@pytest.mark.parametrize(
    ("message", "lore_id"),
    [
        # printf 'Cap uploads\nConstraint: ...\nRejected: ...' | sha256sum
        (f"Cap uploads\n\n{BLOCK}", "63131982"),
        (f"Cap  uploads (#7)\n\nOther prose.\n\n{BLOCK}\nConfidence: low\nTicket: 1", "63131982"),
        (f"Merge pull request #7 from dev/cap\n\nCap uploads\n\n{BLOCK}", "63131982"),
        ("限制上传\n\nnot-tested: 大文件\ntested: a\n  b", "ca7b0aeb"),
    ],
)
def test_derived_ids_never_change(message, lore_id):
    assert [record.lore_id for record in read_message(message).records] == [lore_id]


PIECES = [
    *BLOCK.split("\n"),
    "Lore-id: ",
    "Tested:",
    "* ",
    "```",
    "\\n",
    ". ",
    "\n",
    "\n\n",
    " ",
    "\r",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=30).map("".join))
def test_any_text_reads_to_tidy_values(text):
    for _, trailers in read(text):
        assert trailers
        assert all("\n" not in trailer and "  " not in trailer for trailer in trailers)


VALUES = st.from_regex(r"[a-zé漢]{1,8}( [a-zé漢]{1,8}){0,5}", fullmatch=True)
GUIDANCE = st.builds(
    "{}: {}".format, st.sampled_from(["Constraint", "Rejected", "Directive"]), VALUES
)


@given(st.lists(GUIDANCE, min_size=1, max_size=6), st.sampled_from(["\n", "\n\n", "\\n", "\r\n"]))
def test_the_separator_between_trailers_does_not_matter(lines, separator):
    assert read("Subject\n\n" + separator.join(lines)) == [("Subject", lines)]


def test_a_line_shorter_than_the_margin():
    assert read("Cap\n\n    Lore-id: 0000000a\nx") == [("Cap", ["Lore-id: 0000000a"])]


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("\r" * 1_000_000 + "x", id="returns"),
        pytest.param("a" + "\u0301\u0316" * 250_000, id="combining marks"),
        pytest.param(" " * 20_000 + "Tested: a. " * 2_000, id="an indent to copy"),
        pytest.param(
            "Record-Id: r-1\nExpires: " + "x" * 20_000 + "\nWarn: a" * 2_000, id="an expiry to copy"
        ),
    ],
)
def test_neither_time_nor_size_grows_with_the_square(body):
    (record,) = read_message(f"Cap\n\nFor example:\n\n{body}\n\n{RULE}").records
    assert len(record.searchable) + len(record.body) < 3 * len(body)
