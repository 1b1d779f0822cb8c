"""Find and repair the faults of the bank. Each check works on a bank that others would refuse."""

from collections.abc import Iterator

from lore.audit.stale import broken_chains
from lore.config import BANK_CONFIG_FILE
from lore.doctor.health import HealthCheck, check_of
from lore.errors import LoreError
from lore.files import exists, read_text
from lore.memory.bank import Bank
from lore.memory.bank_edit import ensure_attributes, locked
from lore.memory.inventory import ListedEntry, withdrawn_in_summary
from lore.memory.session import Memory, Session
from lore.sources.bank import writer
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import (
    ATTRIBUTES_FILE,
    BANK,
    SUMMARY_FILE,
    file_for,
    layer_of,
    scope_of,
)
from lore.sources.bank.reader import by_id, nameless, read_bullets, split_lines, without_conflicts
from lore.sources.bank.source import read_bank_files
from lore.sync.promotion import tag_older_copies
from lore.text.globs import fixed_folder, inclusions
from lore.text.plain import counted


def bank_checks(memory: Memory) -> list[HealthCheck]:
    bank, root = memory.unchecked_bank, memory.repo.root
    if not bank.exists:
        return [_settings(bank, root)]
    problems = bank.problems
    worst = "error" if any(problem.severity == "error" for problem in problems) else "warning"
    size = f"{counted(len(bank.entries), 'entry', 'entries')} in {counted(len(bank.files), 'file')}"
    chains = [f"{_place(c.entry)}: in {c.entry.id}, {c.description}" for c in broken_chains(bank)]
    return [
        _settings(bank, root),
        check_of("Bank files", [*map(str, problems), *_summary_faults(memory)], size, worst),
        check_of("Entry ids", list(_shared_ids(bank)), "no id is in two files"),
        check_of("Successor chains", chains, "every successor exists"),
        check_of("Scopes", list(_homeless_scopes(bank, root)), "each has its folder"),
        _attributes(root),
    ]


def _settings(bank: Bank, root: str) -> HealthCheck:
    name = "Bank config"
    try:
        too_new = bank.config.too_new
    except LoreError as error:
        return HealthCheck(name, "error", str(error))
    if too_new:
        return HealthCheck(name, "warning", f"{too_new}; the bank is read, and not written")
    is_there = exists(root, BANK_CONFIG_FILE)
    return HealthCheck(
        name, "ok", f"{BANK_CONFIG_FILE} is valid" if is_there else "the defaults hold"
    )


def _summary_faults(memory: Memory) -> Iterator[str]:
    root = memory.repo.root
    try:
        for entry_id in withdrawn_in_summary(memory):
            yield f"{SUMMARY_FILE} lists {entry_id}, which is inactive; run `lore compress`"
        if marker := without_conflicts(split_lines(read_text(root, SUMMARY_FILE) or ""))[1]:
            yield f"{SUMMARY_FILE}, line {marker}: a merge conflict; `lore compress` writes it anew"
    except LoreError as error:
        yield str(error)


def _place(entry: Entry | ListedEntry) -> str:
    return f"{BANK}/{entry.file}, line {entry.line}"


def _shared_ids(bank: Bank) -> Iterator[str]:
    for entry_id, holders in by_id(bank.entries).items():
        if len({entry.file for entry in holders}) > 1:
            places = " and ".join(map(_place, holders))
            yield f"{entry_id} is in {places}; remove one, or cite each with its file"


def _homeless_scopes(bank: Bank, root: str) -> Iterator[str]:
    # A folder of other notes is no scope, and one whose entries are all retired needs no home.
    wanted = {scope_of(file) for file in bank.files if layer_of(file)}
    wanted -= {entry.scope for entry in bank.entries}
    wanted |= {entry.scope for entry in bank.active}
    for name, _, paths in (scope for scope in bank.scopes.values() if scope.name in wanted):
        file = f"{BANK}/{file_for(name, 'ARCH')}"
        yield from filter(None, [bank.doubt_about(name)])
        if not paths:
            yield f"no folder is named {name}; open {file} with <!-- paths: FOLDER -->"
        for glob in (path.lstrip("/") for path in inclusions(paths)):
            folder = fixed_folder(glob)
            if ".." in folder.split("/") or not exists(root, folder):
                yield f"{file} names {glob}, which is not in the work tree; correct its paths"


def _attributes(root: str) -> HealthCheck:
    name = "Merge attributes"
    try:
        text = read_text(root, ATTRIBUTES_FILE)
    except LoreError as error:
        return HealthCheck(name, "error", str(error))
    if text is None:
        cause = f"{ATTRIBUTES_FILE} is missing, so branches will conflict"
        return HealthCheck(name, "warning", f"{cause}; `lore doctor --fix` writes it")
    if "merge=union" not in text:
        return HealthCheck(
            name, "info", f"{ATTRIBUTES_FILE} sets no merge=union, so branches conflict"
        )
    return HealthCheck(name, "ok", "entry files merge by union")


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
            if old and files.write(path, new := writer.repair(file, old, today, taken)):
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
    respelled = sum(writer.needs_respelling(bullet.entry) for bullet in before)
    steps = {
        f"folded {counted(folded, 'entry', 'entries')}": folded,
        f"gave an id to {counted(named, 'bullet')}": named,
        f"respelled the tags of {counted(respelled, 'entry', 'entries')}": respelled,
        "resolved the merge conflict, so `git add` it": marker,
    }
    return "; ".join(step for step, is_taken in steps.items() if is_taken)
