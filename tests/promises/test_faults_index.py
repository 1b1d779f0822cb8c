"""Whatever happens to the index and the caches, the answer is that of a fresh one."""

import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from faults import fault, read_only
from support import Repo, record

RULES = ".lore/_global/CONVENTIONS.md"
ASKED = [("context", "a.py"), ("query", "retry webhooks"), ("brief", "a.py")]
PAGE = 4096


@pytest.fixture
def project(repo):
    """Some rows are longer than a page, since SQLite cannot tell when their ends are lost."""
    many = [f"Constraint: Retry case {n} " + "with care " * 9 for n in range(90)]
    repo.commit("a.py", record("a", "Constraint: No webhooks"))
    repo.commit(
        {RULES: "- [CONV-1] Retry twice\n- [CONV-2] Webhooks " + "and so on " * 900}, "Start"
    )
    repo.commit("a.py", record("b", *many))
    repo.commit(
        "a.py",
        record("c", "Directive: Sign webhooks, and never skip the check", "Supersedes: 0000000a"),
    )
    return repo


def answers(repo, **options):
    return [repo.out(*args, **options) for args in ASKED]


def fresh(repo):
    shutil.rmtree(repo.index_file.parent, ignore_errors=True)
    return answers(repo)


def hook(run, repo, event="PostToolUse", **options):
    payload = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": event}
    payload |= {"tool_name": "Read", "tool_input": {"file_path": str(repo.path / "a.py")}}
    result = run("hook", stdin=json.dumps(payload), **options)
    assert result.returncode == 0
    return result.stdout


@pytest.mark.parametrize("kind", ["die", "limit"])
@pytest.mark.parametrize("is_refresh", [False, True])
def test_a_kill_or_a_full_disk_while_indexing(project, tmp_path, kind, is_refresh):
    expected, index = fresh(project), project.index_file
    size = index.stat().st_size
    project.git("checkout", "-q", "HEAD~3")
    fresh(project)
    shutil.copy(index, tmp_path / "old")
    project.git("checkout", "-q", "main")
    for limit in range(100, size - PAGE, size // 3):
        shutil.rmtree(index.parent)
        if is_refresh:
            index.parent.mkdir()
            shutil.copy(tmp_path / "old", index)
        struck = project.lore(*ASKED[1], env=fault(kind, limit))
        assert struck.returncode < 0 if kind == "die" else struck.stdout == expected[1]
        assert [project.out(*args) for args in ASKED[:2]] == expected[:2]
        assert [path.name for path in index.parent.iterdir() if path.is_file()] == [index.name]


@pytest.mark.parametrize(
    ("table", "is_unseen"),
    [
        *((name, False) for name in ("links_by_handle", "changes_by_path", "postings_by_term")),
        # As a failing disk would leave it, with its time unchanged.
        *((name, True) for name in ("bank_files", "state", "commits", None)),
    ],
)
def test_a_partly_zeroed_index(project, table, is_unseen):
    expected, index = fresh(project), project.index_file
    with closing(sqlite3.connect(index)) as db:
        pages = dict(db.execute("SELECT name, rootpage FROM sqlite_master"))
    content, times = bytearray(index.read_bytes()), index.stat()
    for page, start in enumerate(range(0, len(content), PAGE), start=1):
        if page == pages.get(table):
            content[start + PAGE - 512 : start + PAGE] = bytes(512)
        elif not table and not content[start]:
            # It holds the end of a long row.
            content[start : start + PAGE] = bytes(PAGE)
    index.write_bytes(content)
    if is_unseen:
        os.utime(index, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert answers(project) == expected


@pytest.mark.parametrize(
    "damage", [lambda old: old[:-9], lambda old: old[:40] + bytes(9) + old[49:]]
)
def test_a_damaged_blame_cache(project, damage):
    expected = fresh(project)
    (kept,) = project.index_file.with_name("blame").iterdir()
    whole = kept.read_bytes()
    for kind in ("blame", "lines", "cues"):
        for file in project.index_file.with_name(kind).iterdir():
            file.write_bytes(damage(file.read_bytes()))
    assert project.out(*ASKED[2], env=fault("limit", 20)) == expected[2]
    assert (answers(project), kept.read_bytes()) == (expected, whole)


@pytest.mark.parametrize("index", ["current", "behind", "damaged", "missing"])
def test_a_read_only_repository(project, index):
    expected = fresh(project)
    if index == "behind":
        project.git("checkout", "-q", "HEAD~3")
        answers(project)
        project.git("checkout", "-q", "main")
    elif index == "damaged":
        project.index_file.write_bytes(b"damaged" * 999)
    elif index == "missing":
        shutil.rmtree(project.index_file.parent)
    with read_only(project) as lore:
        assert [lore(*args).stdout for args in ASKED] == expected
        told = hook(lore, project)
        assert "Sign webhooks" in told and "No webhooks" not in told


def test_the_hook_on_a_full_disk(project):
    answers(project)
    project.commit("jobs/package.json", "Add a folder")
    answers(project)
    full = fault("limit", 10)
    assert "Sign webhooks" in hook(project.lore, project, env=full)
    # A notice that cannot be noted as given would come at every stop.
    assert not hook(project.lore, project, "Stop", env=full)
    assert not list(project.index_file.parent.rglob("*.new"))
    assert "lore sync" in hook(project.lore, project, "Stop")


def test_readers_and_writers_in_two_worktrees_while_head_moves(project, tmp_path):
    project.git("worktree", "add", "-q", "--detach", tmp_path / "other")
    trees, heads = [project, Repo(tmp_path / "other")], [project.head + "~2", project.head]
    possible = set()
    for head in heads:
        project.git("reset", "-q", "--soft", head)
        possible.add(tuple(project.ids("log")))

    def work(number):
        repo = trees[number % 2]
        if number % 3 == 0:
            repo.out("add", f"Fact {number}", "--scope", f"s{number}")
        if number % 7 == 0:
            repo.run("sh", "-c", 'rm -f "$0"', repo.index_file)
        repo.run("git", "update-ref", "HEAD", heads[number // 2 % 2])
        assert "Retry twice" in repo.out("query", "retry twice")
        return tuple(repo.ids("log"))

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(24))) <= possible
    for first, repo in zip((0, 3), trees, strict=True):
        facts = {entry["text"] for entry in repo.json("list") if "Fact" in entry["text"]}
        assert facts == {f"Fact {number}" for number in range(first, 24, 6)}
        assert answers(repo) == fresh(repo)
