"""Queries over commits: the first index, warm, and just after HEAD has moved."""

import itertools
import subprocess

from harness import run_once, side_by_side, timer

_AUTHOR = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "commit.gpgSign=false")
_BRANCH_LENGTH = 5


def path_query(bench, history):
    return [bench.lore, "constraints", history.typical, "--json"]


def warm(bench, history):
    work = f"warm path query, {history.label}"
    bench.against_python(work, timer(path_query(bench, history), history.folder), 6)


def warm_question(bench, history):
    ask = timer([bench.lore, "query", "why does a request retry?"], history.folder)
    bench.against_python(f"warm `query`, {history.label}", ask, 6)


def first_index(bench, history, baseline, limit, rounds=3):
    command = path_query(bench, history)
    ours = timer(command, history.folder, before=history.drop_index)
    seconds, theirs = side_by_side(ours, timer(baseline.split(), history.folder), rounds=rounds)
    bench.report.ratio(f"first index, {history.label}", seconds, f"`{baseline}`", theirs, limit)


def memory(bench, history, limit):
    """Returns the index's bytes."""
    history.drop_index()
    peak = run_once(path_query(bench, history), history.folder)[1]
    size = (history.folder / ".git" / "lore" / "index.sqlite").stat().st_size
    work, measured = f"first index, {history.label}: largest process", f"{size >> 20} MB on disk"
    bench.report.row(work, measured, "", f"{peak:.0f} MB", f"{limit} MB", peak < limit)
    return size


def moved_head(bench, history):
    """Every new commit holds a record, which costs more than a plain one."""
    numbers, query = itertools.count(), path_query(bench, history)

    def git(*args):
        command = ["git", "-c", "gc.auto=0", "-c", "core.hooksPath=none", *_AUTHOR, *args]
        return subprocess.check_output(command, cwd=history.folder, text=True).strip()

    def commit():
        with open(history.folder / history.busiest, "a") as file:
            file.write(f"added = {(number := next(numbers))}\n")
        message = f"Add a line\n\nConstraint: Line {number} stays\nConfidence: high"
        git("commit", "--quiet", "-m", message, history.busiest)

    def compare(label, move):
        moved, still = side_by_side(
            timer(query, history.folder, before=move), timer(query, history.folder)
        )
        work = f"first query after {label}, {history.label}"
        bench.report.ratio(work, moved, "a warm one", still, 2)

    start, tips = git("rev-parse", "HEAD"), []
    for _ in range(2):
        git("checkout", "--quiet", "--detach", start)
        for _ in range(_BRANCH_LENGTH):
            commit()
        tips.append(git("rev-parse", "HEAD"))
    turns = itertools.cycle(tips)
    compare("a branch switch", lambda: git("checkout", "--quiet", next(turns)))
    compare("a commit", commit)
    git("checkout", "--quiet", start)


def growth(bench, small, large, huge):
    """The larger history also has ten times the files, so each of git's diffs costs more."""
    baseline = "git log --name-status -M"
    size, huge_size = (memory(bench, history, 400) for history in (large, huge))
    first_index(bench, large, baseline, 1.5)
    first_index(bench, huge, baseline, 1.5, rounds=1)
    ratio = huge_size / size
    bench.report.row(
        f"index size, {huge.label}", "", large.label, f"{ratio:.1f}x", "11x", ratio < 11
    )
    queries = [timer(path_query(bench, each), each.folder) for each in (huge, small)]
    queries[1]()
    slow, quick = side_by_side(*queries)
    bench.report.ratio(f"warm path query, {huge.label}", slow, small.label, quick, 1.2)
