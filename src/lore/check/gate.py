"""Judge a change by rules. `check`, `review` and the hook all come through `run_gate`."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lore.check.change import Change
from lore.check.dead_checks import Gap, find_gaps
from lore.check.judge import Judgement, judge
from lore.check.result import Violation, gating
from lore.check.rules import Rule, following, rules_of, warn_of_moves
from lore.memory.session import Memory
from lore.sources.bank.entry import Entry
from lore.tree import Tree


class Gate(NamedTuple):
    """What a gate found. Its `faults` fail it even if nothing breaks a rule."""

    judged: Judgement
    faults: tuple[str, ...]
    warnings: tuple[str, ...]
    # The number of checks that can be run, and of those that can match in no file.
    checks: int
    idle: int


def run_gate(
    memory: Memory,
    entries: Sequence[Entry],
    tree: Tree,
    files: Collection[str],
    change: Change | None,
    *,
    merged_rules: Sequence[Rule] | None = None,
    finds_gaps: bool = True,
) -> Gate:
    """Judge the lines that a change adds to the files, or every line if there is no change.

    The entries' checks judge them, unless `merged_rules` gives those that will hold after a merge.
    Only the entries' own checks must be sound and have files, so that a branch can remove some
    code together with its rule.
    """
    rules, broken, gaps = live_rules(memory, entries, tree, finds_gaps)
    moves = memory.scopes.moves_in(tree)
    judged = judge(
        rules if merged_rules is None else following(merged_rules, moves), tree, files, change
    )
    errors, warnings = [], []
    for gap in gaps:
        gone = change.former_names if change else moves.lost_files(gap.rule.globs)
        may_fail = not (gap.rule.is_shared or gap.rule.entry.is_advisory)
        if gap.extent != "partial" and may_fail and any(map(gap.rule.reads, gone)):
            errors.append(gap.error)
        # A rule for a kind of file that the project does not have yet misses nothing in a change.
        elif gap.extent != "waiting" or not change:
            warnings.append(gap.warning)
    return Gate(
        judged,
        faults=(*broken, *dict.fromkeys(errors), *judged.unjudged),
        warnings=(*dict.fromkeys(warnings), *judged.warnings),
        checks=len(rules),
        idle=len({gap.rule for gap in gaps if gap.extent != "partial"}),
    )


def live_rules(
    memory: Memory, entries: Sequence[Entry], tree: Tree, finds_gaps: bool = True
) -> tuple[list[Rule], list[str], list[Gap]]:
    """Return the rules (following moved code), the broken checks and those that cannot match."""
    rules, broken = rules_of(memory.unchecked_bank, entries, tree)
    warn_of_moves(memory, tree, entries)
    rules = following(rules, memory.scopes.moves_in(tree))
    return rules, broken, find_gaps(rules, tree) if finds_gaps else []


def violations_of(
    memory: Memory, entries: Iterable[Entry], tree: Tree
) -> tuple[list[Violation], list[str]]:
    """Return a whole tree's violations but the advisory ones, and warnings and broken checks."""
    checked = [entry for entry in entries if entry.checks]
    if not checked:
        return [], []
    rules, broken = rules_of(memory.bank, checked, tree)
    judged = judge(following(rules, memory.scopes.moves_in(tree)), tree, tree.files, is_gate=False)
    return gating(judged.violations), [*broken, *judged.unjudged, *judged.warnings]
