"""The files of a change, and their earlier names."""

from lore.git.renames import touched_since
from lore.git.repo import locate


def test_a_missing_blob_leaves_the_exact_renames(repo):
    lines = "".join(f"line {number}\n" for number in range(40))
    repo.commit({"same.py": "x = 1\n", "big.py": lines, "edited.py": "y = 1\n"}, "Start")
    repo.git("mv", "same.py", "moved.py")
    repo.git("mv", "big.py", "large.py")
    repo.stage("large.py")
    repo.write("edited.py", "y = 2\n")
    where = locate(str(repo.path))
    expected = {"moved.py": "same.py", "large.py": "big.py", "edited.py": "edited.py"}
    assert touched_since(where, where.head, staged=False).origins == expected

    for name in ("big.py", "edited.py"):
        blob = repo.git("rev-parse", f"HEAD:{name}")
        (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    touched = touched_since(where, where.head, staged=False)
    assert (touched.origins, touched.deleted) == (expected | {"large.py": None}, ["big.py"])


def test_equal_files_keep_their_own_names_in_a_large_move(repo):
    names = [f"p{number}/__init__.py" for number in range(300)]
    repo.commit({f"old/{name}": "x = 1\n" for name in names}, "Start")
    repo.git("mv", "old", "new")
    where = locate(str(repo.path))
    origins = touched_since(where, where.head, staged=True).origins
    assert origins == {f"new/{name}": f"old/{name}" for name in names}
