"""Find the lines for which `FILE::NAME` stands, and refuse a name that stands for none."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from lore.errors import LoreError
from lore.formats.code.file_kinds import script_language
from lore.formats.code.languages import language_of
from lore.git.repo import Repo
from lore.scan.tree import Tree
from lore.text.globs import is_glob, selects, split_symbol
from lore.text.source import as_text

if TYPE_CHECKING:
    from lore.formats.code.symbols import Symbol

Lines = tuple[int, int]


class Outline:
    """The symbols of one file. It is parsed only when a symbol is asked for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.language = language_of(path) or script_language(text)
        self._covered: dict[str, set[int]] = {}

    @classmethod
    def read(cls, tree: Tree, path: str) -> "Outline":
        """A file that cannot be read has no symbols, so its rules hold for all of it."""
        ((_, content),) = tree.contents([path])
        return cls(path, as_text(content)[0] if isinstance(content, bytes) else "")

    @cached_property
    def symbols(self) -> "list[Symbol]":
        from lore.formats.code.patterns import Code
        from lore.formats.code.symbols import symbols_in

        language = self.language
        return symbols_in(Code(self.path, self.text, language), language) if language else []

    def named(self, name: str) -> "list[Symbol]":
        from lore.formats.code.symbols import named

        return named(self.symbols, name)

    def spans(self, name: str) -> list[Lines]:
        return sorted({(each.first, each.last) for each in self.named(name)})

    def require(self, name: str, field: str) -> list[Lines]:
        from lore.formats.code.symbols import has_symbols, nearest

        if spans := self.spans(name):
            return spans
        if not has_symbols(self.language):
            hint = "name the whole file"
            raise LoreError(f"lore cannot find symbols in {self.path}", hint=hint, field=field)
        near = nearest(self.symbols, name)
        hint = f"the nearest is {self.path}::{near}" if near else "it defines none"
        raise LoreError(f"{self.path} has no symbol {name}", hint=hint, field=field)

    def lost(self, globs: Iterable[str]) -> list[str]:
        """Return the symbols of this file that the globs include, and that are not there."""
        own = self._own(globs)
        return [name for is_wanted, name in own if is_wanted and name and not self.spans(name)]

    def holds(self, globs: Iterable[str], line: int) -> bool:
        """The last glob that takes in the line decides. A lost symbol stands for the whole file."""
        is_held = False
        for is_wanted, name in self._own(globs):
            lines = self._lines_of(name) if name else set()
            if not name or (is_wanted and not lines) or line in lines:
                is_held = is_wanted
        return is_held

    def holds_in(self, globs: Sequence[str], lines: Lines) -> bool:
        """Whether the globs hold on any of these lines. That changes only at a symbol's edge."""
        first, last = lines
        edges = {line for each in self.symbols for line in (each.first, each.last + 1)}
        return any(self.holds(globs, line) for line in {first, *edges} if first <= line <= last)

    def limits(self, globs: Iterable[str]) -> tuple[list[str], list[str]]:
        """Return the symbols to which the globs confine this file, and those they leave out."""
        is_whole, inside, outside = False, list[str](), list[str]()
        for is_wanted, name in self._own(globs):
            if name:
                (inside if is_wanted else outside).append(name)
            else:
                is_whole, inside, outside = is_wanted, [], []
        return [] if is_whole else inside, outside

    def _lines_of(self, name: str) -> set[int]:
        if name not in self._covered:
            spans = self.spans(name)
            self._covered[name] = {line for first, last in spans for line in range(first, last + 1)}
        return self._covered[name]

    def _own(self, globs: Iterable[str]) -> list[tuple[bool, str]]:
        parts = ((glob[:1] != "!", *split_symbol(glob.removeprefix("!"))) for glob in globs)
        return [(is_wanted, name) for is_wanted, file, name in parts if selects([file], self.path)]


def require_symbols(repo: Repo, globs: Sequence[str], field: str = "paths") -> None:
    """Raise unless each `FILE::NAME` among the globs names one symbol of the work tree."""
    tree = Tree(repo)
    for glob in globs:
        file, name = split_symbol(glob.removeprefix("!"))
        if not name:
            if file.endswith("::"):
                raise LoreError(f"{glob} names no symbol", hint="write FILE::NAME", field=field)
            continue
        shown = glob.removeprefix("/")
        paths = [path for path in tree.files if selects([file], path)]
        if not paths:
            hint = "paths start at the repository's root"
            raise LoreError(f"{shown} names a file that is not there", hint=hint, field=field)
        if len(paths) > 1 or (is_glob(file) and paths != [file.lstrip("/")]):
            hint = f"name one file, as in /{paths[0]}::{name}"
            raise LoreError(f"{shown} may stand for several files", hint=hint, field=field)
        outline = Outline.read(tree, paths[0])
        outline.require(name, field)
        if len(meant := dict.fromkeys(each.name for each in outline.named(name))) > 1:
            hint = f"write one of {', '.join(list(meant)[:5])}"
            raise LoreError(f"{shown} stands for several symbols", hint=hint, field=field)
