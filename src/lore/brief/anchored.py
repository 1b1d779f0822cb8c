"""Name the symbols to which statements are anchored, and drop those about other lines."""

from collections.abc import Iterable, Mapping, Sequence

from lore.brief.judged import in_force
from lore.brief.render import BriefItem, key_of, place_note
from lore.index import record_rows
from lore.memory.anchors import Outline
from lore.memory.session import Memory
from lore.memory.targets import Target, claimed_globs
from lore.statement import Statement
from lore.text.globs import names_symbols, selects
from lore.tree import Tree


class Anchored:
    """`earlier_names` gives, for a target's path, the names that the file has had."""

    def __init__(
        self,
        memory: Memory,
        targets: Sequence[Target],
        stored: Iterable[Statement],
        earlier_names: Mapping[str, set[str]],
    ) -> None:
        self._tree, self._targets = Tree(memory.repo), targets
        self._outlines: dict[str, Outline] = {}
        self._globs: dict[Statement, Sequence[str]] = {
            each: memory.scopes.globs_of(each.paths, each.scope)
            for each in stored
            if names_symbols(each.paths)
        }
        records = memory.lifecycle.settle(record_rows.claiming_symbols(memory.db))
        for record, lines in in_force(memory, [each for each in records if each.is_active]).items():
            self._globs |= dict.fromkeys(lines, claimed_globs(memory, record, earlier_names))
        self._by_ref = {each.ref: globs for each, globs in self._globs.items()}
        elsewhere = [each for each, globs in self._globs.items() if self._is_elsewhere(globs)]
        self.left_out = {each.ref for each in elsewhere}
        self.left_out_keys = {key_of(each.text) for each in elsewhere}

    def noted(self, items: Iterable[BriefItem]) -> list[BriefItem]:
        return [
            item._replace(note=", ".join(filter(None, [item.note, self._note(item.ref)])) or None)
            for item in items
            if item.ref not in self.left_out
        ]

    def _is_elsewhere(self, globs: Sequence[str]) -> bool:
        asked = [t for t in self._targets if t.kind not in ("file", "line-range")]
        reached = [t for t in self._targets if selects(globs, t.path)]
        return bool(reached) and not any(self._concerns(globs, t) for t in (*asked, *reached))

    def _concerns(self, globs: Sequence[str], target: Target) -> bool:
        return not target.lines or self._outline(target.path).holds_in(globs, target.lines)

    def _note(self, ref: str) -> str | None:
        if not (globs := self._by_ref.get(ref)):
            return None
        paths = {target.path for target in self._targets}
        if len(paths) > 1 or self._targets[0].kind not in ("file", "line-range"):
            return place_note(globs)
        outline = self._outline(paths.pop())
        inside, outside = outline.limits(globs)
        if inside and (lost := outline.lost(globs)):
            return f"whole file, since {lost[0]} is gone"
        return place_note([*inside, *(f"!{name}" for name in outside if outline.spans(name))])

    def _outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = Outline.read(self._tree, path)
        return self._outlines[path]
