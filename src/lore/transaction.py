"""Change files so that a kill or a full disk leaves each whole, and several as one.

New content is staged beside each file. A journal under the git directory first names the staged
files, so that they can be removed, and is then marked ready, so that they can all be moved in.
"""

import json
import os
import stat
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from lore.errors import LoreError, in_git_directory, is_denial
from lore.files import (
    contained,
    decoded,
    is_inside,
    journal_file,
    read_left_out,
    relative_path,
    require_checked_out,
    require_small,
)

TEMPORARY_SUFFIX = ".lore-new"
_RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)
T = TypeVar("T")
_LOCK = "lore-write.lock"
_LOCK_WAIT_SECONDS = 120


class Transaction:
    """Changes to several files, which are made together.

    Files are named from the root. Text is exact: its byte order mark and line ends stay.
    """

    def __init__(self, root: str, git_dir: str) -> None:
        self._root, self._git_dir = root, git_dir
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}

    def read(self, relative: str) -> str | None:
        """Read a file, including what this transaction has written to it."""
        content = self._current(self._path(relative))
        return None if content is None else decoded(content, relative)

    def write(self, relative: str, text: str | None) -> bool:
        """Set a file's text, or delete it with None. Return whether this changes it."""
        return self._set(self._path(relative), text)

    def read_state(self, name: str) -> str | None:
        """Read one of lore's own files under the git directory."""
        content = self._current(os.path.join(self._git_dir, name))
        return None if content is None else content.decode(errors="replace")

    def load_state(self, name: str, parse: Callable[[Any], T], default: object) -> T:
        """Read a state file as JSON. `parse` is given `default` if there is none."""
        text = self.read_state(name)
        try:
            return parse(json.loads(text) if text else default)
        except (ValueError, TypeError, AttributeError):
            path = os.path.join(self._git_dir, name)
            raise LoreError(f"{path} is damaged", hint="delete it") from None

    def write_state(self, name: str, text: str | None) -> None:
        self._set(os.path.join(self._git_dir, name), text)

    def _path(self, relative: str) -> str:
        return require_small(contained(self._root, relative), relative)

    def _current(self, path: str) -> bytes | None:
        if path not in self._before:
            content = _content(path)
            is_absent = content is None and os.path.dirname(path) != self._git_dir
            self._before[path] = read_left_out(self._root, path) if is_absent else content
        return self._after.get(path, self._before[path])

    def _set(self, path: str, text: str | None) -> bool:
        old = self._current(path)
        self._after[path] = None if text is None else text.encode()
        return self._after[path] != old

    def apply(self) -> None:
        """Write all the changes, or none."""
        changed = {path: new for path, new in self._after.items() if new != self._before[path]}
        if not changed:
            return
        require_checked_out(self._root, (p for p in changed if os.path.dirname(p) != self._git_dir))
        steps = [_Step(p, _digest(self._before[p]), new is None) for p, new in changed.items()]
        # Text is in its new place, such as a backup, before it leaves the old one.
        steps.sort(key=lambda step: (step.is_deletion, bool(step.before)))
        try:
            _write_journal(self._root, self._git_dir, steps, is_ready=False)
            for path, content in changed.items():
                if content is not None:
                    stage_file(path, content)
            for path in changed:
                if _content(path) != self._before[path]:
                    name = relative_path(path, self._root)
                    raise LoreError(f"{name} changed meanwhile", hint="run the command again")
            _write_journal(self._root, self._git_dir, steps, is_ready=True)
        finally:
            _settle(self._root, self._git_dir)


@contextmanager
def writing(root: str, git_dir: str) -> Iterator[Transaction]:
    """Lock the repository for a transaction, and apply that if the block ends without an error.

    Blocks cannot nest.
    """
    with _lock(git_dir):
        _settle(root, git_dir)
        transaction = Transaction(root, git_dir)
        yield transaction
        transaction.apply()


@contextmanager
def writing_work_tree(root: str, git_dir: str) -> Iterator[Transaction]:
    """Do as `writing`, even where a sandbox denies the git directory. It can keep no state.

    The journal then lasts only as long as the process, so a kill may leave one whole file changed
    and not another.
    """
    from tempfile import TemporaryDirectory, gettempdir

    with ExitStack() as stack:
        try:
            files = stack.enter_context(writing(root, git_dir))
        except OSError as error:
            if not is_denial(error) or os.path.exists(journal_file(git_dir)):
                raise
            stack.enter_context(_lock(gettempdir(), f"{zlib.crc32(os.fsencode(root))}-{_LOCK}"))
            files = stack.enter_context(writing(root, stack.enter_context(TemporaryDirectory())))
        yield files


