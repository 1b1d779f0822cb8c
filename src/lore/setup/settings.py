"""Add lore to the agents' settings and hook programs, and note what is needed to restore them."""

import json
import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from importlib import resources
from types import ModuleType

from lore.errors import LoreError
from lore.files import contained, relative_path
from lore.platforms import Part, Script, ServerList
from lore.setup import json_settings, toml_settings
from lore.setup.json_edit import SPACE, JsonText
from lore.setup.json_settings import Marks, runs_hook
from lore.setup.plugins import AGENT_FILES, is_lores_server
from lore.sources.bank.layout import BANK
from lore.text.json_spans import Dialect
from lore.transaction import Transaction

_STAMP = "Written by `lore setup`, which updates this file unless you edit it. Checksum:"
_STAMP_LINE = rf"(?m)^(?:#|//) {re.escape(_STAMP)} ([0-9a-f]{{8}})\n"


def script_text(script: Script) -> str:
    source = resources.files("lore.setup") / "scripts" / script.source
    body = source.read_text(encoding="utf-8")
    comment = "//" if script.source.endswith(".js") else "#"
    at = body.index("\n") + 1 if body.startswith("#!") else 0
    return f"{body[:at]}{comment} {_STAMP} {_checksum(body)}\n{body[at:]}"


def is_lores_script(text: str) -> bool:
    """Whether some release of lore wrote the text, and nobody has edited it since."""
    text = plain_script(text)
    stamp = re.search(_STAMP_LINE, text)
    return stamp is not None and stamp[1] == _checksum(text.replace(stamp[0], "", 1))


def has_stamp(text: str) -> bool:
    return _STAMP in text


def plain_script(text: str) -> str:
    """Line ends and a byte order mark do not count as edits."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _checksum(body: str) -> str:
    return f"{zlib.crc32(body.encode()):08x}"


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
        return json_settings.runs_hook(self._files.read(part.file) or "")

    def _server(self, part: Part) -> object:
        if not isinstance(part, ServerList):
            return None
        return _editor(part).server_entry(self._files.read(part.file) or "", part)

    def _parts_in(self, name: str) -> list[Part]:
        parts = (part for agent in AGENT_FILES.values() for part in agent.parts)
        return [part for part in parts if self.real_name(part.file) == name]


def _editor(part: Part) -> ModuleType:
    return toml_settings if part.file.endswith(".toml") else json_settings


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
