"""List the entries and the documents that there are, and those that only this machine has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from glob import escape
from typing import NamedTuple

from lore.files import name_in, read_text, resolved
from lore.git.checkout import is_ignored
from lore.index import statements
from lore.memory.bank import Bank
from lore.memory.session import Memory, Session
from lore.sources.bank.entry import CHECK_TAGS, Entry
from lore.sources.bank.layout import BANK, SUMMARY_FILE, parse_layer
from lore.text.plain import counted, one_line
from lore.text.style import Style


class ListedEntry(NamedTuple):
    """An entry as results show it. `file` is named from `.lore/`."""

    id: str
    layer: str
    layer_file: str
    scope: str
    file: str
    line: int
    text: str
    # A day, an id or a text; a tuple for `paths` and the checks; True for `pin`.
    tags: Mapping[str, str | bool | tuple[str, ...]]
    last_verified: str | None
    replaced_by: str | None
    active: bool
    # Where it holds, if its code has moved.
    moved_to: tuple[str, ...] | None = None


class EntryList(NamedTuple):
    entries: tuple[ListedEntry, ...]
    warnings: tuple[str, ...]


class DocumentRead(NamedTuple):
    """A document that was read. If that failed, `genre` is empty and `problems` say why."""

    file: str
    genre: str
    in_force: int
    not_in_force: int
    problems: tuple[str, ...]

    @property
    def is_left_out(self) -> bool:
        return bool(self.problems) and not (self.in_force or self.not_in_force)


def list_entries(memory: Memory, scope: str | None = None, layer: str | None = None) -> EntryList:
    bank = memory.bank
    scope = None if scope is None else bank.find_scope(scope)
    layer = None if layer is None else parse_layer(layer)
    entries = bank.entries_and_shared()
    chosen = (e for e in entries if scope in (None, e.scope) and layer in (None, e.layer))
    return EntryList(tuple(listed(bank, entry) for entry in chosen), memory.warnings())


def listed(bank: Bank, entry: Entry) -> ListedEntry:
    tags: dict[str, str | bool | tuple[str, ...]] = {}
    for name in dict.fromkeys(tag.name for tag in entry.tags if tag.name):
        if name == "paths":
            tags[name] = entry.paths
        else:
            tags[name] = (
                tuple(entry.values(name)) if name in CHECK_TAGS else entry.value(name) or True
            )
    if entry.added:
        tags["added"] = entry.added
    return ListedEntry(
        id=entry.id,
        layer=entry.layer,
        layer_file=entry.file.rpartition("/")[2][: -len(".md")],
        scope=entry.scope,
        file=entry.file,
        line=entry.line,
        text=entry.text,
        tags=tags,
        last_verified=entry.last_confirmed,
        replaced_by=entry.value("superseded-by"),
        active=bank.is_active(entry),
        moved_to=globs if (globs := bank.globs_of(entry)) != bank.written_globs(entry) else None,
    )


def entry_line(entry: ListedEntry, style: Style) -> str:
    line = f"{style.ref(one_line(entry.id))}  {one_line(entry.text)}"
    if isinstance(paths := entry.tags.get("paths"), tuple):
        line += style.faint(one_line(f"  ({', '.join(paths)})"))
    if entry.moved_to:
        line += style.faint(one_line(f"  (now {', '.join(entry.moved_to)})"))
    if entry.active:
        return line + (style.faint("  [pinned]") if "pin" in entry.tags else "")
    state = "stale" if "stale" in entry.tags else "its source was withdrawn"
    state = f"superseded by {entry.replaced_by}" if entry.replaced_by else state
    reason = f": {entry.tags['reason']}" if "reason" in entry.tags else ""
    return f"{line}  {style.alarm(one_line(f'[{state}{reason}]'))}"


def documents_read(memory: Memory) -> tuple[DocumentRead, ...]:
    found = statements.every(memory.db, "document")
    counts = Counter((each.file, bool(each.ended)) for each in found if each.is_guidance)
    return tuple(
        DocumentRead(file, genre, counts[file, False], counts[file, True], tuple(problems))
        for file, (genre, problems, _) in statements.notes(memory.db, "document").items()
    )


def totals_of(documents: Sequence[DocumentRead]) -> str:
    """Describe the totals, as in "12 ADRs in force and 40 rules in 2 files". It may be empty."""
    records = [each for each in documents if each.genre == "adr"]
    rules = [each.in_force for each in documents if each.genre != "adr" and each.in_force]
    parts = [decision_totals(records)] if any(e.in_force or e.not_in_force for e in records) else []
    parts += [f"{counted(sum(rules), 'rule')} in {counted(len(rules), 'file')}"] if rules else []
    return " and ".join(parts)


def decision_totals(records: Sequence[DocumentRead]) -> str:
    ended = sum(each.not_in_force for each in records)
    in_force = counted(sum(each.in_force for each in records), "ADR")
    return f"{in_force} in force" + (f" ({ended:,} not in force)" if ended else "")


def withdrawn_in_summary(memory: Memory) -> list[str]:
    """Return the ids of the ended entries that the summary still lists for agents to read."""
    bank, summary = memory.unchecked_bank, read_text(memory.repo.root, SUMMARY_FILE)
    ended = (entry for entry in (bank.entries if summary else ()) if not bank.is_active(entry))
    return [entry.id for entry in ended if f"{entry.citation}]" in (summary or "")]


def for_others(session: Session) -> tuple[Session, list[str]]:
    """Return a session that does not see the untracked documents, and their names."""
    files = session.ask(_untracked_documents)
    excluded = (*session.config.documents_exclude, *(f"/{escape(file)}" for file in files))
    other = session.at(session.repo.head)
    other.repo, other.config = session.repo, session.config._replace(documents_exclude=excluded)
    return other, files


def ignored_bank_files(memory: Memory) -> set[str]:
    """Return the entry files that git ignores, named from the bank.

    An entry in any other file is on its way to a commit, so it counts as the team's already.
    """
    files = {entry.file for entry in memory.unchecked_bank.entries}
    root = memory.repo.root
    return {
        file for file in files if is_ignored(root, name_in(root, resolved(root, f"{BANK}/{file}")))
    }


def _untracked_documents(memory: Memory) -> list[str]:
    """Return the documents that were not added to git, and those that are links to such a file."""
    root = memory.repo.root
    files = {each.file for each in statements.every(memory.db, "document")}
    tracked = set(memory.repo.paths("ls-files", "-z")) if files else set()
    return sorted(
        file for file in files if not {file, name_in(root, resolved(root, file))} <= tracked
    )
