"""Write the bank's summary."""

import os
from typing import Any, Literal, NamedTuple

from lore.errors import LoreError
from lore.files import contained
from lore.memory.bank_edit import back_up, reading_or_writing, require_bank
from lore.memory.session import Memory, Session
from lore.mirror.mirror import Mirrored, mirror, mirror_text, wording
from lore.sources.bank.layout import BANK, SUMMARY_FILE
from lore.sources.bank.reader import as_statement
from lore.sources.bank.summary import is_edited, says_the_same, summary_text
from lore.statement import importance
from lore.text.plain import counted

Status = Literal["created", "updated", "unchanged"]


class Compressed(NamedTuple):
    """After a check, `status` is what a run would do, the date aside.

    `archive` is the copy of an edited summary, and `mirrors` what `auto_mirror` did.
    """

    status: Status
    entries: int
    check: bool
    archive: str | None
    mirrors: Mirrored | None
    warnings: tuple[str, ...]

    @property
    def success(self) -> bool:
        return not self.check or self.status == "unchanged"

    def with_mirrors(self, mirrors: Mirrored) -> "Compressed":
        warnings = tuple(dict.fromkeys((*self.warnings, *mirrors.warnings)))
        return self._replace(mirrors=mirrors, warnings=warnings)


class _Wanted(NamedTuple):
    text: str
    entries: int
    day: str
    auto_mirror: bool
    warnings: tuple[str, ...]


def compress(session: Session, *, check: bool = False) -> Compressed:
    """Rewrite the summary. This takes the write lock, so call it outside `locked`."""
    root, archive = session.repo.root, None
    with reading_or_writing(session, check) as files:
        wanted = session.ask(lambda memory: _wanted(memory, check))
        old = files.read(SUMMARY_FILE)
        new = _saved_like(old or "", wanted.text)
        is_current = old is not None and (says_the_same(old, new) if check else old == new)
        if not check:
            if old and is_edited(old):
                archive = back_up(files, root, os.path.basename(SUMMARY_FILE), wanted.day, old)
            files.write(SUMMARY_FILE, new)
    status: Status = "unchanged" if is_current else "created" if old is None else "updated"
    done = Compressed(status, wanted.entries, check, archive, None, wanted.warnings)
    return done.with_mirrors(mirror(session)) if wanted.auto_mirror and not check else done


def compress_text(done: Compressed) -> str:
    text = wording(done.status, done.check).format(file=SUMMARY_FILE, command="compress")
    if not done.check:
        text += f" ({counted(done.entries, 'active entry', 'active entries')})"
    if done.archive:
        text += f"\nThe old summary had edits, and is saved in {done.archive}"
    return text + "\n" + (mirror_text(done.mirrors) if done.mirrors and done.mirrors.files else "")


def compress_document(done: Compressed) -> dict[str, Any]:
    return {
        "success": done.success,
        "check": done.check,
        "file": SUMMARY_FILE,
        "status": done.status,
        "entries": done.entries,
        "archive": done.archive,
        "mirrors": [outcome._asdict() for outcome in done.mirrors.files] if done.mirrors else [],
        "warnings": done.warnings,
    }


def _wanted(memory: Memory, check: bool) -> _Wanted:
    bank, root = require_bank(memory, check), memory.repo.root
    if contained(root, SUMMARY_FILE) in {contained(root, f"{BANK}/{file}") for file in bank.files}:
        raise LoreError(f"{SUMMARY_FILE} is a link to an entry file", hint="remove the link")
    # The id settles ties, since a merge can reorder a file's lines.
    ranked = sorted(bank.active, key=lambda e: (importance(as_statement(e)), e.id), reverse=True)
    text = summary_text(ranked, memory.today)
    return _Wanted(text, len(bank.active), memory.today, bank.config.auto_mirror, memory.warnings())


def _saved_like(old: str, new: str) -> str:
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    return mark + (new.replace("\n", "\r\n") if "\r\n" in old else new)
