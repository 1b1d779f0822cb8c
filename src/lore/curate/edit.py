"""Change an entry and keep its id, by flags or in the user's editor."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lore.check.dead_checks import tally_checks, try_on_history
from lore.curate.entries import EntryChange, warn_of_paths
from lore.curate.placement import Placer, globs_from_root, require_active, rule_files_from_root
from lore.errors import LoreError, describe_os_error
from lore.files import read_text
from lore.git.commit import find_editor, run_editor
from lore.memory.anchors import require_symbols
from lore.memory.bank_edit import ensure_attributes, locked
from lore.memory.session import Memory, Session
from lore.sources.bank import writer
from lore.sources.bank.entry import CHECK_TAGS, FLAG_TAGS, Entry
from lore.sources.bank.layout import BANK, SUMMARY_FILE
from lore.sources.bank.reader import noting_changes
from lore.sources.bank.tags import damaged_names, split_tags, tag_faults
from lore.sources.bank.writer import (
    COMFORTABLE_ENTRY,
    Candidate,
    sub_bullet_text,
    tidied_candidate,
    tidy_text,
)
from lore.text.screen import refuse_credentials
from lore.transaction import Transaction

_EDITABLE = ("paths", *CHECK_TAGS, *FLAG_TAGS)
_HELP = """
# Change the entry's text and tags above. Lines that start with "# " are ignored.
# The tags are #pin, #paths:`GLOB`, #forbid:`PATTERN`, #forbid-text:`REGEX`,
# #forbid-dep:NAME, #forbid-import:NAME, #forbid-rule:FILE and #advisory.
# An empty file changes nothing.
"""
_FLAGS = "give the new text or flags, as `lore edit --help` lists them"


class Amendment(NamedTuple):
    """What to change. None keeps a part, and an empty tuple clears it.

    `checks` maps a kind of check, such as `forbid`, to all of its new values.
    """

    text: str | None = None
    paths: tuple[str, ...] | None = None
    checks: Mapping[str, tuple[str, ...]] = {}
    pin: bool | None = None
    advisory: bool | None = None


def edit(
    session: Session,
    ref: str,
    amendment: Amendment,
    allow_secret: bool = False,
    allow_unmatched: bool = False,
    seen: Entry | None = None,
) -> EntryChange:
    """Change an entry. If it differs from `seen`, which the user saw, nothing is written."""
    if amendment == Amendment() and not seen:
        raise LoreError("there is nothing to change", hint="give a text, paths, a check or a pin")

    def plan(memory: Memory, files: Transaction) -> tuple[EntryChange, str | None]:
        old = editable(memory, ref)
        if seen and _substance(seen) != _substance(old):
            raise LoreError(f"{old.id} was changed while you were editing it", field="id")
        before = files.read(f"{BANK}/{old.file}") or ""
        wanted = _validated(memory, old, amendment, allow_secret)
        if wanted.text is not None:
            below = writer.sub_bullet_text(old, before)
            wanted = wanted._replace(text=f"{wanted.text} {below}".strip())

        def revision(entry: Entry) -> Entry:
            return _amended(entry, wanted, memory.today)

        new = revision(old)
        after = writer.revise(old.file, before, {old.id: revision}, keep_sub_bullets=True)
        if new == old and after == before:
            return EntryChange(old.id, old.file, "unchanged", memory.warnings()), None
        has_moved = new.paths != old.paths
        if has_moved and not new.checks:
            warn_of_paths(memory, new.paths)
        # A check that the edit leaves alone must not stop a rewording.
        untouched = [] if has_moved or (old.is_advisory and not new.is_advisory) else old.checks
        tried = new._replace(tags=tuple(tag for tag in new.tags if tag not in untouched))
        matches = tally_checks(memory, tried, allow_unmatched) if tried.checks else ()
        past = try_on_history(memory, tried) if tried.checks else None
        _warn_of_effects(memory, old, new)
        return EntryChange(old.id, old.file, "edited", memory.warnings(), matches, past), after

    with locked(session) as files:
        done, text = session.ask(lambda memory: plan(memory, files))
        if text is not None:
            files.write(f"{BANK}/{done.file}", text)
            ensure_attributes(files)
    return done


def editable(memory: Memory, ref: str) -> Entry:
    """Return the entry, or raise if it cannot be edited in this repository."""
    memory.bank.require_writable()
    rule_set, colon, _ = ref.strip(" []`").partition(":")
    if colon and not memory.bank.named(ref):
        hint = f"edit it in the repository that {rule_set} comes from, or `lore add` your own rule"
        raise LoreError(f"{ref} names an entry of a shared rule set", hint=hint, field="id")
    return require_active(memory.bank, ref)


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
    lead = " " if shown.text.startswith("# ") else ""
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


def _substance(entry: Entry) -> tuple[object, ...]:
    checks = [check[:2] for check in entry.checks]
    return entry.text, entry.paths, checks, entry.is_pinned, entry.is_advisory


def _validated(memory: Memory, old: Entry, amendment: Amendment, allow_secret: bool) -> Amendment:
    """Tidy what was given, and refuse what `add` would refuse."""
    text = None if amendment.text is None else tidy_text(amendment.text, "text")
    here = os.path.join(memory.repo.prefix, text or "")
    if text and amendment.paths and os.path.lexists(memory.repo.on_disk(here)):
        hint = "give each path its own --paths, and put quotes around a glob"
        raise LoreError(
            f"{text} is a path, and would become the entry's text", hint=hint, field="text"
        )
    paths = globs_from_root(memory.repo, amendment.paths or ())
    tags = tuple((name, value) for name, values in amendment.checks.items() for value in values)
    tags = rule_files_from_root(memory.repo, tags)
    checks = {kind: tuple(v for name, v in tags if name == kind) for kind in amendment.checks}
    # The old text is not tried again, so that a fault in it does not stop another change.
    given = tidied_candidate(Candidate(text or old.id, old.layer, old.scope, paths, tags=tags))
    placed = Placer(memory.bank, memory.today).place(given)
    require_symbols(memory.repo, [new for new in placed.candidate.paths if new not in old.paths])
    if paths and not placed.candidate.paths:
        raise LoreError("the paths are empty", hint="--no-paths removes them", field="paths")
    if not allow_secret:
        refuse_credentials(placed.entry.written, "the entry")
    tidy_paths = placed.candidate.paths if paths else amendment.paths
    return amendment._replace(text=text, paths=tidy_paths, checks=checks)


def _amended(old: Entry, wanted: Amendment, today: str) -> Entry:
    new = old
    if wanted.text not in (None, old.text):
        day = max(today, old.value("refined") or "")
        new = new._replace(text=wanted.text or "").with_tag("refined", day)
    if wanted.paths is not None and wanted.paths != old.paths:
        new = new.with_paths(wanted.paths)
    for name, values in wanted.checks.items():
        new = new._replace(tags=tuple(t for t in new.tags if t.name != name or t.value in values))
        for value in values:
            new = new.with_tag(name, value)
    if wanted.pin not in (None, old.is_pinned):
        new = new.with_tag("pin") if wanted.pin else new.without("pin")
    if wanted.advisory not in (None, old.is_advisory):
        if wanted.advisory and not new.checks:
            raise LoreError(f"{old.id} has no check, so it cannot be advisory", field="advisory")
        new = new.with_tag("advisory") if wanted.advisory else new.without("advisory")
    return old if new == old else writer.faithful(noting_changes(old, new))


def _warn_of_effects(memory: Memory, old: Entry, new: Entry) -> None:
    for check in old.checks:
        if check.value not in new.values(check.name):
            memory.warn(f"{new.id} no longer has the check {check.written}")
    for fault in tag_faults(new):
        memory.warn(f"{new.id}: {fault}")
    if new.text == old.text:
        return
    if len(new.text) > COMFORTABLE_ENTRY:
        memory.warn(f"{new.id} has {len(new.text)} characters; above 240, split it in two")
    alike = Placer(memory.bank, memory.today).alike(new)
    for other in [other for other, _ in alike if other.citation != new.citation][:3]:
        memory.warn(f'it is close to {other.id}: "{other.text}"; see `lore duplicates`')
    if f"{old.citation}]" in (read_text(memory.repo.root, SUMMARY_FILE) or ""):
        memory.warn(f"{SUMMARY_FILE} still has the old text; run `lore compress`")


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
            hint = "only paths, checks, #advisory and #pin can; put it in backticks to quote it"
            raise LoreError(f"the tag {tag.written} cannot be set here", hint=hint, field="text")
    for fault in damaged_names(typed).values():
        raise LoreError(fault, field="text")
    return Amendment(
        None if text == shown.text else text,
        None if typed.paths == shown.paths else typed.paths,
        {n: tuple(typed.values(n)) for n in CHECK_TAGS if typed.values(n) != shown.values(n)},
        typed.is_pinned,
        typed.is_advisory,
    )
