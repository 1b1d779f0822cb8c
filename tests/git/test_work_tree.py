"""What the staging area says of a file."""

from lore.git.diff import staged_renames
from lore.memory.session import Session


def test_a_file_has_an_earlier_name_only_after_the_first_commit(repo):
    repo.stage("a.py")
    assert staged_renames(Session(str(repo.path)).repo) == {}
    repo.commit([], "Start")
    repo.git("mv", "a.py", "b.py")
    assert staged_renames(Session(str(repo.path)).repo) == {"b.py": "a.py"}
