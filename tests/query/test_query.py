import random
import sqlite3
from contextlib import closing

import pytest
from support import full, record

from lore.language.words import keywords, terms
from lore.memory.session import Session
from lore.query.query import query

DECISIONS = ".lore/_global/DECISIONS.md"


def entry(name, text, layer="DEC"):
    return f"- [{layer}-2026-02-03-{name}] {text}\n"


def answer(repo, question, **options):
    return Session(str(repo.path)).ask(lambda memory: query(memory, question, **options))


def refs(repo, question, **options):
    """In rank order, less an entry's layer and day, and an atom's padding."""
    hits = answer(repo, question, **options).results
    return [hit.ref.rpartition("-")[2].lstrip("0") for hit in hits]


def finds(question, text):
    held = terms(text)
    return any(
        term in held or (parts and held >= {*parts}) for _, term, parts in keywords(question)
    )


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("caching", "Results are cached"),
        ("retry", "Three retries"),
        ("validation", "Validate input"),
        ("deps", "No new dependencies"),
        ("status", "Two statuses"),
        ("logs", "No logging"),
        ("normalization", "Normalized early"),
        ("API", "Public APIs"),
        ("token", "Call refreshAccessToken"),
        ("server", "See HTTPServer"),
        ("maxRetries", "Set MAX_RETRIES"),
        ("max_retries", "At max, three retries"),
        ("github", "On GitHub"),
        ("resume", "Le résumé"),
        ("RÉSUMÉ", "re\u0301sume\u0301"),
        ("strasse", "Die Straße"),
        ("кэш", "Кэш не нужен"),
        ("缓存", "不要使用缓存层"),
        ("redis", "使用Redis缓存"),
        ("認証", "認証はトークンで行う"),
        ("캐시", "캐시를 쓰지 않는다"),
        ("락", "락은 짧게"),
        ("कैश", "कैश का उपयोग"),
        ("c++", "Written in C++17"),
        ("C#", "The C# client"),
        ("3.11", "Needs v3.11.2"),
        ("user's", "The user’s files"),
        ("ｒｅｄｉｓ", "Redis"),
    ],
)
def test_a_word_is_found_in_its_other_forms(question, text):
    assert finds(question, text)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("C++", "Written in C and C#"),
        ("C", "Written in C++"),
        ("GitHub", "Run git"),
        ("3.11", "Python 3.12, 11 times"),
        ("缓存", "存在缓慢"),
        ("file", "Fill the form"),
        ("format", "Fill the form"),
        ("notes", "Do not poll"),
        ("Why don't we use the thing?", "We don't use the queue"),
    ],
)
def test_a_different_word_is_not_found(question, text):
    assert not finds(question, text)


def test_a_question_is_answered_from_both_stores_with_citations(repo):
    repo.commit("db.py", record("a", "Rejected: Postgres | needs a server", intent="Adopt SQLite"))
    repo.commit("ui.py", record("b", "Constraint: Buttons are blue"))
    repo.write(DECISIONS, entry("7c19", "Chose SQLite; one file to back up. #verified:2026-03-04"))
    before = repo.git("status", "--porcelain")
    first, second = repo.json("query", "Why do we use sqlite?")["results"]
    assert (first["ref"], first["source"], first["kind"], first["date"]) == (
        ("DEC-2026-02-03-7c19", "bank", "decision", "2026-03-04")
    )
    assert (second["ref"], second["source"], second["kind"], second["text"]) == (
        (f"{full('a')}.1", "commit", "rejected", "Postgres: needs a server")
    )
    text = repo.out("query", "sqlite", "zebra")
    assert "[_global/DECISIONS.md#DEC-2026-02-03-7c19] 2026-03-04" in text
    assert f"[{full('a')}.1] 2026-01-01  Adopt SQLite" in text
    assert "No statement mentions: zebra." in text
    assert "No entry or guidance matches" in repo.out("query", "Why do we use Kafka?")
    assert repo.git("status", "--porcelain") == before


