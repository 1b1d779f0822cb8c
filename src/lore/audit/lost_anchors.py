"""Find each `FILE::NAME` whose symbol is gone, and work out what became of it."""

from collections.abc import Iterator
from typing import NamedTuple

from lore.audit.finding import Finding, missing
from lore.index import record_rows
from lore.memory.anchors import Outline, last_seen, successor_of
from lore.memory.session import Memory
from lore.memory.targets import Target, claimed_globs, covered_files
from lore.syntax.symbols import nearest
from lore.text.globs import selects, split_symbol
from lore.text.plain import shell_word
from lore.tree import Tree


class _Fate(NamedTuple):
    path: str
    story: str
    # The glob that replaces the lost one, or None if the symbol has no successor.
    successor: str | None = None


def lost_anchors(memory: Memory, tree: Tree) -> Iterator[Finding]:
    for entry in memory.bank.active:
        fates = {glob: fate for glob in entry.paths if (fate := _fate_of(tree, glob))}
        repaired = (_repaired(glob, fates.get(glob)) for glob in entry.paths)
        paths = ",".join(dict.fromkeys(filter(None, repaired))) or "**"
        edit = f"`lore edit {entry.id} --paths {shell_word(paths)}`"
        for glob, fate in fates.items():
            advice = f"run {edit}"
            if not fate.successor:
                retire = f"`lore retire {entry.id} --reason ...`"
                advice = f"{advice} to keep the entry, or {retire}"
                advice = advice if fate.path in tree else f"run {retire}"
            yield missing(entry, f"`{glob}`", f"{fate.story}; {advice}", fate.path)


def warn_of_records(memory: Memory, tree: Tree) -> None:
    """Warn of the symbols that records have lost. They are no findings: a commit is final."""
    for record in memory.lifecycle.settle(record_rows.claiming_symbols(memory.db)):
        for glob in claimed_globs(memory, record, {}) if record.is_active else ():
            fate = _fate_of(tree, glob)
            if fate and not _has_followed(memory, fate, glob):
                lore_id = record.shown.lore_id
                place = shell_word(fate.successor or fate.path)
                memory.warn(
                    f"record {lore_id} applies to {glob[1:]}, which {fate.story}; restate it "
                    f"with `lore commit --supersedes {lore_id} --applies-to {place}`"
                )


def _has_followed(memory: Memory, fate: _Fate, glob: str) -> bool:
    """Say whether the record followed its file through a rename, and so needs no repair."""
    path, name = split_symbol(fate.successor or "")
    if name != split_symbol(glob)[1]:
        return False
    lineage = covered_files(memory, Target.of_file(path)).lineage
    return any(memory.files.path_of(each.path_id) == fate.path for each in lineage)


def _repaired(glob: str, fate: _Fate | None) -> str:
    if not fate:
        return glob
    if fate.successor:
        return f"!{fate.successor}" if glob.startswith("!") else fate.successor
    return "" if glob.startswith("!") else split_symbol(glob)[0]


def _fate_of(tree: Tree, glob: str) -> _Fate | None:
    """Return None if the glob names no symbol, or one that is still there."""
    file, name = split_symbol(glob.removeprefix("!"))
    if not name:
        return None
    outlines = [Outline.read(tree, path) for path in tree.files if selects([file], path)]
    if any(outline.spans(name) for outline in outlines):
        return None
    now = outlines[0] if outlines else Outline(file.removeprefix("./").lstrip("/"), "")
    if not (last := last_seen(tree, now.path, name)):
        if near := nearest(now.symbols, name):
            return _Fate(now.path, f"is not there; the nearest is `{near}`", f"{file}::{near}")
        return _Fate(now.path, "is not there")
    revision, old = last
    successor = successor_of(tree, revision, old, name)
    if not successor:
        return _Fate(now.path, "was removed")
    path, new_name = successor
    if path == now.path:
        return _Fate(now.path, f"was renamed to `{new_name}`", f"{file}::{new_name}")
    return _Fate(now.path, f"moved to `{path}::{new_name}`", f"{path}::{new_name}")
