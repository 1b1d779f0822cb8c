import random
from itertools import combinations

import pytest

from lore.audit.near_pairs import near_pairs


def write_bank(repo, *texts):
    lines = [f"- [CONV-2026-01-01-{n:04x}] {text}\n" for n, text in enumerate(texts)]
    repo.write(".lore/_global/CONVENTIONS.md", "".join(lines))


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.7, 0.8, 1.0])
@pytest.mark.parametrize(("vocabulary", "longest"), [(8, 6), (25, 12), (60, 40), (400, 10)])
def test_the_filter_finds_what_brute_force_does(threshold, vocabulary, longest):
    chance = random.Random(vocabulary)
    words = [f"w{n}" for n in range(vocabulary)]
    sets = [frozenset(chance.sample(words, chance.randint(0, longest))) for _ in range(300)]
    sets += [each ^ {chance.choice(words)} for each in sets[:100]]
    expected = {
        (m, n)
        for (m, one), (n, other) in combinations(enumerate(sets), 2)
        if one & other and len(one & other) / len(one | other) >= threshold
    }
    assert near_pairs(sets, threshold) == expected


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Log to stderr, as JSON.", "log to STDERR as json", "duplicate"),
        ("Always use tabs", "Never use tabs", "opposite"),
        ("Always retry, but not uploads", "Never retry, but not uploads", "opposite"),
        ("The web app is built on React 18", "The web app is built on React 19", "numbers differ"),
        ("所有接口必须返回统一的错误格式", "所有的接口必须返回统一的错误格式", "similar"),
        ("必须记录令牌", "禁止记录令牌", "opposite"),
        ("設定はファイルに保存する", "設定は、ファイルに保存する。", "duplicate"),
        ("모든 요청은 인증 토큰을 포함한다", "모든 요청은 인증 토큰을 항상 포함한다", "similar"),
    ],
)
def test_reasons(repo, one, other, reason):
    write_bank(repo, one, other, "Deploy from main", f"{one} #stale:2026-02-01")
    (pair,) = repo.json("duplicates")
    assert (pair["reason"], pair["a"]["text"], pair["b"]["text"]) == (reason, one, other)


def test_threshold_and_candidate(repo):
    assert repo.json("duplicates") == []
    write_bank(repo, "Keep sessions in Redis", "Keep queues in Redis")
    assert repo.json("duplicates") == []
    a, b = repo.json("list")
    pair = {"similarity": 0.6, "reason": "similar", "a": a, "b": b}
    assert repo.json("duplicates", "--threshold", "0.6") == [pair]
    assert b["id"] in repo.out("duplicates", "--threshold", "0.6")
    (near,) = repo.json("duplicates", "--candidate", "Keep sessions in Postgres")
    assert (near["a"]["text"], near["b"]) == ("Keep sessions in Postgres", a)
    for flag in ("--threshold=70", "--threshold=nan", "--candidate= "):
        assert repo.lore("duplicates", flag).returncode == 1
