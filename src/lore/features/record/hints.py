"""Advice on a record that is valid, but would make later briefs worse. A hint never fails."""

from collections.abc import Iterable

from lore.formats.records.record import Record
from lore.formats.records.vocabulary import GUIDANCE
from lore.git.repo import Repo

# Lower than the bar of a brief, so that a hint is rarely wrong.
_SURELY_ONE_OFF = 0.2
_MOST_SOURCE_FILES = 8


def one_off_hints(trailers: Iterable[tuple[str, str]]) -> list[str]:
    # A line with `[until:X]` is temporary on purpose.
    lines = [(k, v) for k, v in trailers if k in GUIDANCE and v and not v.startswith("[until:")]
    if not lines:
        return []
    from lore.memory.lasting import is_one_off

    return [
        f'"{key}: {value}" seems to describe only this change. '
        "If it will not be true next year, it belongs in the body."
        for key, value in lines
        if is_one_off(key, value, _SURELY_ONE_OFF)
    ]


def record_hints(records: Iterable[Record]) -> tuple[str, ...]:
    return tuple(one_off_hints((t.key, t.value) for record in records for t in record.trailers))


def width_hints(repo: Repo, commit: str, keys: set[str]) -> list[str]:
    if keys.isdisjoint(GUIDANCE) or "Applies-to" in keys:
        return []
    from lore.text.subjects import is_source

    changed = repo.paths("diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", commit)
    if (count := sum(map(is_source, changed))) <= _MOST_SOURCE_FILES:
        return []
    return [
        f"This record applies to all {count} source files of the commit. "
        "To say where it holds, run `lore commit --amend --applies-to PATH`."
    ]
