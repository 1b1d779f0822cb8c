"""Read files of the work tree without leaving it, and notice when they change."""

import os
import re
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse

from lore.errors import LoreError
from lore.git.checkout import (
    Tracked,
    how_to_check_out,
    is_ignored,
    is_tracked,
    left_out,
    tracked_at,
    tracked_contents,
)
from lore.git.process import read
from lore.git.repo import may_be_sparse
from lore.text.globs import ancestors

LARGEST_FILE = 20 << 20
_LONGEST_TARGET = 1024
_MOST_LINKS = 40
# One line that is no JSON, TOML or Markdown. Only then is git asked whether the file is a link.
_TARGET = rb'(?![-*+] |\[)[^\x00\r\n{}=#<>"]+\r?\n?'
# A second edit this soon after the first may get the same time. Some file systems count in seconds.
_FINE_NANOSECONDS, _COARSE_NANOSECONDS = 20_000_000, 2_000_000_000


class LeftOutError(LoreError):
    """The work needs a file that is outside the sparse checkout."""


class LinkError(LoreError):
    """A path leads where lore does not follow. `cause` says so, without naming the path."""

    def __init__(self, relative: str, cause: str) -> None:
        super().__init__(f"{relative} {cause}", hint="replace the link with a real file")
        self.cause = cause


def exists(root: str, relative: str) -> bool:
    """Say whether a path exists. A tracked one that a sparse checkout leaves out does."""
    return os.path.lexists(os.path.join(root, relative)) or bool(left_out(root, relative))


def is_file(root: str, relative: str) -> bool:
    real = resolved(root, relative)
    name = name_in(root, real)
    return os.path.isfile(real) or bool(name and _left_out_at(root, name))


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
    """Say whether a file's content looks like a link that was checked out as text."""
    is_one_line = len(content) <= _LONGEST_TARGET and b"\n" not in content[:-1]
    return is_one_line and bool(re.fullmatch(_TARGET, content))


def resolved(root: str, relative: str) -> str:
    """Return a path's real path, following also the links that only git knows as such."""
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
    """Return git's name for an absolute path. It is empty for the root, and outside it."""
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


def true_case(root: str, path: str) -> str:
    """Return an absolute path with the letter case that git has, or else that the disk has."""
    on_disk = _case_on_disk(root, path)
    if on_disk == path or not (name := name_in(root, on_disk)):
        return on_disk
    # A file whose case changed on disk keeps its old name in git.
    args = ["--no-literal-pathspecs", "ls-files", "-z", "--", f":(icase,literal){name}"]
    tracked = [each[: len(name)] for each in os.fsdecode(read(root, args)).split("\0")[:-1]]
    if not tracked or name in tracked:
        return on_disk
    return os.path.join(root, *tracked[0].split("/"))


def contents_from_git(root: str, files: dict[str, Tracked]) -> dict[str, bytes | str]:
    """Return each file's bytes, or the reason why there are none."""
    blobs = tracked_contents(root, files.values(), LARGEST_FILE) if files else {}
    lacking = next((path for path, file in files.items() if file.blob not in blobs), None)
    advice = how_to_check_out(root, lacking) if lacking else ""
    reason = f"it is outside the sparse checkout, and git cannot supply it here; {advice}"
    return {path: blobs.get(file.blob, reason) for path, file in files.items()}


def read_left_out(root: str, real: str) -> bytes | None:
    """Return the content of the file at an absolute path, if a sparse checkout leaves it out."""
    name = name_in(root, real)
    if not name or not (tracked := _left_out_at(root, name)):
        return None
    content = contents_from_git(root, {name: tracked})[name]
    if isinstance(content, str):
        raise LeftOutError(f"cannot read {name}: {content}")
    return content


def require_checked_out(root: str, reals: Iterable[str]) -> None:
    """Raise if a file lies outside the sparse checkout, where `git add` would pass over it.

    A new file is outside if the closest folder above it that git knows is left out.
    """
    for name in (name_in(root, real) for real in reals):
        place = name
        while place and not os.path.lexists(os.path.join(root, place)):
            if left_out(root, place):
                hint = f"{how_to_check_out(root, name)}, and try again"
                raise LeftOutError(f"{name} is outside this sparse checkout", hint=hint)
            place = place.rpartition("/")[0]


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


