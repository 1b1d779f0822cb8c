"""`check` on its two hardest changes, at one and ten times the size."""

import subprocess

from harness import side_by_side, timer

SIZE = 20_000
# Ten times the work may take this much longer. Quadratic growth would give a hundred.
LIMIT = 15


def measure(bench):
    for work, build in (("lines, edited throughout", _edited), ("files, moved unstaged", _moved)):
        folders = [build(bench, size) for size in (SIZE, SIZE * 10)]
        timers = (timer([bench.lore, "check"], folder) for folder in folders)
        small, large = side_by_side(*timers, rounds=1)
        bench.report.ratio(f"`check`, {SIZE * 10:,} {work}", large, f"{SIZE:,}", small, LIMIT)


def _project(bench, name, files):
    """Every file has an old violation, so that each must be compared with its earlier version."""
    folder = bench.work / name
    folder.mkdir()

    def run(*command, stdin=None):
        subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True)

    rule = "- [CONV-2026-01-01-aaaa] Log through the logger. #forbid:`print($$$)`\n"
    stream = ["commit refs/heads/main\ncommitter Dev <dev@example.com> 0 +0000\ndata 0\n"]
    for path, text in (files | {".lore/_global/CONVENTIONS.md": rule}).items():
        stream.append(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    run("git", "init", "--quiet", "--initial-branch=main")
    run("git", "fast-import", stdin="".join(stream).encode())
    run("git", "reset", "--hard")
    run(bench.lore, "list")
    return folder


def _edited(bench, size):
    lines = [("print(a)\n", f"a = {n}\n", "\n", "b = a\n")[n % 4] for n in range(size)]
    folder = _project(bench, f"edited-{size}", {"a.py": "".join(lines)})
    lines[1::20] = (f"c = {n}\n" for n in range(len(lines[1::20])))
    (folder / "a.py").write_text("".join(lines))
    return folder


def _moved(bench, size):
    files = {f"old/{n // 100}/{n}.py": f"a = {n}\nb = a\nprint(b)\n" for n in range(size)}
    folder = _project(bench, f"moved-{size}", files)
    (folder / "old").rename(folder / "new")
    for n in range(0, size, 10):
        with open(folder / f"new/{n // 100}/{n}.py", "a") as file:
            file.write("c = b\n")
    return folder
