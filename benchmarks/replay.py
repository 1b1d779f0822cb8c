"""Edit replay: how many of the directives behind a real edit would a brief have delivered?

For each commit that modifies a file, the lines that it changes are blamed at its parent. The active
Directive lines of the records that wrote them are what its author needed. No labels are involved.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from lore import Project
from lore.sources.records.vocabulary import split_until

BUDGET, MOST_FILES = 400, 10
# Each way of asking, and the share that it must deliver.
GOALS = {"`git log`": 0, "`brief FILE`": 0, "`brief FILE --task`": 0.75, "`brief --diff`": 0.95}
NOT_CODE = r"(?i)\.(md|mdx|rst|txt|adoc|lock)$|(^|/)docs?/|-lock\.(json|yaml)$|(^|/)go\.sum$"


def git(clone, *args):
    done = subprocess.run(["git", "-C", clone, *args], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def edits(clone):
    """Yield each commit, subject, file and needed texts, while the parent is checked out."""
    project = Project.open(clone)
    log = git(clone, "log", "--reverse", "--topo-order", "--no-merges", "--format=%H %s")
    for commit, _, subject in [line.partition(" ") for line in log.splitlines()][1:]:
        flags = ("-r", "--no-renames", "--no-commit-id", "--name-status")
        changes = git(clone, "diff-tree", *flags, commit)
        files = [line[2:] for line in changes.splitlines() if line.startswith("M\t")]
        files = [file for file in files if not re.search(NOT_CODE, file)]
        if not files or changes.count("\n") > MOST_FILES:
            continue
        git(clone, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
        # Only commit records are measured.
        shutil.rmtree(Path(clone, ".lore"), ignore_errors=True)
        for file in files:
            records = project.context(file).atoms
            authors = blamed(clone, commit, file) if records else ()
            lines = (
                line for record in records if record.commit in authors for line in record.guidance
            )
            if needed := {plain(split_until(g.text)[1]) for g in lines if g.key == "Directive"}:
                yield commit, subject, file, needed


def blamed(clone, commit, file):
    patch = git(clone, "diff", "-U0", f"{commit}^", commit, "--", file)
    hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", patch, re.MULTILINE)
    ranges = [f"-L{first},+{count or 1}" for first, count in hunks if count != "0"]
    lines = git(clone, "blame", "--porcelain", *ranges, "HEAD", "--", file) if ranges else ""
    return set(re.findall(r"^([0-9a-f]{40,64}) \d+ \d+", lines, re.MULTILINE))


def plain(text):
    return " ".join(text.lower().split()).rstrip(".")


def shares(clone, commit, subject, file, needed):
    project = Project.open(clone)
    answers = [git(clone, "log", "--", file).encode()[: BUDGET * 4].decode(errors="ignore")]
    answers += [project.brief(file, task=task, budget=BUDGET).text for task in (None, subject)]
    git(clone, "checkout", commit, "--", file)
    answers.append(project.brief(diff="HEAD", budget=BUDGET).text)
    git(clone, "checkout", "HEAD", "--", file)
    return [mean(text in plain(answer) for text in needed) for answer in answers]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="repositories or bundles")
    print("| History | Edits |", " | ".join(GOALS), "|\n" + "|---" * (len(GOALS) + 2) + "|")
    every = []

    def row(name, scored):
        means = list(map(mean, zip(*scored, strict=True)))
        print(f"| {name} | {len(scored)} |", " | ".join(f"{m:.0%}" for m in means), "|", flush=True)
        return means

    for history in parser.parse_args().histories:
        with tempfile.TemporaryDirectory() as clone:
            git(".", "clone", "--quiet", history, clone)
            scored = [shares(clone, *edit) for edit in edits(clone)]
        row(history.stem, scored)
        every += scored
    return any(m < goal for m, goal in zip(row("All", every), GOALS.values(), strict=True))


if __name__ == "__main__":
    sys.exit(main())
