"""Measure lore's speed on a wheel install, as ratios taken in one run. Exits 1 on a miss."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import agent_speed
import audit_speed
import bank_growth
import bank_query
import check_growth
import checking
import commit_hook
import document_speed
import history_speed
import plain_speed
import rival_speed
from harness import PROJECT, Report, install_wheel, side_by_side, timer
from synthetic import write_history


class History(NamedTuple):
    label: str
    folder: Path
    busiest: str
    typical: str

    def drop_index(self):
        shutil.rmtree(self.folder / ".git" / "lore", ignore_errors=True)

    def drop_cached_results(self):
        for folder in filter(Path.is_dir, (self.folder / ".git" / "lore").iterdir()):
            shutil.rmtree(folder)


class Bench:
    def __init__(self, work, generator):
        self.work, self.generator = work, generator
        self.python, self.lore = install_wheel(work)
        self.bare = timer([self.python, "-c", "pass"], work)
        self.report = Report()

    @cached_property
    def rival(self):
        return rival_speed.install(self.work)

    def history(self, commits, has_records=True):
        label = f"{commits:,} commits" + ("" if has_records else " with no records")
        folder = self.work / label.replace(",", "").replace(" ", "-")
        if self.generator and has_records:
            command = [sys.executable, self.generator, folder, f"--commits={commits}"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            files = json.loads((folder / ".git" / "truth.json").read_text())["files"]
            return History(label, folder, files["hot"]["path"], files["typical"]["path"])
        return History(label, folder, *write_history(folder, commits, 0.2 * has_records))

    def real_history(self, source):
        folder = self.work / "real"
        subprocess.run(["git", "clone", "--quiet", source, folder], check=True)
        log = subprocess.check_output([self.lore, "log", "--json"], cwd=folder)
        records = Counter(
            f for record in json.loads(log)["results"] for f in record["files_changed"]
        )
        ranked = [file for file, _ in records.most_common() if (folder / file).is_file()]
        label = "lore's own history" if source == PROJECT else source.stem
        return History(label, folder, ranked[0], ranked[len(ranked) // 4])

    def against_python(self, work, measurement, limit):
        measurement()
        seconds, bare = side_by_side(measurement, self.bare)
        self.report.ratio(work, seconds, "`python -c pass`", bare, limit)


def measure_all(bench, real_source):
    small, medium, large = map(bench.history, (1_000, 10_000, 100_000))
    real = bench.real_history(real_source)
    history_speed.first_index(bench, large, "git log --name-status -M", 1.5)
    plain = bench.history(100_000, has_records=False)
    history_speed.first_index(bench, plain, "git log --format=%B", 2.5, rounds=7)
    history_speed.memory(bench, large, 200)
    for history in (small, medium, large, real):
        history_speed.warm(bench, history)
    if bench.rival:
        rival_speed.measure(bench, medium, large)
    agent_speed.measure(bench, large)
    bench.against_python(
        f"warm `brief`, {real.label}", timer([bench.lore, "brief", real.busiest], real.folder), 8
    )
    for history in (large, real):
        history_speed.warm_question(bench, history)
    history_speed.moved_head(bench, large)
    document_speed.measure(bench)
    for benchmark in (commit_hook, bank_query, bank_growth, checking, check_growth, audit_speed):
        benchmark.measure(bench)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--generator",
        type=lambda path: Path(path).resolve(),
        help="a script to write the histories: `SCRIPT DIR --commits=N` leaves DIR/.git/truth.json",
    )
    parser.add_argument(
        "--real",
        type=lambda path: Path(path).resolve(),
        default=PROJECT,
        help="a repository or bundle with records (this one)",
    )
    parser.add_argument(
        "--million", action="store_true", help="only the growth to 1,000,000 commits"
    )
    parser.add_argument(
        "--git", type=lambda path: Path(path).resolve(), help="also a scratch clone of git/git"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work), args.generator)
        if args.million:
            history_speed.growth(bench, *map(bench.history, (1_000, 100_000, 1_000_000)))
        else:
            measure_all(bench, args.real)
        if args.git:
            plain_speed.measure(bench, args.git, ["diff.c", "builtin/gc.c", "oid-array.c"])
        return bool(bench.report.misses)


if __name__ == "__main__":
    sys.exit(main())
