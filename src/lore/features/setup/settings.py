"""Add lore to the agents' settings files, and note what is needed to restore them exactly."""

import json
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType

from lore.errors import LoreError
from lore.features.setup.scripts import calls_lore
from lore.formats.bank.layout import BANK
from lore.formats.platforms import agent_json, agent_toml
from lore.formats.platforms.agent_files import AGENT_FILES, is_lores_server
from lore.formats.platforms.agent_json import Marks
from lore.formats.platforms.agents import Part, ServerList
from lore.store.files import contained
from lore.store.places import relative_path
from lore.store.transaction import Transaction
from lore.text.json_edit import SPACE, JsonText
from lore.text.json_spans import Dialect

# This file is in the work tree, so that it reaches every clone with the settings that it describes.
MARKS_FILE = f"{BANK}/setup.json"


class Settings:
    def __init__(self, root: str, files: Transaction) -> None:
        self._root, self._files = root, files
        self._saved_marks = _read_marks(files)
        self._marks = dict(self._saved_marks)

    def add(self, part: Part) -> None:
        old = self._files.read(part.file)
        new = _editor(part).with_part(old or "", part)
        if new == old:
            return
        self._files.write(part.file, new)
        name = self.real_name(part.file)
        parts = [part, *(other for other in self._parts_in(name) if other != part)]
        users_own = _without_parts(old, parts, self._marks.pop(name, {}))
        if users_own is not None and _without_parts(new, parts, {}) != users_own:
            self._marks[name] = _editor(part).marks_of(users_own, parts)

    def remove(self, part: Part) -> None:
        name = self.real_name(part.file)
        new = _without_parts(self._files.read(part.file), [part], self._marks.get(name, {}))
        self._files.write(part.file, new)
        if _without_parts(new, self._parts_in(name), {}) == new:
            self._marks.pop(name, None)

    def save_marks(self) -> None:
        if self._marks != self._saved_marks:
            text = json.dumps(self._marks, indent=2, sort_keys=True) + "\n"
            self._files.write(MARKS_FILE, text if self._marks else None)

    def has_users_server(self, part: Part) -> bool:
        entry = self._server(part)
        return entry is not None and not is_lores_server(entry)

    def is_set_up(self, agent: str) -> bool:
        """Whether lore is in any settings or script that only this agent reads."""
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
        return agent_json.runs_hook(self._files.read(part.file) or "")

    def _server(self, part: Part) -> object:
        if not isinstance(part, ServerList):
            return None
        return _editor(part).server_entry(self._files.read(part.file) or "", part)

    def _parts_in(self, name: str) -> list[Part]:
        parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
        return [part for part in parts if self.real_name(part.file) == name]


def _editor(part: Part) -> ModuleType:
    return agent_toml if part.file.endswith(".toml") else agent_json


def _without_parts(text: str | None, parts: Sequence[Part], marks: Marks) -> str | None:
    for part in parts:
        if text is not None:
            text = _editor(part).without_part(text, part, marks)
    return text


def _read_marks(files: Transaction) -> dict[str, Marks]:
    document = JsonText(MARKS_FILE, files.read(MARKS_FILE) or "", Dialect())
    # A mark is written into the settings, so it may be nothing but white space.
    return {
        name: {
            key: mark
            for key, mark in document.shaped((name,), dict).items()
            if isinstance(mark, str) and not mark.strip(SPACE)
        }
        for name in document.shaped((), dict)
    }
