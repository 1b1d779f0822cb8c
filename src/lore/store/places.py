"""What a path in the work tree is, as a full checkout with real links would show it."""

import os
import re
from contextlib import suppress

from lore.git.checkout import is_recorded_as_link, left_out, left_out_at, tracked_contents

_LONGEST_TARGET = 1024
_MOST_LINKS = 40
# One line that is no JSON, TOML or Markdown. Only then is git asked whether the file is a link.
_TARGET = rb'(?![-*+] |\[)[^\x00\r\n{}=#<>"]+\r?\n?'


def exists(root: str, relative: str) -> bool:
    """A tracked path that a sparse checkout leaves out also counts as existing."""
    return os.path.lexists(os.path.join(root, relative)) or bool(left_out(root, relative))


def is_file(root: str, relative: str) -> bool:
    real = resolved(root, relative)
    name = name_in(root, real)
    return os.path.isfile(real) or bool(name and left_out_at(root, name))


def is_folder(root: str, relative: str) -> bool:
    real = resolved(root, relative)
    if os.path.lexists(real):
        return os.path.isdir(real)
    name = name_in(root, real)
    return bool(name) and any(path != name for path in left_out(root, name))


def is_link(root: str, relative: str) -> bool:
    path = os.path.join(root, relative)
    return os.path.islink(path) or _recorded_target(root, path) is not None


def could_be_link(content: bytes) -> bool:
    is_one_line = len(content) <= _LONGEST_TARGET and b"\n" not in content[:-1]
    return is_one_line and bool(re.fullmatch(_TARGET, content))


def resolved(root: str, relative: str) -> str:
    """Like `os.path.realpath`, and it also follows the links that only git knows as such."""
    real = os.path.realpath(os.path.join(root, relative))
    for _ in range(_MOST_LINKS):
        link = real
        while (target := _recorded_target(root, link)) is None:
            if os.path.lexists(link) or link == os.path.dirname(link):
                return real
            link = os.path.dirname(link)
        below = relative_path(real, link)
        real = os.path.realpath(os.path.join(os.path.dirname(link), target, below))
    return real


def name_in(root: str, path: str) -> str:
    """What git calls an absolute path. It is empty for the root, and for a path outside it."""
    top = os.path.join(root, "")
    if not os.path.normcase(path).startswith(os.path.normcase(top)):
        top = os.path.join(os.path.realpath(root), "")
    is_below = os.path.normcase(path).startswith(os.path.normcase(top))
    return path[len(top) :].replace(os.sep, "/") if is_below else ""


def relative_path(path: str, folder: str) -> str:
    """Name a path from a folder, with forward slashes. A path on another drive stays absolute."""
    with suppress(ValueError):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def leads_outside(name: str) -> bool:
    """Return whether a result of `relative_path` lies outside its folder."""
    return name.partition("/")[0] == ".." or os.path.isabs(name)


def _recorded_target(root: str, path: str) -> str | None:
    """Where a link leads that was checked out as text, or not at all."""
    if os.path.isdir(path) or not (name := name_in(root, path)):
        return None
    if os.path.isfile(path):
        # No file outside the work tree is opened, not even to see what it is.
        name = name_in(root, os.path.realpath(path))
        if not name or ".git" in name.lower().split("/"):
            return None
        try:
            with open(path, "rb") as file:
                content = file.read(_LONGEST_TARGET + 1)
        except OSError:
            return None
        if could_be_link(content) and is_recorded_as_link(root, name):
            return os.fsdecode(content.rstrip(b"\r\n"))
    elif (tracked := left_out_at(root, name)) and tracked.is_link:
        target = tracked_contents(root, [tracked], _LONGEST_TARGET).get(tracked.blob)
        return os.fsdecode(target) if target else None
    return None
