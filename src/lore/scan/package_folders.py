"""Find a scope's folder by the name of a workspace or package."""

from collections.abc import Sequence

from lore.git.repo import Repo
from lore.scan.sources import folder_of
from lore.scan.survey import Survey
from lore.scan.tree import Tree
from lore.scan.workspaces import safe_name, short_name


def folders_of_packages(
    repo: Repo, names: Sequence[str], commit: str | None = None
) -> dict[str, list[str]]:
    survey = Survey(Tree(repo, commit))
    found = _among([(each.name, each.folder) for each in survey.workspaces], names)
    if missing := [name for name in names if name not in found]:
        packages = [
            (name, folder_of(each.file))
            for each in survey.manifests
            for name in (each.name, short_name(each.name, each.ecosystem))
        ]
        found |= _among(packages, missing)
    return found


def _among(packages: list[tuple[str, str]], names: Sequence[str]) -> dict[str, list[str]]:
    folders: dict[str, set[str]] = {}
    for name, folder in packages:
        if name and folder:
            folders.setdefault(_plain(name), set()).add(folder)
    return {name: sorted(folders[_plain(name)]) for name in names if _plain(name) in folders}


def _plain(name: str) -> str:
    return safe_name(name).replace("_", "-")
