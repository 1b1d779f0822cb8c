"""Add lore to the agents' settings files, and note what is needed to take it out again."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from types import ModuleType

from lore.errors import LoreError
from lore.files import contained, relative_path
from lore.platforms import AGENT_FILES, SERVER_NAME, Part, Permissions, ServerList, is_lores_server
from lore.setup import json_settings, toml_settings
from lore.setup.json_settings import fitted, had, named_rules, runs_hook
from lore.setup.shipped import calls_lore
from lore.sources.bank.layout import BANK
from lore.text.json_spans import Dialect, JsonText
from lore.transaction import Transaction

# This file is in the work tree, so that it reaches every clone with the settings that it describes.
NOTES_FILE = f"{BANK}/setup.json"


class Settings:
    def __init__(self, root: str, files: Transaction) -> None:
        self._root, self._files = root, files
        # By file: what the user had that looks like lore's, which uninstalling must leave.
        self._saved = _read_notes(files)
        self._users_own = dict(self._saved)
        self._cleared: set[str] = set()
        # An entry is lore's only if its agent was set up, since a plain install leaves no notes.
        agents = [AGENT_FILES[name] for name in AGENT_FILES if self.is_set_up(name)]
        self._installed = {self.place(part) for agent in agents for part in agent.parts}

    def add(self, part: Part) -> dict[str, str]:
        """Return the file and the reason, if something of the user's stands in for lore's."""
        part, name, own = self._claim(part)
        old = self._files.read(part.file)
        if not _is_users(part, own) and (new := _editor(part).with_part(old or "", part)) != old:
            self._files.write(part.file, new)
            parts = [part, *(other for other in self._parts_in(name) if other != part)]
            original = _without_parts(old, parts, own)
            own = [each for each in own if each.startswith("had /")]
            if original is not None and _without_parts(new, parts, own) != original:
                own += _editor(part).empty_parts(original, parts)
            self._users_own[name] = sorted(own)
        return self._kept(part, own)

    def remove(self, part: Part) -> dict[str, str]:
        """Return the file and the reason, if something of the user's stands in for lore's."""
        part, name, own = self._claim(part, is_removal=True)
        new = _without_parts(self._files.read(part.file), [part], own)
        self._files.write(part.file, new)
        if _without_parts(new, self._parts_in(name), own) == new:
            self._cleared.add(name)
        return self._kept(part, own)

    def save_notes(self) -> None:
        left = {n: own for n, own in self._users_own.items() if own and n not in self._cleared}
        if left != self._saved:
            notes = {name: dict.fromkeys(own, "") for name, own in left.items()}
            text = json.dumps(notes, indent=2, sort_keys=True) + "\n"
            self._files.write(NOTES_FILE, text if notes else None)

    def is_set_up(self, agent: str) -> bool:
        """Say whether the agent's hooks or scripts call lore."""
        hooks, scripts = AGENT_FILES[agent].hooks, AGENT_FILES[agent].scripts
        # A fault in the files of an agent that was not named must not stop the work.
        with suppress(LoreError, OSError):
            if hooks:
                text = self._files.read(hooks.file) or ""
                return runs_hook(text) or _without_parts(text, [hooks], ()) != text
            return any(calls_lore(self._files, script) for script in scripts)
        return False

    def place(self, part: Part) -> str:
        """Identify a part by file and key, since agents may read different keys of one file."""
        return f"{self.real_name(part.file)}#{part.key if isinstance(part, ServerList) else ''}"

    def real_name(self, file: str) -> str:
        """Return a name that is the same for every link to one file."""
        with suppress(LoreError):
            return relative_path(contained(self._root, file), self._root)
        return file

    def _claim(self, part: Part, is_removal: bool = False) -> tuple[Part, str, list[str]]:
        """Note the entries that the user wrote. Return the part, its real file and the notes."""
        place, found = self.place(part), set()
        if isinstance(part, Permissions):
            aimed = fitted(part, self._files.read)
            part = part._replace(file=aimed.file) if is_removal else aimed
            rules = named_rules(self._files.read(part.file) or "", part)
            found = {had(part, tool) for tool in rules if rules[tool] == "ask"}
        name = self.real_name(part.file)
        own = set(self._users_own.get(name, ()))
        if isinstance(part, ServerList):
            found = {had(part)} if is_lores_server(self._server(part)) else set()
            own -= {had(part)} - found
        self._users_own[name] = sorted(own if place in self._installed else own | found)
        self._installed.add(place)
        return part, name, self._users_own[name]

    def _kept(self, part: Part, own: Collection[str]) -> dict[str, str]:
        if isinstance(part, Permissions):
            rules = named_rules(self._files.read(part.file) or "", part)
            allowed = ", ".join(tool for tool in rules if rules[tool] == "allow")
            return {part.file: f"your own rule still allows {allowed}"} if allowed else {}
        entry = self._server(part)
        is_own = _is_users(part, own) or not (entry is None or is_lores_server(entry))
        return {part.file: f"the server named {SERVER_NAME} is your own"} if is_own else {}

    def _server(self, part: Part) -> object:
        if not isinstance(part, ServerList):
            return None
        return _editor(part).server_entry(self._files.read(part.file) or "", part)

    def _parts_in(self, name: str) -> list[Part]:
        parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
        return [part for part in parts if self.real_name(part.file) == name]


def _editor(part: Part) -> ModuleType:
    return toml_settings if part.file.endswith(".toml") else json_settings


def _is_users(part: Part, users_own: Collection[str]) -> bool:
    return isinstance(part, ServerList) and had(part) in users_own


def _without_parts(
    text: str | None, parts: Sequence[Part], users_own: Collection[str]
) -> str | None:
    for part in parts:
        if text is not None and not _is_users(part, users_own):
            text = _editor(part).without_part(text, part, users_own)
    return text


def _read_notes(files: Transaction) -> dict[str, list[str]]:
    notes = JsonText(NOTES_FILE, files.read(NOTES_FILE) or "", Dialect())
    return {name: sorted(notes.shaped((name,), dict)) for name in notes.shaped((), dict)}
