"""`brief --diff` on a large real history with no records: for the first time, and again."""

import shutil
import subprocess

from harness import side_by_side, timer

FIRST_LIMIT, REPEAT_LIMIT = 1.5, 10


def measure(bench, clone, paths):
    """The work tree of `clone` is changed and put back."""
    subprocess.run([bench.lore, "log", "--limit=1"], cwd=clone, check=True, capture_output=True)
    for path in paths:
        original = (clone / path).read_bytes()
        lines = original.splitlines(keepends=True)
        middle = len(lines) // 2
        (clone / path).write_bytes(b"".join(lines[:middle] + lines[middle + 4 :]))
        _measure_edit(bench, clone, path)
        (clone / path).write_bytes(original)


def _measure_edit(bench, clone, path):
    def forget():
        shutil.rmtree(clone / ".git" / "lore" / "pasts", ignore_errors=True)

    brief = [bench.lore, "brief", "--diff"]
    first, blame, log = side_by_side(
        timer(brief, clone, before=forget),
        timer(["git", "blame", "--", path], clone),
        timer(["git", "log", "--", path], clone),
        rounds=3,
    )
    work = f"`brief --diff`, `{path}` of {clone.name}"
    bench.report.ratio(
        f"first {work}", first, "`git blame` and `git log`", blame + log, FIRST_LIMIT
    )
    bench.against_python(f"repeated {work}", timer(brief, clone), REPEAT_LIMIT)
