"""Narrow a list of records by who wrote them and when."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.git.process import MissingObjectError
from lore.index import commits, record_rows
from lore.index.record_rows import Copy
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.text.plain import fold, parse_moment


class Filters(NamedTuple):
    """`since` and `until` take a date or a revision; `limit` counts results."""

    all: bool = False
    scope: str | None = None
    author: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int | None = None
    max_commits: int | None = None


def apply_filters(
    memory: Memory, records: Iterable[Standing], filters: Filters, paths: Sequence[str] = ()
) -> list[Standing]:
    """All but `all` and `limit`, which come after the lifecycle. `paths` narrow `max_commits`."""
    for name in ("limit", "max_commits"):
        require_count(name, getattr(filters, name))
    kept = list(records)
    tests = []
    if filters.since is not None:
        tests.append(_is_after(memory, filters.since, "since"))
    if filters.until is not None:
        is_after = _is_after(memory, filters.until, "until")
        tests.append(lambda copy: not is_after(copy))
    if filters.max_commits is not None and memory.repo.head:
        tests.append(_is_recent(memory, filters.max_commits, paths))
    if filters.author or filters.scope:
        facts = record_rows.authors_and_scopes(memory.db, (record.shown.id for record in kept))
        tests.append(lambda copy: _is_by(*facts[copy.id], filters))
    for test in tests:
        kept = [record for record in kept if test(record.shown)]
    return kept


def require_count(name: str, value: int | None, least: int = 1) -> None:
    if value is not None and value < least:
        flag = "--" + name.replace("_", "-")
        raise LoreError(f"{flag} must be {least} or more, not {value}", field=name)


def _is_by(author: str, scope: str, filters: Filters) -> bool:
    scopes = {fold(name.strip()) for name in (scope, *scope.split(","))}
    in_scope = not filters.scope or fold(filters.scope) in scopes
    return in_scope and fold(filters.author or "") in fold(author)


def _is_after(memory: Memory, bound: str, flag: str) -> Callable[[Copy], bool]:
    moment = parse_moment(bound, memory.now)
    if moment is not None:
        return lambda copy: copy.time >= moment
    commit = memory.repo.find_commit(bound)
    if commit is None:
        raise LoreError(
            f"--{flag} {bound} is neither a date nor a revision",
            hint="give a day such as 2026-03-15, or a branch, tag or commit",
            field=flag,
        )
    head = memory.repo.head or commit
    later = set(memory.repo.lines("rev-list", head, f"^{commit}", "--"))
    return lambda copy: copy.commit in later


def _is_recent(memory: Memory, count: int, paths: Sequence[str]) -> Callable[[Copy], bool]:
    newest = f"--max-count={min(count, 1 << 30)}"
    try:
        hashes = memory.repo.lines("rev-list", newest, memory.repo.head, "--", *filter(None, paths))
    except MissingObjectError:
        memory.warn("--max-commits was not applied, since this clone lacks the trees that it needs")
        return lambda copy: True
    if len(hashes) < count:
        return lambda copy: True
    if not any(paths):
        recent = set(hashes)
        return lambda copy: copy.commit in recent
    # By depth, as a record can apply to a path that its own commit did not touch.
    floor = min(commits.depths(memory.db, hashes).values())
    return lambda copy: copy.depth >= floor
