"""The parser's short cut gives the full parser's answer, or none."""

import random

from lore.sources.records.message import Message, read_in_full, read_tidy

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


def test_the_short_cut_agrees_with_the_full_parser():
    rng = random.Random(1)
    taken = 0
    for _ in range(20_000):
        parts = [
            rng.choice(SUBJECTS),
            "\n".join(rng.choices(PROSE, k=rng.randrange(4))),
            "\n".join(rng.choices(TRAILERS, k=rng.randint(1, 4))),
        ]
        text = "\n\n".join(filter(None, parts)) + rng.choice(["", "\n"])
        if record := read_tidy(text):
            taken += 1
            assert read_in_full(text) == Message([record], []), text
    assert taken > 1000
