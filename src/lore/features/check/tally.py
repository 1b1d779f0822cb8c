"""Try an entry's checks on the project before the entry is written."""

from lore.errors import LoreError
from lore.features.check.dead_checks import find_gaps
from lore.features.check.judge import distinct, judge
from lore.features.check.rules import Rule, require_sound
from lore.features.check.violation import Tally
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import GLOBAL
from lore.memory.bank import find_scope_folders
from lore.memory.session import Memory
from lore.scan.tree import Tree
from lore.text.globs import inclusions
from lore.text.patterns import unclear_slashes


def tally_checks(memory: Memory, entry: Entry, allow_unmatched: bool = False) -> tuple[Tally, ...]:
    """Count each check's matches. Raise if one is invalid or, unless allowed, can never match."""
    for name, value, _ in entry.checks:
        require_sound(name, value, f"--{name}")
        if name == "forbid-text" and (hint := unclear_slashes(value)):
            raise LoreError(f"--{name} {value} needs no slashes around it", hint=hint, field=name)
    tree, globs = Tree(memory.repo), _globs(memory, entry)
    tallies = []
    for check in entry.checks:
        rule, label = Rule(entry, check, globs), f"--{check.name} {check.value}"
        for gap in find_gaps([rule], tree):
            if gap.extent == "dead" and not allow_unmatched:
                hint = "if the check is meant for code that is still to come, add --allow-unmatched"
                cause = f"{label} cannot match: {gap.cause.removesuffix('.')}"
                raise LoreError(cause, hint=hint, field=check.name)
            extent = "has a dead path" if gap.extent == "partial" else "reads no file yet"
            memory.warn(f"{label} {extent}: {gap.cause}")
        judged = judge([rule], tree, tree.files, is_gate=False)
        found = distinct(each.violation for each in judged.breaches)
        first = f"{found[0].file}:{found[0].line}" if found else None
        tallies.append(Tally(check.name, check.value, len(found), len(judged.files), first))
        warnings = [*judged.unjudged, *judged.warnings]
        for warning in warnings[:3]:
            memory.warn(warning)
        if warnings[3:]:
            memory.warn(f"and {len(warnings) - 3} more: see `lore check --all`")
    return tuple(tallies)


def _globs(memory: Memory, entry: Entry) -> tuple[str, ...]:
    bank = memory.bank
    if inclusions(entry.paths) or entry.scope in (GLOBAL, *bank.scopes):
        return bank.globs_of(entry)
    folders = find_scope_folders(memory.repo, [entry.scope]).get(entry.scope, ())
    return (*(f"/{folder}" for folder in folders), *entry.paths)
