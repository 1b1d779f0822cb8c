"""Edit replay: how much of the guidance that a real edit needed would a brief have delivered?

For each commit that modifies a file, the lines that it changes are blamed at its parent. The active
guidance of the atoms that wrote them is what its author needed. No labels are involved.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from lore import Project
from lore.features.brief.layout import BriefItem, Rest, lay_out
from lore.formats.records.vocabulary import as_sentence, split_until

BUDGETS = {400: 0.90, 800: 0.97}
METHODS = ("`git log`", "Newest first", "`brief`", "`brief --task`")
MOST_FILES = 10
NOT_CODE = r"(?i)\.(md|mdx|rst|txt|adoc|lock)$|(^|/)docs?/|-lock\.(json|yaml)$|(^|/)go\.sum$"


class Edit(NamedTuple):
    file: str
    subject: str
    # The file's active atoms, newest first, and those of them that wrote the changed lines.
    atoms: tuple
    needed: list


def git(clone, *args):
    done = subprocess.run(["git", "-C", clone, *args], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def edits(clone):
    """Each is yielded while the clone has its parent checked out."""
    project = Project.open(clone)
    log = git(clone, "log", "--reverse", "--topo-order", "--no-merges", "--format=%H %s")
    for commit, _, subject in [line.partition(" ") for line in log.splitlines()][1:]:
        changes = git(clone, "diff-tree", "-r", "-M", "--no-commit-id", "--name-status", commit)
        files = [line[2:] for line in changes.splitlines() if line.startswith("M\t")]
        files = [file for file in files if not re.search(NOT_CODE, file)]
        if not files or changes.count("\n") > MOST_FILES:
            continue
        git(clone, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
        # Only commit records are measured.
        shutil.rmtree(Path(clone, ".lore"), ignore_errors=True)
        for file in files:
            atoms = project.context(file).atoms
            authors = blamed(clone, commit, file) if atoms else ()
            if needed := [atom for atom in atoms if atom.commit in authors and atom.guidance]:
                yield Edit(file, subject, atoms, needed)


def blamed(clone, commit, file):
    patch = git(clone, "diff", "-U0", f"{commit}^", commit, "--", file)
    hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", patch, re.MULTILINE)
    ranges = [f"-L{first},+{count or 1}" for first, count in hunks if count != "0"]
    lines = git(clone, "blame", "--porcelain", *ranges, "HEAD", "--", file) if ranges else ""
    return set(re.findall(r"^([0-9a-f]{40,64}) \d+ \d+", lines, re.MULTILINE))


def plain(text):
    return " ".join(text.lower().split()).rstrip(".")


def statements(atoms):
    """Each wording once, with the line as the commit has it."""
    found = {}
    for line in (line for atom in atoms for line in atom.guidance):
        text = as_sentence(line.key, split_until(line.text)[1])
        item = BriefItem(line.ref, "commit", line.key.lower(), text)
        found.setdefault(plain(text), (item, plain(line.text)))
    return found


def shares(clone, edit, budget):
    """For each method, and whether the file's guidance overflows the budget."""
    needed, project = statements(edit.needed), Project.open(clone)
    log = plain(git(clone, "log", "--", edit.file).encode()[: budget * 4].decode(errors="ignore"))
    every = [item for item, _ in statements(edit.atoms).values()]
    newest = lay_out(edit.file, every, [], Rest(f"lore context {edit.file}"), budget)
    briefs = (project.brief(edit.file, task=task, budget=budget) for task in (None, edit.subject))
    delivered = [{key for key, (_, written) in needed.items() if written in log}]
    delivered += [{plain(item.text) for item in each.items} for each in (newest, *briefs)]
    return [len(keys & needed.keys()) / len(needed) for keys in delivered], newest.omitted > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("histories", nargs="+", type=Path, help="repositories or bundles")
    print("| History | Tokens | Edits |", " | ".join(METHODS), "|\n" + "|---" * 7 + "|")
    misses = 0
    for history in parser.parse_args().histories:
        with tempfile.TemporaryDirectory() as clone:
            git(".", "clone", "--quiet", history, clone)
            scored = [{b: shares(clone, edit, b) for b in BUDGETS} for edit in edits(clone)]
        for budget, goal in BUDGETS.items():
            every = [each[budget][0] for each in scored]
            crowded = [each[budget][0] for each in scored if each[budget][1]]
            for label, rows in (("", every), (" that overflow", crowded)):
                if not rows:
                    continue
                _, newest, ranked, with_task = means = list(map(mean, zip(*rows, strict=True)))
                is_miss = not label and (with_task < goal or min(ranked, with_task) < newest)
                cells = [history.stem, budget, f"{len(rows)}{label}", *(f"{m:.1%}" for m in means)]
                print("|", " | ".join(map(str, cells)), "**missed** |" if is_miss else "|")
                misses += is_miss
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
