"""Find the folder of a scope that has no `<!-- paths: -->` line."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lore.cache import cached
from lore.files import exists
from lore.git.checkout import left_out
from lore.git.commit import as_ancestor
from lore.git.process import MissingObjectError
from lore.git.repo import Repo
from lore.sources.bank.layout import BANK, file_for, scope_of

_DEEPEST = 3
_NOT_SOURCE = ("node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__")
# `review` looks from two commits, and people switch between a few branches.
_HEADS_KEPT = 8
_FILES_COMPARED = 100


class Home(NamedTuple):
    folders: list[str]
    # Other folders that may be the one meant.
    rivals: Sequence[str] = ()

    def doubt(self, scope: str) -> str | None:
        if len(every := sorted({*self.folders, *self.rivals})) < 2:
            return None
        return (
            f"scope {scope} could mean {' or '.join(every)}, and is taken to cover "
            f"{' and '.join(self.folders)}; write the right folder as `<!-- paths: FOLDER -->` "
            f"in {BANK}/{file_for(scope, 'ARCH')}"
        )


class _Origin(NamedTuple):
    # The commit that added the scope. It is empty if none has.
    commit: str
    folders: list[str]
    # The commits for which this is known to hold.
    heads: list[str]


def scope_homes(repo: Repo, names: Sequence[str]) -> dict[str, Home]:
    """Return each scope's folder: the one that had its name when it was first committed.

    A namesake that came later has no claim to it.
    """
    origins = _origins(repo, names) if repo.head else {}
    # At the edge of a shallow clone, everything seems to have been added at once.
    unsure = {"", *repo.shallow_boundary()}
    had = {name: origin.folders for name, origin in origins.items()}
    kept = {name: [f for f in had.get(name, ()) if exists(repo.root, f)] for name in names}
    homes = {name: Home(folders) for name, folders in kept.items() if folders}
    open_names = [name for name in names if name not in homes or origins[name].commit in unsure]
    for name, found in namesakes(repo.root, open_names).items():
        if kept[name]:
            homes[name] = Home(kept[name], found)
        elif had.get(name):
            heirs = _heirs(repo, origins[name], found)
            homes[name] = Home(least_deep(heirs), heirs) if heirs else Home(had[name], found)
        else:
            homes[name] = _first_comer(repo, found)
    if missing := [name for name in names if name not in homes]:
        homes |= {name: Home(found) for name, found in _of_packages(repo, missing).items()}
    # A folder that is gone is still the scope's, and `memory/moves.py` follows its code.
    return {name: Home(folders) for name, folders in had.items() if folders} | homes


def folders_named(root: str, names: Sequence[str]) -> dict[str, list[str]]:
    """Return the least deep folders with each name."""
    return {name: least_deep(found) for name, found in namesakes(root, names).items()}


def namesakes(root: str, names: Sequence[str]) -> dict[str, list[str]]:
    """Return every folder with each name, those outside a sparse checkout too."""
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


def _heirs(repo: Repo, origin: _Origin, candidates: Sequence[str]) -> list[str]:
    """Return the new namesakes that hold most of the files of a scope's folder that is gone."""
    commit = origin.commit or repo.head
    files = [
        path.removeprefix(folder)
        for folder in origin.folders
        for path in _listed(repo, "-r", commit, "--", folder)
    ]
    older = _listed(repo, "-d", commit, "--", *candidates)
    counts = {
        folder: sum(exists(repo.root, folder + file) for file in files[:_FILES_COMPARED])
        for folder in candidates
        if folder not in older
    }
    most = max(counts.values(), default=0)
    return [folder for folder, count in counts.items() if count and count == most]


def _first_comer(repo: Repo, candidates: list[str]) -> Home:
    """Choose the oldest folder, for a scope that is older than every folder of its name."""
    if len(candidates) > 1 and repo.head:
        with suppress(MissingObjectError):
            for commit in repo.lines("rev-list", "--topo-order", repo.head, "--", *candidates)[-1:]:
                listed = _listed(repo, "-d", commit, "--", *candidates)
                if first := [folder for folder in candidates if folder in listed]:
                    return Home(least_deep(first), first)
    return Home(least_deep(candidates), candidates)


def _origins(repo: Repo, names: Sequence[str]) -> dict[str, _Origin]:
    """Find where each scope began. This walks the whole history, so the result is cached."""

    def confirm(kept: dict[str, Any]) -> dict[str, Any]:
        known = {name: _Origin(*fields) for name, fields in kept.items()}
        unconfirmed = [n for n in names if n not in known or repo.head not in known[n].heads]
        if not unconfirmed:
            return kept
        commits = {known[name].commit for name in unconfirmed if name in known}
        lasting = {commit for commit in commits if as_ancestor(repo, commit)}
        for name in unconfirmed:
            if (origin := known.pop(name, None)) and origin.commit in lasting:
                known[name] = origin._replace(heads=[repo.head, *origin.heads][:_HEADS_KEPT])
        # A partial clone may lack old trees. Today's folders then decide.
        with suppress(MissingObjectError):
            known |= _from_history(repo, [name for name in unconfirmed if name not in known])
        return known

    found = cached(repo, "scopes", "origins", lambda: confirm({}), update=confirm)
    return {name: _Origin(*found[name]) for name in names if name in found}


def _from_history(repo: Repo, names: Sequence[str]) -> dict[str, _Origin]:
    if not names:
        return {}
    shape = ("-z", "--format=%H", "--name-only", "--no-renames", "--diff-filter=A", "--root")
    births, commit = {}, ""
    for field in repo.paths("log", *shape, "--topo-order", repo.head, "--", f"{BANK}/scopes"):
        if "/" in field:
            births[scope_of(field.lstrip("\n").removeprefix(f"{BANK}/"))] = commit
        else:
            commit = field.strip()
    origins: dict[str, _Origin] = {}
    for commit in {births.get(name, "") for name in names}:
        born = [name for name in names if births.get(name, "") == commit]
        then = namesakes_among(_listed(repo, "-r", "-d", commit or repo.head), born)
        found = {name: least_deep(folders) for name, folders in then.items()}
        if missing := [name for name in born if name not in found]:
            found |= _of_packages(repo, missing, commit or repo.head)
        origins |= {name: _Origin(commit, found.get(name, []), [repo.head]) for name in born}
    return origins


def _of_packages(repo: Repo, names: list[str], commit: str | None = None) -> dict[str, list[str]]:
    from lore.project.survey import folders_of_packages

    return folders_of_packages(repo, names, commit)


def _listed(repo: Repo, *args: str) -> list[str]:
    return repo.paths("ls-tree", "-z", "--name-only", *args)
