"""`commit` refuses what it would damage, and warns only where there is cause."""

from support import record


def test_a_waiting_record_that_is_not_utf8_is_not_rewritten(repo):
    head = repo.commit("a.py", "Start")
    repo.stage("a.py")
    waiting = record("a", "Constraint: Keep the café open").encode("latin-1")
    repo.write(".git/SQUASH_MSG", waiting)
    result = repo.lore("commit", "--intent", "Squash the branch")
    assert result.returncode == 1 and "is not UTF-8" in result.stderr
    assert repo.head == head and (repo.path / ".git/SQUASH_MSG").read_bytes() == waiting


def test_no_edit_without_amend_leaves_the_last_commit_alone(repo):
    head = repo.commit("a.py", record("a", "Constraint: Stay small"))
    repo.stage("b.py")
    result = repo.lore("commit", "--no-edit")
    assert result.returncode == 1 and "--no-edit goes with --amend" in result.stderr
    assert repo.head == head


def test_only_guidance_without_a_place_is_said_to_apply_to_no_file(repo):
    def warns(*flags):
        result = repo.lore("commit", "--allow-empty", "--intent", "Decide", *flags)
        assert result.returncode == 0, result.stderr
        return "applies to no file" in result.stderr

    repo.commit("a.py", "Start")
    assert warns("--constraint", "Stay small")
    assert not warns()
    assert not warns("--constraint", "Stay fast", "--applies-to", "a.py")
    repo.stage("a.py")
    assert not warns("--constraint", "Stay plain")
