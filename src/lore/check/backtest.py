"""Try checks on past commits. Only a file whose changed lines have a check's words is parsed."""

import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

from lore.check.checked_file import CheckedFile, Finding, has_word
from lore.check.judge import distinct
from lore.check.novelty import surplus
from lore.check.result import Backtest, Stop
from lore.check.rules import Rule
from lore.git.checkout import read_blobs
from lore.git.diff import BlobPatch, blob_patches
from lore.git.process import as_input, decode
from lore.git.repo import Repo, cut_points
from lore.text.globs import fixed_folder, from_ignore_style, inclusions
from lore.text.source import as_text, find_text, text_expression
from lore.tree import LARGEST_READ, Tree

COMMITS, SECONDS = 500, 3.0
_BATCH = 100


class _Suspect(NamedTuple):
    """One version of a file, and those of its changed lines that may belong to a match."""

    rule: Rule
    revision: str
    path: str
    blob: str
    lines: set[int]


def backtest(
    repo: Repo,
    rules: Sequence[Rule],
    revisions: str = "HEAD",
    *,
    most: int = COMMITS,
    seconds: float = SECONDS,
) -> Backtest:
    """Return each new violation in the last commits of a range such as `v1..main`, newest first.

    Merges are left out, as are the commits whose parents a shallow clone lacks.
    """
    if not repo.head:
        return Backtest(0, ())
    deadline, hidden = time.monotonic() + seconds, cut_points(repo)
    listing = ("rev-list", "--no-merges", f"--max-count={most}", "--stdin")
    listed = decode(repo.read(*listing, stdin=as_input(repo.revisions(revisions)))).split()
    commits = [commit for commit in listed if commit not in hidden]
    cause = "the clone is shallow" if len(commits) < len(listed) else None
    tried: list[list[Stop]] = []
    try:
        for stops in _stops_by_commit(repo, rules, commits, deadline):
            tried.append(stops)
        if len(tried) < len(commits):
            cause = "this clone lacks older files, and lore never fetches"
    except TimeoutError:
        cause = "the time ran out"
    return Backtest(len(tried), tuple(stop for stops in tried for stop in stops), cause)


def _stops_by_commit(
    repo: Repo, rules: Sequence[Rule], commits: Sequence[str], deadline: float
) -> Iterator[list[Stop]]:
    globs = [glob for rule in rules for glob in inclusions(rule.followed or rule.globs)]
    folders = {fixed_folder(from_ignore_style(glob)) for glob in globs}
    batches = [commits[at : at + _BATCH] for at in range(0, len(commits), _BATCH)]

    def read(batch: Sequence[str]) -> dict[str, list[BlobPatch]]:
        return blob_patches(repo, batch, folders, deadline - time.monotonic())

    # Git compares the next commits while these are parsed.
    with ThreadPoolExecutor(max_workers=1) as reader:
        for batch, patches in zip(batches, reader.map(read, batches), strict=True):
            sides = {commit: _sides(rules, commit, own) for commit, own in patches.items()}
            wanted = (each.blob for old, new in sides.values() for each in (*old, *new))
            blobs = read_blobs(repo, wanted, LARGEST_READ)
            for commit, (old, new) in sides.items():
                added = _findings(repo, new, blobs, deadline)
                removed = _findings(repo, old if added else [], blobs, deadline)
                fresh = (added[each].quoted(each) for each in surplus([*added], [*removed]))
                found = distinct(each.breach.violation for each in fresh if not each.doubt)
                yield [Stop(commit, v.file, v.line, v.text) for v in found if not v.allowed]
            if len(patches) < len(batch):
                return


def _findings(
    repo: Repo, suspects: list[_Suspect], blobs: dict[str, bytes], deadline: float
) -> dict[Finding, CheckedFile]:
    """Return what the rules find on the suspect lines, each with its file."""
    found = {}
    for rule, revision, path, blob, lines in suspects:
        if time.monotonic() > deadline:
            raise TimeoutError
        file = CheckedFile(Tree(repo, revision), path, as_text(blobs.get(blob, b"")))
        for finding in file.findings(rule):
            if not lines.isdisjoint(range(finding.hit.line, finding.hit.end_line + 1)):
                found[finding] = file
    return found


def _sides(
    rules: Sequence[Rule], commit: str, patches: list[BlobPatch]
) -> tuple[list[_Suspect], list[_Suspect]]:
    """Return where a commit may have removed a match, and where it may have added one."""
    old, new = [], []
    for rule, (path, old_blob, new_blob, text) in product(rules, patches):
        is_text = rule.check.name == "forbid-text"
        if (is_text or rule.has_words(path, text.lower())) and rule.may_read(path):
            if lines := _changed_lines(rule, path, text, "-"):
                old.append(_Suspect(rule, f"{commit}^", path, old_blob, lines))
            if lines := _changed_lines(rule, path, text, "+"):
                new.append(_Suspect(rule, commit, path, new_blob, lines))
    return old if new else [], new


def _changed_lines(rule: Rule, path: str, patch: str, sign: str) -> set[int]:
    """Return the numbers of the removed or added lines that may belong to a match."""
    found = set[int]()
    for hunk in (each for each in patch.split("\n@@")[1:] if f"\n{sign}" in each):
        header, *lines = hunk.replace("\r\n", "\n").split("\n")
        side = [line for line in lines if line[:1] in (" ", "", sign)]
        start = int(re.findall(rf"[{sign}](\d+)", header)[0])
        found.update(start + at for at in _telling(rule, path, side) if side[at][:1] == sign)
    return found


def _telling(rule: Rule, path: str, marked: list[str]) -> list[int]:
    """Return the positions of the lines that may belong to a match, in one side of a hunk."""
    lines = [line[1:] for line in marked]
    text = "\n".join(lines)
    if rule.check.name == "forbid-text":
        hits = find_text(text_expression(rule.check.value, rule.entry.id), text)
        return [at for hit in hits for at in range(hit.line - 1, hit.end_line)]
    lowered = text.lower()
    present = [
        words
        for words in rule.words(path)
        if all(word.lower() in lowered and has_word(text, word) for word in words)
    ]
    if not all(present):
        return list(range(len(lines)))
    words = {word.lower() for each in present for word in each}
    return [at for at, line in enumerate(lines) if any(word in line.lower() for word in words)]
