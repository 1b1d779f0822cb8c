import random
import re

import pytest

from lore.sources.commits import LONGEST_TOLD, read_plain

CHORES = ["wip", "Fix a typo", "Fix typo in cli.py (#2)", "The 16th batch", "grep-0.2.12"]
CHORES += ["Apply suggestions from code review", "chore: bump version to 3.8", "Fix lint errors"]
CHANGES = ["Fix formatting of negative numbers", "Fix whitespace handling", "Require Python 3.9"]
CHANGES += ["Bump the timeout to 30s", "fix formatting and add missing break", "Keep whitespace"]
NOISE = [
    "Signed-off-by: A B <a@b.c>",
    "Differential Revision: D1 and D2",
    " src/a.py | 12 ++--\n 1 file changed, 2 insertions(+)",
    "See merge request a/b!1",
    "* Retry on a timeout",
    "All CI checks passed.",
    "- [x] I have not broken anything",
    "<!-- Say why it is needed -->",
]


@pytest.mark.parametrize("subject", CHORES + CHANGES)
def test_only_chores_say_nothing(subject):
    assert read_plain(subject).says_nothing == (subject in CHORES)


@pytest.mark.parametrize("noise", NOISE)
def test_templates_and_trailers_are_no_reason(noise):
    message = f"Retry on a timeout (#12)\n\nThe proxy drops idle links.\n\n{noise}"
    assert read_plain(message).reason == "The proxy drops idle links."


def test_whatever_is_told_is_one_short_line_of_quoted_words():
    pieces = ["because", "it fails.", "Cache", "x" * 90, "\n", "\n\n", "\r\n", "- ", "缓存。", ":"]
    pieces += ["\x1b[31m", "\x07", "\u202e", "\u2028", "```", "    ", *NOISE]
    chance = random.Random(1)
    for _ in range(500):
        message = " ".join(chance.choices(pieces, k=chance.randrange(80)))
        told = read_plain(message).told
        assert len(told) <= LONGEST_TOLD
        assert told.isprintable()
        assert all(word in message for word in re.findall(r"\w+", told))
