"""Read the project's settings from `.lore/config.toml` and `.lore/.config.json`."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.files import is_folder, read_text
from lore.text.plain import nearest, newline_of, parse_duration

BANK_CONFIG_FILE = ".lore/.config.json"
SCHEMA_VERSION = 1
_CHOICES = {"sync_trust": ("high", "medium", "low")}
_BANK_SECTIONS = {
    "compress_thresholds": ("max_entries", "max_days_since_compress"),
    "sync_thresholds": ("min_lines_changed", "min_directories_changed"),
}
CONFIG_FILE = ".lore/config.toml"
_Rule = tuple[str, Callable[[Any], bool]]
_BY_TYPE: dict[type, _Rule] = {
    bool: ("true or false", lambda value: isinstance(value, bool)),
    int: ("a whole number, 0 or more", lambda value: type(value) is int and value >= 0),
    str: ("text in quotes", lambda value: isinstance(value, str)),
    tuple: (
        'a list of texts, such as ["a", "b"]',
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    ),
}
_BY_FIELD: dict[str, _Rule] = {
    "stale_older_than": (
        'a duration such as "30d", "2w", "6m" or "1y"',
        lambda value: isinstance(value, str) and parse_duration(value) is not None,
    ),
    "output_default_format": ('"text" or "json"', lambda value: value in ("text", "json")),
}


class Config(NamedTuple):
    """The settings of `.lore/config.toml`. Each field is named `section_key`."""

    protocol_version: str = "1.0"
    trailers_required: tuple[str, ...] = ()
    trailers_custom: tuple[str, ...] = ()
    validation_strict: bool = False
    validation_max_message_lines: int = 50
    validation_intent_max_length: int = 72
    stale_older_than: str = "6m"
    stale_drift_threshold: int = 20
    output_default_format: str = "text"
    follow_max_depth: int = 3
    hooks_enforce: bool = False
    hooks_allow_fixup: bool = True
    hooks_skip_authors: tuple[str, ...] = ()
    hooks_skip_patterns: tuple[str, ...] = ()
    documents_include: tuple[str, ...] = ()
    documents_exclude: tuple[str, ...] = ()
    shared_include: tuple[str, ...] = ()


class BankConfig(NamedTuple):
    """The settings of `.lore/.config.json`."""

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
        """Return a warning if a later version of lore wrote the settings."""
        if self.schema_version <= SCHEMA_VERSION:
            return None
        return (
            f"{BANK_CONFIG_FILE} has schema_version {self.schema_version}, newer than this lore's"
        )


def load_config(root: str) -> Config:
    text = read_text(root, CONFIG_FILE)
    if text is None:
        return Config()
    return parse_config(text, lambda folder: is_folder(root, f"{folder}/.lore"))


def load_bank_config(root: str) -> BankConfig:
    return parse_bank_config(read_text(root, BANK_CONFIG_FILE) or "")


def parse_bank_config(text: str) -> BankConfig:
    """Parse the settings. Unknown keys are ignored, and null means the default."""
    given = _document(text)
    version = given.get("schema_version")
    # A newer schema may allow values that this one does not, and must still be readable.
    is_newer = isinstance(version, int) and version > SCHEMA_VERSION
    for section, keys in _BANK_SECTIONS.items():
        table = given.get(section) or {}
        if isinstance(table, dict):
            given |= {key: table[key] for key in keys if key in table}
        elif not is_newer:
            raise _wrong_bank_value(text, section, "an object")
    settings: dict[str, Any] = {}
    for key, default in BankConfig._field_defaults.items():
        if (value := given.get(key)) is None:
            continue
        if not (expected := _expectation(key, value, default)):
            settings[key] = tuple(value) if isinstance(value, list) else value
        elif not is_newer:
            raise _wrong_bank_value(text, key, expected)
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


# `[documents]` has an `include` of its own, so a key like it there is no sign of a shared set.
_SECTIONS = {field.partition("_")[0] for field in Config._fields} - {"documents"}


def parse_config(text: str, is_rule_set: Callable[[str], bool] = lambda _: False) -> Config:
    """Read the settings. Unknown ones are passed over: other tools and later versions own them.

    `is_rule_set` says whether a folder has a bank, which shows what a misplaced key was meant for.
    """
    import tomllib

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        last_line = f"line {len(text.splitlines())}"
        cause = str(error).replace("end of document", last_line)
        raise LoreError(f"{CONFIG_FILE}: {cause}", hint="correct it or remove the file") from None
    settings: dict[str, Any] = {}
    for field, default in Config._field_defaults.items():
        section, _, key = field.partition("_")
        table = document.get(section, {})
        if not isinstance(table, dict):
            raise _wrong_value(text, [section], f"a [{section}] section")
        if key in table:
            expected, accepts = _BY_FIELD.get(field) or _BY_TYPE[type(default)]
            if not accepts(table[key]):
                raise _wrong_value(text, [section, key], expected)
            settings[field] = type(default)(table[key])
    config = Config(**settings)
    for names, value in _leaves(document, []):
        if _is_misplaced_set(names, value, config, is_rule_set):
            raise _wrong_value(text, names, "named include, in a section named [shared]")
    return config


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


def _wrong_bank_value(text: str, key: str, expected: str) -> LoreError:
    line = text.count("\n", 0, max(0, text.find(f'"{key}"'))) + 1
    return LoreError(f"{BANK_CONFIG_FILE}, line {line}: {key} must be {expected}", field=key)


def _leaves(table: dict[str, Any], above: list[str]) -> Iterator[tuple[list[str], Any]]:
    """Yield each value that is no table, with the names that lead to it."""
    for name, value in table.items():
        items = value if isinstance(value, list) else [value]
        tables = [item for item in items if isinstance(item, dict)]
        for inner in tables:
            yield from _leaves(inner, [*above, name])
        if not tables:
            yield [*above, name], value


def _is_misplaced_set(
    names: list[str], value: Any, config: Config, is_rule_set: Callable[[str], bool]
) -> bool:
    """Say whether a setting was meant as `[shared] include`, whose checks would then not run."""
    items = value if isinstance(value, list) else [value]
    folders = [each for each in items if isinstance(each, str)]
    folders = [each for each in folders if each not in config.shared_include]
    if not folders:
        return False
    if len(names) == 2 and "_".join(names) in Config._fields:
        return names[1] == "include" and any(map(is_rule_set, folders))
    words = re.findall("[a-z]+", " ".join(names).lower())
    says_shared, says_include = _has_near(words, "shared"), _has_near(words, "include")
    if says_include and (says_shared or len(names) == 1 or names[0] in _SECTIONS):
        return True
    if names[0].lower() == "shared" and isinstance(value, list) and not config.shared_include:
        return True
    return (says_shared or says_include) and any(map(is_rule_set, folders))


def _has_near(words: list[str], meant: str) -> bool:
    return bool(nearest(meant, words, cutoff=0.75))


def _wrong_value(text: str, names: list[str], expected: str) -> LoreError:
    """Make the error, with the line on which the last of the nested names is written."""
    lines, number = text.splitlines(), 1
    for name in names:
        written = re.compile(rf"""[^#]*?(?<![\w-]){re.escape(name)}["']?\s*[=.\]]""")
        later = enumerate(lines[number - 1 :], start=number)
        number = next((at for at, line in later if written.match(line)), number)
    field = ".".join(names)
    return LoreError(f"{CONFIG_FILE}, line {number}: {field} must be {expected}", field=field)
