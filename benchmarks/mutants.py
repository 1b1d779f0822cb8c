"""Break a seeded sample of the source's guards, one at a time, and see whether a test fails.

A guard is an `if` that ends in raise, return, continue or break, or a comprehension's filter.
In a scratch copy, its condition is made never to hold, and the tests that share most words with
it run until the time is up. A survivor is therefore a lead to read: a later test may catch it.
"""

import argparse
import ast
import math
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[1]
# Half of the sample comes from the code that writes, gates or decides what is in force.
CORE = ("files.py", "transaction.py", "git/", "memory/", "check/", "record/", "curate/", "sync/")
EXITS = (ast.Raise, ast.Return, ast.Continue, ast.Break)
TESTS_PER_MUTANT = 40


class Guard(NamedTuple):
    module: str
    condition: ast.expr
    context: str

    def __str__(self) -> str:
        return f"{self.module}:{self.condition.lineno} if {ast.unparse(self.condition)}"


def guards_in(source: Path, module: str) -> list[Guard]:
    found = {}
    for function in ast.walk(ast.parse((source / module).read_bytes())):
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        about = f"{module} {function.name} {ast.get_docstring(function) or ''}"
        for node in ast.walk(function):
            is_exit = isinstance(node, ast.If) and isinstance(node.body[-1], EXITS)
            filters = node.ifs if isinstance(node, ast.comprehension) else []
            for condition in [node.test] if is_exit else filters:
                found[condition] = Guard(module, condition, f"{about} {ast.unparse(node)}")
    return list(found.values())


def draw(source: Path, count: int, seed: int, skip: tuple[str, ...]) -> list[Guard]:
    modules = sorted(path.relative_to(source).as_posix() for path in source.rglob("*.py"))
    guards = [g for name in modules if not name.startswith(skip) for g in guards_in(source, name)]
    chance = random.Random(seed)
    core = chance.sample([g for g in guards if g.module.startswith(CORE)], count // 2)
    return core + chance.sample([g for g in guards if g not in core], count - len(core))


def broken(code: bytes, condition: ast.expr) -> bytes:
    """The condition is still evaluated, so that the names which it assigns exist."""
    lines = code.splitlines(keepends=True)
    start = sum(map(len, lines[: condition.lineno - 1])) + condition.col_offset
    end = sum(map(len, lines[: condition.end_lineno - 1])) + condition.end_col_offset
    return code[:start] + b"((" + code[start:end] + b") and False)" + code[end:]


def words(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[a-z]{3,}", text.lower())}


def words_by_test(project: Path) -> dict[str, set[str]]:
    tests = {}
    for path in sorted(project.glob("tests/**/test_*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
                name = f"{path.relative_to(project).as_posix()}::{node.name}"
                tests[name] = words(f"{name} {ast.unparse(node)}")
    return tests


def likeliest(guard: Guard, tests: dict[str, set[str]]) -> list[str]:
    """Rare shared words count most, and a test in the mirrored folder counts double."""
    spread = Counter(word for found in tests.values() for word in found)
    wanted, mirror = words(guard.context), f"tests/{guard.module.rpartition('/')[0]}/"

    def score(name: str) -> float:
        shared = sum(math.log(len(tests) / spread[word]) for word in sorted(wanted & tests[name]))
        return (shared + 2) * (2 if name.startswith(mirror) else 1) / len(tests[name]) ** 0.25

    return sorted(tests, key=score, reverse=True)[:TESTS_PER_MUTANT]


def first_failure(copy: Path, tests: list[str], seconds: float | None) -> str | None:
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "-rfE", *tests]
    env = os.environ | {"PYTHONPATH": str(copy / "src")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    with subprocess.Popen(
        command, cwd=copy, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            output = run.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            os.killpg(run.pid, signal.SIGKILL)
            return None
    if failure := re.search(r"^(?:FAILED|ERROR) ([^\s\[]+)", output, re.MULTILINE):
        return failure[1]
    if run.returncode:
        sys.exit(f"pytest could not run:\n{output}")
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=20, help="the limit for one mutant")
    parser.add_argument("--skip", nargs="+", default=[], help="paths under src/lore to leave out")
    parser.add_argument("--only", nargs="+", type=int, help="run only the mutants so numbered")
    parser.add_argument("--tests", nargs="+", help="run these tests instead of the likeliest")
    parser.add_argument("--list", action="store_true", help="print the sample and stop")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "project"
        shutil.copytree(PROJECT, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
        source, tests, killers = copy / "src/lore", words_by_test(copy), []
        sample = enumerate(draw(source, args.count, args.seed, tuple(args.skip)), 1)
        chosen = {number: guard for number, guard in sample if number in (args.only or [number])}
        if args.list:
            print(*(f"{number} {guard}" for number, guard in chosen.items()), sep="\n")
            return
        for number, guard in chosen.items():
            path = source / guard.module
            code = path.read_bytes()
            path.write_bytes(broken(code, guard.condition))
            killer = first_failure(copy, args.tests or likeliest(guard, tests), args.seconds)
            path.write_bytes(code)
            killers += [killer] if killer else []
            print(number, guard, f"KILLED by {killer}" if killer else "SURVIVED", flush=True)
        if killers and (failing := first_failure(copy, sorted(set(killers)), None)):
            sys.exit(f"{failing} fails on the unbroken source too, so its kills do not count.")
        print(f"{len(killers)} were killed, and {len(chosen) - len(killers)} survived.")


if __name__ == "__main__":
    main()
