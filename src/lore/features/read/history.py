"""`history`: the commits behind an entry, a path or a scope."""

import os
import re
import time
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from lore.errors import LoreError, UnknownEntryError
from lore.features.read.entry_code import code_of, literal_glob
from lore.formats.bank.entry import Entry, day_in
from lore.formats.bank.layout import BANK, GLOBAL, folder_for
from lore.git.missing import note_loss
from lore.git.path_log import Described, Selection, commits_to, describe, first_to_write
from lore.git.process import MissingObjectError
from lore.index import records
from lore.memory.originals import is_document_source
from lore.memory.promotion import source_lines
from lore.memory.session import Memory
from lore.memory.targets import from_root, linked_file
from lore.text.dates import parse_moment
from lore.text.globs import is_glob, matches_pathspec, selects

EARLIER_COMMITS = 3
_ID_FORM = r"(?i)\[?(?:(?:ARCH|DEC|CONV)-[0-9].*|.*#[\w-]+\]?|[0-9a-f]{4})"
_REFERENCE = r"(?<![\w&/])(?:[\w.-]+/[\w.-]+)?#[0-9]+\b|\bGH-[0-9]+\b"


class Commit(NamedTuple):
    hash: str
    short: str
    author: str
    # With the author's own offset from UTC.
    date: str
    subject: str
    body: str
    # The issues and pull requests that its message names.
    refs: tuple[str, ...]


class Topic(NamedTuple):
    """What a history is about. `lore_file` is named from `.lore/`, `code_file` from the root."""

    entry_id: str | None
    lore_file: str | None
    code_file: str | None
    since: str | None


class Source(NamedTuple):
    """The guidance line that an entry was promoted from."""

    ref: str
    lore_id: str
    commit: str
    intent: str
    status: str


class History(NamedTuple):
    entry_id: str | None
    lore_file: str | None
    code_file: str | None
    since: str | None
    # `user_arg`, `entry_added`, or `default` when there is no first day.
    since_source: str
    # Newest first, like `earlier`.
    commits: tuple[Commit, ...]
    earlier: tuple[Commit, ...] = ()
    text: str | None = None
    chain: tuple[Topic, ...] | None = None
    added_in: Commit | None = None
    source: Source | None = None
    warnings: tuple[str, ...] = ()


def history(
    memory: Memory,
    target: str | None = None,
    scope: str | None = None,
    since: str | None = None,
    follow_superseded: bool = False,
) -> History:
    """`target` is an entry's id in any form, or a path."""
    if (target is None) == (scope is None):
        raise LoreError("give one of an entry's id, a path or --scope NAME", field="target")
    since = None if since is None else _parse_day(since, memory.now)
    if not memory.bank.exists:
        raise LoreError(f"there is no bank in {BANK}/", hint="`lore init` or `lore add` makes one")
    if target is not None and _names_entry(memory, target):
        found = _of_entry(memory, memory.bank.find(target), since, follow_superseded)
    elif target is not None:
        found = _of_path(memory, target, since)
    else:
        found = _of_scope(memory, memory.bank.find_scope(scope or ""), since)
    if follow_superseded and not found.entry_id:
        memory.warn("--follow-superseded has an effect only with an entry's id")
    return found._replace(warnings=memory.warnings())


def _parse_day(typed: str, now: float) -> str:
    try:
        return date.fromisoformat(typed.strip().partition("T")[0]).isoformat()
    except ValueError:
        moment = parse_moment(typed, now)
    if moment is None:
        raise LoreError(f"--since takes a day such as 2026-02-03, not {typed!r}", field="since")
    return time.strftime("%Y-%m-%d", time.localtime(max(0, moment)))


def _names_entry(memory: Memory, typed: str) -> bool:
    if os.path.lexists(os.path.join(memory.repo.root, memory.repo.prefix, typed)):
        return False
    return bool(re.fullmatch(_ID_FORM, typed) or memory.bank.named(typed))


