"""`check` on its hardest changes, at one and ten times the size."""

import random
import subprocess

from harness import side_by_side, timer

# Ten times the work may take this much longer. Quadratic growth would give a hundred.
LIMIT = 15


def measure(bench):
    for work, build, size in (
        ("lines, edited throughout", _edited, 20_000),
        ("files, moved unstaged", _moved, 20_000),
        ("matches in one minified line", _minified, 10_000),
        ("functions that each match a symbol's rule", _symbols, 2_000),
        ("functions, reordered", _reordered, 4_000),
    ):
        folders = [build(bench, each) for each in (size, size * 10)]
        timers = (timer([bench.lore, "check"], folder) for folder in folders)
        small, large = side_by_side(*timers, rounds=1)
        bench.report.ratio(f"`check`, {size * 10:,} {work}", large, f"{size:,}", small, LIMIT)


def _project(bench, name, files, paths="**"):
    """Every file has an old violation, so that each must be compared with its earlier version."""
    folder = bench.work / name
    folder.mkdir()

    def run(*command, stdin=None):
        subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True)

    rule = f"- [CONV-2026-01-01-aaaa] Use the logger. #paths:`{paths}` #forbid:`print($$$)`\n"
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


def _minified(bench, size):
    line = "print(a);" * size + "\n"
    folder = _project(bench, f"minified-{size}", {"a.js": line})
    (folder / "a.js").write_text(line + "a = 1;\n")
    return folder


def _symbols(bench, size):
    text = "".join(f"def f{n}(a):\n    print(a)\n\n" for n in range(size))
    folder = _project(bench, f"symbols-{size}", {"a.py": text}, "a.py::f1")
    (folder / "a.py").write_text(text + "a = 1\n")
    return folder


def _reordered(bench, size):
    """The one old violation stays in its place, so that the check passes."""
    functions = [f"def f{n}(a):\n    b = a\n    return b\n\n" for n in range(size)]
    folder = _project(bench, f"reordered-{size}", {"a.py": "print(1)\n" + "".join(functions)})
    random.Random(size).shuffle(functions)
    (folder / "a.py").write_text("print(1)\n" + "".join(functions))
    return folder
