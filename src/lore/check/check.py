"""Run the entries' checks on a change, or on every line."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from lore.check.change import Change
from lore.check.result import Check
from lore.config import CONFIG_FILE, parse_config
from lore.errors import GitError, LoreError
from lore.git.diff import fork_point
from lore.git.repo import Repo
from lore.memory.session import Memory
from lore.memory.targets import Target, from_root, where_to_ask
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK, scope_of
from lore.sources.bank.reader import read_entry_bytes
from lore.sources.bank.source import is_entry_file
from lore.sources.shared import OPT_OUTS
from lore.text.globs import ancestors, inclusions, is_glob, matches_pathspec, selects
from lore.text.plain import one_line, shell_word
from lore.tree import STAGED, Tree


def check(
    memory: Memory,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    everything: bool = False,
    finds_gaps: bool = True,
) -> Check:
    """Check the lines added since HEAD, by default. `paths` narrow that, and may be absolute.

    The hook shows no warnings, so it does not look for the checks that cannot match.
    """
    if staged + everything + (base is not None) > 1:
        raise LoreError("choose one of --staged, --base and --all")
    repo = memory.repo
    places = {typed: from_root(repo, typed) for typed in paths}
    start = repo.head if base is None else fork_point(repo, base_named(repo, base))
    entries = memory.bank.enforced()
    warn_of_ended_checks(memory)
    unread = [*memory.shared_faults, *(_hidden_checks(memory) if staged else ())]
    all_exist = all(os.path.lexists(repo.on_disk(place)) for place in places.values())
    if all_exist and not (entries or unread):
        return Check((), (), (), 0, 0, memory.warnings())

    # This loads the parsers, which a project with no checks never needs.
    from lore.check.gate import run_gate

    change = None if everything else Change(repo, start, staged=staged)
    tree = change.tree if change else Tree(repo)
    files = change.files if change else tree.files
    mistyped = []
    if places:
        known = [*tree.files, *(change.former_names if change else ())]
        mistyped = _mistyped(memory, places, known)
        files = list(filter(_named_by(places.values()), files))
    gate = run_gate(memory, entries, tree, files, change, finds_gaps=finds_gaps)
    warnings = [each for each in memory.warnings() if each not in unread]
    return Check(
        violations=gate.judged.violations,
        allowed=gate.judged.allowed,
        broken=(*unread, *gate.faults, *mistyped),
        checks=gate.checks,
        files=len(gate.judged.files),
        warnings=(*warnings, *gate.warnings),
        idle=gate.idle,
    )


def base_named(repo: Repo, typed: str) -> str:
    """Return the name, or origin's branch of that name, which is all that a CI checkout has."""
    if found := next(filter(repo.find_commit, [typed, f"origin/{typed}"]), None):
        return found
    fetched = repo.setting("remote.origin.fetch")
    if fetched and "*" not in fetched:
        branch = typed.removeprefix("origin/")
        deepen = "--unshallow " if repo.shallow_boundary() else ""
        refspec = shell_word(f"{branch}:refs/remotes/origin/{branch}")
        hint = f"this clone has only one branch, so run `git fetch {deepen}origin {refspec}`"
        raise GitError(f"no such revision: {typed}", hint=hint)
    return typed


def warn_of_ended_checks(memory: Memory) -> None:
    """Name each check that no longer runs, though nobody retired its entry."""
    for warning in memory.status.ended_checks:
        memory.warn(warning)
    for entry in memory.bank.superseded_checks():
        if not memory.bank.successor(entry):
            later = entry.value("superseded-by")
            memory.warn(f"{entry.id} is not checked: its successor is {later}, which is no entry")


def _mistyped(memory: Memory, places: dict[str, str], known: list[str]) -> list[str]:
    """Return an error for each typed path that names nothing. An ignored path only warns."""
    present = {place for file in known for place in ancestors(file)}
    faults = []
    for typed, place in places.items():
        if place in present or (is_glob(place) and any(map(_named_by([place]), known))):
            continue
        target = Target(typed, "file", place, exists=True)
        if elsewhere := where_to_ask(memory.repo, target, "check"):
            faults.append(one_line(elsewhere))
        elif os.path.lexists(memory.repo.on_disk(place)):
            memory.warn(f"{typed} was not checked: it is ignored, empty, a link or not staged")
        else:
            faults.append(one_line(f"{typed} names no file, so nothing was checked there"))
    return faults


def _named_by(places: Iterable[str]) -> Callable[[str], bool]:
    exact = set(places)
    globs = list(filter(is_glob, exact))
    return lambda file: (
        not exact.isdisjoint(ancestors(file)) or any(matches_pathspec(g, file) for g in globs)
    )


def _hidden_checks(memory: Memory) -> list[str]:
    """Return an error for each staged check that an unstaged edit turns off or narrows."""
    repo = memory.repo
    sets = [each.folder for each in memory.unchecked_bank.shared.sets]
    banks = [BANK, *(f"{folder}/{BANK}" for folder in sets)]
    edited = list(dict.fromkeys(repo.paths("ls-files", "-z", "--modified", "--", *banks)))
    found = [each for bank in banks for each in _in_entries(memory, bank, edited)]
    if CONFIG_FILE in edited:
        found += _in_config(memory)
    if sets:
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
    staged = parse_config(Tree(memory.repo, STAGED).text(CONFIG_FILE))
    for folder in staged.shared_include:
        if folder not in memory.config.shared_include:
            yield CONFIG_FILE, f"leaves out the shared rule set {folder}"


def _in_entries(memory: Memory, bank: str, edited: Sequence[str]) -> Iterator[tuple[str, str]]:
    names = {path: path.removeprefix(f"{bank}/") for path in edited if path.startswith(f"{bank}/")}
    names = {path: name for path, name in names.items() if is_entry_file(name)}
    if not names:
        return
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
    """Return the checks that can fail a gate."""
    is_off = entry.is_marked_inactive or entry.is_advisory
    return set() if is_off else {check[:2] for check in entry.checks}
