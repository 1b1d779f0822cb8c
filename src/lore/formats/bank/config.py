"""`.lore/.config.json`: the bank's settings."""

import json
import re
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.text.plain import newline_of

BANK_CONFIG_FILE = ".lore/.config.json"
SCHEMA_VERSION = 1
_CHOICES = {"sync_trust": ("high", "medium", "low")}
_SECTIONS = {
    "compress_thresholds": ("max_entries", "max_days_since_compress"),
    "sync_thresholds": ("min_lines_changed", "min_directories_changed"),
}


class BankConfig(NamedTuple):
    schema_version: int = SCHEMA_VERSION
    sync_trust: str = "medium"
    auto_mirror: bool = False
    sync_updates_mirror: bool = False
    # None: use the agent files that exist.
    mirror_targets: tuple[str, ...] | None = None
    mirror_mode: str = "index"
    max_entries: int = 500
    max_days_since_compress: int = 30
    min_lines_changed: int = 50
    min_directories_changed: int = 2
    last_sync_sha: str = ""

    @property
    def too_new(self) -> str | None:
        if self.schema_version <= SCHEMA_VERSION:
            return None
        return (
            f"{BANK_CONFIG_FILE} has schema_version {self.schema_version}, newer than this lore's"
        )


def parse_bank_config(text: str) -> BankConfig:
    """Parse the settings. Unknown keys are ignored, and null means the default."""
    given = _document(text)
    version = given.get("schema_version")
    # A newer schema may allow values that this one does not, and must still be readable.
    is_newer = isinstance(version, int) and version > SCHEMA_VERSION
    for section, keys in _SECTIONS.items():
        table = given.get(section) or {}
        if isinstance(table, dict):
            given |= {key: table[key] for key in keys if key in table}
        elif not is_newer:
            raise _wrong_value(text, section, "an object")
    settings: dict[str, Any] = {}
    for key, default in BankConfig._field_defaults.items():
        if (value := given.get(key)) is None:
            continue
        if not (expected := _expectation(key, value, default)):
            settings[key] = tuple(value) if isinstance(value, list) else value
        elif not is_newer:
            raise _wrong_value(text, key, expected)
    return BankConfig(**settings)


def with_setting(text: str | None, key: str, value: object) -> str:
    """Return the file with one setting changed, keeping other keys, indentation and line ends."""
    text = text or ""
    document = _document(text.lstrip("\ufeff")) or {"schema_version": SCHEMA_VERSION}
    if document.get(key) == value:
        return text
    indent = re.search(r'\n([ \t]+)"', text)
    written = json.dumps(
        document | {key: value}, indent=indent[1] if indent else 2, ensure_ascii=False
    )
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return mark + (written + "\n").replace("\n", newline_of(text))


def _document(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        where = f"{BANK_CONFIG_FILE}, line {error.lineno}"
        raise LoreError(f"{where}: {error.msg}", hint="correct it or remove the file") from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict):
        raise LoreError(f"{BANK_CONFIG_FILE}, line 1: it must hold one JSON object")
    return document


def _expectation(key: str, value: Any, default: Any) -> str | None:
    """Return a description of the expected value, or None if the value is valid."""
    if key in _CHOICES:
        return None if value in _CHOICES[key] else " or ".join(map(json.dumps, _CHOICES[key]))
    if key == "mirror_targets":
        is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
        return None if is_list else 'a list such as ["AGENTS.md"]'
    if type(value) is type(default):
        return None
    return {bool: "true or false", int: "a whole number", str: "text in quotes"}[type(default)]


def _wrong_value(text: str, key: str, expected: str) -> LoreError:
    line = text.count("\n", 0, max(0, text.find(f'"{key}"'))) + 1
    return LoreError(f"{BANK_CONFIG_FILE}, line {line}: {key} must be {expected}", field=key)
