"""Install and remove an agent's hook programs, and never touch one that the user wrote."""

import os

from lore.errors import LoreError
from lore.formats.platforms.agent_json import runs_hook
from lore.formats.platforms.agent_scripts import (
    has_stamp,
    is_lores_script,
    plain_script,
    script_text,
)
from lore.formats.platforms.agents import Script
from lore.store.files import contained
from lore.store.transaction import Transaction


def install_script(files: Transaction, script: Script) -> dict[str, str]:
    """Returns the file and the reason, if it was kept."""
    old, new = _read(files, script), script_text(script)
    if old is not None and not is_lores_script(old):
        if calls_lore(files, script):
            return {script.file: "it is your own or edited; delete it to get lore's"}
        return {script.file: "it is your own, so lore misses its events until it calls `lore hook`"}
    if old is None or plain_script(old) != new:
        files.write(script.file, new)
    return {}


def remove_script(files: Transaction, script: Script) -> dict[str, str]:
    """Returns the file and the reason, if it was kept."""
    if (old := _read(files, script)) is None:
        return {}
    if not is_lores_script(old):
        return {script.file: "it is your own or edited"}
    files.write(script.file, None)
    return {}


def calls_lore(files: Transaction, script: Script) -> bool:
    text = _read(files, script) or ""
    return has_stamp(text) or runs_hook(text)


def make_executable(root: str, script: Script) -> None:
    path = contained(root, script.file)
    mode = os.stat(path).st_mode
    os.chmod(path, mode | (mode & 0o444) >> 2)


def _read(files: Transaction, script: Script) -> str | None:
    """What cannot be read as text, such as a compiled hook, counts as the user's own."""
    try:
        return files.read(script.file)
    except LoreError:
        return ""
