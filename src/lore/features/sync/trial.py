"""Try a proposed check on today's code, so that the user sees what they would agree to."""

from lore.errors import LoreError
from lore.features.check.judge import distinct, judge
from lore.features.check.rules import Rule
from lore.features.check.tally import tally_checks
from lore.features.sync.proposal import Item
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import GLOBAL
from lore.memory.bank import find_scope_folders
from lore.memory.session import Memory
from lore.scan.tree import Tree
from lore.text.globs import inclusions

_MOST_EXAMPLES = 3


def tried(memory: Memory, item: Item, entry: Entry) -> Item:
    """Add the lines that break the entry's checks. Raises if a check can never match."""
    try:
        tally_checks(memory, entry)
    except LoreError as error:
        # `sync` has no such flag, so the hint must name the command that does.
        cause, _, hint = str(error).rpartition("; ")
        if "--allow-unmatched" not in hint:
            raise
        hint = "correct the paths, or use `lore add --allow-unmatched` for code that is to come"
        raise LoreError(cause, hint=hint, field=error.field) from None
    if not inclusions(entry.paths) and entry.scope not in (GLOBAL, *memory.bank.scopes):
        folders = find_scope_folders(memory.repo, [entry.scope]).get(entry.scope, ())
        entry = entry.with_paths((*(f"/{folder}" for folder in folders), *entry.paths))
    tree = Tree(memory.repo)
    rules = [Rule(entry, check, memory.bank.globs_of(entry)) for check in entry.checks]
    breaches = judge(rules, tree, tree.files, is_gate=False).breaches
    found = distinct(each for _, each in breaches if not each.allowed)
    examples = tuple(f"{each.file}:{each.line}: {each.text}" for each in found[:_MOST_EXAMPLES])
    return item._replace(is_held=True, violations=len(found), examples=examples)
