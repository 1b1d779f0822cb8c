from support import full, record

POOL = "Lower the pool size\n\nThe database allows twenty connections.\n\nSigned-off-by: A <a@b.c>"


def told(repo, question, *options):
    return [(hit["kind"], hit["text"]) for hit in repo.json("query", question, *options)["results"]]


def test_query_answers_from_ordinary_commits_that_still_stand(repo):
    pool = repo.commit("db.py", POOL)
    repo.commit("a.py", "Bump database pool to 2.0")
    text = "Lower the pool size: The database allows twenty connections."
    assert told(repo, "why is the database pool so small?") == [("change", text)]
    assert f"[commit {pool[:7]}]" in repo.out("query", "pool")
    assert told(repo, "which database do the invoice mailers prefer?") == []
    assert told(repo, "pool", "--layer", "conv") == []

    repo.commit("b.py", record("a", "Constraint: One pool per worker", intent="Split the pool"))
    assert [kind for kind, _ in told(repo, "pool")] == ["constraint", "change"]
    repo.commit("b.py", record("b", f"Supersedes: {full('a')}"))
    repo.revert(pool)
    assert told(repo, "pool") == [("reverted", "Lower the pool size")]

    repo.git("reset", "-q", "--hard", pool)
    repo.git("commit", "-q", "--amend", "-m", "Cache the tariffs")
    assert told(repo, "pool") == []
    assert told(repo, "tariff") == [("change", "Cache the tariffs")]
    repo.git("reset", "-q", "--hard", pool)
    bank = {".lore/_global/DECISIONS.md": "- [DEC-2026-02-03-aaaa] Keep logs for a week.\n"}
    repo.commit(bank, "Note that the pool is never shared")
    assert told(repo, "pool") == [("change", text)]


def test_a_commit_with_no_body_takes_the_words_of_its_own_pull_request(repo):
    repo.commit("base.py", "Start the client")
    repo.git("checkout", "-qb", "topic")
    repo.commit("a.py", "Retry once")
    repo.commit("b.py", "wip")
    repo.git("checkout", "-q", "-")
    for _ in range(4):
        repo.commit("c.py", POOL)
    reason = "The provider rejects a new token."
    repo.merge("topic", f"Merge pull request #7 from a/topic\n\nRetry once\n\n{reason}")
    reasons = [repo.json("why", f"{n}.py")["plain_commits"][0]["reason"] for n in ("a", "base")]
    assert reasons == [reason, ""]
    assert told(repo, "provider token") == [("change", f"Retry once: {reason}")]
    shown = repo.out("why", "c.py")
    assert "twenty connections" in shown
    assert "Signed-off-by" not in shown
