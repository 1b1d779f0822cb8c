"""`audit`, `sync` and `report` with 5,000 entries and 500 checks, against an earlier release."""

import random
from datetime import date

from harness import side_by_side, timer
from projects import git

ENTRIES, CHECKS, FILES, LEAST = 5_000, 500, 300, 3


def write_project(folder):
    dice = random.Random(0)
    words = sorted({"".join(dice.choices("bdgklmnprtaeiou", k=7)) for _ in range(3000)})
    for number in range(FILES):
        calls = (f"    {'_'.join(dice.sample(words, 2))}(value)\n" for _ in range(40))
        old_call = f"    old_{words[number]}(value)\n" * (number % 10 == 0)
        file = folder / "src" / words[number % 20] / f"{words[number]}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"def {words[number]}(value):\n{''.join(calls)}{old_call}")
    today, lines = date.today(), []
    for number in range(ENTRIES):
        name, topic = f"old_{words[number % CHECKS]}", " ".join(dice.sample(words, 5))
        tags = [f"#forbid:`{name}($$$)`", f"#forbid-text:`{name}`"][number % 5 == 0]
        tags += f" #paths:src/{words[number % 20]}/" * (number % 2)
        own = words[number % FILES]
        where = ["", f" in `{own}()`", f" in src/{words[number % FILES % 20]}/{own}.py"][number % 3]
        text = f"Keep the {topic} apart{where}. #added:{today} {tags * (number < CHECKS)}"
        lines.append(f"- [CONV-{today}-{number:04x}] {text.strip()}\n")
    bank = folder / ".lore" / "_global" / "CONVENTIONS.md"
    bank.parent.mkdir(parents=True)
    bank.write_text("".join(lines))
    for command in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "-m", "Start"]):
        git(folder, *command)


def measure(bench, earlier):
    """`earlier` is the command of release 0.1.0. Each release has its own copy, and index."""
    folders = {bench.lore: bench.work / "checks-now", earlier: bench.work / "checks-before"}
    for folder in folders.values():
        write_project(folder)
    for words in (["audit"], ["sync"], ["report"]):
        timers = [timer([lore, *words], folder) for lore, folder in folders.items()]
        side_by_side(*timers, rounds=1)
        now, before = side_by_side(*timers, rounds=3)
        work = f"`{words[0]}`, {ENTRIES:,} entries and {CHECKS} checks"
        against, result = f"0.1.0, {before:.1f} s", f"{before / now:.1f}x faster"
        bench.report.row(work, f"{now:.1f} s", against, result, f"{LEAST}x", before / now >= LEAST)
