"""What the commands other than `brief` do with documents, and with entries copied from them."""

import shlex


def adr(title, status, decision):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


POLL, PUSH = "docs/adr/0001-poll.md", "docs/adr/0002-push.md"
POLLING = "We will poll the jobs table every minute."
RULES = "# Rules\n\n- Never log session tokens.\n- Never log session cookies.\n"
FILES = {
    POLL: adr("1. Queue", "Accepted", POLLING),
    "AGENTS.md": RULES,
    "src/AGENTS.md": "- Handlers must not block the event loop.\n",
    "src/jobs.py": "pass\n",
}
REPLACED = {
    POLL: adr("1. Queue", "Superseded by [2. Workers](0002-push.md)", POLLING),
    PUSH: "---\nfiles: [src/jobs.py]\n---\n" + adr("2. Workers", "Accepted", "We will push work."),
}
# As the `init` of release 0.1.0 wrote them.
COPIES = {
    ".lore/_global/DECISIONS.md": f"- [DEC-2026-01-05-aaaa] Queue: {POLLING}\n",
    ".lore/_global/CONVENTIONS.md": "- [CONV-2026-01-05-bbbb] Never log session tokens.\n",
}


def found(repo, *words):
    return [(hit["source"], hit["text"]) for hit in repo.json("query", *words)["results"]]


def stale(repo):
    findings = repo.json("audit")["findings"]
    return {each["id"]: each["evidence"] for each in findings if each["severity"] == "STALE"}


def test_init_copies_nothing_and_doctor_lists_what_is_read(repo):
    odd = {"docs/adr/0003-x.md": adr("3. Cache", "Purple", "We will cache."), "CLAUDE.md": b"\x81"}
    repo.commit(FILES | REPLACED | odd, "Start")
    assert "1 ADR in force (1 not in force) and 3 rules in 2 files" in repo.lore("init").stdout
    assert repo.json("init", "--accept")["entries"] == []
    result = repo.lore("doctor")
    assert result.returncode == 0
    for part in "docs/adr/: 1 ADR", "- AGENTS.md: 2 rules", "0003-x.md: ", "CLAUDE.md: it is not":
        assert part in result.stdout
    counts = {each["file"]: each["in_force"] for each in repo.json("doctor")["documents"]}
    assert (counts[POLL], counts[PUSH]) == (0, 1)
    repo.out("report", "--output", "report.html")
    assert "Handlers must not block" in repo.read("report.html")


def test_a_copy_is_shown_once_and_ends_with_its_document(repo):
    repo.commit(FILES | COPIES, "Start")
    assert "tagged CONV-2026-01-05-bbbb as a copy of AGENTS.md:3" in repo.out("doctor", "--fix")
    assert sorted(found(repo, "log session")) == [
        ("bank", "Never log session tokens."),
        ("document", "Never log session cookies."),
    ]
    assert found(repo, "poll") == [("bank", f"Queue: {POLLING}")]
    assert stale(repo) == {}

    repo.commit(REPLACED | {"AGENTS.md": RULES.replace("- Never log session tokens.\n", "")}, "wip")
    (hit,) = repo.json("query", "poll")["results"]
    assert hit["citation"].startswith(f"{PUSH}:") and hit["replaces"].startswith(f"{POLL}:")
    assert "[superseded by" in repo.out("query", "poll", "--all")
    assert "poll" not in repo.out("brief", "src/jobs.py", "--task", "poll the queue").lower()
    findings = stale(repo)
    assert POLL in findings["DEC-2026-01-05-aaaa"]
    assert "AGENTS.md" in findings["CONV-2026-01-05-bbbb"]
    for evidence in findings.values():
        repo.out(*shlex.split(evidence.split("`")[1])[1:])
    assert stale(repo) == {}


def test_a_pinned_copy_stays_and_a_moved_rule_is_not_withdrawn(repo):
    pinned = {".lore/_global/DECISIONS.md": f"- [DEC-2026-01-05-aaaa] Queue: {POLLING} #pin\n"}
    repo.commit(FILES | COPIES | pinned, "Start")
    repo.commit(REPLACED | {"AGENTS.md": "# Rules\n", "CLAUDE.md": RULES}, "wip")
    assert ("bank", f"Queue: {POLLING}") in found(repo, "poll")
    assert list(stale(repo)) == ["DEC-2026-01-05-aaaa"]


