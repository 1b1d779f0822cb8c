"""Work out what became of a symbol that its file no longer has."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from lore.git.missing import OLD_TEXT, note_loss
from lore.git.objects import content_at
from lore.git.process import MissingObjectError, ask, decode_path
from lore.memory.anchors import Outline
from lore.scan.tree import Tree
from lore.text.globs import selects, split_symbol
from lore.text.source import as_text

_MOST_FILES, _MOST_TOKENS = 300, 2000
# The share of its tokens that a symbol must keep to count as the same one under a new name.
_ALIKE = 0.7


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


def _at(tree: Tree, revision: str, path: str) -> Outline:
    return Outline(path, as_text(content_at(tree.repo, revision, path))[0])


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
