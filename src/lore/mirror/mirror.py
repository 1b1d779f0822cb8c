"""Point agents' instruction files at the memory."""

import os
import posixpath
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from lore.config import BANK_CONFIG_FILE
from lore.errors import LoreError
from lore.files import (
    contained,
    exists,
    is_file,
    is_folder,
    is_inside,
    is_link,
    nearest_above,
    read_text,
    relative_path,
    require_checked_out,
    resolved,
)
from lore.memory.bank_edit import back_up, reading_or_writing, require_bank
from lore.memory.session import Memory, Session
from lore.platforms import AGENTS_FILE, CLINE_FOLDER_RULE, CLINE_RULES, FIRST_MATCH_ORDERS
from lore.sources.bank.layout import BANK
from lore.sources.mirrors import (
    AGENTS_IMPORTS,
    MIRROR_TARGETS,
    POINTERS,
    has_own_text,
    index_text,
    read_layout,
    refreshed,
    taken_over,
    without_notes,
)
from lore.text.plain import as_document, one_line
from lore.transaction import Transaction

Status = Literal[
    "created", "updated", "taken-over", "wiped", "unchanged", "linked", "unstructured", "refused"
]
_DONE = {
    "created": "Created {file}",
    "updated": "Updated {file}",
    "taken-over": "Took over {file}; its text is under My notes",
    "wiped": "Wiped the notes of {file}; they are saved in {archive}",
    "unchanged": "{file} is up to date",
    "linked": "{file} is the same file as {detail}",
    "unstructured": "Left {file} alone",
    "refused": "Left {file} alone",
}
_FOUND = _DONE | {
    "created": "{file} is missing; run `lore {command}`",
    "updated": "{file} is out of date; run `lore {command}`",
    "taken-over": "{file} would be taken over",
    "unstructured": "{file} is no mirror",
    "refused": "{file} cannot be a mirror",
}


class MirrorOutcome(NamedTuple):
    """`detail` is why the file was left alone, or the target that is the same file."""

    file: str
    status: Status
    detail: str = ""
    archive: str | None = None

    @property
    def is_change(self) -> bool:
        return self.status in ("created", "updated", "taken-over", "wiped")

    @property
    def is_left_alone(self) -> bool:
        return self.status in ("unstructured", "refused")


class Mirrored(NamedTuple):
    """After a check, the outcomes are what a run would do. `warnings` names files left alone."""

    files: tuple[MirrorOutcome, ...]
    check: bool
    warnings: tuple[str, ...]

    @property
    def success(self) -> bool:
        return not any(f.is_left_alone or (self.check and f.is_change) for f in self.files)


class _Wanted(NamedTuple):
    index_text: str
    configured: Sequence[str] | None
    day: str
    warnings: tuple[str, ...]


def mirror(
    session: Session,
    *,
    check: bool = False,
    takeover: bool | Collection[str] = False,
    wipe_notes: str | None = None,
    targets: Sequence[str] | None = None,
) -> Mirrored:
    """Write the mirrors. This takes the write lock, so call it outside `locked`.

    `takeover` is for all targets or those named, and `targets` stands in for the configured ones.
    Files are named from the root.
    """
    root = session.repo.root
    with reading_or_writing(session, check) as files:
        wanted = session.ask(lambda memory: _wanted(memory, check))
        names = target_names(root, wanted.configured if targets is None else targets)
        if isinstance(takeover, bool):
            takeover = names if takeover else ()
        to_take = {real_path(root, spelled(root, name)) for name in takeover}
        to_wipe = None if wipe_notes is None else wipe_target(root, wipe_notes, names)
        outcomes = []
        first_names: dict[str, str] = {}
        # A file is written under its own name, and a link to it only reported.
        for name in sorted(names, key=lambda name: is_link(root, name)):
            try:
                real = writable_path(root, name)
                if first_names.setdefault(real, name) != name:
                    outcomes.append(MirrorOutcome(name, "linked", first_names[real]))
                    continue
                notes = _first_notes(root, name, names)
                outcome, text = _update(files, name, wanted.index_text, notes, real in to_take)
                if outcome.is_change:
                    require_checked_out(root, [] if check else [real])
                    files.write(name, text)
            except LoreError as error:
                outcome = MirrorOutcome(name, "refused", str(error))
            except OSError as error:
                outcome = MirrorOutcome(name, "refused", f"cannot read {name}: {error.strerror}")
            if to_wipe and not outcome.is_left_alone and real == real_path(root, to_wipe):
                emptied, notes = without_notes(name, files.read(name) or "")
                if notes:
                    archive = back_up(files, root, to_wipe, wanted.day, notes)
                    outcome = MirrorOutcome(name, "wiped", archive=archive)
                    files.write(name, emptied)
            outcomes.append(outcome)
    left_alone = [one_line(outcome.detail) for outcome in outcomes if outcome.is_left_alone]
    return Mirrored(tuple(outcomes), check, (*wanted.warnings, *left_alone))


def mirror_problems(session: Session) -> list[str]:
    """List faulty mirrors without writing. Agent files that were never mirrors are ignored."""
    try:
        is_detected = session.ask(lambda memory: memory.bank.config.mirror_targets is None)
        outcomes = mirror(session, check=True).files
    except LoreError:
        # The bank is missing or faulty, which its own checks report.
        return []
    problems = []
    for outcome in outcomes:
        if is_detected and not _looks_like_a_mirror(session.repo.root, outcome.file):
            continue
        if outcome.is_left_alone:
            problems.append(one_line(outcome.detail))
        elif outcome.is_change:
            state = "missing" if outcome.status == "created" else "out of date"
            problems.append(f"{outcome.file} is {state}; run `lore mirror`")
    return problems