def test_promote_a_line_of_a_document(repo):
    repo.commit(FILES | REPLACED | COPIES, "Start")
    items = repo.json("sync", "--promote", "src/AGENTS.md:1", "--reply", "accept all")["items"]
    (new,) = (item for item in items if item["marker"] == "NEW")
    assert new["applied"] and all("src" in glob for glob in new["paths"]) and new["paths"]
    assert found(repo, "handlers") == [("bank", "Handlers must not block the event loop.")]
    assert "in the bank already" in repo.lore("sync", "--promote", "src/AGENTS.md:1").stderr
    ended = next(h for h in repo.json("query", "poll", "--all")["results"] if POLL in h["ref"])
    for ref, message in [
        ("AGENTS.md:9", "nearest is AGENTS.md:4"),
        (ended["ref"], "superseded by"),
        ("src/jobs.py:1", "not among the documents"),
    ]:
        result = repo.lore("sync", "--promote", ref)
        assert result.returncode != 0 and message in result.stderr


def test_review_lists_what_a_branch_does_to_documents(repo):
    repo.commit(FILES, "Start")
    repo.git("checkout", "-qb", "work")
    rules = "# Rules\n\n- Always pin dependencies.\n- Never log session cookies or headers.\n"
    repo.commit(REPLACED | {"AGENTS.md": rules, "src/jobs.py": "x = 1\n"}, "wip")
    review = repo.json("review", "main")

    def files(key):
        return sorted(each["ref"].split(":")[0] for each in review[key])

    assert files("documents_added") == ["AGENTS.md", PUSH]
    assert files("documents_withdrawn") == ["AGENTS.md", POLL]
    (changed,) = review["documents_changed"]
    assert changed["note"] == "it said: Never log session cookies."
    assert files("governing") == [PUSH]
    assert "### ADRs that govern the changed files" in repo.out("review", "main")


def test_only_an_entry_with_all_the_words_of_a_rule_is_tagged(repo):
    rules = "# Style\n\n- Never use tabs for indentation.\n- Always compare with `===`.\n"
    texts = ["never use tabs for indentation", "Use tabs for indentation."]
    texts += ["Always compare with `==`.", "Tests: always compare with `===`."]
    bank = "".join(f"- [CONV-{number}] {text}\n" for number, text in enumerate(texts))
    repo.commit({"AGENTS.md": rules, ".lore/_global/CONVENTIONS.md": bank}, "Start")
    repo.out("doctor", "--fix")
    lines = repo.read(".lore/_global/CONVENTIONS.md").splitlines()
    assert ["#source:" in line for line in lines] == [True, False, False, False]


def test_a_copy_of_the_start_of_a_decision_ends_with_its_adr(repo):
    longer = f"> Note: we measured once.\n\n{POLLING}\n\nEach poll takes ten jobs."
    repo.commit(FILES | COPIES | {POLL: adr("1. Queue", "Accepted", longer)}, "Start")
    assert f"tagged DEC-2026-01-05-aaaa as a copy of {POLL}:1" in repo.out("doctor", "--fix")
    repo.commit({POLL: adr("1. Queue", "Deprecated", longer)}, "Stop polling")
    assert "which is deprecated" in stale(repo)["DEC-2026-01-05-aaaa"]


def test_an_adr_that_cannot_be_read_still_ends_the_one_that_it_supersedes(repo):
    newer = adr("2. Workers", "Accepted\n\nSupersedes ADR-1", "We will push work.")
    repo.commit(FILES, "Start")
    for damaged in (newer + "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", newer.encode() + b"\x81"):
        repo.write(PUSH, damaged)
        counts = {each["file"]: each["in_force"] for each in repo.json("doctor")["documents"]}
        assert (counts[POLL], counts[PUSH]) == (0, 0)


def test_a_folder_of_rfcs_is_found_by_itself(repo):
    files = {"rfcs/0001-poll.md": adr("RFC 1: Queue", "Final", POLLING), "rfcs/0002-a.md": "# A\n"}
    repo.commit(files, "Start")
    assert found(repo, "poll") == [("document", f"Queue. {POLLING}")]
    assert [each["file"] for each in repo.json("doctor")["documents"]] == ["rfcs/0001-poll.md"]


def test_a_copy_is_tagged_whichever_headings_its_release_put_before_it(repo):
    rules = "## Web\n\n### Logging\n\n- Keep [the log](a.py) short.\n"
    rules += "- Flush it so:\n  ```\n  f()\n  ```\n\n## Don't\n\n- Print from a view.\n"
    texts = ["Keep the log short.", "Logging: Flush it so", "Print from a view."]
    bank = "".join(f"- [CONV-{number}] {text}\n" for number, text in enumerate(texts))
    repo.commit({"AGENTS.md": rules, ".lore/_global/CONVENTIONS.md": bank}, "Start")
    repo.out("doctor", "--fix")
    lines = repo.read(".lore/_global/CONVENTIONS.md").splitlines()
    assert ["#source:" in line for line in lines] == [True, True, False]
