"""Which commit wrote each line of a file, at HEAD. Blame is slow, so it is kept between calls.

Uncommitted edits do not count: the lines that someone is rewriting are those whose guidance they
need most.
"""

import os
from typing import NamedTuple

from lore.git.missing import OLD_TEXT, arrival_stamp, note_loss
from lore.git.process import MissingObjectError
from lore.git.repo import Repo
from lore.index.kept import keep, load_kept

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
