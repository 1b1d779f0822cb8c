"""What holds for any message that is put together from ordinary and odd lines."""

import random

from lore.sources.records.draft import gathered
from lore.sources.records.message import read_message

SUBJECTS = ["Add a cache", "fix(auth): retry", " Padded ", "Ruled-out: x", "Ship it (#4)", "* x"]
PROSE = [
    *("Some prose.", "More of it", "", "", "Note: a remark", "For example:", "  indented", "- a"),
    *("* bullet", "Tested: early", "constraint(db): no joins", "Trailing ", "---------", "\u3000"),
    *("Fixes #3", "One. Directive: two", "commit abcdef1", "Author: Dev", "```", "Record-Id: r-1"),
]
TRAILERS = [
    *("Lore-id: 0000000a", "Lore-id: 0000000b", "Constraint: a rule", "Rejected: x | y") * 3,
    *("Confidence: high", "Scope-risk: narrow", "Directive: two  spaces ", "Tested: 試験") * 3,
    *("Confidence: High.", "Constraint:  ", "Signed-off-by: Dev", "Supersedes: 0000000c", "  wrap"),
    *("Tested: a. Constraint: b", "Ticket: X-1", "Lore-id: ABC", "Directive: a\\nTested: b"),
]


def messages(count):
    rng = random.Random(1)
    for _ in range(count):
        parts = [
            rng.choice(SUBJECTS),
            "\n".join(rng.choices(PROSE, k=rng.randrange(4))),
            "\n".join(rng.choices(TRAILERS, k=rng.randint(1, 4))),
        ]
        yield "\n\n".join(filter(None, parts)) + rng.choice(["", "\n"])


def test_line_ends_change_nothing():
    for text in messages(1000):
        assert read_message(text.replace("\n", "\r\n")) == read_message(text), text


def test_a_gathered_record_keeps_its_id_and_statements():
    pairs = [(text, tidy) for text in messages(1000) if (tidy := gathered(text))]
    assert len(pairs) > 200
    for text, tidy in pairs:
        (before,), (after,) = read_message(text).records, read_message(tidy).records
        assert (after.lore_id, after.statements()) == (before.lore_id, before.statements()), text
