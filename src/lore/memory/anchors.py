"""Find the lines for which `FILE::NAME` stands, and what became of a symbol that is gone."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from lore.errors import LoreError
from lore.git.checkout import content_at
from lore.git.process import OLD_TEXT, MissingObjectError, ask, decode_path, note_loss
from lore.git.repo import Repo
from lore.syntax.languages import language_of, script_language
from lore.syntax.patterns import Code
from lore.syntax.symbols import Symbol, has_symbols, named, nearest, symbols_in
from lore.text.globs import is_glob, selects, split_symbol
from lore.text.source import as_text
from lore.tree import Tree

Lines = tuple[int, int]
_MOST_FILES, _MOST_TOKENS = 300, 2000
# The share of its tokens that a symbol must keep to count as the same one under a new name.
_ALIKE = 0.7


class Outline:
    """The symbols of one file. It is parsed only when a symbol is asked for."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.language = language_of(path) or script_language(text)
        self._covered: dict[str, set[int]] = {}

    @classmethod
    def read(cls, tree: Tree, path: str) -> "Outline":
        """Read a file's outline. One that cannot be read has no symbols."""
        ((_, content),) = tree.contents([path])
        return cls(path, as_text(content) if isinstance(content, bytes) else "")

    @cached_property
    def symbols(self) -> list[Symbol]:
        language = self.language
        return symbols_in(Code(self.path, self.text, language), language) if language else []

    def named(self, name: str) -> list[Symbol]:
        return named(self.symbols, name)

    def spans(self, name: str) -> list[Lines]:
        return sorted({(each.first, each.last) for each in self.named(name)})

    def require(self, name: str, field: str) -> list[Lines]:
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
        """Say whether the globs hold on a line. A lost symbol stands for the whole file."""
        is_held = False
        for is_wanted, name in self._own(globs):
            lines = self._lines_of(name) if name else set()
            if not name or (is_wanted and not lines) or line in lines:
                is_held = is_wanted
        return is_held

    def holds_in(self, globs: Sequence[str], lines: Lines) -> bool:
        """Say whether the globs hold on any of these lines, by trying each symbol's edges."""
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


def new_home(tree: Tree, globs: Sequence[str], name: str) -> tuple[str, str] | None:
    """Return the file and name of a symbol that has left the files of these globs for another."""
    paths = [path for path in tree.files if selects(globs, path)]
    if any(Outline.read(tree, path).spans(name) for path in paths):
        return None
    named = [split_symbol(glob)[0].removeprefix("./").lstrip("/") for glob in reversed(globs)]
    for path in dict.fromkeys([*paths, *named]):
        if ".." not in path.split("/") and (last := last_seen(tree, path, name)):
            found = successor_of(tree, *last, name, keeps_its_name=True)
            return found if found and found[0] not in paths else None
    return None


def last_seen(tree: Tree, path: str, name: str) -> tuple[str, Outline] | None:
    """Return the last commit in which the file had the symbol, and the file as it was."""
    repo = tree.repo
    if not repo.head:
        return None
    if (outline := _at(tree, repo.head, path)).spans(name):
        return repo.head, outline
    # Only a commit that changed a line with a part of the name can have taken the symbol away.
    words = "|".join(re.findall(r"\w+", name)) or "."
    shape = ("--format=%P", "--no-patch", "--no-renames", "--no-textconv", f"-G{words}")
    try:
        parents = repo.lines("log", *shape, repo.head, "--", path)
    except MissingObjectError:
        note_loss(OLD_TEXT)
        return None
    for revision in " ".join(parents).split():
        if (outline := _at(tree, revision, path)).spans(name):
            return revision, outline
    return None


def successor_of(
    tree: Tree, revision: str, old: Outline, name: str, *, keeps_its_name: bool = False
) -> tuple[str, str] | None:
    """Among the symbols that are new since then, return the one most like the lost one.

    With `keeps_its_name`, other files are parsed only if they hold the name, which is far quicker.
    """
    repo, lost = tree.repo, old.named(name)[0].name
    body, short = _tokens(old, lost), lost.rpartition(".")[2]
    changed = repo.paths("diff", "-z", "--name-only", "--no-renames", revision, "--")
    holders = ask(repo.root, ["grep", "-lzwF", "-e", short]) or b""
    holding = decode_path(holders).split("\0")
    paths = [path for path in {*changed, *holding, *repo.untracked_files()} if path in tree]
    outlines = [Outline.read(tree, path) for path in sorted(paths) if _is_akin(path, old.path)]
    if keeps_its_name:
        outlines = [each for each in outlines if each.path == old.path or short in each.text]
    outlines.sort(key=lambda each: (each.path != old.path, short not in each.text))
    best, found = _ALIKE, None
    for outline in outlines[:_MOST_FILES]:
        earlier = _at(tree, revision, outline.path)
        known = {each.name for each in earlier.symbols}
        # It may have been copied there before it was removed here.
        if lost in known and _tokens(earlier, lost) == body:
            known.remove(lost)
        for new in sorted({each.name for each in outline.symbols} - known):
            # The same name counts for much, since code is often changed as it moves.
            bonus = 0.6 if new == lost else 0.2 * (new.rpartition(".")[2] == short)
            bonus -= 0.15 * (outline.path != old.path and not bonus)
            matcher = SequenceMatcher(None, body, _tokens(outline, new), autojunk=False)
            if matcher.quick_ratio() + bonus > best and matcher.ratio() + bonus > best:
                best, found = matcher.ratio() + bonus, (outline.path, name if new == lost else new)
    return found


def _at(tree: Tree, revision: str, path: str) -> Outline:
    return Outline(path, as_text(content_at(tree.repo, revision, path)))


def _is_akin(path: str, other: str) -> bool:
    languages = {Outline(each, "").language for each in (path, other)}
    families = {"javascript", "typescript", "tsx"}, {"c", "cpp"}
    return len(languages) == 1 or any(languages <= family for family in families)


def _tokens(outline: Outline, name: str) -> list[str]:
    """Return the symbol's words, without its own name. Punctuation is alike in all code."""
    lines = outline.text.split("\n")
    text = "\n".join(line for a, b in outline.spans(name) for line in lines[a - 1 : b])
    own = name.split(".")
    return [word for word in re.findall(r"\w+", text) if word not in own][:_MOST_TOKENS]
