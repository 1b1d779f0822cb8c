"""Path patterns, matched a segment at a time so that no pattern can take exponential time."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import product

_MOST_SPELLINGS = 256
# No file name is longer, and `fnmatch` takes quadratic time over brackets that never close.
_LONGEST_NAME = 255
_END_OF_A_FILE = r"/|\.(?:[0-9]\w*|html|md|pod|rst|txt)$"


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or "{" in text


def literal(path: str) -> str:
    """Return the glob that matches this path, whatever marks are in its names."""
    escaped = re.sub(r"[*?[]", r"[\g<0>]", path)
    # Nothing escapes a comma between braces, so any one character stands for it.
    return escaped.replace(",", "?") if "{" in path else escaped


def split_symbol(glob: str) -> tuple[str, str]:
    """Split `FILE::NAME`. The name is empty for any other glob."""
    file, _, name = glob.partition("::")
    if not (file and name):
        return glob, ""
    # Manuals have files with names such as `Foo::Bar.3`.
    is_file = "." not in file.rpartition("/")[2] and re.search(_END_OF_A_FILE, name)
    return (glob, "") if is_file else (file, name)


def names_symbols(globs: Iterable[str]) -> bool:
    return any(split_symbol(glob)[1] for glob in globs)


def split_globs(text: str) -> list[str]:
    """Split a list of globs at its commas, and spell out braces, which gitignore lacks."""
    if "{" not in text:
        return text.split(",")
    globs: list[str] = []
    for glob in re.findall(r"(?:{[^{}]*}|[^,])+", text):
        parts, count = [], 1
        for number, part in enumerate(re.split(r"{([^{},]*,[^{}]*)}", glob)):
            choices = part.split(",") if number % 2 else [part]
            if count * len(choices) > _MOST_SPELLINGS:
                choices = ["*"]
            parts.append(choices)
            count *= len(choices)
        globs += map("".join, product(*parts))
    return globs


def ancestors(path: str) -> list[str]:
    """Return the root (the empty string), each folder on the way, and the path itself."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def fixed_folder(pattern: str) -> str:
    """Return the leading part of a pattern that holds no wildcard, and no symbol."""
    parts = split_symbol(pattern)[0].split("/")
    first_wild = next((n for n, part in enumerate(parts) if is_glob(part)), len(parts))
    return "/".join(parts[:first_wild])


def rooted(pattern: str) -> str:
    """Return a record's pattern in one spelling. A lone `*.sql` holds in every folder."""
    file, name = split_symbol(pattern)
    if name:
        return f"{rooted(file)}::{name}"
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    floats = len(parts) == 1 and is_glob(pattern) and not pattern.startswith(("/", "./"))
    return "/".join(["**", *parts] if floats else parts)


def covers(pattern: str, path: str) -> bool:
    """Say whether a rooted pattern names the path, or a folder that holds it.

    Every syntax of glob is turned into a rooted pattern, and matched here. `FILE::NAME` covers
    its file; `memory/anchors.py` knows which lines.
    """
    pattern = split_symbol(pattern)[0]
    if "{" in pattern and (spellings := split_globs(pattern)) != [pattern]:
        return any(_covers(each, path) for each in (pattern, *spellings))
    return _covers(pattern, path)


def selects(globs: Iterable[str], path: str) -> bool:
    """Say whether globs take in a path. As in a `.gitignore`, the last match decides."""
    is_selected = False
    for glob in globs:
        is_wanted = not glob.startswith("!")
        # Leaving out one symbol leaves the rest of its file in.
        if not is_wanted and split_symbol(glob)[1]:
            continue
        if is_wanted != is_selected and covers(from_ignore_style(glob.removeprefix("!")), path):
            is_selected = is_wanted
    return is_selected


def inclusions(globs: Iterable[str]) -> list[str]:
    """Return the globs that do not start with `!`."""
    return [glob for glob in globs if not glob.startswith("!")]


def included_folders(globs: Iterable[str]) -> list[str]:
    """Return the folder, or the file, at which each inclusion starts."""
    return [fixed_folder(glob.strip("/")) for glob in inclusions(globs)]


def from_ignore_style(glob: str) -> str:
    """Return a gitignore glob as a rooted pattern. With no inner slash, it holds at any depth."""
    glob = split_symbol(glob)[0]
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return "/".join(parts if "/" in glob.rstrip("/") else ["**", *parts])


def matches_pathspec(pattern: str, path: str) -> bool:
    """Say whether a typed glob matches a path. As in git, a star also crosses folders."""
    return any(fnmatchcase(path, each) for each in split_globs(pattern)) or covers(pattern, path)


def _covers(pattern: str, path: str) -> bool:
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/") if pattern else ():
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}
        if not reached:
            return False
    return True


def _fits(name: str, part: str) -> bool:
    return name == part or (len(part) <= _LONGEST_NAME and fnmatchcase(name, part))
