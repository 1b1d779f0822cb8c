"""Find the staged checks that would not run, since the rules come from the work tree."""

from collections.abc import Iterator, Sequence

from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import BANK, scope_of
from lore.formats.config import CONFIG_FILE, parse_config
from lore.memory.session import Memory
from lore.store.bank_files import is_entry_file
from lore.text.globs import inclusions, selects
from lore.text.plain import one_line, shell_word


def hidden_checks(memory: Memory) -> list[str]:
    """Return an error for each staged check that an unstaged edit turns off or narrows."""
    repo = memory.repo
    sets = [each.folder for each in memory.unchecked_bank.shared.sets]
    banks = [BANK, *(f"{folder}/{BANK}" for folder in sets)]
    edited = list(dict.fromkeys(repo.paths("ls-files", "-z", "--modified", "--", *banks)))
    found = [each for bank in banks for each in _in_entries(memory, bank, edited)]
    if CONFIG_FILE in edited:
        found += _in_config(memory)
    if sets:
        from lore.store.shared_sets import OPT_OUTS

        opt_outs = repo.paths("ls-files", "-z", "--others", "--", OPT_OUTS)
        found += [(path, "turns a shared rule off") for path in opt_outs]
    return [
        one_line(
            f"{path} {effect}, but it is not staged as it is on disk; "
            f"run `git add {shell_word(path)}`, or undo the edit"
        )
        for path, effect in dict.fromkeys(found)
    ]


def _in_config(memory: Memory) -> Iterator[tuple[str, str]]:
    from lore.scan.tree import STAGED, Tree

    staged = parse_config(Tree(memory.repo, STAGED).text(CONFIG_FILE))
    for folder in staged.shared_include:
        if folder not in memory.config.shared_include:
            yield CONFIG_FILE, f"leaves out the shared rule set {folder}"


def _in_entries(memory: Memory, bank: str, edited: Sequence[str]) -> Iterator[tuple[str, str]]:
    names = {path: path.removeprefix(f"{bank}/") for path in edited if path.startswith(f"{bank}/")}
    names = {path: name for path, name in names.items() if is_entry_file(name)}
    if not names:
        return
    from lore.formats.bank.file import read_entry_bytes
    from lore.scan.tree import STAGED, Tree

    index = Tree(memory.repo, STAGED)
    staged, on_disk = (
        {path: read_entry_bytes(names[path], content) for path, content in tree.contents(names)}
        for tree in (index, Tree(memory.repo))
    )

    # A file that the commit deletes counts too, or a check left with nothing would go unseen.
    files = {*index.files, *memory.repo.tracked_files()}

    def narrows(old: Sequence[str], new: Sequence[str]) -> bool:
        old, new = (globs if inclusions(globs) else ("**", *globs) for globs in (old, new))
        return old != new and any(selects(old, p) and not selects(new, p) for p in files)

    running = [entry for file in on_disk.values() for entry in file.entries]
    checked_scopes = {entry.scope for entry in memory.unchecked_bank.with_checks()}
    for path, file in staged.items():
        if scope_of(names[path]) in checked_scopes and narrows(file.paths, on_disk[path].paths):
            yield path, "narrows a scope that has checks"
        for entry in file.entries:
            twins = [each for each in running if each.id == entry.id]
            if _checks(entry) and not any(
                _checks(entry) <= _checks(twin) and not narrows(entry.paths, twin.paths)
                for twin in twins
            ):
                yield path, f"turns off or narrows a check of {entry.id}"


def _checks(entry: Entry) -> set[tuple[str, str]]:
    return set() if entry.is_marked_inactive else {check[:2] for check in entry.checks}
