import pytest

from lore.language.sentences import infer_layer, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["It failed.", "Why?", "Nobody knows"],
        ["Use a pool, e.g. HikariCP.", "It needs Java 8.", "Close it."],
        ['Say "Stop. Now" (twice. Loudly) in `a. B`.', "See [Ch. One](x.md)."],
        ["缓存会过期。", "不要重试！"],
    ],
)
def test_a_paragraph_is_split_only_between_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "layer"),
    [
        ("Debounce the search box", "CONV"),
        ("Sanitize names that are shown to users", "CONV"),
        ("Keep handlers thin because they are hard to test", "CONV"),
        ("The importer must stream its input", "CONV"),
        ("Handlers return a Result", "CONV"),
        ("Money is stored in cents", "CONV"),
        ("Chose SQLite for the queue", "DEC"),
        ("Use polling instead of webhooks", "DEC"),
        ("The queue is in SQLite because we run one host", "DEC"),
        ("The worker listens on port 9000", "ARCH"),
        ("Sessions live in Redis", "ARCH"),
        ("Depends on `httpx`", "ARCH"),
    ],
)
def test_a_text_is_a_rule_unless_it_plainly_chooses_or_describes(text, layer):
    assert infer_layer(text) == layer
