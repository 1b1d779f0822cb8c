"""Keep which commit wrote each line of a file, and what each commit did to it."""

import json
import os
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from lore.cache import keep, load_kept
from lore.git.process import OLD_TEXT, MissingObjectError, arrival_stamp, note_loss
from lore.git.repo import Repo
from lore.index import commits
from lore.index.connect import history_stamp
from lore.index.schema import Database
from lore.text.plain import shortened

if TYPE_CHECKING:
    from lore.git.diff import Patch

# Uncommitted edits do not count: the lines that someone is rewriting are those whose guidance they
# need most.

# A commit, and how many lines in a row it wrote. It is empty for lines older than blame looked.
Run = tuple[str, int]


class _Kept(NamedTuple):
    path: str
    # What else the answer depends on: where blame stops, and which commits it ignores.
    terms: str
    # Equal while no commit has changed the file.
    state: str
    head: str
    runs: list[Run]
    # If blame failed for lack of objects: those objects, and their `arrival_stamp`.
    awaited: tuple[list[str], int] | None = None


def blamed_runs(
    repo: Repo, path: str, state: str, oldest: str, seconds: float | None
) -> list[Run] | None:
    """None if HEAD has no such file, or its past is missing.

    Nothing before the commit `oldest` is looked at. Raises TimeoutError after `seconds`.
    """
    terms = f"{oldest} {_ignore_stamp(repo)}"
    fields = load_kept(repo, "blame", path)
    kept = _Kept(*fields) if fields and fields[1] == terms else None
    if kept and kept.awaited:
        objects, stamp = kept.awaited
        if kept.state == state and stamp == arrival_stamp(repo.common_dir, objects):
            note_loss(OLD_TEXT)
            return None
        kept = None
    if kept and (kept.state == state or kept.head == repo.head):
        return kept.runs
    try:
        runs = _brought_forward(repo, kept, seconds) if kept else None
        if runs is None:
            from lore.git.blame import line_origins

            if (origins := line_origins(repo, path, f"{oldest}^@", seconds)) is None:
                return None
            runs = [("" if each.is_boundary else each.commit, each.length) for each in origins]
    except MissingObjectError as error:
        awaited = list(error.objects), arrival_stamp(repo.common_dir, error.objects)
        keep(repo, "blame", path, _Kept(path, terms, state, repo.head, [], awaited))
        note_loss(OLD_TEXT)
        return None
    keep(repo, "blame", path, _Kept(path, terms, state, repo.head, runs))
    return runs


def _brought_forward(repo: Repo, kept: _Kept, seconds: float | None) -> list[Run] | None:
    """Blame only the new commits. None unless every older line leads through the kept head."""
    from lore.git.blame import line_origins

    origins = line_origins(repo, kept.path, kept.head, seconds)
    if origins is None:
        return None
    authors = [commit for commit, count in kept.runs for _ in range(count)]
    runs: list[Run] = []
    for origin in origins:
        if not origin.is_boundary:
            runs.append((origin.commit, origin.length))
        elif origin.commit == kept.head and not origin.was_renamed:
            runs += ((commit, 1) for commit in authors[origin.first - 1 :][: origin.length])
        else:
            return None
    return runs


def _ignore_stamp(repo: Repo) -> int:
    try:
        return os.lstat(os.path.join(repo.root, ".git-blame-ignore-revs")).st_mtime_ns
    except OSError:
        return 0


# A file's past is read when it is first asked for. Later calls read only the commits that are new.

_LONGEST_MESSAGE = 2500
# A hunk with more lines than this is not looked at for rewrapped lines.
_MOST_REWRAPPED = 400
_MOST_SOUGHT = 60


class PastCommit(NamedTuple):
    """Lines and functions are given by their prints, as `text/line_prints.py` makes them."""

    hash: str
    time: int
    message: str
    # For each hunk: the function that it is in, the lines that it removed and those that it added.
    hunks: list[tuple[int, list[int], list[int]]]
    # The lines that it only broke anew, as pairs of old and new.
    rewraps: list[tuple[int, int]]
    is_creation: bool

    @property
    def subject(self) -> str:
        return self.message.lstrip().partition("\n")[0]


def file_past(
    repo: Repo,
    db: Database,
    path: str,
    deadline: float | None,
    prints: Collection[int] | None = None,
) -> list[PastCommit]:
    """The commits to a file up to `repo.head`, the newest first. Raises TimeoutError.

    Given `prints`, it may leave out the commits that have none of those lines.
    """
    stamp, head, rows = load_kept(repo, "pasts", path) or (None, "", "")
    rows = rows if stamp == history_stamp(db) else ""
    if rows and head == repo.head:
        is_few = prints is not None and len(prints) <= _MOST_SOUGHT
        return _holding(rows, prints or ()) if is_few else _parsed(rows.split("\n"))
    past = _parsed(rows.splitlines())
    from lore.git.file_log import file_log

    ends = [f"^{head}"] if past and repo.find_commit(head) else []
    logged, is_whole = file_log(repo, path, [repo.head, *ends], deadline)
    reached = commits.depths(db, (each.hash for each in past)) if ends else {}
    fresh = [summed_up(*each) for each in logged]
    # A file that was made or moved here since has nothing to do with an earlier one of its name.
    if ends and any(not each.patch or each.patch.old_path != path for each in logged):
        logged, is_whole = file_log(repo, path, [repo.head], deadline)
        fresh, reached = [summed_up(*each) for each in logged], {}
    past = fresh + [each for each in past if each.hash in reached]
    depths = commits.depths(db, (each.hash for each in past))
    past.sort(key=lambda each: (depths.get(each.hash, 0), each.hash), reverse=True)
    if is_whole:
        keep(repo, "pasts", path, [history_stamp(db), repo.head, "\n".join(map(json.dumps, past))])
    return past


def _parsed(rows: Iterable[str]) -> list[PastCommit]:
    return list(map(PastCommit._make, json.loads(f"[{','.join(rows)}]")))


def _holding(rows: str, prints: Collection[int]) -> list[PastCommit]:
    """A busy file has thousands of commits, and searching their text is quicker than parsing it."""
    found: dict[int, PastCommit] = {}
    # A message that says what it reverts matters to every other commit.
    sought = [*map(str, filter(None, prints)), "everts"]
    for word in sought:
        end = 0
        while (at := rows.find(word, end)) >= 0:
            start, end = rows.rfind("\n", 0, at) + 1, rows.find("\n", at) % (len(rows) + 1)
            if start not in found:
                (found[start],) = _parsed([rows[start:end]])
            earlier = {str(old) for old, new in found[start].rewraps if str(new) == word}
            sought += sorted(earlier.difference(sought))
    return [found[start] for start in sorted(found)]


def summed_up(commit: str, time: int, message: str, patch: "Patch | None") -> PastCommit:
    from lore.text.line_prints import function_print, line_print, rewrapped

    hunks, rewraps = [], []
    for hunk in patch.hunks() if patch else ():
        removed, added = (
            [*filter(None, map(line_print, side))] for side in (hunk.removed, hunk.added)
        )
        hunks.append((function_print(hunk.heading), removed, added))
        if removed and added and len(hunk.added) != len(hunk.removed) <= _MOST_REWRAPPED:
            rewraps += rewrapped(hunk.removed, hunk.added)
    is_creation = bool(patch and not patch.old_path)
    told = shortened(message, _LONGEST_MESSAGE)
    return PastCommit(commit, time, told, hunks, rewraps, is_creation)
