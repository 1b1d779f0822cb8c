"""What the project's files have gained, lost or contradicted since the last sync."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lore.audit.audit import disagreements
from lore.audit.finding import CONFLICT, Finding
from lore.audit.mentions import Reading
from lore.check.rules import following, names_dependency, rules_of
from lore.memory.moves import Moves
from lore.memory.session import Memory
from lore.project.facts import Dependency, Spot, Workspace, spoken_names
from lore.project.survey import Survey
from lore.project.wording import (
    WordedFact,
    dependency_fact,
    setting_facts,
    tool_fact,
    workspace_fact,
)
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import GLOBAL
from lore.sources.bank.writer import Candidate
from lore.sync.proposal import ALERT, REFINED, STALE, Item
from lore.sync.proposer import Proposer, about
from lore.text.globs import fixed_folder, is_within, literal, selects
from lore.text.plain import counted
from lore.tree import Tree

_MOST_DEPENDENCIES = 15


class _Arrival(NamedTuple):
    statement: WordedFact
    evidence: str
    # The files or folders that it comes from, which decide its scope.
    homes: Sequence[str]
    # An entry that uses one of these words covers it already.
    names: Sequence[str] = ()


def propose_from_tree(memory: Memory, proposer: Proposer, baseline: str | None) -> None:
    now = Survey(Tree(memory.repo))
    disputed: set[str] = set()
    moves, findings = memory.scopes.moves_in(now.tree), disagreements(memory, now)
    for item in _moved_paths(moves, findings):
        if not proposer.concerns(item.as_entry()):
            proposer.offer(item)
    for finding in findings:
        if not proposer.concerns(finding.entry):
            marker = ALERT if finding.severity == CONFLICT else STALE
            proposer.offer(about(finding.entry, marker, finding.evidence)._replace(is_held=True))
            disputed.update(finding.subjects)
    if not (start := baseline or memory.repo.head):
        return
    before = Survey(Tree(memory.repo, start))
    for entry, evidence in _departures(memory, before, now):
        if not proposer.concerns(entry):
            proposer.offer(about(entry, STALE, evidence)._replace(is_held=True))
    known = {each.folder for each in before.workspaces} | {""}
    opened = [each for each in now.workspaces if each.folder not in known]
    scopes = {name: memory.scopes.globs_of((), name) for name in memory.bank.scopes}
    # A workspace that only moved keeps its scope.
    taken = {glob.strip("/").removesuffix("/**") for paths in scopes.values() for glob in paths}
    unscoped = [each for each in opened if each.folder not in taken]
    dependencies = _new_dependencies(memory, moves, before, now)
    for arrival in (*_new_parts(before, now, opened), *dependencies):
        _suggest(memory, proposer, arrival, scopes, unscoped)
    for arrival in _new_settings(before, now):
        if disputed.isdisjoint(arrival.homes):
            _suggest(memory, proposer, arrival, scopes, unscoped)
    for warning in now.warnings:
        memory.warn(warning)


def _moved_paths(moves: Moves, findings: Sequence[Finding]) -> Iterator[Item]:
    """Yield new `#paths` for each entry whose only fault is that its files moved."""
    for entry in dict.fromkeys(finding.entry for finding in findings):
        paths = moves.followed(entry.paths).now
        left = {fixed_folder(glob.strip("/")) for glob in entry.paths if glob not in paths}
        own = [each for each in findings if each.entry == entry and each.severity != CONFLICT]
        is_all = all(each.subjects and left.issuperset(each.subjects) for each in own)
        is_in_text = any(f"{path}/" in entry.text or f"`{path}`" in entry.text for path in left)
        if own and is_all and not is_in_text:
            tags = tuple(tag for tag in entry.with_paths(paths).tags if tag.name == "paths")
            item = about(entry, REFINED, own[0].evidence)
            yield item._replace(old_text=entry.text, tags=tags, is_held=True)


def _suggest(
    memory: Memory,
    proposer: Proposer,
    arrival: _Arrival,
    known: Mapping[str, tuple[str, ...]],
    opened: Sequence[Workspace],
) -> None:
    scopes = {_scope_of(known, opened, home) for home in arrival.homes}
    scope, folders = scopes.pop() if len(scopes) == 1 else (GLOBAL, ())
    text, layer, spot = arrival.statement
    rivals = (entry for entry in memory.bank.active if entry.scope in (scope, GLOBAL))
    if not any(_affirms(entry, arrival.names) for entry in rivals):
        proposer.suggest(Candidate(text, layer, scope), arrival.evidence, str(spot), folders)


def _scope_of(
    known: Mapping[str, tuple[str, ...]], opened: Sequence[Workspace], path: str
) -> tuple[str, tuple[str, ...]]:
    """Return the path's scope and, if that scope does not exist yet, its folder."""
    if new := [workspace for workspace in opened if is_within(path, workspace.folder)]:
        innermost = max(new, key=lambda workspace: len(workspace.folder))
        return innermost.name, (innermost.folder,)
    old = [name for name, paths in known.items() if selects(paths, path)]
    return max(old, key=lambda name: len(known[name][0]), default=GLOBAL), ()


