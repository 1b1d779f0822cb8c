"""Show the commits behind an entry, a path or a scope."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from datetime import date
from glob import escape
from typing import NamedTuple

from lore.errors import LoreError, UnknownEntryError
from lore.git.file_log import Selection, commits_to, deleted_files
from lore.git.log import Described, describe, first_to_write
from lore.git.process import MissingObjectError, note_loss
from lore.index import record_rows
from lore.memory.copies import is_document_source, source_lines
from lore.memory.session import Memory
from lore.memory.targets import from_root, linked_file
from lore.sources.bank.entry import Entry, day_in
from lore.sources.bank.layout import BANK, GLOBAL, folder_for
from lore.text.globs import (
    ancestors,
    included_folders,
    inclusions,
    is_glob,
    matches_pathspec,
    selects,
)
from lore.text.plain import counted, one_line, parse_moment
from lore.text.style import Style, heading, paragraphs, quoted

_EARLIER_COMMITS = 3
_ID_FORM = r"(?i)\[?(?:(?:ARCH|DEC|CONV)-[0-9].*|.*#[\w-]+\]?|[0-9a-f]{4})"
_REFERENCE = r"(?<![\w&/])(?:[\w.-]+/[\w.-]+)?#[0-9]+\b|\bGH-[0-9]+\b"
_LONGEST_BODY = 12


class Code(NamedTuple):
    """The files that an entry is about."""

    # As shown to the user. None if the entry's scope has no known folder.
    name: str | None
    globs: tuple[str, ...]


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
    """Return the commits behind a scope, or behind `target`: an entry's id or a path."""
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


def history_text(history: History, style: Style) -> str:
    links = history.chain or (history,)
    names = dict.fromkeys(link.code_file for link in links if link.code_file)
    code = ", ".join("the repository" if name == "." else name for name in names) or "its code"
    since = f" since {history.since}" if history.since else ""
    blocks = [_entry(history, style)] if history.entry_id else []
    title = f"{counted(len(history.commits), 'commit')} to {code}{since}"
    blocks.append([style.strong(one_line(title))])
    blocks += [_commit_lines(commit, style) for commit in history.commits]
    if history.earlier:
        blocks.append([style.strong("Just before")])
        blocks += [_commit_lines(commit, style) for commit in history.earlier]
    return paragraphs(blocks)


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
    for each, code in zip(entries, _code_of(memory, entries, tracked), strict=True):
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
    earlier = [commit.hash for commit in before[:_EARLIER_COMMITS]]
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


def _literal_glob(path: str) -> str:
    return "/" + escape(path) if path else "**"


def _code_of(memory: Memory, entries: Sequence[Entry], tracked: Sequence[str]) -> list[Code]:
    """Return each entry's `#paths`, else its first real path in backticks, else its folder."""
    named = [[] if e.paths else list(_named_paths(memory, e, tracked)) for e in entries]
    real = {folder for path in tracked for folder in ancestors(path)}
    unknown = sorted({path for paths in named for path in paths} - real)
    real.update(path for path in unknown if os.path.lexists(os.path.join(memory.repo.root, path)))
    gone = deleted_files(memory.repo, [path for path in unknown if path not in real])
    real.update(folder for path in gone for folder in ancestors(path))
    found = []
    for entry, paths in zip(entries, named, strict=True):
        if path := next((path for path in paths if path in real), None):
            found.append(Code(path, (_literal_glob(path),)))
            continue
        globs = memory.bank.globs_of(entry)
        if not inclusions(globs):
            found.append(Code(None, ()))
        else:
            shown = ("." if glob == "**" else glob.removeprefix("/") for glob in globs)
            found.append(Code(",".join(shown), globs))
    return found


