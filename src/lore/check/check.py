"""Run the entries' checks on a change, or on every line."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from lore.check.base import base_named
from lore.check.violation import Check, Violation
from lore.config import CONFIG_FILE, parse_config
from lore.errors import LoreError
from lore.git.diff import fork_point
from lore.memory.session import Memory
from lore.memory.targets import Target, from_root, where_to_ask
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK, scope_of
from lore.sources.bank.source import is_entry_file
from lore.text.globs import ancestors, inclusions, is_glob, matches_pathspec, selects
from lore.text.plain import one_line, shell_word

if TYPE_CHECKING:
    from lore.check.change import Change
    from lore.check.dead_checks import Gap
    from lore.check.rules import Rule
    from lore.sources.bank.entry import Entry
    from lore.tree import Tree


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
        from lore.sources.shared import OPT_OUTS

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
    from lore.tree import STAGED, Tree

    staged = parse_config(Tree(memory.repo, STAGED).text(CONFIG_FILE))
    for folder in staged.shared_include:
        if folder not in memory.config.shared_include:
            yield CONFIG_FILE, f"leaves out the shared rule set {folder}"


def _in_entries(memory: Memory, bank: str, edited: Sequence[str]) -> Iterator[tuple[str, str]]:
    names = {path: path.removeprefix(f"{bank}/") for path in edited if path.startswith(f"{bank}/")}
    names = {path: name for path, name in names.items() if is_entry_file(name)}
    if not names:
        return
    from lore.sources.bank.reader import read_entry_bytes
    from lore.tree import STAGED, Tree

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
    unread = [*memory.shared_faults, *(hidden_checks(memory) if staged else ())]
    if not (entries or unread) and all(
        os.path.lexists(repo.on_disk(place)) for place in places.values()
    ):
        return Check((), (), (), 0, 0, memory.warnings())

    from lore.check.change import Change
    from lore.check.judge import distinct, judge
    from lore.tree import Tree

    change = None if everything else Change(repo, start, staged=staged)
    tree = change.tree if change else Tree(repo)
    rules, broken, gaps = live_rules(memory, entries, tree, finds_gaps)
    idle = {gap.rule for gap in gaps if gap.extent != "partial"}
    # A rule for a kind of file that the project does not have yet misses nothing in a change.
    said = [gap for gap in gaps if everything or gap.extent != "waiting"]
    emptied = emptied_checks(memory, gaps, tree, change)
    broken += dict.fromkeys(gap.error for gap in emptied)
    said = [gap for gap in said if gap not in emptied]
    files = change.files if change else tree.files
    if places:
        known = [*tree.files, *(change.former_names if change else ())]
        broken += _mistyped(memory, places, known)
        named = _named_by(places.values())
        files = list(filter(named, files))
    judged = judge(rules, tree, files, change)
    found = [breach.violation for breach in judged.breaches]
    warnings = [each for each in memory.warnings() if each not in unread]
    return Check(
        violations=distinct(each for each in found if not each.allowed),
        allowed=distinct(each for each in found if each.allowed),
        broken=(*unread, *broken, *judged.unjudged),
        checks=len(rules),
        files=len(judged.files),
        warnings=(*warnings, *dict.fromkeys(g.warning for g in said), *judged.warnings),
        idle=len(idle),
    )


def live_rules(
    memory: Memory, entries: list["Entry"], tree: "Tree", finds_gaps: bool = True
) -> tuple[list["Rule"], list[str], list["Gap"]]:
    """Return the rules (following moved code), the broken checks and those that cannot match."""
    from lore.check.rules import following, rules_of, warn_of_moves

    rules, broken = rules_of(memory.unchecked_bank, entries)
    warn_of_moves(memory, tree, entries)
    rules = following(rules, memory.scopes.moves_in(tree))
    return rules, broken, gaps_of(rules, tree) if finds_gaps else []


def gaps_of(rules: list["Rule"], tree: "Tree") -> list["Gap"]:
    """A shared set serves many projects, so it is no mistake if a rule names files not here."""
    from lore.check.dead_checks import find_gaps

    return [
        gap._replace(extent="waiting")
        if gap.rule.is_shared and not any(map(gap.rule.covers, tree.files))
        else gap
        for gap in find_gaps(rules, tree)
        if not (gap.rule.is_shared and gap.extent == "partial")
    ]


def emptied_checks(
    memory: Memory, gaps: list["Gap"], tree: "Tree", change: "Change | None"
) -> list["Gap"]:
    """Return the gaps that fail a gate, because the change took a check's last files away.

    With no change, any commit may have done that. A check that never had files is only waiting.
    """
    own = [gap for gap in gaps if gap.extent != "partial" and not gap.rule.is_shared]
    if change:
        return [gap for gap in own if any(map(gap.rule.reads, change.former_names))]
    moves = memory.scopes.moves_in(tree)
    return [gap for gap in own if any(map(gap.rule.reads, moves.lost_files(gap.rule.globs)))]


def violations_of(
    memory: Memory, entries: Iterable["Entry"], tree: "Tree"
) -> tuple[list[Violation], list[str]]:
    """Return the violations in a whole tree, and warnings, which include broken checks."""
    checked = [entry for entry in entries if entry.checks]
    if not checked:
        return [], []
    from lore.check.judge import distinct, judge
    from lore.check.rules import following, rules_of

    rules, broken = rules_of(memory.bank, checked)
    rules = following(rules, memory.scopes.moves_in(tree))
    judged = judge(rules, tree, tree.files, is_gate=False)
    found = distinct(each.violation for each in judged.breaches if not each.violation.allowed)
    return list(found), [*broken, *judged.unjudged, *judged.warnings]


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
        if elsewhere := where_to_ask(
            memory.repo, Target(typed, "file", place, exists=True), "check"
        ):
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
