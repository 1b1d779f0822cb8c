"""Copy the skill into a project, keep it current, and never lose what the user wrote in it."""

import hashlib
import re
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable

from lore.transaction import Transaction

_MAIN_FILE = "SKILL.md"
# Digests of the written files let a later release tell an outdated skill from an edited one.
_DIGESTS_FILE = ".lore-digests"
_DIGEST_LINE = r"(?m)^([0-9a-f]{64})  ((?:\w[\w.-]*/)*\w[\w.-]*)\r?$"


def install_skill(files: Transaction, folder: str) -> list[str]:
    """Returns the files that are the user's, and were left as they are."""
    shipped, digests = _shipped(), _read_digests(files, folder)
    edited = _edited(files, folder, shipped, digests)
    if _MAIN_FILE in edited:
        return [f"{folder}/{_MAIN_FILE}"]
    for name in sorted({*shipped, *digests} - edited):
        old, new = files.read(f"{folder}/{name}"), shipped.get(name)
        if old is None or _plain(old) != new:
            files.write(f"{folder}/{name}", new)
    current = {name: _digest(text) for name, text in shipped.items() if name not in edited}
    current |= {name: digest for name, digest in digests.items() if name in edited}
    if current != digests:
        lines = (f"{digest}  {name}\n" for name, digest in sorted(current.items()))
        files.write(f"{folder}/{_DIGESTS_FILE}", "".join(lines))
    return [f"{folder}/{name}" for name in sorted(edited)]


def remove_skill(files: Transaction, folder: str) -> list[str]:
    """Returns the files that are the user's, and were left as they are."""
    shipped, digests = _shipped(), _read_digests(files, folder)
    edited = _edited(files, folder, shipped, digests)
    for name in sorted({*shipped, *digests, _DIGESTS_FILE} - edited):
        files.write(f"{folder}/{name}", None)
    return [f"{folder}/{name}" for name in sorted(edited)]


def _edited(
    files: Transaction, folder: str, shipped: dict[str, str], digests: dict[str, str]
) -> set[str]:
    found = {name: files.read(f"{folder}/{name}") for name in {*shipped, *digests}}
    return {
        name
        for name, text in found.items()
        if text is not None
        and _plain(text) != shipped.get(name)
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


def _plain(text: str) -> str:
    """Normalise line ends and the byte order mark, which do not count as edits."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _digest(text: str) -> str:
    return hashlib.sha256(_plain(text).encode()).hexdigest()
