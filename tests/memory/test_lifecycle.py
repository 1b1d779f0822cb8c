"""Supersession, retirement, reverts and copies."""

from support import full, record


def supersedes(lore_id):
    return f"Supersedes: {full(lore_id)}"


def test_a_replacement_made_in_another_file_takes_the_old_atom_s_place(repo):
    repo.commit("auth.py", record("a", "Constraint: no webhooks"))
    assert repo.ids("context", "auth.py") == ["a"]
    repo.commit("hooks.py", record("b", "Constraint: sign webhooks", supersedes("a")))
    repo.commit("other.py", record("c", "Constraint: rotate keys", supersedes("b")))
    assert repo.ids("context", "auth.py") == ["c"]
    older = repo.json("context", "auth.py", "--all")["results"][2]
    assert (older["status"], older["superseded"], older["superseded_by"]) == (
        "superseded",
        True,
        full("b"),
    )


def test_no_filter_brings_a_superseded_atom_back(repo):
    repo.commit("a.py", record("a", "Constraint: old"), "--author=Old <old@example.com>")
    first = repo.head
    repo.commit("b.py", record("b", supersedes("a")))
    assert repo.ids("context", "a.py", "--author", "old@") == []
    assert repo.ids("search", "--text", "old", "--until", first) == []
    assert repo.ids("search", "--text", "old", "--until", first, "--all") == ["a"]


def test_a_cycle_retires_nothing_and_is_reported(repo):
    repo.commit("a.py", record("a", supersedes("c")))
    repo.commit("a.py", record("b", supersedes("a")))
    repo.commit("a.py", record("c", supersedes("b")))
    repo.commit("a.py", record("d", supersedes("d")))
    assert set(repo.statuses().values()) == {"active"}
    assert repo.out("context", "a.py").count("cycle") == 4
    repo.commit("e.py", record("e", supersedes("a")))
    assert repo.ids("context", "a.py") == ["e", "d", "c", "b"]


def test_a_commit_hash_can_stand_for_its_atoms(repo):
    commit = repo.commit("a.py", "Poll\n\nConstraint: no webhooks")
    repo.commit("b.py", record("b", f"Supersedes: {commit[:9]}"))
    assert repo.ids("context", "a.py") == ["b"]


def test_retires_withdraws_one_line_and_keeps_the_numbers(repo):
    repo.commit("a.py", record("a", "Constraint: one", "Constraint: two", "Constraint: three"))
    repo.commit("b.py", "Drop two\n\nRetires: 0000000a.2")
    (atom,) = repo.json("constraints", "a.py")["results"]
    assert atom["trailers"]["constraint"] == ["one", "three"]
    assert atom["refs"]["constraint"] == ["0000000a.1", "0000000a.3"]
    (logged,) = repo.json("log", "a.py")["results"]
    assert (logged["trailers"]["constraint"], logged["withdrawn"]) == (["one", "two", "three"], [2])
    assert "0000000a" not in [a["lore_id"] for a in repo.json("search", "--text", "two")["results"]]
    repo.revert("HEAD")
    assert "two [0000000a.2, 2026-01]" in repo.out("brief", "a.py")


def test_a_revert_withdraws_an_atom_with_what_it_superseded(repo):
    repo.commit("a.py", record("a"))
    repo.commit("b.py", record("b", supersedes("a")))
    for expected in (["active", "reverted"], ["superseded", "active"], ["active", "reverted"]):
        repo.revert("HEAD")
        assert [repo.statuses()[name] for name in "ab"] == expected


def test_a_rebased_revert_finds_its_commit_by_subject(repo):
    repo.commit("base.py", record("1", intent="Cache it"))
    repo.git("switch", "-qc", "topic")
    repo.commit("a.py", record("a", intent="Cache it"))
    repo.revert("HEAD")
    repo.git("switch", "-q", "main")
    repo.commit("other.py", "Move on")
    repo.git("rebase", "-q", "main", "topic")
    assert repo.statuses() == {"1": "active", "a": "reverted"}


