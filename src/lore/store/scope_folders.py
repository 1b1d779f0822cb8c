"""Find the folders that have a scope's name."""

import os
from collections.abc import Iterable, Iterator, Sequence

from lore.git.checkout import left_out

_DEEPEST = 3
_NOT_SOURCE = ("node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__")


def folders_named(root: str, names: Sequence[str]) -> dict[str, list[str]]:
    """The least deep folders with each name."""
    return {name: least_deep(found) for name, found in namesakes(root, names).items()}


def namesakes(root: str, names: Sequence[str]) -> dict[str, list[str]]:
    """Every folder with each name, those outside a sparse checkout too."""
    if not names:
        return {}
    hidden = {
        "/".join(parts[:depth])
        for parts in (path.split("/")[:-1] for path in left_out(root))
        for depth in range(1, _DEEPEST + 1)
    }
    return namesakes_among({*_folders_on_disk(root), *hidden}, names)


def namesakes_among(folders: Iterable[str], names: Sequence[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {_plain(name): [] for name in names}
    for folder in folders:
        if (same := by_name.get(_plain(folder))) is not None:
            parts = folder.split("/")
            if len(parts) <= _DEEPEST and all(map(_is_source, parts)):
                same.append(folder)
    return {name: sorted(found) for name in names if (found := by_name[_plain(name)])}


def least_deep(folders: Sequence[str]) -> list[str]:
    depth = min((folder.count("/") for folder in folders), default=0)
    return [folder for folder in folders if folder.count("/") == depth]


def _folders_on_disk(root: str) -> Iterator[str]:
    level = [""]
    for _ in range(_DEEPEST):
        level = [
            folder + each.name + "/"
            for folder in level
            if os.access(os.path.join(root, folder), os.R_OK)
            for each in os.scandir(os.path.join(root, folder))
            if each.is_dir(follow_symlinks=False) and _is_source(each.name)
        ]
        yield from (folder[:-1] for folder in level)


def _is_source(name: str) -> bool:
    return name not in _NOT_SOURCE and not name.startswith(".")


def _plain(name: str) -> str:
    return name.rpartition("/")[2].lower().replace("_", "-")