def test_rare_words_lead_and_weak_matches_do_not_pad(repo):
    common = [entry(f"c{n}", f"Service {n} is small") for n in range(30)]
    repo.write(DECISIONS, "".join([*common, entry("aaaa", "The billing service rounds down")]))
    assert refs(repo, "How does the billing service round?") == ["aaaa"]
    assert refs(repo, "Which service hashes passwords?") == []
    assert refs(repo, "Who picked our vendor for billing invoices?") == ["aaaa"]
    cut, whole = answer(repo, "service", limit=3), answer(repo, "service", limit=10**30)
    assert (len(cut.results), cut.more, len(whole.results), whole.more) == (3, True, 31, False)


def test_a_body_or_file_name_ranks_a_line_but_is_no_hit_alone(repo):
    repo.commit("uploader.py", record("a", "Constraint: Timeout is short"))
    repo.commit("mailer.py", record("b", "Constraint: Timeout is long"))
    assert refs(repo, "timeout") == ["b.1", "a.1"]
    assert refs(repo, "upload timeout") == ["a.1", "b.1"]
    assert refs(repo, "upload") == []


def test_withdrawn_guidance_shows_only_with_all(repo):
    repo.commit("f", record("a", "Constraint: Poll hourly"))
    repo.commit("f", record("b", "Constraint: Poll daily", "Constraint: Poll politely"))
    repo.commit("g", record("c", "Constraint: Poll weekly"))
    repo.revert("HEAD")
    repo.commit("h", record("d", f"Supersedes: {full('a')}", f"Retires: {full('b')}.1"))
    assert refs(repo, "poll") == ["b.2"]
    hits = answer(repo, "poll", all=True).results
    assert {hit.ref.lstrip("0"): hit.status for hit in hits} == (
        {"a.1": "superseded", "b.1": "retired", "b.2": "active", "c.1": "reverted"}
    )
    assert f"[superseded by {full('d')}] Constraint: Poll hourly" in repo.out(
        "query", "hourly", "--all"
    )


def test_an_inactive_entry_yields_its_active_successor(repo):
    repo.write(
        DECISIONS,
        entry("a1", "Use Redux #superseded-by:DEC-2026-02-03-a2")
        + entry("a2", "Use MobX #superseded-by:DEC-2026-02-03-a3")
        + entry("a3", "Use Zustand")
        + entry("b1", "Use Grunt #stale:2026-03-01")
        + entry("c1", "Use Bower #superseded-by:DEC-2026-02-03-c2")
        + entry("c2", "Use Yarn #superseded-by:DEC-2026-02-03-c1"),
    )
    (hit,) = answer(repo, "redux").results
    assert (hit.text, hit.replaces) == ("Use Zustand", "DEC-2026-02-03-a1")
    assert refs(repo, "redux mobx zustand") == ["a3"]
    assert refs(repo, "grunt bower") == []
    assert refs(repo, "redux", all=True) == ["a3", "a1"]


def test_many_inactive_matches_do_not_hide_an_active_one(repo):
    stale = [entry(f"s{n}", f"Kafka lag limit {n} #stale:2026-03-01") for n in range(60)]
    repo.write(DECISIONS, "".join([*stale, entry("aaaa", "Kafka is gone")]))
    assert refs(repo, "kafka lag limit") == ["aaaa"]


def test_a_promoted_or_repeated_line_shows_once(repo):
    repo.commit("f", record("a", "Constraint: Tokens expire hourly"))
    repo.commit("f", record("b", "Directive: Log nothing"))
    repo.commit("f", record("c", "Directive: Log nothing."))
    assert refs(repo, "log") == ["c.1"]
    promoted = f"Tokens last an hour #source:{full('a')}.1"
    repo.write(DECISIONS, entry("aaaa", promoted))
    assert refs(repo, "tokens") == refs(repo, "expire") == ["aaaa"]
    repo.write(DECISIONS, entry("aaaa", promoted + " #stale:2026-03-01"))
    assert (refs(repo, "tokens"), refs(repo, "tokens", all=True)) == ([], ["aaaa"])
    repo.write(DECISIONS, entry("aaaa", promoted))
    repo.commit("g", record("d", f"Retires: {full('a')}.1"))
    assert (refs(repo, "tokens"), refs(repo, "tokens", all=True)) == ([], ["aaaa"])


