"""Replay real edits from a history with no records, and see what `brief --diff` says of them.

History supplies the right answers, so nothing is labelled. CLONE's work tree is overwritten.

- cited: the edit's author named an older commit of the same files. Is it in the first three told?
- undone: a small real fix is applied in reverse at the tip. Is it marked as undone?
- ordinary: a commit that reverts nothing. Is anything marked as undone, and does the hook speak?
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from lore import Project
from lore.brief.brief import choose
from lore.brief.edits import edits_of
from lore.brief.subject import Request, Subject
from lore.git.diff import commit_patches
from lore.git.file_log import file_log
from lore.git.repo import locate
from lore.index.file_history import summed_up
from lore.memory.session import Session
from lore.memory.targets import Target

CODE, TESTS = r"\.(c|h|cpp|hpp|py|rs|ts|js|go)$", r"(^|/)(t|tests?)/"
HASH = r"\b[0-9a-f]{7,40}\b"
COMMITS_READ, MOST_FILES, LARGEST_FIX, FORTNIGHT = 12_000, 5, 30, 14 * 86_400


class Commit(NamedTuple):
    hash: str
    time: int
    message: str
    files: list
    # The source files that it modified, if it is small and reverts nothing.
    edited: list

    @property
    def task(self):
        return re.sub(HASH, "", self.message.partition("\n")[0])


class Replay:
    def __init__(self, clone, seed, tip="origin/HEAD"):
        self.clone = clone
        self.tip = self.git("rev-parse", tip).strip()
        shape = ("--no-merges", "--no-renames", "--name-status", "--format=%x00%H %at %B%x00")
        fields = self.git("log", f"-{COMMITS_READ}", *shape, self.tip).split("\0")
        self.commits = list(map(as_commit, fields[1::2], fields[2::2]))
        self.edits = [commit for commit in self.commits if commit.edited]
        random.Random(seed).shuffle(self.edits)

    def git(self, *args, stdin=None):
        done = subprocess.run(["git", "-C", self.clone, *args], input=stdin, capture_output=True)
        return None if done.returncode else done.stdout.decode(errors="surrogateescape")

    def citing(self, most):
        """The edits that cite an older commit of their files, oldest first, with what they cite."""
        known, found = {commit.hash[:7]: commit for commit in self.commits}, []
        for edit in self.edits:
            named = filter(None, (known.get(word[:7]) for word in re.findall(HASH, edit.message)))
            older = [
                c for c in named if edit.time - c.time > FORTNIGHT and {*c.files} & {*edit.edited}
            ]
            found += [(edit, {c.hash[:7] for c in older})] if older else []
        return sorted(found[:most], key=lambda case: case[0].time)

    def apply(self, edit):
        self.git("checkout", "--quiet", "--force", f"{edit.hash}^")
        self.git("checkout", edit.hash, "--", *edit.edited)

    def brief(self, task=None):
        return Project.open(self.clone).brief(diff="HEAD", task=task, budget=400).items

    def blamed(self, edit):
        lines = Counter()
        for path in edit.edited:
            hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? ", self.git("diff", "-U0", "HEAD", path))
            if ranges := [f"-L{first},+{count or 1}" for first, count in hunks if count != "0"]:
                blame = self.git("blame", "-w", "--porcelain", *ranges, "HEAD", "--", path) or ""
                lines.update(re.findall(r"(?m)^([0-9a-f]{7})[0-9a-f]{33} ", blame))
        return [commit for commit, _ in lines.most_common(3)]

    def cited(self, most):
        for edit, wanted in self.citing(most):
            self.apply(edit)
            told = [item.ref for item in self.brief(edit.task) if item.section == "lines"][:3]
            yield not wanted.isdisjoint(told), not wanted.isdisjoint(self.blamed(edit))

    def fixes(self):
        """Yield the small fixes that can be undone, each with its patch and a clean work tree."""
        for fix in (each for each in self.edits if re.search(r"(?i)\bfix", each.task)):
            patch = self.git("diff", f"{fix.hash}^", fix.hash, "--", *fix.edited) or ""
            lines = re.findall(r"(?m)^[+-](?![+-]{2} )(.*)", patch)
            is_code = any(re.match(r"\s*[^\s#/*].*[(=;]", line) for line in lines)
            if is_code and len(lines) <= LARGEST_FIX:
                self.git("checkout", "--quiet", "--force", self.tip)
                raw = patch.encode(errors="surrogateescape")
                if self.git("apply", "-R", "--check", stdin=raw) is not None:
                    yield fix, raw

    def undone(self, most):
        for fix, patch in islice(self.fixes(), most):
            self.git("apply", "-R", stdin=patch)
            yield (any(item.undone and fix.hash.startswith(item.ref) for item in self.brief()),)

    def ordinary(self, most):
        for edit in sorted(self.edits[:most], key=lambda each: each.time):
            self.apply(edit)
            yield any(item.undone for item in self.brief()), any(map(self.hook_tells, edit.edited))

    def hook_tells(self, path):
        session, target = (
            Session(str(self.clone)),
            Target.of_file(path, is_changed=True),
        )
        request = Request(base=session.repo.head, is_from_hook=True)
        told = session.ask(lambda memory: choose(Subject(memory, [target], request), ""))
        return any(item.source == "commit" and item.section == "lines" for item in told.items)

    def candidates(self, edit):
        """What ranking sees of an edit, without a checkout or an index."""
        repo, base = locate(str(self.clone)), f"{edit.hash}^"
        patches = commit_patches(repo, [edit.hash], edit.edited).get(edit.hash, [])
        edits = edits_of(repo, base, patches)
        return [(e, [summed_up(*c) for c in file_log(repo, e.path, [base])[0]]) for e in edits]


def as_commit(header, changes):
    commit, when, message = header.split(" ", 2)
    changed = [line.split("\t") for line in changes.strip().splitlines()]
    is_small = len(changed) <= MOST_FILES and not re.search(r"(?i)\brevert", message)
    modified = (path for status, path in changed if status == "M" and is_small)
    edited = [path for path in modified if re.search(CODE, path) and not re.search(TESTS, path)]
    return Commit(commit, int(when), message, [path for _, path in changed], edited)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--cases", type=int, default=100, help="of each kind, for each history")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    replays = [Replay(clone, args.seed) for clone in args.clones]
    print("| History | Cited: brief, blame | Fixes marked undone | Ordinary: undone, hook speaks |")
    for replay in replays:
        kinds = [list(kind(args.cases)) for kind in (replay.cited, replay.undone, replay.ordinary)]
        shares = (", ".join(f"{mean(c):.0%}" for c in zip(*rows, strict=True)) for rows in kinds)
        cells = [
            f"{share} of {len(rows)}" if rows else "no cases"
            for share, rows in zip(shares, kinds, strict=True)
        ]
        print(f"| {replay.clone.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    sys.exit(main())
