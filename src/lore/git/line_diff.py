"""Ask git which lines two versions of a text share."""

import os
import re
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from lore.git.process import attempt, failure
from lore.git.repo import Repo

# Each of these overrides a setting of the user's.
_PLAIN_DIFF = ("--patience", "--text", "--no-ext-diff", "--no-textconv", "--no-renames", "-U0")
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


def kept_lines(repo: Repo, pairs: Sequence[tuple[str, str]]) -> list[dict[int, int]]:
    """Map each line of a new text that was not added to its line in the old one, from 1."""
    edited = {number: pair for number, pair in enumerate(pairs) if pair[0] != pair[1]}
    changed = _changed_lines(_diff(repo, edited)) if edited else {}
    kept = []
    for number, (old, new) in enumerate(pairs):
        removed, added = changed.get(number, ((), ()))
        before = (line for line in range(1, old.count("\n") + 2) if line not in removed)
        after = (line for line in range(1, new.count("\n") + 2) if line not in added)
        kept.append(dict(zip(after, before, strict=True)))
    return kept


def _diff(repo: Repo, pairs: dict[int, tuple[str, str]]) -> str:
    """Compare all pairs in one process. Lines go by number, so no decrypted text is written."""
    with TemporaryDirectory() as folder:
        for side in ("old", "new"):
            os.mkdir(os.path.join(folder, side))
        for name, pair in pairs.items():
            numbers: dict[str, int] = {}
            for side, text in zip(("old", "new"), pair, strict=True):
                lines = (numbers.setdefault(line, len(numbers)) for line in text.split("\n"))
                with open(os.path.join(folder, side, str(name)), "wb") as file:
                    file.writelines(b"%d\n" % line for line in lines)
        args = ["-C", folder, "diff", "--no-index", *_PLAIN_DIFF, "old", "new"]
        _, output, complaint = attempt(repo.root, args)
    if not output:
        raise failure("diff", complaint)
    return output.decode()


def _changed_lines(diff: str) -> dict[int, tuple[set[int], set[int]]]:
    """Return the removed and the added lines of each pair."""
    changed: dict[int, tuple[set[int], set[int]]] = {}
    old = new = 0
    for line in diff.splitlines():
        if line.startswith("+++ "):
            removed, added = changed.setdefault(int(line.rpartition("/")[2]), (set(), set()))
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        elif line.startswith("+"):
            added.add(new)
            new += 1
        elif line.startswith("-") and not line.startswith("--- "):
            removed.add(old)
            old += 1
        elif line.startswith(" "):
            old, new = old + 1, new + 1
    return changed
