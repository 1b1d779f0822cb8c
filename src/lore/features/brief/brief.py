"""`brief`: what to know before changing some files, within a budget."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lore.features.brief.commits import from_commits
from lore.features.brief.entries import with_entries
from lore.features.brief.layout import BYTES_PER_TOKEN, BriefItem, Rest, lay_out, wording_of
from lore.features.brief.survival import survival
from lore.index import commits, records
from lore.index.files import Tenure
from lore.memory.filters import require_count
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.memory.targets import (
    Reach,
    Target,
    atoms_for,
    atoms_in,
    explain_absence,
    parse_target,
    reach_of,
)
from lore.store.places import is_folder
from lore.text.json_output import Document, given_fields
from lore.text.plain import shell_word

DEFAULT_BUDGET = 800
_NAMED_IN_HEADER = 3
# More than the citation and notes of a usual line.
_FRAME_BYTES = 40
# With no target and no task, age is all that ranks, so older decisions than these cannot get in.
_PROJECT_DECISIONS = 400


class Brief(NamedTuple):
    """`text` is the brief as it is printed, and `items` the statements in it."""

    targets: tuple[str, ...]
    budget: int
    items: tuple[BriefItem, ...]
    omitted: int
    text: str
    warnings: tuple[str, ...]
    # It was ranked without blame, for lack of time.
    is_rough: bool = False


def brief(
    memory: Memory,
    typed: Sequence[str],
    diff: str | None = None,
    task: str | None = None,
    budget: int = DEFAULT_BUDGET,
    *,
    seen: Collection[str] = (),
    patience: float | None = None,
) -> Brief:
    """`diff` adds the files that differ from where HEAD and that revision parted.

    `seen` has the keys of statements to leave out. `patience` is the seconds that blame may take.
    """
    require_count("budget", budget)
    targets = [parse_target(memory, each) for each in dict.fromkeys(typed)]
    targets += [link for target in targets for link in target.links()]
    if diff is not None:
        targets += _changed(memory, diff)
    is_for_project = not targets and diff is None
    reaches = {target: _reach(memory, target) for target in targets}
    has_uncounted = False
    if is_for_project:
        most = max(_PROJECT_DECISIONS, min(budget, 1 << 30) // 2)
        recent = records.newest_with_guidance(memory.db, most + 1)
        has_uncounted = len(recent) > most and not task
        identities = recent[:most] if has_uncounted else records.matching(memory.db)
        found = set(memory.lifecycle.settle(identities))
        reverts = commits.lasting_reverts(memory.db)
    else:
        found, lineage = _gather(memory, reaches, sees_moves=patience is None)
        reverts = commits.lasting_reverts(memory.db, memory.files.reverts_touching(lineage))
    atoms = newest_first(atom for atom in found if atom.is_active)
    sizes, is_rough = survival(memory, atoms, reaches, patience)
    room = budget * BYTES_PER_TOKEN
    ranked, unread, untested = from_commits(memory, atoms, reverts, sizes, task, room)
    if memory.sources:
        aimed = None if is_for_project else targets
        ranked = with_entries(memory, ranked.values(), aimed, task, budget)
    spare = (item for item in untested if wording_of(item.text) not in ranked)
    names = tuple(dict.fromkeys(target.typed for target in targets))
    shown = (
        [item for item in ranked.values() if item.key not in seen] if seen else [*ranked.values()]
    )
    rest = Rest(_listing_command(typed, diff, targets), unread, has_uncounted)
    place = _place(names, diff)
    layout = lay_out(place, shown, (item for item in spare if item.key not in seen), rest, budget)
    if layout.omitted and (not rest.command or _entries_in(layout.items) < _entries_in(shown)):
        # No listing of commits shows the bank's entries.
        rest = rest._replace(command=_larger_brief(typed, diff, shown, unread))
        layout = lay_out(place, shown, (), rest, budget)
    if shown and not layout.items:
        memory.warn(f"no statement fits a budget of {budget}")
    return Brief(names, budget, *layout, memory.warnings(), is_rough)


def _changed(memory: Memory, base: str) -> list[Target]:
    from lore.git.work_tree import changed_since

    changed = changed_since(memory.repo, base)
    return [Target(path, "file", path, True, is_changed=True) for path in changed]


def _reach(memory: Memory, target: Target) -> Reach:
    reach = reach_of(memory, target)
    if not target.exists:
        explain_absence(memory, target, reach)
    if target.kind != "file" or memory.files.has_history(each.path_id for each in reach.lineage):
        return reach
    if not target.exists:
        memory.warn(f"{target.typed} is taken as new: it gets its folder's guidance")
    elif target.is_changed or memory.repo.has_file(target.path):
        return reach
    reach.lineage.update(_neighbours(memory, target.path))
    return reach


def _gather(
    memory: Memory, reaches: dict[Target, Reach], *, sees_moves: bool
) -> tuple[set[Standing], set[Tenure]]:
    """`sees_moves`: asked lines that came from another file bring their guidance along."""
    atoms: set[Standing] = set()
    together = Reach([], set())
    for target, reach in reaches.items():
        if target.lines and sees_moves:
            atoms |= atoms_for(memory, target)
        together.paths.extend(reach.paths)
        together.lineage.update(reach.lineage)
    return atoms | atoms_in(memory, together), together.lineage


def _neighbours(memory: Memory, path: str) -> set[Tenure]:
    """The files beside one that is still to be made, in the nearest folder that exists."""
    files, repo = memory.files, memory.repo
    folder = path.rpartition("/")[0]
    while folder and not is_folder(repo.root, repo.real_name(folder)):
        folder = folder.rpartition("/")[0]
    beside = (
        files.tenure_at(path_id)
        for name, path_id in files.below(folder).items()
        if name.rpartition("/")[0] == folder
    )
    return files.with_earlier_names(tenure for tenure in beside if not files.renamed_to(tenure))


def _place(names: Sequence[str], diff: str | None) -> str:
    if not names:
        return "this repository" if diff is None else "this change: no file differs"
    unnamed = len(names) - _NAMED_IN_HEADER
    return ", ".join(names[:_NAMED_IN_HEADER]) + (f" and {unnamed} more" if unnamed > 0 else "")


def _listing_command(typed: Sequence[str], diff: str | None, targets: Sequence[Target]) -> str:
    """One that lists all the commits' guidance for these targets, if there is one."""
    if diff is None and not typed:
        return "lore search"
    if diff is None and len(set(typed)) == 1 and targets[0].exists:
        file = typed[0].rpartition(":")[0] if targets[0].lines else typed[0]
        return f"lore context {shell_word(file)}"
    return ""


def _entries_in(items: Sequence[BriefItem]) -> int:
    return sum(item.source != "commit" for item in items)


def _larger_brief(
    typed: Sequence[str], diff: str | None, items: Sequence[BriefItem], unread: int
) -> str:
    usual = sum(len(item.text.encode()) + _FRAME_BYTES for item in items) / len(items)
    enough = (int(usual * (len(items) + unread)) // BYTES_PER_TOKEN // 100 + 2) * 100
    if diff is not None or len(typed) > 1:
        return f"run again with --budget {enough}"
    return " ".join(["lore brief", *map(shell_word, typed), f"--budget {enough}"])


def brief_document(brief: Brief) -> Document:
    return {
        "targets": brief.targets,
        "budget": brief.budget,
        "items": list(map(given_fields, brief.items)),
        "omitted": brief.omitted,
        "warnings": brief.warnings,
    }
