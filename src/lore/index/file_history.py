"""Keep which commit wrote each line of a file, and what each commit did to it.

Each is read when it is first asked for, and later calls read only the commits that are new.
Uncommitted edits do not count: someone who rewrites lines needs their guidance most.
"""

import json
import os
import zlib
from array import array
from binascii import a2b_base64, b2a_base64
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from time import monotonic
from typing import Any, NamedTuple

from lore.cache import cached
from lore.git.blame import IGNORE_FILE, line_origins
from lore.git.diff import Patch
from lore.git.process import OLD_TEXT, MissingObjectError, arrival_stamp, note_loss
from lore.git.repo import Repo
from lore.index import commits
from lore.index.connect import history_stamp
from lore.index.schema import Database
from lore.locks import locked
from lore.sources.commits import without_stock_subject
from lore.text.line_prints import Rewrite, function_print, line_print, rewrites
from lore.text.plain import shortened

_LONGEST_MESSAGE = 2500
# A hunk with more lines than this is not looked at for rewrapped lines.
_MOST_REWRAPPED = 400
# No line has this print. The commits that may revert another are filed under it.
_REVERTS = 0
_PLACE_BITS = 32

# A commit, and how many lines in a row it wrote. It is empty for lines older than blame looked.
Run = tuple[str, int]


class PastCommit(NamedTuple):
    """A commit to one file. Its lines and functions are numbers from `text/line_prints.py`."""

    hash: str
    time: int
    message: str
    # For each hunk: the function that it is in, the lines that it removed and those that it added.
    hunks: list[tuple[int, list[int], list[int]]]
    # The lines that it changed a little, or only broke anew.
    rewrites: list[Rewrite]
    is_creation: bool

    @property
    def subject(self) -> str:
        return without_stock_subject(self.message).partition("\n")[0]


class _Blamed(NamedTuple):
    # Equal while no commit has changed the file.
    state: str
    head: str
    runs: list[Run]
    # If blame failed for lack of objects: those objects, and their `arrival_stamp`.
    awaited: tuple[list[str], int] | None = None


class _Past(NamedTuple):
    """A file's commits, in a form of which a few can be read without parsing thousands."""

    head: str
    # Each `PastCommit` as JSON, the newest first.
    rows: list[str]
    # A sorted array in base64. Each number is a line's print, then the place of a row that has it.
    by_line: str


def blamed_runs(
    repo: Repo, path: str, state: str, oldest: str, seconds: float | None
) -> list[Run] | None:
    """Return who wrote HEAD's lines, or None if HEAD has no such file or its past is missing.

    Nothing before the commit `oldest` is looked at. Raises TimeoutError after `seconds`.
    """

    def blame(earlier: _Blamed | None = None) -> _Blamed | None:
        try:
            runs = _brought_forward(repo, path, earlier, seconds) if earlier else None
            if runs is None:
                runs = _blame_since(repo, path, oldest, seconds)
        except MissingObjectError as error:
            awaited = list(error.objects), arrival_stamp(repo.common_dir, error.objects)
            return _Blamed(state, repo.head, [], awaited)
        return None if runs is None else _Blamed(state, repo.head, runs)

    def update(kept: list[Any]) -> object:
        earlier = _Blamed(*kept)
        if not earlier.awaited:
            return kept if earlier.state == state or earlier.head == repo.head else blame(earlier)
        objects, stamp = earlier.awaited
        is_same = earlier.state == state and stamp == arrival_stamp(repo.common_dir, objects)
        return kept if is_same else blame()

    terms = oldest, _when_ignore_file_changed(repo)
    if not (found := cached(repo, "blame", path, blame, depends_on=terms, update=update)):
        return None
    blamed = _Blamed(*found)
    if blamed.awaited:
        note_loss(OLD_TEXT)
        return None
    return blamed.runs


def file_past(
    repo: Repo,
    db: Database,
    path: str,
    deadline: float | None,
    prints: Collection[int] | None = None,
) -> list[PastCommit]:
    """Return the commits to a file up to `repo.head`, the newest first. Raises TimeoutError.

    Given `prints`, it leaves out the commits that have none of those lines and revert nothing.
    """
    is_whole = True

    def read(earlier: _Past | None = None) -> _Past:
        nonlocal is_whole
        past, is_whole = _read_past(repo, db, path, earlier, deadline)
        return past

    # If another process is reading this past, waiting for its result beats starting over.
    seconds = float("inf") if deadline is None else deadline - monotonic()
    with locked(repo.git_dir, f"reading/{zlib.crc32(os.fsencode(path)):08x}", seconds):
        found = cached(
            repo,
            "pasts",
            path,
            read,
            depends_on=history_stamp(db),
            update=lambda kept: kept if _Past(*kept).head == repo.head else read(_Past(*kept)),
            is_whole=lambda: is_whole,
        )
    past = _Past(*found)
    return _parsed(past.rows) if prints is None else _with_lines(past, prints)


