"""Gather changes to entries, so that they are written together."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count
from typing import TypeVar

from lore.errors import LoreError
from lore.files import LARGEST_FILE, exists
from lore.git.repo import Repo
from lore.memory.bank import Bank
from lore.memory.scope_homes import Home, folders_named, namesakes
from lore.memory.session import Memory, Session
from lore.project.survey import folders_of_packages
from lore.sources.bank import writer
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import (
    ATTRIBUTES,
    ATTRIBUTES_FILE,
    BANK,
    GLOBAL,
    LAYER_FILES,
    file_for,
    new_file,
)
from lore.sources.bank.writer import Revision
from lore.transaction import Transaction, writing, writing_work_tree

T = TypeVar("T")


class BankEdit:
    """A plan of changes to the bank. Making it changes no file."""

    def __init__(self, memory: Memory) -> None:
        memory.bank.require_writable()
        self._repo, self._memory = memory.repo, memory
        self._known_scopes = {GLOBAL, *memory.bank.scopes}
        self._new_scopes: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._added: dict[str, list[Entry]] = {}
        self._revisions: dict[str, dict[str, Revision]] = {}

    def add(self, entry: Entry) -> None:
        self.add_scope(entry.scope)
        self._added.setdefault(entry.file, []).append(writer.faithful(entry))

    def add_scope(self, name: str, description: str = "", paths: tuple[str, ...] = ()) -> None:
        """Plan the three files of a scope if it is new. They name its folder if that is found."""
        if name not in self._known_scopes and name not in self._new_scopes:
            found = paths or tuple(find_scope_folders(self._repo, [name]).get(name, ()))
            self._new_scopes[name] = description, found
            rivals = namesakes(self._repo.root, [] if paths else [name]).get(name, [])
            doubt = None if paths else Home(list(found), rivals).doubt(name)
        else:
            doubt = self._memory.scopes.doubt_about(name)
        if doubt:
            self._memory.warn(doubt)

    @property
    def homeless_scopes(self) -> list[str]:
        return [name for name, (_, paths) in self._new_scopes.items() if not paths]

    def revise(self, entry: Entry, revision: Revision) -> None:
        revisions = self._revisions.setdefault(entry.file, {})
        earlier = revisions.get(entry.id, lambda same: same)
        revisions[entry.id] = lambda old: revision(earlier(old))

    def write(self, files: Transaction) -> None:
        for scope, notes in self._new_scopes.items():
            for file in (file_for(scope, layer) for layer in LAYER_FILES):
                files.write(
                    f"{BANK}/{file}", files.read(f"{BANK}/{file}") or new_file(file, *notes)
                )
        touched = sorted({*self._added, *self._revisions})
        for file in touched:
            text = files.read(f"{BANK}/{file}") or new_file(file)
            if file in self._revisions:
                text = writer.revise(file, text, self._revisions[file])
            text = writer.append(text, self._added.get(file, []))
            if len(text.encode()) > LARGEST_FILE:
                raise LoreError(f"{BANK}/{file} would pass the limit of 20 MiB", hint="use scopes")
            files.write(f"{BANK}/{file}", text)
        if touched or self._new_scopes:
            ensure_attributes(files)


def edit_bank(session: Session, plan: Callable[[Memory, BankEdit], T]) -> T:
    """Make a plan under the lock, write it, and return what `plan` returned."""

    def planned(memory: Memory) -> tuple[BankEdit, T]:
        edit = BankEdit(memory)
        return edit, plan(memory, edit)

    with writing_work_tree(session.repo.root, session.repo.git_dir) as files:
        edit, result = session.ask(planned)
        edit.write(files)
    return result


def back_up(files: Transaction, root: str, name: str, day: str, text: str) -> str:
    """Write a copy of a text into the archive, and return its path."""
    path = free_archive_path(root, f"{name.replace('/', '__')}-{day}", ".md")
    files.write(path, text)
    return path


def free_archive_path(root: str, stem: str, suffix: str = "") -> str:
    """Return a path in the archive, numbered if need be so that no backup is overwritten."""
    stems = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    paths = (f"{BANK}/.archive/{each}{suffix}" for each in stems)
    return next(path for path in paths if not exists(root, path))


def find_scope_folders(repo: Repo, names: Sequence[str]) -> dict[str, list[str]]:
    """Find the folders of new scopes by their name, or else by that of a workspace or package."""
    found = folders_named(repo.root, names)
    if missing := [name for name in names if name not in found]:
        found |= folders_of_packages(repo, missing)
    return found


def ensure_attributes(files: Transaction) -> bool:
    return files.read(ATTRIBUTES_FILE) is None and files.write(ATTRIBUTES_FILE, ATTRIBUTES)


def locked(session: Session) -> AbstractContextManager[Transaction]:
    """Start a transaction. No other lore can change what `session.ask` reads inside it."""
    return writing(session.repo.root, session.repo.git_dir)


def read_only(session: Session) -> Transaction:
    """Return a transaction that takes no lock, and is never applied."""
    return Transaction(session.repo.root, session.repo.git_dir)


def reading_or_writing(session: Session, check: bool) -> AbstractContextManager[Transaction]:
    """Start a transaction, which for a check plans like a real run and writes nothing."""
    return nullcontext(read_only(session)) if check else locked(session)


def require_bank(memory: Memory, check: bool) -> Bank:
    if not memory.bank.exists:
        raise LoreError(f"there is no bank in {BANK}/", hint="run `lore init` or `lore add TEXT`")
    if not check:
        memory.bank.require_writable()
    return memory.bank
