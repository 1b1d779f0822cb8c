"""A warm brief with 500 ADRs and 200 rule files, against the same project with none."""

import random
import subprocess

from harness import side_by_side, timer
from synthetic import write_history

LIMIT, ADRS, RULE_FILES = 1.2, 500, 200
WORDS = "cache queue token invoice retry session ledger upload schema worker tenant index".split()  # noqa: SIM905


def write_documents(folder):
    dice = random.Random(1)

    def sentence():
        return "{} the {} of each {} through `{}_{}`".format("keep", *dice.sample(WORDS, 4))

    files = {
        f"docs/adr/{n:04}-choice.md": f"# {n}. Choice {n}\n\n## Status\n\nAccepted\n\n"
        f"## Context\n\n{'It grew. ' * 200}\n\n## Decision\n\nWe will {sentence()}.\n"
        for n in range(1, ADRS + 1)
    }
    for n in range(RULE_FILES):
        rules = "".join(f"- Always {sentence()}.\n" for _ in range(15))
        always = "---\nalwaysApply: true\n---\n"
        files |= {f"packages/p{n}/AGENTS.md": rules} if n % 10 else {}
        files |= {} if n % 10 else {f".cursor/rules/r{n}.mdc": always + rules}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    subprocess.run(["git", "add", "--all"], cwd=folder, check=True)


def measure(bench):
    bare, full = bench.work / "no-documents", bench.work / "documents"
    (busiest, _), _ = (write_history(folder, 1_000, 0.2) for folder in (bare, full))
    write_documents(full)
    briefs = [timer([bench.lore, "brief", busiest], folder) for folder in (full, bare)]
    side_by_side(*briefs, rounds=2)
    seconds, without = side_by_side(*briefs)
    work = f"warm `brief`, {ADRS} ADRs and {RULE_FILES} rule files"
    bench.report.ratio(work, seconds, "no documents", without, LIMIT)
