"""Read files of the work tree without leaving it."""

import os

from lore.errors import LoreError
from lore.formats.bank.layout import LARGEST_FILE
from lore.store.places import is_link, leads_outside, relative_path, resolved
from lore.store.sparse import read_left_out


def contained(root: str, relative: str) -> str:
    """The real path of a file in the work tree. A link that leads elsewhere is refused."""
    real = resolved(root, relative)
    name = relative_path(real, os.path.realpath(root))
    if leads_outside(name) or ".git" in name.lower().split("/"):
        raise LoreError(
            f"{relative} leads outside the work tree", hint="replace the link with a real file"
        )
    if not os.path.islink(real) and is_link(root, real):
        raise LoreError(f"{relative} is a link in a loop", hint="replace the link with a real file")
    return real


def is_inside(path: str, folder: str) -> bool:
    """Return whether a path lies below a folder. Links are not followed."""
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def nearest_above(path: str) -> str:
    """The closest of a path's parents that exists. It need not be a folder."""
    parent = os.path.dirname(path)
    while not os.path.lexists(parent):
        parent = os.path.dirname(parent)
    return parent


def require_small(path: str, name: str) -> str:
    """Return the path, or raise an error if the file is too large to read whole."""
    if os.path.isfile(path) and os.path.getsize(path) > LARGEST_FILE:
        raise LoreError(f"{name} is over the limit of 20 MiB", hint="shorten it or remove it")
    return path


def read_text(root: str, relative: str) -> str | None:
    """A file's text less its byte order mark, or None if there is no such file."""
    if not os.path.lexists(real := resolved(root, relative)):
        if (content := read_left_out(root, real)) is not None:
            return decoded(content, relative).removeprefix("\ufeff")
        if not os.path.lexists(os.path.join(root, relative)):
            return None
    try:
        with open(require_small(contained(root, relative), relative), "rb") as file:
            return decoded(file.read(), relative).removeprefix("\ufeff")
    except OSError as error:
        raise LoreError(f"cannot read {relative}: {error.strerror}") from None


def decoded(content: bytes, relative: str) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LoreError(f"{relative}, line {line}: not UTF-8", hint="save it as UTF-8") from None


def journal_file(git_dir: str) -> str:
    """Where a change to several files is noted until it is complete."""
    return os.path.join(git_dir, "lore-journal.json")