def finish_interrupted(root: str, git_dir: str) -> None:
    """Finish or undo an interrupted change, so that no reader sees half of it."""
    if not os.access(git_dir, os.W_OK):
        return
    try:
        with _lock(git_dir):
            _settle(root, git_dir)
    except OSError as error:
        # Some sandboxes deny a write that `access` allows.
        if not (is_denial(error) and error.filename == git_dir):
            raise


def replace_file(path: str, content: bytes, mode: int | None = None) -> None:
    """Write a file whole or not at all. It keeps its mode unless one is given."""
    move_into_place(stage_file(path, content, mode), path)


def move_into_place(source: str, target: str) -> None:
    """Rename a file over another. Windows refuses while either is open, so it is tried again."""
    for seconds in _RETRY_PAUSES if os.name == "nt" else ():
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(seconds)
    return os.replace(source, target)


def stage_file(path: str, content: bytes, mode: int | None = None) -> str:
    """Write the content beside its place, and return that file's path."""
    staged = path + TEMPORARY_SUFFIX
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        # It may be a leftover, or a link that someone committed to lead the write elsewhere.
        with suppress(FileNotFoundError):
            os.remove(staged)
        with open(staged, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if mode is None and os.path.exists(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
        if mode is not None:
            os.chmod(staged, mode)
    except OSError as error:
        with suppress(OSError):
            os.remove(staged)
        # The folder is to blame if it could not be made.
        is_folder = error.filename not in (None, staged)
        named = OSError(error.errno, error.strerror, error.filename if is_folder else path)
        root, git_dir, _ = os.path.abspath(path).partition(f"{os.sep}.git{os.sep}")
        raise (in_git_directory(named, root + git_dir) if git_dir else named) from None
    return staged


class _Step(NamedTuple):
    path: str
    # The digest of what was there.
    before: str
    is_deletion: bool

    @property
    def is_due(self) -> bool:
        return _digest(_content(self.path)) == self.before

    @property
    def is_spoilt(self) -> bool:
        """Say whether the user has since edited the file or cleaned its replacement away."""
        return not self.is_deletion and self.is_due != os.path.exists(self.path + TEMPORARY_SUFFIX)


@contextmanager
def _lock(git_dir: str, name: str = _LOCK) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(os.path.join(git_dir, name), _LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise LoreError("another lore is still writing", hint="try again when it is done") from None
    except OSError as error:
        raise in_git_directory(error, git_dir) from None
    try:
        yield
    finally:
        lock.release()


def _write_journal(root: str, git_dir: str, steps: list[_Step], is_ready: bool) -> None:
    """Write relative paths, since the repository may be moved or copied before the next run."""
    rows = []
    for path, *rest in steps:
        is_state = os.path.dirname(path) == git_dir
        rows.append([is_state, relative_path(path, git_dir if is_state else root), *rest])
    replace_file(journal_file(git_dir), json.dumps([is_ready, rows]).encode())


def _settle(root: str, git_dir: str) -> None:
    """Carry out the journal's change if it is ready and unspoilt, and else undo it."""
    journal = journal_file(git_dir)
    if (content := _content(journal)) is None:
        return
    try:
        is_ready, rows = json.loads(content)
        steps = [
            _Step(os.path.join(git_dir, name) if is_state else contained(root, name), *rest)
            for is_state, name, *rest in rows
        ]
    except (ValueError, TypeError):
        hint = f"delete it and any *{TEMPORARY_SUFFIX} files, and look over `git status`"
        raise LoreError(f"{journal} is damaged", hint=hint) from None
    if is_ready and any(step.is_spoilt for step in steps):
        # The other steps could remove text that only the spoilt one would have kept.
        _write_journal(root, git_dir, steps, is_ready := False)
    for step in steps:
        staged = step.path + TEMPORARY_SUFFIX
        with suppress(FileNotFoundError, NotADirectoryError):
            if not (is_ready and step.is_due):
                os.remove(staged)
            elif step.is_deletion:
                os.remove(step.path)
            else:
                move_into_place(staged, step.path)
        if not os.path.exists(step.path):
            _remove_empty_folders(root, os.path.dirname(step.path))
    os.remove(journal)


def _remove_empty_folders(root: str, folder: str) -> None:
    with suppress(OSError):
        while is_inside(folder, root):
            with suppress(FileNotFoundError):
                os.rmdir(folder)
            folder = os.path.dirname(folder)


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _digest(content: bytes | None) -> str:
    return "" if content is None else f"{len(content)}:{zlib.crc32(content)}"
