"""Missing objects, huge commits, grafts, links and sparse checkouts, as a reader meets them."""

import random

import pytest
from every_command import readers, tell_story, told_by_hook
from support import Repo, partial_clone, record

from lore.git.renames import pair_moved


def text(name, count=20):
    return "".join(f"{name}_{n} = {n}\n" for n in range(count))


def object_file(repo, revision):
    name = repo.git("rev-parse", revision)
    return repo.path / ".git/objects" / name[:2] / name[2:]


def test_a_missing_blob_costs_only_its_own_rename_until_it_is_back(repo, tmp_path):
    repo.commit({"big.csv": text("big"), "a.py": text("a")}, record("a", "Constraint: Keep it"))
    repo.git("mv", "big.csv", "data.csv")
    repo.git("mv", "a.py", "b.py")
    repo.commit(["data.csv", "b.py"], "Rename and edit")
    blob = object_file(repo, "HEAD~:big.csv")
    blob.rename(tmp_path / "blob")

    result = repo.lore("brief", "b.py", "--all")
    assert (result.returncode, result.stderr.count("partial")) == (0, 1)
    assert "Keep it" in result.stdout
    assert repo.ids("context", "data.csv") == []
    assert repo.ids("why", "b.py") == ["a"]
    assert "answer is partial" in told_by_hook(repo, "b.py")
    assert "partial" not in told_by_hook(repo, "data.csv")
    trace = tmp_path / "trace"
    repo.out("context", "b.py", env={"GIT_TRACE": str(trace)})
    assert len(trace.read_text().splitlines()) == 1

    (tmp_path / "blob").rename(blob)
    assert repo.ids("context", "data.csv") == ["a"]
    assert repo.json("brief", "data.csv")["warnings"] == []


@pytest.mark.parametrize("lack", ["blob:none", "tree:0", "HEAD~2:old.py", "HEAD~2:src"])
def test_every_reader_answers_and_says_once_what_is_partial(repo, lack):
    tell_story(repo)
    if lack.startswith("HEAD"):
        object_file(repo, lack).unlink()
    else:
        repo = partial_clone(repo, lack)
    names = ("context", "why", "history", "query", "log", "stale")
    commands = [each for each in readers("new.py") if each[0] in names]
    for command in [*commands, ("brief", "src/a.py:2"), ("stale", "src/a.py"), ("audit",)]:
        result = repo.lore("--json", *command)
        assert result.returncode == 0, (command, result.stderr)
        assert result.stderr.count("answer is partial") == 1, command
    assert repo.lore("report").returncode == 0
    assert "answer is partial" in repo.lore("doctor", "--all").stdout


def test_a_blobless_clone_is_whole_after_the_fetch_that_lore_suggests(repo):
    if "refetch" not in repo.run("git", "fetch", "-h").stdout:
        pytest.skip("`git fetch --refetch` came in git 2.36")
    clone = partial_clone(tell_story(repo), "blob:none")
    assert clone.ids("why", "src/a.py:2") == ["a"]
    (warning,) = clone.json("brief", "src/a.py")["warnings"]
    clone.git(*warning.split("`")[1].split()[1:])
    for command in (("brief", "src/a.py"), ("why", "new.py"), ("context", "old.py")):
        assert clone.json(*command) == repo.json(*command)


def test_a_rename_is_found_in_a_commit_over_gits_limit(repo):
    repo.import_history([([f"old/{n}.txt" for n in range(3100)], "Start")])
    repo.commit({"a.py": text("a")}, record("a", "Constraint: Keep it"))
    repo.git("rm", "-rq", "old", "a.py")
    files = {f"new/n{n}.txt": "other\n" for n in range(3100)}
    repo.commit(files | {"b.py": text("a") + "more\n"}, "Move everything")
    assert repo.ids("context", "b.py") == ["a"]
    assert repo.ids("context", "new") == []


def test_files_are_paired_by_their_lines():
    rng = random.Random(1)
    old = {f"o{n}": ["import os", *(str(rng.random()) for _ in range(20))] for n in range(60)}
    kept = {name: rng.choice([0, 5, 15, 20]) for name in old}
    new = {
        f"n{name}": lines[: kept[name] + 1] + [str(rng.random()) for _ in range(20 - kept[name])]
        for name, lines in old.items()
    }
    deleted, added = (
        [(name, "\n".join(lines).encode()) for name, lines in side.items()] for side in (old, new)
    )
    assert pair_moved(deleted, added) == {f"n{n}": n for n in old if kept[n] > 10}


def test_grafts_and_replacements_are_followed(repo):
    first, _, third = (repo.commit(f"{n}.py", record(n, f"Constraint: Rule {n}")) for n in "abc")
    assert repo.ids("log") == ["c", "b", "a"]
    repo.write(".git/info/grafts", f"{third} {first}\n")
    assert repo.ids("log") == ["c", "a"]
    repo.write(".git/info/grafts", f"# Cut\n{third}\n")
    found = repo.json("context", "a.py")
    assert found["results"] == [] and "graft hides" in found["warnings"][0]
    (repo.path / ".git/info/grafts").unlink()
    assert repo.json("log")["warnings"] == []
    repo.git("replace", "--graft", third)
    for _ in ("loose", "packed"):
        found = repo.json("log")
        assert len(found["results"]) == 1 and "graft hides" in found["warnings"][0]
        repo.git("pack-refs", "--all")


def test_a_link_has_its_files_guidance_and_its_own(repo, tmp_path):
    repo.commit({"shared/limits.py": "x = 1\n"}, record("a", "Constraint: Keep x"))
    outside = Repo.create(tmp_path / "outside")
    outside.commit("x.py", record("f", "Constraint: Foreign"))
    (repo.path / "app").mkdir()
    links = {"app/l.py": "../shared/limits.py", "twice.py": "app/l.py", "lib": "shared"}
    links |= {"out.py": outside.path / "x.py", "loop": "loop", "git": ".git/HEAD"}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    repo.commit([], record("b", "Constraint: Keep the links"))
    repo.out("add", "Limits are integers", "--paths", "shared/**")

    for name in ("app/l.py", "twice.py", "lib/limits.py", "app/l.py:1"):
        found = repo.out("brief", name)
        assert "Keep x" in found and "integers" in found and "code gone" not in found, name
        assert repo.ids("why", name) == ["a"]
    assert repo.ids("context", "l.py", cwd="app") == ["b", "a"]
    assert "Keep x" in told_by_hook(repo, "app/l.py")
    for name in ("out.py", "loop", "git"):
        assert repo.ids("context", name) == ["b"]


def test_a_file_outside_the_sparse_cone_exists(repo):
    repo.commit(["in/a.py", "out/deep/plain.py"], "Start")
    repo.commit("out/deep/b.py", record("a", "Constraint: Keep it"))
    repo.git("sparse-checkout", "set", "--cone", "in")
    assert repo.ids("why", "out/deep/b.py:1") == repo.ids("context", "out") == ["a"]
    found = repo.json("brief", "out/deep/plain.py")
    assert found["warnings"] == found["items"] == []
    assert "Keep it" in repo.out("brief", "out/deep/new.py")


def test_a_small_commit_whose_diff_cannot_be_read_keeps_its_lines(repo):
    files = {"rows.csv": text("row"), "a.py": "x = 1\n"}
    repo.commit(files, record("a", "Directive: Always keep x at one"))
    blob = object_file(repo, "HEAD:rows.csv")
    repo.commit({"rows.csv": text("other")}, "Replace the rows")
    blob.unlink()
    assert "keep x at one" in repo.out("brief", "a.py")
