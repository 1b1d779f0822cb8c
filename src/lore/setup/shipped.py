"""Copy the skill and the hook scripts into a project, and never lose what the user edited."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable

from lore.errors import LoreError
from lore.files import contained
from lore.platforms import Script
from lore.setup.json_settings import runs_hook
from lore.transaction import Transaction

_MAIN_FILE = "SKILL.md"
# Digests of the written files let a later release tell an outdated skill from an edited one.
_DIGESTS_FILE = ".lore-digests"
_DIGEST_LINE = r"(?m)^([0-9a-f]{64})  ((?:\w[\w.-]*/)*\w[\w.-]*)\r?$"
_STAMP = "Written by `lore setup`, which updates this file unless you edit it. Checksum:"
_STAMP_LINE = rf"(?m)^(?:#|//) {re.escape(_STAMP)} ([0-9a-f]{{8}})\n"


def install_skill(files: Transaction, folder: str) -> list[str]:
    """Return the files that are the user's, and were left as they are."""
    shipped, digests = _shipped(), _read_digests(files, folder)
    edited = _edited(files, folder, shipped, digests)
    if _MAIN_FILE in edited:
        return [f"{folder}/{_MAIN_FILE}"]
    for name in sorted({*shipped, *digests} - edited):
        old, new = files.read(f"{folder}/{name}"), shipped.get(name)
        if old is None or plain(old) != new:
            files.write(f"{folder}/{name}", new)
    current = {name: _digest(text) for name, text in shipped.items() if name not in edited}
    current |= {name: digest for name, digest in digests.items() if name in edited}
    if current != digests:
        lines = (f"{digest}  {name}\n" for name, digest in sorted(current.items()))
        files.write(f"{folder}/{_DIGESTS_FILE}", "".join(lines))
    return [f"{folder}/{name}" for name in sorted(edited)]


def remove_skill(files: Transaction, folder: str) -> list[str]:
    """Return the files that are the user's, and were left as they are."""
    shipped, digests = _shipped(), _read_digests(files, folder)
    edited = _edited(files, folder, shipped, digests)
    for name in sorted({*shipped, *digests, _DIGESTS_FILE} - edited):
        files.write(f"{folder}/{name}", None)
    return [f"{folder}/{name}" for name in sorted(edited)]


def script_text(script: Script) -> str:
    source = resources.files("lore.setup") / "scripts" / script.source
    body = source.read_text(encoding="utf-8")
    comment = "//" if script.source.endswith(".js") else "#"
    at = body.index("\n") + 1 if body.startswith("#!") else 0
    return f"{body[:at]}{comment} {_STAMP} {_checksum(body)}\n{body[at:]}"


def is_lores_script(text: str) -> bool:
    """Say whether some release of lore wrote the text, and nobody has edited it since."""
    text = plain(text)
    stamp = re.search(_STAMP_LINE, text)
    return stamp is not None and stamp[1] == _checksum(text.replace(stamp[0], "", 1))


def has_stamp(text: str) -> bool:
    return _STAMP in text


def plain(text: str) -> str:
    """Normalise line ends and the byte order mark, which do not count as edits."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _checksum(body: str) -> str:
    return f"{zlib.crc32(body.encode()):08x}"


def install_script(files: Transaction, script: Script) -> dict[str, str]:
    """Return the file and the reason, if it was kept."""
    old, new = _read_script(files, script), script_text(script)
    if old is not None and not is_lores_script(old):
        if calls_lore(files, script):
            return {script.file: "it is your own or edited; delete it to get lore's"}
        return {script.file: "it is your own, so lore misses its events until it calls `lore hook`"}
    if old is None or plain(old) != new:
        files.write(script.file, new)
    return {}


def remove_script(files: Transaction, script: Script) -> dict[str, str]:
    """Return the file and the reason, if it was kept."""
    if (old := _read_script(files, script)) is None:
        return {}
    if not is_lores_script(old):
        return {script.file: "it is your own or edited"}
    files.write(script.file, None)
    return {}


def calls_lore(files: Transaction, script: Script) -> bool:
    text = _read_script(files, script) or ""
    return has_stamp(text) or runs_hook(text)


def make_executable(root: str, script: Script) -> None:
    path = contained(root, script.file)
    mode = os.stat(path).st_mode
    os.chmod(path, mode | (mode & 0o444) >> 2)


def _read_script(files: Transaction, script: Script) -> str | None:
    """Read a script. One that is no text, such as a compiled hook, counts as the user's own."""
    try:
        return files.read(script.file)
    except LoreError:
        return ""


def _edited(
    files: Transaction, folder: str, shipped: dict[str, str], digests: dict[str, str]
) -> set[str]:
    found = {name: files.read(f"{folder}/{name}") for name in {*shipped, *digests}}
    return {
        name
        for name, text in found.items()
        if text is not None
        and plain(text) != shipped.get(name)
        and _digest(text) != digests.get(name)
    }


def _read_digests(files: Transaction, folder: str) -> dict[str, str]:
    text = files.read(f"{folder}/{_DIGESTS_FILE}") or ""
    return {name: digest for digest, name in re.findall(_DIGEST_LINE, text)}


def _shipped() -> dict[str, str]:
    return dict(_texts_in(resources.files("lore") / "skill" / "lore", ""))


def _texts_in(folder: Traversable, prefix: str) -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _texts_in(entry, f"{prefix}{entry.name}/")
        elif not entry.name.startswith("."):
            yield prefix + entry.name, entry.read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(plain(text).encode()).hexdigest()