def has_past(repo: Repo, db: Database, path: str) -> bool:
    """Say whether `file_past` has read this file before, and so needs only the new commits."""
    return bool(cached(repo, "pasts", path, lambda: None, depends_on=history_stamp(db)))


def summed_up(commit: str, time: int, message: str, patch: Patch | None) -> PastCommit:
    """Reduce a commit's patch to the prints of its lines."""
    hunks, changed = [], []
    for hunk in patch.hunks() if patch else ():
        removed, added = (
            [*filter(None, map(line_print, side))] for side in (hunk.removed, hunk.added)
        )
        hunks.append((function_print(hunk.heading), removed, added))
        if removed and added and len(hunk.removed) <= _MOST_REWRAPPED:
            changed += rewrites(hunk.removed, hunk.added)
    is_creation = bool(patch and not patch.old_path)
    told = shortened(message, _LONGEST_MESSAGE)
    return PastCommit(commit, time, told, hunks, changed, is_creation)


def _blame_since(repo: Repo, path: str, oldest: str, seconds: float | None) -> list[Run] | None:
    origins = line_origins(repo, path, f"{oldest}^@", seconds)
    if origins is None:
        return None
    return [("" if each.is_boundary else each.commit, each.length) for each in origins]


def _brought_forward(
    repo: Repo, path: str, kept: _Blamed, seconds: float | None
) -> list[Run] | None:
    """Blame only the new commits. None unless every older line leads through the kept head."""
    origins = line_origins(repo, path, kept.head, seconds)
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


def _when_ignore_file_changed(repo: Repo) -> int:
    try:
        return os.lstat(os.path.join(repo.root, IGNORE_FILE)).st_mtime_ns
    except OSError:
        return 0


def _read_past(
    repo: Repo, db: Database, path: str, earlier: _Past | None, deadline: float | None
) -> tuple[_Past, bool]:
    """Read the commits that `earlier` lacks, and say whether all of their text was there."""
    from lore.git.file_log import file_log

    if not (earlier and earlier.rows and repo.find_commit(earlier.head)):
        logged, is_whole = file_log(repo, path, [repo.head], deadline)
        return _packed(repo, db, [summed_up(*each) for each in logged]), is_whole
    logged, is_whole = file_log(repo, path, [repo.head, f"^{earlier.head}"], deadline)
    # A file that was made or moved here since has nothing to do with an earlier one of its name.
    if any(not each.patch or each.patch.old_path != path for each in logged):
        return _read_past(repo, db, path, None, deadline)
    known = _parsed(earlier.rows)
    reached = commits.depths(db, (each.hash for each in known))
    if not logged and len(reached) == len(known):
        return earlier._replace(head=repo.head), is_whole
    past = [summed_up(*each) for each in logged] + [c for c in known if c.hash in reached]
    return _packed(repo, db, past), is_whole


def _packed(repo: Repo, db: Database, past: list[PastCommit]) -> _Past:
    depths = commits.depths(db, (each.hash for each in past))
    past = sorted(past, key=lambda each: (depths.get(each.hash, 0), each.hash), reverse=True)
    by_line = sorted(
        line << _PLACE_BITS | place
        for place, commit in enumerate(past)
        for line in _lines_of(commit)
    )
    return _Past(repo.head, list(map(json.dumps, past)), b2a_base64(array("Q", by_line)).decode())


def _lines_of(commit: PastCommit) -> set[int]:
    lines = {line for _, removed, added in commit.hunks for line in (*removed, *added)}
    return lines | {_REVERTS} if "reverts" in commit.message.lower() else lines


def _with_lines(past: _Past, prints: Collection[int]) -> list[PastCommit]:
    """Return the commits that have these lines, as they are now or before they were rewritten."""
    by_line = array("Q", a2b_base64(past.by_line))
    found: dict[int, PastCommit] = {}
    seen: set[int] = set()
    sought = {*prints, _REVERTS}
    while sought:
        seen |= sought
        places = {place for line in sought for place in _places_of(line, by_line)} - found.keys()
        found.update(zip(places, _parsed(past.rows[place] for place in places), strict=True))
        sought = {old for c in found.values() for old, new, _ in c.rewrites if new in seen} - seen
    return [found[place] for place in sorted(found)]


def _places_of(line: int, by_line: Sequence[int]) -> list[int]:
    first, after = line << _PLACE_BITS, (line + 1) << _PLACE_BITS
    entries = by_line[bisect_left(by_line, first) : bisect_left(by_line, after)]
    return [entry - first for entry in entries]


def _parsed(rows: Iterable[str]) -> list[PastCommit]:
    return list(map(PastCommit._make, json.loads(f"[{','.join(rows)}]")))
