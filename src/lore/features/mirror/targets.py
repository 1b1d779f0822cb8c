"""What a mirror's file is called, and where one may be written."""

import os
import posixpath
from collections.abc import Sequence

from lore.errors import LoreError
from lore.formats.bank.config import BANK_CONFIG_FILE
from lore.formats.bank.layout import BANK
from lore.formats.platforms.agents import CLINE_FOLDER_RULE, CLINE_RULES
from lore.formats.platforms.mirror import MIRROR_TARGETS
from lore.store.files import contained, is_inside, nearest_above
from lore.store.places import exists, is_file, is_folder, relative_path, resolved
from lore.text.plain import one_line


def target_names(root: str, chosen: Sequence[str] | None) -> list[str]:
    if chosen is None:
        chosen = [name for name in MIRROR_TARGETS if exists(root, name)]
    return list(dict.fromkeys(spelled(root, name) for name in chosen))


def spelled(root: str, typed: str) -> str:
    """Normalise a target's name. For Cline, use the file or the folder that the project has."""
    name = posixpath.normpath(typed.replace("\\", "/"))
    if name in (CLINE_RULES, CLINE_FOLDER_RULE):
        if is_file(root, CLINE_RULES):
            return CLINE_RULES
        if is_folder(root, CLINE_RULES) or typed.endswith("/"):
            return CLINE_FOLDER_RULE
    return name


def real_path(root: str, name: str) -> str:
    return resolved(root, one_line(name))


def writable_path(root: str, name: str) -> str:
    hint = f"correct mirror_targets in {BANK_CONFIG_FILE}"
    parts = name.lower().split("/")
    if os.path.isabs(name) or parts[0] == ".." or ".git" in parts:
        raise LoreError(f"{name} is not a path within the work tree", hint=hint)
    is_prose = name in MIRROR_TARGETS or parts[-1].endswith((".md", ".mdc", ".txt"))
    if not is_prose or not name.isprintable():
        raise LoreError(f"{name} is not a rule file or a .md, .mdc or .txt file", hint=hint)
    real = contained(root, name)
    if is_inside(real.lower(), real_path(root, BANK).lower()):
        raise LoreError(f"{name} leads into {BANK}/, where no mirror can be", hint=hint)
    if os.path.lexists(real) and not os.path.isfile(real):
        raise LoreError(f"{name} is not a regular file", hint=f"move it, or {hint}")
    if not os.path.isdir(nearest_above(real)):
        raise LoreError(f"{name} lies under a file, not a folder", hint=f"move that, or {hint}")
    return real


def wipe_target(root: str, typed: str, names: list[str]) -> str:
    name = spelled(root, relative_path(typed, root) if os.path.isabs(typed) else typed)
    if real_path(root, name) not in {real_path(root, target) for target in names}:
        hint = f"the targets are {', '.join(names)}" if names else "there are none"
        raise LoreError(f"{typed} is no mirror target", hint=hint, field="wipe-notes")
    return name
