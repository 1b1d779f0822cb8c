"""Point agents' instruction files at the memory."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from lore.errors import LoreError
from lore.features.mirror.hidden import files_hidden_by
from lore.features.mirror.targets import (
    real_path,
    spelled,
    target_names,
    wipe_target,
    writable_path,
)
from lore.formats.bank.config import BANK_CONFIG_FILE
from lore.formats.platforms.agents import AGENTS_FILE
from lore.formats.platforms.mirror import (
    AGENTS_IMPORTS,
    POINTERS,
    read_layout,
    refreshed,
    taken_over,
    without_notes,
)
from lore.formats.platforms.mirror_index import index_text
from lore.memory.backups import back_up
from lore.memory.bank_edit import reading_or_writing, require_bank
from lore.memory.session import Memory, Session
from lore.store.files import read_text
from lore.store.places import is_file, is_link
from lore.store.sparse import require_checked_out
from lore.store.transaction import Transaction
from lore.text.plain import one_line

Status = Literal[
    "created", "updated", "taken-over", "wiped", "unchanged", "linked", "unstructured", "refused"
]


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
    """`takeover` is for all targets or those named; `targets` stands in for the configured ones.

    Files are named from the root. This takes the write lock, so call it outside `locked`.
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
        if is_detected and not _has_marks(session.repo.root, outcome.file):
            continue
        if outcome.is_left_alone:
            problems.append(one_line(outcome.detail))
        elif outcome.is_change:
            state = "missing" if outcome.status == "created" else "out of date"
            problems.append(f"{outcome.file} is {state}; run `lore mirror`")
    return problems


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


def _has_marks(root: str, name: str) -> bool:
    try:
        return is_file(root, name) and read_layout(read_text(root, name) or "").has_marks
    except LoreError:
        return False