def _of_entry(memory: Memory, entry: Entry, since: str | None, follow: bool) -> History:
    entries = memory.bank.chain(entry) if follow else [entry]
    tracked = memory.repo.tracked_files()
    topics, selections = [], []
    for each, code in zip(entries, code_of(memory, entries, tracked), strict=True):
        added = day_in(each.added or "")
        topics.append(Topic(each.id, each.file, code.name, since or added))
        if code.globs:
            is_there = any(selects(code.globs, path) for path in tracked)
            selections.append(Selection(code.globs, (added or "") if is_there else ""))
        else:
            hint = "name it in a `<!-- paths: ... -->` line of its ARCHITECTURE.md"
            memory.warn(f"the folder of scope {each.scope} is unknown; {hint}")
    if successor := entries[-1].value("superseded-by"):
        note = "the chain is broken there" if follow else "--follow-superseded goes on from there"
        memory.warn(f"{entries[-1].id} is superseded by {successor}; {note}")

    first_day = topics[0].since or ""
    dated = commits_to(memory.repo, selections)
    recent = [commit.hash for commit in dated if commit.day >= first_day]
    before = sorted((c for c in dated if c.day < first_day), key=lambda c: c.day, reverse=True)
    earlier = [commit.hash for commit in before[:EARLIER_COMMITS]]
    adding = _adding_commit(memory, entry)
    commits = _described(memory, [*recent, *earlier, *filter(None, [adding])])
    return History(
        *topics[0],
        since_source="user_arg" if since else "entry_added" if first_day else "default",
        commits=tuple(commits[each] for each in recent),
        earlier=tuple(commits[each] for each in earlier),
        text=entry.text,
        chain=tuple(topics) if follow else None,
        added_in=commits[adding] if adding else None,
        source=_source(memory, entry),
    )


def _of_path(memory: Memory, typed: str, since: str | None) -> History:
    path = from_root(memory.repo, typed)
    tracked = memory.repo.tracked_files()
    is_on_disk = os.path.lexists(memory.repo.on_disk(path))
    globs = [literal_glob(name) for name in dict.fromkeys([path, linked_file(memory.repo, path)])]
    if is_glob(path) and not is_on_disk:
        globs.append(path)
        # As in git's own patterns, a star also crosses folders.
        deeper = (p for p in tracked if matches_pathspec(path, p) and not selects([path], p))
        globs += map(literal_glob, deeper)
    is_there = any(selects(globs, each) for each in tracked)
    selection = Selection(tuple(globs), None if is_there else "")
    found, has_any = _of_files(memory, Topic(None, None, path or ".", since), selection)
    if not has_any:
        if not is_on_disk and not re.search(r"[/.*?]", typed):
            message = f"{typed} is neither an entry's id nor a path"
            raise UnknownEntryError(message, hint="`lore list` shows the ids", field="id")
        memory.warn(f"no commit touched {typed}")
    return found


def _of_scope(memory: Memory, scope: str, since: str | None) -> History:
    folder = folder_for(scope)
    selection = Selection((literal_glob(f"{BANK}/{folder}"),))
    return _of_files(memory, Topic(None, folder, f"{BANK}/{folder}", since), selection)[0]


def _of_files(memory: Memory, about: Topic, selection: Selection) -> tuple[History, bool]:
    """Also whether they have any commit at all, however old."""
    dated = commits_to(memory.repo, [selection])
    recent = [commit.hash for commit in dated if commit.day >= (about.since or "")]
    commits = tuple(_described(memory, recent).values())
    return History(*about, "user_arg" if about.since else "default", commits), bool(dated)


def _adding_commit(memory: Memory, entry: Entry) -> str | None:
    try:
        return first_to_write(memory.repo, f"[{entry.id}]", [f"{BANK}/{GLOBAL}", f"{BANK}/scopes"])
    except MissingObjectError:
        note_loss(f"the commit that added {entry.id} is unknown")
        return None


def _source(memory: Memory, entry: Entry) -> Source | None:
    if not (ref := entry.value("source")) or is_document_source(ref):
        return None
    lines = source_lines(memory.db, memory.lifecycle, [entry])[0]
    if not lines:
        memory.warn(f"the source of {entry.id}, {ref}, is not in this history")
        return None
    atom = min((atom for atom, _ in lines), key=lambda atom: (atom.shown.depth, atom.shown))
    copy = atom.shown
    intent = records.contents(memory.db, [copy.id])[copy.id].intent
    return Source(ref, copy.lore_id, copy.commit, intent, atom.status)


def _described(memory: Memory, hashes: Sequence[str]) -> dict[str, Commit]:
    found = describe(memory.repo, hashes)
    return {each: _commit(found[each]) for each in hashes}


def _commit(raw: Described) -> Commit:
    refs = tuple(dict.fromkeys(re.findall(_REFERENCE, f"{raw.subject}\n{raw.body}")))
    body = raw.body.replace("\r\n", "\n").strip("\n")
    return Commit(raw.hash, raw.hash[:7], raw.author, raw.date, raw.subject, body, refs)
