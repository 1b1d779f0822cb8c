"""Read files of the work tree without leaving it."""

import os

from lore.errors import LoreError
from lore.formats.bank.layout import LARGEST_FILE
from lore.git.ignored import is_ignored, is_tracked
from lore.store.places import is_link, leads_outside, relative_path, resolved
from lore.store.sparse import read_left_out
from lore.text.globs import ancestors


class LinkError(LoreError):
    """A path leads where lore does not follow. `cause` says so, without naming the path."""

    def __init__(self, relative: str, cause: str) -> None:
        super().__init__(f"{relative} {cause}", hint="replace the link with a real file")
        self.cause = cause


def contained(root: str, relative: str) -> str:
    """Return a file's real path. No link may lead out of the work tree, or to an ignored file."""
    real = resolved(root, relative)
    name = relative_path(real, os.path.realpath(root))
    if leads_outside(name) or ".git" in name.lower().split("/"):
        raise LinkError(relative, "leads outside the work tree")
    if not os.path.islink(real) and is_link(root, real):
        raise LinkError(relative, "is a link in a loop")
    written = relative_path(os.path.join(root, relative), root)
    if name != written and os.path.lexists(real) and _exposes(root, written, name):
        raise LinkError(relative, "leads to a file that git ignores or does not track")
    return real


def _exposes(root: str, written: str, real_name: str) -> bool:
    """Say whether a link that a branch may have brought leads to a file of this machine alone."""
    link = next((path for path in ancestors(written) if path and is_link(root, path)), None)
    if link is None:
        return False
    if is_ignored(root, real_name):
        # A link that is itself ignored, like a package manager's, came from no branch.
        return not is_ignored(root, link)
    # The branch that brought the link may also have taken the file out of `.gitignore`.
    return link == written and not is_tracked(root, real_name) and is_tracked(root, link)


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
