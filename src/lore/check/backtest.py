"""Try checks on past commits. Only a file whose changed lines have a check's words is parsed."""

import re
import time
from collections.abc import Iterator, Sequence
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


class _Edit(NamedTuple):
    """What a commit did to a file, in the hunks that have a rule's words."""

    rule: Rule
    patch: BlobPatch
    # The lines at which a match may have been added.
    added: set[int]
    # True if those hunks may have had a match before.
    had_words: bool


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
    for at in range(0, len(commits), _BATCH):
        batch = commits[at : at + _BATCH]
        patches = blob_patches(repo, batch, folders, deadline - time.monotonic())
        edits = {commit: list(_edits(rules, own)) for commit, own in patches.items()}
        wanted = [
            blob
            for own in edits.values()
            if any(each.added for each in own)
            for each in own
            for blob in (each.patch.old_blob, each.patch.new_blob)
        ]
        blobs = read_blobs(repo, filter(None, wanted), LARGEST_READ)
        for commit, own in edits.items():
            found = _new_in(repo, commit, own, blobs, deadline)
            broken = (each.breach.violation for each in found if not each.doubt)
            stopping = distinct(each for each in broken if not each.allowed)
            yield [Stop(commit, each.file, each.line, each.text) for each in stopping]
        if len(patches) < len(batch):
            return


def _new_in(
    repo: Repo, commit: str, edits: list[_Edit], blobs: dict[str, bytes], deadline: float
) -> list[Finding]:
    def findings(edit: _Edit, revision: str, blob: str) -> list[Finding]:
        if time.monotonic() > deadline:
            raise TimeoutError
        if blob not in blobs:
            return []
        file = CheckedFile(Tree(repo, revision), edit.patch.path, as_text(blobs[blob]))
        return list(file.findings(edit.rule))

    now, added = [], []
    for edit in (each for each in edits if each.added):
        for finding in findings(edit, commit, edit.patch.new_blob):
            now.append(finding)
            place = finding.breach.violation
            if edit.added.intersection(range(place.line, place.end_line + 1)):
                added.append(finding)
    # Unless the commit touched an earlier match, none can have moved, so old files need no parsing.
    if not (added and any(edit.had_words for edit in edits)):
        return added
    before = []
    for edit in edits:
        now += [] if edit.added else findings(edit, commit, edit.patch.new_blob)
        before += findings(edit, f"{commit}^", edit.patch.old_blob)
    return surplus(now, before)


def _edits(rules: Sequence[Rule], patches: list[BlobPatch]) -> Iterator[_Edit]:
    for rule in rules:
        for patch in patches:
            is_text = rule.check.name == "forbid-text"
            may_matter = is_text or rule.has_words(patch.path, patch.text.lower())
            if may_matter and rule.may_read(patch.path):
                edit = _edit(rule, patch)
                if edit.added or edit.had_words:
                    yield edit


def _edit(rule: Rule, patch: BlobPatch) -> _Edit:
    added, had_words = set[int](), False
    for hunk in patch.text.split("\n@@")[1:]:
        header, *lines = hunk.replace("\r\n", "\n").split("\n")
        old, new = ([line for line in lines if line[:1] in (" ", "", mark)] for mark in "-+")
        had_words = had_words or bool(_telling(rule, patch.path, old))
        start = int(re.findall(r"\+(\d+)", header)[0])
        added.update(start + at for at in _telling(rule, patch.path, new) if new[at][:1] == "+")
    return _Edit(rule, patch, added, had_words)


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
