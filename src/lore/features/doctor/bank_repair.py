"""Repair the bank's files for `doctor --fix`."""

from lore.errors import LoreError
from lore.features.sync.older_copies import tag_older_copies
from lore.formats.bank import entry_edit
from lore.formats.bank.entry_file import nameless, read_bullets, split_lines, without_conflicts
from lore.formats.bank.entry_fold import by_id
from lore.formats.bank.layout import ATTRIBUTES_FILE, BANK
from lore.memory.bank_edit import ensure_attributes, locked
from lore.memory.session import Memory, Session
from lore.store.bank_files import read_bank_files
from lore.text.plain import counted


def repair_bank(session: Session) -> list[str]:
    """Repair the bank, tag older copies, and list the repairs. Nothing is staged in git."""

    def survey(memory: Memory) -> tuple[set[str], str] | None:
        bank = memory.unchecked_bank
        if not bank.exists:
            return None
        bank.require_writable()
        return {entry.id for entry in bank.entries}, memory.today

    with locked(session) as files:
        if (found := session.ask(survey)) is None:
            return []
        taken, today = found
        done = []
        for file, content in read_bank_files(session.repo.root).items():
            path = f"{BANK}/{file}"
            try:
                old = files.read(path) if isinstance(content, bytes) else None
            except LoreError:
                # The checks report a file that cannot be read; the others are still repaired.
                continue
            if old and files.write(path, new := entry_edit.repair(file, old, today, taken)):
                done.append(f"{path}: {_describe(file, old, new)}")
        if ensure_attributes(files):
            done.append(f"wrote {ATTRIBUTES_FILE}")
    problems = session.ask(lambda memory: memory.unchecked_bank.problems)
    if all(problem.severity != "error" for problem in problems):
        done += tag_older_copies(session)
    return done


def _describe(file: str, old: str, new: str) -> str:
    lines, marker = without_conflicts(split_lines(old))
    before, after = read_bullets(file, lines), read_bullets(file, split_lines(new))
    kept = by_id(bullet.entry for bullet in after)
    folded = sum(
        len(copies) > len(kept.get(entry_id, ()))
        for entry_id, copies in by_id(bullet.entry for bullet in before).items()
    )
    named = len(list(nameless(before)))
    respelled = sum(entry_edit.needs_respelling(bullet.entry) for bullet in before)
    steps = {
        f"folded {counted(folded, 'entry', 'entries')}": folded,
        f"gave an id to {counted(named, 'bullet')}": named,
        f"respelled the tags of {counted(respelled, 'entry', 'entries')}": respelled,
        "resolved the merge conflict, so `git add` it": marker,
    }
    return "; ".join(step for step, is_taken in steps.items() if is_taken)
