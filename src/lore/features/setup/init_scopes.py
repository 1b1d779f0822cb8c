"""The scopes of a new bank: the workspace's packages, as the user rearranges them."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.bank.layout import GLOBAL, parse_scope
from lore.scan.statements import short_description
from lore.scan.survey import Survey
from lore.store.places import is_folder, leads_outside, relative_path
from lore.text.globs import is_within
from lore.text.plain import fold


class DraftScope(NamedTuple):
    name: str
    # Folders, named from the root.
    paths: tuple[str, ...]
    description: str = ""


def detected_scopes(survey: Survey) -> list[DraftScope]:
    return sorted(
        DraftScope(each.name, (each.folder,), short_description(each.description))
        for each in survey.workspaces
        if each.folder
    )


def with_assignments(root: str, scopes: list[DraftScope], typed: Iterable[str]) -> list[DraftScope]:
    """Each is `NAME=PATH`, or several paths with commas. A name may repeat."""
    wanted: dict[str, list[str]] = {}
    for assignment in typed:
        name, equals, paths = assignment.partition("=")
        if not equals:
            hint = "write NAME=PATH, as in web=packages/web"
            raise LoreError(f"{assignment!r} gives a scope no path", hint=hint, field="scope")
        wanted.setdefault(name, []).extend(filter(str.strip, paths.split(",")))
    for name, folders in wanted.items():
        scopes = with_scope(root, scopes, name, folders)
    return scopes


def with_scope(
    root: str, scopes: list[DraftScope], typed_name: str, typed_folders: Sequence[str]
) -> list[DraftScope]:
    """The name gets exactly these folders, and any scope within them gives way.

    One folder renames its scope, several merge theirs, a subfolder splits off, and none drops it.
    """
    if (name := parse_scope(typed_name)) == GLOBAL:
        raise LoreError(f"{GLOBAL} is the whole project", hint="choose another name", field="scope")
    folders = tuple(dict.fromkeys(_folder(root, typed) for typed in typed_folders))
    if not folders and all(fold(scope.name) != fold(name) for scope in scopes):
        raise LoreError(f"there is no scope {name!r} to drop", hint="give a path", field="scope")
    description = next((scope.description for scope in scopes if scope.paths == folders), "")
    rest = [
        scope._replace(
            paths=tuple(p for p in scope.paths if not any(is_within(p, f) for f in folders))
        )
        for scope in scopes
        if fold(scope.name) != fold(name)
    ]
    return sorted(each for each in [*rest, DraftScope(name, folders, description)] if each.paths)


def scope_holding(scopes: Iterable[DraftScope], folder: str) -> DraftScope | None:
    """Return the innermost scope that holds the folder."""
    homes = [(len(p), scope) for scope in scopes for p in scope.paths if is_within(folder, p)]
    return max(homes)[1] if homes else None


def _folder(root: str, typed: str) -> str:
    path = typed.strip().replace("\\", "/").removesuffix("/**").removesuffix("/*")
    folder = posixpath.normpath(relative_path(path, root) if os.path.isabs(path) else path)
    is_inside = folder.split("/")[0] not in (".", ".git") and not leads_outside(folder)
    if not is_inside or not folder.isprintable() or not is_folder(root, folder):
        hint = "name a folder from the repository's root"
        raise LoreError(f"{typed.strip()!r} is no folder of the project", hint=hint, field="scope")
    return folder
