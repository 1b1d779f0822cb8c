"""Ask git which lines two versions of a text share."""

import os
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from lore.git.diff import PATCH_FLAGS, Hunk, read_patches
from lore.git.process import attempt, failure
from lore.git.repo import Repo

_FLAGS = (*PATCH_FLAGS, "--patience", "--text", "--no-renames")


def kept_lines(repo: Repo, pairs: Sequence[tuple[str, str]]) -> list[dict[int, int]]:
    """Map each line of a new text that was not added to its line in the old one, from 1."""
    edited = {number: pair for number, pair in enumerate(pairs) if pair[0] != pair[1]}
    patches = read_patches(_diff(repo, edited)) if edited else ()
    hunks = {int(os.path.basename(patch.path)): patch.hunks() for patch in patches}
    return [_kept(hunks.get(at, []), old.count("\n") + 1) for at, (old, _) in enumerate(pairs)]


def _kept(hunks: list[Hunk], old_length: int) -> dict[int, int]:
    kept: dict[int, int] = {}
    next_old, shift = 1, 0
    for hunk in hunks:
        first_changed = hunk.start if hunk.removed else hunk.start + 1
        kept |= {line + shift: line for line in range(next_old, first_changed)}
        next_old = first_changed + len(hunk.removed)
        shift += len(hunk.added) - len(hunk.removed)
    return kept | {line + shift: line for line in range(next_old, old_length + 1)}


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
        args = ["-C", folder, "diff", "--no-index", *_FLAGS, "old", "new"]
        _, output, complaint = attempt(repo.root, args)
    if not output:
        raise failure("diff", complaint)
    return output.decode()