def test_scope_and_layer_narrow_both_stores(repo):
    repo.commit("web/app.js", record("a", "Constraint: Cache pages"))
    repo.commit("cli.py", record("b", "Rejected: Cache flags | stale", intent="fix(cli): Parse"))
    repo.write(DECISIONS, entry("a1", "Cache little; note: std::map"))
    repo.write(".lore/scopes/web/CONVENTIONS.md", entry("b1", "Cache assets", "CONV"))
    assert refs(repo, "Web: cache") == refs(repo, "cache", scope="web") == ["b1", "a.1"]
    assert refs(repo, "cli:cache") == ["b.1"]
    assert refs(repo, "global:cache") == refs(repo, "note: map") == ["a1"]
    assert answer(repo, "web::cache").scope is None
    assert refs(repo, "cache", layer="dec") == ["b.1", "a1"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["x", "--scope", "nowhere"], "there are _global"),
        (["x", "--layer", "rule"], "arch, dec or conv"),
        (["x", "--limit", "0"], "--limit must be 1 or more"),
        ([" "], "the question is empty"),
    ],
)
def test_bad_usage_names_its_cause(repo, args, cause):
    result = repo.lore("query", *args)
    assert result.returncode == 1
    assert cause in result.stderr


def test_search_syntax_and_escapes_stay_text(repo):
    repo.write(DECISIONS, entry("a1", "Hold C++ near 缓存 \x1b[31m") + entry("a2", "Plain C"))
    for question in ('"C++', "hold NOT near", "text:hold*", "NEAR(x y)", "-hold ^", "缓存\udcff"):
        assert refs(repo, question) == ["a1"], question
    for question in ("*", '""', "ho*", "___", "AND OR", "\0"):
        assert refs(repo, question) == [], question
    assert refs(repo, " ".join(f"w{n}" for n in range(3000)) + " hold") == ["a1"]
    assert "\x1b" not in repo.out("query", "hold")


def test_only_a_query_builds_the_words_and_a_lost_index_changes_nothing(repo):
    def has_words():
        with closing(sqlite3.connect(repo.index_file)) as db:
            return bool(db.execute("SELECT 1 FROM worded").fetchone())

    repo.commit("f", record("a", "Constraint: Poll hourly"))
    repo.out("brief", "f")
    assert not has_words()
    assert refs(repo, "poll") == ["a.1"]
    assert has_words()
    repo.index_file.write_bytes(b"damaged" * 1000)
    assert refs(repo, "poll") == ["a.1"]
    repo.index_file.unlink()
    repo.index_file.mkdir()
    assert refs(repo, "poll") == ["a.1"]


@pytest.mark.parametrize("seed", range(3))
def test_a_refreshed_index_answers_like_a_fresh_one(repo, seed):
    chance = random.Random(seed)
    vocabulary = ["cache", "queue", "token", "lease", "shard", "route"]
    repo.commit("base", "Start")
    base = repo.head
    kept = []

    def sentence():
        return " ".join(chance.sample(vocabulary, 3))

    for step in range(1, 16):
        action = chance.choice(["commit", "commit", "reset", "add", "drop"])
        if action == "reset":
            # Another command sees the shorter history, so the next copy takes a used id.
            repo.git("reset", "-q", chance.choice([base, "HEAD~" if repo.head != base else base]))
            Session(str(repo.path)).ask(lambda memory: None)
        if action in ("commit", "reset"):
            repo.commit(chance.choice(vocabulary), record(f"{step}", f"Constraint: {sentence()}"))
        else:
            kept = [*kept, entry(f"e{step}", sentence())] if action == "add" else kept[1:]
            repo.write(DECISIONS, "".join(kept))
        question = sentence()
        refreshed = answer(repo, question)
        aside = repo.index_file.rename(repo.index_file.with_name("aside"))
        assert refreshed == answer(repo, question)
        aside.replace(repo.index_file)
    assert answer(repo, " ".join(vocabulary)).results


def test_long_words_take_linear_time():
    assert len(terms("1." * 20_000)) < 10
    assert "a" in terms("a" + "\u0301\u0316" * 250_000)
