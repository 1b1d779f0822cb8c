"""A violation that only moved or was reformatted is not new, and one more copy is."""

import pytest
from checking import FILLER, PRINT, places, rule

OLD = "def show(a):\n    print(a, 'x')\n    return a\n"


@pytest.mark.parametrize(
    ("files", "new"),
    [
        ({"src/a.py": 'if b:\n    print(\n        a,\n        "x",\n    )\n'}, []),
        ({"src/a.py": "a = 1\n", "src/b.py": FILLER + "print(a, 'x')\n"}, []),
        ({"src/a.py": None, "src/b.py": FILLER + "print(a, 'x')\n"}, []),
        ({"src/a.py": "print(a, 'x')\n" + OLD}, ["src/a.py:1"]),
        ({"src/a.py": OLD + "def again(a):\n    print(a, 'x')\n"}, ["src/a.py:5"]),
        ({"src/a.py": "def first(a):\n    print(a, 'x')\n" + OLD}, ["src/a.py:2"]),
        ({"src/a.py": OLD + "a = 1\n", "src/b.py": OLD}, ["src/b.py:2"]),
        ({"src/a.py": "", "src/b.py": OLD, "src/c.py": "print(a, 'x')\n"}, ["src/c.py:1"]),
        ({"src/a.py": OLD.replace("'x'", "'y'")}, ["src/a.py:2"]),
        ({"tools/t.py": "", "src/b.py": "print('tool')\n"}, ["src/b.py:1"]),
        ({"src/notes.md": "", "src/b.py": "print('prose')\n"}, ["src/b.py:1"]),
    ],
)
def test_what_is_new(repo, files, new):
    start = {"src/a.py": OLD, "tools/t.py": "print('tool')\n", "src/notes.md": "print('prose')\n"}
    rule(repo, f"#paths:src {PRINT}", start)
    for name, text in files.items():
        repo.git("rm", "-q", name) if text is None else repo.write(name, text)
    assert places(repo) == new
    repo.git("add", "-A")
    assert places(repo, "--staged") == new
    commit = repo.commit([], "Change")
    assert repo.lore("review", "HEAD~").returncode == bool(new)
    past = repo.json("add", "Be quiet", "--paths", "src", "--forbid", "print($$$)", "--dry-run")
    stopped = [each for each in past["backtest"]["stopped"] if each["commit"] == commit]
    assert [f"{each['file']}:{each['line']}" for each in stopped] == new


def test_one_file_is_judged_with_the_whole_change_in_view(repo):
    rule(repo, PRINT, {"a.py": OLD})
    repo.write("a.py", "")
    repo.write("c.py", OLD)
    assert places(repo, "c.py") == []
    repo.write("b.py", OLD)
    assert places(repo, "b.py") == ["b.py:2"]
