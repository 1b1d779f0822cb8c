"""Spell a path as the project does, where the file system also finds it in another letter case."""

import os

from lore.git.process import read
from lore.store.places import name_in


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
