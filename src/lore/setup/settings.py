"""Add lore to the agents' settings files, and note what is needed to take it out again."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from types import ModuleType

from lore.errors import LoreError
from lore.files import contained, relative_path
from lore.platforms import AGENT_FILES, Part, ServerList, is_lores_server
from lore.setup import json_settings, toml_settings
from lore.setup.json_settings import runs_hook
from lore.setup.shipped import calls_lore
from lore.sources.bank.layout import BANK
from lore.text.json_spans import Dialect, JsonText
from lore.transaction import Transaction

# This file is in the work tree, so that it reaches every clone with the settings that it describes.
NOTES_FILE = f"{BANK}/setup.json"


class Settings:
    def __init__(self, root: str, files: Transaction) -> None:
        self._root, self._files = root, files
        # By file: the empty parts that the user had, which uninstalling must leave.
        self._saved = _read_notes(files)
        self._users_own = dict(self._saved)

    def add(self, part: Part) -> None:
        old = self._files.read(part.file)
        new = _editor(part).with_part(old or "", part)
        if new == old:
            return
        self._files.write(part.file, new)
        name = self.real_name(part.file)
        parts = [part, *(other for other in self._parts_in(name) if other != part)]
        original = _without_parts(old, parts, self._users_own.pop(name, ()))
        if original is None or _without_parts(new, parts, ()) == original:
            return
        if empty := _editor(part).empty_parts(original, parts):
            self._users_own[name] = sorted(empty)

    def remove(self, part: Part) -> None:
        name = self.real_name(part.file)
        new = _without_parts(self._files.read(part.file), [part], self._users_own.get(name, ()))
        self._files.write(part.file, new)
        if _without_parts(new, self._parts_in(name), ()) == new:
            self._users_own.pop(name, None)

    def save_notes(self) -> None:
        if self._users_own != self._saved:
            notes = {name: dict.fromkeys(own, "") for name, own in self._users_own.items()}
            text = json.dumps(notes, indent=2, sort_keys=True) + "\n"
            self._files.write(NOTES_FILE, text if notes else None)

    def has_users_server(self, part: Part) -> bool:
        entry = self._server(part)
        return entry is not None and not is_lores_server(entry)

    def is_set_up(self, agent: str) -> bool:
        """Say whether lore is in any settings or script that only this agent reads."""
        others = {
            self.place(part)
            for name, each in AGENT_FILES.items()
            for part in each.parts
            if name != agent
        }
        for part in AGENT_FILES[agent].parts:
            if self.place(part) in others:
                continue
            # A fault in the files of an agent that was not named must not stop the work.
            with suppress(LoreError, OSError):
                if self._holds(part):
                    return True
        with suppress(OSError):
            return any(calls_lore(self._files, script) for script in AGENT_FILES[agent].scripts)
        return False

    def place(self, part: Part) -> str:
        """Identify a part by file and key, since agents may read different keys of one file."""
        return f"{self.real_name(part.file)}#{part.key if isinstance(part, ServerList) else ''}"

    def real_name(self, file: str) -> str:
        """Return a name that is the same for every link to one file."""
        with suppress(LoreError):
            return relative_path(contained(self._root, file), self._root)
        return file

    def _holds(self, part: Part) -> bool:
        if isinstance(part, ServerList):
            return is_lores_server(self._server(part))
        return runs_hook(self._files.read(part.file) or "")

    def _server(self, part: Part) -> object:
        if not isinstance(part, ServerList):
            return None
        return _editor(part).server_entry(self._files.read(part.file) or "", part)

    def _parts_in(self, name: str) -> list[Part]:
        parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
        return [part for part in parts if self.real_name(part.file) == name]


def _editor(part: Part) -> ModuleType:
    return toml_settings if part.file.endswith(".toml") else json_settings


def _without_parts(
    text: str | None, parts: Sequence[Part], users_own: Collection[str]
) -> str | None:
    for part in parts:
        if text is not None:
            text = _editor(part).without_part(text, part, users_own)
    return text


def _read_notes(files: Transaction) -> dict[str, list[str]]:
    notes = JsonText(NOTES_FILE, files.read(NOTES_FILE) or "", Dialect())
    return {name: sorted(notes.shaped((name,), dict)) for name in notes.shaped((), dict)}
