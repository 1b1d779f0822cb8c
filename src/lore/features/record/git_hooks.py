"""Install and remove the commit-msg hook without disturbing whatever else runs there."""

import os
import re
import shutil
from contextlib import suppress
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.record import hook_script as script
from lore.features.record.lefthook import (
    lefthook_command,
    with_lefthook_lines,
    without_lefthook_lines,
)
from lore.git.repo import Repo
from lore.store.atomic import TEMPORARY_SUFFIX, move_into_place, replace_file
from lore.store.files import contained, is_inside

_HOOK = "commit-msg"
_LEFTHOOK_FILES = tuple(
    f"{stem}.{extension}"
    for extension in ("yml", "yaml", "toml", "json", "jsonc")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
)


class HookChange(NamedTuple):
    """`manager` is `git`, `husky` or `lefthook`."""

    manager: str
    file: str
    changed: bool
    warnings: tuple[str, ...] = ()


def install(repo: Repo, command: str | None, checks_code: bool = False) -> HookChange:
    """Install the hook. `command` is lore's own path, for git clients whose PATH lacks it.

    A hook that checks the staged code goes on doing so until it is uninstalled.
    """
    manager, path = _places(repo)[0]
    old = _read(path)
    warnings, is_wrapped = [], False
    if manager == "lefthook":
        new = _lefthook_settings(path, old or "", checks_code)
        if "lefthook" not in (_read(os.path.join(_hooks_folder(repo), _HOOK)) or ""):
            warnings.append("run `lefthook install` to switch the hook on")
    else:
        checks_code = checks_code or script.block_checks_code(old or "")
        new = script.with_block(script.NEW_HOOK if old is None else old, checks_code) or ""
        is_off = old is not None and manager == "git" and not os.access(path, os.X_OK)
        if not new or os.path.islink(path) or (is_off and not script.has_block(old or "")):
            new, is_wrapped = script.with_block(script.WRAPPER, checks_code) or "", True
        if not is_inside(path, repo.root) and not is_inside(path, repo.common_dir):
            warnings.append(
                "core.hooksPath is outside this repository, so others may share the hook"
            )
        if command and repo.setting("lore.command") != command:
            repo.read("config", "lore.command", command)
    needs_mode = manager != "lefthook" and (old is None or manager == "git")
    mode = 0o755 if needs_mode and not os.access(path, os.X_OK) else None
    if is_wrapped:
        _wrap(path, new)
    elif new != old or mode is not None:
        replace_file(path, new.encode(errors="surrogateescape"), mode)
    return HookChange(manager, path, is_wrapped or new != old or bool(mode), tuple(warnings))


def uninstall(repo: Repo) -> HookChange:
    manager, path = _places(repo)[0]
    changes = [(kind, file) for kind, file in _places(repo) if _remove_from(kind, file)]
    if repo.setting("lore.command"):
        repo.read("config", "--unset", "lore.command")
    return HookChange(*changes[0], True) if changes else HookChange(manager, path, False)


def installed_in(repo: Repo) -> str | None:
    """Return the file that makes git run lore on each message, whoever installed it."""
    hook = os.path.join(_hooks_folder(repo), _HOOK)
    manager, path = _places(repo)[0]
    if manager != "husky" and not os.access(hook, os.X_OK):
        return None
    called = _read(hook) or ""
    if script.runs_lore(called):
        return hook
    if "pre-commit.com" in called:
        settings = os.path.join(repo.root, ".pre-commit-config.yaml")
        if re.search(r"""(?m)^[^#\n]*\bid: *["']?lore\b""", _read(settings) or ""):
            return settings
    if manager == "lefthook" and "lefthook" not in called:
        return None
    return path if script.runs_lore(_read(path) or "") else None


def _lefthook_settings(path: str, old: str, checks_code: bool) -> str:
    if script.runs_lore(old) and (not checks_code or script.CHECK_COMMAND in old):
        return old
    theirs = without_lefthook_lines(old)
    is_editable = path.endswith(("yml", "yaml")) and not script.runs_lore(theirs)
    if is_editable and (new := with_lefthook_lines(theirs, checks_code)):
        return new
    hint = f"add a commit-msg command to it that runs `{lefthook_command(checks_code)}`"
    raise LoreError(f"cannot edit {path} safely", hint=hint)


def _remove_from(manager: str, path: str) -> bool:
    old = "" if os.path.islink(path) else _read(path) or ""
    new = without_lefthook_lines(old) if manager == "lefthook" else script.without_block(old)
    if new == old:
        return False
    if new == script.WRAPPER:
        _move_back(path)
    elif new == script.NEW_HOOK:
        os.remove(path)
    else:
        replace_file(path, new.encode(errors="surrogateescape"))
    return True


def _places(repo: Repo) -> list[tuple[str, str]]:
    """Return the hook's manager and file, followed by places where it may have been before."""
    folder = _hooks_folder(repo)
    if os.path.exists(folder) and not os.path.isdir(folder):
        hint = "unset core.hooksPath, or point it at a folder"
        raise LoreError(f"git hooks are switched off: {folder} is no folder", hint=hint)
    places = [("git", os.path.join(folder, _HOOK))]
    parent, name = os.path.split(folder)
    if name == "_" and os.path.basename(parent) == ".husky":
        # husky writes its `_` folder anew on each install.
        return [("husky", os.path.join(parent, _HOOK)), *places]
    if not repo.setting("core.hooksPath"):
        for name in _LEFTHOOK_FILES:
            if os.path.exists(os.path.join(repo.root, name)):
                return [("lefthook", contained(repo.root, name)), *places]
    return places


def _hooks_folder(repo: Repo) -> str:
    (named,) = repo.lines("rev-parse", "--git-path", "hooks")
    folder = os.path.normpath(os.path.join(repo.root, named))
    if is_inside(folder, repo.root) and not is_inside(folder, repo.common_dir):
        contained(repo.root, folder)
    return os.path.realpath(folder)


def _wrap(path: str, wrapper: str) -> None:
    """Put the wrapper in place. The old hook is copied, not moved, so git always finds one."""
    kept = os.path.join(os.path.dirname(path) + script.KEPT_SUFFIX, _HOOK)
    is_copy = _read(kept) == _read(path) and os.path.islink(kept) == os.path.islink(path)
    if os.path.lexists(kept) and not is_copy:
        raise LoreError(f"{kept} already holds an earlier hook", hint="keep one of the two")
    os.makedirs(os.path.dirname(kept), exist_ok=True)
    staged = kept + TEMPORARY_SUFFIX
    _discard(staged)
    try:
        move_into_place(shutil.copy2(path, staged, follow_symlinks=False), kept)
        replace_file(path, wrapper.encode(), 0o755)
    except OSError:
        _discard(staged, kept)
        raise


def _discard(*paths: str) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.remove(path)


def _move_back(path: str) -> None:
    """Restore the earlier hook. It moves last, so that an interrupted run can be repeated."""
    folder = os.path.dirname(path)
    kept = folder + script.KEPT_SUFFIX
    for entry in list(os.scandir(kept)):
        neighbour = f"../{os.path.basename(folder)}/{entry.name}"
        if entry.is_symlink() and os.readlink(entry) == neighbour:
            os.remove(entry)
        elif entry.name != _HOOK:
            move_into_place(entry.path, os.path.join(folder, entry.name))
    move_into_place(os.path.join(kept, _HOOK), path)
    os.rmdir(kept)


def _read(path: str) -> str | None:
    """Return the file's text, decoded so that any bytes can be written back, or None."""
    if not os.path.isfile(path):
        return None
    with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read()
