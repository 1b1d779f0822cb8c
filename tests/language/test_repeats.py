import pytest

from lore.language.contradiction import repeats
from lore.statement import Statement

RULE = "Store avatar thumbnails in the CDN bucket"


@pytest.mark.parametrize(
    ("kind", "text", "other", "expected"),
    [
        ("directive", RULE, f"Always {RULE.lower()}, because it is near", True),
        ("rejected", RULE, f"Never {RULE.lower()}", True),
        ("rejected", RULE, RULE, False),
        ("directive", RULE, f"Do not {RULE.lower()}", False),
        ("directive", f"{RULE} with a hash", f"{RULE} without a hash", False),
        ("directive", f"{RULE} for 7 days", f"{RULE} for 9 days", False),
        ("directive", "Send JSON rather than XML", "Send XML rather than JSON", False),
    ],
)
def test_a_statement_repeats_only_one_that_takes_the_same_side(kind, text, other, expected):
    one, another = Statement("a", "commit", kind, text), Statement("b", "bank", "convention", other)
    assert repeats(one, another) == expected
