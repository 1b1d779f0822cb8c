"""The programs that `setup` installs for agents that have no list of hooks in their settings."""

import re
import zlib
from importlib import resources

from lore.formats.platforms.agents import Script

_STAMP = "Written by `lore setup`, which updates this file unless you edit it. Checksum:"
_STAMP_LINE = rf"(?m)^(?:#|//) {re.escape(_STAMP)} ([0-9a-f]{{8}})\n"


def script_text(script: Script) -> str:
    source = resources.files("lore.formats.platforms") / "scripts" / script.source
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
