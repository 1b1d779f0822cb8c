"""Find what holds in each file and folder, in pieces that the page joins for the chosen place.

Asking `lore context` about every folder would read each record once for every folder above it.
So each name is asked about once, and `page/places.js` joins the answers as `covered_files` would.
"""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.errors import GitError, LoreError
from lore.git.diff import staged_renames
from lore.index.commits import NamePeriod
from lore.memory.lifecycle import RecordState, with_successors
from lore.memory.scope import EVERYWHERE
from lore.memory.session import Memory
from lore.memory.targets import (
    CoveredFiles,
    claimed_globs,
    covered_files,
    parse_target,
    records_for,
    records_in,
)
from lore.statement import Statement
from lore.text.globs import ancestors, fixed_folder, from_ignore_style, inclusions, selects

# What an item of the page was made from. A revert goes by its commit's row, a fix by its hash.
Origin = RecordState | Statement | int | str
Origins = frozenset[Origin]


class Place(NamedTuple):
    path: str
    is_folder: bool
    exists: bool
    is_tracked: bool
    # The file has gone by a rename, and its history went with it.
    has_moved: bool
    # From the commits that changed it, under this name or an earlier one.
    history: Origins
    # Groups whose paths select this name.
    named: list[Origins]
    # Groups that hold here, but not therefore in the folders above.
    private: list[Origins]


class Places(NamedTuple):
    # Sorted by path. The first is the root.
    each: list[Place]
    everywhere: Origins
    # For a file that is still to be made: globs, and what holds where they match.
    by_globs: list[tuple[Sequence[str], Origins]]


def find_places(
    memory: Memory, stored: Iterable[Statement], records: Iterable[RecordState]
) -> Places:
    repo, files = memory.repo, memory.files
    tracked, ids = set(repo.tracked_files()), files.below("")
    # The index also has what is staged, and what a sparse checkout leaves out.
    indexed = set(repo.paths("ls-files", "-z"))
    names = tracked | indexed
    names |= {path for path in ids.keys() - names if files.has_history([ids[path]])}
    kept = {above for path in indexed for above in ancestors(path)}
    paths = sorted(kept.union([""], *map(ancestors, names - indexed)))
    groups: dict[tuple[str, ...], list[Origin]] = defaultdict(list)
    for statement in stored:
        groups[memory.scopes.globs_of(statement.paths, statement.scope)].append(statement)
    everywhere = frozenset(groups.pop(EVERYWHERE, ()))
    named = _by_path(groups, paths)
    has_claims, staged = files.has_claims(), staged_renames(repo)
    places = []
    for path in paths:
        on_disk = repo.on_disk(path)
        is_present = os.path.lexists(on_disk)
        is_folder = os.path.isdir(on_disk) if is_present else path not in names
        last = [files.period_at(ids[path])] if path in ids else []
        has_moved = not is_present and any(map(files.renamed_to, last))
        history = _origins_in(memory, [], last) if last else frozenset()
        if has_claims:
            named[path].append(frozenset(records_in(memory, CoveredFiles([path], set()))))
        flags = is_folder, is_present or path in kept, path in tracked, has_moved
        private = _through_link(memory, path, groups) if os.path.islink(on_disk) else []
        if (old := staged.get(path)) and not files.has_history(each.path_id for each in last):
            before = [files.period_at(ids[old])] if old in ids else []
            private.append(_origins_in(memory, [old], before))
        places.append(Place(path, *flags, history, named[path], private))
    for record in (each for each in records if each.shown.has_claims):
        groups[tuple(claimed_globs(memory, record, {}))] += with_successors([record])
    return Places(places, everywhere, [(globs, frozenset(own)) for globs, own in groups.items()])


def _origins_in(memory: Memory, paths: list[str], periods: list[NamePeriod]) -> Origins:
    return _covering(memory, CoveredFiles(paths, memory.files.with_earlier_names(periods)))


def _covering(memory: Memory, covered: CoveredFiles) -> Origins:
    reverts = memory.files.reverts_touching(covered.lineage)
    return frozenset([*records_in(memory, covered), *reverts])


def _by_path(
    groups: Mapping[tuple[str, ...], list[Origin]], paths: Sequence[str]
) -> dict[str, list[Origins]]:
    found: dict[str, list[Origins]] = defaultdict(list)
    for globs, members in groups.items():
        group = frozenset(members)
        for path in {path for glob in inclusions(globs) for path in _candidates(glob, paths)}:
            if selects(globs, path):
                found[path].append(group)
    return found


def _candidates(glob: str, paths: Sequence[str]) -> Iterator[str]:
    """Yield the sorted paths that have the glob's fixed parts, since matching costs far more."""
    pattern = from_ignore_style(glob)
    start = fixed_folder(pattern)
    part = max(re.split(r"[*?/]", re.split(r"[\[{]", pattern)[0]), key=len)
    # "0" is the character after the slash.
    end = bisect_left(paths, start + "0") if start else len(paths)
    return (path for path in paths[bisect_left(paths, start) : end] if part in path)


def _through_link(
    memory: Memory, path: str, groups: Mapping[tuple[str, ...], list[Origin]]
) -> list[Origins]:
    try:
        target = parse_target(memory, memory.repo.on_disk(path))
    except GitError:
        raise
    except LoreError:
        # A link can lead out of the repository.
        return []
    found = [frozenset(each) for globs, each in groups.items() if selects(globs, target.path)]
    reached = _covering(memory, covered_files(memory, target))
    return [*found, reached.union(records_for(memory, target))]
