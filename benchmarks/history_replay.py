"""Replay real edits from a history with no records, and see what `brief --diff` says of them.

History supplies the right answers, so nothing is labelled. CLONE's work tree is overwritten.

- cited: the edit's author named an older commit of the same files. Is it in the first three told?
- undone: a small real fix is applied in reverse at the tip. Is it marked as undone?
- heart: only the main statement that such a fix added is deleted. Is the fix marked as undone?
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
STATEMENT = r"\s*[^\s#/*].*[(=;]"
DECLARATION = r"\S|\s*(?:import|from|use|def|fn|func|(?:const |unsigned |struct )*\w+ \**\w+;)\s"
CLOSERS = ("}", ")", ");", "});", "})")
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

    def brief(self, **options):
        return Project.open(self.clone).brief(diff="HEAD", budget=400, **options).items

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
            items = self.brief(task=edit.task, all=True)
            told = [item.ref for item in items if item.section == "lines"][:3]
            yield not wanted.isdisjoint(told), not wanted.isdisjoint(self.blamed(edit))

    def small_fixes(self):
        """Yield each small fix that changed code, with its patch."""
        for fix in (each for each in self.edits if re.search(r"(?i)\bfix", each.task)):
            patch = self.git("diff", f"{fix.hash}^", fix.hash, "--", *fix.edited) or ""
            lines = re.findall(r"(?m)^[+-](?![+-]{2} )(.*)", patch)
            if len(lines) <= LARGEST_FIX and any(re.match(STATEMENT, line) for line in lines):
                yield fix, patch

    def is_marked(self, fix):
        return any(item.undone and fix.hash.startswith(item.ref) for item in self.brief())

    def fixes(self):
        """Yield the small fixes that can be undone, each with its patch and a clean work tree."""
        for fix, patch in self.small_fixes():
            self.git("checkout", "--quiet", "--force", self.tip)
            raw = patch.encode(errors="surrogateescape")
            if self.git("apply", "-R", "--check", stdin=raw) is not None:
                yield fix, raw

    def undone(self, most):
        for fix, patch in islice(self.fixes(), most):
            self.git("apply", "-R", stdin=patch)
            yield (self.is_marked(fix),)

    def hearts(self):
        """Yield a fix, a file, its lines at the tip, and the range of the fix's main statement."""
        for fix, _ in self.small_fixes():
            path = fix.edited[0]
            patch = self.git("diff", "-U0", f"{fix.hash}^", fix.hash, "--", path)
            insertions = "".join(re.findall(r"(?m)^@@ -\d+,0 .*\n((?:\+.*\n)+)", patch))
            added = [line[1:] for line in insertions.split("\n") if re.match(STATEMENT, line[1:])]
            lines = (self.git("show", f"{self.tip}:{path}") or "").split("\n")
            living = [s for s in added if lines.count(s) == 1 and not re.match(DECLARATION, s)]
            if living:
                guards = [line for line in living if re.match(r"\s*if\b", line)]
                first = lines.index(max(guards or living, key=len))
                yield fix, path, lines, range(first, end_of_statement(lines, first))

    def heart(self, most):
        for fix, path, lines, statement in islice(self.hearts(), most):
            self.git("checkout", "--quiet", "--force", self.tip)
            rest = "\n".join(lines[: statement.start] + lines[statement.stop :])
            Path(self.clone, path).write_bytes(rest.encode(errors="surrogateescape"))
            yield (self.is_marked(fix),)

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


def end_of_statement(lines, first):
    """Return the place after a line, the deeper lines below it, and the bracket that ends those."""
    depth, end = indent(lines[first]), first + 1
    while end < len(lines) and (indent(lines[end]) > depth or lines[end].strip() == "{"):
        end += 1
    return end + (end > first + 1 and lines[end : end + 1] != [] and lines[end].strip() in CLOSERS)


def indent(line):
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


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
    print("| History | Cited: brief, blame | Undone | Heart | Ordinary: undone, hook speaks |")
    for replay in replays:
        measures = replay.cited, replay.undone, replay.heart, replay.ordinary
        kinds = [list(measure(args.cases)) for measure in measures]
        shares = (", ".join(f"{mean(c):.0%}" for c in zip(*rows, strict=True)) for rows in kinds)
        cells = [
            f"{share} of {len(rows)}" if rows else "no cases"
            for share, rows in zip(shares, kinds, strict=True)
        ]
        print(f"| {replay.clone.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    sys.exit(main())
