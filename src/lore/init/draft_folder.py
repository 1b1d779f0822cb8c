"""Write `.lore/draft/` for the user to edit, read it back, and move it into the bank."""

import os
import re
from collections.abc import Sequence
from hashlib import sha256

from lore.errors import LoreError
from lore.files import is_file, is_link, relative_path
from lore.git.checkout import left_out
from lore.init.entries import DraftEntry, DraftScope
from lore.language.contradiction import wording
from lore.memory.bank_edit import ensure_attributes, free_archive_path
from lore.sources.bank import writer
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import (
    BANK,
    GLOBAL,
    LAYER_FILES,
    file_for,
    layer_of,
    new_file,
    scope_of,
)
from lore.sources.bank.reader import read_bullets, scope_notes, split_lines
from lore.text.plain import one_line
from lore.text.screen import refuse_credentials
from lore.transaction import Transaction

DRAFT = f"{BANK}/draft"
_EVIDENCE = r"[ \t]*<!-- evidence: (.*?) -->[ \t]*"
_ENTRY_FILE = rf"(?i)(?:{GLOBAL}|scopes/[^/.][^/]*)/[^/.][^/]*\.md"

# Each file's text, by its path within the draft's folder. It gets the same path in the bank.
Draft = dict[str, str]


def draft_of(scopes: Sequence[DraftScope], entries: Sequence[DraftEntry]) -> Draft:
    draft = {
        file: new_file(file, scope.description, scope.paths)
        for scope in [DraftScope(GLOBAL, ()), *scopes]
        for file in (file_for(scope.name, layer) for layer in LAYER_FILES)
    }
    for entry, evidence in entries:
        note = one_line(evidence).replace("-->", "->")
        draft[entry.file] += f"- [{entry.id}] {entry.written}\n  <!-- evidence: {note} -->\n"
    return draft


def draft_files(root: str) -> list[str]:
    return [name for name in files_under(root, DRAFT) if re.fullmatch(_ENTRY_FILE, name)]


def read_draft(root: str, files: Transaction) -> Draft:
    return {name: files.read(f"{DRAFT}/{name}") or "" for name in draft_files(root)}


def digest(draft: Draft) -> str:
    return sha256(repr(sorted(draft.items())).encode()).hexdigest()


def entries_in(draft: Draft) -> list[DraftEntry]:
    found = []
    for file, text in sorted(draft.items()):
        lines = [*split_lines(text), ""]
        for entry, _, length in read_bullets(file, lines[:-1]):
            if entry.id or layer_of(file):
                evidence = re.match(_EVIDENCE, lines[entry.line - 1 + length])
                found.append(DraftEntry(entry, evidence[1] if evidence else ""))
    return found


def scopes_in(draft: Draft) -> list[DraftScope]:
    names = sorted(set(map(scope_of, draft)) - {GLOBAL})
    notes = (scope_notes(draft.get(file_for(name, "ARCH"), "")) for name in names)
    return [DraftScope(name, paths, text) for name, (text, paths) in zip(names, notes, strict=True)]


def with_ids(draft: Draft, today: str, taken: set[str]) -> Draft:
    """Give an id to each entry that the user wrote as a plain bullet."""
    taken = taken | {each.entry.id for each in entries_in(draft)}
    return {file: writer.repair(file, text, today, taken) for file, text in draft.items()}


def refuse_secrets(draft: Draft) -> None:
    for file, text in draft.items():
        for number, line in enumerate(split_lines(text), start=1):
            if line.strip() and not re.match(_EVIDENCE, line):
                refuse_credentials(line, f"{DRAFT}/{file}, line {number},")


def move_in(files: Transaction, draft: Draft, existing: Sequence[Entry]) -> None:
    """Move the draft into the bank, merging it with any file that `lore add` has since made."""
    known = {(entry.scope, wording(entry.text).key) for entry in existing}
    blank = draft_of([], [])
    for file, text in (blank | draft).items():
        text = re.sub(rf"(?m)^{_EVIDENCE}(?:\r?\n|\Z)|{_EVIDENCE}", "", text)
        if (old := files.read(f"{BANK}/{file}")) is not None:
            entries = (each.entry for each in entries_in({file: text}))
            new = [each for each in entries if (each.scope, wording(each.text).key) not in known]
            text = writer.append(old, new)
        files.write(f"{BANK}/{file}", text)
        files.write(f"{DRAFT}/{file}", None)
    ensure_attributes(files)


def archive_bank(root: str, files: Transaction, today: str) -> str | None:
    """Move the entry files to the archive and return its folder. Settings stay in place."""
    names = [
        f"{folder}/{name}"
        for folder in (GLOBAL, "scopes")
        for name in files_under(root, f"{BANK}/{folder}")
        if name.lower().endswith(".md")
    ]
    archive = free_archive_path(root, f"bank-{today}")
    for name in names:
        files.write(f"{archive}/{name}", files.read(f"{BANK}/{name}"))
        files.write(f"{BANK}/{name}", None)
    return archive if names else None


def files_under(root: str, folder: str) -> list[str]:
    """List a folder's files. A link is refused, since removing it would remove its target."""
    top = os.path.join(root, folder)
    walked = [] if os.path.islink(top) else list(os.walk(top))
    paths = [os.path.join(at, name) for at, folders, names in walked for name in folders + names]
    paths += [os.path.join(root, path) for path in left_out(root, folder)]
    if link := next((path for path in (top, *paths) if is_link(root, path)), None):
        hint = "replace it with a real file, or remove it"
        raise LoreError(f"{relative_path(link, root)} is a link", hint=hint)
    return sorted(relative_path(p, top) for p in paths if is_file(root, p))
