"""Find programs on PATH, and never in the current folder, which may be a stranger's repository.

Windows looks in the current folder first. Every system does for an empty or relative entry of PATH.
"""

import os
from collections.abc import Sequence


def find_program(name: str, folders: Sequence[str] | None = None) -> str | None:
    """Return the absolute path of a program in these folders, which default to those of PATH."""
    endings = [""]
    if os.name == "nt" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".EXE").split(os.pathsep)
    for folder in _path_folders() if folders is None else folders:
        for ending in endings:
            file = os.path.join(folder, name + ending)
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None


def search_variables() -> dict[str, str]:
    """Return the variables that make another program search as `find_program` does."""
    # An empty PATH would itself mean the current folder.
    path = os.pathsep.join(_path_folders()) or os.devnull
    return {"PATH": path, "NoDefaultCurrentDirectoryInExePath": "1"}


def _path_folders() -> list[str]:
    # Windows allows quotes around an entry.
    entries = (entry.strip('"') for entry in os.get_exec_path())
    return [entry for entry in entries if os.path.isabs(entry)]