def _affirms(entry: Entry, names: Sequence[str]) -> bool:
    patterns = (
        rf"(?i)(?<![\w@/.-]){re.escape(name)}(?![\w-])"
        for name in names
        if name.lower() in entry.text.lower()
    )
    return any(any(Reading(entry.text).finditer(pattern)) for pattern in patterns)


def _new_parts(before: Survey, now: Survey, opened: Sequence[Workspace]) -> Iterator[_Arrival]:
    for workspace in opened:
        evidence = f"{workspace.spot} makes {workspace.folder} a workspace"
        yield _Arrival(workspace_fact(workspace), evidence, [workspace.folder])
    for module in now.modules:
        is_workspace = any(is_within(each.folder, module) for each in now.workspaces)
        if module not in before.tree.folders and not is_workspace:
            first = Spot(next(path for path in now.tree.files if is_within(path, module)), 1)
            statement = WordedFact(f"`{module}/` is a top-level module.", "ARCH", first)
            yield _Arrival(
                statement, f"{first} is in a new folder", [module], [f"{literal(module)}/"]
            )


def _new_dependencies(
    memory: Memory, moves: Moves, before: Survey, now: Survey
) -> Iterator[_Arrival]:
    # A dependency is not new if it moved with its manifest or the whole project has it.
    had = {(each.spot.file if each.spot.file in now.tree else "", each.name)
           for each in before.dependencies if each.group != "indirect"}  # fmt: skip
    own = {manifest.name for manifest in now.manifests}
    rules, _ = rules_of(memory.bank, list(memory.bank.with_checks()), now.tree)
    # A dependency that a rule forbids is a violation, so it is not proposed as an entry.
    barred = {
        (each.spot.file, each.renames or each.name)
        for rule in following((r for r in rules if r.check.name == "forbid-dep"), moves)
        for each in now.dependencies
        if names_dependency(rule.check.value, each) and rule.reads(each.spot.file)
    }
    came: dict[str, list[Dependency]] = {}
    for each in now.dependencies:
        is_old = (each.spot.file, each.name) in had or ("", each.name) in had
        is_minor = each.group == "indirect" or each.name.startswith(("@types/", "types-"))
        is_barred = (each.spot.file, each.name) in barred
        if not (is_old or is_minor or is_barred or each.renames or each.name in own):
            came.setdefault(each.name, []).append(each)
    ranked = sorted(came.values(), key=lambda same: same[0].group != "main")
    if left := ranked[_MOST_DEPENDENCIES:]:
        memory.warn(
            f"{counted(len(left), 'more new dependency', 'more new dependencies')} left out"
        )
    for first, *others in ranked[:_MOST_DEPENDENCIES]:
        homes = [each.spot.file for each in (first, *others)]
        evidence = f"{first.spot} adds {first.name}"
        aliases = [each.name for each in now.dependencies if each.renames == first.name]
        yield _Arrival(dependency_fact(first), evidence, homes, spoken_names(first) + aliases)


def _new_settings(before: Survey, now: Survey) -> Iterator[_Arrival]:
    old = {statement.text for statement in setting_facts(before.settings)}
    new = [each for each in setting_facts(now.settings) if each.text not in old]
    for statement in new:
        yield _Arrival(statement, f"{statement.spot} sets it", [statement.spot.file])
    for tool, spot in now.tools.items():
        if tool not in before.tools and (role := tool_fact(tool, spot)):
            yield _Arrival(role, f"{spot} sets up {tool}", [spot.file], [tool])


def _departures(memory: Memory, before: Survey, now: Survey) -> Iterator[tuple[Entry, str]]:
    """Yield entries about removed settings and tools. The audit finds dependencies and folders."""
    if now.warnings:
        return
    still = {statement.text for statement in setting_facts(now.settings)}
    unset = {s.text: s.spot for s in setting_facts(before.settings) if s.text not in still}
    installed = {name for each in now.dependencies for name in spoken_names(each)}
    dropped = {
        tool: spot
        for tool, spot in before.tools.items()
        if tool not in now.tools and tool not in installed and tool_fact(tool, spot)
    }
    for entry in memory.bank.active:
        if spot := unset.get(entry.text):
            yield entry, f"{spot.file} no longer sets this"
        for tool, spot in dropped.items():
            if _affirms(entry, [tool]):
                yield entry, f"{spot.file} set up {tool}, and nothing does now"
