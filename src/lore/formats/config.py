"""`.lore/config.toml`: its settings, their defaults, and what counts as broken."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.text.dates import parse_duration

CONFIG_FILE = ".lore/config.toml"


class Config(NamedTuple):
    """Each field is `section_key`."""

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


def parse_config(text: str) -> Config:
    """Unknown sections and keys are passed over: other tools and later versions own them."""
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
            raise _wrong_value(text, section, section, f"a [{section}] section")
        # A slip in this name would switch a company's checks off in silence.
        slips = [name for name in table if name != key and name.lower().startswith(key[:5])]
        if section == "shared" and slips:
            raise _wrong_value(text, f"shared.{slips[0]}", slips[0], f"named {key}")
        if key in table:
            expected, accepts = _BY_FIELD.get(field) or _BY_TYPE[type(default)]
            if not accepts(table[key]):
                raise _wrong_value(text, f"{section}.{key}", key, expected)
            settings[field] = type(default)(table[key])
    return Config(**settings)


def _wrong_value(text: str, name: str, key: str, expected: str) -> LoreError:
    assignment = re.compile(rf"""[^#]*?\b{key}["']?\s*(?:=|]])""")
    lines = enumerate(text.splitlines(), start=1)
    number = next((number for number, line in lines if assignment.match(line)), 1)
    return LoreError(f"{CONFIG_FILE}, line {number}: {name} must be {expected}", field=name)