def mirror_text(done: Mirrored) -> str:
    if not done.files:
        example = '"mirror_targets": ["AGENTS.md"]'
        return f"No agent file to mirror; name some in {BANK_CONFIG_FILE}, as in {example}\n"
    lines = [
        wording(each.status, done.check).format(command="mirror", **each._asdict())
        for each in done.files
    ]
    return "".join(one_line(line) + "\n" for line in lines)


def wording(status: Status, check: bool) -> str:
    """Return the sentence for what was done to a file or, after a check, found in it."""
    return _FOUND[status] if check else _DONE[status]


def mirror_document(done: Mirrored) -> dict[str, Any]:
    return {"success": done.success, **as_document(done)}


def files_hidden_by(root: str, new_file: str) -> list[str]:
    """List the files with text of the user's that some agent would no longer read."""
    hidden = []
    for order in FIRST_MATCH_ORDERS:
        read_now = next((file for file in order if is_file(root, file)), None)
        if read_now and new_file in order[: order.index(read_now)]:
            with suppress(LoreError):
                if not has_own_text(read_now, read_text(root, read_now) or ""):
                    continue
            hidden.append(read_now)
    return list(dict.fromkeys(hidden))


def target_names(root: str, chosen: Sequence[str] | None) -> list[str]:
    if chosen is None:
        chosen = [name for name in MIRROR_TARGETS if exists(root, name)]
    return list(dict.fromkeys(spelled(root, name) for name in chosen))


def spelled(root: str, typed: str) -> str:
    """Normalise a target's name. For Cline, use the file or the folder that the project has."""
    name = posixpath.normpath(typed.replace("\\", "/"))
    if name in (CLINE_RULES, CLINE_FOLDER_RULE):
        if is_file(root, CLINE_RULES):
            return CLINE_RULES
        if is_folder(root, CLINE_RULES) or typed.endswith("/"):
            return CLINE_FOLDER_RULE
    return name


def real_path(root: str, name: str) -> str:
    return resolved(root, one_line(name))


def writable_path(root: str, name: str) -> str:
    hint = f"correct mirror_targets in {BANK_CONFIG_FILE}"
    parts = name.lower().split("/")
    if os.path.isabs(name) or parts[0] == ".." or ".git" in parts:
        raise LoreError(f"{name} is not a path within the work tree", hint=hint)
    is_prose = name in MIRROR_TARGETS or parts[-1].endswith((".md", ".mdc", ".txt"))
    if not is_prose or not name.isprintable():
        raise LoreError(f"{name} is not a rule file or a .md, .mdc or .txt file", hint=hint)
    real = contained(root, name)
    if is_inside(real.lower(), real_path(root, BANK).lower()):
        raise LoreError(f"{name} leads into {BANK}/, where no mirror can be", hint=hint)
    if os.path.lexists(real) and not os.path.isfile(real):
        raise LoreError(f"{name} is not a regular file", hint=f"move it, or {hint}")
    if not os.path.isdir(nearest_above(real)):
        raise LoreError(f"{name} lies under a file, not a folder", hint=f"move that, or {hint}")
    return real


def wipe_target(root: str, typed: str, names: list[str]) -> str:
    name = spelled(root, relative_path(typed, root) if os.path.isabs(typed) else typed)
    if real_path(root, name) not in {real_path(root, target) for target in names}:
        hint = f"the targets are {', '.join(names)}" if names else "there are none"
        raise LoreError(f"{typed} is no mirror target", hint=hint, field="wipe-notes")
    return name


def _wanted(memory: Memory, check: bool) -> _Wanted:
    bank = require_bank(memory, check)
    if (mode := bank.config.mirror_mode) != "index":
        memory.warn(f'{BANK_CONFIG_FILE}: mirror_mode {mode!r} is unknown, so "index" is used')
    index = index_text([(scope.name, scope.description) for scope in bank.scopes.values()])
    return _Wanted(index, bank.config.mirror_targets, memory.today, memory.warnings())


def _first_notes(root: str, name: str, names: list[str]) -> str:
    """Return the notes for a new file: lines that lead to the files that it would hide."""
    lines = [POINTERS[file] for file in files_hidden_by(root, name)]
    has_agents = AGENTS_FILE in names or is_file(root, AGENTS_FILE)
    if (
        name in AGENTS_IMPORTS
        and has_agents
        and real_path(root, name) != real_path(root, AGENTS_FILE)
    ):
        lines.insert(0, AGENTS_IMPORTS[name])
    return "\n".join(f"{line}\n" for line in lines)


def _update(
    files: Transaction, name: str, index: str, first_notes: str, takeover: bool
) -> tuple[MirrorOutcome, str]:
    """Decide what should happen to the file, and return that with its new text."""
    text = files.read(name)
    if text is None:
        return MirrorOutcome(name, "created"), taken_over(name, first_notes, index)
    layout = read_layout(text)
    if layout.managed and not layout.fault:
        new = refreshed(text, layout.managed, index)
        return MirrorOutcome(name, "unchanged" if new == text else "updated"), new
    if takeover:
        return MirrorOutcome(name, "taken-over"), taken_over(name, text, index)
    advice = "`lore mirror --takeover` keeps its text under My notes, or omit it in mirror_targets"
    detail = f"{name} {layout.fault} and is left alone; {advice}"
    return MirrorOutcome(name, "unstructured", detail), text


def _looks_like_a_mirror(root: str, name: str) -> bool:
    try:
        return is_file(root, name) and read_layout(read_text(root, name) or "").is_lores
    except LoreError:
        return False
