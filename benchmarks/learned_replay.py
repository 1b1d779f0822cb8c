"""Replay later commits through the checks that a repository's bank holds, and print each alert.

Usage: python benchmarks/learned_replay.py REPO TIP, with REPO checked out where it learned them.
"""

import argparse
import subprocess
from pathlib import Path

from lore.check.backtest import backtest
from lore.check.rules import rules_of
from lore.memory.session import Memory, Session
from lore.tree import Tree


def replay(memory: Memory, tip: str, most: int, seconds: float) -> None:
    """Print each entry's alerts. One is gone if no file at the tip holds its line any more."""
    repo, bank = memory.repo, memory.bank
    for entry in (each for each in bank.entries if each.checks):
        rules, broken = rules_of(bank, [entry], Tree(repo))
        if broken:
            raise SystemExit("\n".join(broken))
        trial = backtest(repo, rules, f"HEAD..{tip}", most=most, seconds=seconds)
        commits, stops, cut_short = trial
        force = "advisory" if entry.is_advisory else "fails a gate"
        print(f"{entry.text} ({force}): {len(stops)} alerts in {commits} commits")
        if cut_short:
            print(f"  No more were tried, as {cut_short}.")
        for commit, path, line, text in stops:
            search = ("git", "grep", "-qIF", "-e", text.strip(), tip, "--", f"*{Path(path).suffix}")
            status = subprocess.run(search, cwd=repo.root, check=False).returncode
            fate = {0: "stands", 1: "gone"}.get(status, "unknown")
            print(f"  {fate} {commit[:8]} {path}:{line} {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("tip")
    parser.add_argument("--most", type=int, default=2000, help="commits to replay")
    parser.add_argument("--seconds", type=float, default=60, help="time for each entry")
    args = parser.parse_args()
    session = Session(str(args.repo.resolve()))
    session.ask(lambda memory: replay(memory, args.tip, args.most, args.seconds))


if __name__ == "__main__":
    main()
