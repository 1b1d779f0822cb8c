"""`edit` with no flags: let the user change an entry in their editor."""

import os
import tempfile
from pathlib import Path

from lore.errors import LoreError, describe_os_error
from lore.features.curate.edit import Amendment, edit, editable
from lore.features.curate.entries import EntryChange
from lore.formats.bank.entry import CHECK_TAGS, Entry
from lore.formats.bank.entry_edit import sub_bullet_text
from lore.formats.bank.entry_tags import split_tags
from lore.formats.bank.layout import BANK
from lore.formats.bank.tag_faults import damaged_names
from lore.git.editor import find_editor, run_editor
from lore.memory.session import Session
from lore.store.files import read_text

_EDITABLE = ("paths", *CHECK_TAGS, "pin")
_HELP = """
# Change the entry's text and tags above. Lines that start with "# " are ignored.
# The tags are #pin, #paths:`GLOB`, #forbid:`PATTERN`, #forbid-text:`REGEX`,
# #forbid-dep:NAME and #forbid-import:NAME. An empty file changes nothing.
"""
_FLAGS = "give the new text or flags, as `lore edit --help` lists them"


def edit_in_editor(
    session: Session, ref: str, has_terminal: bool, allow_secret: bool, allow_unmatched: bool
) -> EntryChange:
    repo = session.repo
    entry = session.ask(lambda memory: editable(memory, ref))
    editor = find_editor(repo, has_terminal, _FLAGS)
    below = sub_bullet_text(entry, read_text(repo.root, f"{BANK}/{entry.file}") or "")
    shown = entry._replace(text=entry.text.removesuffix(below).strip())
    tags = [tag.written for tag in entry.tags if tag.name in _EDITABLE]
    # The indent keeps a text that starts with "# " from being read as a comment.
    lead = " " * shown.text.startswith("# ")
    form = "\n".join([lead + shown.text, *tags, _HELP]).encode()
    handle, name = tempfile.mkstemp(".txt", "LORE_EDIT_", repo.git_dir)
    os.close(handle)
    draft = Path(name)
    draft.write_bytes(form)
    try:
        run_editor(repo, editor, name)
        if draft.read_bytes() == form:
            done = EntryChange(entry.id, entry.file, "unchanged")
        else:
            wanted = _amendment(shown, draft.read_text("utf-8-sig"))
            done = edit(session, entry.citation, wanted, allow_secret, allow_unmatched, entry)
    except (LoreError, OSError, UnicodeDecodeError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        if isinstance(error, UnicodeDecodeError):
            cause = "the file was not saved as UTF-8"
        is_typed = draft.exists() and draft.read_bytes() != form
        if not is_typed:
            draft.unlink(missing_ok=True)
        hint = f"what you typed is kept in {name}" if is_typed else ""
        raise LoreError(cause, hint=hint, field=getattr(error, "field", None)) from None
    draft.unlink()
    return done


def _amendment(shown: Entry, saved: str) -> Amendment:
    """Return only what differs from the entry as it was shown."""
    lines = [line.strip() for line in saved.split("\n") if not line.startswith("# ")]
    written = " ".join(filter(None, lines))
    if not written:
        return Amendment()
    text, tags = split_tags(written)
    typed = shown._replace(text=text, tags=tags)
    for tag in tags:
        if tag.name not in _EDITABLE:
            hint = "only paths, checks and #pin can; put it in backticks to quote it"
            raise LoreError(f"the tag {tag.written} cannot be set here", hint=hint, field="text")
    for fault in damaged_names(typed).values():
        raise LoreError(fault, field="text")
    return Amendment(
        None if text == shown.text else text,
        None if typed.paths == shown.paths else typed.paths,
        {n: tuple(typed.values(n)) for n in CHECK_TAGS if typed.values(n) != shown.values(n)},
        typed.is_pinned,
    )