def is_inside(path: str, folder: str) -> bool:
    """Return whether a path lies below a folder. Links are not followed."""
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def nearest_above(path: str) -> str:
    """Return the closest of a path's parents that exists. It need not be a folder."""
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
    """Return a file's text less its byte order mark, or None if there is no such file."""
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
    """Return the file in which a change to several files is noted until it is complete."""
    return os.path.join(git_dir, "lore-journal.json")


def file_stamps(root: str, paths: Iterable[str]) -> list[int]:
    """Return for each path a number that changes when it does, or 0 if it is not there."""
    found, top = [], os.path.join(root, "")
    for path in paths:
        try:
            found.append(_stamp(os.stat(top + path)))
        except OSError:
            found.append(0)
    return found


def settled_stamp(root: str, path: str) -> int:
    """Return a path's number as `file_stamps` does, or -1 if the path changed a moment ago."""
    now = time.time_ns()
    try:
        status = os.stat(os.path.join(root, path))
    except OSError:
        return 0
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    doubt = _FINE_NANOSECONDS if status.st_mtime_ns % 1_000_000_000 else _COARSE_NANOSECONDS
    return -1 if abs(now - changed) < doubt else _stamp(status)


def folder_stamp(root: str, folder: str, ignored: str) -> int:
    """Return a number that changes with the names in a folder, and not with their content."""
    real = os.path.realpath(os.path.join(root, folder))
    try:
        names = os.listdir(real) if is_inside(os.path.join(real, ""), root) else ()
        return stamp_of_names(sorted(names), ignored)
    except OSError:
        return 0


def stamp_of_names(names: Iterable[str], ignored: str) -> int:
    """Return a checksum of the names that do not match the expression `ignored`."""
    return zlib.crc32(os.fsencode("\0".join(filterfalse(re.compile(ignored).search, names))))


def has_changed_since(root: str, path: str, nanoseconds: int) -> bool:
    try:
        return nanoseconds <= os.stat(os.path.join(root, path)).st_mtime_ns <= time.time_ns()
    except OSError:
        return False


def _recorded_target(root: str, path: str) -> str | None:
    """Return where a link leads that was checked out as text, or not at all."""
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
        if could_be_link(content) and _is_recorded_as_link(root, name):
            return os.fsdecode(content.rstrip(b"\r\n"))
    elif (tracked := _left_out_at(root, name)) and tracked.is_link:
        target = tracked_contents(root, [tracked], _LONGEST_TARGET).get(tracked.blob)
        return os.fsdecode(target) if target else None
    return None


def _case_on_disk(root: str, path: str) -> str:
    folder, name = os.path.split(path)
    if path == root or not name:
        return path
    folder = _case_on_disk(root, folder)
    # Where case counts, the other spelling is seldom there, which spares listing the folder.
    if all(os.path.lexists(os.path.join(folder, each)) for each in (name, name.swapcase())):
        names = os.listdir(folder) if os.access(folder, os.R_OK) else []
        if name not in names:
            name = next((each for each in names if each.casefold() == name.casefold()), name)
    return os.path.join(folder, name)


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


def _stamp(status: os.stat_result) -> int:
    return status.st_mtime_ns + status.st_ctime_ns + status.st_size + status.st_ino


def _left_out_at(root: str, name: str) -> Tracked | None:
    """Return what git tracks for this file, if a sparse checkout leaves it out."""
    if os.path.lexists(os.path.join(root, name)) or not may_be_sparse(root):
        return None
    tracked = tracked_at(root, name)
    return tracked if tracked and tracked.is_skipped else None


def _is_recorded_as_link(root: str, name: str) -> bool:
    """Say whether git has a link here. With core.symlinks=false, the disk has a text file."""
    tracked = tracked_at(root, name)
    return bool(tracked and tracked.is_link)
