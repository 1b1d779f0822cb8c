"""Replace a file so that a kill or a full disk leaves the old one or the new one, whole."""

import os
import stat
import time
from contextlib import suppress

from lore.errors import in_git_directory

TEMPORARY_SUFFIX = ".lore-new"
_RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def replace_file(path: str, content: bytes, mode: int | None = None) -> None:
    """The file keeps its mode unless one is given."""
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