def _named_paths(memory: Memory, entry: Entry, tracked: Sequence[str]) -> Iterator[str]:
    """Yield what each code span could name: from the scope's folder, the root, or by its end."""
    scope = () if entry.scope == GLOBAL else memory.bank.scopes[entry.scope].paths
    folders = included_folders(scope)
    for span in re.findall(r"`([^`]+)`", entry.text):
        # A line number or a symbol may follow the path.
        name = re.sub(r"(?::[0-9]|::|#).*", "", span.strip()).removeprefix("./").strip("/")
        if not name.isprintable() or {"", ".", "..", ".git"} & set(name.split("/")):
            continue
        yield from (f"{folder}/{name}" for folder in folders if folder)
        yield name
        ends = [path for path in tracked if path.endswith(f"/{name}")]
        if len(ends) == 1 and "." in name and not is_glob(name):
            yield ends[0]


def _of_path(memory: Memory, typed: str, since: str | None) -> History:
    path = from_root(memory.repo, typed)
    tracked = memory.repo.tracked_files()
    is_on_disk = os.path.lexists(memory.repo.on_disk(path))
    globs = [_literal_glob(name) for name in dict.fromkeys([path, linked_file(memory.repo, path)])]
    if is_glob(path) and not is_on_disk:
        globs.append(path)
        # As in git's own patterns, a star also crosses folders.
        deeper = (p for p in tracked if matches_pathspec(path, p) and not selects([path], p))
        globs += map(_literal_glob, deeper)
    is_there = any(selects(globs, each) for each in tracked)
    selection = Selection(tuple(globs), None if is_there else "")
    found, has_any = _of_files(memory, Topic(None, None, path or ".", since), selection)
    if not has_any:
        if not is_on_disk and not re.search(r"[/.*?]", typed):
            message = f"{typed} is neither an entry's id nor a path"
            hint = "`lore list` shows the ids" if memory.has_entries else "name a file or a folder"
            raise UnknownEntryError(message, hint=hint, field="id")
        memory.warn(f"no commit touched {typed}")
    return found


def _of_scope(memory: Memory, scope: str, since: str | None) -> History:
    folder = folder_for(scope)
    selection = Selection((_literal_glob(f"{BANK}/{folder}"),))
    return _of_files(memory, Topic(None, folder, f"{BANK}/{folder}", since), selection)[0]


def _of_files(memory: Memory, about: Topic, selection: Selection) -> tuple[History, bool]:
    """Return the history of some files, and whether they have any commit, however old."""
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
    record = min(
        (record for record, _ in lines), key=lambda record: (record.shown.depth, record.shown)
    )
    copy = record.shown
    intent = record_rows.contents(memory.db, [copy.id])[copy.id].intent
    return Source(ref, copy.lore_id, copy.commit, intent, record.status)


def _described(memory: Memory, hashes: Sequence[str]) -> dict[str, Commit]:
    found = describe(memory.repo, hashes)
    return {each: _commit(found[each]) for each in hashes}


def _commit(raw: Described) -> Commit:
    refs = tuple(dict.fromkeys(re.findall(_REFERENCE, f"{raw.subject}\n{raw.body}")))
    body = raw.body.replace("\r\n", "\n").strip("\n")
    return Commit(raw.hash, raw.hash[:7], raw.author, raw.date, raw.subject, body, refs)


def _entry(history: History, style: Style) -> list[str]:
    facts = {}
    if added := history.added_in:
        facts["Added in"] = f"{added.short} {added.subject} ({added.date[:10]}, {added.author})"
    if source := history.source:
        state = "" if source.status == "active" else f", {source.status}"
        facts["Source"] = f"{source.ref} {source.intent} (commit {source.commit[:7]}{state})"
    if history.chain:
        facts["Chain"] = " -> ".join(link.entry_id or "" for link in history.chain)
    title = heading(style, history.entry_id or "", history.text or "", history.lore_file or "")
    return title + [f"  {style.key(key + ':')} {one_line(text)}" for key, text in facts.items()]


def _commit_lines(commit: Commit, style: Style) -> list[str]:
    title = heading(style, commit.short, commit.subject, commit.date[:10], commit.author)
    return title + quoted(commit.body, _LONGEST_BODY, f"… `git show {commit.short}` has the rest")
