"""A whole clone needs none of the slower work that a partial one does."""

from lore.git.diff import FileChange
from lore.git.renames import diff_commits
from lore.memory.session import Session


def test_one_git_process_finds_an_edited_rename(repo, tmp_path, monkeypatch):
    text = "".join(f"value_{n} = {n}\n" for n in range(20))
    parent = repo.commit({"old.py": text}, "Start")
    repo.git("mv", "old.py", "new.py")
    head = repo.commit({"new.py": text + "more = 1\n"}, "Move and edit")
    opened, trace = Session(str(repo.path)).repo, tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    changes, gaps = diff_commits(opened, [f"{head} {parent}"])
    assert (list(changes), gaps) == ([[FileChange("R", "new.py", "old.py")]], {})
    assert trace.read_text().count("git diff-tree") == 1