def test_reverting_a_merge_withdraws_all_it_brought_in(repo):
    repo.commit("base.py", record("1"))
    repo.git("switch", "-qc", "topic")
    repo.commit("a.py", record("a"))
    repo.commit("b.py", record("b"))
    repo.git("switch", "-q", "main")
    repo.commit("c.py", record("c"))
    repo.merge("topic")
    repo.revert("-m", "1", "HEAD")
    assert repo.ids("search") == ["c", "1"]
    repo.revert("HEAD")
    assert repo.ids("search") == ["c", "b", "a", "1"]


def test_a_later_copy_of_a_reverted_atom_is_active(repo):
    repo.commit("base.py", "Start")
    original = repo.commit("a.py", record("a", "Constraint: rule"))
    repo.revert("HEAD")
    repo.git("cherry-pick", original)
    (atom,) = repo.json("context", "a.py")["results"]
    assert (atom["status"], atom["commit"]) == ("active", repo.head)


def test_a_copy_in_the_merge_message_is_the_same_atom(repo):
    repo.commit("base.py", "Start")
    repo.git("switch", "-qc", "topic")
    original = repo.commit("a.py", record("a", "Constraint: rule"))
    repo.commit("b.py", "Follow up")
    repo.git("switch", "-q", "main")
    repo.merge("topic", record("a", "Constraint: rule", intent="Merge the topic"))
    (atom,) = repo.json("context", "b.py")["results"]
    assert (atom["commit"], atom["files_changed"]) == (original, ["a.py", "b.py"])
    repo.revert(original)
    assert repo.statuses() == {"a": "reverted"}


def test_different_records_with_one_id_stay_apart(repo):
    repo.commit("a.py", record("a", "Constraint: first"))
    repo.commit("b.py", record("a", "Constraint: second"))
    assert repo.ids("log") == ["a", "a"]
    assert "second" not in repo.out("context", "a.py")


def test_only_what_head_reaches_is_in_force(repo):
    repo.commit("a.py", record("a"))
    repo.git("switch", "-qc", "topic")
    repo.commit("b.py", record("b", supersedes("a")))
    assert repo.ids("context", "a.py") == ["b"]
    repo.git("switch", "-q", "main")
    assert repo.ids("context", "a.py") == ["a"]
    (edge,) = repo.json("trace", full("a"))["incoming"]
    assert (edge["from"], edge["source_atom"]["status"]) == (full("b"), "unmerged")


def test_until_flags_a_directive_and_never_hides_it(repo):
    conditions = ["2020-06", "2020-06-30", "2999-01", "v2", "v3", "auth-v3", "auth"]
    repo.commit("a.py", "Plan auth")
    repo.commit("a.py", record("a", *(f"Directive: [until:{c}] keep {c}" for c in conditions)))
    repo.git("tag", "-am", "two", "v2")
    repo.git("switch", "-qc", "future")
    repo.commit("f.py", "Later")
    repo.git("tag", "v3")
    repo.git("switch", "-q", "main")
    repo.commit("b.py", "Ship Auth-V3")
    (atom,) = repo.json("directives", "a.py")["results"]
    assert len(atom["trailers"]["directive"]) == len(conditions)
    assert [ref[-1] for ref in atom["expired"]] == ["1", "2", "4", "6"]
    assert "- keep v2 [0000000a.4, 2026-01, until v2: tagged]" in repo.out("brief", "a.py")
    whole = repo.out("brief", "a.py", "--all")
    assert "- keep 2020-06 [0000000a.1, 2026-01, until 2020-06: passed]" in whole


def test_superseding_one_line_retires_that_line(repo):
    repo.commit("a.py", record("a", "Constraint: first", "Constraint: second"))
    repo.commit("b.py", "Lift it\n\nSupersedes: 0000000a.2")
    assert [item["text"] for item in repo.json("brief", "a.py")["items"]] == ["first"]
    assert repo.ids("search", "--text", "second") == []
