"""Trying a check on 500 commits, against `git log -p -500` on the same paths.

Usage: python benchmarks/backtest_speed.py CLONES, a folder with clones of pytest and caddy.
"""

import sys
import time
from pathlib import Path

from clones import scratch_checkout
from harness import Report, side_by_side, timer

from lore.check.backtest import backtest
from lore.check.rules import Rule
from lore.git.repo import locate
from lore.sources.bank.entry import Entry, Tag

LIMIT = 3
# For each repository: the kind of check, its value, and the folder in which it holds.
CHECKS = {
    "pytest": [
        ("forbid", "print($$$)", ""),
        ("forbid", "os.path.join($$$)", "src"),
        ("forbid", "isinstance($$$)", "src"),
        ("forbid-import", "typing", ""),
        ("forbid-text", "TODO", ""),
    ],
    "caddy": [
        ("forbid", "fmt.Println($$$)", ""),
        ("forbid", "panic($$$)", "modules"),
        ("forbid", "fmt.Errorf($$$)", ""),
        ("forbid-import", "io/ioutil", ""),
    ],
}


def measure(report, clone, kind, value, folder):
    entry = Entry("CONV-1", "_global/CONVENTIONS.md", 1, "A rule", ())
    rules = [Rule(entry, Tag(kind, value, ""), (f"/{folder}" if folder else "**",))]
    repo, results = locate(str(clone)), []

    def trial():
        start = time.perf_counter()
        # With the usual deadline, a slow trial would seem to be fast.
        results.append(backtest(repo, rules, seconds=60))
        return time.perf_counter() - start

    log = ["git", "log", "-p", "-500", "--", *filter(None, [folder])]
    seconds, baseline = side_by_side(trial, timer(log, clone), rounds=2)
    stopped = len({stop.commit for stop in results[-1].stopped})
    work = f"{clone.name}/{folder}, `{value}`: stops {stopped} of {results[-1].commits}"
    report.ratio(work, seconds, "`git log -p -500`", baseline, LIMIT)


def main(clones):
    report = Report()
    for name, checks in CHECKS.items():
        with scratch_checkout(Path(clones), name, "HEAD") as clone:
            for check in checks:
                measure(report, clone, *check)
    return report.misses > 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    sys.exit(main(sys.argv[1]))
