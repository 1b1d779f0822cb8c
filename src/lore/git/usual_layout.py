"""Find an ordinary repository and its HEAD from git's files, which spares a warm call its process.

At anything unusual this gives up, and git is asked.
"""

import os
import sys

# With one of these, git may look elsewhere than in the nearest `.git`.
_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"),
    *("GIT_CEILING_DIRECTORIES", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"),
)
_SETTINGS = (b"worktree", b"include", b"extensions")
_USUAL_SETTINGS = (b"repositoryformatversion = 0\n", b"bare = false\n")


def usual_repository(folder: str) -> tuple[str, str] | None:
    """The root and HEAD's commit, for a folder's real path."""
    # Where names ignore case, only the system's own spelling of the folder is git's too.
    is_spelled = sys.platform == "linux" or (os.name == "posix" and folder == os.getcwd())
    if not is_spelled or any(map(os.getenv, _VARIABLES)):
        return None
    try:
        root = _nearest_root(folder)
        return (root, head) if root and (head := _head(f"{root}/.git")) else None
    except (OSError, ValueError):
        return None


def _nearest_root(folder: str) -> str | None:
    device = os.stat(folder).st_dev
    while not os.path.lexists(f"{folder}/.git"):
        # A folder with a HEAD may be a git directory itself.
        if os.path.lexists(f"{folder}/HEAD") or folder == (folder := os.path.dirname(folder)):
            return None
    places = (folder, f"{folder}/.git", f"{folder}/.git/objects", f"{folder}/.git/refs")
    # Git refuses another user's repository, and does not search across file systems.
    is_own = all((s.st_uid, s.st_dev) == (os.geteuid(), device) for s in map(os.stat, places))
    return folder if is_own and folder != "/" else None


def _head(git_dir: str) -> str | None:
    config = _read(f"{git_dir}/config").lower()
    is_usual = all(each in config for each in _USUAL_SETTINGS) and config.count(b"bare") == 1
    if not is_usual or any(each in config for each in _SETTINGS):
        return None
    if os.path.lexists(f"{git_dir}/commondir"):
        return None
    head = _read(f"{git_dir}/HEAD").removesuffix(b"\n")
    if head.startswith(b"ref: refs/heads/") and b".." not in head:
        name = head.removeprefix(b"ref: ")
        try:
            head = _read(f"{git_dir}/{os.fsdecode(name)}").removesuffix(b"\n")
        except FileNotFoundError:
            before, found, _ = _read(f"{git_dir}/packed-refs").partition(b" %s\n" % name)
            head = before.rpartition(b"\n")[2] if found else b""
    is_hash = len(head) == 40 and not head.strip(b"0123456789abcdef") and head.strip(b"0")
    return head.decode() if is_hash else None


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
